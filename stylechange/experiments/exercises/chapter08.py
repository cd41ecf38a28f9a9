"""Checks for chapter 8, stacking."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from stylechange.experiments.course_data import PrecomputedCorpus
from stylechange.experiments.exercises.checking import register_check, require_number
from stylechange.strom2021.stacking import StackingEnsemble


@register_check(
    "8.1",
    wrong_answers={
        "mean_log_loss = np.mean([log_loss(y_new, Z_new[name]) for name in "
        "Z_new])": "mean of the six losses"
    },
)
def check_log_losses(
    mean_log_loss: Any,
    stacked_log_loss: Any,
    *,
    ensemble: StackingEnsemble,
    Z: pd.DataFrame,
    y: np.ndarray,
) -> None:
    """Check the validation log loss of the columns' mean, and of the meta-learner."""
    hint = "Give `log_loss` the labels `y_new`, and probabilities that are not rounded to 0 or 1."
    mean_of_losses = np.mean([log_loss(y, Z[name]) for name in Z])
    require_number(
        "mean_log_loss",
        mean_log_loss,
        log_loss(y, Z.mean(axis=1)),
        tolerance=0.005,
        hint=hint,
        mistakes={
            mean_of_losses: "That is the mean of the six losses. Average the probabilities first."
        },
    )
    expected = log_loss(y, ensemble.meta_.predict_proba(Z.to_numpy()))
    require_number("stacked_log_loss", stacked_log_loss, expected, tolerance=0.005, hint=hint)


@register_check("8.2", wrong_answers={"noise_weight = 1 / 7": "plain mean"})
def check_noise_weight(
    noise_weight: Any, *, Z: pd.DataFrame, noise: np.ndarray, y: np.ndarray
) -> None:
    """Check the meta-learner's coefficient for a column of `noise`."""
    expected = LogisticRegression().fit(np.column_stack([Z, noise]), y).coef_[0, -1]
    require_number(
        "noise_weight",
        noise_weight,
        expected,
        tolerance=0.01,
        hint="Fit a new `LogisticRegression` on all seven columns, and read its `coef_`.",
        mistakes={
            1 / 7: "That would be its weight in a plain mean. The meta-learner learns the weights."
        },
    )


@register_check("8.3", wrong_answers={"leaked_fraction = 0.75": "two paragraphs"})
def check_leaked_fraction(leaked_fraction: Any, *, dataset: PrecomputedCorpus) -> None:
    """Check the expected fraction of held-out adjacent pairs that overlap a training pair."""
    indices = [np.arange(len(document.truth.changes)) for document in dataset.train]
    overlap_counts = np.concatenate([(index > 0) * 1 + (index < index.max()) for index in indices])
    require_number(
        "leaked_fraction",
        leaked_fraction,
        np.mean(1 - 0.25**overlap_counts),
        tolerance=0.04,
        hint="Hold out a random quarter of the pairs. One leaks if either paragraph is in another.",
        mistakes={0.75: "That counts one overlapping pair, but a pair has two paragraphs."},
    )
