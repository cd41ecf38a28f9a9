"""A conditional logit model from similarities to probabilities, with an unknown-author class.

Each known author's logit is a weighted sum of features, and the unknown author's is 0. The
features are products of the similarities with the log lengths of the texts, so that 100 words give
less confidence than 1,000. `make attribution` fits the weights, on authors unrelated to the user's.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from stylechange.attribution.cohort import (
    COHORT_UNKNOWN_PRIOR,
    MAX_FITTED_AUTHORS,
    Cohort,
    Factors,
    compute_relative_cosines,
    multiply_features,
)
from stylechange.attribution.ngrams import Vocabulary
from stylechange.attribution.scaling import DEFAULT_RELIABILITY, RateScaler

CALIBRATION_PATH = "data/attribution.json"


@dataclass(frozen=True)
class Calibration:
    """The fitted parameters that `compare` bundles, for English or for all other languages.

    Attributes:
        weights: The weight of each feature of `build_features`.
        cohort_weights: The weight of each feature of `Cohort.build_features`.
        review_weights: For each feature of `review.build_review_features`, a weight per reason.
        cohort_review_weights: The same, for the essays of a class.
        ngrams: The most frequent n-grams of a reference corpus. Empty if there is none.
        reliabilities: The correlation of each one's rate between two texts by one author.
        reference_scaler: The scaler of the first `ngrams` in that corpus, or None if the known
            texts are the reference.
    """

    weights: Mapping[str, float] = field(default_factory=dict)
    cohort_weights: Mapping[str, float] = field(default_factory=dict)
    review_weights: Mapping[str, Sequence[float]] = field(default_factory=dict)
    cohort_review_weights: Mapping[str, Sequence[float]] = field(default_factory=dict)
    ngrams: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    reliabilities: np.ndarray = field(default_factory=lambda: np.zeros(0))
    reference_scaler: RateScaler | None = None

    def compute_log_ratios(self, similarities: Similarities, cohort: Cohort | None) -> np.ndarray:
        """Return each author's log likelihood ratio to an unknown author, in a class or alone."""
        if cohort is None:
            features, weights = build_features(similarities), self.weights
        else:
            features, weights = cohort.build_features(similarities.cosine), self.cohort_weights
        return np.sum([weights[name] * values for name, values in features.items()], axis=0)

    def get_reliabilities(self, vocabulary: Vocabulary) -> np.ndarray:
        """Return the reliability of each column of `vocabulary`."""
        reliabilities = np.full(len(vocabulary.ngrams), DEFAULT_RELIABILITY)
        columns = vocabulary.find_columns(self.ngrams)
        reliabilities[columns[columns >= 0]] = self.reliabilities[columns >= 0]
        return reliabilities


@cache
def load_bundled_calibration(is_english: bool = True) -> Calibration:
    """Load the calibration that `make attribution` last fitted."""
    stored = json.loads(files("stylechange").joinpath(CALIBRATION_PATH).read_text("utf-8"))
    if not is_english:
        return Calibration(**stored["other"], **stored["review"])
    ngrams, reliabilities = np.array(stored["ngrams"], np.uint64), np.array(stored["reliabilities"])
    scaler = RateScaler(np.array(stored["mean"]), np.array(stored["scale"]))
    return Calibration(
        **stored["english"],
        **stored["review"],
        ngrams=ngrams,
        reliabilities=reliabilities,
        reference_scaler=scaler,
    )


def log_mean_exp(values: np.ndarray) -> np.ndarray:
    """Average likelihood ratios along the last axis, in log space."""
    return np.logaddexp.reduce(values, axis=-1) - np.log(values.shape[-1])


class Tempering(NamedTuple):
    """A correction of overconfident log likelihood ratios; the default changes nothing.

    Attributes:
        temperature: Divides every ratio. At least 1.
        offset: Then subtracted from every ratio, in favor of an unknown author. At least 0.
    """

    temperature: float = 1.0
    offset: float = 0.0

    def temper_scores(self, log_ratios: np.ndarray) -> np.ndarray:
        """Return the corrected `log_ratios`, whose last axis is the authors.

        The evidence between the authors, and that for any of them, are tempered separately.
        Dividing each ratio alone would lower their mean, and so favor an unknown author.
        """
        if self.temperature > 1:
            scaled = log_ratios / self.temperature
            shift = log_mean_exp(log_ratios) / self.temperature - log_mean_exp(scaled)
            log_ratios = scaled + shift[..., None]
        return log_ratios - self.offset


@dataclass(frozen=True)
class Similarities:
    """Comparisons of documents with authors. Matrices have shape (document_count, author_count).

    Attributes:
        cosine: Cosine similarity, with z-scores fitted on the known texts.
        projection: The document's scalar projection on the author's profile, less the profile's
            norm, with z-scores of the reference corpus. About 0 for the true author, else negative.
        log_distance: Log of their squared distance there, over its expectation for one author.
        token_counts: The length of each document, shape (document_count,).
        known_token_counts: The total length of each author's texts, shape (author_count,).
    """

    cosine: np.ndarray
    projection: np.ndarray
    log_distance: np.ndarray
    token_counts: np.ndarray
    known_token_counts: np.ndarray


def compute_priors(author_count: int, is_class: bool = False) -> np.ndarray:
    """Return the prior of each known author and, last, of an unknown author.

    The last is 1/2 against one known author and 1/3 against several. With a smaller prior, most
    unknown authors in the training candidate sets were attributed to a known one. In a class it is
    fixed too: re-estimating it from the batch mistakes weak evidence for unknown authors.
    """
    unknown_prior = COHORT_UNKNOWN_PRIOR if is_class else 1 / 2 if author_count == 1 else 1 / 3
    return np.append(np.full(author_count, (1 - unknown_prior) / author_count), unknown_prior)


def build_features(similarities: Similarities) -> dict[str, np.ndarray]:
    """Return the logit's features by name, each of shape (document_count, author_count)."""
    cosine = similarities.cosine
    author_count = min(cosine.shape[1], MAX_FITTED_AUTHORS)
    factors: Factors = {
        "": 1.0,
        " × length": np.log(similarities.token_counts / 1000)[:, None],
        " × known length": np.log(similarities.known_token_counts / 4000),
        " ÷ authors": 1 / author_count,
        " × log authors": np.log(author_count),
    }
    base_features = {  # The constants only equalize the scales, for the L2 penalty.
        "constant": np.ones_like(cosine),
        "cosine": 10 * cosine,
        "relative cosine": compute_relative_cosines(cosine),
        "projection": similarities.projection / 3,
        "log distance": 3 * similarities.log_distance,
    }
    return multiply_features(base_features, factors)


def compute_posteriors(log_ratios: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Apply Bayes' rule along the last axis, which gains an entry for the unknown author."""
    logits = np.concatenate([log_ratios, np.zeros((*log_ratios.shape[:-1], 1))], axis=-1)
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True)) * priors
    return odds / odds.sum(axis=-1, keepdims=True)
