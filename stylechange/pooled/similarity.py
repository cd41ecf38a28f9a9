"""Pairwise similarities of the nearby paragraphs of a document, in several channels.

The learned style vectors are the best channel on genres like those of training, but plain cosines
transfer to new genres, so both are kept. Only paragraphs within `MAX_DISTANCE` of each other are
compared, which keeps time and memory linear in the document's length.
"""

from typing import NamedTuple

import numpy as np

from stylechange.core.pairs import Pairs, build_pairs_from_lengths
from stylechange.pooled.profiles import COLUMNS_PER_KIND, NGRAM_KINDS, Profiles, normalize_rows
from stylechange.utils.serialization import Arrays

MAX_DISTANCE = 64
BLOCK_SIZE = 128  # The paragraphs whose pairs are computed in one matrix product.
RIDGE_PENALTY = 0.1
WHITENING_PSEUDOCOUNT, STD_PSEUDOCOUNT = 60, 3  # Shrinkage, in paragraphs and in pairs.
DELTA_CHANNELS = {"delta of words": "words", "delta of masked tokens": "masked tokens"}
# These channels are comparable between documents. The others are centered on the document.
ABSOLUTE_CHANNELS = (*NGRAM_KINDS, "vectors", "stylometry")
CHANNELS = (*ABSOLUTE_CHANNELS, *DELTA_CHANNELS, "whitened vectors", "whitened stylometry")


def _whiten_rows(rows: np.ndarray) -> np.ndarray:
    """Center `rows`, and Cholesky-whiten them by the scatter of consecutive differences.

    Neighbors nearly always share an author, so their differences (dialogue against narration, say)
    are within-author noise. Shrinkage leaves a short document nearly unchanged.
    """
    steps = np.diff(rows, axis=0)
    ridge = WHITENING_PSEUDOCOUNT * (np.mean(steps**2) + 1e-6)
    factor = np.linalg.cholesky(steps.T @ steps + ridge * np.eye(rows.shape[1], dtype=rows.dtype))
    return normalize_rows(np.linalg.solve(factor, (rows - rows.mean(axis=0)).T).T)


def _compare_ngrams(profiles: Profiles) -> dict[str, np.ndarray]:
    """Compute each n-gram channel's similarities, shape (paragraph_count, paragraph_count)."""
    ngrams = profiles.ngrams.tocoo()
    columns, column, frequencies = np.unique(ngrams.col, return_inverse=True, return_counts=True)
    is_shared = frequencies > 1  # An n-gram in only one paragraph adds nothing to any cosine.
    mask = is_shared[column]
    table = np.zeros((is_shared.sum(), len(profiles)), np.float32)
    table[(is_shared.cumsum() - 1)[column[mask]], ngrams.row[mask]] = ngrams.data[mask]
    edges = columns[is_shared].searchsorted(COLUMNS_PER_KIND * np.arange(1, len(NGRAM_KINDS)))
    tables = dict(zip(NGRAM_KINDS, np.split(table, edges)))
    # The square root is a variance-stabilizing transform of the cosine.
    channels = {kind: np.sqrt(values.T @ values) for kind, values in tables.items()}
    for name, kind in DELTA_CHANNELS.items():  # Cosine Delta, with z-scores within the document.
        centered: np.ndarray = tables[kind] - tables[kind].mean(axis=1, keepdims=True)
        scores = normalize_rows((centered / (centered.std(axis=1, keepdims=True) + 0.01)).T)
        channels[name] = scores @ scores.T
    return channels


class Similarities(NamedTuple):
    """The similarities of one document's paragraph pairs.

    Attributes:
        pairs: The pairs within `MAX_DISTANCE`.
        values: Shape (pair_count, len(CHANNELS)).
        weight: The reliability of each pair, shape (pair_count,).
        sizes: Polynomial features of the two log word counts, shape (pair_count, 3).
    """

    pairs: Pairs
    values: np.ndarray
    weight: np.ndarray
    sizes: np.ndarray

    def center_columns(self, columns: np.ndarray) -> np.ndarray:
        """Subtract the weighted mean from each of `columns`, shape (pair_count, column_count)."""
        return columns - self.weight @ columns / self.weight.sum()


