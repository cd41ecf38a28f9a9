"""Decision thresholds and their error rates, for each bin of document lengths.

They are fitted on the out-of-fold log odds of the training documents.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylechange.utils.serialization import Arrays

DEFAULT_FALSE_ALARMS = 0.05
LENGTH_BINS = (8, 16, 41, 121)  # The minimum paragraph count of each bin after the first.
TABULATED_RATES = np.r_[0, 0.002, 0.005, np.arange(1, 101) / 100]  # False-positive rates.
TABLE_KEYS = ("thresholds", "false alarms", "misses")
# A threshold is a tail quantile, so a few outliers can move it far. The posterior already accounts
# for length, so a bin with fewer documents than this is pooled with the nearest bins.
MIN_THRESHOLD_SAMPLES, MIN_RATE_SAMPLES = 1500, 30
RANGE_KEYS = ("false alarm range", "miss range")
MIN_RANGE_ROWS = 3  # A bin with fewer is pooled with the nearest bins.


def fit_thresholds(
    log_odds: np.ndarray, lengths: np.ndarray, secondary_counts: np.ndarray, genres: np.ndarray
) -> Arrays:
    """Fit a threshold, as a weighted quantile, for each length bin and each of `TABULATED_RATES`.

    Args:
        log_odds: Out-of-fold log odds of several authors, shape (document_count,).
        lengths: The paragraph count of each document.
        secondary_counts: Its paragraphs by secondary authors. An insertion has two to four.
        genres: Its genre. A genre's total weight is the square root of its document count.

    Returns:
        The thresholds and their false-positive and false-negative rates, under `TABLE_KEYS`, each
        of shape (bin_count, rate_count).
    """
    bins = np.digitize(lengths, LENGTH_BINS)
    is_negative = secondary_counts == 0
    is_insertion = (secondary_counts >= 2) & (secondary_counts <= 4)
    is_positive = is_insertion if is_insertion.any() else ~is_negative

    def select_samples(mask: np.ndarray, index: int, min_count: int) -> tuple[np.ndarray, ...]:
        """Return the log odds and weights of the documents in `mask` nearest to bin `index`."""
        distances = abs(bins - index)
        mask = mask & (distances <= np.sort(distances[mask])[:min_count][-1])
        _, genre, genre_sizes = np.unique(genres[mask], return_inverse=True, return_counts=True)
        return log_odds[mask], genre_sizes[genre] ** -0.5

    def compute_flag_rates(mask: np.ndarray, index: int, thresholds: np.ndarray) -> np.ndarray:
        scores, weights = select_samples(mask, index, MIN_RATE_SAMPLES)
        return np.average(scores[:, None] > thresholds, axis=0, weights=weights)

    rows = []
    for index in range(len(LENGTH_BINS) + 1):
        scores, weights = select_samples(is_negative, index, MIN_THRESHOLD_SAMPLES)
        cutoffs = np.quantile(scores, 1 - TABULATED_RATES, weights=weights, method="inverted_cdf")
        misses = 1 - compute_flag_rates(is_positive, index, cutoffs)
        rows.append((cutoffs, compute_flag_rates(is_negative, index, cutoffs), misses))
    return {key: np.array(table) for key, table in zip(TABLE_KEYS, zip(*rows))}


class OperatingPoint(NamedTuple):
    """A threshold on the log odds, with its false-positive and false-negative rates."""

    threshold: float
    false_alarms: float
    misses: float


def find_operating_point(weights: Arrays, length: int, false_alarms: float) -> OperatingPoint:
    """Interpolate the operating point for a document of `length` paragraphs.

    Its false-positive rate is the greater of the requested `false_alarms` and the measured rate.
    """
    rows = (weights[key][np.digitize(length, LENGTH_BINS)] for key in TABLE_KEYS)
    threshold, measured, misses = (float(np.interp(false_alarms, TABULATED_RATES, r)) for r in rows)
    return OperatingPoint(threshold, max(false_alarms, measured), misses)


class GenreScores(NamedTuple):
    """The log odds of one genre's documents of one `length`, from texts outside training.

    Attributes:
        length: The paragraph count.
        negatives: Of the one-author documents.
        positives: Of the documents with an insertion; -inf if the decoded changes miss it.
    """

    length: int
    negatives: np.ndarray
    positives: np.ndarray


def tabulate_rate_ranges(weights: Arrays, rows: Sequence[GenreScores]) -> Arrays:
    """Tabulate the lowest and highest error rates among `rows`. Only reports use them.

    Returns:
        An array under each of `RANGE_KEYS`, shape (bin_count, 2, rate_count).
    """
    bins, rates = np.digitize([row.length for row in rows], LENGTH_BINS), []
    for row, thresholds in zip(rows, weights["thresholds"][bins]):
        is_false_alarm = row.negatives[:, None] > thresholds
        rates.append([is_false_alarm.mean(0), (row.positives[:, None] <= thresholds).mean(0)])
    ranges = []
    for index in range(len(LENGTH_BINS) + 1):
        distances = abs(bins - index)
        nearest = np.array(rates)[distances <= np.sort(distances)[:MIN_RANGE_ROWS][-1]]
        ranges.append(np.stack([nearest.min(axis=0), nearest.max(axis=0)], axis=1))
    return dict(zip(RANGE_KEYS, np.stack(ranges, axis=1)))


def find_rate_range(
    weights: Arrays, key: str, length: int, false_alarms: float
) -> tuple[float, float] | None:
    """Interpolate the range under `key` for `length` paragraphs, or None if it was not measured."""
    if key not in weights:
        return None
    rows = weights[key][np.digitize(length, LENGTH_BINS)]
    low, high = (float(np.interp(false_alarms, TABULATED_RATES, row)) for row in rows)
    return low, high
