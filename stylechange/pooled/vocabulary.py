"""Features of the vocabulary that a paragraph or a span shares with the rest of its document.

A mean cosine compares a span with a typical paragraph. These features test whether its words occur
*anywhere* else: an author repeats names, terms and phrases over long distances, and a secondary
author uses few of them.
"""

import numpy as np
from scipy import sparse

from stylechange.pooled.profiles import COLUMNS_PER_KIND, IDF_SCALE, NGRAM_KINDS, Profiles

CACHE_MODEL_KINDS = ("words", "phrases", "masked tokens")
NEIGHBOR_RADIUS = 3  # Paragraphs within this distance may belong to one insertion.
PRIOR_PSEUDOCOUNT = 100  # The weight of the background distribution, in paragraphs.
# The IDF was fitted on a training document's own rare words, so its frequencies have a floor.
MIN_BACKGROUND_FREQUENCY = 0.0005
MAX_KEY_TERMS, MAX_KEY_TERM_FREQUENCY = 128, 0.004


def _list_occurrences(profiles: Profiles, idf: np.ndarray, kind: str) -> tuple[np.ndarray, ...]:
    """List the occurrences of the n-grams of one `kind`, sorted by n-gram and then by paragraph.

    Returns:
        The paragraph index, the n-gram index, and the fraction of training paragraphs that have
        the n-gram, each of shape (occurrence_count,).
    """
    offset = NGRAM_KINDS.index(kind) * COLUMNS_PER_KIND
    entries = profiles.ngrams[:, offset : offset + COLUMNS_PER_KIND].tocoo()
    order = np.argsort(entries.col, kind="stable")
    columns, ngram = np.unique(entries.col[order], return_inverse=True)
    background = np.exp(1 - idf[offset + columns] / IDF_SCALE).clip(MIN_BACKGROUND_FREQUENCY)
    return entries.row[order], ngram, background[ngram]


def compute_cache_gains(profiles: Profiles, idf: np.ndarray) -> np.ndarray:
    """Compute each paragraph's log-likelihood gain from a cache language model of its document.

    Returns:
        Shape (paragraph_count, 2 * len(CACHE_MODEL_KINDS)). For each kind: the mean gain over the
        background from the distant paragraphs, and the further gain from the neighboring ones.
    """
    length, columns = len(profiles), []
    radius = NEIGHBOR_RADIUS if length > 4 * NEIGHBOR_RADIUS else 1
    left_counts = np.minimum(np.arange(length), radius)
    neighbor_counts, total = left_counts + left_counts[::-1], PRIOR_PSEUDOCOUNT + length - 1
    for kind in CACHE_MODEL_KINDS:
        paragraph, ngram, background = _list_occurrences(profiles, idf, kind)
        keys: np.ndarray = ngram * (length + radius) + paragraph
        near_counts = keys.searchsorted(keys + radius, "right") - keys.searchsorted(keys - radius)
        counts, prior = np.bincount(ngram)[ngram], PRIOR_PSEUDOCOUNT * background
        distant: np.ndarray = (counts - near_counts + prior) / (total - neighbor_counts[paragraph])
        overall: np.ndarray = (counts - 1 + prior) / total
        sizes = np.bincount(paragraph, minlength=length) + 5
        for gain in np.log(distant / background), np.log(overall / distant):
            columns.append(np.bincount(paragraph, gain, length) / sizes)
    return np.column_stack(columns)


def compute_key_term_features(
    profiles: Profiles, idf: np.ndarray, start: np.ndarray, stop: np.ndarray
) -> dict[str, np.ndarray]:
    """Count the key terms inside each span, outside it, and in both; each shape (span_count,).

    A key term is a rare word that the document repeats. Each count is compared with its
    expectation if the terms were distributed at random.
    """
    paragraph, word, background = _list_occurrences(profiles, idf, "words")
    counts = np.bincount(word)
    is_rare = np.bincount(word, background) < MAX_KEY_TERM_FREQUENCY * counts
    candidates = np.flatnonzero(is_rare & (counts > 1))
    terms = candidates[np.argsort(-counts[candidates], kind="stable")[:MAX_KEY_TERMS]]
    shape = len(profiles) + 1, len(counts)
    incidence = sparse.csc_array((np.ones(len(word), np.int16), (paragraph + 1, word)), shape)
    term_sums = incidence[:, terms].toarray().cumsum(axis=0, dtype=np.int16)
    inside, totals = term_sums[stop] - term_sums[start], counts[terms].astype(np.float32)
    word_sums = np.cumulative_sum(profiles.word_counts, include_initial=True)
    fraction: np.ndarray = ((word_sums[stop] - word_sums[start]) / word_sums[-1]).astype(np.float32)
    none_inside, none_outside = (1 - fraction[:, None]) ** totals, fraction[:, None] ** totals
    regions: dict[str, tuple[np.ndarray, np.ndarray]] = {
        "inside": (inside > 0, 1 - none_inside),
        "outside": (inside < totals, 1 - none_outside),
        "in both": ((inside > 0) & (inside < totals), 1 - none_inside - none_outside),
    }
    features, term_weights = {}, np.sqrt(totals)
    for region, (is_present, probability) in regions.items():
        observed, expected = is_present @ term_weights + 1, probability @ term_weights + 1
        features[f"key terms {region}"] = np.log(observed / expected)
        # A Pearson residual: the same ratio is more significant where more was expected.
        features[f"key term residual {region}"] = (1 - observed / expected) * np.sqrt(expected)
    return features
