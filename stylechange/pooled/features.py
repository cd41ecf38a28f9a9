"""Selecting the candidate spans of a document, and extracting their features.

A book has millions of spans. About ten for each paragraph are kept: the short ones, every prefix
and suffix, and those between peaks of the style contrast at some scale, or of the pooled rates.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stylechange.pooled.profiles import Profiles, normalize_rows
from stylechange.pooled.rates import PooledRates
from stylechange.pooled.similarity import PairSums, compute_means, compute_similarities
from stylechange.pooled.spans import Spans
from stylechange.pooled.vocabulary import compute_cache_gains, compute_key_term_features
from stylechange.utils.serialization import Arrays

MAX_SHORT_SPAN = 5  # Every span of up to this many paragraphs is a candidate.
WINDOW_SIZES = (3, 12, 48)  # The paragraphs on each side of a boundary, at each scale.
LINK_COUNT = 4  # The stronger peaks, on each side, to which a peak is linked.
RATE_PEAK_RADIUS = 8  # In paragraphs.
MAX_SIZE_FEATURE = 300  # Sizes are clipped here, since few training documents are longer.

_compute_prefix_sums = partial(np.cumulative_sum, axis=0, include_initial=True)


def _compute_contrast(sums: PairSums, window: int) -> np.ndarray:
    """Compute within-side minus across-side similarity, shape (length + 1, channel_count)."""
    cut = np.arange(sums.length + 1)
    start, stop = (cut - window).clip(0), (cut + window).clip(max=sums.length)
    sides = sums.sum_within(start, cut) + sums.sum_within(cut, stop)
    across = sums.sum_within(start, stop) - sides
    evidence: np.ndarray = np.sqrt(across[:, -1:].clip(0)) / window
    return (compute_means(sides) - compute_means(across)) * evidence.astype(np.float32)


def _link_peaks(contrast: np.ndarray, radius: int) -> Iterator[tuple[int, int]]:
    """Yield the spans from each local maximum of `contrast` to the nearest stronger ones."""
    maxima = sliding_window_view(np.pad(contrast, radius, "edge"), 2 * radius + 1).max(axis=1)
    peaks = 1 + np.flatnonzero((contrast == maxima)[1:-1])
    stronger = [0, len(contrast) - 1]
    for peak in peaks[np.argsort(-contrast[peaks], kind="stable")].tolist():
        index = bisect(stronger, peak)
        for other in stronger[max(index - LINK_COUNT, 0) : index + LINK_COUNT]:
            yield min(peak, other), max(peak, other)
        stronger.insert(index, peak)


def select_candidate_spans(sums: PairSums) -> set[tuple[int, int]]:
    """Select the (start, stop) of each span to score. The whole document is excluded."""
    length = sums.length
    spans = {(i, i + n) for n in range(1, MAX_SHORT_SPAN + 1) for i in range(length - n + 1)}
    spans |= {span for cut in range(1, length) for span in ((0, cut), (cut, length))}
    for window in WINDOW_SIZES:
        if length > 2 * window:
            spans.update(_link_peaks(_compute_contrast(sums, window).mean(axis=1), window // 3))
    return spans - {(0, length)}


def _describe_boundaries(sums: PairSums) -> np.ndarray:
    """Compute boundary features, shape (length + 1, 5 * channel_count); zero at both ends."""
    cut = np.arange(sums.length + 1)
    near, middle, _ = WINDOW_SIZES
    start, previous, following, stop = np.add.outer([-middle, -1, 1, middle], cut).clip(0, cut[-1])

    def average_across(*offsets: np.ndarray) -> np.ndarray:
        return compute_means(sums.sum_across(*offsets))

    features = {
        "neighbors": average_across(previous, cut, following),
        "near contrast": _compute_contrast(sums, near),
        "middle contrast": _compute_contrast(sums, middle),
        # These localize a change: each neighbor's similarity to its own side, minus the other's.
        "left bias": average_across(start, previous, cut) - average_across(previous, cut, stop),
        "right bias": average_across(cut, following, stop) - average_across(start, cut, following),
    }
    return np.pad(np.hstack(list(features.values()))[1:-1], ((1, 1), (0, 0)))


def _describe_similarities(sums: PairSums, start: np.ndarray, stop: np.ndarray) -> Arrays:
    """Compute each span's mean similarity to itself, its context and the rest, by channel."""
    size = stop - start
    first, last = np.zeros_like(start), np.full_like(stop, sums.length)
    left, right = (start - size - 3).clip(0), (stop + size + 3).clip(max=sums.length)
    inside, to_left = sums.sum_within(start, stop), sums.sum_across(left, start, stop)
    to_rest = sums.sum_across(first, start, stop) + sums.sum_across(start, stop, last)
    rest = sums.sum_within(first[:1], last[:1]) - inside - to_rest
    contrast = (compute_means(inside) + compute_means(rest)) / 2 - compute_means(to_rest)
    return {
        "inside": compute_means(inside),
        "to the rest": compute_means(to_rest),
        "to the left": compute_means(to_left),
        "to the right": compute_means(sums.sum_across(start, stop, right)),
        "inside the left": compute_means(sums.sum_within(left, start)),
        "inside the right": compute_means(sums.sum_within(stop, right)),
        "left to right": compute_means(sums.sum_across(left, start, right) - to_left),
        "evidence": np.arcsinh(contrast * np.sqrt(to_rest[:, -1:].clip(0)) / 3),
    }


