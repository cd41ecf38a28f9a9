"""Checks for chapter 26, known authors."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from stylechange.attribution.delta import compute_dispersion
from stylechange.experiments.exercises.checking import (
    register_check,
    require_choice,
    require_number,
    require_result,
)


@register_check(
    "26.1",
    wrong_answers={"compute_burrows_delta = lambda d, p: (p - d).mean(axis=1)": "absolute"},
)
def check_burrows_delta(compute_burrows_delta: Callable) -> None:
    """Check an example in which signed, summed and squared differences give other values."""
    document, profiles = [1.0, -1.0, 0.0], [[0.0, 1.0, 0.0], [1.0, -1.0, -1.5]]
    require_result(
        f"compute_burrows_delta(np.array({document}), np.array({profiles}))",
        compute_burrows_delta(np.array(document), np.array(profiles)),
        [1.0, 0.5],
        hint="Take the absolute differences, and then their mean over the words.",
    )


@register_check("26.2", wrong_answers={"senate_dispersion = weights[-1]": "original counts"})
def check_senate_dispersion(senate_dispersion: Any, *, known: np.ndarray) -> None:
    """Check the dispersion of the last column when the first three chunks each have 3."""
    steady, lengths = known.copy(), np.full(len(known), 300)
    steady[:3, -1] = 3
    require_number(
        "senate_dispersion",
        senate_dispersion,
        compute_dispersion(steady, lengths)[-1],
        tolerance=0.01,
        hint="Change a copy of `known`, and call `compute_dispersion` with lengths of 300.",
        mistakes={compute_dispersion(known, lengths)[-1]: "That is from the original counts."},
    )


@register_check("26.3", wrong_answers={"skeptic_posterior = posteriors['skeptic']": "prior of 1/3"})
def check_skeptic_posterior(skeptic_posterior: Any, *, scores: pd.Series) -> None:
    """Check Bayes' rule with a prior of 0.99 for an unknown author."""

    def compute_posterior(unknown_prior: float) -> float:
        joint = (1 - unknown_prior) / len(scores) * np.exp(scores.to_numpy())
        return joint[scores.index.get_loc("skeptic")] / (unknown_prior + joint.sum())

    require_number(
        "skeptic_posterior",
        skeptic_posterior,
        compute_posterior(0.99),
        tolerance=0.001,
        hint="Someone else has a prior of 0.99, and the known authors share the other 0.01.",
        mistakes={compute_posterior(1 / 3): "That is the posterior with the prior of 1/3."},
    )


@register_check("26.4", wrong_answers={"top_candidate = 'rambler'": "whose name is None"})
def check_top_candidate(top_candidate: Any, *, names: Sequence[str]) -> None:
    """Check that an unknown author comes first."""
    feedback = "The ranking also has a candidate whose name is None. Look at its first entry."
    require_choice("top_candidate", top_candidate, "someone else", dict.fromkeys(names, feedback))
