"""Checks for chapter 17, the twenty points."""

from typing import Any

from stylechange.experiments.exercises.checking import register_check, require_number
from stylechange.experiments.zlatkova2018.tables import Results


@register_check("17.1", wrong_answers={"difference_with_every_word = 0.09": "sign"})
def check_weight_differences(difference_without_norm: Any, difference_with_every_word: Any) -> None:
    """Check the weight of "the" in the first toy document, less that in a reused one."""
    unchanged = {0.52: "That is with both steps. Pass the option to `compute_tfidf`."}
    require_number(
        "difference_without_norm",
        difference_without_norm,
        0,
        tolerance=0.015,
        hint='Subtract row 1 from row 0, in the column "the".',
        mistakes=unchanged | {1: "That is one weight. Give the difference of two."},
    )
    require_number(
        "difference_with_every_word",
        difference_with_every_word,
        -0.09,
        tolerance=0.015,
        hint='Subtract row 1 from row 0, in the column "the".',
        mistakes=unchanged
        | {
            0.09: "The sign is wrong: subtract the reused document's weight from the first's.",
            0: "Keep the normalisation for this one.",
        },
    )


@register_check("17.2", wrong_answers={"majority_accuracy = 0.5": "no longer balanced"})
def check_majority_accuracy(majority_accuracy: Any, *, results: Results) -> None:
    """Check the majority class's accuracy on the documents without reuse."""
    counts = [row["documents"] for row in results["alarms"] if row["band"] == "none"]
    expected = max(counts) / sum(counts)
    require_number(
        "majority_accuracy",
        majority_accuracy,
        expected,
        tolerance=0.006,
        hint='Two rows have the band "none". Divide the larger "documents" by their sum.',
        mistakes={
            0.5: "The documents that remain are no longer balanced.",
            1 - expected: "That is the minority class.",
        },
    )


@register_check("17.3", wrong_answers={"points_from_reuse = 6.8": "control"})
def check_reuse_effect(points_from_reuse: Any, *, results: Results) -> None:
    """Check LightGBM's accuracy with reuse, less that of the control, in percentage points."""
    doses = {
        (row["reuse"], row["copies"]): row for row in results["dose"] if row["row"] == "lightgbm"
    }
    untreated, control, reused = (
        100 * doses[key]["train"]["accuracy"] for key in [(0, True), (0.5, False), (0.5, True)]
    )
    require_number(
        "points_from_reuse",
        points_from_reuse,
        reused - control,
        tolerance=0.15,
        hint="Compare two of LightGBM's rows at 50%, in the column for the training vocabulary.",
        mistakes={
            reused - untreated: "Part of that comes without any reuse. Compare with the control.",
            control - untreated: "That is what the control gains, without any reuse.",
            (reused - control) / 100: "That is a fraction. Give percentage points.",
            100 * doses[0.5, True]["difference"]: "That is the gain from the leaky vocabulary.",
        },
    )
