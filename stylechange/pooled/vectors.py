"""Style vectors: a linear projection of a paragraph's common n-grams and stylometric features.

The projection is trained with a contrastive loss, so that the cosine of two paragraphs predicts
whether they have one author. Rare n-grams are excluded, since too few paragraphs have them.
Negatives come from the same document and the same genre, so that the genre is uninformative.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stylechange.pooled.network import compute_sigmoid
from stylechange.pooled.profiles import Profiles, normalize_rows, scale_profiles
from stylechange.utils.serialization import Arrays

VERSION = 1  # Part of the cache key of a projection. Raise it when its training changes.
EMBEDDING_DIM, MAX_NGRAMS = 96, 90_000
STYLOMETRY_WEIGHT = 0.09  # Gives the stylometric features about the norm of one n-gram kind.
EPOCHS, LEARNING_RATE, WEIGHT_DECAY, DROPOUT, INITIAL_STD = 10, 0.005, 0.1, 0.5, 0.007
DAMPING_EXPONENT = 0.4  # An input's step is divided by this power of its mean square.
GROUP_SIZE, BLOCK_SIZE = 12, 256  # The paragraphs sampled from a document, and from a genre.
BATCH_SIZE, MIN_STEPS = 10, 30  # BATCH_SIZE is in blocks.
LOGIT_SCALE, MIDPOINT = 7, 0.35  # The same-author logit is LOGIT_SCALE * (cosine - MIDPOINT).


class TrainingDocument(NamedTuple):
    """A document's `rows` in the profiles, their `authors`, and its `genre` and `fold`."""

    rows: np.ndarray
    authors: np.ndarray
    genre: str
    fold: int


def select_common_ngrams(profiles: Profiles) -> np.ndarray:
    """Return the sorted columns of up to `MAX_NGRAMS` n-grams that the most paragraphs have."""
    frequencies = np.bincount(profiles.ngrams.indices, minlength=profiles.ngrams.shape[1])
    columns = np.argsort(-frequencies, kind="stable")[:MAX_NGRAMS]
    return np.sort(columns[frequencies[columns] >= 3]).astype(np.int32)


def build_inputs(counts: Profiles, weights: Arrays) -> sparse.csr_array:
    """Build the inputs of the projection, shape (paragraph_count, input_size)."""
    chunks = []
    for start in range(0, len(counts), 2048):  # Chunking limits the peak memory.
        profiles = scale_profiles(counts[start : start + 2048], weights)
        common = profiles.ngrams[:, weights["common n-grams"]]
        stylometry = sparse.csr_array(STYLOMETRY_WEIGHT * profiles.stylometry)
        chunks.append(sparse.hstack([common, stylometry], "csr", np.float32))
    return sparse.vstack(chunks, "csr")


def project_inputs(inputs: sparse.csr_array, projection: np.ndarray) -> np.ndarray:
    """Project `inputs` to unit-norm style vectors, shape (paragraph_count, EMBEDDING_DIM)."""
    columns = np.flatnonzero(np.bincount(inputs.indices))  # An essay uses few of the columns.
    return normalize_rows(inputs[:, columns] @ projection[columns].astype(np.float32))


def _sample_blocks(
    documents: Sequence[TrainingDocument], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield blocks of one genre, shape (3, paragraph_count): profile row, document and author."""
    for block_genre in sorted({document.genre for document in documents}):
        groups = []
        for index, (rows, authors, genre, _) in enumerate(documents):
            if genre == block_genre:
                # Balance the authors. The sample grows as the square root of the length.
                weights: np.ndarray = 1 / np.bincount(authors)[authors]
                size = min(len(rows), round(np.sqrt(GROUP_SIZE * len(rows))))
                sample = rng.choice(len(rows), size, replace=False, p=weights / weights.sum())
                groups.append(np.array([rows[sample], np.full(size, index), authors[sample]]))
        table = np.hstack([groups[index] for index in rng.permutation(len(groups)).tolist()])
        yield from np.array_split(table, table.shape[1] // BLOCK_SIZE + 1, axis=1)


def _compute_gradient(outputs: np.ndarray, document: np.ndarray, author: np.ndarray) -> np.ndarray:
    """Differentiate the pairwise log loss of a block with respect to its unnormalized `outputs`."""
    same_document: np.ndarray = document[:, None] == document
    same_author: np.ndarray = same_document & (author[:, None] == author)
    positives = same_author & ~np.eye(len(author), dtype=bool)
    kinds = [(positives, 1), (same_document & ~same_author, 1), (~same_document, 0.5)]
    weight = sum(mask * (w / mask.sum(1, keepdims=True).clip(1)).astype("f4") for mask, w in kinds)
    vectors = normalize_rows(outputs)
    logits: np.ndarray = LOGIT_SCALE * (vectors @ vectors.T - MIDPOINT)
    error: np.ndarray = weight * (compute_sigmoid(logits) - same_author)
    gradient: np.ndarray = (error + error.T) @ vectors
    tangent: np.ndarray = gradient - vectors * (gradient * vectors).sum(axis=1, keepdims=True)
    return tangent / (np.linalg.norm(outputs, axis=1, keepdims=True) + 1e-6)


def fit_projection(
    inputs: sparse.csr_array, documents: Sequence[TrainingDocument], seed: int
) -> np.ndarray:
    """Train the projection by RMSProp with one shared second moment, dropout and weight decay.

    Returns:
        Shape (input_size, EMBEDDING_DIM), quantized to int8. Cosines do not depend on its scale.
    """
    rng = np.random.default_rng(seed)
    blocks = [block for _ in range(EPOCHS) for block in _sample_blocks(documents, rng)]
    step_count = max(len(blocks) // BATCH_SIZE, MIN_STEPS)
    order = np.resize(rng.permutation(len(blocks)), max(len(blocks), step_count))
    projection = INITIAL_STD * rng.standard_normal((inputs.shape[1], EMBEDDING_DIM), np.float32)
    subset, second_moment = inputs[:: inputs.shape[0] // 20_000 + 1], 0.0
    damping = ((subset * subset).mean(axis=0) + 1e-6).astype("f4")[:, None] ** -DAMPING_EXPONENT
    for step, indices in enumerate(np.array_split(order, step_count), start=1):
        batch = [blocks[index] for index in indices.tolist()]
        dropped = inputs[np.concatenate([rows for rows, _, _ in batch])]
        dropped.data *= rng.random(dropped.nnz, np.float32) >= DROPOUT
        dropped.eliminate_zeros()
        outputs = np.split(dropped @ projection, np.cumsum([block.shape[1] for block in batch]))
        errors = [_compute_gradient(output, *block[1:]) for output, block in zip(outputs, batch)]
        gradient = dropped.T @ np.vstack(errors)
        gradient *= damping
        mean_square = float(np.vdot(gradient, gradient)) / gradient.size
        second_moment += (mean_square - second_moment) / min(step, 50)
        rate = LEARNING_RATE * min(step / 10, 1) * (1 - step / step_count)
        gradient *= rate / (second_moment + 1e-20) ** 0.5
        projection *= 1 - rate * WEIGHT_DECAY
        projection -= gradient
    return (projection * (127 / abs(projection).max())).round().astype(np.int8)
