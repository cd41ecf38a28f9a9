"""The windowed system, which scores each boundary from the units near it, in linear time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit

from stylechange.core.batching import batch_documents
from stylechange.core.documents import Corpus, Document, build_labels, check_length
from stylechange.core.metrics import compute_macro_f1, count_confusions
from stylechange.core.predictions import Verdict
from stylechange.core.systems import ArraySystem
from stylechange.features.stylometry import habit_rates
from stylechange.joint.boundaries import (
    MAX_POSITION,
    compute_boundary_features,
    fit_boundary_features,
)
from stylechange.joint.scorer import fit_pair_trees
from stylechange.joint.system import check_corpus
from stylechange.joint.trees import predict_logits
from stylechange.utils.cache import Vectorizer
from stylechange.utils.serialization import Arrays

MAX_UNITS = 20_000  # In one document.
UNIT_BATCH_SIZE = 5_000  # Prediction is batched to bound its memory.
HOLDOUT_STRIDE = 7  # One document in this many tunes the thresholds, and is hidden from the trees.
THRESHOLDS = np.linspace(0.1, 0.6, 21)


def _tune_thresholds(y: np.ndarray, p: np.ndarray, is_long: np.ndarray) -> np.ndarray:
    """Return the thresholds on `p` that maximize macro-F1 in short and in long documents.

    Changes are rarer in long documents, which lowers the best threshold. A length without a change
    in `y` gets the threshold of all boundaries. Ties go to the highest.
    """

    def tune_threshold(mask: np.ndarray) -> float:
        rows = mask if y[mask].any() else slice(None)
        counts = [count_confusions(y[rows], p[rows] > value, (0, 1)) for value in THRESHOLDS]
        return max(zip(compute_macro_f1(np.stack(counts)), THRESHOLDS))[1]

    return np.array([tune_threshold(~is_long), tune_threshold(is_long)])


@dataclass
class JointWindowed(ArraySystem):
    """Our system for sentence-level corpora and long documents. `pan25` is one of these.

    It has `Joint`'s features and metric, but compares a unit only with its neighbours. It does not
    recognize an author who returns: each segment gets the next author id, cyclically. A document's
    `multi_author_probability` is a lower bound: that of its most probable change.

    Args:
        max_authors: The highest author id, from 1 to 20. It can be changed after fitting.
        folds: Number of cross-fitting folds, split by document.
        seed: The random seed.
        habits: The stylometric feature extractor. Only the default can be saved.
        weights: The fitted arrays, by name.
    """

    name: ClassVar[str] = "joint-windowed"
    format: ClassVar[int] = 8
    max_authors: int = 4
    folds: int = 3
    seed: int = 0
    habits: Vectorizer = habit_rates
    weights: Arrays = field(default_factory=dict, repr=False)

    def check(self, document: Document) -> None:
        check_length(document, self.name, MAX_UNITS)

    def fit(self, corpus: Corpus, groups: Sequence[int] | None = None) -> Self:
        """Fit the system to the labelled documents of `corpus`, and return it.

        Args:
            corpus: Labelled documents.
            groups: An index for each document. Documents with the same index share a fold.
        """
        self._check_inputs(corpus)
        check_corpus(corpus, self.folds)
        changes = [document.truth.changes for document in corpus]
        # Ranking by the rate of change stratifies both splits, so each part has both labels.
        rates = [np.mean(labels) if labels else -1 for labels in changes]
        rank = np.argsort(rates, kind="stable").argsort()
        fold = (rank if groups is None else np.array(groups)) % self.folds
        weights, X = fit_boundary_features(corpus, self.habits, fold, self.seed)

        y, counts = np.concatenate(changes), np.array(list(map(len, changes)))
        held_out = np.repeat((len(corpus) - 1 - rank) % HOLDOUT_STRIDE == 1, counts)
        trees = fit_pair_trees(X[~held_out], y[~held_out], None, self.seed, round_factor=1)
        p = expit(predict_logits(trees, X[held_out]))
        is_long = np.repeat(counts >= MAX_POSITION, counts)
        thresholds = _tune_thresholds(y[held_out], p, is_long[held_out])
        self.weights = weights | {"boundary trees": trees, "thresholds": thresholds}
        return self

    def verdicts(self, documents: Corpus) -> list[Verdict]:
        """Compute the probabilities and the labels of each of `documents`."""
        self._check_inputs(documents)
        self._check_fitted()
        return [
            self._build_verdict(probabilities)
            for batch in batch_documents(documents, UNIT_BATCH_SIZE)
            for probabilities in self._predict_changes(batch)
        ]

    def _predict_changes(self, documents: Corpus) -> list[np.ndarray]:
        """Predict each document's change probabilities, shape (boundary_count,)."""
        ends = np.cumsum([len(document.paragraphs) - 1 for document in documents])
        probabilities = np.zeros(ends[-1])
        if ends[-1] and self.max_authors > 1:
            X = compute_boundary_features(self.weights, documents, self.habits)
            probabilities = expit(predict_logits(self.weights["boundary trees"], X))
        return np.split(probabilities, ends[:-1])

    def _build_verdict(self, probabilities: np.ndarray) -> Verdict:
        threshold = self.weights["thresholds"][int(len(probabilities) >= MAX_POSITION)]
        segments = np.cumsum([0, *(probabilities > threshold)])
        labels = build_labels((segments % self.max_authors + 1).tolist())
        return Verdict(float(probabilities.max(initial=0)), probabilities.tolist(), labels, labels)
