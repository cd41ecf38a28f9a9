"""Checks for chapter 22, fine-tuning a transformer."""

from collections.abc import Callable
from typing import Any

from stylechange.experiments.exercises.checking import (
    register_check,
    require_choice,
    require_result,
)


@register_check("22.1", wrong_answers={"count_lora_parameters = lambda i, o, r: i * r": "both"})
def check_lora_parameter_count(count_lora_parameters: Callable) -> None:
    """Check the parameter count for a square layer and a rectangular one."""
    for arguments, expected in [((3, 3, 1), 6), ((10, 40, 2), 100)]:
        require_result(
            f"count_lora_parameters{arguments}",
            count_lora_parameters(*arguments),
            expected,
            hint="Count the entries of both A and B, and none of the frozen W.",
        )


@register_check("22.2", wrong_answers={"invisible_change = 'capitals'": "keeps capitals"})
def check_invisible_change(invisible_change: Any) -> None:
    """Check which change does not reach the bi-encoder's input."""
    mistakes = {
        "capitals": 'The tokeniser keeps capitals: tokenize "do not" and "do NOT".',
        "apostrophe": 'The tokens differ: tokenize "I don\'t" and "I dont".',
    }
    require_choice("invisible_change", invisible_change, "middle word", mistakes)


@register_check("22.3", wrong_answers={"vanishing_loss = 'both'": "equation for p"})
def check_vanishing_loss(vanishing_loss: Any) -> None:
    """Check which loss depends on the scorer."""
    explanation = "Does the scorer's logit occur in the equation for p?"
    mistakes = dict.fromkeys(("standalone", "both"), explanation)
    require_choice("vanishing_loss", vanishing_loss, "residual", mistakes)
