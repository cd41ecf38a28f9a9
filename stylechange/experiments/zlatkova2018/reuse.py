"""The tables and plots that trace the paper's 20 points to reused text, from `reuse.json`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stylechange.experiments.publishing import (
    Table,
    add_caption,
    format_accuracy,
    publish_figure,
    publish_table,
)
from stylechange.experiments.zlatkova2018.tables import (
    ROW_NAMES,
    VOCABULARIES,
    Results,
    format_accuracies,
    format_row_name,
    get_display_name,
)

COVERAGE_BINS = np.linspace(0.6, 1, 41)

# The paper's accuracies on its two corpora that aren't public: StackExchange, and reviews.
PAPER_EXTERNAL = {
    "mlp": {"train": "61.4, 64.6", "both": "63.5, 66.1"},
    "lightgbm": {"train": "80.7, none", "both": "81.5, none"},
    "stacking": {"train": "80.5, 94.6"},
    "stacking_lightgbm": {"train": "81.3, 95.0", "both": "81.7, 95.1"},
}


def _append_profile(caption: str, results: Results) -> str:
    """Append the profile to `caption`, without the label's sizes, since the corpora vary."""
    return f"{caption} {results['label'].partition(':')[0]}."


def _format_percent(fraction: float | None) -> str:
    return "none" if fraction is None else f"{100 * fraction:.1f}"


def _format_recall(scores: Results) -> str:
    _, (false_negatives, true_positives) = scores["confusion"]
    return _format_percent(true_positives / (false_negatives + true_positives))


def build_overlap_table(results: Results) -> Table:
    """Tabulate each corpus's reused text, and the lookup's accuracy on it."""
    rows = []
    for name, overlap in results["overlap"].items():
        has_both_labels = overlap["majority"] < 1
        rows.append(
            {
                "Corpus": get_display_name(name),
                "Reused, single-author": _format_percent(overlap["validation_in_train"]["single"]),
                "Reused, multi-author": _format_percent(overlap["validation_in_train"]["multi"]),
                "Lookup": _format_percent(
                    overlap["lookup_multi"]["accuracy"] if has_both_labels else None
                ),
                "Majority class": _format_percent(overlap["majority"] if has_both_labels else None),
            }
        )
    caption = "Percent of long validation sentences that occur in training, and Task 1 accuracy."
    return Table(rows, _append_profile(caption, results))


def build_mechanism_table(results: Results) -> Table:
    """Tabulate LightGBM's gain, with each component of TF-IDF ablated."""
    rows = [
        {
            "LightGBM on": get_display_name(name),
            **format_accuracies(scores),
            "Multi-author recall": " and ".join(
                _format_recall(scores[key]) for key in VOCABULARIES
            ),
        }
        for name, scores in results["mechanism"].items()
    ]
    caption = "Accuracy on PAN 2018 in percent, by the texts that the vocabulary was fitted on."
    return Table(rows, _append_profile(caption, results))


def build_surrogate_table(results: Results) -> Table:
    """Tabulate Table 4's rows on the surrogate, beside the paper's on its own two corpora."""
    rows = [
        {
            "Classifier": format_row_name(row, results),
            "Vocabulary from": VOCABULARIES[vocabulary],
            "Surrogate": format_accuracy(scores),
            "Paper: StackExchange, reviews": PAPER_EXTERNAL[row][vocabulary],
        }
        for row, by_vocabulary in results["stand_in"].items()
        for vocabulary, scores in by_vocabulary.items()
    ]
    sizes = "{:,} and {:,} documents".format(*results["stand_in_sizes"])
    caption = f"Accuracy on our surrogate ({sizes}), not on the paper's corpora."
    return Table(rows, _append_profile(caption, results))


def build_cross_corpus_table(results: Results) -> Table:
    """Tabulate the accuracy of LightGBM trained on one corpus and tested on each."""
    rows = [
        {"Trained on": get_display_name(name)}
        | {
            f"Tested on {get_display_name(other)}": format_accuracy(scores)
            for other, scores in by_corpus.items()
        }
        for name, by_corpus in results["across"].items()
    ]
    first, second = (
        {(unit, text) for unit, text, _ in top} for top in results["top_terms"].values()
    )
    caption = (
        "LightGBM's accuracy across corpora, with the training vocabulary. "
        f"The two share {len(first & second)} of their {len(first)} highest-weighted n-grams."
    )
    return Table(rows, _append_profile(caption, results))


