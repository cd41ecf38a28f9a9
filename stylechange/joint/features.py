"""Unsupervised feature extraction for the pairs of paragraphs within documents.

Features are extracted once per paragraph, not once per pair. The pair features come in named
groups, so that an ablation can add them one at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.core.pairs import UNLIMITED_DISTANCE, Pairs, build_pairs
from stylechange.features.ngrams import Spaces, count_ngrams
from stylechange.features.stylometry import habit_rates
from stylechange.features.tfidf import compute_idf, compute_tfidf
from stylechange.joint.pairs import (
    Columns,
    build_context_columns,
    build_position_columns,
    compare_rates,
    compute_dot_products,
)
from stylechange.utils.cache import Vectorizer
from stylechange.utils.serialization import Arrays

# The n-gram spaces that the metric takes as input. The other two mostly encode topic.
METRIC_SPACES = ("character pairs", "shapes", "words", "phrases", "masked tokens")
RATE_SCALE = 0.09  # Gives the standardized rates about the L2 norm of one TF-IDF vector.
MAX_Z_SCORE = 8


@dataclass(frozen=True)
class ParagraphFeatures:
    """The raw features of every paragraph of some documents.

    Attributes:
        pairs: The pairs of paragraphs within each document.
        sizes: Character counts, shape (paragraph_count,).
        rates: Stylometric rates, shape (paragraph_count, feature_count).
        counts: By n-gram space, sparse counts, shape (paragraph_count, bucket_count).
    """

    pairs: Pairs
    sizes: np.ndarray
    rates: np.ndarray
    counts: Spaces


def extract_features(
    documents: Corpus, extractor: Vectorizer = habit_rates, max_distance: int = UNLIMITED_DISTANCE
) -> ParagraphFeatures:
    """Extract stylometric rates and n-gram counts, and list the pairs within `max_distance`."""
    paragraphs = flatten_paragraphs(documents)
    sizes = np.array([len(paragraph) for paragraph in paragraphs])
    pairs = build_pairs(documents, max_distance)
    return ParagraphFeatures(pairs, sizes, extractor(paragraphs), count_ngrams(paragraphs))


def _get_array_keys(space: str) -> tuple[str, str]:
    """Return the saved-model keys of the IDF and the frequent n-gram indices of `space`."""
    stored_name = "frames" if space == "masked tokens" else space
    return f"rarity of {stored_name}", f"common {stored_name}"


def _stabilize_variance(rates: np.ndarray) -> np.ndarray:
    """Take the square root of the heavy-tailed `rates`. Custom features may be negative."""
    return np.sqrt(abs(rates))


def fit_feature_statistics(features: ParagraphFeatures) -> Arrays:
    """Compute the normalization statistics of the training paragraphs.

    Returns:
        Each stylometric feature's mean and std, each n-gram's IDF, and the indices of the n-grams
        that the metric uses: those in at least paragraph_count / 1000 paragraphs, clipped to 2-60.
    """
    roots = _stabilize_variance(features.rates)
    statistics = {"habit mean": roots.mean(axis=0), "habit spread": roots.std(axis=0) + 1e-3}
    min_df = np.clip(len(features.sizes) // 1000, 2, 60)
    for space, counts in features.counts.items():
        idf_key, common_key = _get_array_keys(space)
        statistics[idf_key] = compute_idf(counts)
        if space in METRIC_SPACES:
            is_common = np.bincount(counts.indices) >= min_df
            statistics[common_key] = np.flatnonzero(is_common).astype(np.int32)
    return statistics


def standardize_rates(rates: np.ndarray, statistics: Arrays) -> np.ndarray:
    """Convert stylometric `rates` to clipped z-scores, with `fit_feature_statistics`'s output."""
    centered = _stabilize_variance(rates) - statistics["habit mean"]
    return (centered / statistics["habit spread"]).clip(-MAX_Z_SCORE, MAX_Z_SCORE)


def compare_spaces[T](
    features: ParagraphFeatures, statistics: Arrays, compare: Callable[[sparse.csr_array], T]
) -> tuple[dict[str, T], sparse.csr_array]:
    """Apply `compare` to the paragraphs' TF-IDF vectors in each n-gram space.

    Returns:
        Its result by space; and the metric's input, shape (paragraph_count, input_dim).
    """
    comparisons, metric_inputs = {}, []
    for space, counts in features.counts.items():
        idf_key, common_key = _get_array_keys(space)
        vectors = compute_tfidf(counts, statistics[idf_key])
        comparisons[space] = compare(vectors)
        if space in METRIC_SPACES:
            metric_inputs.append(vectors[:, statistics[common_key]])
    z_scores = standardize_rates(features.rates, statistics)
    metric_inputs.append(sparse.csr_array(RATE_SCALE * z_scores))
    return comparisons, sparse.hstack(metric_inputs, "csr", np.float32)


def compare_pairs(
    features: ParagraphFeatures, statistics: Arrays
) -> tuple[dict[str, Columns], sparse.csr_array]:
    """Build the features that compare the two paragraphs of every pair.

    Args:
        features: The output of `extract_features`.
        statistics: The output of `fit_feature_statistics`, or model weights that include it.

    Returns:
        The pairs' columns, in the groups "position", "habits", "cosines" and "context"; and the
        metric's input, shape (paragraph_count, input_dim).
    """
    pairs = features.pairs
    cosines, x = compare_spaces(features, statistics, partial(compute_dot_products, pairs=pairs))
    groups = {
        "position": build_position_columns(features.sizes, pairs),
        "habits": compare_rates(features.rates, pairs),
        "cosines": cosines,
        "context": build_context_columns(cosines, pairs),
    }
    return groups, x
