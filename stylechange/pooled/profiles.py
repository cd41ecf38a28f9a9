"""Paragraph profiles: n-gram counts, stylometric features, word counts and quote styles.

All seven n-gram kinds are column blocks of one sparse matrix, so one slice selects a document.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.features.ngrams import HASH_BITS, NGRAM_SPACES, count_ngrams
from stylechange.features.normalization import classify_quote_style, normalize_typography
from stylechange.features.tfidf import compute_idf, compute_tfidf
from stylechange.utils.cache import Vectorizer
from stylechange.utils.serialization import Arrays

NGRAM_KINDS: tuple[str, ...] = tuple(NGRAM_SPACES)
COLUMNS_PER_KIND = 2**HASH_BITS
IDF_SCALE = 8  # The IDF is quantized to eighths and stored as uint8, which loads faster.
_SINGLE_QUOTE = re.compile(r"(?<!\S)'(?!\S)")


@dataclass(frozen=True)
class Profiles:
    """Features with one row for each paragraph.

    Attributes:
        ngrams: Counts or TF-IDF, shape (paragraph_count, len(NGRAM_KINDS) * COLUMNS_PER_KIND).
        stylometry: Stylometric features, shape (paragraph_count, feature_count).
        word_counts: Shape (paragraph_count,).
        quotes: The quote style, from `classify_quote_style`, shape (paragraph_count,).
    """

    ngrams: sparse.csr_array
    stylometry: np.ndarray
    word_counts: np.ndarray
    quotes: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> Profiles:
        return Profiles(**{name: values[rows] for name, values in vars(self).items()})

    def __len__(self) -> int:
        return len(self.word_counts)


def deduplicate_paragraphs(documents: Corpus) -> tuple[list[str], list[np.ndarray]]:
    """Return the distinct paragraphs of `documents`, and each document's indices into them."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(flatten_paragraphs(documents)))}
    return list(rows), [np.array([rows[text] for text in each.paragraphs]) for each in documents]


def extract_profiles(paragraphs: Sequence[str], extract_stylometry: Vectorizer) -> Profiles:
    """Extract the unscaled profiles of `paragraphs`, counting single and double quotes as one."""
    texts = [_SINGLE_QUOTE.sub('"', normalize_typography(paragraph)) for paragraph in paragraphs]
    ngrams = sparse.hstack(list(count_ngrams(texts).values()), "csr")
    word_counts = np.array([max(len(text.split()), 1) for text in texts])
    quotes = np.array(list(map(classify_quote_style, paragraphs)))
    return Profiles(ngrams, np.sqrt(abs(extract_stylometry(texts))), word_counts, quotes)


def fit_scales(counts: Profiles) -> Arrays:
    """Fit the IDF of each n-gram, and the mean and std of each stylometric feature."""
    return {
        "idf": (compute_idf(counts.ngrams, np.float64) * IDF_SCALE).round().astype(np.uint8),
        "habit mean": counts.stylometry.mean(axis=0),
        "habit spread": counts.stylometry.std(axis=0) + 0.02,
    }


def standardize_stylometry(counts: Profiles, weights: Arrays) -> np.ndarray:
    """Convert the stylometric features to z-scores, clipped to ±5."""
    return ((counts.stylometry - weights["habit mean"]) / weights["habit spread"]).clip(-5, 5)


def scale_profiles(counts: Profiles, weights: Arrays) -> Profiles:
    """Standardize the stylometric features, and convert each n-gram kind to unit-norm TF-IDF."""
    tfidf = compute_tfidf(counts.ngrams, weights["idf"], block_count=len(NGRAM_KINDS))
    return replace(counts, ngrams=tfidf, stylometry=standardize_stylometry(counts, weights))


def normalize_rows(rows: np.ndarray) -> np.ndarray:
    """Scale each of `rows` to unit L2 norm; zero rows stay zero."""
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-6)
