"""The scores that the joint models' experiments record."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stylechange.core.documents import Corpus, Labels, flatten_paragraphs
from stylechange.core.metrics import (
    CLASSES,
    bootstrap_difference,
    count_confusions_by_document,
    count_task_confusions,
    summarize_scores,
)


def score_against_baseline(
    truth: Sequence[Labels], predicted: Sequence[Labels], baseline: Sequence[Labels]
) -> dict[str, dict[str, Any]]:
    """Score `predicted` on each task, with its paired bootstrap difference from `baseline`."""
    scores = {}
    for task in CLASSES:
        counts = count_task_confusions(task, truth, predicted)
        baseline_counts = count_task_confusions(task, truth, baseline)
        scores[task] = summarize_scores(counts) | bootstrap_difference(counts, baseline_counts)
    return scores


def score_boundary_predictions(
    train: Corpus, validation: Corpus, predicted: Sequence[Labels]
) -> dict[str, Any]:
    """Score the changes `predicted` for `validation`, with and without duplicated text.

    Moderators' notices occur in both splits, and a model can memorize them. A boundary is
    *unrepeated* if neither of its paragraphs occurs in `train`.
    """
    train_paragraphs = set(flatten_paragraphs(train))
    truth = [np.array(document.truth.changes) for document in validation]
    changes = [np.array(labels.changes) for labels in predicted]
    masks = []
    for document in validation:
        is_new = np.array([paragraph not in train_paragraphs for paragraph in document.paragraphs])
        masks.append(is_new[1:] & is_new[:-1])

    def select_unrepeated(documents: list[np.ndarray]) -> list[np.ndarray]:
        return [boundaries[mask] for boundaries, mask in zip(documents, masks)]

    classes = CLASSES["task2"]
    unrepeated_counts = count_confusions_by_document(
        select_unrepeated(truth), select_unrepeated(changes), classes
    )
    return {
        "all": summarize_scores(count_confusions_by_document(truth, changes, classes)),
        "unrepeated": summarize_scores(unrepeated_counts),
        "unrepeated_share": float(np.concatenate(masks).mean()),
    }
