"""Diagrams for the chapters on Zlatkova et al., drawn from each chapter's own example."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from numpy.typing import ArrayLike

from stylechange.experiments.plots import draw_flowchart

GRAY, BLUE, AMBER, GREEN = "0.4", "C0", "C1", "C2"


def plot_parts(
    parts: Mapping[str, slice], change_index: int, values: Sequence[float], value_name: str
) -> None:
    """Plot the parts of a two-author document, each beside the value of a feature in that part.

    Args:
        parts: Slices of the document's words, by name.
        change_index: The index of the second author's first word.
        values: The feature's value in each of `parts`.
        value_name: The feature's name.
    """
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3), sharey=True, width_ratios=[2, 1])
    starts, stops = np.array([(part.start, part.stop) for part in parts.values()]).T
    changes = np.clip(change_index, starts, stops)
    left.barh(list(parts), changes - starts, left=starts, label="First author")
    left.barh(list(parts), stops - changes, left=changes, label="Second author", hatch="//")
    left.invert_yaxis()
    left.set(xlabel="Word")
    left.legend(loc="lower left")
    right.plot(values, list(parts), "o", color="0.2")
    right.grid(axis="y", color="0.9")
    right.set(xlabel=value_name)


def draw_holdout(fit_count: int, held_out_count: int) -> None:
    """Draw which training documents fit the base models, and which fit the stack."""
    boxes = {
        "train": (0.7, 5, f"{fit_count + held_out_count} training\ndocuments", GRAY),
        "fit": (2.9, 9, f"{fit_count} documents", GRAY),
        "held out": (2.9, 5, f"{held_out_count} held out", GRAY),
        "models": (5.7, 9, "1. Base models", BLUE),
        "probabilities": (5.7, 5, "Held-out\nprobabilities", BLUE),
        "stack": (8.7, 5, "2. Vote weights\nand meta-learner", GREEN),
        "final": (5.7, 1, "3. Base models, again", GREEN),
    }
    arrows = [
        ("train", "fit"),
        ("train", "held out"),
        ("fit", "models", "fit"),
        ("models", "probabilities", "predict"),
        ("held out", "probabilities"),
        ("probabilities", "stack", "fit"),
        ("train", "final", "fit"),
    ]
    draw_flowchart(boxes, arrows, (8.5, 2.8))


def draw_stack(
    probabilities: Mapping[str, ArrayLike], steps: pd.DataFrame, intercept: float, result: float
) -> None:
    """Draw one document's path through a fitted stack.

    Args:
        probabilities: By base model, the probability from each of its classifiers.
        steps: A row per base model, with the columns `vote` and `coefficient`.
        intercept: The meta-learner's intercept.
        result: The stack's probability.
    """
    total = steps["vote"] @ steps["coefficient"]
    boxes = {
        "logit": (7.4, 5, f"Sum {total:.2f}\nIntercept {intercept:.2f}", GREEN),
        "result": (9.5, 5, f"σ({total + intercept:.2f})\n= {result:.2f}", GREEN),
    }
    arrows: list[Sequence[str]] = [("logit", "result")]
    for y, (name, p) in zip(np.linspace(9, 1, len(steps)), probabilities.items()):
        vote, coefficient = steps.loc[name, ["vote", "coefficient"]]
        values = "  ".join(f"{value:.2f}" for value in np.asarray(p))
        boxes[name] = (1.1, y, f"{name}\n{values}", BLUE)
        boxes[f"{name} vote"] = (3.5, y, f"Vote {vote:.2f}", BLUE)
        boxes[f"{name} term"] = (5.2, y, f"× {coefficient:.2f}", GREEN)
        arrows += pairwise([name, f"{name} vote", f"{name} term", "logit"])
    draw_flowchart(boxes, arrows, (8.5, 3.2))


def plot_convolution(words: Sequence[str], x: ArrayLike, u: ArrayLike, h: ArrayLike) -> None:
    """Plot the embeddings `x` of `words`, the filter `u` at its best position, and activations `h`.

    The shapes are (word_count, 2), (kernel_size, 2) and (word_count - kernel_size + 1,).
    """
    x, u, h = np.asarray(x), np.asarray(u), np.asarray(h)
    aligned_filter = np.full(x.shape, np.nan)
    aligned_filter[h.argmax() : h.argmax() + len(u)] = u
    activations = np.full((len(x), 1), np.nan)
    activations[: len(h), 0] = h
    panels = {
        "x": (x, ["ending", "beginning"], "Blues"),
        "u": (aligned_filter, ["ending", "beginning"], "Oranges"),
        "h": (activations, ["activation"], "Greens"),
    }
    _, axes = plt.subplots(3, figsize=(7, 2.9), height_ratios=[2, 2, 1])
    for ax, (symbol, (values, rows, colors)) in zip(axes, panels.items()):
        table = pd.DataFrame(values.T, rows, list(words))
        sns.heatmap(table, annot=True, cmap=colors, vmin=-0.2, vmax=2, cbar=False, lw=1, ax=ax)
        ax.tick_params(labeltop=symbol == "x", labelbottom=False, length=0, labelrotation=0)
        ax.set_ylabel(f"${symbol}$", rotation=0, va="center", fontsize=13, labelpad=10)
    plt.gcf().align_ylabels()
