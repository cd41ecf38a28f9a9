"""Diagrams for the chapters on the joint model, drawn from each chapter's own example."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from numpy.typing import ArrayLike

from stylechange.joint.decoder import infer_length

type Prefix = tuple[int, ...]

GRAY, BLUE, GREEN = "0.6", "C0", "C2"


def plot_pair_matrices(values_by_title: Mapping[str, ArrayLike]) -> None:
    """Plot each flat array of pair values, shape (pair_count,), as a symmetric matrix."""
    count = len(values_by_title)
    _, axes = plt.subplots(1, count, figsize=(2.9 * count, 2.7), squeeze=False)
    for ax, (title, values) in zip(axes[0], values_by_title.items()):
        flat = np.asarray(values, float)
        n, limit = infer_length(flat), 1.3 * abs(flat).max()
        later, earlier = np.tril_indices(n, -1)
        matrix = np.full((n, n), np.nan)
        matrix[later, earlier] = matrix[earlier, later] = flat
        options = {"annot": True, "fmt": "g", "cbar": False, "square": True, "lw": 1}
        sns.heatmap(matrix, cmap="RdBu", vmin=-limit, vmax=limit, ax=ax, **options)
        ax.tick_params(labelrotation=0)
        ax.set(title=title, xlabel="Paragraph j", ylabel="Paragraph i")


def plot_directions(vectors_by_title: Mapping[str, np.ndarray], authors: np.ndarray) -> None:
    """Plot each array of style vectors, shape (paragraph_count, 2), as arrows of unit norm."""
    count = len(vectors_by_title)
    _, axes = plt.subplots(1, count, figsize=(3.2 * count, 3.2), squeeze=False)
    for ax, (title, z) in zip(axes[0], vectors_by_title.items()):
        u = z / np.linalg.norm(z, axis=1, keepdims=True)
        ax.add_patch(plt.Circle((0, 0), 1, fill=False, color="0.85"))
        for direction, author in zip(u, authors):
            style = {"arrowstyle": "-|>", "color": f"C{author - 1}", "lw": 2, "shrinkB": 0}
            ax.annotate("", direction, (0, 0), arrowprops=style)
            neighbors = np.flatnonzero(u @ direction > 0.99)  # Overlapping arrows share a label.
            label = ", ".join(map(str, neighbors))
            ax.text(*1.22 * u[neighbors[0]], label, ha="center", va="center")
        ax.set(title=title, xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect="equal")
        ax.axis("off")


def draw_cross_fitting(fold_count: int = 5) -> None:
    """Draw which folds fit each projection matrix, and which fold it then projects."""
    _, ax = plt.subplots(figsize=(7.5, 2.9))
    for row in range(fold_count + 1):
        for fold in range(fold_count):
            color, text = (GREEN, "project") if fold == row else (BLUE, "fit")
            bars = ax.barh(row, 0.94, left=fold - 0.47, color=(color, 0.25), edgecolor=color)
            ax.bar_label(bars, [text], label_type="center")
    x = fold_count - 0.35
    ax.plot([x, x], [-0.4, fold_count - 0.6], color=GREEN)
    ax.text(x + 0.1, (fold_count - 1) / 2, "Out-of-fold vectors\ntrain the trees", va="center")
    ax.text(x + 0.1, fold_count, "Kept for new documents", va="center")
    ax.set_xticks(range(fold_count), [f"Fold {fold}" for fold in range(fold_count)])
    ax.set_yticks(range(fold_count + 1), [*(f"$W_{row}$" for row in range(fold_count)), "$W$"])
    ax.set(xlim=(-0.5, fold_count + 1.5), ylim=(fold_count + 0.5, -0.5))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    sns.despine(ax=ax, left=True, bottom=True)


def draw_beam_search(beams: Sequence[Sequence[Prefix]], score: Callable[[Prefix], float]) -> None:
    """Draw the tree of a beam search: every extension with its `score`, in gray if it is pruned.

    Args:
        beams: The prefixes that are kept after each paragraph, from `[(1,)]` on.
        score: Maps a prefix of one-based authors to its score.
    """
    layers = [list(beams[0])] + [
        [(*prefix, author) for prefix in sorted(beam) for author in range(1, max(prefix) + 2)]
        for beam in beams[:-1]
    ]
    _, ax = plt.subplots(figsize=(8, 0.5 + 0.42 * max(map(len, layers))))
    y = {prefix: (row + 0.5) / len(layer) for layer in layers for row, prefix in enumerate(layer)}
    for x, (layer, beam) in enumerate(zip(layers, beams)):
        for prefix in layer:
            color = BLUE if prefix in beam else GRAY
            text = f"{' '.join(map(str, prefix))}  ({score(prefix):.1f})"
            box = {"boxstyle": "round,pad=0.4", "facecolor": (color, 0.18), "edgecolor": color}
            ax.text(x, y[prefix], text, ha="center", va="center", bbox=box)
            if x:
                ax.plot([x - 0.75, x - 0.3], [y[prefix[:-1]], y[prefix]], color=color)
    ax.set(xlim=(-0.3, len(layers) - 0.6), ylim=(1, 0))
    ax.axis("off")
