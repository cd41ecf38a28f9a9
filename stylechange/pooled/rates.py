"""Pooled rates of a long document's commonest tokens, which tell its authors apart at book scale.

Paragraph similarities mostly follow names and key terms, which the authors of one book share. The
rates of common tokens are too noisy in a paragraph, but are reliable over thousands of words. Every
statistic here is a mean of squared z-scores, so it is near 1 if the rates are equal.
"""

from functools import partial

import numpy as np

from stylechange.pooled.profiles import COLUMNS_PER_KIND, NGRAM_KINDS, Profiles
from stylechange.utils.serialization import Arrays

RATE_KINDS, NGRAM_COUNT = ("words", "phrases", "masked tokens"), 1200
MIN_DOCUMENT_WORDS, MIN_SPAN_WORDS = 3000, 500  # Below these, every statistic is 1.
WINDOW_WORDS = (1200, 4000)  # The words on each side of a boundary, at each scale.
CHUNK_SIZE = 256  # The spans that are summed at once.


def _compute_residuals(counts: Profiles) -> np.ndarray:
    """Compute each paragraph's excess of each common n-gram, with a variance of its word count."""
    entries = counts.ngrams.tocoo()
    is_kept = np.isin(NGRAM_KINDS, RATE_KINDS)[entries.col // COLUMNS_PER_KIND]
    frequencies = np.bincount(entries.col[is_kept], minlength=1)
    repeated = np.flatnonzero(frequencies > 1)
    columns = repeated[np.argsort(-frequencies[repeated], kind="stable")[:NGRAM_COUNT]]
    scale = np.sqrt(counts.word_counts, dtype=np.float32)[:, None]
    table = counts.ngrams[:, columns].sqrt().toarray() / scale
    # The expected square root of a count is a combination of the word count and its square root.
    basis = np.linalg.qr(np.hstack([scale, np.ones_like(scale)])).Q
    table -= basis @ (basis.T @ table)
    table /= table.std(axis=0) * np.sqrt(len(columns), dtype=np.float32) + 1e-3
    return table * scale


class PooledRates:
    """Prefix sums of one document's n-gram residuals.

    Attributes:
        is_long: Whether the document has `MIN_DOCUMENT_WORDS`.
        contrasts: The statistic across each offset, shape (length + 1, len(WINDOW_WORDS)).
    """

    def __init__(self, counts: Profiles) -> None:
        accumulate = partial(np.cumulative_sum, axis=0, include_initial=True)
        self._offsets = offsets = accumulate(counts.word_counts)
        self.is_long = offsets[-1] >= MIN_DOCUMENT_WORDS
        self.contrasts = np.ones((len(offsets), len(WINDOW_WORDS)))
        if self.is_long:
            self._sums = accumulate(_compute_residuals(counts))
            cut = np.arange(1, len(counts))
            for column, words in enumerate(WINDOW_WORDS):
                start = (offsets.searchsorted(offsets[cut] - words, "right") - 1).clip(0)
                stop = offsets.searchsorted(offsets[cut] + words).clip(max=len(counts))
                self.contrasts[cut, column] = self._compare_sides(start, cut, stop)

    def _compare_sides(self, start: np.ndarray, cut: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Compute the two-sample statistic between each `start:cut` and `cut:stop`."""
        sums, offsets, squares = self._sums, self._offsets, np.empty(len(cut))
        left, total = offsets[cut] - offsets[start], offsets[stop] - offsets[start]
        fraction = (left / total).astype(np.float32)[:, None]
        for first in range(0, len(cut), CHUNK_SIZE):
            rows = slice(first, first + CHUNK_SIZE)
            origin = sums[start[rows]]
            excess = sums[cut[rows]] - origin - fraction[rows] * (sums[stop[rows]] - origin)
            squares[rows] = np.vecdot(excess, excess)
        return squares / (left * (1 - left / total))

    def _select_long_spans(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        word_counts = self._offsets[stop] - self._offsets[start]
        return np.flatnonzero(self.is_long & (word_counts >= MIN_SPAN_WORDS) & (stop - start > 1))

    def compute_gains(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Compute the squared error that each span saves by having its own rates.

        The sum over a segmentation is the objective of least-squares change-point detection.
        """
        gains, indices = np.ones(len(start)), self._select_long_spans(start, stop)
        for first in range(0, len(indices), CHUNK_SIZE):
            rows = indices[first : first + CHUNK_SIZE]
            excess = self._sums[stop[rows]] - self._sums[start[rows]]
            word_counts = self._offsets[stop[rows]] - self._offsets[start[rows]]
            gains[rows] = np.vecdot(excess, excess) / word_counts
        return gains

    def describe_spans(self, start: np.ndarray, stop: np.ndarray) -> Arrays:
        """Compute each span's features for the scorer; all zero in a short document."""
        word_counts = self._offsets[stop] - self._offsets[start]
        rest_fraction = 1 - word_counts / self._offsets[-1]
        to_rest, halves = np.ones((2, len(start)))
        if len(rows := self._select_long_spans(start, stop)):
            first, last = start[rows], stop[rows]
            to_rest[rows] = self.compute_gains(first, last) / rest_fraction[rows]
            halves[rows] = self._compare_sides(first, (first + last) // 2, last)
        contrasts = np.log(self.contrasts + 1e-3)
        return {
            "rates against the rest": np.log(to_rest + 1e-3),
            "rate effect size": np.arcsinh(
                1000 * (to_rest - 1) / (word_counts * rest_fraction + 500)
            ),
            "rates between the halves": np.log(halves + 1e-3),
            "rates across the start": contrasts[start],
            "rates across the stop": contrasts[stop],
            "document rate contrast": np.tile(np.median(contrasts, axis=0), (len(start), 1)),
        }
