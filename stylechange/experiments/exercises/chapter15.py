"""Checks for chapter 15, the networks."""

from typing import Any

import torch

from stylechange.core.documents import Document
from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_number,
)
from stylechange.zlatkova2018.networks import KERNEL_SIZE
from stylechange.zlatkova2018.readers import tokenize_document

ORIGINAL_TEXT = "Well, it works."


@register_check("15.1", wrong_answers={"leaked_accuracy = 1.0": "copies alone"})
def check_leaked_accuracy(
    leaked_accuracy: Any, *, network: torch.nn.Module, X: torch.Tensor, y: torch.Tensor
) -> None:
    """Check the accuracy of `network` on `X`, half of which it was trained on."""
    is_tensor = isinstance(leaked_accuracy, torch.Tensor)
    require(not is_tensor, "`leaked_accuracy` is a tensor. Convert it with `.item()`.")
    expected = ((network(X) > 0) == y).float().mean().item()
    require_number(
        "leaked_accuracy",
        leaked_accuracy,
        expected,
        tolerance=0.01,
        hint="The network returns logits, so it predicts several authors above 0, and not 0.5.",
        mistakes={
            1: "That is its accuracy on the copies alone.",
            0.5: "It has memorised the copies, so it does better than guessing.",
            100 * expected: "That is a percentage. Give a fraction.",
        },
    )


@register_check(
    "15.2",
    wrong_answers={
        "indistinguishable_text = 'IT WORKS WELL!'": "networks read",
        "indistinguishable_text = 'WELL, IT WORKS.'": "punctuation",
    },
)
def check_indistinguishable_text(indistinguishable_text: Any) -> None:
    """Check for the tokens of `ORIGINAL_TEXT`, with other capitals and punctuation."""
    require(
        isinstance(indistinguishable_text, str),
        f"`indistinguishable_text` must be a string; got {format_value(indistinguishable_text)}.",
    )
    texts = indistinguishable_text, ORIGINAL_TEXT
    actual, expected = (tokenize_document(Document("1", [text])) for text in texts)
    require(
        actual == expected, f"The networks read yours as {actual}, and the first as {expected}."
    )
    letters = {"".join(filter(str.isalpha, text)) for text in texts}
    require(len(letters) == 2, "The capitals are the same as in the first text. Change them too.")
    marks = {"".join(c for c in text if not c.isalpha() and not c.isspace()) for text in texts}
    require(len(marks) == 2, "The punctuation is the same as in the first text. Change it too.")


@register_check("15.3", wrong_answers={"min_padding = 11": "not the shortest"})
def check_min_padding(min_padding: Any) -> None:
    """Check the shortest padding that no filter can span."""
    require_number(
        "min_padding",
        min_padding,
        KERNEL_SIZE - 1,
        hint="No filter of `KERNEL_SIZE` tokens may cover a word of each passage.",
        mistakes={
            KERNEL_SIZE: "That is enough, but it is not the shortest.",
            KERNEL_SIZE - 2: "A filter can still cover A's last word, the run and B's first word.",
            0: "A filter that covers the boundary sees other words when the order changes.",
        },
    )
