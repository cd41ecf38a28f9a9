"""Each author's score for a document, and along it (rolling stylometry; Eder, 2016)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, pairwise
from typing import NamedTuple

import numpy as np

from stylechange.attribution.calibration import Similarities
from stylechange.attribution.delta import compute_cosines
from stylechange.attribution.model import MAX_TOKENS, SHRINKAGE_PSEUDOCOUNT, AttributionModel
from stylechange.attribution.ngrams import TokenizedText
from stylechange.attribution.segmentation import WINDOW_BATCH_SIZE

MAX_WINDOW_TOKENS = 1500
STEPS_PER_WINDOW = 4
MAD_TO_STD = 1.48
MIN_OFFSET_STD = 6.0  # Added in quadrature, so that a uniform class does not make outliers.
OUTLIER_Z_SCORES = (2.5, 7.0)  # The range in which the "outlier" measure grows.


@dataclass(frozen=True)
class AuthorScores:
    """Log likelihood ratios of each known author against someone else, who always scores 0.

    Attributes:
        names: The known authors.
        overall: Each author's score for the whole document.
        windows: For each sliding window, each author's score. A window is half of the document,
            or 1,500 tokens if that is less, so there are at least five.
        positions: The midpoint of each window, as a fraction of the prose that was read.
        cohesion: Measures of how alike the document's own parts are, and how unlike the rest of
            its batch, by name.
    """

    names: list[str]
    overall: list[float]
    windows: list[list[float]]
    positions: list[float]
    cohesion: dict[str, float]


class Measurements(NamedTuple):
    """The uncalibrated measurements of one text.

    Attributes:
        similarities: Of the whole text and then of its windows, in batches of rows.
        positions: As in `AuthorScores`.
        cohesion: Measures of how alike the text's quarters are, by name.
        squared_offset: The squared distance from its batch's mean, in the most frequent n-grams.
    """

    similarities: list[Similarities]
    positions: list[float]
    cohesion: dict[str, float]
    squared_offset: float


def measure_text(
    text: TokenizedText, model: AttributionModel, background: np.ndarray | float = 0.0
) -> Measurements:
    """Measure `text` and its windows, after subtracting `background` from their rates."""
    size = min(len(text) // 2, MAX_WINDOW_TOKENS)
    step_count = round(STEPS_PER_WINDOW * (len(text) - size) / size)
    starts = np.linspace(0, len(text) - size, step_count + 1).astype(int)
    spans = [(0, len(text)), *((start, start + size) for start in starts.tolist())]
    similarities = []
    for batch in batched(spans, WINDOW_BATCH_SIZE, strict=False):
        rates = np.stack([model.vocabulary.vectorize_span(text, *span) for span in batch])
        similarities.append(model.compute_similarities(rates - background, np.ptp(batch, axis=1)))
    positions = ((starts + size / 2) / len(text)).round(4).tolist()
    return Measurements(similarities, positions, *_compare_quarters(text, model, background))


def _compare_quarters(
    text: TokenizedText, model: AttributionModel, background: np.ndarray | float
) -> tuple[dict[str, float], float]:
    """Return the `cohesion` and `squared_offset` of `text`, which need no candidate author."""
    edges = [index * len(text) // 4 for index in range(5)]
    rates = np.stack([model.vocabulary.vectorize_span(text, *span) for span in pairwise(edges)])
    z_scores = model.scaler.transform(rates)
    cosines = 10 * compute_cosines(z_scores, z_scores)
    # The three ways to pair the quarters: adjacent halves, the middle and the ends, alternating.
    halves, middle, alternating = cosines[[0, 0, 0], [1, 3, 2]] + cosines[[2, 1, 1], [3, 2, 3]]
    cohesion = {
        "cohesion": float(halves + middle + alternating) / 3,
        "split": float(max(halves, middle) - alternating),
        "log length": math.log(min(len(text), MAX_TOKENS) / 1000),
    }
    scale = model.reference_scaler.scale
    offsets = (rates - background - model.scaler.mean)[:, : len(scale)] * scale
    # Sampling noise would inflate a squared norm, but cancels in products of different quarters.
    return cohesion, float((offsets @ offsets.T)[np.triu_indices(4, 1)].mean())


def score_measurements(
    batch: Sequence[Measurements], model: AttributionModel
) -> list[AuthorScores]:
    """Calibrate the similarities of each text, and relate its cohesion to the rest of `batch`."""
    columns = {name: np.array([row.cohesion[name] for row in batch]) for name in batch[0].cohesion}
    for name in ("cohesion", "log length"):  # The shrunk difference from the other texts' mean.
        differences = len(batch) * columns[name] - columns[name].sum()
        columns[f"relative {name}"] = differences / (len(batch) - 1 + SHRINKAGE_PSEUDOCOUNT)
    deviations = np.array([measurements.squared_offset for measurements in batch])
    deviations -= np.median(deviations)
    std = np.hypot(MAD_TO_STD * np.median(abs(deviations)) / math.sqrt(2), MIN_OFFSET_STD)
    outliers = (deviations / std).clip(*OUTLIER_Z_SCORES) - OUTLIER_Z_SCORES[0]
    columns["outlier"] = outliers * (model.cohort is not None)  # Only a class should be uniform.
    scores = []
    for measurements, row in zip(batch, np.column_stack([*columns.values()]).round(4)):
        ratios = np.concatenate(list(map(model.compute_log_ratios, measurements.similarities)))
        overall, windows = ratios[0].tolist(), ratios[1:].astype(float).round(2).tolist()
        cohesion = dict(zip(columns, row.tolist()))
        scores.append(AuthorScores(model.names, overall, windows, measurements.positions, cohesion))
    return scores
