"""Checks for chapter 16, results on PAN 2018."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_number,
)


@register_check(
    "16.1",
    wrong_answers={
        "compute_gains = lambda a, f=compute_gains: {k: -v for k, v in f(a).items()}": "sign",
        "compute_gains = lambda accuracies: dict.fromkeys(accuracies, 0)": "no vocabulary",
    },
)
def check_vocabulary_gains(compute_gains: Callable) -> None:
    """Check a table in which one model has no vocabulary."""
    accuracies = {"a": {"train": 0.6, "both": 0.8}, "b": {"train": 0.7}}
    gains = compute_gains(accuracies)
    call = f"compute_gains({accuracies})"
    require(
        isinstance(gains, Mapping), f"{call} must return a dictionary; got {format_value(gains)}."
    )
    require("b" not in gains, f"In {call}, model 'b' has no vocabulary. Leave it out.")
    require("a" in gains, f"{call} has no gain under the key 'a'.")
    require_number(
        f"{call}['a']",
        gains["a"],
        0.2,
        tolerance=1e-6,
        hint='Subtract the accuracy under "train" from the one under "both".',
        mistakes={
            -0.2: 'The sign is wrong: subtract "train" from "both".',
            20: "That is in percentage points. Give a fraction.",
        },
    )


@register_check(
    "16.2",
    wrong_answers={
        "compute_error_rates = lambda c: np.array([c[0][1], c[1][0]]) / np.sum(c)": "all documents",
        "compute_error_rates = lambda c, f=compute_error_rates: f(c)[::-1]": "other rate",
    },
)
def check_error_rates(compute_error_rates: Callable) -> None:
    """Check a matrix on which each wrong denominator gives another rate."""
    confusion = [[70, 10], [5, 15]]
    rates = compute_error_rates(confusion)
    call = f"compute_error_rates({confusion})"
    require(np.shape(rates) == (2,), f"{call} must return two rates; got {format_value(rates)}.")
    # For each rate: its error count, its row's sum, its column's sum, and the other rate.
    for index, (count, row_sum, column_sum, other) in enumerate(
        [(10, 80, 25, 5 / 20), (5, 20, 75, 10 / 80)]
    ):
        require_number(
            f"{call}[{index}]",
            rates[index],
            count / row_sum,
            tolerance=1e-3,
            hint="Row 0 holds the one-author documents, and column 0 those predicted to be so.",
            mistakes={
                other: "That is the other rate. Return the false positive rate first.",
                count / 100: "That divides by all documents. Divide by those with that true label.",
                count / column_sum: "That divides by a column. The true labels are the rows.",
                count: "That is a count. Divide it by the sum of its row.",
            },
        )


@register_check("16.3", wrong_answers={"required_size = 0.87 * 0.13 / 0.0047**2": "1.96"})
def check_required_size(document_difference: Any, required_size: Any) -> None:
    """Check the difference between 87.00% and 86.53%, and the size with that margin of error."""
    difference = 0.8700 - 0.8653
    require_number(
        "document_difference",
        document_difference,
        difference * 1492,
        tolerance=0.5,
        hint="Multiply the difference, as a fraction, by the 1,492 validation documents.",
        mistakes={difference * 2980: "The scores are on validation documents, not training ones."},
    )
    expected = 0.87 * 0.13 * (1.96 / difference) ** 2
    require_number(
        "required_size",
        required_size,
        expected,
        tolerance=0.05 * expected,
        hint="Set the margin of error to the difference, as a fraction, and solve for n.",
        mistakes={
            expected / 1.96**2: "The factor 1.96 is missing.",
            expected / 1.96: "The factor 1.96 must be squared too.",
        },
    )
