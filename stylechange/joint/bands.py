"""Banded similarities, and statistics over sliding windows that stop at a document's ends.

A *band* holds the similarity of each unit to the `BAND_WIDTH` units after it, so its size is linear
in the length of a document. The *cut* at a boundary is the mean similarity of the pairs that cross
it. It has a local minimum where the author changes.
"""

import numpy as np
from scipy import ndimage, sparse

from stylechange.joint.pairs import Columns

BAND_WIDTH = 48
CUT_RADII = (1, 3, 10, BAND_WIDTH)  # A cut averages the pairs that are at most this far apart.
BLOCK_SIZE = 256  # Rows of the Gram matrix that are computed at once.
# Similarities are summed as integers, so that rounding can't depend on the batch's other documents.
FIXED_POINT_SCALE = 2**16


def compute_band(vectors: np.ndarray | sparse.csr_array) -> np.ndarray:
    """Compute `vectors[i] @ vectors[i + d]` at [i, d - 1], shape (unit_count, BAND_WIDTH)."""
    blocks = []
    for start in range(0, vectors.shape[0], BLOCK_SIZE):
        rows = vectors[start : start + BLOCK_SIZE + BAND_WIDTH]
        gram = rows[:BLOCK_SIZE] @ rows.T
        gram = np.pad(gram.toarray() if sparse.issparse(gram) else gram, [(0, 0), (0, BAND_WIDTH)])
        indices = np.arange(len(gram))[:, None]
        blocks.append(gram[indices, indices + np.arange(1, BAND_WIDTH + 1)])
    return np.vstack(blocks)


def _sum_crossing_pairs(band: np.ndarray) -> dict[int, np.ndarray]:
    """Sum the integer `band` over the pairs that cross the gap after each unit, by cut radius."""
    differences, sums = np.zeros(len(band), np.int64), {}
    for distance, similarities in enumerate(band.T, start=1):
        differences += similarities
        differences[distance:] -= similarities[:-distance]
        if distance in CUT_RADII:
            sums[distance] = differences.cumsum()
    return sums


class Boundaries:
    """The boundaries of documents with these `lengths`, whose units count across all documents.

    Attributes:
        earlier: The index of the unit before each boundary, shape (boundary_count,).
        document: The document index of each boundary, shape (boundary_count,).
        from_start: The number of units before each boundary, within its document.
        from_end: The number of units after it.
    """

    def __init__(self, lengths: np.ndarray) -> None:
        remaining = np.repeat(lengths.cumsum(), lengths) - np.arange(lengths.sum()) - 1
        self.earlier = np.flatnonzero(remaining)
        self.document = np.repeat(np.arange(len(lengths)), lengths - 1)
        self.from_end = remaining[self.earlier]
        self.from_start = lengths[self.document] - self.from_end
        self._band_mask = np.arange(BAND_WIDTH) < remaining[:, None]
        self._pair_counts = _sum_crossing_pairs(self._band_mask)

    def compute_cuts(self, band: np.ndarray) -> dict[int, np.ndarray]:
        """Compute the cut of `band` for each of `CUT_RADII`, shape (boundary_count,)."""
        sums = _sum_crossing_pairs((band * self._band_mask * FIXED_POINT_SCALE).astype(np.int32))
        return {
            radius: sums[radius][self.earlier] / (counts[self.earlier] * FIXED_POINT_SCALE)
            for radius, counts in self._pair_counts.items()
        }

    def _pad_documents(
        self, values: np.ndarray, gap: int, fill: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Put `gap` copies of `fill` around each document's `values`; also return their indices."""
        indices = np.arange(len(values)) + gap * (self.document + 1)
        padded = np.full(indices[-1] + gap + 1, fill)
        padded[indices] = values
        return padded, indices

    def shift_values(self, values: np.ndarray, offset: int) -> np.ndarray:
        """Return the value `offset` boundaries later, or NaN outside the document."""
        padded, indices = self._pad_documents(values, abs(offset), np.nan)
        return padded[indices + offset]

    def compute_window_means(self, values: np.ndarray, radius: int) -> np.ndarray:
        """Average `values` over the boundaries within `radius` of each boundary."""
        padded, indices = self._pad_documents(values, radius, 0.0)
        counts = self.from_start.clip(max=radius + 1) + self.from_end.clip(max=radius + 1) - 1
        return ndimage.correlate1d(padded, np.ones(2 * radius + 1))[indices] / counts

    def compute_window_minima(self, values: np.ndarray, radius: int) -> np.ndarray:
        """Return the minimum of the other `values` within `radius`, or NaN if there are none."""
        padded, indices = self._pad_documents(values, radius, np.inf)
        forward = ndimage.minimum_filter1d(padded, radius, origin=-(radius // 2))
        minima = np.minimum(forward[indices - radius], forward[indices + 1])
        return np.where(np.isinf(minima), np.nan, minima)


def build_cut_columns(vectors: np.ndarray | sparse.csr_array, boundaries: Boundaries) -> Columns:
    """Build each radius's cut in `vectors`, and its differences from the cuts nearby."""
    columns = {}
    for radius, cut in boundaries.compute_cuts(compute_band(vectors)).items():
        baselines = {
            "zero": 0,
            "the mean": boundaries.compute_window_means(cut, 8 + 2 * radius),
            "the minimum": boundaries.compute_window_minima(cut, 2 + radius // 2),
        }
        if radius > 1:
            baselines["the previous"] = boundaries.shift_values(cut, -1)
            baselines["the next"] = boundaries.shift_values(cut, 1)
        for name, baseline in baselines.items():
            columns[f"cut {radius} above {name}"] = (cut - baseline).astype(np.float32)
    return columns
