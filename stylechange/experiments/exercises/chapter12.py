"""Checks for chapter 12, a second look."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_number,
)


@register_check(
    "12.1",
    wrong_answers={
        "same_author_pair = (0, 0)": "absolute differences",
        "same_author_pair = change_pair": "identical",
    },
)
def check_ordered_pairs(change_pair: Any, same_author_pair: Any) -> None:
    """Check for two pairs of the same values in opposite orders."""
    are_pairs = np.shape(change_pair) == np.shape(same_author_pair) == (2,)
    require(are_pairs, "Give each pair as two numbers: the earlier value and the later one.")
    first, second = tuple(change_pair), tuple(same_author_pair)
    require(
        first != second, "The pairs are identical, so concatenation can't separate them either."
    )
    differences = np.ptp(first), np.ptp(second)
    require(
        np.isclose(*differences),
        f"Their absolute differences, {format_value(differences)}, already separate them.",
    )
    require(first == second[::-1], "They differ in their values too. Let only the order differ.")


@register_check("12.2", wrong_answers={"scaled_value = 1000": "variance"})
def check_scaled_value(scaled_value: Any) -> None:
    """Check the standard score of the only 1 among 1,000 counts."""
    require_number(
        "scaled_value",
        scaled_value,
        999**0.5,
        tolerance=0.5,
        hint="Subtract the mean of the 1,000 counts, and divide by their standard deviation.",
        mistakes={1000: "That divides by the variance, not by the standard deviation."},
    )


@register_check("12.3", wrong_answers={"required_document_count *= 4": "half"})
def check_required_documents(
    required_document_count: Any, *, claims: Sequence[Mapping[str, Any]]
) -> None:
    """Check the document count at which the interval's half-width equals the paper's gain."""
    intervals = {(entry["claim"], entry["task"]): entry["interval"] for entry in claims}
    low, high = intervals["Stacking beats LightGBM", "Task 1"]
    ratio = (high - low) / 2 / 0.0067
    expected = 2400 * ratio**2
    require_number(
        "required_document_count",
        required_document_count,
        expected,
        tolerance=0.15 * expected,
        hint="Our interval comes from 2,400 documents. How many times too wide is it?",
        mistakes={
            4 * expected: "Only half of the interval has to be smaller than the gain.",
            2400
            * ratio: "The width shrinks with the square root of the count, so square the ratio.",
        },
    )
