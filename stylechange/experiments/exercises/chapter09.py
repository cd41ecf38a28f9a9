"""Checks for chapter 9, from pairs to authors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.core.documents import compute_changes
from stylechange.experiments.course_data import PrecomputedCorpus
from stylechange.experiments.exercises.checking import (
    register_check,
    require_number,
    require_result,
)
from stylechange.strom2021.authors import decode_labels


@register_check(
    "9.1", wrong_answers={"choose_by_mean = lambda a, s: a[s.argmax()]": "highest mean"}
)
def check_average_linkage(choose_by_mean: Callable) -> None:
    """Check examples in which the mean, the maximum and the sum choose different authors."""
    for a, s, expected in [
        ([1, 1, 2], [0.9, 0.1, 0.6], 2),
        ([1, 2, 2, 3], [0.1, 0.7, 0.8, 0.6], 2),
        ([1, 2, 1], [0.7, 0.5, 0.6], 1),
        ([1, 2, 3], [0.2, 0.1, 0.3], 3),
    ]:
        require_result(
            f"choose_by_mean({a}, np.array({s}))",
            choose_by_mean(a, np.array(s)),
            expected,
            hint="Return the number, from 1, of the author with the highest mean probability.",
        )


@register_check("9.2", wrong_answers={"probability_after_3 = 7 / 8": "some draw matches"})
def check_new_author_probability(probability_after_3: Any, probability_after_10: Any) -> None:
    """Check the probability that all of 3, and of 10, uniform draws are at most 0.5."""
    for count, actual in [(3, probability_after_3), (10, probability_after_10)]:
        expected = 0.5**count
        require_number(
            f"probability_after_{count}",
            actual,
            expected,
            tolerance=expected / 10,
            hint=f"A new author needs all {count} independent draws to be at most 0.5.",
            mistakes={1 - expected: "That is the probability that some draw matches."},
        )


@register_check("9.3", wrong_answers={"contradiction_count = 0": "too low"})
def check_contradiction_count(contradiction_count: Any, *, dataset: PrecomputedCorpus) -> None:
    """Check the count of documents whose Task 2 and Task 3 predictions disagree."""
    predictions = decode_labels(dataset.probabilities)
    expected = sum(labels.changes != compute_changes(labels.authors) for labels in predictions)
    require_number(
        "contradiction_count",
        contradiction_count,
        expected,
        hint="Compare each prediction's `changes` with `compute_changes` of its `authors`.",
        mistakes={len(predictions) - expected: "That many agree. Count the others."},
    )
