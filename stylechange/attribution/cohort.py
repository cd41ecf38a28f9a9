"""Score normalization for a class: a batch of documents by many different known authors.

An assignment moves every essay away from the known texts, which misleads any absolute measure of
distance. So a class has its own logit, on the cosines alone, after Z-norm and T-norm (Auckenthaler
et al., 2000): each is scaled by its author's spread over the documents, and then by its document's
spread over the authors.
"""

from typing import NamedTuple, Self

import numpy as np

type Factors = dict[str, np.ndarray | float]
MIN_COHORT_SIZE = 8  # Of distinct documents, and of known authors.
COHORT_UNKNOWN_PRIOR = 0.1
MAX_FITTED_AUTHORS = 30  # The number of authors is clipped to the range of the training sets.
MAX_STANDARD_SCORE = 2.5  # Higher cosines are winsorized, since they are probably true matches.
POOLED_VARIANCE_WEIGHT = 0.5
MEAN_SEPARATION, MAX_SEPARATION_DEVIATION = 0.9, 0.3


def compute_relative_cosines(cosines: np.ndarray) -> np.ndarray:
    """Divide each row of `cosines` by its root mean square (T-norm); 0 for a single author."""
    rms = np.sqrt(np.mean(cosines**2, axis=1, keepdims=True) + 0.01**2)
    return cosines / rms * (1 - 1 / cosines.shape[1])


class Cohort(NamedTuple):
    """The statistics of a class's cosines.

    Attributes:
        scales: Multiplies each author's cosines, shape (author_count,). It is below 1 for an
            author whom many documents resemble.
        separation: The mean of each document's top relative cosine, over its scale under chance.
    """

    scales: np.ndarray
    separation: float

    @classmethod
    def fit(cls, cosines: np.ndarray) -> Self:
        """Fit on the `cosines` of a class, shape (document_count, author_count)."""
        variance = np.mean(cosines**2) + 1e-9
        winsorized = cosines.clip(max=MAX_STANDARD_SCORE * np.sqrt(variance))
        stds = np.sqrt(np.mean(winsorized**2, axis=0) + POOLED_VARIANCE_WEIGHT * variance)
        scales = stds.mean() / stds
        maxima = compute_relative_cosines(cosines * scales).max(axis=1)
        return cls(scales, float(maxima.mean() / np.sqrt(2 * np.log(len(scales)))))

    def build_features(self, cosines: np.ndarray) -> dict[str, np.ndarray]:
        """Return the class logit's features by name, each in the shape of `cosines`."""
        scaled = cosines * self.scales
        relative, limit = compute_relative_cosines(scaled), MAX_SEPARATION_DEVIATION
        base_features = {
            "constant": np.ones_like(scaled),
            "cosine": 10 * scaled,
            "relative cosine": relative,
            "squared relative cosine": relative.clip(min=0) ** 2 / 3,
        }
        factors: Factors = {
            "": 1.0,
            " × log authors": np.log(min(len(self.scales), MAX_FITTED_AUTHORS) / 15),
            " × separation": 5 * np.clip(self.separation - MEAN_SEPARATION, -limit, limit),
        }
        return multiply_features(base_features, factors)


def multiply_features(features: dict[str, np.ndarray], factors: Factors) -> dict[str, np.ndarray]:
    """Return the product of each of `features` with each of `factors`, under their joined names."""
    return {a + b: x * y for a, x in features.items() for b, y in factors.items()}
