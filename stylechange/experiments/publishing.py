"""Turning results into the tables and plots of `figures/`, and copying tables into the docs."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from stylechange.utils.files import read_json, write_bytes

REPOSITORY_ROOT = Path(__file__).parents[2]


def load_results(name: str) -> dict[str, Any]:
    """Load the committed results file `figures/<name>.json`, from any working directory."""
    return read_json(REPOSITORY_ROOT / "figures" / f"{name}.json")


def format_macro_f1(scores: Mapping[str, Any]) -> str:
    """Format a macro-F1 and its confidence interval as a table cell."""
    low, high = scores["macro_f1_interval"]
    return f"{scores['macro_f1']:.3f} ({low:.3f} to {high:.3f})"


def format_accuracy(scores: Mapping[str, Any]) -> str:
    """Format an accuracy and its confidence interval, in percent."""
    low, high = scores["interval"]
    return f"{100 * scores['accuracy']:.1f} ({100 * low:.1f} to {100 * high:.1f})"


@dataclass(frozen=True)
class Table:
    """A captioned table, which renders itself in a notebook.

    `rows` is anything that pandas makes a data frame of, such as a list of dictionaries. The
    caption ends with the label of the results, so that a quick run can't pass for a full one.
    """

    rows: Any
    caption: str

    def markdown(self) -> str:
        """Render the table as Markdown, with its caption below it."""
        table = pd.DataFrame(self.rows).to_markdown(index=False, disable_numparse=True)
        return f"{table}\n\n*{self.caption}*\n"

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def __repr__(self) -> str:
        return self.markdown()


def publish_table(table: Table, path: Path, numbered: bool = False) -> None:
    """Write `<path>.md`, and also CSV and LaTeX if the table is `numbered` in a paper."""
    texts = {".md": table.markdown()}
    if numbered:
        frame = pd.DataFrame(table.rows)
        caption = re.sub(r"([%_&#$])", r"\\\1", table.caption)
        label = f"tab:{path.name}"
        texts[".tex"] = frame.to_latex(index=False, escape=True, caption=caption, label=label)
        texts[".csv"] = frame.assign(Caption=table.caption).to_csv(index=False)
    for suffix, text in texts.items():
        write_bytes(path.with_suffix(suffix), text.encode())


def add_caption(figure: Figure, caption: str) -> Figure:
    """Write `caption` under `figure`, and return the figure."""
    characters_per_inch = 14
    lines = textwrap.fill(caption, round(characters_per_inch * figure.get_figwidth()))
    figure.supxlabel(lines, fontsize=9, color="0.25")
    return figure


def publish_figure(figure: Figure, path: Path) -> None:
    """Write `<path>.png`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path.with_suffix(".png"), dpi=130)


_INCLUSION = re.compile(
    r"^<!-- (figures/[\w/]+\.md) -->$.*?^<!-- end -->", re.DOTALL | re.MULTILINE
)


def include_tables(page: str, root: Path) -> str:
    """Replace each table that `page` includes with the current file under `root`."""

    def render_inclusion(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->\n{(root / match[1]).read_text('utf-8')}<!-- end -->"

    return _INCLUSION.sub(render_inclusion, page)


def refresh_docs(root: Path = Path()) -> None:
    """Update the tables in the README and the docs under `root`."""
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        write_bytes(page, include_tables(page.read_text("utf-8"), root).encode())
