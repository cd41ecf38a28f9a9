"""The plots of `make reproduce`, each made from the contents of `results.json`."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from stylechange.experiments.publishing import add_caption, publish_figure
from stylechange.experiments.strom2021.published import NAMES, TABLE2
from stylechange.experiments.strom2021.tables import Results

WORDS_PER_BIN = 5  # Paragraphs are counted by length in bins of this width.
MAX_PLOTTED_WORDS = 200  # Words.
CLASS_NAMES = {
    "task1": ["one author", "several"],
    "task2": ["same", "change"],
    "task3": ["1", "2", "3", "4"],
}


def plot_corpus(results: Results) -> Figure:
    """Plot histograms of authors and paragraphs per document, and of words per paragraph."""
    figure, axes = plt.subplots(1, 3, figsize=(10, 3))
    panels = [
        ("by_authors", "Authors in a document", "Documents", 1),
        ("by_paragraphs", "Paragraphs in a document", "Documents", 1),
        ("by_words", "Words in a paragraph", "Paragraphs", WORDS_PER_BIN),
    ]
    for ax, (key, xlabel, ylabel, bin_width) in zip(axes, panels):
        counts = pd.Series(results["corpus"]["train"][key])
        counts = counts.groupby(lambda size: min(int(size), MAX_PLOTTED_WORDS)).sum()
        ax.bar(counts.index, counts, width=0.85 * bin_width, linewidth=0)
        ax.set(xlabel=xlabel, ylabel=ylabel)
    axes[0].set_xticks([1, 2, 3, 4])
    caption = f"The training split; longer paragraphs are counted at {MAX_PLOTTED_WORDS} words."
    return add_caption(figure, f"{caption} {results['label']}")


def plot_paper_differences(results: Results) -> Figure:
    """Plot each Table 2 macro-F1 minus the paper's, with Task 3 under both author limits."""
    ours = results["table2"]
    groups = [(NAMES[task], task, ours[task]) for task in TABLE2 if task != "task3"]
    groups.append(("Task 3, three authors", "task3", results["three_authors"]))
    groups.append(("Task 3, four authors", "task3", ours["task3"]))
    figure, ax = plt.subplots(figsize=(7.5, 4.6))
    for name, task, scores in groups:
        for model, paper in TABLE2[task].items():
            row = f"{name}: {NAMES[model]}"
            low, high = (end - paper.macro_f1 for end in scores[model]["macro_f1_interval"])
            color = "C0" if low <= 0 <= high else "C3"
            ax.hlines(row, low, high, color=color, linewidth=7, alpha=0.35)
            ax.plot(scores[model]["macro_f1"] - paper.macro_f1, row, "o", color=color)
    ax.axvline(0, color="0.3", linewidth=1)
    ax.set(xlabel="Our validation macro-F1 minus the paper's", ylabel="Task and model")
    ax.invert_yaxis()
    caption = "Bars are our 95% intervals; an orange one leaves out the paper's score."
    return add_caption(figure, f"{caption} {results['label']}")


def plot_feature_importance(results: Results) -> Figure:
    """Plot the text features with the highest gain in each stand-alone LightGBM."""
    figure, axes = plt.subplots(1, 3, figsize=(12, 4))
    for ax, (task, fractions) in zip(axes, results["importance"].items()):
        names = [name.removeprefix("readability: ").replace("_", " ") for name in fractions]
        sns.barplot(x=[100 * fraction for fraction in fractions.values()], y=names, ax=ax)
        ax.set(title=NAMES[task], xlabel="Total gain, %")
    axes[0].set(ylabel="Feature")
    caption = "The twelve text features that the stand-alone LightGBM gained most from."
    return add_caption(figure, f"{caption} {results['label']}")


def plot_meta_weights(results: Results) -> Figure:
    """Plot each meta-learner's coefficient for each base classifier."""
    figure, axes = plt.subplots(1, 3, figsize=(11, 3.2), sharex=True)
    for ax, (task, columns) in zip(axes, results["table1"].items()):
        weights = pd.DataFrame(columns)
        sns.barplot(weights, x="weight", y="classifier", hue="view", legend=ax is axes[-1], ax=ax)
        ax.axvline(0, color="0.3", linewidth=0.8)
        ax.set(title=NAMES[task], xlabel="Weight", ylabel="")
    axes[0].set(ylabel="Base classifier")
    return add_caption(figure, f"The weights of each logistic meta-learner. {results['label']}")


def plot_confusion_matrices(results: Results) -> Figure:
    """Plot the ensemble's confusion matrix for each task."""
    figure, axes = plt.subplots(1, 3, figsize=(10, 3.6), width_ratios=[2, 2, 3])
    for ax, (task, matrix) in zip(axes, results["confusion"].items()):
        counts = pd.DataFrame(matrix, index=CLASS_NAMES[task], columns=CLASS_NAMES[task])
        fractions = counts.div(counts.sum(axis=1), axis=0)
        sns.heatmap(
            fractions, annot=counts, fmt=",d", cmap="Blues", vmin=0, vmax=1, cbar=False, ax=ax
        )
        ax.set(title=NAMES[task], xlabel="Predicted", ylabel="True")
    caption = "The ensemble's validation confusions, shaded by their fraction of the row."
    return add_caption(figure, f"{caption} {results['label']}")


def publish_plots(results: Results, output_directory: Path) -> None:
    """Write every plot to `output_directory / "strom2021"`."""
    plots = {
        "corpus": plot_corpus,
        "against_paper": plot_paper_differences,
        "importance": plot_feature_importance,
        "meta_weights": plot_meta_weights,
        "confusion": plot_confusion_matrices,
    }
    for name, plot in plots.items():
        publish_figure(plot(results), output_directory / "strom2021" / name)
