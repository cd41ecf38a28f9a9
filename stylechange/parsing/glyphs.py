"""Extract the visible lines of a PDF page from PDFium's glyphs."""

import cmath
import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from statistics import median, mode

import pypdfium2
from pypdfium2 import raw

from stylechange.parsing.inline import mark_annotation, mark_formulas
from stylechange.parsing.limits import check_limit
from stylechange.parsing.pages import SUPERSCRIPT_OFFSET, PrintedLine, find_line_numbers

MAX_PAGE_CHARACTERS = 100_000
MIN_FONT_SIZE = 2  # In points. Smaller text is not legible.

# PDFium gives a hyphen at the end of a line as \x02, with no break after it.
_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_MARK = re.compile(r"[\d*†‡∗]+(?:[,–-]\d+)*")
# TeX's bitmap fonts have no Unicode map, but use these fixed T1 codes.
_CHARACTERS = str.maketrans(
    {"\x02": "-", "\x10": "“", "\x11": "”", "\x15": "–", "\x16": "—", "\x88": "•", "\0": "\ufffd"}
    | {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
)
_PRINTED = re.compile(r"[\S\x1c-\x1f]")


def extract_printed_lines(page: pypdfium2.PdfPage) -> list[PrintedLine]:
    """Return the lines of `page`, each once, without line numbers or rotated text.

    Invisible text is a scan's OCR layer if the page has little else. Otherwise it is dropped where
    it covers visible text, and is marked as hidden elsewhere.
    """
    lines = _read_lines(page)
    hidden = [line for line in lines if line.is_hidden]
    if hidden:
        objects = [obj for obj in page.get_objects() if obj.type == raw.FPDF_PAGEOBJ_TEXT]
        for text_object in filter(_is_invisible, (obj.raw for obj in objects)):
            raw.FPDFPageObj_SetIsActive(text_object, False)
        visible = [line for line in _read_lines(page) if not line.is_hidden]
        if 3 * sum(len(line.text) for line in visible) >= sum(len(line.text) for line in hidden):
            lines = visible + hidden
        else:
            lines = [replace(line, is_hidden=False) for line in lines]
    return list(_drop_overprinted_lines(lines))


def _read_lines(page: pypdfium2.PdfPage) -> list[PrintedLine]:
    with closing(page.get_textpage()) as handle:
        text_page = _TextPage(handle, page.get_bbox())
        # PDFium orders the text as displayed, so the page must be displayed upright.
        rotation = round(cmath.phase(text_page.direction) / (math.pi / 2)) % 4 * 90
        if rotation == page.get_rotation():
            return text_page.extract_lines()
    page.set_rotation(rotation)
    with closing(page.get_textpage()) as handle:
        return _TextPage(handle, page.get_bbox()).extract_lines()


def _is_invisible(text_object: raw.FPDF_PAGEOBJECT) -> bool:
    """Return whether a text object is unpainted, transparent or white."""
    if raw.FPDFTextObj_GetTextRenderMode(text_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return True
    *color, alpha = channels = [ctypes.c_uint() for _ in "RGBA"]
    has_color = raw.FPDFPageObj_GetFillColor(text_object, *channels)
    return bool(has_color) and (alpha.value == 0 or all(part.value > 250 for part in color))


def _drop_overprinted_lines(lines: Sequence[PrintedLine]) -> Iterator[PrintedLine]:
    """Yield the `lines` that are not mostly covered by an earlier one."""
    spans_by_row: dict[int, list[tuple[float, float]]] = defaultdict(list)  # Rows are 2 pt high.
    for line in lines:
        row = round(line.baseline / 2)
        spans = [span for near in (row - 1, row, row + 1) for span in spans_by_row[near][-8:]]
        overlaps = (min(right, line.right) - max(left, line.left) for left, right in spans)
        if max(overlaps, default=0) <= 0.7 * abs(line.right - line.left):
            spans_by_row[row].append((line.left, line.right))
            yield line


def _compute_median(measure: Callable[[int], float], indices: Sequence[int]) -> float:
    """Return the median of `measure` at `indices`, stopping early if a majority agree."""
    values = list(map(measure, indices[::2]))
    is_majority = len(indices) % 2 and len(set(values)) == 1
    return values[0] if is_majority else median([*values, *map(measure, indices[1::2])])


class _TextPage:
    """The characters of a page, with their origins and font sizes.

    Origins and directions are complex numbers, so one division undoes the page's rotation.
    """

    def __init__(self, page: pypdfium2.PdfTextPage, box: tuple[float, ...]) -> None:
        self.handle, self.box = page.raw, box
        self.matrix, self.x, self.y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        count = page.count_chars()
        check_limit(count, MAX_PAGE_CHARACTERS, "characters on one page")
        # An index into `text` must be an index into the page. The bulk call is several times
        # faster, but omits control codes and combines surrogate pairs.
        self.text = page.get_text_range().replace("\ufffe", "\x02")
        if len(self.text) != count:
            codes = (raw.FPDFText_GetUnicode(page.raw, index) for index in range(count))
            self.text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        samples = self._sample_indices(0, count, 9)
        self.direction = mode(map(self._get_direction, samples)) if samples else 1

    def extract_lines(self) -> list[PrintedLine]:
        """Return the horizontal lines, without their line numbers."""
        matches = list(_LINE.finditer(self.text))
        spans = find_line_numbers([match[0] for match in matches])
        lines: list[PrintedLine] = []
        for index, match in enumerate(matches):
            start, stop = spans.get(index, (0, len(match[0])))
            if line := self._extract_line(match.start() + start, match.start() + stop):
                # PDFium may break a line at a superscript.
                is_continuation = lines and lines[-1].is_continued_by(line)
                lines.append(lines.pop().merge_with(line) if is_continuation else line)
        return lines

    def _extract_line(self, start: int, stop: int) -> PrintedLine | None:
        """Return the horizontal part of the line `text[start:stop]`, or None."""
        while start < stop and not self._is_horizontal(start):
            start += 1
        while start < stop and not self._is_horizontal(stop - 1):
            stop -= 1
        if start == stop:
            return None
        samples = self._sample_indices(start, stop, 5)
        size = _compute_median(self._get_font_size, samples)
        baseline = _compute_median(lambda index: self._get_origin(index).imag, samples)
        max_baseline = baseline + SUPERSCRIPT_OFFSET * size

        def mark_superscript(mark: re.Match[str]) -> str:
            is_raised = self._get_origin(start + mark.start()).imag > max_baseline
            return mark_annotation(mark[0]) if is_raised else mark[0]

        text = _MARK.sub(mark_superscript, self.text[start:stop]).translate(_CHARACTERS)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        left, right = self._get_origin(start).real, self._get_origin(stop - 1).real + size / 2
        if not math.isfinite(left + right + baseline + size):
            return None
        objects = (raw.FPDFText_GetTextObject(self.handle, index) for index in (start, stop - 1))
        is_hidden = size < MIN_FONT_SIZE or any(map(_is_invisible, objects))
        is_hidden |= not self._is_on_page(complex((left + right) / 2, baseline) * self.direction)
        return PrintedLine(mark_formulas(text), left, right, baseline, size, is_hidden)

    def _sample_indices(self, start: int, stop: int, count: int) -> list[int]:
        """Return up to `count` evenly spaced non-space indices in `text[start:stop]`."""
        offsets = (start + (2 * step + 1) * (stop - start) // (2 * count) for step in range(count))
        matches = (_PRINTED.search(self.text, offset, stop) for offset in offsets)
        return [match.start() for match in matches if match]

    def _is_on_page(self, point: complex) -> bool:
        left, bottom, right, top = self.box
        return left <= point.real <= right and bottom <= point.imag <= top

    def _is_horizontal(self, index: int) -> bool:
        """Return whether the character at `index` is printed in the page's dominant direction."""
        is_printed = bool(_PRINTED.match(self.text, index))
        return is_printed and abs(self._get_direction(index) - self.direction) < 0.3

    def _get_origin(self, index: int) -> complex:
        raw.FPDFText_GetCharOrigin(self.handle, index, self.x, self.y)
        return complex(self.x.value, self.y.value) / self.direction

    def _get_direction(self, index: int) -> complex:
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        angle = math.atan2(self.matrix.b, self.matrix.a)
        return cmath.rect(1, angle) if math.isfinite(angle) else 1

    def _get_font_size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        scale = math.hypot(self.matrix.a, self.matrix.b)
        return abs(raw.FPDFText_GetFontSize(self.handle, index)) * scale
