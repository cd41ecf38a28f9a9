"""The tables and the plot of `general`'s card, from its results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from stylechange.experiments.pooled.chains import EXCERPT_COUNT
from stylechange.experiments.pooled.generated import build_scan_table
from stylechange.experiments.publishing import (
    Table,
    add_caption,
    format_macro_f1,
    publish_figure,
    publish_table,
)
from stylechange.pooled.calibration import LENGTH_BINS, find_operating_point
from stylechange.pooled.network import compute_sigmoid
from stylechange.pooled.system import JointPooled

Results = Mapping[str, Any]
NOT_SCORED = [{"Not scored": "This run was given nothing to score it on"}]
SPLICE_COLUMNS = {
    "false_alarms": "False alarms",
    "found": "Insertions found",
    "first": "Listed first",
    "takeovers": "Takeovers found",
}
AUTHORSHIP_COLUMNS = {
    "same_flagged": "Same, flagged",
    "other_flagged": "Other, flagged",
    "same_over_90": "Same, over 90%",
    "other_over_90": "Other, over 90%",
    "auc": "AUC",
    "cllr": "Cllr",
}
SENTENCE_COLUMNS = {"false_alarms": "False alarms", "found": "Found", "first": "Listed first"}


def get_held_out_rates(system: JointPooled) -> list[dict[str, Any]]:
    """Return the model's default threshold and error rates for each length bin."""
    rows = []
    for min_length, stop in zip((2, *LENGTH_BINS), (*LENGTH_BINS, None)):
        point = find_operating_point(system.weights, min_length, system.get_paragraph_rate())
        lengths = f"{min_length} to {stop - 1}" if stop else f"{min_length} or more"
        rows.append(
            {
                "lengths": lengths,
                **point._asdict(),
                "threshold": float(compute_sigmoid(point.threshold)),
            }
        )
    return rows


def build_rates_table(results: Results) -> Table:
    """Tabulate the thresholds and the error rates that reports quote."""
    rows = [
        {
            "Paragraphs": row["lengths"],
            "Flagged above": f"{row['threshold']:.2f}",
            "False alarms": f"{row['false_alarms']:.0%}",
            "Insertions missed": f"{row['misses']:.0%}",
        }
        for row in results["rates"]
    ]
    caption = "Default thresholds for whole paragraphs, with errors on held-out training documents."
    return Table(rows, f"{caption} {results['label']}")


def _tabulate_genres(rows: Sequence[Results], columns: Mapping[str, str], caption: str) -> Table:
    """Tabulate each genre's `columns`, which map a key to its heading, and their means."""

    def format_values(values: Results) -> dict[str, str]:
        return {
            heading: format(values[key], ".2f" if key in ("auc", "cllr") else ".0%")
            for key, heading in columns.items()
        }

    if not rows:
        return Table(NOT_SCORED, caption)
    means = {key: mean(row[key] for row in rows) for key in columns}
    cells = [
        {"Texts": row["genre"].replace("_", " "), "Paragraphs": row["length"]} | format_values(row)
        for row in rows
    ]
    counts = " or ".join(map(str, sorted({row["documents"] for row in rows})))
    cells.append({"Texts": "Mean", "Paragraphs": ""} | format_values(means))
    return Table(cells, f"{counts} documents of each kind in a row. {caption}")


def build_trial_table(results: Results) -> Table:
    """Tabulate the rates on splices of two authors."""
    return _tabulate_genres(results["genres"], SPLICE_COLUMNS, results["label"])


def build_authorship_table(results: Results) -> Table:
    """Tabulate the rates on same-author splices beside those on other-author splices."""
    return _tabulate_genres(results["authorship"], AUTHORSHIP_COLUMNS, results["label"])


def build_sentences_table(results: Results) -> Table:
    """Tabulate the rates on a language model's sentences."""
    return _tabulate_genres(results["sentences"], SENTENCE_COLUMNS, results["label"])


def build_chains_table(results: Results) -> Table:
    """Tabulate the results on chains by twelve authors, and on the one-author control."""
    modes = {
        "Twelve authors": ("chains", "unprompted"),
        "With segments=12": ("chains", "told"),
        "One author": ("one-author chains", "unprompted"),
    }
    rows = []
    for name, (key, mode) in modes.items():
        if chains := [chain[mode] for chain in results[key]]:
            totals = {column: sum(chain[column] for chain in chains) for column in chains[0]}
            rows.append(
                {
                    "Chains": name,
                    "Flagged": f"{totals['flagged']}/{len(chains)}",
                    "Another author claimed": f"{totals['another_author']}/{len(chains)}",
                    "Changes claimed": totals["claimed"],
                    "Joins placed": f"{totals['placed']}/{(EXCERPT_COUNT - 1) * len(chains)}",
                }
            )
    return Table(rows or NOT_SCORED, f"A join is placed if within 300 words. {results['label']}")


def build_pan24_table(results: Results) -> Table:
    """Tabulate the scores on PAN 2024."""
    rows = [
        {"Level": level} | {name: format_macro_f1(score) for name, score in scores.items()}
        for level, scores in results["pan24"].items()
    ]
    caption = "Macro-F1 on PAN 2024's validation splits, with 95% intervals."
    return Table(rows or NOT_SCORED, f"{caption} {results['label']}")


def plot_calibration(results: Results) -> Figure:
    """Plot the calibration curve of the probability of several authors, at each length."""
    figure, ax = plt.subplots(figsize=(5, 4))
    ax.plot([0, 1], [0, 1], color="0.7", linestyle=":")
    for length, bins in results["calibration"].items():
        sizes = [400 * count / sum(bins["counts"]) for count in bins["counts"]]
        ax.scatter(
            bins["prob_pred"], bins["prob_true"], sizes, alpha=0.7, label=f"{length} paragraphs"
        )
    ax.set(xlabel="Probability of another author", ylabel="Fraction that had one")
    if results["calibration"]:
        ax.legend(markerscale=0.6)
    return add_caption(figure, f"A dot's area is its fraction of the documents. {results['label']}")


TABLES = {
    "rates": build_rates_table,
    "trial": build_trial_table,
    "authorship": build_authorship_table,
    "sentences": build_sentences_table,
    "generated": build_scan_table,
    "chains": build_chains_table,
    "pan24": build_pan24_table,
}


def publish_card(results: Results, directory: Path) -> None:
    """Write every table and the plot into `directory`."""
    for name, build_table in TABLES.items():
        publish_table(build_table(results), directory / name)
    publish_figure(plot_calibration(results), directory / "calibration")
