"""Checks for chapter 24, the leaderboard."""

from collections.abc import Callable
from typing import Any

from stylechange.experiments.exercises.checking import (
    register_check,
    require_choice,
    require_result,
)


@register_check(
    "24.1",
    wrong_answers={
        "find_best_step = lambda s, t: max(s, key=lambda k: s[k][t]['macro_f1'])": "cumulative"
    },
)
def check_best_step(find_best_step: Callable) -> None:
    """Check an ablation in which the step with the largest gain depends on the task."""
    gains = {"first": (0.05, 0.01), "second": (0.01, 0.04), "third": (0.02, 0.02)}
    tasks, totals, steps = ("task1", "task2"), [0.7, 0.7], {}
    for name, differences in gains.items():
        totals = [total + difference for total, difference in zip(totals, differences)]
        steps[name] = {
            task: {"macro_f1": total, "difference": difference}
            for task, total, difference in zip(tasks, totals, differences)
        }
    for task, expected in zip(tasks, ("first", "second")):
        require_result(
            f"On a small ablation, find_best_step(steps, {task!r})",
            find_best_step(steps, task),
            expected,
            hint='Compare each step\'s "difference": its "macro_f1" is cumulative.',
        )


@register_check("24.2", wrong_answers={"most_inflated = '2025 hard'": "loses"})
def check_most_inflated_level(most_inflated: Any, *, editions: dict[str, Any]) -> None:
    """Check the level at which `joint` loses the most on unrepeated boundaries."""
    losses = {
        f"{row['year']} {row['level']}": row["all"]["macro_f1"] - row["unrepeated"]["macro_f1"]
        for row in editions["runs"]
        if row["system"] == "joint"
    }
    expected = max(losses, key=losses.__getitem__)
    mistakes = {
        level: f"That level loses {loss:.3f} on unrepeated boundaries, and another loses more."
        for level, loss in losses.items()
        if level != expected
    }
    require_choice("most_inflated", most_inflated, expected, mistakes)
