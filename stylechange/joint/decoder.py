"""Decoding: from the logits of a document's pairs to a probability for each partition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from stylechange.task.documents import Labels, numbered


def length_of(logits: np.ndarray) -> int:
    "The number of paragraphs n in a document whose n(n - 1)/2 pairs have these `logits`."
    return int((2 * len(logits)) ** 0.5) + 1


def matrices(logits: Sequence[np.ndarray]) -> np.ndarray:
    "The pair `logits` of documents of one length, as a symmetric matrix for each."
    n = length_of(logits[0])
    later, earlier = np.tril_indices(n, -1)
    s = np.zeros((len(logits), n, n), np.float32)
    s[:, later, earlier] = s[:, earlier, later] = logits
    return s


CHOICE_FEATURES = (
    "evidence / √size",
    "evidence / size",
    "log size",
    "size / n",
    "continues",
    "continues × log n",
    "second author",
    "third author",
    "later author",
    "new × log n",
    "second × log n",
    "new × position",
)
EVIDENCE_ONLY = np.eye(len(CHOICE_FEATURES))[0]  # The θ that weighs the first feature alone.


def choices(starts: np.ndarray, s: np.ndarray, max_authors: int) -> tuple[np.ndarray, np.ndarray]:
    """Describe each choice of author for the next paragraph.

    Args:
        starts: The authors so far, counted from 0, by (document, start, paragraph).
        s: The pair logits, by (document, paragraph, paragraph).
        max_authors: How many authors there are to choose from.

    Returns:
        φ, by (document, start, author, feature); and whether each author may be chosen, which
        holds for those who have written and for one new one.
    """
    i, n = starts.shape[-1], s.shape[-1]
    author = np.arange(max_authors)
    wrote = (starts[..., None, :] == author[:, None]).astype(np.float32)
    evidence = np.einsum("dbkj,dj->dbk", wrote, s[:, i, :i])  # Sums over author k's paragraphs j.
    size, continues = wrote.sum(axis=-1), wrote[..., -1]
    authors_so_far = starts.max(axis=-1, keepdims=True) + 1
    is_new = author == authors_so_far
    is_second = is_new & (authors_so_far == 1)
    features = {
        "evidence / √size": evidence / np.sqrt(size.clip(min=1)),
        "evidence / size": evidence / size.clip(min=1),
        "log size": np.log(size.clip(min=1)),
        "size / n": size / n,
        "continues": continues,
        "continues × log n": continues * np.log(n),
        "second author": is_second,
        "third author": is_new & (authors_so_far == 2),
        "later author": is_new & (authors_so_far > 2),
        "new × log n": is_new * np.log(n),
        "second × log n": is_second * np.log(n),
        "new × position": is_new * (i / n),
    }
    phi = np.stack([features[name] for name in CHOICE_FEATURES], axis=-1, dtype=np.float32)
    return phi, author <= authors_so_far


def features_of(partitions: np.ndarray, s: np.ndarray) -> np.ndarray:
    "φ summed over the choices of whole `partitions`, by (document, partition, feature)."
    total = np.zeros((*partitions.shape[:2], len(CHOICE_FEATURES)), np.float32)
    for i in range(1, partitions.shape[-1]):
        phi, _ = choices(partitions[..., :i], s, partitions.max() + 1)
        chosen = partitions[..., i, None, None]
        total += np.take_along_axis(phi, chosen, axis=2).squeeze(axis=2)
    return total


def beam_search(
    s: np.ndarray, theta: np.ndarray, max_authors: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Search for the best partitions of documents of one length.

    Args:
        s: The pair logits, by (document, paragraph, paragraph).
        theta: The weight of each of `CHOICE_FEATURES`.
        max_authors: The most authors in a partition.
        width: How many starts are kept after each paragraph.

    Returns:
        For each document, its partitions, best first and with authors from 0; and their scores.
    """
    documents, n, _ = s.shape
    max_authors = min(max_authors, n)
    document = np.arange(documents)[:, None]
    beam, scores = np.zeros((documents, 1, 1), np.int16), np.zeros((documents, 1))
    for _ in range(1, n):
        phi, allowed = choices(beam, s, max_authors)
        extended = np.where(allowed, scores[..., None] + phi @ theta, -np.inf)
        extended = extended.reshape(documents, -1)  # A score for each start and next author.
        kept = np.argsort(-extended, axis=1, kind="stable")[:, : min(width, allowed[0].sum())]
        start, author = np.divmod(kept, max_authors)
        beam = np.concatenate([beam[document, start], author[..., None]], axis=-1, dtype=np.int16)
        scores = extended[document, kept]
    return beam, scores


