"""Checks for chapter 7, classifiers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_choice,
    require_number,
    require_result,
)


@register_check("7.1", wrong_answers={"probability_change = 'higher'": "above zero"})
def check_naive_bayes_scaling(probability_change: Any) -> None:
    """Check the effect of multiplying every feature by ten on Bernoulli naive Bayes."""
    explanation = "It only asks which features are above zero. Try it on `10 * X_val`."
    require_choice(
        "probability_change",
        probability_change,
        "unchanged",
        dict.fromkeys(["higher", "lower"], explanation),
    )


@register_check(
    "7.2",
    wrong_answers={
        "forest_fraction = 1 - forest_fraction": "several authors",
        "hyperparameter = 'num_leaves'": "rarer label",
    },
)
def check_single_author_fractions(
    forest_fraction: Any,
    lightgbm_fraction: Any,
    hyperparameter: Any,
    *,
    models: Mapping[str, BaseEstimator],
    X: np.ndarray,
) -> None:
    """Check how often two classifiers predict label 0, and the hyperparameter that explains it."""
    for name, actual, model in [
        ("forest_fraction", forest_fraction, models["Random forest"]),
        ("lightgbm_fraction", lightgbm_fraction, models["LightGBM"]),
    ]:
        expected = np.mean(model.predict(X) == 0)
        require_number(
            name,
            actual,
            expected,
            tolerance=0.006,
            hint="Predict `X_val`, and take the fraction of the predictions that are 0.",
            mistakes={1 - expected: "That is how often it predicts several authors."},
        )
    require(
        hyperparameter == "is_unbalance",
        f"`hyperparameter` is {format_value(hyperparameter)}. "
        "Which key of `settings` favours the rarer label?",
    )


@register_check("7.3", wrong_answers={"tree_changes = True": "threshold"})
def check_rescaling(tree_changes: Any, knn_changes: Any) -> None:
    """Check which classifier depends on a feature's unit."""
    require_choice(
        "tree_changes",
        tree_changes,
        False,
        {True: "A tree compares one feature with a threshold. What happens to that threshold?"},
    )
    require_choice(
        "knn_changes",
        knn_changes,
        True,
        {False: "A distance adds up all the columns. What if one is a thousand times larger?"},
    )


@register_check(
    "7.4",
    wrong_answers={
        "find_best_round = lambda losses, stopping_rounds: np.argmin(losses)": "never seen"
    },
)
def check_early_stopping(find_best_round: Callable) -> None:
    """Check early stopping on curves whose global minimum comes after a plateau."""
    for losses, stopping_rounds, expected in [
        ([0.7, 0.5, 0.6, 0.6, 0.4], 2, 1),
        ([0.7, 0.5, 0.6, 0.6, 0.4], 3, 4),
        ([0.7, 0.8, 0.6, 0.7, 0.5, 0.6], 2, 4),
        ([0.5, 0.7, 0.6, 0.4], 2, 0),
    ]:
        require_result(
            f"find_best_round({losses}, {stopping_rounds})",
            find_best_round(losses, stopping_rounds),
            expected,
            hint="Stop once `stopping_rounds` rounds in a row fail to beat the best loss so "
            "far. Later losses are never seen.",
        )
