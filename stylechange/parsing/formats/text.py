"""Plain text."""

from dataclasses import replace

from stylechange.parsing.lines import NEXT_LINE, Line, ParsedLines, compute_quantile
from stylechange.parsing.pages import find_line_numbers
from stylechange.parsing.pasted import mark_headers_and_footers


def parse_text(text: str) -> ParsedLines:
    """Return the non-blank lines of `text`, with indents relative to the margin."""
    rows = [row.expandtabs(4).rstrip() for row in text.replace("\f", "").splitlines()]
    for index, (start, stop) in find_line_numbers(rows).items():
        rows[index] = rows[index][start:stop]
    lines, gap = [], NEXT_LINE
    for row in rows:
        if row:
            lines.append(Line(row.lstrip(), gap, len(row) - len(row.lstrip()), len(row)))
        gap = NEXT_LINE if row else gap + 1
    margin = compute_quantile([line.indent for line in lines], 0.2) if lines else 0
    lines = [replace(line, indent=line.indent - margin, end=line.end - margin) for line in lines]
    return mark_headers_and_footers(lines), []
