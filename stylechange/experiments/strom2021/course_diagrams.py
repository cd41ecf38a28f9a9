"""The diagrams of the chapters on samples and stacking, which the paper doesn't have."""

from collections.abc import Sequence
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from stylechange.experiments.plots import draw_flowchart
from stylechange.experiments.strom2021.diagrams import AMBER, BLUE, GRAY, GREEN, PINK

FILL_ALPHA = 0.3


def _draw_cell(
    ax: Axes, column: int, row: int, text: str, color: str, outlined: bool = False
) -> None:
    """Draw one labelled cell of a grid, centered on (`column`, `row`)."""
    style: dict = {"facecolor": (color, FILL_ALPHA), "edgecolor": "0.1" if outlined else "none"}
    ax.add_patch(Rectangle((column - 0.46, row - 0.44), 0.92, 0.88, linewidth=1.8, **style))
    ax.text(column, row, text, ha="center", va="center")


def _hide_frame(ax: Axes) -> None:
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def draw_pair_matrix(authors: Sequence[int]) -> Figure:
    """Draw the lower triangle of a document's paragraph pairs, with their indices and labels."""
    length = len(authors)
    figure, ax = plt.subplots(figsize=(7.5, 3.2))
    for index, (later, earlier) in enumerate(zip(*np.tril_indices(length, -1))):
        is_same = authors[earlier] == authors[later]
        text, color = f"Sample {index}\nlabel {int(is_same)}", GREEN if is_same else PINK
        _draw_cell(ax, earlier, later, text, color, outlined=later - earlier == 1)
    names = [f"{index}: author {author}" for index, author in enumerate(authors)]
    ax.set_xticks(range(length - 1), names[:-1])
    ax.set_yticks(range(1, length), names[1:])
    ax.set(xlim=(-0.5, length - 1.5), ylim=(length - 0.5, 0.5), title="Task 3's pairs")
    ax.set(xlabel="Earlier paragraph j", ylabel="Later paragraph i")
    _hide_frame(ax)
    handles = [
        Patch(facecolor=(GREEN, FILL_ALPHA), label="Same author"),
        Patch(facecolor=(PINK, FILL_ALPHA), label="Different authors"),
        Patch(facecolor="white", edgecolor="0.1", linewidth=1.8, label="Adjacent: also in Task 2"),
    ]
    figure.legend(handles=handles, loc="outside right center", frameon=False)
    return figure


def draw_folds(fold: np.ndarray, names: Sequence[str]) -> Figure:
    """Draw which of the samples `names` each fold model is fitted on, and which it predicts."""
    fold_count = len(np.unique(fold))
    figure, ax = plt.subplots(figsize=(8, 3))
    for column, held_out_fold in enumerate(fold):
        for row in range(fold_count):
            text, color = ("predict", AMBER) if row == held_out_fold else ("fit", BLUE)
            _draw_cell(ax, column, row, text, color)
        _draw_cell(ax, column, fold_count, f"from {held_out_fold}", AMBER, outlined=True)
    row_names = [*(f"Fold model {index}" for index in range(fold_count)), "Column of Z"]
    ax.set_xticks(range(len(fold)), names)
    ax.set_yticks(range(len(row_names)), row_names)
    ax.set(xlim=(-0.5, len(fold) - 0.5), ylim=(fold_count + 0.5, -0.5), xlabel="Training document")
    _hide_frame(ax)
    return figure


def draw_stacking() -> Figure:
    """Draw how a stacking ensemble is fitted, above how it predicts."""
    boxes = {
        "train": (0.7, 8.2, "Training\nsamples", GRAY),
        "fit": (3.2, 8.2, "Fit four fold models of\neach base classifier", BLUE),
        "out_of_fold": (6.1, 8.2, "Z: each sample's\nout-of-fold probabilities", AMBER),
        "fit_meta": (8.9, 8.2, "Fit the meta-learner\non Z and the labels", PINK),
        "new": (0.7, 1.8, "A new\nsample", GRAY),
        "predict": (3.2, 1.8, "Predict with\nevery fold model", BLUE),
        "mean": (6.1, 1.8, "z: each classifier's\nmean over its four", AMBER),
        "meta": (8.9, 1.8, "One probability:\nσ(b + w · z)", PINK),
    }
    arrows = [
        *pairwise(["train", "fit", "out_of_fold", "fit_meta"]),
        *pairwise(["new", "predict", "mean", "meta"]),
        ("fit", "predict", "fold models"),
        ("fit_meta", "meta", "w and b"),
    ]
    draw_flowchart(boxes, arrows, (9, 2.6))
    return plt.gcf()
