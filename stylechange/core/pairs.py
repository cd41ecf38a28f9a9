"""Listing the pairs of paragraphs within documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylechange.core.documents import Corpus

UNLIMITED_DISTANCE = 10**9  # A max_distance beyond the end of any document.


@dataclass(frozen=True)
class Pairs:
    """Pairs of paragraph indices, which count from 0 across all documents.

    `later`, `earlier` and `document` have shape (pair_count,), and are sorted by `later` and then
    `earlier`: (0, 1), (0, 2), (1, 2), ...
    """

    later: np.ndarray
    earlier: np.ndarray
    document: np.ndarray  # The document index of each pair.
    lengths: np.ndarray  # The paragraph count of each document.
    max_distance: int

    def __len__(self) -> int:
        return len(self.later)


def build_pairs_from_lengths(
    lengths: Sequence[int] | np.ndarray, max_distance: int = UNLIMITED_DISTANCE
) -> Pairs:
    """Build the pairs at most `max_distance` apart within documents of these `lengths`.

    A max_distance of 1 lists the boundaries.
    """
    lengths = np.asarray(lengths, int)
    paragraph_indices = np.arange(lengths.sum())
    document = np.repeat(np.arange(len(lengths)), lengths)
    offsets = lengths.cumsum() - lengths
    pair_counts = np.minimum(paragraph_indices - offsets[document], max_distance)
    later = np.repeat(paragraph_indices, pair_counts)
    # Within each later paragraph's group of pairs, the distance counts down to 1.
    distance = pair_counts.cumsum()[later] - np.arange(len(later))
    return Pairs(later, later - distance, document[later], lengths, max_distance)


def build_pairs(documents: Corpus, max_distance: int = UNLIMITED_DISTANCE) -> Pairs:
    """Build the pairs at most `max_distance` apart within each of `documents`."""
    lengths = [len(document.paragraphs) for document in documents]
    return build_pairs_from_lengths(lengths, max_distance)


def split_pairs_by_document(values: np.ndarray, pairs: Pairs) -> list[np.ndarray]:
    """Split `values`, shape (pair_count, ...), into one array for each document."""
    return np.split(values, pairs.document.searchsorted(np.arange(1, len(pairs.lengths))))