def compute_similarities(profiles: Profiles, vectors: np.ndarray, weights: Arrays) -> Similarities:
    """Compare the nearby paragraphs of one document, given its scaled `profiles`."""
    pairs = build_pairs_from_lengths([len(profiles)], MAX_DISTANCE)
    dense = {"vectors": vectors, "whitened vectors": _whiten_rows(vectors)}
    dense["whitened stylometry"] = _whiten_rows(profiles.stylometry)
    values = np.empty((len(pairs), len(CHANNELS)), np.float32)
    for start in range(0, len(profiles), BLOCK_SIZE):
        window = slice(max(start - MAX_DISTANCE, 0), start + BLOCK_SIZE)
        channels = _compare_ngrams(profiles[window])
        channels |= {name: rows[window] @ rows[window].T for name, rows in dense.items()}
        block = slice(*pairs.later.searchsorted([start, start + BLOCK_SIZE]))
        later, earlier = pairs.later[block], pairs.earlier[block]
        cells = later - window.start, earlier - window.start
        columns = {name: matrix[cells] for name, matrix in channels.items()}
        differences = abs(profiles.stylometry[later] - profiles.stylometry[earlier])
        columns["stylometry"] = differences @ weights["habit weights"]
        values[block] = np.column_stack([columns[name] for name in CHANNELS])
    reliability = profiles.word_counts / (profiles.word_counts + 60)  # Short paragraphs are noisy.
    log_words = np.log(profiles.word_counts.clip(8, 500) / 60)
    later, earlier = log_words[pairs.later], log_words[pairs.earlier]
    sizes = np.column_stack([later + earlier, later * earlier, later**2 + earlier**2])
    return Similarities(pairs, values, reliability[pairs.later] * reliability[pairs.earlier], sizes)


def fit_stylometry_weights(differences: np.ndarray, same_author: np.ndarray) -> np.ndarray:
    """Fit a ridge regression of `same_author` on `differences`, shape (pair_count, features)."""
    centered: np.ndarray = differences - differences.mean(axis=0)
    ridge: np.ndarray = RIDGE_PENALTY * len(centered) * np.eye(centered.shape[1])
    return np.linalg.solve(centered.T @ centered + ridge, centered.T @ same_author).astype("f4")


def fit_size_effects(documents: list[Similarities]) -> Arrays:
    """Regress each channel on the paragraph sizes by least squares, and fit its residual std."""
    sizes = np.vstack([document.center_columns(document.sizes) for document in documents])
    values = np.vstack([document.center_columns(document.values) for document in documents])
    effects = np.linalg.lstsq(sizes, values)[0]
    return {"size effects": effects, "usual spread": (values - sizes @ effects).std(axis=0) + 1e-4}


class PairSums:
    """Prefix sums that give the total similarity within a span, or across two, in constant time.

    Each channel is first corrected for paragraph size, and standardized within the document.

    Attributes:
        levels: The document's mean of each of `ABSOLUTE_CHANNELS`.
        std: The standard deviation of each channel, relative to that of the training documents.
        length: The paragraph count.
    """

    def __init__(self, similarities: Similarities, weights: Arrays) -> None:
        pairs, values, weight, sizes = similarities
        values = (values - sizes @ weights["size effects"]) / weights["usual spread"]
        mean: np.ndarray = weight @ values / weight.sum()
        self.levels, values = mean[: len(ABSOLUTE_CHANNELS)], values - mean
        squares: np.ndarray = weight @ values**2 + STD_PSEUDOCOUNT
        self.std: np.ndarray = np.sqrt(squares / (weight.sum() + STD_PSEUDOCOUNT))
        values = (values / self.std).clip(-5, 5) * weight[:, None]
        self.length = length = int(pairs.lengths[0])
        self._max_distance = distance = min(MAX_DISTANCE, length)
        # At [j, d], the pairs of paragraph j with the d before it. The last channel is the weight.
        band = np.zeros((length + distance + 1, distance + 1, len(CHANNELS) + 1), np.float32)
        band[pairs.later, pairs.later - pairs.earlier] = np.c_[values, weight]
        band.cumsum(axis=1, out=band)
        self._prefix = np.cumulative_sum(band[:, -1], axis=0, dtype=float, include_initial=True)
        # At [i, d], the pairs among the d paragraphs from i on.
        self._short = np.zeros_like(band[: length + 1])
        for size in range(distance):
            self._short[:, size + 1] = self._short[:, size] + band[size:][: length + 1, size]

    def sum_within(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Sum the pairs inside each span: shape (span_count, len(CHANNELS) + 1), weight last."""
        middle = np.minimum(stop, start + self._max_distance)
        return self._short[start, middle - start] + (self._prefix[stop] - self._prefix[middle])

    def sum_across(self, start: np.ndarray, cut: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Sum the pairs that have one paragraph in `start:cut` and the other in `cut:stop`."""
        total = self.sum_within(start, stop)
        return total - self.sum_within(start, cut) - self.sum_within(cut, stop)


def compute_means(sums: np.ndarray) -> np.ndarray:
    """Convert rows of `PairSums` to channel means, shrunk toward zero where pairs are few."""
    return (sums[:, :-1] / (sums[:, -1:] + 0.1)).astype(np.float32)
