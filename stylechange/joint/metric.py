"""Metric learning: a linear map under which paragraphs by one author point the same way."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from stylechange.joint.pairs import Columns, dot_products, in_context, pair_targets
from stylechange.task.pairs import EVERY, Pairs, pairs_in

SHARPNESS = 6  # How fast a pair's logit rises with its cosine.
EVEN_COSINE = 0.5  # The cosine at which one author and two are equally likely.


def gradient(W: np.ndarray, x: sparse.csr_array, pairs: Pairs, authors: np.ndarray) -> np.ndarray:
    """The gradient of the pairs' weighted log loss.

    Args:
        W: The map.
        x: A row for each paragraph.
        pairs: The pairs of those paragraphs.
        authors: The author of each paragraph.

    Returns:
        The loss's derivative by each entry of `W`.
    """
    y, weights = pair_targets(pairs, authors)
    z = x @ W
    length = np.linalg.norm(z, axis=1, keepdims=True) + 1e-9
    u = z / length
    p = expit(SHARPNESS * (dot_products(u, pairs) - EVEN_COSINE))

    by_cosine = sparse.csr_array(
        (SHARPNESS * weights * (p - y), (pairs.later, pairs.earlier)), shape=(len(u), len(u))
    )
    by_u = by_cosine @ u + by_cosine.T @ u
    along_u = u * (by_u * u).sum(axis=1, keepdims=True)
    by_z = (by_u - along_u) / length
    return x.T @ by_z


def document_batches(
    lengths: np.ndarray, count: int, epochs: int, seed: int
) -> Iterator[np.ndarray]:
    """The numbers of documents of these `lengths`, shuffled into `count` batches in each epoch.

    A document of one paragraph has no pair to learn from, and is left out.
    """
    rng = np.random.default_rng(seed)
    usable = np.flatnonzero(lengths > 1)
    for _ in range(epochs):
        yield from np.array_split(rng.permutation(usable), min(count, len(usable)))


def paragraphs_in(batch: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    "The numbers of the paragraphs of the documents in `batch`, given every document's length."
    ends = lengths.cumsum()
    return np.concatenate([np.arange(ends[d] - lengths[d], ends[d]) for d in batch])


WIDTH = 64  # The numbers in a style vector.
EPOCHS = 8
BATCH_DOCUMENTS, FEWEST_BATCHES = 256, 8
LEARNING_RATE, WARM_UP_STEPS = 0.006, 10
INITIAL_SPREAD = 0.02
KEPT_SHARE = 0.5  # Of the n-grams, at each step.
WEIGHT_DECAY = 0.1


def fit_metric(
    x: sparse.csr_array, lengths: np.ndarray, authors: np.ndarray, seed: int = 0, reach: int = EVERY
) -> np.ndarray:
    """Learn the map by Adam, with one step size for the whole matrix.

    Args:
        x: A row for each training paragraph.
        lengths: The number of paragraphs in each document.
        authors: The author of each paragraph.
        seed: Decides the first map, the batches and the dropout.
        reach: Only pairs at most this far apart are used.

    Returns:
        W, with a row for each column of `x` and `WIDTH` columns, in 16 bits to keep models small.
    """
    rng = np.random.default_rng(seed)
    per_epoch = max(len(lengths) // BATCH_DOCUMENTS, FEWEST_BATCHES)
    batches = list(document_batches(lengths, per_epoch, EPOCHS, seed))
    W = rng.normal(0, INITIAL_SPREAD, (x.shape[1], WIDTH)).astype(np.float32)
    momentum, mean_square = np.zeros_like(W), 0.0
    for step, batch in enumerate(batches, start=1):
        rows = paragraphs_in(batch, lengths)
        inputs = x[rows]
        inputs.data *= rng.random(inputs.nnz, np.float32) < KEPT_SHARE
        slope = gradient(W, inputs, pairs_in(lengths[batch], reach), authors[rows])

        # Adam's two running means. The second starts at 0, which the division corrects for.
        momentum = 0.9 * momentum + 0.1 * slope
        mean_square = 0.98 * mean_square + 0.02 * float(np.mean(slope * slope))
        usual_slope = (mean_square / (1 - 0.98**step) + 1e-20) ** 0.5

        rate = LEARNING_RATE * min(step / WARM_UP_STEPS, 1) * (1 - step / len(batches))
        W -= rate * (momentum / usual_slope + WEIGHT_DECAY * W)
    return W.astype(np.float16)


def style_vectors(x: sparse.csr_array, W: np.ndarray) -> np.ndarray:
    "The product xW. A short text uses few rows of `W`, so only those are widened to 32 bits."
    used = np.flatnonzero(np.bincount(x.indices))
    return x[:, used] @ W[used]


def compare_vectors(z: np.ndarray, pairs: Pairs) -> Columns:
    """Compare the style vectors `z` of each pair.

    Returns:
        Their cosine, and their cosine once the document's mean direction is taken away, each
        alone and in context; and their lengths, which say how much each paragraph had to go on.
    """
    directions = normalize(z)
    starts = pairs.lengths.cumsum() - pairs.lengths
    document_means = np.add.reduceat(directions, starts) / pairs.lengths[:, None]
    centred = normalize(directions - np.repeat(document_means, pairs.lengths, axis=0))
    cosine, centred_cosine = dot_products(directions, pairs), dot_products(centred, pairs)
    length = np.linalg.norm(z, axis=1)
    return {
        "style cosine": cosine,
        "centred style cosine": centred_cosine,
        **in_context("style cosine", cosine, pairs),
        **in_context("centred style cosine", centred_cosine, pairs),
        "later vector's length": length[pairs.later],
        "earlier vector's length": length[pairs.earlier],
    }
