"""Checks for chapter 25, your own documents."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.experiments.exercises.checking import (
    register_check,
    require_choice,
    require_number,
    require_result,
)
from stylechange.pooled.network import compute_sigmoid
from stylechange.pooled.spans import Spans, compute_posterior


@register_check(
    "25.1", wrong_answers={"count_segmentations = lambda n: 2 ** (n - 1) - 1": "has a role"}
)
def check_segmentation_count(count_segmentations: Callable) -> None:
    """Check the count against the partition function of a lattice whose scores are all 0."""
    for length in (2, 3, 4, 7, 12):
        start, stop = np.triu_indices(length + 1, 1)
        is_part = stop - start < length
        spans = Spans(start[is_part], stop[is_part], np.zeros(is_part.sum(), int), np.r_[length])
        (log_count,), _ = compute_posterior(spans, np.zeros((is_part.sum(), 2)))
        require_result(
            f"count_segmentations({length})",
            count_segmentations(length),
            round(np.exp(log_count)),
            hint="There are two segments or more, each has a role, and no two primary ones meet.",
        )


@register_check("25.2", wrong_answers={"precision = 0.5": "recall"})
def check_precision(precision: Any) -> None:
    """Check the precision at a base rate of 2%, a recall of 50% and 5% false positives."""
    require_number(
        "precision",
        precision,
        0.02 * 0.5 / (0.02 * 0.5 + 0.98 * 0.05),
        tolerance=0.01,
        hint="Count the true and the false positives among 1,000 essays, and give a fraction.",
        mistakes={
            0.5: "That is the recall: the fraction of mixed essays that are flagged.",
            0.95: "That is the fraction of one-author essays that are not flagged.",
        },
    )


@register_check(
    "25.3",
    wrong_answers={
        "lowered_probability = lowered_log_odds": "log odds",
        "best_path_changes = True": "decode_viterbi_segments",
    },
)
def check_lowered_scores(
    lowered_probability: Any, best_path_changes: Any, *, spans: Spans, scores: np.ndarray
) -> None:
    """Check the posterior of the toy example with every secondary score lowered by 3."""
    (log_odds,), _ = compute_posterior(spans, scores - [0, 3])
    require_number(
        "lowered_probability",
        lowered_probability,
        float(compute_sigmoid(log_odds)),
        tolerance=0.006,
        hint="Subtract 3 from the secondary column only, and compute Z / (1 + Z).",
        mistakes={log_odds: "That is the log odds, log Z. Convert it to a probability."},
    )
    mistakes = {True: "Compare `decode_viterbi_segments` before and after."}
    require_choice("best_path_changes", best_path_changes, False, mistakes)


@register_check("25.4", wrong_answers={"posterior_probability = 20 / 21": "even prior odds"})
def check_posterior_probability(posterior_probability: Any) -> None:
    """Check Bayes' rule for prior odds of 1 to 9 and a likelihood ratio of 20."""
    require_number(
        "posterior_probability",
        posterior_probability,
        20 / 29,
        tolerance=0.006,
        hint="Multiply the prior odds by the likelihood ratio, and convert to a probability.",
        mistakes={
            20 / 21: "That supposes even prior odds.",
            20 / 9: "Those are the posterior odds. Convert them to a probability.",
            2 / 3: "A probability of 1 in 10 is odds of 1 to 9.",
        },
    )
