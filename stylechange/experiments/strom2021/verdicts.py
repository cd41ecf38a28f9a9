"""Deciding whether a claim holds, from the paired difference between two systems.

A claim expects the first system to gain `"some"` macro-F1 over the second, `"none"`, or about a
given amount. Its verdict depends on where the 95% interval of the difference lies. An interval
that merely includes 0 doesn't show that there is no gain, so many outcomes are "unclear".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stylechange.core.metrics import bootstrap_difference
from stylechange.experiments.strom2021.published import NAMES

NEGLIGIBLE_GAIN = 0.01  # A gain below this counts as none.
ROUNDING_TOLERANCE = 0.005  # The paper gives its amounts to two decimals.


def classify_interval(low: float, high: float, expected: str | float) -> str:
    """Classify a claim as "holds", "fails" or "unclear" from its confidence interval.

    Args:
        low: The lower end of the interval of the gain.
        high: Its upper end.
        expected: "some", "none", or the amount that was claimed.
    """
    if expected == "some":
        holds, fails = low > 0, high <= 0
    elif expected == "none":
        holds, fails = high < NEGLIGIBLE_GAIN, low > NEGLIGIBLE_GAIN
    else:
        fails = (
            low > float(expected) + ROUNDING_TOLERANCE
            or high < float(expected) - ROUNDING_TOLERANCE
        )
        holds = low > 0 and not fails
    if holds:
        return "holds"
    return "fails" if fails else "unclear"


@dataclass(frozen=True)
class Claim:
    """A statement about two systems, with their confusion counts on each validation document.

    Attributes:
        text: The statement.
        task: The task that both are scored on.
        first: The counts of the system that might gain.
        second: The counts of the one that it is compared with.
        models: Which fitted models stand behind the counts, in a few words.
        section: Where the paper says so, or None for a question of our own.
        expected: The gain that the statement expects: "some", "none", or an amount.
        can_fail: False if our first system is weaker than the paper's, so that a smaller gain
            would not refute the claim.
    """

    text: str
    task: str
    first: np.ndarray
    second: np.ndarray
    models: str
    section: str | None = None
    expected: str | float = "some"
    can_fail: bool = True


def build_claim_entry(claim: Claim, topic: str, run: dict[str, Any]) -> dict[str, Any]:
    """Build the entry of `claim` in `claims.json`.

    `run` has the experiment's `profile` and `label`. Only a full run gives a verdict, since a
    difference on a tenth of the documents can have the opposite sign.
    """
    gain = bootstrap_difference(claim.first, claim.second)
    low, high = gain["difference_interval"]
    outcome = classify_interval(low, high, claim.expected)
    if outcome == "fails" and not claim.can_fail:
        outcome = "unclear"
    return {
        "claim": claim.text,
        "task": NAMES[claim.task],
        "topic": topic,
        "source": "paper" if claim.section else "ours",
        "section": claim.section,
        "expected": claim.expected,
        "models": claim.models,
        "run": f"{run['label']} One seed.",
        "difference": gain["difference"],
        "interval": [low, high],
        "verdict": outcome if run["profile"] == "full" else None,
        "by_seed": [gain["difference"]],
    }
