"""Page layout analysis: separate the body from headers, footers and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mean, median
from typing import Self

from stylechange.parsing.blocks import Origin, Reason
from stylechange.parsing.inline import mark_annotation, strip_markers
from stylechange.parsing.lines import GAP_RATIO, NEW_PARAGRAPH, UNKNOWN_GAP, Line, compute_quantile
from stylechange.parsing.outline import is_division_label
from stylechange.parsing.sentences import is_continued

SUPERSCRIPT_OFFSET = 0.2  # Minimum rise above the baseline, as a fraction of the font size.
FONT_SIZE_RATIO = 0.94  # Two font sizes differ if their ratio is below this.
HEADING_SIZE_RATIOS = 1.55, 1.3, 1.12  # The minimum for levels 1 to 3, relative to the body.
PAGE_NUMBER = re.compile(
    r"(?i:page |p\. )?[-–—\[ ]*(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d+)?[-–—\] ]*"
)
# Each position of a line number, with the minimum fraction of the rows that they must count.
_LINE_NUMBERS = {re.compile(r"^ *+(\d{1,5})(?: |$)"): 0.4, re.compile(r" (\d{1,5}) ?$"): 0.7}
_NOTE_START = re.compile(r'\d{1,3}\.? ?[A-Z"“]')


@dataclass(frozen=True)
class PrintedLine:
    """A line on a page. Coordinates (from the bottom left) and font `size` are in points.

    `level` is that of its bookmark, or 0.
    """

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_hidden: bool = False
    is_below_figure: bool = False
    level: int = 0

    def is_continued_by(self, other: Self) -> bool:
        """Return whether `other` is the remainder of this line."""
        size = max(self.size, other.size)
        is_same_baseline = abs(other.baseline - self.baseline) < 0.6 * size
        is_same_baseline &= self.is_hidden == other.is_hidden
        return is_same_baseline and -size < other.left - self.right < 1.5 * size

    def merge_with(self, other: Self) -> Self:
        """Append `other` to this line. A part raised above the longer one becomes an annotation."""
        main = max(self, other, key=lambda part: len(part.text))
        max_baseline = main.baseline + SUPERSCRIPT_OFFSET * main.size
        first = mark_annotation(self.text) if self.baseline > max_baseline else self.text
        second = mark_annotation(other.text) if other.baseline > max_baseline else other.text
        space = " " if other.left - self.right > main.size / 6 else ""
        return replace(main, text=first + space + second, left=self.left, right=other.right)


Page = Sequence[PrintedLine]


def extract_lines(pages: Sequence[Page]) -> list[Line]:
    """Return the lines of `pages`, measured in characters and lines as plain text is."""
    visible = [[line for line in page if not line.is_hidden] for page in pages]
    printed = [line for page in visible for line in page]
    if not printed:
        return []
    body_size = compute_quantile([line.size for line in printed for _ in line.text[::10]], 0.5) or 1
    character_width = median((line.right - line.left) / len(line.text) for line in printed) or 1
    marginal = _find_headers_and_footers(visible, body_size)
    bodies = [[line for line in page if line not in marginal] for page in visible]
    lines: list[Line] = []
    previous, notes = None, ""
    for page_number, (page, body) in enumerate(zip(pages, bodies), 1):
        origin = Origin(page=page_number)
        headers = [line.text for line in page if line in marginal]
        lines += [Line(text, left_out=Reason.HEADER_FOOTER, origin=origin) for text in headers]
        if hidden := " ".join(line.text for line in page if line.is_hidden):
            lines.append(Line(hidden, left_out=Reason.HIDDEN, origin=origin))
        for column in _split_columns(body):
            stop = _find_first_footnote(column, body_size, is_note_open=notes[-1:].islower())
            margin = compute_quantile([line.left for line in column[:stop] or column], 0.2)
            captions = _find_captions(column[:stop], body_size)
            for index, line in enumerate(column[:stop]):
                if index in captions:
                    lines.append(Line(line.text, left_out=Reason.CAPTION, origin=origin))
                    continue
                is_after_figure = index - 1 in captions
                gap = _compute_gap(previous, line, is_top=index == 0 or is_after_figure)
                indent, end = ((x - margin) / character_width for x in (line.left, line.right))
                level = line.level or _infer_level(line.size / body_size)
                lines.append(Line(line.text, gap, indent, end, level=level, origin=origin))
                previous = line
            if notes := " ".join(line.text for line in column[stop:]):
                lines.append(Line(notes, left_out=Reason.FOOTNOTE, origin=origin))
    return lines


def find_line_numbers(rows: Sequence[str]) -> dict[int, tuple[int, int]]:
    """Return, by index, the span without its number of each of `rows` that has a line number.

    Line numbers start or end the rows, and count every row or every fifth or tenth one. Numbered
    items and notes differ in that their numbers advance more slowly than the rows.
    """
    indices = [index for index, row in enumerate(rows) if row.strip()]
    for pattern, min_fraction in _LINE_NUMBERS.items():
        matches = [(rank, m) for rank, i in enumerate(indices) if (m := pattern.search(rows[i]))]
        spans, covered_count = {}, 0
        for pair in pairwise(matches):
            (rank, match), (next_rank, next_match) = pair
            distance, step = next_rank - rank, int(next_match[1]) - int(match[1])
            is_alone = match[0] == match.string  # The numbers are in a column of their own.
            counts_rows = distance <= step <= distance + 2 or (step in (5, 10) and distance > 2)
            if 0 < step <= 10 and (is_alone or (counts_rows and distance <= step)):
                covered_count += max(distance, step) if is_alone else distance
                for row_rank, label in pair:
                    span = (0, label.start()) if label.start() else (label.end(), label.endpos)
                    spans[indices[row_rank]] = span
        if len(spans) >= 4 and covered_count >= min_fraction * len(indices):
            return spans
    return {}


def _infer_level(size_ratio: float) -> int:
    """Return the heading level implied by a font size relative to the body's, or 0."""
    return next((i for i, ratio in enumerate(HEADING_SIZE_RATIOS, 1) if size_ratio >= ratio), 0)


