"""The n-grams that contribute most for and against an author.

A cosine's numerator is a sum with one term per n-gram, so the largest terms are an exact feature
attribution and not a post-hoc description. They are a few among thousands.
"""

from typing import NamedTuple

import numpy as np

from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import TokenizedText, average_rows

MAX_MARKERS = 8
MIN_OCCURRENCES = 2  # Observed or expected. A single occurrence tells a reader nothing.


class Marker(NamedTuple):
    """A unigram or bigram, and its occurrences per 1,000 tokens.

    Attributes:
        text: Its string.
        in_document: Its rate in the document.
        in_writer: Its rate in the author's known texts.
        in_others: Its rate in the other authors' texts, or None if there is no other author.
    """

    text: str
    in_document: float
    in_writer: float
    in_others: float | None


def find_markers(
    text: TokenizedText, model: AttributionModel, author_index: int, background: np.ndarray
) -> tuple[list[Marker], list[Marker]]:
    """Return the markers for one author and those against, each with the strongest first.

    Args:
        text: The document.
        model: The known authors.
        author_index: The author's index in `model.names`.
        background: The document's row of `DocumentBatch.backgrounds`.
    """
    rates = average_rows(model.vectorize_chunks(text)) - background
    counts = model.vocabulary.count_ngrams(text).sum(axis=0)
    in_document = counts / len(text)
    in_author = model.ngram_counts[author_index] / model.token_counts[author_index]
    is_other = np.arange(len(model.names)) != author_index
    if is_other.any():
        in_others = model.ngram_counts[is_other].sum(axis=0) / model.token_counts[is_other].sum()
        contributions = model.scaler.transform(rates) * model.discriminants[author_index]
        # Keep n-grams whose raw rates agree with the sign, so that a reader can verify them.
        is_nearer_author = abs(in_document - in_author) < abs(in_document - in_others)
        contributions[(contributions > 0) != is_nearer_author] = 0
        columns, spellings = [in_document, in_author, in_others], model.spellings
    else:
        scaler = model.reference_scaler
        document, profile = scaler.transform(rates), scaler.transform(model.profiles[author_index])
        contributions = np.zeros(len(rates))
        contributions[: len(profile)] = document * profile - (document - profile) ** 2
        # With one author, an n-gram that no known text has can contribute too.
        columns = [in_document, in_author]
        spellings = model.spellings | model.vocabulary.find_spellings([text])
    is_frequent = np.maximum(counts, np.max(columns[1:], axis=0) * len(text)) >= MIN_OCCURRENCES

    def select_markers(strengths: np.ndarray) -> list[Marker]:
        indices = np.flatnonzero(is_frequent & (strengths > 0))
        markers: list[Marker] = []
        for index in filter(spellings.__contains__, indices[np.argsort(-strengths[indices])]):
            here, author, *others = (round(1000 * float(column[index]), 1) for column in columns)
            marker = Marker(spellings[index], here, author, others[0] if others else None)
            if not any(_is_redundant(marker, selected) for selected in markers):
                markers.append(marker)
            if len(markers) == MAX_MARKERS:
                break
        return markers

    return select_markers(contributions), select_markers(-contributions)


def _is_redundant(marker: Marker, other: Marker) -> bool:
    """Return whether two markers count the same occurrences, as "Mr" and "Mr ." do."""
    has_common_token = not set(marker.text.split()).isdisjoint(other.text.split())
    return has_common_token and marker.in_document == other.in_document
