"""The ranked list of a batch, rendered for a terminal, as an index page and as CSV."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from textwrap import fill

from stylechange.api.analysis import Analysis
from stylechange.parsing.blocks import Reason
from stylechange.reporting.pages import render_template
from stylechange.reporting.report import AuthorLabel
from stylechange.reporting.wording import format_count, format_percent
from stylechange.utils.errors import escape_control_characters

Cell = str | int | float | None
MAX_LISTED_FILES = 10
STAMP_PLACEHOLDER = "\0"  # Every renderer escapes NUL in users' text, so it is unambiguous.
MIN_UNREAD_FRACTION = 0.2
# Unlike references or tables, text that is excluded for these reasons may be the author's prose.
_PROSE_REASONS = (Reason.QUOTATION, Reason.NOT_PROSE, Reason.HIDDEN, Reason.SHORT)

# A spreadsheet parses the first alternative as a formula, and the second as a number or a date.
_NON_TEXT_CELL = re.compile(r"\s*[=+\-@].*|[\d\W]+(?:[eE]\d+)?", re.DOTALL)


@dataclass(frozen=True)
class Row:
    """One document in the ranked list.

    Attributes:
        file: The document's path.
        finding: The verdict, or the reason why there is none.
        probability: The sort key, highest first, or None if the model did not run.
        cells: The other CSV columns.
        author: The student after whom the file is named, if any.
        section: The heading under which the row is listed if it has no `probability`.
        warning: A short mark for unread prose or for notes.
        notes: The notes to which `warning` refers.
        href: The URL of the document's page, relative to the index page.
        spans: The author spans that the index page draws.
    """

    file: str
    finding: str
    probability: float | None = None
    cells: Mapping[str, Cell] = field(default_factory=dict)
    author: str = ""
    section: str = "Not ranked"
    warning: str = ""
    notes: Sequence[str] = ()
    href: str = ""
    spans: Sequence[tuple[AuthorLabel, int, int]] = ()

    @property
    def file_name(self) -> str:
        """The last component of `file`."""
        return PurePath(self.file).name


@dataclass(frozen=True)
class Summary:
    """The wording above and below a ranked list.

    Attributes:
        title: The outcome for the whole batch.
        ranked_by: A noun phrase for `Row.probability`.
        cautions: Error rates and limitations.
        probability_heading: The column heading of `Row.probability`.
        warnings: Problems with the inputs, shown above the list.
    """

    title: str
    ranked_by: str
    cautions: Sequence[str]
    probability_heading: str = "Probability"
    warnings: Sequence[str] = ()


def build_error_row(file: str, reason: str) -> Row:
    """Return the row of a `file` that could not be analyzed."""
    return Row(file, f"Not read: {reason}", cells={"status": "error"})


def _describe_unread_prose(analysis: Analysis) -> str:
    """Return a mark if much of the prose, or most of the document, was excluded; or else ""."""
    excluded, read_count = analysis.words_left_out, analysis.words_read
    total = read_count + sum(excluded.values())
    prose_count = sum(excluded.get(reason, 0) for reason in _PROSE_REASONS)
    is_prose_unread = prose_count > MIN_UNREAD_FRACTION * (read_count + prose_count)
    if not is_prose_unread and 2 * read_count >= total:
        return ""
    main_reason = max(excluded, key=excluded.__getitem__)
    return f"{format_percent(1 - read_count / total)} unread, chiefly {main_reason}"


def add_coverage(row: Row, analysis: Analysis, shared_notes: Sequence[str] = ()) -> Row:
    """Return `row` with the warning mark and the CSV columns on how much was read."""
    notes = [note for note in analysis.notes if note not in shared_notes]
    note_count = format_count(len(notes), "note") if notes else ""
    warning = "; ".join(filter(None, [_describe_unread_prose(analysis), note_count]))
    cells: dict[str, Cell] = {
        "status": analysis.status,
        "words_read": analysis.words_read,
        "words_left_out": sum(analysis.words_left_out.values()),
        "notes": " ".join(analysis.notes),
        "warning": warning,
    }
    return replace(row, cells={**row.cells, **cells}, warning=warning, notes=notes)


def describe_skipped_files(paths: Sequence[object]) -> str:
    """Return a warning that names up to `MAX_LISTED_FILES` of `paths`."""
    names = ", ".join(map(str, paths[:MAX_LISTED_FILES]))
    suffix = f", and {len(paths) - MAX_LISTED_FILES:,} more" if paths[MAX_LISTED_FILES:] else ""
    return f"Skipped, as not a document in a supported format: {names}{suffix}"


def _group_rows(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Group `rows` by section heading. The heading of the ranked rows is ""."""
    sections: dict[str, list[Row]] = {}
    for row in rows:
        sections.setdefault(row.section if row.probability is None else "", []).append(row)
    return sections


def _wrap_sentences(sentences: Sequence[str]) -> list[str]:
    return [fill(escape_control_characters(sentence), 100) for sentence in sentences]


def render_index_text(summary: Summary, rows: Sequence[Row]) -> str:
    """Render the list for a terminal, with one line for each row and for each of its notes."""
    lines = _wrap_sentences([f"{summary.title}. Ranked by the {summary.ranked_by}."])
    lines += _wrap_sentences(summary.warnings)
    heading = summary.probability_heading
    file_width = min(max(len(row.file) for row in rows), 60)
    author_width = max(len(row.author) for row in rows)

    def format_line(percent: str, author: str, file: str, finding: str) -> str:
        author_cell = f"{author:{max(author_width, len('Student'))}}  " if author_width else ""
        line = f"{percent:>{len(heading)}}  {author_cell}{file:{file_width}}  {finding}"
        return escape_control_characters(line)

    for section, section_rows in _group_rows(rows).items():
        lines += [
            "",
            f"{section}:" if section else format_line(heading, "Student", "File", "Finding"),
        ]
        for row in section_rows:
            percent = "" if row.probability is None else format_percent(row.probability)
            mark = f" [! {row.warning}]" if row.warning else ""
            lines.append(format_line(percent, row.author, row.file, row.finding + mark))
            lines += [f"{'':{len(heading) + 4}}{escape_control_characters(n)}" for n in row.notes]
    return "\n".join([*lines, "", *_wrap_sentences(summary.cautions)])


def render_index_page(summary: Summary, rows: Sequence[Row], skipped: Sequence[object]) -> str:
    """Render the list as an HTML page that links to each report and names the `skipped` files."""
    warnings = [*summary.warnings, *([describe_skipped_files(skipped)] if skipped else [])]
    values = vars(summary) | {"warnings": warnings, "sections": _group_rows(rows)}
    return render_template("index.html", is_page=True, **values)


def _escape_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return "'" * bool(_NON_TEXT_CELL.fullmatch(cell)) + escape_control_characters(cell)
    return round(cell, 4) if isinstance(cell, float) else cell


def render_csv(rows: Sequence[Row]) -> bytes:
    """Render `rows` as CSV in which text stays text, with the UTF-8 BOM that Excel requires."""
    records = [{"file": row.file, "finding": row.finding, **row.cells} for row in rows]
    stream = io.StringIO()
    columns = list({**record for record in records})
    writer = csv.DictWriter(stream, [*columns, "generator"], quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for record in records:
        cells = {column: _escape_cell(cell) for column, cell in record.items()}
        writer.writerow(cells | {"generator": STAMP_PLACEHOLDER})
    return stream.getvalue().encode("utf-8-sig")
