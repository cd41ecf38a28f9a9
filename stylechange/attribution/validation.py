"""Leave-one-out cross-validation on the known texts, and temperature scaling from it."""

import math
from copy import copy
from dataclasses import dataclass

import numpy as np

from stylechange.attribution.calibration import Tempering, compute_posteriors, compute_priors
from stylechange.attribution.cohort import Cohort
from stylechange.attribution.holdout import HoldoutSolver
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.review import predict_reasons
from stylechange.attribution.rolling import AuthorScores, measure_text, score_measurements

MAX_HELD_OUT_TEXTS, MAX_HELD_OUT_AUTHORS = 100, 30
TEMPERATURES, OFFSETS = np.geomspace(1, 4, 15).tolist(), np.arange(0, 4, 0.25).tolist()
LOG_TEMPERATURE_STD, OFFSET_STD = 0.25, 0.7  # Of their priors, so that few texts move them little.
# In log likelihood. Holding out a text weakens its author, which mimics overconfidence.
MIN_TEMPERATURE_GAIN = 2.0


@dataclass(frozen=True)
class CrossValidation:
    """The results of attributing each known text with a model that has not seen it.

    Only an author with two or more texts has one held out. Of over 100 texts, 100 are.

    Attributes:
        accuracy: The fraction whose true author came first of the known authors or, if there is
            only one, ahead of someone else. None if `count` is 0.
        count: The number of texts held out.
        authors: The true author of each.
        probabilities: The probability that each gave its true author.
        review_probabilities: The `Review.probability` of each under its true author's name: a
            sample of what honest essays get.
        temperature: What the scores were divided by, for the probabilities of the candidates.
            Above 1 if those were overconfident.
        offset: What was then subtracted from them. Above 0 if, with an author left out, that
            author's texts were too often attributed to another.
    """

    accuracy: float | None
    count: int
    authors: list[str]
    probabilities: list[float]
    review_probabilities: list[float]
    temperature: float
    offset: float

    @property
    def tempering(self) -> Tempering:
        """The correction that these results call for."""
        return Tempering(self.temperature, self.offset)


def select_held_out_texts(model: AttributionModel) -> list[int]:
    """Return the indices in `model.texts` of the texts to hold out."""
    eligible = np.flatnonzero(np.bincount(model.text_authors)[model.text_authors] > 1)
    count = min(len(eligible), MAX_HELD_OUT_TEXTS)
    return eligible[np.arange(count) * len(eligible) // max(count, 1)].tolist()


def score_outsiders(model: AttributionModel, solver: HoldoutSolver) -> np.ndarray:
    """Score one text per author with that author left out; shape (text_count, author_count - 1)."""
    rows = []
    for author in range(0, len(model.names), math.ceil(len(model.names) / MAX_HELD_OUT_AUTHORS)):
        indices = np.flatnonzero(model.text_authors == author).tolist()
        vectors = model.vectorize_texts([model.texts[indices[0]]])
        similarities = solver.exclude_texts(indices).compute_similarities(*vectors)
        rows.append(model.compute_log_ratios(similarities))
    return np.concatenate(rows)


def fit_tempering(
    log_ratios: np.ndarray, labels: np.ndarray, outsider_log_ratios: np.ndarray | None
) -> Tempering:
    """Fit temperature scaling (Guo et al., 2017), and then the offset, by penalized likelihood.

    Args:
        log_ratios: Of the held-out texts, shape (text_count, author_count).
        labels: The index of each one's author.
        outsider_log_ratios: From `score_outsiders`, or None to leave the offset at 0.
    """

    def compute_log_likelihood(scores: np.ndarray, columns: np.ndarray | int) -> float:
        posteriors = compute_posteriors(scores, compute_priors(scores.shape[1]))
        return len(labels) * np.log(posteriors[np.arange(len(scores)), columns] + 1e-9).mean()

    def score_temperature(temperature: float) -> float:
        penalty = (temperature > 1) * MIN_TEMPERATURE_GAIN
        penalty += (math.log(temperature) / LOG_TEMPERATURE_STD) ** 2 / 2
        return (
            compute_log_likelihood(Tempering(temperature).temper_scores(log_ratios), labels)
            - penalty
        )

    temperature = max(TEMPERATURES, key=score_temperature)
    if outsider_log_ratios is None:
        return Tempering(temperature)

    def score_offset(tempering: Tempering) -> float:
        insiders = compute_log_likelihood(tempering.temper_scores(log_ratios), labels)
        outsiders = compute_log_likelihood(tempering.temper_scores(outsider_log_ratios), -1)
        return insiders + outsiders / 2 - (tempering.offset / OFFSET_STD) ** 2 / 2  # Priors of 2:1.

    return max((Tempering(temperature, offset) for offset in OFFSETS), key=score_offset)


def score_held_out_texts(model: AttributionModel) -> tuple[list[AuthorScores], Tempering]:
    """Return the scores of `select_held_out_texts`, and the tempering fitted on them."""
    if not (indices := select_held_out_texts(model)):
        return [], Tempering()
    solver, labels = HoldoutSolver(model), model.text_authors[indices]
    batch = [measure_text(model.texts[i], solver.exclude_texts([i])) for i in indices]
    if model.cohort is not None:  # The held-out texts are then scored as a class of their own.
        model = copy(model)
        model.cohort = Cohort.fit(np.array([row.similarities[0].cosine[0] for row in batch]))
    scores = score_measurements(batch, model)
    log_ratios = np.array([text_scores.overall for text_scores in scores])
    has_offset = len(model.names) > 2 and model.cohort is None  # A class has no absolute scale.
    outsiders = score_outsiders(model, solver) if has_offset else None
    return scores, fit_tempering(log_ratios, labels, outsiders)


def cross_validate(model: AttributionModel) -> CrossValidation:
    """Hold out each known text, and each author, of a `model` that is not yet tempered."""
    scores, tempering = score_held_out_texts(model)
    if not scores:
        return CrossValidation(None, 0, [], [], [], *tempering)
    labels = model.text_authors[select_held_out_texts(model)]
    log_ratios = np.array([text_scores.overall for text_scores in scores])
    posteriors = compute_posteriors(tempering.temper_scores(log_ratios), model.priors)
    predictions = posteriors[:, : max(len(model.names), 2)].argmax(axis=1)
    review_probabilities = [
        round(float(predict_reasons(row, label, model).sum()), 4)
        for row, label in zip(scores, labels)
    ]
    return CrossValidation(
        float(np.mean(predictions == labels)),
        len(labels),
        [model.names[label] for label in labels],
        posteriors[np.arange(len(labels)), labels].round(4).tolist(),
        review_probabilities,
        *tempering,
    )
