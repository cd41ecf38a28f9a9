"""Checks for chapter 13, features of a whole document."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.experiments.exercises.checking import (
    register_check,
    require_choice,
    require_number,
)
from stylechange.zlatkova2018.windows import compute_ranges, split_windows


@register_check("13.1", wrong_answers={"range_middle_ninth = 1 / 9": "whole document"})
def check_insertion_ranges(range_last_third: Any, range_middle_ninth: Any) -> None:
    """Check the range of an indicator feature for a long and a short insertion."""
    whole_document = "That is the mean over the whole document. A window is a third as long."
    require_number(
        "range_last_third",
        range_last_third,
        1,
        tolerance=0.01,
        hint="Compare the first window with the last.",
        mistakes={1 / 3: whole_document},
    )
    require_number(
        "range_middle_ninth",
        range_middle_ninth,
        1 / 3,
        tolerance=0.01,
        hint="What fraction of one window can the ninth fill?",
        mistakes={1 / 9: whole_document, 1: "No window lies wholly inside the ninth."},
    )


@register_check(
    "13.2",
    wrong_answers={
        "simulate_mean_range = lambda n, f=simulate_mean_range: f(n) * n / 3": "commas per window",
        "simulate_mean_range = lambda n: 0.1": "mean rate",
    },
)
def check_simulated_range(simulate_mean_range: Callable) -> None:
    """Check the simulated range against a larger simulation, within its sampling variance."""
    for word_count in (1800, 180):
        actual = simulate_mean_range(word_count)
        has_comma = np.random.default_rng(0).random((word_count, 1000)) < 0.1
        rates = [has_comma[window].mean(axis=0) for window in split_windows(word_count)]
        expected = compute_ranges(rates).mean()
        call = f"simulate_mean_range({word_count})"
        require_number(
            call,
            actual,
            0.5,
            tolerance=0.5,
            hint="A rate is at most 1. Divide the commas per window by the window's word count.",
        )
        require_number(
            call,
            actual,
            expected,
            tolerance=0.12 * expected,  # About five standard errors of 300 documents.
            hint="Take each document's maximum minus minimum over `split_windows`, then the mean.",
            mistakes={0.1: "That is the mean rate, and not its range.", 0: "The windows differ."},
        )


@register_check(
    "13.3",
    wrong_answers={
        "compute_length_range = lambda paragraphs: 4": "each word",
        "hidden_order = 'consecutive'": "one author alone",
    },
)
def check_length_range(compute_length_range: Callable, hidden_order: Any) -> None:
    """Check a document on which windows, segments and paragraphs give different ranges."""
    # Windows hold 30 words, so one covers all 20 long words, and no segment covers more than 10.
    paragraphs = [" ".join([word] * count) for word, count in [("a", 20), ("bbbbb", 20), ("a", 50)]]
    require_number(
        "compute_length_range(paragraphs)",
        compute_length_range(paragraphs),
        4 * 20 / 30,
        tolerance=0.01,
        hint="The test has 20 words of one letter, 20 of five and 50 of one. Join the paragraphs "
        "with spaces, and pass the word count to `split_windows`.",
        mistakes={
            4: "That is the range over each word or paragraph. Average within each window first.",
            4 * 10 / 30: "That is the range over the three segments. Use the windows.",
            0: "There was only one window. Pass `split_windows` the count of words.",
        },
    )
    require_choice(
        "hidden_order",
        hidden_order,
        "alternating",
        {"consecutive": "That order has windows by one author alone, so its range is wide."},
    )
