"""An optimized `TfidfVectorizer`, for n-grams of characters and of words.

PAN 2018 holds about a hundred million character n-grams, and creating a string for each takes
minutes. So each character or word maps to an integer, and a vectorized polynomial hash gives each
n-gram a 64-bit key. The weighting is scikit-learn's own. The result equals its vectorizer's, except
for the column order, and for which n-grams are kept among those that tie at `cap`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import TfidfTransformer, strip_accents_unicode
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.utils import murmurhash3_32

NGRAM_SIZES = {"char": range(2, 7), "word": range(1, 3)}
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Large and odd, so that it mixes all 64 bits.


def split_units(text: str, unit: str) -> Sequence[str]:
    """Split `text` into characters or words, in lower case and without accents."""
    text = strip_accents_unicode(text.lower())
    return re.sub(r"\s\s+", " ", text) if unit == "char" else re.findall(r"\w+", text)


@lru_cache(maxsize=2**17)
def _hash_word(word: str) -> int:
    return murmurhash3_32(word, positive=True)


def hash_ngrams(text: str, unit: str) -> np.ndarray:
    """Hash each n-gram of `text`, ordered by n and then by offset, shape (ngram_count,)."""
    units = split_units(text, unit)
    if isinstance(units, str):
        codes = np.frombuffer(units.encode("utf-32-le"), "<u4").astype(np.uint64) + 1
    else:
        codes = np.fromiter(map(_hash_word, units), np.uint64) + 1
    keys = {1: codes}
    for n in range(2, NGRAM_SIZES[unit].stop):
        keys[n] = keys[n - 1][:-1] * MULTIPLIER + codes[n - 1 :]
    return np.concatenate([keys[n] for n in NGRAM_SIZES[unit]])


@dataclass
class Ngrams(TransformerMixin, BaseEstimator):
    """A counter of the most frequent n-grams, like `CountVectorizer`.

    Args:
        unit: `"char"` or `"word"`.
        cap: The maximum vocabulary size.
    """

    unit: str
    cap: int

    def fit(self, texts: Sequence[str], y: object = None) -> Self:
        """Store the sorted keys of the `cap` most frequent n-grams."""
        occurrences = np.concatenate([hash_ngrams(text, self.unit) for text in texts])
        keys, counts = np.unique(occurrences, return_counts=True)
        top_indices = np.argsort(-counts, kind="stable")[: self.cap]
        self.keys_ = keys[np.sort(top_indices)]
        return self

    def transform(self, texts: Sequence[str]) -> sparse.csr_matrix:
        """Count the n-grams of `texts`, shape (text_count, vocabulary_size)."""
        columns, counts = zip(*map(self._count_ngrams, texts))
        row_starts = np.cumsum([0, *map(len, counts)])
        entries = np.concatenate(counts), np.concatenate(columns), row_starts
        return sparse.csr_matrix(entries, shape=(len(texts), len(self.keys_)))

    def _count_ngrams(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the column indices and the counts of the in-vocabulary n-grams of `text`."""
        keys, counts = np.unique(hash_ngrams(text, self.unit), return_counts=True)
        columns = self.keys_.searchsorted(keys).clip(max=len(self.keys_) - 1)
        mask = self.keys_[columns] == keys
        return columns[mask].astype(np.int32), counts[mask].astype(np.float32)


def build_vectorizer(
    max_features: int, units: Sequence[str], norm: str | None = "l2"
) -> FeatureUnion:
    """Build a transformer from texts to TF-IDF weights, with a block of columns for each unit.

    Args:
        max_features: The maximum vocabulary size of each block.
        units: `"char"`, `"word"` or both.
        norm: `"l2"` scales each block of a row to unit L2 norm. None disables normalization.
    """
    tfidf = TfidfTransformer(sublinear_tf=True, norm=norm)
    return FeatureUnion(
        [(unit, make_pipeline(Ngrams(unit, max_features), clone(tfidf))) for unit in units]
    )
