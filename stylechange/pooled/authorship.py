"""Style evidence: the likelihood ratio of another author against the same author's other text.

The span scorer finds a passage that stands apart, mostly by its vocabulary, which also changes
with the subject. So the passage is compared with its reference paragraphs again, on content-masked
n-grams only, in two ways: by the deviations of their pooled rates, and by a linear projection. A
logistic regression converts the two scores to a log likelihood ratio.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stylechange.core.predictions import Segmentation
from stylechange.pooled.decoding import ScoredProfiles
from stylechange.pooled.network import compute_sigmoid
from stylechange.pooled.profiles import Profiles, normalize_rows, standardize_stylometry
from stylechange.utils.serialization import Arrays

# The sums of a longer side are scaled down to this many words, the longest that training has often.
MAX_WORDS = 8000
NULL_DEVIATION = 1.14  # The mean of sqrt(z² + 0.5) for a standard normal z.
COUNT_PSEUDOCOUNT = 3  # Shrinks the deviation of an n-gram with few occurrences.
CHUNK_SIZE = 64  # The sets of paragraphs that are pooled at once.
MAX_LOG_RATIO = np.log(1000)  # The calibration set is too small to support a greater ratio.


class PooledCounts(NamedTuple):
    """Sums over sets of paragraphs, with a row for each set.

    Attributes:
        ngrams: Sums of square-root counts of the masked n-grams, shape (set_count, ngram_count).
        stylometry: Word-weighted mean z-scores, shape (set_count, feature_count).
        word_counts: Shape (set_count, 1).
    """

    ngrams: np.ndarray
    stylometry: np.ndarray
    word_counts: np.ndarray

    def stack_rates(self) -> np.ndarray:
        """Return the n-gram rates per 100 words and the stylometry, as one matrix."""
        return np.hstack([self.ngrams * (100 / self.word_counts), self.stylometry])


def mask_profiles(counts: Profiles, weights: Arrays) -> Profiles:
    """Keep the square-root counts of the masked n-grams, and standardize the stylometry."""
    ngrams = counts.ngrams[:, weights["masked n-grams"]].sqrt()
    stylometry = standardize_stylometry(counts, weights)
    return Profiles(ngrams, stylometry, counts.word_counts, counts.quotes)


def pool_counts(masked: Profiles, row_sets: Sequence[np.ndarray]) -> PooledCounts:
    """Sum the `masked` profiles over each of `row_sets`, which are not empty."""
    rows, offsets = np.concatenate(row_sets), np.cumsum([0, *map(len, row_sets)])
    shape = len(row_sets), len(masked)
    membership = sparse.csr_array((np.ones(len(rows), np.float32), rows, offsets), shape)
    words = masked.word_counts[:, None].astype(np.float32)
    totals: np.ndarray = membership @ words
    scale = (MAX_WORDS / totals).clip(max=1)
    ngrams = (membership @ masked.ngrams).toarray()
    ngrams *= scale
    return PooledCounts(ngrams, membership @ (masked.stylometry * words) / totals, totals * scale)


def compute_rate_deviations(passage: PooledCounts, reference: PooledCounts) -> np.ndarray:
    """Compute how unevenly each n-gram is divided, shape (set_count, ngram_count).

    This is a damped binomial z-score, centered on its expectation under equal rates.
    """
    fraction: np.ndarray = passage.word_counts / (passage.word_counts + reference.word_counts)
    totals: np.ndarray = passage.ngrams + reference.ngrams
    variance: np.ndarray = fraction * (1 - fraction) * totals + 1e-6
    squares: np.ndarray = (passage.ngrams - fraction * totals) ** 2 / variance
    return (np.sqrt(squares + 0.5) - NULL_DEVIATION) * totals / (totals + COUNT_PSEUDOCOUNT)


def extract_evidence_features(
    passage: PooledCounts, reference: PooledCounts, weights: Arrays
) -> np.ndarray:
    """Compare each `passage` with its `reference`; shape (set_count, feature_count)."""
    projection = weights["masked map"].astype(np.float32, copy=False)
    first, second = (
        (side.stack_rates() - weights["masked mean"]) @ projection for side in (passage, reference)
    )
    scores = {
        "rate deviation": compute_rate_deviations(passage, reference) @ weights["rate weights"],
        "cosine": np.vecdot(normalize_rows(first), normalize_rows(second)),
    }
    # The log of the effective sample size. Each score's meaning depends on it.
    size = -np.log(300 / passage.word_counts + 300 / reference.word_counts).clip(max=2.5)
    table = np.column_stack(list(scores.values()))
    return np.hstack([table, table * size, size, size**2, np.ones_like(size)])


def compute_style_evidence(
    counts: Profiles, passages: Sequence[np.ndarray], primary: np.ndarray, weights: Arrays
) -> np.ndarray:
    """Compute the likelihood ratio of each of a document's `passages`, shape (passage_count,).

    Args:
        counts: The document's unscaled profiles.
        passages: The paragraph indices of each passage.
        primary: Those of the primary author. A passage's reference is those outside it.
        weights: The model's arrays.
    """
    masked, log_ratios = mask_profiles(counts, weights), np.zeros(len(passages))
    weights = weights | {"masked map": weights["masked map"].astype(np.float32)}  # Convert once.
    is_inside = np.isin([rows[0] for rows in passages], primary)
    # The passages outside `primary` can be many, and they share one reference.
    groups = [(np.flatnonzero(~is_inside), primary)]
    groups += [
        (np.array([i]), np.setdiff1d(primary, passages[i])) for i in np.flatnonzero(is_inside)
    ]
    for indices, reference_rows in groups:
        reference = pool_counts(masked, [reference_rows])
        for chunk in map(list, batched(indices, CHUNK_SIZE, strict=False)):
            pooled = pool_counts(masked, [passages[index] for index in chunk])
            features = extract_evidence_features(pooled, reference, weights)
            log_ratios[chunk] = features @ weights["evidence weights"]
    return np.exp(log_ratios.clip(-MAX_LOG_RATIO, MAX_LOG_RATIO))


def compute_author_probability(log_odds: float, style_evidence: float) -> float:
    """Compute the posterior of another author, under a uniform prior over three hypotheses.

    Args:
        log_odds: The log likelihood ratio of another author against one continuous text.
        style_evidence: The likelihood ratio of another author against the same author's other text.
    """
    return float(compute_sigmoid(-np.logaddexp(-log_odds, -np.log(style_evidence))))


def add_style_evidence(
    segmentation: Segmentation, scored: ScoredProfiles, primary: np.ndarray, weights: Arrays
) -> Segmentation:
    """Add each passage's `style_evidence`, and convert all probabilities to three hypotheses.

    The document's ratio is the mean over the passages outside the `primary` paragraphs. A passage
    is no more probable than the document, or than one that is ranked above it.
    """
    indices = [np.arange(each.start, each.stop) for each in segmentation.passages]
    ratios = compute_style_evidence(scored.counts, indices, primary, weights)
    is_secondary = ~np.isin([each.start for each in segmentation.passages], primary)
    probability = compute_author_probability(scored.log_odds, ratios[is_secondary].mean())
    passages, ceiling, total = [], probability, max(scored.probability, 1e-12)
    for passage, ratio in zip(segmentation.passages, ratios.tolist()):
        own = compute_author_probability(scored.log_odds, ratio) * passage.probability / total
        ceiling = min(ceiling, own)
        passages.append(replace(passage, probability=ceiling, style_evidence=ratio))
    return replace(
        segmentation,
        multi_author_probability=probability,
        change_probabilities=(scored.change_probabilities * probability / total).tolist(),
        passages=passages,
    )
