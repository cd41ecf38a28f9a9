"""Checks for chapter 4, text features."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from stylechange.experiments.exercises.checking import (
    register_check,
    require,
    require_number,
    require_result,
)


@register_check(
    "4.1",
    wrong_answers={
        "compute_word_rate = lambda paragraph, word: "
        "paragraph.split().count(word) / len(paragraph.split())": "punctuation marks"
    },
)
def check_word_rate(compute_word_rate: Callable) -> None:
    """Check rates per token, on texts that splitting at spaces and substring counts get wrong."""
    for paragraph, word, expected in [
        ("I like it.", "it", 1 / 4),
        ("I like it. I like it.", "it", 1 / 4),
        ("Then the weather changed.", "the", 1 / 5),
        ("I don't know.", "of", 0),
    ]:
        require_result(
            f"compute_word_rate({paragraph!r}, {word!r})",
            compute_word_rate(paragraph, word),
            expected,
            hint="Count the tokens of `tag_sentences`, which include the punctuation marks.",
        )


@register_check("4.2", wrong_answers={"curly_contraction_count = 2": "straight apostrophes"})
def check_curly_contractions(curly_contraction_count: Any) -> None:
    """Check the count of contractions in `casual`, once its apostrophes are curly."""
    require_number(
        "curly_contraction_count",
        curly_contraction_count,
        0,
        hint="Replace the apostrophes, and call `count_features`.",
        mistakes={2: "That is the count with straight apostrophes. How does the list spell them?"},
    )


@register_check(
    "4.3",
    wrong_answers={
        "favourite_word = 'of'": "more often",
        "frequency_ratio = 1 / frequency_ratio": "upside down",
    },
)
def check_favourite_word(favourite_word: Any, frequency_ratio: Any, *, means: pd.DataFrame) -> None:
    """Check the storyteller's most frequent function word, and its ratio to the terse author's."""
    word_means = means.filter(like="word: ", axis=0)
    row = f"word: {str(favourite_word).removeprefix('word: ')}"
    require(
        row in word_means.index, f"`means` has no row {row!r}. Give a function word, as a string."
    )
    require(
        row == word_means["storyteller"].idxmax(),
        f"The storyteller uses another function word more often than {favourite_word!r}.",
    )
    expected = float(word_means.at[row, "storyteller"] / word_means.at[row, "terse"])
    require_number(
        "frequency_ratio",
        frequency_ratio,
        expected,
        tolerance=0.1,
        hint="Divide the storyteller's mean by the terse author's.",
        mistakes={1 / expected: "The ratio is upside down."},
    )
