"""Standardization of n-gram rates: z-scores, weighted by each n-gram's dispersion."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from stylechange.attribution.delta import compute_dispersion, compute_inverse_std
from stylechange.attribution.ngrams import TokenizedText, compute_root_rates

DEFAULT_RELIABILITY = 0.12  # Of an n-gram that the training corpus seldom or never has.
RELIABILITY_EXPONENT = 0.4


@dataclass(frozen=True)
class RateScaler:
    """The affine map from square-root n-gram rates to weighted z-scores.

    Attributes:
        mean: Mean root rate of each n-gram, shape (ngram_count,).
        scale: Dispersion over standard deviation, shape (ngram_count,). It is small for an n-gram
            that varies much between chunks, and for a topic word of a few texts.
    """

    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, texts: Sequence[TokenizedText], counts: Sequence[csr_array]) -> Self:
        """Fit on `texts`, given each one's `counts`, shape (chunk_count, ngram_count)."""
        chunks = vstack(list(map(compute_root_rates, counts, texts)), format="csr")
        text_counts = np.stack([chunk_counts.sum(axis=0) for chunk_counts in counts])
        dispersion = compute_dispersion(text_counts, np.array([len(text) for text in texts]))
        return cls(chunks.mean(axis=0), compute_inverse_std(chunks) * dispersion)

    def apply_reliabilities(self, reliabilities: np.ndarray) -> Self:
        """Return the scaler with more weight on the columns that have higher `reliabilities`."""
        weights = (reliabilities / DEFAULT_RELIABILITY) ** RELIABILITY_EXPONENT
        return type(self)(self.mean, (self.scale * weights).astype(np.float32))

    def truncate(self, ngram_count: int) -> Self:
        """Return the scaler of the first `ngram_count` columns."""
        return type(self)(self.mean[:ngram_count], self.scale[:ngram_count])

    def transform(self, rates: np.ndarray) -> np.ndarray:
        """Standardize the last axis of root `rates`, dropping columns beyond `ngram_count`."""
        z_scores = (rates[..., : len(self.mean)] - self.mean) * self.scale
        return z_scores.astype(np.float32, copy=False)
