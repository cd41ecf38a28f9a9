"""Checks for chapter 23, the cross-encoder."""

from typing import Any

from stylechange.experiments.exercises.checking import (
    register_check,
    require_choice,
    require_number,
)
from stylechange.joint.cross_encoder import generate_windows, join_paragraphs

PARAGRAPH_COUNT, TOKEN_COUNT = 30, 60


@register_check(
    "23.1",
    wrong_answers={
        "pair_token_count = 3600": "one boundary fewer",
        "window_token_count = 1800": "overlap",
    },
)
def check_token_counts(pair_token_count: Any, window_token_count: Any) -> None:
    """Check the number of tokens that each layout reads."""
    total = PARAGRAPH_COUNT * TOKEN_COUNT
    require_number(
        "pair_token_count",
        pair_token_count,
        2 * (total - TOKEN_COUNT),
        hint="Each boundary is one input of two paragraphs.",
        mistakes={2 * total: "A document has one boundary fewer than it has paragraphs."},
    )
    windows = generate_windows([[0] * TOKEN_COUNT] * PARAGRAPH_COUNT, stride=64, context=0)
    require_number(
        "window_token_count",
        window_token_count,
        sum(len(join_paragraphs(window)) for window in windows),
        hint="Add up the lengths of the paragraphs of every window.",
        mistakes={total: "The document does not fit in one window, and windows overlap."},
    )


@register_check("23.2", wrong_answers={"is_symmetric = True": "reversed"})
def check_symmetry(is_symmetric: Any) -> None:
    """Check whether the logits depend on the order of the paragraphs."""
    mistakes = {True: "Score `continuation` and its reversed copy, and compare the logits."}
    require_choice("is_symmetric", is_symmetric, False, mistakes)
