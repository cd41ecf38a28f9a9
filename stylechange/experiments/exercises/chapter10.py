"""Checks for chapter 10, the whole system."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.core.documents import Corpus, Labels
from stylechange.core.metrics import pan_scores
from stylechange.experiments.exercises.checking import (
    register_check,
    require,
    require_number,
    require_result,
)
from stylechange.pan.synthetic import build_corpus, sample_texts
from stylechange.strom2021.system import Strom2021


def _score_system(system: Strom2021, documents: Corpus) -> dict[str, float]:
    return pan_scores([document.truth for document in documents], system.predict(documents))


@register_check(
    "10.1",
    wrong_answers={
        "with_difference = with_role": "absolute difference",
        "task2_change = 0.5": "too high",
    },
)
def check_difference_view(
    with_difference: Any, task2_change: Any, *, before: Strom2021, documents: Corpus
) -> None:
    """Check a system that joins the role view by absolute difference, and its Task 2 change."""
    is_system = hasattr(with_difference, "ensembles")  # The chapter defines its own class.
    require(is_system, "`with_difference` must be a `Strom2021`.")
    views = with_difference.views
    require(
        views.keys() == before.views.keys(),
        f"Its views are {list(views)}; expected {list(before.views)}.",
    )
    require_result(
        "the role view's `pair` on [[1, 5]] and [[3, 2]]",
        views["role"].pair(np.array([[1, 5]]), np.array([[3, 2]])),
        [[2, 3]],
        hint="Give that `View` a `pair` function that returns the absolute difference.",
    )
    require(with_difference.ensembles, "Fit `with_difference` on `train`.")
    old, new = (
        _score_system(system, documents)["task2_score"] for system in (before, with_difference)
    )
    require_number(
        "task2_change",
        task2_change,
        new - old,
        tolerance=0.001,
        hint="Read it from `compare_systems(with_role, with_difference, held_out)`.",
    )


@register_check("10.2", wrong_answers={"gate_changes = lambda labels: labels.changes": "Task 1"})
def check_gating(gate_changes: Callable) -> None:
    """Check that only Task 1's prediction erases the changes."""
    for labels, expected in [
        (Labels(False, [1, 0, 1], [1, 1, 1, 1]), [0, 0, 0]),
        (Labels(True, [1, 0, 1], [1, 1, 1, 1]), [1, 0, 1]),
        (Labels(True, [0, 1], [1, 2, 2]), [0, 1]),
    ]:
        require_result(
            f"gate_changes({labels})",
            gate_changes(labels),
            expected,
            hint="Keep the changes if Task 1 predicts several authors. Otherwise set each to 0.",
        )


@register_check("10.3", wrong_answers={"unseen_score = 0.77": "too high"})
def check_unseen_score(unseen_score: Any, *, system: Strom2021) -> None:
    """Check the Task 2 macro-F1 of `system` on two authors that it was not fitted on."""
    texts = sample_texts()
    scores = _score_system(
        system, build_corpus({name: texts[name] for name in ["skeptic", "coach"]}, 40)
    )
    require_number(
        "unseen_score",
        unseen_score,
        scores["task2_score"],
        tolerance=0.006,
        hint="Use `build_corpus` with its default seed, and score `specialized` with `pan_scores`.",
    )
