"""Terminal rendering of a report. Control characters in the document are escaped."""

import shutil
from textwrap import fill, wrap

from stylechange.reporting.report import COLORS, Report, Table
from stylechange.reporting.wording import format_percent, truncate_text
from stylechange.utils.errors import escape_control_characters

MAX_LISTED_PARAGRAPHS = 60  # A longer document lists only the paragraphs adjacent to a change.
MAX_QUOTED_LENGTH = 2000
_INDENT = " " * 5
_ANSI_CODES = dict(zip(COLORS, (34, 33, 32, 35, 31, 94, 93, 36)))


def render_text(report: Report, use_color: bool = False) -> str:
    """Render `report` at the terminal's width, with ANSI colors if `use_color`."""
    width = min(max(shutil.get_terminal_size().columns, 60), 120)
    escape = escape_control_characters
    coverage = [fill(escape(sentence), width) for sentence in report.coverage]
    sections = [
        [escape(f"{report.headline}. {report.summary}"), *coverage],
        [f"{format_percent(p):>10}  {escape(author.name)}" for author, p in report.ranking],
        _render_highlights(report, width),
        *map(_render_table, report.tables),
        _render_paragraphs(report, width, use_color),
        [fill(escape(sentence), width) for sentence in report.cautions],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _render_highlights(report: Report, width: int) -> list[str]:
    lines = [report.highlights_title] if report.highlights else []
    for rank, highlight in enumerate(report.highlights, 1):
        lines.append(f"{rank:>3}. {highlight.location}: {highlight.description}")
        # Sentences are quoted in full, since a paragraph's number does not locate them.
        max_length = MAX_QUOTED_LENGTH if highlight.characters else width - len(_INDENT)
        for text in (report.get_excerpt(highlight, max_length), highlight.evidence):
            lines += wrap(text, width, initial_indent=_INDENT, subsequent_indent=_INDENT)
    return [escape_control_characters(line) for line in lines]


def _render_table(table: Table) -> list[str]:
    rows = [[truncate_text(cell, 20) for cell in row] for row in (table.columns, *table.rows)]
    lines = [f"  {ngram:20}" + "".join(f"{rate:>18}" for rate in rates) for ngram, *rates in rows]
    return [escape_control_characters(table.title), *lines]


def _render_paragraphs(report: Report, width: int, use_color: bool) -> list[str]:
    if not any(paragraph.probability or paragraph.contrasts for paragraph in report.paragraphs):
        return []
    indexed = list(enumerate(report.paragraphs))
    if len(indexed) > MAX_LISTED_PARAGRAPHS:
        changes = {index for index, paragraph in indexed if paragraph.is_change}
        indexed = [(index, p) for index, p in indexed if index in changes or index + 1 in changes]
    lines = [f"{'¶':>6}  {'':9}{'Change':>8}"] if indexed else []
    for index, paragraph in indexed:
        lines += [f"{'':28}↓ {contrast}" for contrast in paragraph.contrasts]
        percent = format_percent(paragraph.probability) if paragraph.probability else ""
        percent = percent.replace("over ", ">").replace("under ", "<") + " *"[paragraph.is_change]
        name, color = paragraph.author
        line = f"{index + 1:>6}  {name:9}{percent:>9}  {truncate_text(paragraph.text, width - 28)}"
        lines.append(f"\x1b[{_ANSI_CODES[color]}m{line}\x1b[0m" if use_color else line)
    return lines
