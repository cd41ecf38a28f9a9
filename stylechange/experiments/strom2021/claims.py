"""The table, plot and summary of `make claims`, each made from the entries of `claims.json`.

Entries from a quick run, a sample or a subsample have no verdict, and none is shown for them.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from stylechange.experiments.publishing import (
    REPOSITORY_ROOT,
    Table,
    add_caption,
    publish_figure,
    publish_table,
)
from stylechange.experiments.strom2021.verdicts import NEGLIGIBLE_GAIN

Entry = Mapping[str, Any]

NO_VERDICTS = "A run of this size gives no verdicts."
MARKERS = {"holds": ("C0", "o"), "fails": ("C3", "X"), "unclear": ("0.45", "s"), None: ("0.3", "o")}


def load_claims() -> list[dict[str, Any]]:
    """Load the entries of the committed `figures/claims.json`."""
    return json.loads((REPOSITORY_ROOT / "figures/claims.json").read_text("utf-8"))


def _format_run_label(claims: Sequence[Entry]) -> str:
    run = claims[0]["run"]
    return run if claims[0]["verdict"] else f"{run} {NO_VERDICTS}"


def _format_claim(entry: Entry) -> str:
    return f"{entry['claim']} ({entry['task']})"


def _format_difference(entry: Entry) -> str:
    low, high = entry["interval"]
    return f"{entry['difference']:+.3f} ({low:+.3f} to {high:+.3f})"


def build_claims_table(claims: Sequence[Entry], topic: str | None = None) -> Table:
    """Tabulate every claim, or those of one `topic`."""
    rows = []
    for entry in claims:
        if topic in (None, entry["topic"]):
            row = {
                "Claim": entry["claim"],
                "Task": entry["task"],
                "Source": f"Paper, §{entry['section']}" if entry["section"] else "Our question",
                "Models": entry["models"],
                "Difference": _format_difference(entry),
            }
            rows.append(row | {"Verdict": entry["verdict"]} if entry["verdict"] else row)
    caption = "Paired differences in validation macro-F1, with 95% intervals."
    return Table(rows, f"{caption} {_format_run_label(claims)}")


def summarize_claims(claims: Sequence[Entry]) -> str:
    """Summarize the verdicts on the paper's own claims, as Markdown."""
    if not claims[0]["verdict"]:
        return _format_run_label(claims)
    paper_entries = [entry for entry in claims if entry["source"] == "paper"]
    confirmed_count = sum(entry["verdict"] == "holds" for entry in paper_entries)
    headline = f"The paper's claims hold in {confirmed_count} of our {len(paper_entries)} tests."
    lines = [f"**{headline}**", ""]
    for outcome in ("fails", "unclear"):
        lines += [
            f"- {outcome.capitalize()}: {_format_claim(entry)}, at {_format_difference(entry)}."
            for entry in paper_entries
            if entry["verdict"] == outcome
        ]
    return "\n".join([*lines, "", f"*{_format_run_label(claims)}*"])


def plot_claims(claims: Sequence[Entry]) -> Figure:
    """Plot each difference with its confidence interval, grouped by the claim's source."""
    titles = {"paper": "The paper's claims", "ours": "Our questions"}
    groups = {source: [entry for entry in claims if entry["source"] == source] for source in titles}
    heights = [len(group) + 1 for group in groups.values()]
    size = (9.5, 1.5 + 0.25 * sum(heights))
    figure, axes = plt.subplots(2, figsize=size, sharex=True, height_ratios=heights)
    legend = {}
    for ax, (source, group) in zip(axes, groups.items()):
        ax.axvspan(-NEGLIGIBLE_GAIN, NEGLIGIBLE_GAIN, color="0.92")
        ax.axvline(0, color="0.5", linewidth=1)
        for row, entry in enumerate(group):
            color, marker = MARKERS[entry["verdict"]]
            ax.hlines(row, *entry["interval"], color=color)
            (legend[entry["verdict"]],) = ax.plot(entry["difference"], row, marker, color=color)
        ax.set_yticks(range(len(group)), map(_format_claim, group))
        ax.set(title=titles[source], ylim=(len(group), -1))
    axes[-1].set(xlabel="Difference in validation macro-F1")
    if claims[0]["verdict"]:
        axes[0].legend(legend.values(), legend.keys())
    caption = f"Bars are paired 95% intervals, and the grey band is ±{NEGLIGIBLE_GAIN}."
    return add_caption(figure, f"{caption} {_format_run_label(claims)}")


def publish_claims(claims: Sequence[Entry], output_directory: Path) -> None:
    """Write the table and the plot to `output_directory / "claims"`."""
    publish_table(build_claims_table(claims), output_directory / "claims/claims")
    publish_figure(plot_claims(claims), output_directory / "claims/claims")
