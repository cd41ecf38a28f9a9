"""The tables and plots of `make tune`, each made from the contents of `selection.json`.

That experiment always runs on far fewer samples than the authors had. It shows how the choices were
made, and every caption says that it can't tell whether they were right.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from stylechange.experiments.publishing import (
    Table,
    add_caption,
    format_macro_f1,
    publish_figure,
    publish_table,
)
from stylechange.experiments.strom2021.published import CANDIDATE_SCORES, NAMES
from stylechange.experiments.strom2021.tables import Results
from stylechange.strom2021.settings import LIGHTGBM_SETTINGS, TUNABLE

# A short name for each task and view, in the order of CANDIDATE_SCORES.
COLUMNS = {
    ("task1", "embeddings"): "T1 emb.",
    ("task1", "text"): "T1 text",
    ("task2", "embeddings"): "T2 emb.",
    ("task2", "text"): "T2 text",
    ("task3_binary", "embeddings"): "T3 emb.",
    ("task3_binary", "text"): "T3 text",
}
PUBLISHED_SCORES = pd.DataFrame(CANDIDATE_SCORES, index=list(COLUMNS.values()), dtype=float).T
LIGHTGBM_DEFAULTS = {"min_child_samples": 20}  # For the one setting that was not published.


def _format_run_label(results: Results) -> str:
    return f"{results['label']} A run of this size gives no verdicts."


def _pivot_candidates(results: Results, measure: str) -> pd.DataFrame:
    """Pivot one `measure` of our candidates into the layout of `PUBLISHED_SCORES`."""
    frame = pd.DataFrame(
        index=PUBLISHED_SCORES.index, columns=PUBLISHED_SCORES.columns, dtype=float
    )
    for entry in results["candidates"]:
        frame.loc[entry["classifier"], COLUMNS[entry["task"], entry["view"]]] = entry[measure]
    return frame


def build_candidates_table(results: Results) -> Table:
    """Tabulate our best candidate, Strøm's, and the Spearman correlation of the rankings."""
    ours = _pivot_candidates(results, "macro_f1").dropna(axis="columns", how="all")
    correlations = ours.corrwith(PUBLISHED_SCORES, method="spearman")
    rows = [
        {
            "Task and view": column,
            "Our best": ours[column].idxmax(),
            "Strøm's best": PUBLISHED_SCORES[column].idxmax(),
            "Rank correlation": f"{correlations[column]:.2f}",
        }
        for column in ours
    ]
    caption = "How far our ranking of the candidates agrees with Strøm's."
    return Table(rows, f"{caption} {_format_run_label(results)}")


def plot_candidates(results: Results) -> Figure:
    """Plot heatmaps of each candidate's score, Strøm's score and our time."""
    scores = {"vmin": 0.45, "vmax": 0.75, "cmap": "viridis", "fmt": ".2f"}
    times = {"cmap": "Greys", "fmt": ".0f"}
    panels: list[tuple[str, pd.DataFrame, dict]] = [
        ("Macro-F1, ours", _pivot_candidates(results, "macro_f1"), scores),
        ("Macro-F1, Strøm's", PUBLISHED_SCORES, scores),
        ("Seconds to fit and predict, ours", _pivot_candidates(results, "seconds"), times),
    ]
    figure, axes = plt.subplots(1, 3, figsize=(12, 4.8), sharey=True)
    for ax, (title, frame, style) in zip(axes, panels):
        narrow = frame.rename(columns=lambda name: name.replace(" ", "\n"))
        sns.heatmap(narrow, annot=True, cbar=False, ax=ax, **style)
        ax.set(title=title, xlabel="Task and view")
    axes[0].set(ylabel="Classifier")
    max_sample_count = max(entry["cases"] for entry in results["candidates"])
    caption = f"The candidates, each fitted on at most {max_sample_count:,} samples."
    return add_caption(figure, f"{caption} {_format_run_label(results)}")


def plot_tuning_trials(results: Results) -> Figure:
    """Plot each trial's loss, colored by search step, with the running minimum."""
    studies = results["tuning"]
    steps = list(dict.fromkeys(trial["varied"] for study in studies for trial in study["history"]))
    by_step = {"hue": "varied", "style": "varied", "hue_order": steps, "style_order": steps}
    figure, (axes,) = plt.subplots(1, len(studies), figsize=(11, 3.8), squeeze=False)
    for ax, study in zip(axes, studies):
        trials = pd.DataFrame(study["history"])
        sns.scatterplot(trials, x=trials.index, y="loss", ax=ax, **by_step)
        ax.step(trials.index, trials["loss"].cummin(), where="post", color="0.3", linewidth=1)
        title = f"{NAMES[study['task']]}, {study['view']}"
        ax.set(title=title, xlabel="Trial", ylabel="Log loss on training folds")
        ax.get_legend().remove()
    handles, labels = axes[-1].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=5, frameon=False)
    return add_caption(figure, f"Optuna's stepwise search. {_format_run_label(results)}")


def build_tuning_table(results: Results) -> Table:
    """Tabulate LightGBM's scores with default, published and tuned hyperparameters."""
    rows = [
        {"Task": NAMES[study["task"]], "View": study["view"], "Trials": len(study["history"])}
        | {name.title(): format_macro_f1(scores) for name, scores in study["scores"].items()}
        for study in results["tuning"]
    ]
    caption = (
        "LightGBM's validation macro-F1 under each set of hyperparameters, with 95% intervals."
    )
    return Table(rows, f"{caption} {_format_run_label(results)}")


def build_settings_table(results: Results) -> Table:
    """Tabulate the published hyperparameters beside the tuned ones."""
    rows = []
    for study in results["tuning"]:
        published = LIGHTGBM_SETTINGS[study["task"], study["view"]]
        for name, settings in {"published": published, "tuned": study["settings"]}.items():
            complete = LIGHTGBM_DEFAULTS | settings
            cells = {key: f"{complete[key]:.3g}" for key in TUNABLE}
            rows.append({"Task": NAMES[study["task"]], "Settings": name, **cells})
    return Table(
        rows, f"The published settings beside the newly tuned ones. {_format_run_label(results)}"
    )


def publish_selection(results: Results, output_directory: Path) -> None:
    """Write the tables and plots to `output_directory / "selection"`."""
    directory = output_directory / "selection"
    publish_table(build_candidates_table(results), directory / "candidates")
    publish_table(build_tuning_table(results), directory / "tuning")
    publish_table(build_settings_table(results), directory / "tuned_settings")
    publish_figure(plot_candidates(results), directory / "candidates")
    publish_figure(plot_tuning_trials(results), directory / "tuning")
