"""Checks for chapter 6, samples."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.experiments.course_data import PrecomputedCorpus
from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_number,
    require_result,
)
from stylechange.strom2021.samples import build_targets, build_task_pairs


@register_check(
    "6.1",
    wrong_answers={
        "derive_changes = lambda same, length: [same[i * (i + 1) // 2 - 1] for i in "
        "range(1, length)]": "opposite"
    },
)
def check_derived_changes(derive_changes: Callable) -> None:
    """Check Task 2's labels, derived from Task 3's pair labels."""
    for same_author, expected in [
        ([1, 0, 0, 1, 1, 0], [0, 1, 1]),
        ([0, 0, 1, 1, 0, 0, 1, 0, 0, 1], [1, 0, 1, 0]),
        ([1], [0]),
    ]:
        length = len(expected) + 1
        require_result(
            f"derive_changes({same_author}, {length})",
            derive_changes(same_author, length),
            expected,
            hint="Keep the adjacent pairs. Label 1 has opposite meanings in the two tasks.",
        )


@register_check(
    "6.2",
    wrong_answers={
        "dissimilar_pair = (9, 0)": "can tell them apart",
        "dissimilar_pair = similar_pair": "differ more",
    },
)
def check_equal_sums(similar_pair: Any, dissimilar_pair: Any) -> None:
    """Check for two pairs with equal sums and unequal absolute differences."""
    are_pairs = np.shape(similar_pair) == np.shape(dissimilar_pair) == (2,)
    require(are_pairs, "Give each pair as two numbers, such as (1, 4).")
    sums = sum(similar_pair), sum(dissimilar_pair)
    require(
        np.isclose(*sums), f"Their sums are {format_value(sums)}, so addition can tell them apart."
    )
    require(
        np.ptp(dissimilar_pair) > np.ptp(similar_pair),
        "The two counts of `dissimilar_pair` must differ more than those of `similar_pair`.",
    )


@register_check(
    "6.3", wrong_answers={"adjacent_fraction = 1 - adjacent_fraction": "different authors"}
)
def check_same_author_fractions(
    adjacent_fraction: Any, distant_fraction: Any, *, dataset: PrecomputedCorpus
) -> None:
    """Check the same-author fractions of adjacent pairs, and of pairs at least three apart."""
    pairs = build_task_pairs(dataset.train, "task3_binary")
    same_author, _ = build_targets(dataset.train, "task3_binary")
    distance = pairs.later - pairs.earlier
    for name, actual, mask in [
        ("adjacent_fraction", adjacent_fraction, distance == 1),
        ("distant_fraction", distant_fraction, distance >= 3),
    ]:
        expected = same_author[mask].mean()
        require_number(
            name,
            actual,
            expected,
            tolerance=0.006,
            hint="Select Task 3's labels by `pairs.later - pairs.earlier`, and take their mean.",
            mistakes={1 - expected: "That is the fraction of pairs with different authors."},
        )
