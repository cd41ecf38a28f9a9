"""Calibration: from a posterior to probabilities that mean what they say, and then to answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from stylechange.joint.decoder import Posterior, decode, fit_theta, matrices
from stylechange.joint.pairs import stacked
from stylechange.joint.trees import cached_trees, logits_of
from stylechange.plumbing.saving import Arrays
from stylechange.task.documents import Labels, labels_from, numbered
from stylechange.task.scores import confusion_counts, macro_f1
from stylechange.task.systems import Verdict

AUTHOR_COUNTS = ("one author", "two authors", "three authors", "more authors")


class Marginals(NamedTuple):
    """The probabilities of single answers about one document.

    Attributes:
        author: At [i, k], that paragraph i has author k + 1.
        together: At [i, j], that paragraphs i and j have one author.
        author_count: That the document has each of `AUTHOR_COUNTS`.
    """

    author: np.ndarray
    together: np.ndarray
    author_count: np.ndarray


def marginals(posterior: Posterior, max_authors: int) -> Marginals:
    "Add up the `posterior` over the partitions that give each answer, for up to `max_authors`."
    partitions, p = posterior.partitions, posterior.probabilities
    n = partitions.shape[1]
    authors = np.arange(1, min(max_authors, n) + 1)
    wrote = partitions.T[:, None] == authors[:, None]  # By (paragraph, author, partition).
    together = (wrote * p).reshape(n, -1) @ wrote.reshape(n, -1).T
    counts = partitions.max(axis=1).clip(max=len(AUTHOR_COUNTS))
    return Marginals(wrote @ p, together, np.bincount(counts - 1, p, len(AUTHOR_COUNTS)))


QUARTILES = {"lowest": 0, "lower quartile": 25, "median": 50, "upper quartile": 75, "highest": 100}


def _log_odds(p: np.ndarray) -> np.ndarray:
    return logit(p.clip(1e-4, 1 - 1e-4))


def document_features(logits: np.ndarray, marginal: Marginals) -> dict[str, float]:
    "What the trees of Task 1 see of a document with these pair `logits` and marginals."
    (s,) = matrices([logits])
    n = len(s)
    quartiles = np.percentile(logits if len(logits) else 0, list(QUARTILES.values()))
    return {
        **dict(zip(AUTHOR_COUNTS, _log_odds(marginal.author_count))),
        **dict(zip(QUARTILES, quartiles)),
        "mean logit": s.sum() / max(n * (n - 1), 1),
        "paragraphs": n,
    }


def boundary_features(logits: np.ndarray, marginal: Marginals) -> dict[str, np.ndarray]:
    """What the trees of Task 2 see of each boundary, beside its document's features.

    The *group* of a paragraph is those that probably share its author. At [i, j], `group_size` is
    the size of i's group without j, and `affinity` is the mean logit between j and that group.
    """
    (s,) = matrices([logits])
    group_size = marginal.together.sum(axis=1, keepdims=True) - marginal.together
    affinity = marginal.together @ s / group_size.clip(min=1e-3)
    return {
        "together": _log_odds(marginal.together.diagonal(1)),
        "pair logit": s.diagonal(1),
        "lower affinity": np.minimum(affinity.diagonal(1), affinity.diagonal(-1)),
        "higher affinity": np.maximum(affinity.diagonal(1), affinity.diagonal(-1)),
        "smaller group": np.minimum(group_size.diagonal(1), group_size.diagonal(-1)),
        "larger group": np.maximum(group_size.diagonal(1), group_size.diagonal(-1)),
        "position": np.arange(len(s) - 1),
    }


def _cases(logits: Sequence[np.ndarray], all_marginals: Sequence[Marginals]) -> Arrays:
    "A row for each document, and a row for each boundary."
    documents, boundaries = [], []
    for document_logits, marginal in zip(logits, all_marginals):
        document = list(document_features(document_logits, marginal).values())
        repeated = np.tile(document, (len(marginal.author) - 1, 1))
        columns = boundary_features(document_logits, marginal) | {"document": repeated}
        documents.append(document)
        boundaries.append(stacked(columns))
    return {"document": np.array(documents, np.float32), "boundary": np.vstack(boundaries)}


def _fit_trees(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    "Small trees with large leaves, which can bend a probability but hardly memorise a case."
    return cached_trees(
        X,
        y,
        weights=None,
        num_iterations=200,
        learning_rate=0.04,
        lambda_l2=5,
        num_leaves=8,
        feature_fraction=0.5,
        min_data_in_leaf=int(np.clip(len(y) // 8, 2, 100)),
    )


THRESHOLDS = np.linspace(0.3, 0.7, 17)


def best_threshold(y: np.ndarray, p: np.ndarray) -> float:
    "The threshold on `p` with the best macro-F1 against `y`, and of equals the nearest to 0.5."

    def score(threshold: float) -> float:
        return float(macro_f1(confusion_counts(y, p > threshold, (0, 1))))

    return max(sorted(THRESHOLDS, key=lambda threshold: abs(threshold - 0.5)), key=score)


GAMMAS = np.linspace(0, 1, 11)


def fit_boosts(all_marginals: Sequence[Marginals], truth: Sequence[Labels]) -> np.ndarray:
    """Learn how far to favour the rare labels of Task 3.

    Args:
        all_marginals: The marginals of each training document.
        truth: Its labels.

    Returns:
        A factor for each author label in `truth`, or a single 1 if only changes are labelled.
    """
    if not all(labels.authors for labels in truth):
        return np.ones(1)
    authors = np.concatenate([numbered(labels.authors) for labels in truth])
    c = np.bincount(authors)[1:]
    # A short document has fewer possible authors than there are labels, so its rows are padded.
    padded = [np.pad(marginal.author, [(0, 0), (0, len(c))]) for marginal in all_marginals]
    p = np.vstack([rows[:, : len(c)] for rows in padded])

    def score(boosts: np.ndarray) -> float:
        predicted = (p * boosts).argmax(axis=1) + 1
        return float(macro_f1(confusion_counts(authors, predicted, range(1, len(c) + 1))))

    return max(((c / c[0]) ** -gamma for gamma in GAMMAS), key=score)


def consistent_labels(
    partitions: np.ndarray, multi_author: float, changes: np.ndarray, author_scores: np.ndarray
) -> Labels:
    """Choose one partition, so that the answers to the three tasks agree.

    Args:
        partitions: Those of a posterior.
        multi_author: The probability of several authors.
        changes: The probability of a change at each boundary.
        author_scores: The boosted marginal of each paragraph and author.

    Returns:
        One author if that is likelier than not, and otherwise the partition with the most
        boundaries and paragraphs that are expected to be right.
    """
    n = len(author_scores)
    divided = partitions[partitions.max(axis=1) > 1]
    if multi_author <= 0.5 or not len(divided):
        return labels_from([1] * n)
    gain_on_boundaries = (np.diff(divided) != 0) @ (2 * changes - 1)
    gain_on_paragraphs = author_scores[np.arange(n), divided - 1].sum(axis=1)
    return labels_from(divided[(gain_on_boundaries + gain_on_paragraphs).argmax()].tolist())


def fit_calibration(
    logits: Sequence[np.ndarray], truth: Sequence[Labels], max_authors: int = 4
) -> Arrays:
    """Fit everything that follows the scorer.

    Args:
        logits: The pair logits of each document, from a scorer that was not fitted on it.
        truth: The labels of each document.
        max_authors: The most authors in a partition.

    Returns:
        The decoder's θ, trees and a threshold for documents and for boundaries, and the boosts.
    """
    weights = {"theta": fit_theta(logits, truth, max_authors)}
    posteriors = decode(logits, weights["theta"], max_authors)
    all_marginals = [marginals(posterior, max_authors) for posterior in posteriors]
    targets = {
        "document": np.array([labels.multi_author for labels in truth]),
        "boundary": np.concatenate([labels.changes for labels in truth]),
    }
    for unit, X in _cases(logits, all_marginals).items():
        trees = _fit_trees(X, targets[unit])
        threshold = best_threshold(targets[unit], expit(logits_of(trees, X)))
        weights |= {f"{unit} trees": trees, f"{unit} threshold": np.array(threshold)}
    return weights | {"boosts": fit_boosts(all_marginals, truth)}


def _verdict(
    weights: Arrays,
    posterior: Posterior,
    marginal: Marginals,
    multi_author: float,
    changes: np.ndarray,
) -> Verdict:
    "Both kinds of answer for one document, given its calibrated probabilities."
    if posterior.partitions.max() == 1:  # One paragraph, or a limit of one author.
        multi_author, changes = 0.0, np.zeros_like(changes)
    # A label beyond those seen in training gets the boost of the last.
    boosts = weights["boosts"].take(range(marginal.author.shape[1]), mode="clip")
    author_scores = marginal.author * boosts
    solution = Labels(
        multi_author=bool(multi_author > weights["document threshold"]),
        changes=(changes > weights["boundary threshold"]).astype(int).tolist(),
        authors=(author_scores.argmax(axis=1) + 1).tolist(),
    )
    consistent = consistent_labels(posterior.partitions, multi_author, changes, author_scores)
    return Verdict(multi_author, changes.tolist(), consistent, solution)


def calibrated_verdicts(
    weights: Arrays, logits: Sequence[np.ndarray], max_authors: int = 4
) -> list[Verdict]:
    """Decode, calibrate and answer.

    Args:
        weights: What `fit_calibration` learnt.
        logits: The pair logits of each document.
        max_authors: The most authors in a partition.

    Returns:
        The verdict on each document.
    """
    posteriors = decode(logits, weights["theta"], max_authors)
    all_marginals = [marginals(posterior, max_authors) for posterior in posteriors]
    cases = _cases(logits, all_marginals)
    multi_author = expit(logits_of(weights["document trees"], cases["document"])).tolist()
    all_changes = expit(logits_of(weights["boundary trees"], cases["boundary"]))
    ends = np.cumsum([len(marginal.author) - 1 for marginal in all_marginals])
    documents = zip(posteriors, all_marginals, multi_author, np.split(all_changes, ends))
    return [_verdict(weights, *document) for document in documents]
