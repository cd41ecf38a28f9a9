"""What a classifier is shown about two paragraphs: comparisons, and their place in the document."""

import numpy as np
from scipy import sparse

from stylechange.task.documents import Corpus
from stylechange.task.pairs import Pairs

# Features by name. Each has a row for every case, and is one column or a block of like columns.
Columns = dict[str, np.ndarray]


def stacked(columns: Columns, dtype: type = np.float32) -> np.ndarray:
    "The `columns` side by side, in their order, as the matrix that a model takes."
    blocks = [column[:, None] if column.ndim == 1 else column for column in columns.values()]
    return np.hstack(blocks, dtype=dtype)


def authors_of(corpus: Corpus) -> np.ndarray:
    """The author of every paragraph of the `corpus`.

    Where only the changes are labelled, the spans between them are numbered -1, -2 and so on.
    """
    labels = [document.truth for document in corpus]
    return np.concatenate([truth.authors or -np.cumsum([1, *truth.changes]) for truth in labels])


def pair_targets(pairs: Pairs, authors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The label and the weight of each pair.

    Args:
        pairs: The pairs of some documents.
        authors: What `authors_of` gives for those documents.

    Returns:
        Whether one author wrote both paragraphs; and weights under which each paragraph counts
        about equally. A pair whose label can't be told from the changes has no weight.
    """
    later, earlier = authors[pairs.later], authors[pairs.earlier]
    known = (later > 0) | (abs(later - earlier) <= 1)
    partners = pairs.lengths.clip(max=2 * pairs.reach)
    weights = known * partners.mean() / partners[pairs.document]
    return later == earlier, weights.astype(np.float32)


def compare_habits(rates: np.ndarray, pairs: Pairs) -> Columns:
    "For each pair and each column of `rates`, the absolute difference and the smaller value."
    later, earlier = rates[pairs.later], rates[pairs.earlier]
    return {"habit differences": abs(later - earlier), "habit minima": np.minimum(later, earlier)}


PAIRS_AT_ONCE = 8192  # Each pair copies two rows, so this bounds the memory.


def dot_products(vectors: np.ndarray | sparse.csr_array, pairs: Pairs) -> np.ndarray:
    "The dot product of each pair's rows of `vectors`: their cosine, if the rows have length 1."
    products = []
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        block = slice(start, start + PAIRS_AT_ONCE)
        products.append((vectors[pairs.later[block]] * vectors[pairs.earlier[block]]).sum(axis=1))
    return np.concatenate(products)


def positions(sizes: np.ndarray, pairs: Pairs) -> Columns:
    "Where each pair stands in its document, given the `sizes` of the paragraphs in characters."
    starts = pairs.lengths.cumsum() - pairs.lengths
    start, paragraphs = starts[pairs.document], pairs.lengths[pairs.document]
    characters = np.add.reduceat(sizes, starts)[pairs.document]
    return {
        "gap": pairs.later - pairs.earlier,
        "from the start": pairs.earlier - start,
        "from the end": start + paragraphs - pairs.later,
        "paragraphs": paragraphs,
        "characters": characters,
        "characters per paragraph": characters / paragraphs,
    }


def group_means(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    "The mean of the `values` in each of the `groups`, which are numbered from 0."
    return np.bincount(groups, values) / np.bincount(groups).clip(min=1)


def in_context(name: str, similarity: np.ndarray, pairs: Pairs) -> Columns:
    """Place each pair's similarity among those around it.

    Args:
        name: What the similarity is called. It starts the name of each column.
        similarity: A value for each pair.
        pairs: The pairs.

    Returns:
        The document's mean similarity, and how far the pair is above five baselines: that mean,
        and the mean and the best similarity of each of its two paragraphs.
    """
    document_mean = group_means(pairs.document, similarity)[pairs.document]

    # A pair counts once for each of its two paragraphs.
    paragraphs, values = np.concatenate([pairs.later, pairs.earlier]), np.tile(similarity, 2)
    mean = group_means(paragraphs, values)
    best = np.full(len(mean), -np.inf, similarity.dtype)
    np.maximum.at(best, paragraphs, values)

    columns = {
        "document's mean": document_mean,
        "above the document's mean": similarity - document_mean,
        "above the lower mean": similarity - np.minimum(mean[pairs.later], mean[pairs.earlier]),
        "above the higher mean": similarity - np.maximum(mean[pairs.later], mean[pairs.earlier]),
        "above the lower best": similarity - np.minimum(best[pairs.later], best[pairs.earlier]),
        "above the higher best": similarity - np.maximum(best[pairs.later], best[pairs.earlier]),
    }
    return {f"{name}: {what}": column.astype(np.float32) for what, column in columns.items()}