@dataclass(frozen=True)
class Posterior:
    """What the decoder believes of one document.

    Attributes:
        partitions: A row for each partition, likeliest first: the author of each paragraph, from 1.
        probabilities: The probability of each partition. They add up to 1.
    """

    partitions: np.ndarray
    probabilities: np.ndarray


PARAGRAPHS_AT_ONCE = 1024  # Bounds the memory of a search.


def _by_length(logits: Sequence[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    "Batches of documents of one length: their numbers, and their matrices."
    lengths = np.array([length_of(document) for document in logits])
    for n in np.unique(lengths):
        numbers = np.flatnonzero(lengths == n)
        batches = min(len(numbers), len(numbers) * n // PARAGRAPHS_AT_ONCE + 1)
        for batch in np.array_split(numbers, batches):
            yield batch, matrices([logits[number] for number in batch])


def decode(
    logits: Sequence[np.ndarray], theta: np.ndarray, max_authors: int = 4, width: int = 192
) -> list[Posterior]:
    """Weigh the partitions of each document.

    Args:
        logits: For each document, the logit that each of its pairs has one author.
        theta: The weight of each of `CHOICE_FEATURES`.
        max_authors: The most authors in a partition.
        width: The width of the beam. The default holds every partition of six paragraphs.

    Returns:
        The posterior of each document.
    """
    posteriors = {}
    for batch, s in _by_length(logits):
        beams, scores = beam_search(s, theta, max_authors, width)
        for number, beam, probabilities in zip(batch, beams, softmax(scores, axis=1)):
            posteriors[number] = Posterior(beam + 1, probabilities)
    return [posteriors[number] for number in range(len(logits))]


TRAINING_WIDTH = 64
Candidates = tuple[np.ndarray, np.ndarray]  # Each partition's summed φ, and whether it is true.


def _is_true(beam: np.ndarray, truth: Labels) -> np.ndarray:
    "Whether each partition has the true authors or, where those are unknown, the true changes."
    if truth.authors:
        return (beam + 1 == numbered(truth.authors)).all(axis=-1)
    return ((np.diff(beam) != 0) == truth.changes).all(axis=-1)


def _candidates(
    logits: Sequence[np.ndarray], truth: Sequence[Labels], theta: np.ndarray, max_authors: int
) -> Iterator[Candidates]:
    "The partitions in the beams of those documents whose truth the search found, in batches."
    for batch, s in _by_length(logits):
        beams, _ = beam_search(s, theta, max_authors, TRAINING_WIDTH)
        is_true = np.array([_is_true(beam, truth[number]) for beam, number in zip(beams, batch)])
        found = is_true.any(axis=1)
        if found.any():
            yield features_of(beams[found], s[found]), is_true[found]


def _loss(theta: np.ndarray, candidates: Sequence[Candidates]) -> tuple[float, np.ndarray]:
    "Minus the log probability of the truths, plus a penalty for straying; and the gradient."
    gradient = theta - EVIDENCE_ONLY
    loss = 0.5 * gradient @ gradient
    for phi, is_true in candidates:
        scores = phi @ theta
        true_scores = np.where(is_true, scores, -np.inf)
        loss += (logsumexp(scores, axis=1) - logsumexp(true_scores, axis=1)).sum()
        excess_probability = softmax(scores, axis=1) - softmax(true_scores, axis=1)
        gradient += np.einsum("db,dbf->f", excess_probability, phi)
    return loss, gradient


def fit_theta(
    logits: Sequence[np.ndarray], truth: Sequence[Labels], max_authors: int = 4
) -> np.ndarray:
    """Learn the θ that makes the true partitions likeliest.

    Args:
        logits: The pair logits of each document, from a scorer that was not fitted on it.
        truth: The labels of each document.
        max_authors: The most authors in a partition.

    Returns:
        The weight of each of `CHOICE_FEATURES`.
    """
    theta = EVIDENCE_ONLY
    for _ in range(2):  # A better θ finds better beams.
        candidates = list(_candidates(logits, truth, theta, max_authors))
        options = {"maxiter": 60}
        theta = minimize(_loss, theta, (candidates,), "L-BFGS-B", jac=True, options=options).x
    return theta
