"""The tables of `make reproduce`, each made from the contents of `results.json`.

Every score of ours stands beside the paper's, and every caption ends with the label of the run.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stylechange.experiments.publishing import Table, format_macro_f1, publish_table
from stylechange.experiments.strom2021.costs import TIMED_SENTENCE_FRACTION
from stylechange.experiments.strom2021.published import NAMES, TABLE1, TABLE2, TABLE3

Results = Mapping[str, Any]

MEASURES = {"macro_f1": "Macro-F1", "accuracy": "Accuracy"}
STAGES = {
    "embeddings": "Embeddings",
    "text": "Text features",
    "fit": "Fitting",
    "validation": "Validation probabilities",
    "save": "Saving the model",
    "submission": "predict and evaluate",
}


def _format_score_cells(
    scores: Results, published: float, measure: str = "macro_f1"
) -> dict[str, str]:
    """Format three cells: our score, its confidence interval, and the paper's score."""
    heading = MEASURES[measure]
    low, high = scores[f"{measure}_interval"]
    return {
        heading: f"{scores[measure]:.4f}",
        f"{heading}, 95% interval": f"{low:.4f} to {high:.4f}",
        f"{heading}, paper": f"{published:.4f}",
    }


def build_table1(results: Results) -> Table:
    """Tabulate the fitted base classifiers beside the paper's list."""
    rows = []
    for task, columns in results["table1"].items():
        for view, published in TABLE1[task].items():
            fitted = [column["classifier"] for column in columns if column["view"] == view]
            rows.append(
                {
                    "Task": NAMES[task],
                    "View": view,
                    "Ours": ", ".join(fitted),
                    "Paper": ", ".join(published),
                }
            )
    return Table(rows, f"Table 1. The base classifiers of each fitted ensemble. {results['label']}")


def build_table2(results: Results) -> Table:
    """Tabulate macro-F1 and accuracy on the validation split."""
    rows = []
    for task, models in TABLE2.items():
        for model, paper in models.items():
            ours = results["table2"][task][model]
            rows.append(
                {
                    "Task": NAMES[task],
                    "Model": NAMES[model],
                    **_format_score_cells(ours, paper.macro_f1),
                    "Difference": f"{ours['macro_f1'] - paper.macro_f1:+.4f}",
                    **_format_score_cells(ours, paper.accuracy, "accuracy"),
                }
            )
    caption = "Table 2. Validation scores, with intervals from resampling documents."
    return Table(rows, f"{caption} {results['label']}")


def build_table3(results: Results) -> Table:
    """Tabulate the submission's scores; the caption names the split."""
    submission = results["table3"]
    rows = [
        {"Task": NAMES[task], **_format_score_cells(submission[task], published)}
        for task, published in TABLE3.items()
    ]
    if submission["split"] == "test":
        scored_on = f"the {submission['documents']:,} test documents that were given"
    else:
        scored_on = "the validation split, since we have no test labels"
    if results["profile"] == "stored":
        source = "The refitted ensemble's solutions through evaluate"
    else:
        source = "The saved ensemble through predict and evaluate"
    caption = f"Table 3. {source}. The paper's are test scores; ours are on {scored_on}."
    return Table(rows, f"{caption} {results['label']}")


def build_headline_table(results: Results) -> Table:
    """Tabulate Table 2's macro-F1, with Task 3 under both author limits."""
    scores = results["table2"]
    lines = [
        ("Task 1: several authors?", "task1", scores["task1"]),
        ("Task 2: where are the changes?", "task2", scores["task2"]),
        ("Task 3, pairs: same author?", "task3_binary", scores["task3_binary"]),
        ("Task 3: up to three authors", "task3", results["three_authors"]),
        ("Task 3: up to four authors", "task3", scores["task3"]),
    ]
    rows = []
    for name, task, ours in lines:
        row = {"Task": name}
        for model in ("ensemble", "lgbm"):
            row[f"{NAMES[model]}, paper"] = f"{TABLE2[task][model].macro_f1:.4f}"
            row[f"{NAMES[model]}, ours"] = format_macro_f1(ours[model])
        rows.append(row)
    caption = (
        "Validation macro-F1 on PAN 2021, with 95% intervals. The paper gives one Task 3 score: "
        "its text allows four authors, and its released code three."
    )
    return Table(rows, f"{caption} {results['label']}")


def build_author_limit_table(results: Results) -> Table:
    """Tabulate Task 3 under the author limits of the paper's text and of its released code."""
    rows = [
        {
            "Model": NAMES[model],
            "Four authors": f"{results['table2']['task3'][model]['macro_f1']:.4f}",
            "Three authors": f"{results['three_authors'][model]['macro_f1']:.4f}",
            "Paper": f"{paper.macro_f1:.4f}",
        }
        for model, paper in TABLE2["task3"].items()
    ]
    caption = "Task 3 validation macro-F1 under each limit on the number of authors."
    return Table(rows, f"{caption} {results['label']}")


def build_stopping_table(results: Results) -> Table:
    """Tabulate Task 1's stand-alone LightGBM under our early stopping and the paper's."""
    leaky = results["task1_lgbm_stopped_on_validation"]
    protocols = {
        "Training documents (ours)": results["table2"]["task1"]["lgbm"],
        "The validation split (the paper's leaky protocol)": leaky,
    }
    published = TABLE2["task1"]["lgbm"].macro_f1
    rows = [
        {"Stopped on": name, **_format_score_cells(scores, published)}
        for name, scores in protocols.items()
    ]
    return Table(rows, f"Task 1 validation scores of the stand-alone LightGBM. {results['label']}")


def build_costs_table(results: Results) -> Table:
    """Tabulate the cold-cache time and memory of each stage."""
    rows = []
    for stage, cost in results["timings"].items():
        row = {"Stage": STAGES[stage], "Minutes": f"{cost['seconds'] / 60:.1f}"}
        if "cpu_seconds" in cost:
            row["CPU minutes"] = f"{cost['cpu_seconds'] / 60:.1f}"
        rows.append(row | {"Peak memory, GB": f"{cost['peak_gb']:.1f}"})
    caption = (
        f"Cold-cache costs on {results['cores']} cores. The times of the embeddings are scaled "
        f"from {TIMED_SENTENCE_FRACTION:.0%} of the sentences."
    )
    return Table(rows, f"{caption} {results['label']}")


def publish_tables(results: Results, output_directory: Path) -> None:
    """Write the paper's three tables to `output_directory`, and the rest to its `strom2021/`."""
    for name, build_table in {
        "table1": build_table1,
        "table2": build_table2,
        "table3": build_table3,
    }.items():
        publish_table(build_table(results), output_directory / name, numbered=True)
    others = {
        "headline": build_headline_table,
        "three_authors": build_author_limit_table,
        "stopping": build_stopping_table,
        "costs": build_costs_table,
    }
    for name, build_table in others.items():
        publish_table(build_table(results), output_directory / "strom2021" / name)
