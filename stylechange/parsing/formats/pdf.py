"""PDF, read with PDFium.

A PDF stores positioned glyphs, not paragraphs. They are read in content-stream order, which for
word processors, browsers and TeX is the reading order.
"""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pypdfium2
from pypdfium2 import raw

from stylechange.parsing.blocks import Origin, Reason
from stylechange.parsing.glyphs import extract_printed_lines
from stylechange.parsing.limits import MAX_PAGES, check_limit
from stylechange.parsing.lines import Line, ParsedLines
from stylechange.parsing.outline import build_name_key
from stylechange.parsing.pages import Page, PrintedLine, extract_lines, remove_digits
from stylechange.utils.errors import InputError
from stylechange.utils.files import MAX_FILE_BYTES

MAX_STAMP_LENGTH = 100  # The characters that a library stamps on a scan, besides running headers.
MAX_SCAN_TEXT_LENGTH = 600  # Including those headers.
MAX_BOOKMARKS_PER_PAGE, MAX_GRAPHICS_PER_PAGE = 30, 300
MIN_FIGURE_HEIGHT, MAX_CAPTION_DISTANCE = 60, 45  # In points.

_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe, even on separate documents.
_ROMAN_NUMERAL = re.compile(r"[-–— ]*[ivxl]{1,7}[-–— ]*")


def parse_pdf(content: bytes) -> ParsedLines:
    """Return the lines of a PDF, and a note if some pages are scans."""
    pages: list[Page] = []
    image_coverages, character_count = [], 0
    try:
        with _PDFIUM_LOCK, pypdfium2.PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{len(document):,} pages; the limit is {MAX_PAGES:,}")
            bookmarks = _read_bookmarks(document)
            labels = [document.get_page_label(index) for index in range(len(document))]
            for index, page in enumerate(document):
                with closing(page):
                    lines = _mark_caption_lines(page, extract_printed_lines(page))
                    pages.append(_mark_bookmarks(lines, bookmarks[index]))
                    length = sum(len(line.text) for line in lines)
                    is_sparse = length < MAX_SCAN_TEXT_LENGTH
                    image_coverages.append(_measure_image_coverage(page) if is_sparse else 0)
                character_count += length
                check_limit(character_count, MAX_FILE_BYTES, "characters")
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        if getattr(error, "err_code", 0) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("encrypted; save a copy that has no password") from error
        raise InputError("damaged or truncated: not a valid PDF") from error
    scan_count = _count_scans(pages, image_coverages)
    note = f"{scan_count} of its {len(pages)} pages are pictures or scans, and were not read."
    return _mark_front_pages(extract_lines(pages), labels), [note] if scan_count else []


def _read_bookmarks(document: pypdfium2.PdfDocument) -> dict[int, dict[str, int]]:
    """Return, for each page index, the level of each bookmark by its `build_name_key`."""
    bookmarks: dict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in document.get_toc():
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is not None and len(bookmarks[index]) < MAX_BOOKMARKS_PER_PAGE:
            bookmarks[index][build_name_key(bookmark.get_title())] = min(bookmark.level + 1, 9)
    return bookmarks


def _mark_bookmarks(lines: list[PrintedLine], levels: dict[str, int]) -> list[PrintedLine]:
    """Give each line that is a bookmark's title its level. The largest such line is the heading."""
    keys = [build_name_key(line.text) for line in lines] if levels else []
    for key, level in levels.items():
        if indices := [index for index, line_key in enumerate(keys) if key and line_key == key]:
            index = max(indices, key=lambda index: (lines[index].size, index))
            lines[index] = replace(lines[index], level=level)
    return lines


def _mark_caption_lines(page: pypdfium2.PdfPage, lines: list[PrintedLine]) -> list[PrintedLine]:
    """Mark each line that lies directly below an image or a drawing."""
    tops = [0.9 * page.get_height(), *(line.baseline for line in lines)]
    indices = [i for i, line in enumerate(lines) if tops[i] - line.baseline > MIN_FIGURE_HEIGHT]
    indices = [index for index in indices if lines[index].text.count(" ") > 5]
    if indices:
        kinds = [raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM, raw.FPDF_PAGEOBJ_PATH]
        graphics = islice(page.get_objects(filter=kinds, max_depth=1), MAX_GRAPHICS_PER_PAGE)
        boxes = [graphic.get_bounds() for graphic in graphics]
        bottoms = [bottom for _, bottom, _, top in boxes if top - bottom > MIN_FIGURE_HEIGHT]
        for index in indices:
            if any(0 < bottom - lines[index].baseline < MAX_CAPTION_DISTANCE for bottom in bottoms):
                lines[index] = replace(lines[index], is_below_figure=True)
    return lines


def _measure_image_coverage(page: pypdfium2.PdfPage) -> float:
    """Return the area of the largest image on `page`, as a fraction of the page's."""
    bounds = (image.get_bounds() for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    area = max(((right - left) * (top - bottom) for left, bottom, right, top in bounds), default=0)
    return area / (page.get_width() * page.get_height() or 1)


def _count_scans(pages: Sequence[Page], image_coverages: Sequence[float]) -> int:
    """Return the number of pages that have an image and no text but a stamp.

    Raises:
        InputError: No page has any other text.
    """
    if not any(image_coverages):
        return 0
    counts = Counter(remove_digits(line.text) for page in pages for line in page)
    scan_count = text_count = 0
    for page, coverage in zip(pages, image_coverages):
        lengths = [len(line.text) for line in page if counts[remove_digits(line.text)] == 1]
        is_blank = sum(lengths) < MAX_STAMP_LENGTH * (3 if coverage > 0.7 else 1)
        scan_count += is_blank and coverage > 0
        text_count += not is_blank
    if scan_count and not text_count:
        raise InputError("scanned: its pages are pictures; run text recognition (OCR) on it first")
    return scan_count


def _mark_front_pages(lines: list[Line], labels: Sequence[str]) -> list[Line]:
    """Mark the leading pages that have Roman page labels or printed numerals as front matter."""
    page_labels = list(enumerate(labels, 1))
    if not any(map(_ROMAN_NUMERAL.fullmatch, labels)):
        marginal = (line for line in lines if line.left_out is Reason.HEADER_FOOTER)
        page_labels = [(line.origin.page or 0, line.text) for line in marginal]
    roman_pages = [page for page, label in page_labels if _ROMAN_NUMERAL.fullmatch(label)]
    last_page = max((page for page in roman_pages if page <= len(labels) / 2), default=0)
    if len(roman_pages) < 2 or last_page + 1 in roman_pages:
        return lines
    return [
        replace(line, origin=Origin(None, page, Reason.FRONT_MATTER))
        if (page := line.origin.page or 0) <= last_page
        else line
        for line in lines
    ]
