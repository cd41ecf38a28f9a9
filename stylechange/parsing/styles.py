"""Convert a word processor's styled paragraphs (Word, OpenDocument, RTF) into lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from stylechange.parsing.blocks import Origin, Reason
from stylechange.parsing.inline import strip_markers
from stylechange.parsing.limits import MAX_LINES, check_limit
from stylechange.parsing.lines import BLANK_LINE, NEW_PARAGRAPH, NEXT_LINE, Line, restore_body
from stylechange.parsing.pasted import mark_headers_and_footers

TWIPS_PER_CHARACTER = 120
MAX_STYLE_DEPTH = 20  # Of inheritance, which may be cyclic in a damaged file.
MIN_HANGING_INDENT = 1  # In characters.
MAX_HEADING_WORDS = 40  # A longer paragraph in a heading style is misformatted prose.

_STYLE_NAMES = {
    Reason.REFERENCE: "bibliography|references?|works cited",
    Reason.FRONT_MATTER: "toc [0-9]|table of figures|contents [0-9]|index [0-9]|abstract$",
    Reason.HEADING: "heading|(?:sub)?title",
    Reason.QUOTATION: "quot(?:e|ations?)|block ?(?:text|quote)|epigraph|extract",
    Reason.CAPTION: "caption|legend",
    Reason.CODE: "code",
    Reason.FOOTNOTE: "footnote|endnote",
}


@dataclass(frozen=True, slots=True)
class Style:
    """The formatting of a paragraph or run.

    Attributes:
        name: The name of its style.
        left_indent: In characters.
        first_line_indent: In characters, relative to `left_indent`. Negative if hanging.
        level: Its outline level, from 1, or 0.
        is_item: Whether it is in an automatic list.
        is_hidden: Whether it is hidden text.
        is_superscript: Whether it is raised.
    """

    name: str = ""
    left_indent: float = 0.0
    first_line_indent: float = 0.0
    level: int = 0
    is_item: bool = False
    is_hidden: bool = False
    is_superscript: bool = False


@dataclass(slots=True)
class Paragraph:
    """A paragraph's `text`, with a newline at each manual break, and where it is.

    `reason` is set by its container, such as a table, and `division` by its page numbering.
    """

    text: str
    style: Style = Style()
    reason: Reason | None = None
    division: Reason | None = None


def convert_paragraphs(paragraphs: Sequence[Paragraph]) -> list[Line]:
    """Return the lines of `paragraphs`, classified by their containers and styles."""
    check_limit(sum(paragraph.text.count("\n") + 1 for paragraph in paragraphs), MAX_LINES, "lines")
    lines, gap = [], NEW_PARAGRAPH
    for paragraph in paragraphs:
        style, text = paragraph.style, paragraph.text
        reason, level = _classify_paragraph(paragraph)
        is_item = style.is_item and not reason
        is_hanging = style.first_line_indent <= -MIN_HANGING_INDENT
        is_listed = is_item or is_hanging or "list" in style.name.lower()
        template = Line(
            "", left_out=reason, level=level, origin=Origin(division=paragraph.division)
        )
        template = replace(template, block_indent=0 if is_listed else style.left_indent)
        # A plain paragraph may be one line of many that were pasted from a PDF.
        outer_gap = NEW_PARAGRAPH if reason or is_item else BLANK_LINE
        gap, prefix = max(gap, outer_gap), "• " * is_item
        for row in [text] if reason else text.split("\n"):
            if visible := strip_markers(row).strip():
                row = prefix + " ".join(row.split())
                lines.append(replace(template, text=row, gap=gap, end=len(visible)))
                gap, prefix = NEXT_LINE, ""
            else:
                gap = max(gap, BLANK_LINE)
        gap = max(gap, outer_gap)
    return mark_headers_and_footers(restore_body(lines))


def _classify_paragraph(paragraph: Paragraph) -> tuple[Reason | None, int]:
    """Return the exclusion reason and the heading level of `paragraph`."""
    style = paragraph.style
    reason = _classify_style_name(style.name) or (Reason.HEADING if style.level else None)
    if reason is Reason.HEADING and len(paragraph.text.split()) > MAX_HEADING_WORDS:
        reason = None
    if paragraph.reason is not Reason.TABLE or not reason:  # A table may be only the layout.
        reason = paragraph.reason or reason
    if reason is not Reason.HEADING:
        return reason, 0
    named_level = re.search(r"(?i)heading ?([1-9])", style.name)
    return reason, style.level or (int(named_level[1]) if named_level else 0)


@lru_cache(maxsize=256)
def _classify_style_name(name: str) -> Reason | None:
    name = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name).lower()
    name = name.partition("after")[0]  # "Text after Heading" is body text.
    if re.search("(?:toc|contents|bibliography|references?|abstract) (?:heading|title)", name):
        return Reason.HEADING
    matches = (key for key, words in _STYLE_NAMES.items() if re.search(rf"\b(?:{words})\b", name))
    return next(matches, None)
