"""Maximum-likelihood fitting of the logits of `compare`, for single documents and for classes."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from stylechange.attribution.calibration import Calibration, build_features, compute_priors
from stylechange.attribution.cohort import MIN_COHORT_SIZE
from stylechange.attribution.pipeline import DocumentBatch
from stylechange.experiments.attribution.candidate_sets import (
    CandidateSet,
    TextsByAuthor,
    sample_candidate_set,
    sample_students,
)
from stylechange.utils.errors import InputError

AUTHOR_COUNTS = (1, 1, 2, 3, 3, 5, 8, 12, 20, 30)
KNOWN_TEXT_COUNTS = (1, 2, 2, 3, 6, 12)
KNOWN_WORD_COUNTS = (150, 400, 800, 1600, 3000)
WORD_COUNTS = (50, 100, 200, 400, 400, 800, 800, 1600, 2400, 4000)
DOCUMENT_COUNT, OUTSIDER_COUNT = 30, 10
CLASS_SIZES, CLASS_WORD_COUNTS = (8, 12, 16, 20, 25, 30), (250, 500, 800, 800, 1400, 2000)
KNOWN_LENGTH_RATIOS, OUTSIDERS_PER_STUDENT = (1, 1, 2, 4), (0, 0.2, 0.5)
MEAN_OUTSIDER_ODDS = 0.2  # Against a known author, over all training classes.
DOCUMENT_L2_PENALTY, CLASS_L2_PENALTY = 1e-4, 5e-4


@dataclass(frozen=True)
class LogitSample:
    """The documents of one candidate set.

    Attributes:
        features: By name, each of shape (document_count, author_count).
        labels: Each document's true index among the candidates.
        priors: The prior of each candidate.
        weights: Each document's weight in the loss.
    """

    features: dict[str, np.ndarray]
    labels: np.ndarray
    priors: np.ndarray
    weights: np.ndarray


def sample_training_sets(
    corpus: TextsByAuthor, set_count: int, rng: random.Random
) -> Iterator[CandidateSet]:
    """Yield candidate sets that vary in author count, known text count and text length."""
    for _ in range(set_count):
        author_count = min(rng.choice(AUTHOR_COUNTS), len(corpus) - 3)
        mode = rng.choice(KNOWN_TEXT_COUNTS if author_count < 10 else KNOWN_TEXT_COUNTS[:4])
        text_counts = [rng.choice([mode, mode, rng.randint(1, mode)]) for _ in range(author_count)]
        word_counts = rng.choices(WORD_COUNTS, k=DOCUMENT_COUNT)
        known_words = rng.choice(KNOWN_WORD_COUNTS)
        yield sample_candidate_set(
            corpus, text_counts, known_words, word_counts, OUTSIDER_COUNT, rng
        )


def sample_training_classes(
    corpus: TextsByAuthor, class_count: int, rng: random.Random
) -> Iterator[CandidateSet]:
    """Yield classes that vary in size and text length, and have up to a third of outsiders."""
    for _ in range(class_count):
        ratio = rng.choice(OUTSIDERS_PER_STUDENT)
        size = max(min(rng.choice(CLASS_SIZES), int(len(corpus) / (1 + ratio))), MIN_COHORT_SIZE)
        count = min(round(size * (1 + ratio)), len(corpus))
        known_count, word_count = rng.randint(1, 4), rng.choice(CLASS_WORD_COUNTS)
        length_ratio = rng.choice(KNOWN_LENGTH_RATIOS)
        authors = sample_students(corpus, count, known_count, word_count, rng, length_ratio)
        known = {student.name: student.known for student in authors[:size]}
        yield CandidateSet(known, [a.essay for a in authors], [a.name for a in authors])


def measure_documents(
    corpus: TextsByAuthor, calibration: Calibration, set_count: int, rng: random.Random
) -> Iterator[LogitSample]:
    """Measure each document alone, and weight the outsiders to their prior fraction."""
    for candidate_set in sample_training_sets(corpus, set_count, rng):
        with suppress(InputError):  # The corpus has the only known text twice.
            model, documents = candidate_set.fit_model(calibration)
            similarities = model.compute_similarities(*model.vectorize_texts(documents))
            labels, priors = candidate_set.encode_labels(model), compute_priors(len(model.names))
            is_outsider = labels == len(model.names)
            outsider_weight = priors[-1] / is_outsider.sum()
            weights = np.where(is_outsider, outsider_weight, (1 - priors[-1]) / sum(~is_outsider))
            yield LogitSample(build_features(similarities), labels, priors, weights)


def measure_classes(
    corpus: TextsByAuthor, calibration: Calibration, class_count: int, rng: random.Random
) -> Iterator[LogitSample]:
    """Measure the documents of each class together; skip a batch that gets no cohort."""
    for candidate_set in sample_training_classes(corpus, class_count, rng):
        model, documents = candidate_set.fit_model(calibration)
        _, model, backgrounds = DocumentBatch.fit(documents, model)
        if model.cohort is not None:
            rates, token_counts = model.vectorize_texts(documents)
            cosines = model.compute_similarities(rates - backgrounds, token_counts).cosine
            features = model.cohort.build_features(cosines)
            labels = candidate_set.encode_labels(model)
            odds = np.append(np.full(len(model.names), 1 / len(model.names)), MEAN_OUTSIDER_ODDS)
            yield LogitSample(features, labels, odds / odds.sum(), np.ones(len(labels)))


def fit_weights(samples: Sequence[LogitSample], l2_penalty: float) -> Mapping[str, float]:
    """Fit a conditional logit's weights by BFGS on the L2-penalized log loss."""
    tables = [np.stack(list(sample.features.values()), axis=2) for sample in samples]
    rows = np.concatenate([table.reshape(-1, table.shape[2]) for table in tables])
    sizes = np.concatenate([np.full(len(table), table.shape[1]) for table in tables])
    starts, labels = sizes.cumsum() - sizes, np.concatenate([sample.labels for sample in samples])
    log_prior_odds = np.concatenate(
        [np.tile(np.log(s.priors[:-1] / s.priors[-1]), len(s.labels)) for s in samples]
    )
    document_weights = np.concatenate([sample.weights for sample in samples])
    document_weights /= document_weights.sum()
    is_known = labels < sizes
    observed = document_weights[is_known] @ rows[(starts + labels)[is_known]]

    def compute_loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = rows @ weights + log_prior_odds
        log_totals = np.logaddexp(np.logaddexp.reduceat(logits, starts), 0)
        posteriors = np.exp(logits - log_totals.repeat(sizes))
        expected = (posteriors * document_weights.repeat(sizes)) @ rows
        loss = document_weights @ log_totals - observed @ weights + l2_penalty * weights @ weights
        return loss, expected - observed + 2 * l2_penalty * weights

    fitted = minimize(compute_loss_and_gradient, np.zeros(rows.shape[1]), jac=True, method="BFGS")
    return dict(zip(samples[0].features, fitted.x.round(4).tolist()))
