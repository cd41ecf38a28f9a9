"""The tables of `joint.json` and `editions.json`, whose contents are called `results` here."""

from collections.abc import Mapping, Sequence
from typing import Any

from stylechange.core.documents import Labels
from stylechange.core.metrics import bootstrap_difference, compute_macro_f1, count_task_confusions
from stylechange.experiments.joint.published import LATER_SCORES, PAN21_ENTRANTS
from stylechange.experiments.publishing import Table, format_macro_f1, load_results
from stylechange.pan.editions import LEVELS

Results = Mapping[str, Any]
TASKS = {"task1": "Task 1", "task2": "Task 2", "task3": "Task 3"}


def _load_reproduction_row(results: Results, name: str) -> dict[str, Results]:
    """Return a row `name` for Strøm's full ensemble, or none unless `results` is a full run.

    That ensemble takes hours to fit, so its scores are read from the committed reproduction.
    """
    if results["profile"] != "full":
        return {}
    table2 = load_results("results")["table2"]
    return {name: {task: table2[task]["ensemble"] for task in TASKS}}


def build_leaderboard_table(results: Results) -> Table:
    """Tabulate the bundled models, our reproduction of Strøm and the five entrants."""
    models = {name: results["systems"][name] for name in reversed(results["evaluated"])}
    rows = []
    for name, scores in (models | _load_reproduction_row(results, "Strøm, reproduced")).items():
        cells = {heading: format_macro_f1(scores[task]) for task, heading in TASKS.items()}
        rows.append({"System": name, "Scored on": "validation"} | cells)
    for name, entry in PAN21_ENTRANTS.items():
        cells = {TASKS[task]: f"{entry[task]:.3f}" if task in entry else "none" for task in TASKS}
        rows.append({"System": name, "Scored on": "test"} | cells)
    caption = "PAN 2021 macro-F1: our validation scores, with 95% intervals, and the five entrants'"
    return Table(rows, f"{caption} test scores. {results['label']}")


def _format_difference(scores: Results) -> str:
    """Format a paired difference and its interval."""
    low, high = scores["difference_interval"]
    return f"{scores['difference']:+.3f}; {low:+.3f} to {high:+.3f}"


def _format_gain(scores: Results) -> str:
    """Format a macro-F1, with its paired difference unless the predictions equal the baseline's."""
    low, high = scores.get("difference_interval", (0, 0))
    if low == high == 0:
        return f"{scores['macro_f1']:.3f}"
    return f"{scores['macro_f1']:.3f} ({_format_difference(scores)})"


def _build_gain_rows(heading: str, systems: Results) -> list[dict[str, str]]:
    return [
        {heading: name} | {TASKS[task]: _format_gain(scores[task]) for task in TASKS}
        for name, scores in systems.items()
    ]


def build_gains_table(truth: Sequence[Labels], systems: Mapping[str, Sequence[Labels]]) -> Table:
    """Tabulate the macro-F1 of each of `systems`, and its paired gain over the previous row."""
    steps: dict[str, dict[str, Any]] = {name: {} for name in systems}
    for task in TASKS:
        counts = [count_task_confusions(task, truth, labels) for labels in systems.values()]
        for name, current, previous in zip(systems, counts, [counts[0], *counts]):
            gain = bootstrap_difference(current, previous, resamples=500)
            steps[name][task] = {"macro_f1": float(compute_macro_f1(current.sum(axis=0)))} | gain
    caption = "with the gain over the row above and its paired 95% interval."
    return Table(
        _build_gain_rows("System", steps), f"Macro-F1 on {len(truth):,} documents, {caption}"
    )


def get_ablation_steps(results: Results) -> dict[str, Results]:
    """Return the scores of each ablation step, from the paper's system to ours."""
    return _load_reproduction_row(results, "The paper's ensemble") | results["ablation"]


def build_ablation_table(results: Results, only: Sequence[str] = ()) -> Table:
    """Tabulate the gain of every ablation step, or of the steps named in `only`."""
    steps = {name: results["ablation"][name] for name in only} or get_ablation_steps(results)
    caption = "Validation macro-F1, with the gain over the step before and its paired 95% interval."
    return Table(_build_gain_rows("Step", steps), f"{caption} {results['label']}")


def build_variants_table(results: Results) -> Table:
    """Tabulate the effects of consistent labels and of whitespace normalization."""
    caption = (
        "Validation macro-F1, with the change from the bundled model and its paired 95% interval."
    )
    return Table(_build_gain_rows("Variant", results["variants"]), f"{caption} {results['label']}")


def build_calibration_table(results: Results) -> Table:
    """Tabulate each model's expected calibration error."""
    rows = [
        {"Model": name} | {unit.title(): f"{curve['error']:.3f}" for unit, curve in curves.items()}
        for name, curves in results["calibration"].items()
    ]
    caption = "Expected calibration error on the validation split, over ten bins of equal width."
    return Table(rows, f"{caption} {results['label']}")


def build_cost_table(results: Results) -> Table:
    """Tabulate the training time and peak memory."""
    cost = results["timings"]["training joint"]
    row = {
        "Minutes": f"{cost['seconds'] / 60:.1f}",
        "Peak GB": f"{cost['peak_gb']:.1f}",
        "Fits not in the cache": f"{results['fits_computed']} of {results['fits_needed']}",
    }
    caption = f"Training joint from raw text, on {results['cores']} cores."
    return Table([row], f"{caption} {results['label']}")


def _get_sort_key(row: Results) -> tuple[int, int, str]:
    return row["year"], LEVELS.index(row["level"]) if row["year"] else 0, row["system"]


def build_editions_table(results: Results) -> Table:
    """Tabulate our scores at every year and level, beside the best published one."""
    rows = [
        {
            "Edition": f"{row['year']} {row['level']}" if row["year"] else row["level"],
            "System": row["system"],
            "Validation": format_macro_f1(row["all"]),
            "Gain over joint": _format_difference(row["gain"]) if "gain" in row else "",
            "Unrepeated boundaries": format_macro_f1(row["unrepeated"]),
            "Their share": f"{row['unrepeated_share']:.0%}",
            "Best published, on test": LATER_SCORES.get(row["year"], {}).get(row["level"], "none"),
        }
        for row in sorted(results["runs"], key=_get_sort_key)
    ]
    caption = (
        "Macro-F1 with 95% intervals. A shared network has shortened training, on all three levels."
        " The published scores are not all one team's."
    )
    return Table(rows, f"{caption} {results['label']}")


def build_control_table(results: Results) -> Table:
    """Tabulate the cross-encoder beside the bi-encoder that is its control."""
    rows = [
        {
            "Network": name,
            "Alone": _format_gain(scores),
            "In joint-neural": _format_gain(results["control"]["system"][name]),
        }
        for name, scores in results["control"].get("network", {}).items()
    ]
    caption = (
        "Macro-F1 on the validation split of PAN 2024 hard, with the gain over the row above and"
        " its paired 95% interval. One training run each."
    )
    return Table(rows, f"{caption} {results['label']}")


def build_layouts_table(results: Results) -> Table:
    """Tabulate the cross-encoder's input layouts, each against the first."""
    layouts = results["layouts"]
    rows = [{"Input": name, "Macro-F1": _format_gain(row)} for name, row in layouts.items()]
    caption = (
        "The network alone, on held-out training documents of PAN 2025, with the difference from"
        " pairs and its paired 95% interval. One short training run each."
    )
    return Table(rows, f"{caption} {results['label']}")