def build_dose_table(results: Results) -> Table:
    """Tabulate the gain from fitting the vocabulary on both splits, by the reuse added."""
    rows = []
    for dose in sorted(results["dose"], key=lambda dose: dose["row"], reverse=True):
        treatment = "reused" if dose["copies"] else "moved (control)"
        low, high = dose["difference_interval"]
        rows.append(
            {
                "Classifier": ROW_NAMES[dose["row"]],
                "Paragraphs": f"{dose['reuse']:.0%} {treatment}",
                **format_accuracies(dose),
                "Gain": f"{100 * dose['difference']:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})",
            }
        )
    caption = "Accuracy on the surrogate with reuse added, by the texts that the vocabulary saw."
    return Table(rows, _append_profile(caption, results))


def plot_coverage(results: Results) -> Figure:
    """Plot each document's vocabulary coverage, by label, split and vocabulary."""
    figure, axes = plt.subplots(2, 2, figsize=(8.5, 4.6), sharex=True, sharey="row")
    for row, split in zip(axes, ("train", "validation")):
        for ax, vocabulary in zip(row, ("train", "both")):
            single, multi = results["coverage"][f"{vocabulary}/{split}"]["counts"]
            ax.stairs(single, COVERAGE_BINS, label="One author", linestyle="--", linewidth=1.5)
            ax.stairs(multi, COVERAGE_BINS, label="Several", linewidth=1.5)
            ax.set_xlabel("Coverage of word unigrams and bigrams")
            ax.set_ylabel(f"{split.title()} documents")
            ax.label_outer()
    axes[0, 0].set(title="Vocabulary from training")
    axes[0, 1].set(title="Vocabulary from both splits")
    axes[0, 0].legend(loc="upper left")
    correlation = results["coverage_correlation"]
    caption = f"Fitted on both, coverage correlates with reuse at {correlation:.2f}."
    return add_caption(figure, _append_profile(caption, results))


def plot_positive_rates(results: Results) -> Figure:
    """Plot each model's positive rate, by the fraction of sentences that occur in training."""
    rates = pd.DataFrame(results["alarms"])
    lines = {
        "stacking/train": {"label": "Stacking", "marker": "o"},
        "lightgbm/both": {"label": "LightGBM, both (leaky)", "marker": "s"},
        "cnn/train": {"label": "CNN", "marker": "^"},
    }
    figure, axes = plt.subplots(1, 2, figsize=(8.5, 3.6), sharey=True)
    for label, (ax, title) in enumerate(zip(axes, ("One author", "Several authors"))):
        bands = rates[rates["multi"] == label]
        ticks = [f"{band}\n({count})" for band, count in zip(bands["band"], bands["documents"])]
        for model, style in lines.items():
            if model in bands:
                ax.plot(ticks, bands[model], **style)
        ax.set(title=title, xlabel="Reused sentences (documents)")
    axes[0].set(ylabel="Fraction predicted multi-author")
    axes[0].legend()
    return add_caption(figure, _append_profile("PAN 2018's validation documents.", results))


def _plot_percent(ax: Axes, x: pd.Series, y: pd.Series, intervals: pd.Series, style: dict) -> None:
    errors = abs(np.array(intervals.tolist()).T - y.to_numpy())
    ax.errorbar(x, 100 * y, 100 * errors, **style)


def plot_dose_response(results: Results) -> Figure:
    """Plot the gain and the accuracy, as reuse is added to the surrogate."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.4))
    for (row, copies), doses in pd.json_normalize(results["dose"]).groupby(["row", "copies"]):
        style = {"color": "C1" if row == "cnn" else "C0", "fmt": "o-", "label": ROW_NAMES[row]}
        x = 100 * doses["reuse"]
        if not copies:
            style |= {"fmt": "s", "fillstyle": "none", "label": f"{ROW_NAMES[row]}, control"}
            x += 2  # Offset the control, so that the error bars don't overlap.
        _plot_percent(left, x, doses["difference"], doses["difference_interval"], style)
        _plot_percent(right, x, doses["train.accuracy"], doses["train.interval"], style)
    x_label = "Multi-author paragraphs reused, %"
    left.set(xlabel=x_label, ylabel="Gain from fitting on\nboth splits, points")
    right.set(xlabel=x_label, ylabel="Accuracy with the\ntraining vocabulary, %")
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return add_caption(
        figure, _append_profile("Reuse added to the surrogate, with 95% intervals.", results)
    )


def publish_results(results: Results, output_directory: Path) -> None:
    """Write every table and plot into `output_directory`."""
    tables = {
        "overlap": build_overlap_table,
        "mechanism": build_mechanism_table,
        "stand_in": build_surrogate_table,
        "across": build_cross_corpus_table,
        "dose": build_dose_table,
    }
    for name, table in tables.items():
        publish_table(table(results), output_directory / f"reuse_{name}")
    for name, plot in {
        "coverage": plot_coverage,
        "alarms": plot_positive_rates,
        "dose": plot_dose_response,
    }.items():
        publish_figure(plot(results), output_directory / f"reuse_{name}")
