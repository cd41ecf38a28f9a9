"""Checks for chapter 3, scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stylechange.core.documents import Labels
from stylechange.experiments.exercises.checking import (
    register_check,
    require_number,
)


@register_check(
    "3.1", wrong_answers={"macro_f1_bound = 1": "Label 4", "limited_accuracy = 0.75": "too low"}
)
def check_three_author_limit(
    macro_f1_bound: Any, limited_accuracy: Any, *, labels: Sequence[Labels]
) -> None:
    """Check the bound on macro-F1, and the accuracy, of a system that never predicts author 4."""
    require_number(
        "macro_f1_bound",
        macro_f1_bound,
        3 / 4,
        tolerance=0.001,
        hint="Label 4 is never predicted. What is its F1, "
        "and what is the most that the others get?",
    )
    authors = np.concatenate([truth.authors for truth in labels])
    require_number(
        "limited_accuracy",
        limited_accuracy,
        np.mean(authors != 4),
        tolerance=0.006,
        hint="Pool the paragraphs of all documents. Only those by author 4 are wrong.",
    )


@register_check("3.2", wrong_answers={"task3_accuracy = 5 / 6": "literally"})
def check_accuracies(task2_accuracy: Any, task3_accuracy: Any) -> None:
    """Check both accuracies after one early false positive."""
    require_number(
        "task2_accuracy",
        task2_accuracy,
        4 / 5,
        tolerance=0.01,
        hint="Write out the changes of both lists, and compare them.",
        mistakes={5 / 6: "Six paragraphs have only five boundaries."},
    )
    require_number(
        "task3_accuracy",
        task3_accuracy,
        1 / 6,
        tolerance=0.01,
        hint="PAN compares the author numbers literally, paragraph by paragraph.",
    )


@register_check("3.3", wrong_answers={"width_ratio = 4": "variance"})
def check_width_ratio(width_ratio: Any) -> None:
    """Check the growth of a confidence interval on a quarter of the documents."""
    require_number(
        "width_ratio",
        width_ratio,
        2,
        tolerance=0.3,
        hint="Measure it: `system_counts[::4]` holds a quarter of the documents.",
        mistakes={
            4: "The variance grows that much, but a width goes with the standard deviation.",
            0.5: "Fewer documents give a wider interval. Is the ratio upside down?",
        },
    )
