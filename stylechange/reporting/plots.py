"""Matplotlib rendering of a report."""

from functools import partial

lazy import matplotlib.pyplot as plt
lazy from matplotlib.figure import Figure

from stylechange.reporting.charts import Charts
from stylechange.reporting.report import GRAY, SENTENCE_COLOR, Report
from stylechange.utils.errors import InputError, escape_control_characters, require_extra

MAX_DENDROGRAM_LEAVES = 100


def _escape_label(text: str) -> str:
    """Escape control characters, and the `$` that starts matplotlib's math mode."""
    return escape_control_characters(text).replace("$", r"\$")


def _close_figure(figure: Figure, **display_options: object) -> None:
    plt.close(figure)


def plot_report(report: Report, kind: str) -> Figure:
    """Return the plot of this `kind`: "authors" or, if `report` has charts, one of those."""
    require_extra("notebooks", "matplotlib")
    if kind == "authors":
        figure = _plot_authors(report)
    elif report.charts and kind in ("scores", "dendrogram"):
        figure = (_plot_scores if kind == "scores" else _plot_dendrogram)(report.charts)
    else:
        expected = '"authors", "scores" or "dendrogram"' if report.charts else '"authors"'
        raise InputError(f"kind must be {expected} for this result, got {kind!r}")
    if "inline" in plt.get_backend():
        # Jupyter shows a cell's value, and then every open figure. Close this one once it is shown.
        vars(figure)["_repr_mimebundle_"] = partial(_close_figure, figure)
    return figure


def _plot_scores(charts: Charts) -> Figure:
    figure, axes = plt.subplots(figsize=(8, 2.8), layout="constrained")
    legend = {}
    for name, color, points in charts.build_series():
        (legend[_escape_label(name)],) = axes.plot(*zip(*points), color=color)
    legend["Someone else"] = axes.axhline(0, color=GRAY, linestyle="--", linewidth=1)
    axes.set(xlabel="Position in the document", ylabel="Log likelihood ratio", xlim=(0, 1))
    axes.xaxis.set_major_formatter("{x:.0%}")
    figure.legend(legend.values(), legend.keys(), loc="outside right upper")
    return figure


def _plot_dendrogram(charts: Charts) -> Figure:
    leaves, links = charts.build_dendrogram(MAX_DENDROGRAM_LEAVES)
    figure, axes = plt.subplots(figsize=(8, 1 + 0.2 * len(leaves)), layout="constrained")
    for points in links:
        axes.plot(*zip(*points), color=GRAY, linewidth=1)
    axes.set_yticks(range(len(leaves)), [_escape_label(label) for label, _ in leaves])
    axes.yaxis.tick_right()
    for tick_label, (_, color) in zip(axes.get_yticklabels(), leaves):
        tick_label.set(**{"color": color} if color else {"fontweight": "bold"})
    axes.set(xlabel="Cosine distance (average linkage)", ylim=(len(leaves) - 0.5, -0.5))
    axes.set_xlim(axes.get_xlim()[1], 0)
    return figure


def _plot_authors(report: Report) -> Figure:
    """Plot each author's spans as colored bands, behind each boundary's change probability."""
    figure, axes = plt.subplots(figsize=(8, 2.8), layout="constrained")
    legend = {}
    for author, start, stop in report.spans:
        band = axes.axvspan(start + 0.5, stop + 0.5, color=author.color, alpha=0.35, linewidth=0)
        legend[_escape_label(author.name)] = band
    for highlight in report.highlights:
        if highlight.color == SENTENCE_COLOR:
            left, right = (offset + 0.5 for offset in report.get_extent(highlight))
            legend["Flagged sentences"] = axes.axvspan(left, right, color=SENTENCE_COLOR, alpha=0.7)
    paragraph_count = len(report.paragraphs)
    heights = {i + 0.5: p.probability for i, p in enumerate(report.paragraphs) if p.probability}
    if heights:
        line_width = 3 if paragraph_count < 80 else 1
        axes.vlines([*heights], 0, [*heights.values()], color="0.15", lw=line_width)
        axes.set_ylabel("Probability of a change")
    else:
        axes.set_yticks([])
    axes.set(xlabel="Paragraph", ylim=(0, 1), xlim=(0.5, max(paragraph_count, 1) + 0.5))
    axes.set_title(_escape_label(report.headline))
    axes.locator_params(axis="x", integer=True)
    figure.legend(legend.values(), legend.keys(), loc="outside right upper")
    return figure
