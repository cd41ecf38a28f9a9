"""The probability that an essay needs reading, given the author who is said to have written it.

A multinomial logistic regression weighs "the claimed author wrote all of it" against three
alternatives, from the authors' scores for the document and for its windows, and from the
document's cohesion and distance from its class. `make attribution` fits it on mock classes.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import numpy as np

from stylechange.attribution.calibration import compute_posteriors, log_mean_exp
from stylechange.attribution.markers import Marker, find_markers
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import TokenizedText
from stylechange.attribution.rolling import AuthorScores

REVIEW_PRIOR = 0.15  # The fraction of essays assumed to need reading, split evenly by reason.
REVIEW_PRIORS = np.array([REVIEW_PRIOR / 3] * 3 + [1 - REVIEW_PRIOR])
MIN_COPIED_FRACTION = 0.25  # A smaller overlap with another author may be the assignment's text.
MIN_WHOLLY_COPIED_FRACTION = 0.8


class ReviewReason(StrEnum):
    """Why an essay needs reading."""

    OTHER_AUTHOR = "other_author"  # Not this student's: another known author wrote it.
    PARTLY_OTHER = "partly_other"  # Partly someone else's.
    UNKNOWN_AUTHOR = "unknown_author"  # Unlike every known author.


@dataclass(frozen=True)
class Review:
    """The assessment of a claim of authorship.

    Attributes:
        probability: That the claimed author did not write all of the document, from a prior of
            `REVIEW_PRIOR`. With no claimed author it is the probability of someone else, which is
            on another scale.
        reason: The most probable of the three reasons, however low `probability` is.
        other_author: The known author to whom `reason` points, or None.
        is_copied: Whether the evidence is verbatim overlap with the known texts of `other_author`.
        markers_against: The n-grams that lowered the claimed author's score most.
    """

    probability: float
    reason: ReviewReason
    other_author: str | None
    is_copied: bool
    markers_against: list[Marker]


@dataclass(frozen=True, eq=False)
class Attribution:
    """A document that `model` has scored.

    Attributes:
        text, model, background: As `find_markers` takes them.
        scores: Each author's score.
        overlaps: The fraction of `text` that was among each author's known texts, if any was.
    """

    text: TokenizedText
    model: AttributionModel
    background: np.ndarray
    scores: AuthorScores
    overlaps: dict[str, float]

    @property
    def probabilities(self) -> np.ndarray:
        """The posterior of each of `model.candidates`."""
        return self.model.compute_posteriors(np.array(self.scores.overall))


class HasAttribution(Protocol):
    """A `Match`, which this package may not import."""

    @property
    def attribution(self) -> Attribution | None: ...


def build_review_features(scores: AuthorScores, author_index: int) -> dict[str, float]:
    """Return the regression's features by name, for the claim that `author_index` wrote it all."""
    rows = np.array([scores.overall, *scores.windows])
    claimed, others = rows[:, author_index], np.delete(rows, author_index, axis=1)
    rivals = log_mean_exp(others) if others.size else np.zeros(len(rows))
    margins = np.logaddexp(rivals, 0) - claimed  # Anyone else, against the claimed author.
    features = {
        "rivals": rivals[0],
        "margin": margins[0],
        "best window": log_mean_exp(-margins[1:]),
        "worst window": log_mean_exp(margins[1:]),
        "rivals in windows": log_mean_exp(rivals[1:]),
    }
    # The arcsinh is linear near 0, and keeps the extreme scores of long texts from dominating.
    compressed = {name: float(4 * np.arcsinh(value / 4)) for name, value in features.items()}
    return {"constant": 1.0, "1 ÷ authors": 1 / len(scores.names), **compressed, **scores.cohesion}


def predict_reasons(scores: AuthorScores, author_index: int, model: AttributionModel) -> np.ndarray:
    """Return the probability of each `ReviewReason`, shape (3,), from the `scores` of `model`."""
    calibration, is_class = model.calibration, model.cohort is not None
    weights = calibration.cohort_review_weights if is_class else calibration.review_weights
    features = build_review_features(scores, author_index)
    logits = np.array(list(features.values())) @ np.array([weights[name] for name in features])
    if len(scores.names) == 1:
        logits[0] = -np.inf  # There is no other known author.
    return compute_posteriors(logits, REVIEW_PRIORS)[:-1]


def review_claim(match: HasAttribution, claimed_author: str | None) -> Review:
    """Assess whether `claimed_author` wrote all of the document of `match`.

    Args:
        match: A `Match` whose status is "ok".
        claimed_author: A name in `match.ranking`. None, or any other name, makes no claim.

    Raises:
        ValueError: `match` has no scores.
    """
    if (attribution := match.attribution) is None:
        raise ValueError('match has no scores; expected a match whose status is "ok"')
    model, scores = attribution.model, attribution.scores
    if claimed_author is None or claimed_author not in model.names:
        probability = float(attribution.probabilities[-1])
        return Review(probability, ReviewReason.UNKNOWN_AUTHOR, None, False, [])
    index = model.names.index(claimed_author)
    _, markers = find_markers(attribution.text, model, index, attribution.background)
    copied = {name: x for name, x in attribution.overlaps.items() if name != claimed_author}
    if (fraction := max(copied.values(), default=0)) >= MIN_COPIED_FRACTION:
        is_whole = fraction >= MIN_WHOLLY_COPIED_FRACTION
        reason = ReviewReason.OTHER_AUTHOR if is_whole else ReviewReason.PARTLY_OTHER
        return Review(1.0, reason, max(copied, key=copied.__getitem__), True, markers)

    probabilities = predict_reasons(scores, index, model)
    reason = list(ReviewReason)[probabilities.argmax()]
    is_partial = reason is ReviewReason.PARTLY_OTHER
    author_scores = np.max(scores.windows, axis=0) if is_partial else np.array(scores.overall)
    author_scores[index] = -np.inf
    rival = model.names[author_scores.argmax()]
    has_rival = reason is ReviewReason.OTHER_AUTHOR or (
        is_partial and author_scores.max() > np.log(len(model.names))
    )
    return Review(float(probabilities.sum()), reason, rival if has_rival else None, False, markers)
