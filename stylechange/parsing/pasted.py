"""Detect the headers, footers and footnotes of pages that were pasted as text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from stylechange.parsing.blocks import Reason
from stylechange.parsing.inline import find_note_marks
from stylechange.parsing.lines import (
    UNKNOWN_GAP,
    Line,
    has_semantic_line_breaks,
)
from stylechange.parsing.outline import is_division_label
from stylechange.parsing.pages import PAGE_NUMBER, remove_digits
from stylechange.parsing.sentences import is_continued

_NAME_AND_PAGE = re.compile(r"[A-Z][\w'’-]+ \d{1,3}")  # Occurs only once in a two-page essay.
_NOTE = re.compile(r"(\d{1,3})[. ]*[A-Z“\"]")


def mark_headers_and_footers(lines: Sequence[Line]) -> list[Line]:
    """Mark the running headers, page numbers and footnotes of pasted pages."""
    marked = list(lines)
    if has_semantic_line_breaks(lines):
        return marked
    page_start = 0
    for run in _find_page_breaks(lines):
        for index in range(_find_first_footnote(lines, page_start, run[0]), run[0]):
            marked[index] = replace(lines[index], left_out=Reason.FOOTNOTE)
        for index in run:
            marked[index] = replace(lines[index], left_out=Reason.HEADER_FOOTER)
        page_start = run[-1] + 1
        if page_start < len(lines):
            marked[page_start] = replace(lines[page_start], gap=UNKNOWN_GAP)
    return marked


def _find_page_breaks(lines: Sequence[Line]) -> list[list[int]]:
    """Return the indices of the header and footer lines at each page break.

    A running header is a short recurring line. Unlike "Chapter 2", it is usually adjacent to a
    page number or interrupts a sentence.
    """
    keys = [_normalize_header(line) for line in lines]
    counts = Counter(keys)
    candidates = [
        key == ""
        or (key is not None and counts[key] > 1)
        or bool(_NAME_AND_PAGE.fullmatch(line.text))
        for key, line in zip(keys, lines)
    ]
    confirmed_counts: Counter[str | None] = Counter()
    for run in _find_runs(candidates):
        if any(keys[index] == "" for index in run) or _interrupts_sentence(lines, run):
            confirmed_counts.update(keys[index] for index in run)
    return _find_runs(
        [key is not None and confirmed_counts[key] >= counts[key] / 4 for key in keys]
    )


def _interrupts_sentence(lines: Sequence[Line], run: Sequence[int]) -> bool:
    """Return whether the lines indexed by `run` interrupt a sentence."""
    if run[0] == 0 or run[-1] + 1 == len(lines):
        return False
    above, below = lines[run[0] - 1].text, lines[run[-1] + 1].text
    texts = (lines[index].text for index in run)
    return is_continued(above, below) and all(
        len(text) < 0.7 * len(above) or text.isupper() or re.search(r"\d", text) for text in texts
    )


def _normalize_header(line: Line) -> str | None:
    """Return the recurring part of a possible header, "" for a page number, or None."""
    if line.left_out or len(line.text) > 120 or is_division_label(line.text):
        return None
    if PAGE_NUMBER.fullmatch(line.text):
        return ""
    is_continuation = line.text[0].islower() and "//" not in line.text
    is_sentence = line.text[-1] in '.?!"”' and "©" not in line.text
    return None if is_continuation or is_sentence else remove_digits(line.text) or None


def _find_runs(flags: Sequence[bool]) -> list[list[int]]:
    """Return the indices of each run of true `flags`."""
    return [list(run) for flag, run in groupby(range(len(flags)), flags.__getitem__) if flag]


def _find_first_footnote(lines: Sequence[Line], page_start: int, page_stop: int) -> int:
    """Return the index of the page's first line that starts with an earlier note mark."""
    marks: set[str] = set()
    for index in range(max(page_start, page_stop - 80), page_stop):
        note = _NOTE.match(lines[index].text)
        if note and note[1] in marks and page_stop - index < 15 and lines[index].end < 160:
            return index
        marks.update(find_note_marks(lines[index].text))
    return page_stop
