"""The steps from a fitted model and a batch of documents to each document's scores."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from stylechange.attribution.calibration import Tempering
from stylechange.attribution.cohort import MIN_COHORT_SIZE, Cohort
from stylechange.attribution.duplicates import find_repeated_passages
from stylechange.attribution.model import SHRINKAGE_PSEUDOCOUNT, AttributionModel
from stylechange.attribution.ngrams import TokenizedText
from stylechange.attribution.review import Attribution
from stylechange.attribution.rolling import measure_text, score_measurements

MIN_AUTHORS_FOR_BACKGROUND = 4  # With fewer, a batch's mean is too close to one author's profile.
MIN_LARGE_BATCH_SIZE = 15  # A batch of this size seldom has a single author.


class DocumentBatch(NamedTuple):
    """Documents that are scored together.

    Attributes:
        texts: The documents.
        model: The known authors, with a `cohort` if the batch is a class.
        backgrounds: The offset that each text shares with the others, in the shape of `rates`.
    """

    texts: Sequence[TokenizedText]
    model: AttributionModel
    backgrounds: np.ndarray

    @classmethod
    def fit(cls, texts: Sequence[TokenizedText], model: AttributionModel) -> Self:
        """Estimate the backgrounds of `texts`, and their cohort on a copy of `model`.

        Essays on one assignment all differ from the known texts in the same way, which favors any
        author who once wrote on a similar topic. A text's background is the shrunk mean of the
        other texts, with versions of one text counted once. It is zero if many texts have the same
        nearest author, since what they share is then that author's style.
        """
        rates, token_counts = model.vectorize_texts(texts)
        originals, _ = find_repeated_passages(texts)
        distinct = np.unique(originals)
        nearest = model.compute_similarities(rates, token_counts).cosine[distinct].argmax(axis=1)
        max_fraction = 1 / 2 if len(distinct) >= MIN_LARGE_BATCH_SIZE else 1 / 3
        has_dominant_author = np.bincount(nearest).max() / len(distinct) > max_fraction
        if len(model.names) < MIN_AUTHORS_FOR_BACKGROUND or has_dominant_author:
            return cls(texts, model, np.zeros_like(rates))
        offsets = rates - model.scaler.mean
        other_sums = offsets[distinct].sum(axis=0) - offsets[originals]
        backgrounds = other_sums / (len(distinct) - 1 + SHRINKAGE_PSEUDOCOUNT)
        if min(len(distinct), len(model.names)) >= MIN_COHORT_SIZE:
            cosines = model.compute_similarities(rates - backgrounds, token_counts).cosine
            model = copy(model)
            model.cohort = Cohort.fit(cosines[distinct])
        return cls(texts, model, backgrounds)

    def attribute_texts(
        self, tempering: Tempering, overlaps: Sequence[dict[str, float]] | None = None
    ) -> list[Attribution]:
        """Score each text.

        Args:
            tempering: From `cross_validate(self.model)`.
            overlaps: From `remove_duplicates`, if it was run.
        """
        model = copy(self.model)
        model.tempering = tempering
        pairs = list(zip(self.texts, self.backgrounds))
        scores = score_measurements([measure_text(text, model, b) for text, b in pairs], model)
        return [
            Attribution(text, model, background, scores[i], overlaps[i] if overlaps else {})
            for i, (text, background) in enumerate(pairs)
        ]
