"""Checks for chapter 1, the task."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.core.documents import Document, compute_changes, renumber_authors
from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_number,
)


@register_check(
    "1.1",
    wrong_answers={
        "other_authors = authors": "own list",
        "other_authors = [1, 2, 2, 2, 3, 4]": "has the changes",
        "other_authors = [2, 2, 1, 1, 2, 3]": "first appearance",
    },
)
def check_other_authors(other_authors: Any, *, document: Document) -> None:
    """Check for a valid, different list of authors with the essay's changes."""
    truth = document.truth
    is_list = np.shape(other_authors) == (len(truth.authors),)
    require(is_list, f"Give a list of {len(truth.authors)} author numbers, one for each paragraph.")
    authors = list(other_authors)
    require(authors != truth.authors, "That is the essay's own list. Find a different one.")
    require(
        renumber_authors(authors) == authors,
        "Number the authors from 1, in order of first appearance.",
    )
    changes = compute_changes(authors)
    require(changes == truth.changes, f"It has the changes {changes}; expected {truth.changes}.")


@register_check(
    "1.2",
    wrong_answers={
        "extract_feature = len": "false positive",
        "extract_feature = lambda paragraph: '!' in paragraph": "false negative",
    },
)
def check_perfect_feature(extract_feature: Callable, *, document: Document) -> None:
    """Check that the feature's value differs across exactly the boundaries with a change."""
    values = [extract_feature(paragraph) for paragraph in document.paragraphs]
    for index, (predicted, true) in enumerate(zip(compute_changes(values), document.truth.changes)):
        require(
            predicted == true,
            f"Its values are {format_value(values)}, which gives a false "
            f"{'positive' if predicted else 'negative'} between paragraphs {index + 1} and "
            f"{index + 2}.",
        )


@register_check("1.3", wrong_answers={"task3_answer_count = 4**6": "renaming"})
def check_answer_counts(task2_answer_count: Any, task3_answer_count: Any) -> None:
    """Check the counts of binary sequences, and of partitions into at most four blocks."""
    require_number(
        "task2_answer_count",
        task2_answer_count,
        2**5,
        hint="Each boundary has two possible labels.",
        mistakes={2**6: "Six paragraphs have only five boundaries."},
    )
    require_number(
        "task3_answer_count",
        task3_answer_count,
        187,
        hint="Try `renumber_authors` on every sequence of six names, "
        "and count the distinct results.",
        mistakes={
            4**6: "That counts sequences of names, but renaming the authors makes no new answer.",
            203: "That allows five or six authors too.",
        },
    )
