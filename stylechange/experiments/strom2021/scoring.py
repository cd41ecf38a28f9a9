"""From probabilities to confusion counts, one set for each document.

Counts are kept by document because documents are what the bootstrap resamples.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stylechange.core.documents import Corpus, Labels
from stylechange.core.metrics import count_confusions_by_document, count_task_confusions
from stylechange.strom2021.authors import decode_labels
from stylechange.strom2021.samples import build_targets, split_by_document


def count_binary_confusions(probabilities: np.ndarray, documents: Corpus, task: str) -> np.ndarray:
    """Count a binary task's confusions by document, from one probability per sample."""
    truth = split_by_document(build_targets(documents, task)[0], documents, task)
    predicted = split_by_document(probabilities > 0.5, documents, task)
    return count_confusions_by_document(truth, predicted, (0, 1))


def decode_flat_probabilities(
    probabilities: Mapping[str, np.ndarray], documents: Corpus, **options: Any
) -> list[Labels]:
    """Decode labels from each task's flat probability array. `options` go to `decode_labels`."""
    split = {
        task: split_by_document(values, documents, task) for task, values in probabilities.items()
    }
    return decode_labels(split, **options)


def count_author_confusions(
    probabilities: Mapping[str, np.ndarray], documents: Corpus, **options: Any
) -> np.ndarray:
    """Count Task 3's confusions by document. `options` go to `decode_labels`."""
    truth = [document.truth for document in documents]
    return count_task_confusions(
        "task3", truth, decode_flat_probabilities(probabilities, documents, **options)
    )
