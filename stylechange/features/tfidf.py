"""Sublinear TF-IDF as scikit-learn defines it, without the import time of scikit-learn."""

import numpy as np
from scipy import sparse


def compute_idf(counts: sparse.csr_array, dtype: type = np.float16) -> np.ndarray:
    """Compute the smoothed IDF of `counts`, shape (text_count, column_count), for each column."""
    text_count, column_count = counts.shape
    document_frequencies = np.bincount(counts.indices, minlength=column_count)
    return (1 + np.log((1 + text_count) / (1 + document_frequencies))).astype(dtype)


def compute_tfidf(
    counts: sparse.csr_array, idf: np.ndarray, block_count: int = 1
) -> sparse.csr_array:
    """Weight `counts` by (1 + log count) × `idf`, and L2-normalize each row.

    Args:
        counts: N-gram counts, shape (text_count, column_count).
        idf: From `compute_idf` on the training texts, shape (column_count,).
        block_count: The number of equal column blocks, each of which is normalized separately.

    Returns:
        A matrix of the shape of `counts`. An empty row stays empty.
    """
    values = (1 + np.log(counts.data)) * idf[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0], dtype=np.int32), np.diff(counts.indptr))
    blocks = rows * block_count + counts.indices // (counts.shape[1] // block_count)
    values /= np.sqrt(np.bincount(blocks, values**2)).astype(values.dtype)[blocks]
    return sparse.csr_array((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)