def _find_captions(column: Page, body_size: float) -> set[int]:
    """Return the indices of the lines in a small font that directly follow a figure."""
    indices: set[int] = set()
    for index, line in enumerate(column):
        distance = column[index - 1].baseline - line.baseline
        is_continuation = index - 1 in indices and distance < 2.5 * line.size
        if line.size < FONT_SIZE_RATIO * body_size and (line.is_below_figure or is_continuation):
            indices.add(index)
    return indices


def remove_digits(text: str) -> str:
    """Return the part of a running header that is constant across pages."""
    return " ".join(re.sub(r"\d+", "", text).split())


def _find_headers_and_footers(pages: Sequence[Page], body_size: float) -> set[PrintedLine]:
    """Return the running headers, footers and page numbers.

    These are the outermost lines at any height where most pages repeat their text, which includes
    the header of a one-page chapter.
    """
    lines_by_height: dict[int, list[tuple[PrintedLine, bool]]] = defaultdict(list)
    for page in pages:
        heights = sorted({round(line.baseline) for line in page})
        spacing = median([abs(a.baseline - b.baseline) for a, b in pairwise(page)] or [0])
        for line in page:
            height = round(line.baseline)
            is_small = line.size < FONT_SIZE_RATIO * body_size
            depth = 4 if is_small else 2  # A copyright footer may have several lines.
            if line.level or _infer_level(line.size / body_size) in (1, 2):
                continue
            if height in (*heights[:depth], *heights[-depth:]):
                distances = (abs(other - height) for other in heights[:5] + heights[-5:])
                nearest = min((distance for distance in distances if distance > 1), default=1000)
                is_distinct = is_small or nearest > GAP_RATIO * spacing or line.text.count(" ") < 7
                may_be_header = is_distinct and not _starts_with_note_mark(line.text)
                lines_by_height[height].append((line, may_be_header))
    marginal: set[PrintedLine] = set()
    for lines in lines_by_height.values():
        keys = [
            line.text if is_division_label(line.text) else remove_digits(line.text)
            for line, _ in lines
        ]
        counts = Counter(keys)
        repeats = [
            bool(PAGE_NUMBER.fullmatch(line.text)) or (may_be_header and counts[key] > 1)
            for key, (line, may_be_header) in zip(keys, lines)
        ]
        if mean(repeats) >= 0.5:
            is_margin = len(lines) >= len(pages) / 4  # Else the height is also the body's.
            marginal.update(
                line for (line, _), is_repeat in zip(lines, repeats) if is_repeat or is_margin
            )
    return marginal


def _split_columns(page: Page) -> Iterator[Page]:
    """Yield the runs of lines with descending baselines."""
    pairs = enumerate(pairwise(page), 1)
    tops = [i for i, (above, below) in pairs if below.baseline > above.baseline + 2 * above.size]
    return (page[top:stop] for top, stop in pairwise([0, *tops, len(page)]) if page)


def _find_first_footnote(column: Page, body_size: float, is_note_open: bool) -> int:
    """Return the index of the first footnote line in `column`, or its length.

    A small font is insufficient, as a pasted passage may have one. The lines must include a
    numbered one, or continue the previous column's unfinished note (`is_note_open`).
    """
    top = len(column)
    while top and column[top - 1].size < FONT_SIZE_RATIO * body_size:
        top -= 1
    if is_note_open and top:
        return top
    for index, line in enumerate(column):
        is_marked = index > 0 and _starts_with_note_mark(line.text)
        if index >= top and (is_marked or _NOTE_START.match(line.text)):
            while index > top and FONT_SIZE_RATIO * column[index - 1].size < line.size:
                index -= 1
            return index
        is_separated = is_marked and column[index - 1].baseline - line.baseline > 1.8 * line.size
        if is_separated and all(FONT_SIZE_RATIO * row.size < line.size for row in column[index:]):
            return index
    return len(column)


def _starts_with_note_mark(text: str) -> bool:
    """Return whether `text` starts with an annotation, which in a PDF is a superscript."""
    return not text.startswith(strip_markers(text)[:1])


def _compute_gap(above: PrintedLine | None, line: PrintedLine, is_top: bool) -> float:
    """Return the gap above `line`, in single-spaced lines."""
    if not above or above.level or line.level:
        return NEW_PARAGRAPH
    smaller, larger = sorted([above.size, line.size])
    if smaller <= FONT_SIZE_RATIO * larger and not is_continued(above.text, line.text):
        return NEW_PARAGRAPH
    return UNKNOWN_GAP if is_top else (above.baseline - line.baseline) / (1.2 * larger or 1)
