"""Splitting a corpus into batches, to bound the memory of prediction."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from stylechange.core.documents import Corpus


def batch_documents(
    documents: Corpus, max_cost: float, costs: Sequence[float] | np.ndarray | None = None
) -> Iterator[Corpus]:
    """Split `documents` into consecutive batches whose `costs` sum to about `max_cost`.

    By default, the cost of a document is its paragraph count.
    """
    if costs is None:
        costs = [len(document.paragraphs) for document in documents]
    batch_indices = np.cumsum(costs) // max_cost
    for _, batch in groupby(zip(batch_indices, documents), key=lambda pair: pair[0]):
        yield [document for _, document in batch]
