"""Cosine Delta distances among a document and the known texts."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stylechange.attribution.delta import compute_cosines
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.review import Attribution

MAX_DISTANCE_TEXTS = 1000
DOCUMENT_LABEL = "This document"


class Distances(NamedTuple):
    """One minus the cosine of weighted z-scores: 0 for the same text, about 1 for unrelated ones.

    With over 1,000 known texts, each author's texts are pooled into one.

    Attributes:
        labels: "This document", then a label for each known text, such as "Ann Lee: spring.docx".
        authors: None for the document, then the author of each known text.
        matrix: Symmetric, with a zero diagonal, shape (len(labels), len(labels)).
    """

    labels: list[str]
    authors: list[str | None]
    matrix: np.ndarray


@lru_cache(maxsize=1)  # The documents of a batch have one model.
def _compute_known_distances(model: AttributionModel) -> tuple[Distances, np.ndarray]:
    """Return the distances among the known texts alone, and their z-scores."""
    if len(model.texts) > MAX_DISTANCE_TEXTS:
        labels, authors, rates = model.names, model.names, model.profiles
    else:
        authors = [model.names[index] for index in model.text_authors]
        labels = [f"{author}: {text.name}" for author, text in zip(authors, model.texts)]
        rates, _ = model.vectorize_texts(model.texts)
    z_scores = model.scaler.transform(rates)
    upper = np.triu(1 - compute_cosines(z_scores, z_scores), 1)
    return Distances(labels, [*authors], upper + upper.T), z_scores


def compute_distances(attribution: Attribution) -> Distances:
    """Return the distances of a document, less its background, and of the known texts."""
    model = attribution.model
    known, known_z_scores = _compute_known_distances(model)
    rates, _ = model.vectorize_texts([attribution.text])
    z_scores = model.scaler.transform(rates - attribution.background)
    matrix = np.pad(known.matrix.astype(float), (1, 0))
    matrix[0, 1:] = matrix[1:, 0] = 1 - compute_cosines(z_scores, known_z_scores)[0]
    return Distances([DOCUMENT_LABEL, *known.labels], [None, *known.authors], matrix.clip(min=0))