def _describe_sizes(word_counts: np.ndarray, start: np.ndarray, stop: np.ndarray) -> Arrays:
    """Compute each span's size and position."""
    length, size, word_sums = len(word_counts), stop - start, _compute_prefix_sums(word_counts)
    span_words, total_words = word_sums[stop] - word_sums[start], word_sums[-1]
    counts = {
        "paragraphs": size,
        "paragraphs before": start,
        "paragraphs after": length - stop,
        "total paragraphs": np.full_like(size, length),
        "hundreds of words": span_words / 100,
        "hundreds of other words": (total_words - span_words) / 100,
    }
    return {
        "is prefix": start == 0,
        "is suffix": stop == length,
        "is one paragraph": size == 1,
        "word fraction": span_words / total_words,
        "words per paragraph": np.log(span_words / size),
        "document words per paragraph": np.full(len(size), np.log(total_words / length)),
    } | {name: np.log1p(count.clip(max=MAX_SIZE_FEATURE)) for name, count in counts.items()}


def _describe_pooled_vectors(vectors: np.ndarray, start: np.ndarray, stop: np.ndarray) -> Arrays:
    """Compute cosines of sum-pooled style vectors, which `MAX_DISTANCE` does not limit."""
    sums = _compute_prefix_sums(vectors)
    before, inside, after = sums[start], sums[stop] - sums[start], sums[-1] - sums[stop]
    return {
        "cosine to the rest": np.vecdot(normalize_rows(inside), normalize_rows(before + after)),
        "cosine of both sides": np.vecdot(normalize_rows(before), normalize_rows(after)),
    }


def _describe_cache_gains(gains: np.ndarray, start: np.ndarray, stop: np.ndarray) -> Arrays:
    """Pool the z-scores of the cache model's `gains` over each span, and around its ends."""
    scores: np.ndarray = (gains - gains.mean(axis=0)) / (gains.std(axis=0) + 0.01)
    sums, padded = _compute_prefix_sums(scores), np.pad(scores, ((1, 1), (0, 0)))
    return {
        "document gain": np.tile(gains.mean(axis=0), (len(start), 1)),
        "span gain": (sums[stop] - sums[start]) / (stop - start)[:, None],
        "gain at the ends": padded[start + 1] + padded[stop],
        "gain outside the ends": padded[start] + padded[stop + 1],
    }


def _describe_quote_changes(quotes: np.ndarray, start: np.ndarray, stop: np.ndarray) -> Arrays:
    """Mark where straight quotes meet curly ones; all zero in a document with one style.

    On a forum that indicates another keyboard. In an essay it mostly indicates editing.
    """
    is_change = np.pad(quotes[1:] * quotes[:-1] < 0, 1)
    sums, change_counts = _compute_prefix_sums(quotes), _compute_prefix_sums(is_change)
    inside = sums[stop] - sums[start]
    return {
        "quotes change at the start": is_change[start],
        "quotes change at the stop": is_change[stop],
        "quotes change inside": change_counts[stop] > change_counts[start + 1],
        "quotes differ from the rest": inside * (sums[-1] - inside) < 0,
    }


def extract_span_features(
    profiles: Profiles,
    vectors: np.ndarray,
    rates: PooledRates | None,
    weights: Arrays,
    extra: Iterable[tuple[int, int]] = (),
) -> tuple[Spans, np.ndarray]:
    """Select one document's candidate spans, and extract their features.

    Args:
        profiles: Its scaled profiles.
        vectors: Its style vectors, shape (paragraph_count, embedding_dim).
        rates: Its pooled rates, or None for a model of format 3, which has no such features.
        weights: The model's arrays.
        extra: The (start, stop) of further spans to include, such as the true segments.

    Returns:
        The sorted spans, and their features, shape (span_count, feature_count). The first columns
        are the document's mean of each of `ABSOLUTE_CHANNELS`.
    """
    sums = PairSums(compute_similarities(profiles, vectors, weights), weights)
    candidates = select_candidate_spans(sums).union(extra)
    if rates and rates.is_long:
        candidates.update(_link_peaks(rates.contrasts.mean(axis=1), RATE_PEAK_RADIUS))
    start, stop = np.array(sorted(candidates)).T
    boundaries = _describe_boundaries(sums)
    drift = boundaries[1:-1, : len(sums.std)].mean(axis=0)  # The excess similarity of neighbors.
    features = {
        "document": np.tile(
            np.concatenate([sums.levels, np.log(sums.std), drift]), (len(start), 1)
        ),
        "first boundary": boundaries[start],
        "last boundary": boundaries[stop],
        **_describe_similarities(sums, start, stop),
        **_describe_sizes(profiles.word_counts, start, stop),
        **_describe_quote_changes(profiles.quotes, start, stop),
        **_describe_pooled_vectors(vectors, start, stop),
        **_describe_cache_gains(compute_cache_gains(profiles, weights["idf"]), start, stop),
        **compute_key_term_features(profiles, weights["idf"], start, stop),
        **(rates.describe_spans(start, stop) if rates else {}),
    }
    table = np.hstack([each.reshape(len(start), -1) for each in features.values()], dtype="f4")
    return Spans(start, stop, np.zeros_like(start), np.array([len(profiles)])), table
