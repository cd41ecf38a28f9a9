"""The weighted stack."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from stylechange.plumbing.saving import Arrays
from stylechange.task.documents import Corpus
from stylechange.zlatkova2018.base_models import multi_author_labels

META_LEARNER = LogisticRegression(solver="liblinear", tol=0.001, random_state=42)


def hold_out_quarter(corpus: Corpus) -> tuple[Corpus, Corpus]:
    "Three quarters of the documents, and the other quarter, with the same share of each label."
    y = multi_author_labels(corpus)
    kept, held_out = train_test_split(corpus, test_size=0.25, random_state=42, stratify=y)
    return kept, held_out


def vote_weights(p: np.ndarray, y: np.ndarray) -> np.ndarray:
    "The weight of each classifier, from its column of probabilities in `p` and the labels `y`."
    is_right = (p > 0.5) == y[:, None]
    accuracy = is_right.mean(axis=0) + 1e-9  # So that the sum is never zero.
    return accuracy / accuracy.sum()


def fit_stack(probabilities: Sequence[np.ndarray], y: np.ndarray) -> Arrays:
    """Learn how much each classifier and each base model should count.

    Args:
        probabilities: For each base model, a row for each held-out document and a column for each
            of its classifiers.
        y: The labels of those documents.

    Returns:
        The vote weights of each base model under `w0`, `w1` and so on, and the meta-learner's
        `slopes` and `intercept`.
    """
    weights = {f"w{k}": vote_weights(p, y) for k, p in enumerate(probabilities)}
    meta_learner = clone(META_LEARNER).fit(soft_votes(weights, probabilities), y)
    return weights | {"slopes": meta_learner.coef_[0], "intercept": meta_learner.intercept_}


def soft_votes(weights: Arrays, probabilities: Sequence[np.ndarray]) -> np.ndarray:
    "A column for each base model, with the weighted mean of its classifiers' probabilities."
    return np.column_stack([p @ weights[f"w{k}"] for k, p in enumerate(probabilities)])


def stack_probabilities(stack: Arrays, probabilities: Sequence[np.ndarray]) -> np.ndarray:
    """The probability that each document has several authors.

    Args:
        stack: What `fit_stack` returned.
        probabilities: Those of the same base models, in the same order, for new documents.
    """
    return expit(soft_votes(stack, probabilities) @ stack["slopes"] + stack["intercept"])
