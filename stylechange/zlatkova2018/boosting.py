"""LightGBM on TF-IDF, from section 3.5 of the paper.

There are 600,000 columns and 3,000 documents, so a logistic regression first selects the columns
with large coefficients. One LightGBM model is then fitted per fold of a stratified 5-fold split,
and their probabilities are averaged.

The paper describes one such model, so the same settings serve alone and in the stack. They are
those of the release's stand-alone script. Inside its stack the release uses others, which fall far
short of the paper's accuracy; we chose between the two by their validation scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import lightgbm
import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from stylechange.core.documents import Corpus, Document
from stylechange.utils.trees import FIXED_HYPERPARAMETERS, fit_trees, predict_tree_logits
from stylechange.zlatkova2018.base_models import BaseModel, get_labels
from stylechange.zlatkova2018.cleaning import get_text
from stylechange.zlatkova2018.tfidf import build_vectorizer

# The paper credits bagging with two or three points, but the release never switches it on.
LIGHTGBM_PARAMETERS = {
    "learning_rate": 0.1,
    "num_leaves": 31,
    "feature_fraction": 0.6,
    "lambda_l1": 1.0,
    "lambda_l2": 1.0,
}
ROUND_COUNT = 140
FOLD_COUNT = 5
MIN_COLUMNS = 12  # In a small corpus, all coefficients can be below the threshold.


def select_columns(
    X: sparse.csr_matrix, y: np.ndarray, threshold: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Select the columns of `X` by the magnitude of their logistic regression coefficients.

    Returns:
        The indices and coefficients of the columns whose magnitude is at least `threshold`, or the
        mean magnitude if that is None. Both have shape (selected_count,).
    """
    # The release uses the solver `sag`. `newton-cg` minimises the same loss, with alpha = 1 / C.
    regression = LogisticRegression(alpha=0.5, solver="newton-cg", tol=1e-6)
    coefficients = regression.fit(X, y).coef_[0]
    magnitudes = abs(coefficients)
    largest = np.sort(magnitudes)[-MIN_COLUMNS:]
    columns = np.flatnonzero(magnitudes >= min(threshold or magnitudes.mean(), largest.min()))
    return columns, coefficients[columns]


@dataclass
class Boosted(BaseModel):
    """The base model of TF-IDF, feature selection and LightGBM.

    Args:
        cap: The maximum vocabulary size of each unit (scikit-learn's `max_features`).
        threshold: The minimum coefficient magnitude of a selected column. None means the mean.
        leaf: The minimum number of documents in a leaf (LightGBM's `min_data_in_leaf`).
        bins: The maximum number of histogram bins per column (LightGBM's `max_bin`).
        units: The n-gram units: `"char"`, `"word"` or both.
        norm: `"l2"` scales each document's weights to unit L2 norm. None disables normalization.
    """

    has_vocabulary: ClassVar[bool] = True
    cap: int = 300_000
    threshold: float | None = 0.3
    leaf: int = 20
    bins: int = 255
    units: Sequence[str] = ("char", "word")
    norm: str | None = "l2"

    def fit(self, corpus: Corpus, unlabelled: Sequence[Document] = ()) -> Self:
        texts = [get_text(document) for document in (*corpus, *unlabelled)]
        self.vectoriser_ = build_vectorizer(self.cap, self.units, self.norm)
        X, y = self.vectoriser_.fit_transform(texts)[: len(corpus)], get_labels(corpus)
        self.kept_, self.weights_ = select_columns(X, y, self.threshold)

        overrides = {"min_data_in_leaf": self.leaf, "max_bin": self.bins, "enable_bundle": False}
        parameters = LIGHTGBM_PARAMETERS | overrides
        dataset = lightgbm.Dataset(X[:, self.kept_], y, params=FIXED_HYPERPARAMETERS | parameters)
        self.trees_ = [
            fit_trees(dataset.subset(train_indices), parameters, ROUND_COUNT)
            for train_indices, _ in StratifiedKFold(FOLD_COUNT).split(X, y)
        ]
        return self

    def probabilities(self, documents: Corpus) -> np.ndarray:
        X = self.vectoriser_.transform(list(map(get_text, documents)))[:, self.kept_]
        by_fold = np.column_stack([expit(predict_tree_logits(trees, X)) for trees in self.trees_])
        return by_fold.mean(axis=1, keepdims=True)
