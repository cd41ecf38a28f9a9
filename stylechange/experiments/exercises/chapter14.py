"""Checks for chapter 14, the ensemble."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from stylechange.experiments.exercises.checking import register_check, require_number

PERCENT = "That is a percentage. Give a fraction."


@register_check("14.1", wrong_answers={"expected_weight = 1": "right half of the time"})
def check_vote_weight(expected_weight: Any) -> None:
    """Check the weight of a perfect classifier among three that guess."""
    require_number(
        "expected_weight",
        expected_weight,
        0.4,
        tolerance=0.02,
        hint="Divide its accuracy by the sum of all four accuracies.",
        mistakes={
            1: "A classifier that guesses is right half of the time, so it gets a weight too.",
            0.25: "That is the weight in a plain mean. This vote weights by accuracy.",
            0.2: "That is the weight of a classifier that guesses.",
            2 / 3: "Its own accuracy belongs in the sum too, with those of all three others.",
        },
    )


@register_check(
    "14.2",
    wrong_answers={"accuracy_alone = 1": "threshold is 0.5", "accuracy_stacked = 0.5": "intercept"},
)
def check_miscalibrated_model(accuracy_alone: Any, accuracy_stacked: Any) -> None:
    """Check the accuracy of a model that ranks perfectly, before and after stacking."""
    require_number(
        "accuracy_alone",
        accuracy_alone,
        0.5,
        tolerance=0.005,
        hint="Which label does it predict for 0.4, and which for 0.1?",
        mistakes={1: "It ranks perfectly, but the threshold is 0.5.", 50: PERCENT},
    )
    require_number(
        "accuracy_stacked",
        accuracy_stacked,
        1,
        tolerance=0.005,
        hint="Try `fit_stack` and `predict_stack`, on a list of one array of shape (1000, 1).",
        mistakes={0.5: "The coefficient and the intercept can move the threshold.", 100: PERCENT},
    )


@register_check("14.3", wrong_answers={"in_sample_accuracy = held_out_accuracy": "`X_fit`"})
def check_forest_accuracies(
    in_sample_accuracy: Any,
    held_out_accuracy: Any,
    *,
    forest: RandomForestClassifier,
    X: tuple[np.ndarray, np.ndarray],
    y: tuple[np.ndarray, np.ndarray],
) -> None:
    """Check the accuracy of `forest` on the fitted and the held-out part of `X` and `y`."""
    in_sample, held_out = map(forest.score, X, y)
    require_number(
        "in_sample_accuracy",
        in_sample_accuracy,
        in_sample,
        tolerance=0.006,
        hint="Compare `forest.predict(X_fit)` with `y_fit`.",
        mistakes={
            held_out: "That is on the held-out quarter. Use `X_fit`.",
            100 * in_sample: PERCENT,
        },
    )
    require_number(
        "held_out_accuracy",
        held_out_accuracy,
        held_out,
        tolerance=0.006,
        hint="Compare `forest.predict(X_held_out)` with `y`.",
        mistakes={in_sample: "That is in sample. Use `X_held_out`.", 100 * held_out: PERCENT},
    )
