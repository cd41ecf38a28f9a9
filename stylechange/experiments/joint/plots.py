"""The plots of `joint.json`. Each function takes the contents of that file."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stylechange.experiments.joint.published import get_best_entrant_score
from stylechange.experiments.joint.tables import TASKS, Results, get_ablation_steps
from stylechange.experiments.publishing import add_caption

# How each system is drawn, in every plot.
STYLES = {
    "paper": {"label": "Strøm, without BERT", "color": "C0", "marker": "o"},
    "pan21": {"label": "pan21", "color": "C1", "marker": "s"},
    "pan21-neural": {"label": "pan21-neural", "color": "C2", "marker": "^"},
}
EVENTS = {"boundaries": "a change", "documents": "several authors"}
ERROR_LABELS = {"task2": "Boundaries wrong", "task3": "Paragraphs wrong"}
SMOOTHING_WINDOW = 100


def plot_ablation(results: Results) -> Figure:
    """Plot each task's macro-F1 at each ablation step."""
    steps = get_ablation_steps(results)
    figure, axes = plt.subplots(1, len(TASKS), figsize=(10, 3.6), sharey=True)
    for ax, (task, heading) in zip(axes, TASKS.items()):
        lows, highs = zip(*(scores[task]["macro_f1_interval"] for scores in steps.values()))
        ax.hlines(list(steps), lows, highs)
        ax.plot([scores[task]["macro_f1"] for scores in steps.values()], list(steps), "o")
        ax.axvline(get_best_entrant_score(task), color="C1", linestyle="--")
        ax.set(xlabel=f"{heading} macro-F1")
    axes[0].set(ylabel="Step")
    axes[0].invert_yaxis()
    caption = (
        "From the paper's system to ours, on the validation split, with 95% intervals. Dashed: the"
        " best test score among the five PAN 2021 entrants."
    )
    return add_caption(figure, f"{caption} {results['label']}")


def plot_reliability(results: Results) -> Figure:
    """Plot each model's reliability diagram: observed frequency against predicted probability."""
    figure, axes = plt.subplots(1, len(EVENTS), figsize=(7.5, 3.9), sharey=True)
    for ax, (unit, event) in zip(axes, EVENTS.items()):
        ax.plot([0, 1], [0, 1], color="0.7", linewidth=1)
        for name, curves in results["calibration"].items():
            ax.plot(curves[unit]["prob_pred"], curves[unit]["prob_true"], **STYLES[name])
        ax.set(xlabel=f"Probability of {event}", ylabel=f"Observed fraction of {unit}")
    axes[0].legend()
    return add_caption(figure, f"Reliability on the validation split. {results['label']}")


def plot_error_rates(results: Results) -> Figure:
    """Plot error rates by document group. Macro-F1 is misleading where a group lacks a label."""
    panels = pd.DataFrame(results["errors"]).groupby(["task", "by"], sort=False)
    figure, axes = plt.subplots(len(ERROR_LABELS), 3, figsize=(10, 5.6), sharey="row", sharex="col")
    for ax, ((task, grouping), panel) in zip(axes.flat, panels):
        for offset, (name, style) in zip((-0.15, 0, 0.15), STYLES.items()):
            rows = panel[panel["system"] == name]
            if len(rows):
                x = np.arange(len(rows)) + offset
                highs, lows = 1 - np.array(rows["accuracy_interval"].tolist()).T
                ax.vlines(x, lows, highs, color=style["color"])
                ax.plot(x, 1 - rows["accuracy"], linestyle="", **style)
        sizes = dict(zip(panel["group"], panel["documents"]))
        ax.set_xticks(range(len(sizes)), [f"{group}\n({size:,})" for group, size in sizes.items()])
        ax.set(xlabel=f"{grouping} (documents)", ylabel=ERROR_LABELS[task])
        ax.label_outer()
    axes[0, 0].legend()
    caption = "Error rates on the validation split, with 95% intervals."
    return add_caption(figure, f"{caption} {results['label']}")


def _plot_losses(history: list[list[float]], caption: str) -> Figure:
    """Plot a moving average of the two training losses in `history`, shape (step_count, 2)."""
    figure, ax = plt.subplots(figsize=(5.5, 3.2))
    losses = pd.DataFrame(history, columns=["Standalone", "Residual"])
    losses.rolling(SMOOTHING_WINDOW).mean().plot(ax=ax, style=["-", "--"])
    ax.set(xlabel="Step", ylabel=f"Log loss, mean of {SMOOTHING_WINDOW} steps")
    return add_caption(figure, caption)


def plot_encoder_losses(results: Results) -> Figure:
    """Plot the training losses of the bundled bi-encoder."""
    caption = "The fine-tuning of the bundled pan21-neural on PAN 2021."
    return _plot_losses(results["losses"], caption)


def plot_cross_encoder_losses(editions: Results) -> Figure:
    """Plot the training losses of the cross-encoder in the `editions` results."""
    history = editions["cross_losses"]["2024"]
    return _plot_losses(history, "The fine-tuning of the cross-encoder on PAN 2024.")
