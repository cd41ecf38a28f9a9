"""Checks for chapter 21, calibration."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from stylechange.core.documents import Labels
from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_number,
    require_result,
)
from stylechange.utils.serialization import Arrays


@register_check(
    "21.1",
    wrong_answers={
        "unadjusted_weights = weights | {'boosts': np.zeros(4)}": "multiply",
        "unadjusted_weights = weights": "not a copy",
    },
)
def check_unadjusted_weights(unadjusted_weights: Any, *, weights: Arrays) -> None:
    """Check for a copy of `weights` in which only the class weights differ, and are uniform."""
    require(
        isinstance(unadjusted_weights, Mapping),
        f"`unadjusted_weights` must be a dictionary; got {format_value(unadjusted_weights)}.",
    )
    require(
        unadjusted_weights is not weights,
        "That is `weights` itself, not a copy. If you changed it, run its cell again.",
    )
    for key in weights.keys() - {"boosts"}:
        require(
            np.array_equal(unadjusted_weights.get(key), weights[key]),
            f"The entry {key!r} is missing or changed. Change only the class weights.",
        )
    class_weights = unadjusted_weights.get("boosts")
    require(
        isinstance(class_weights, np.ndarray) and class_weights.size,
        'The class weights must be a NumPy array, under the key "boosts".',
    )
    require(
        np.all(class_weights > 0),
        "The class weights multiply the marginals, so a weight of 0 erases them.",
    )
    require(
        np.ptp(class_weights) == 0,
        f"The class weights {format_value(class_weights)} still favour some labels.",
    )


@register_check(
    "21.2",
    wrong_answers={
        "is_consistent = lambda labels: labels.multi_author == any(labels.changes)": "each boundary"
    },
)
def check_consistency_test(is_consistent: Callable) -> None:
    """Check consistent labels, and a contradiction of each kind."""
    for labels, expected, hint in [
        (Labels(True, [1, 1], [1, 2, 1]), True, "An author may return."),
        (Labels(False, [0, 0], [1, 1, 1]), True, "One author with no change is consistent."),
        (Labels(True, [0, 1], [1, 2, 2]), False, "Compare each boundary with its two authors."),
        (Labels(False, [1, 0], [1, 2, 2]), False, "Test `multi_author` too."),
        (Labels(True, [0, 0], [1, 1, 1]), False, "Test `multi_author` too."),
    ]:
        require_result(f"is_consistent({labels})", is_consistent(labels), expected, hint=hint)


@register_check("21.3", wrong_answers={"constant_model_error = 0.5": "each prediction"})
def check_constant_model_error(constant_model_error: Any) -> None:
    """Check the expected calibration error of a model that predicts the base rate."""
    require_number(
        "constant_model_error",
        constant_model_error,
        0,
        tolerance=0.005,
        hint="There is only one bin. Compare its probability with its fraction of changes.",
        mistakes={
            0.5: "That is the mean error of each prediction. Calibration compares a bin's means.",
            0.25: "That is the mean squared error. Calibration compares a bin's means.",
        },
    )
