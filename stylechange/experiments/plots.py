"""The style that all plots share, and two kinds of diagram that many chapters draw.

The palette stays distinct under the common forms of color blindness. A strip of paragraphs also
prints each author's number, so color is never the only cue.
"""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes

COLORS = sns.color_palette("colorblind")


def apply_plot_style() -> None:
    """Apply the project's style to later plots, and make outputs reproducible.

    The font is the one that comes with matplotlib, so a picture is the same on every machine.
    Arrays print to three decimals, which hides the last digits in which processors differ. No
    warning is silenced.
    """
    np.set_printoptions(precision=3, suppress=True, linewidth=100, legacy="1.25")
    sns.set_theme(style="ticks", palette=COLORS, font="DejaVu Sans", font_scale=0.9)
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    plt.rcParams.update({"figure.constrained_layout.use": True, "figure.dpi": 90})


def plot_authors(rows: Mapping[str, Sequence[int]], ax: Axes | None = None) -> Axes:
    """Draw each named list of authors as a strip of numbered, colored paragraphs.

    An author of 0 stands for a paragraph that has not been decided yet.
    """
    length = max(map(len, rows.values()))
    if ax is None:
        _, ax = plt.subplots(figsize=(1.8 + 0.55 * length, 0.7 + 0.42 * len(rows)))
    for row, authors in enumerate(rows.values()):
        colors = [COLORS[(author - 1) % len(COLORS)] if author else "0.93" for author in authors]
        bars = ax.barh(row, 0.9, left=np.arange(len(authors)) + 0.55, color=colors)
        labels = [str(author or "") for author in authors]
        ax.bar_label(bars, labels, label_type="center", color="white", weight="bold")
    ax.set_yticks(range(len(rows)), list(rows))
    ax.set(xticks=range(1, length + 1), xlabel="Paragraph", ylim=(len(rows) - 0.5, -0.5))
    return ax


def draw_flowchart(
    boxes: Mapping[str, tuple], arrows: Sequence[Sequence[str]], size: tuple[float, float]
) -> None:
    """Draw boxes and arrows on a canvas of 10 by 10, in a figure of `size` inches.

    A box is (x, y, text, color). An arrow is the names of two boxes, and perhaps a note.
    """
    _, ax = plt.subplots(figsize=size)
    text_boxes = {}
    for name, (x, y, text, color) in boxes.items():
        style = {"boxstyle": "round,pad=0.5", "facecolor": (color, 0.18), "edgecolor": color}
        text_boxes[name] = ax.text(x, y, text, ha="center", va="center", bbox=style)
    for start, end, *note in arrows:
        tail, head = text_boxes[start], text_boxes[end]
        line = {
            "arrowstyle": "-|>",
            "color": "0.3",
            "patchA": tail.get_bbox_patch(),
            "patchB": head.get_bbox_patch(),
        }
        ax.annotate("", head.get_position(), tail.get_position(), arrowprops=line, zorder=4)
        x, y = np.mean([tail.get_position(), head.get_position()], axis=0)
        ax.annotate("".join(note), (x, y), (4, 4), textcoords="offset points", style="italic")
    ax.set(xlim=(0, 10), ylim=(0, 10))
    ax.axis("off")
