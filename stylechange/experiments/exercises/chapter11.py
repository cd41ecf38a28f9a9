"""Checks for chapter 11, the results on PAN 2021."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from stylechange.experiments.exercises.checking import (
    register_check,
    require_number,
    require_result,
)


@register_check(
    "11.1",
    wrong_answers={
        "compute_f1_by_label = lambda matrix: matrix.diagonal() / matrix.sum(axis=1)": "column"
    },
)
def check_f1_by_label(compute_f1_by_label: Callable) -> None:
    """Check each label's F1 on small confusion matrices."""
    for matrix, expected in [
        ([[3, 1], [3, 3]], [3 / 5, 3 / 5]),
        ([[2, 0, 0], [1, 3, 0], [0, 1, 0]], [4 / 5, 3 / 4, 0]),
    ]:
        require_result(
            f"compute_f1_by_label(np.array({matrix}))",
            compute_f1_by_label(np.array(matrix)),
            expected,
            tolerance=0.001,
            hint="F1 is twice a diagonal entry, divided by the sum of its row plus that of "
            "its column.",
        )


@register_check("11.2", wrong_answers={"majority_macro_f1 *= 4": "author 1's F1"})
def check_majority_baseline(
    majority_accuracy: Any, majority_macro_f1: Any, *, results: Mapping[str, Any]
) -> None:
    """Check the Task 3 scores of predicting author 1 for every paragraph."""
    paragraph_counts = np.sum(results["confusion"]["task3"], axis=1)
    accuracy = paragraph_counts[0] / paragraph_counts.sum()
    require_number(
        "majority_accuracy",
        majority_accuracy,
        accuracy,
        tolerance=0.006,
        hint="A row of the confusion matrix sums to the paragraphs that an author truly wrote.",
    )
    f1 = 2 * accuracy / (1 + accuracy)
    require_number(
        "majority_macro_f1",
        majority_macro_f1,
        f1 / 4,
        tolerance=0.006,
        hint="Author 1's recall is 1, and its precision equals the accuracy.",
        mistakes={f1: "That is author 1's F1. Take the mean over all four labels."},
    )


@register_check("11.3", wrong_answers={"precision = 0.87": "base rate"})
def check_classroom_precision(precision: Any, *, results: Mapping[str, Any]) -> None:
    """Check Task 1's precision at a base rate of 5 in 100."""
    matrix = np.array(results["confusion"]["task1"])
    false_positives, true_positives = [95, 5] * matrix[:, 1] / matrix.sum(axis=1)
    require_number(
        "precision",
        precision,
        true_positives / (true_positives + false_positives),
        tolerance=0.01,
        hint="How many of the 5 does it flag, and how many of the other 95?",
        mistakes={
            matrix[1, 1]
            / matrix[:, 1].sum(): "That is its precision at PAN's base rate, not the class's."
        },
    )
