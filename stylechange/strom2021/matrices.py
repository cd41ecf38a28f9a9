"""Lazy sample matrices for paragraph pairs.

PAN 2021 has about 280,000 training pairs, a gigabyte per view if materialized. Only the paragraph
vectors are stored, and the rows of pairs are built on indexing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from stylechange.core.pairs import Pairs

JOIN_BATCH_SIZE = 4096  # Joining all pairs in one call would double peak memory.
ROW_BATCH_SIZE = 16_384


@dataclass(frozen=True)
class PairMatrix:
    """A lazy matrix with one row per paragraph pair; `matrix[:]` materializes it.

    Args:
        vectors: Paragraph vectors, shape (paragraph_count, feature_count).
        pairs: The pairs, as row indices into `vectors`.
        join: Maps the vectors of the earlier and the later paragraphs to the rows of pairs.
    """

    vectors: np.ndarray
    pairs: Pairs
    join: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        earlier, later = self.pairs.earlier[rows], self.pairs.later[rows]
        first_row = self.join(self.vectors[:1], self.vectors[:1])
        matrix = np.empty((len(later), first_row.shape[1]), first_row.dtype)
        for start in range(0, len(later), JOIN_BATCH_SIZE):
            batch = slice(start, start + JOIN_BATCH_SIZE)
            matrix[batch] = self.join(self.vectors[earlier[batch]], self.vectors[later[batch]])
        return matrix


type Matrix = np.ndarray | PairMatrix


def iterate_batches(X: Matrix) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield `(row slice, rows)` for each batch of `ROW_BATCH_SIZE` rows of `X`."""
    for start in range(0, len(X), ROW_BATCH_SIZE):
        batch = slice(start, start + ROW_BATCH_SIZE)
        yield batch, X[batch]
