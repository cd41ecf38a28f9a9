"""Word (Office Open XML, transitional or strict), with tracked changes accepted."""

import re
from dataclasses import replace
from functools import cache

from stylechange.parsing.archives import read_archive
from stylechange.parsing.blocks import Reason
from stylechange.parsing.inline import mark_superscript
from stylechange.parsing.lines import ParsedLines
from stylechange.parsing.markup import (
    Element,
    get_attributes,
    get_local_name,
    parse_length,
    parse_level,
    parse_xml,
)
from stylechange.parsing.styles import MAX_STYLE_DEPTH, Paragraph, Style, convert_paragraphs
from stylechange.utils.errors import InputError

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SKIPPED = {"del", "moveFrom", "Fallback", "oMath", "oMathPara", "rt", "pPr", "rPr", "sdtPr"}
_FALSE = "0", "false", "off"
_EMBEDDED_NOTE = "Text that is embedded in another format was not read: save it anew in Word."


def parse_docx(content: bytes) -> ParsedLines:
    """Return the lines of a `.docx` file, with its notes last."""
    files = read_archive(content)
    main_part = next(filter(re.compile(r"word/document\w*\.xml").fullmatch, files), None)
    if not main_part:
        raise InputError("damaged, or not a Word document: it has no word/document.xml")
    walker = _Walker(parse_xml(files.get("word/styles.xml", b"<styles/>")))
    walker.visit_container(parse_xml(files[main_part]), None)
    for part in filter(files.__contains__, ["word/footnotes.xml", "word/endnotes.xml"]):
        walker.visit_container(parse_xml(files[part]), Reason.FOOTNOTE)
    return convert_paragraphs(walker.paragraphs), [_EMBEDDED_NOTE] * walker.has_embedded_text


class _Walker:
    """Traverses the parts of a Word file and collects its `paragraphs`."""

    def __init__(self, styles: Element) -> None:
        definitions = styles.iterfind("{*}style")
        self.definitions = {get_attributes(style).get("styleId"): style for style in definitions}
        self.resolve_style = cache(self._resolve_style)
        self.paragraphs: list[Paragraph] = []
        self.texts: list[str] = []  # Of the current paragraph.
        self.section_start = 0
        self.has_embedded_text = False

    def visit_container(self, container: Element, reason: Reason | None) -> None:
        """Visit the paragraphs under `container`, which are excluded for `reason`."""
        for element in container:
            name = get_local_name(element)
            self.has_embedded_text |= name == "altChunk"
            if name == "p":
                self._visit_paragraph(element, reason)
            elif name not in _SKIPPED:
                self.visit_container(element, reason or (Reason.TABLE if name == "tbl" else None))

    def _visit_paragraph(self, element: Element, reason: Reason | None) -> None:
        properties = element.find("{*}pPr")
        style = self._apply_properties(Style(), properties)
        hidden: list[str] = []
        text_boxes: list[Element] = []
        self._visit_runs(element, style, hidden, text_boxes)
        if hidden:
            self.paragraphs.append(Paragraph("".join(hidden), reason=Reason.HIDDEN))
        if properties is not None and _joins_next_paragraph(properties) and not text_boxes:
            return
        self.paragraphs.append(Paragraph("".join(self.texts), style, reason))
        self.texts = []
        for text_box in text_boxes:
            self.visit_container(text_box, reason)
        if properties is not None and (section := properties.find("{*}sectPr")) is not None:
            self._end_section(section)

    def _visit_runs(
        self, parent: Element, style: Style, hidden: list[str], text_boxes: list[Element]
    ) -> None:
        """Collect the text under `parent`, whatever fields, links or controls wrap it."""
        for element in parent:
            name = get_local_name(element)
            if name == "t" or name in _CHARACTERS:
                text = _CHARACTERS.get(name) or element.text or ""
                text = mark_superscript(text) if style.is_superscript else text
                (hidden if style.is_hidden else self.texts).append(text)
            elif name == "rPr":
                style = self._apply_properties(style, element)
            elif name == "txbxContent":
                text_boxes.append(element)
            elif name not in _SKIPPED:
                self._visit_runs(element, style, hidden, text_boxes)

    def _end_section(self, section: Element) -> None:
        """Mark the section that ends here as front matter if its pages have Roman numbers."""
        formats = [get_attributes(child).get("fmt") for child in section.iterfind("{*}pgNumType")]
        if "lowerRoman" in formats:
            for paragraph in self.paragraphs[self.section_start :]:
                paragraph.division = Reason.FRONT_MATTER
        self.section_start = len(self.paragraphs)

    def _resolve_style(self, style_id: str) -> Style:
        """Return the style `style_id`, with the properties that it inherits."""
        chain: list[Element] = []
        while style_id in self.definitions and len(chain) < MAX_STYLE_DEPTH:
            chain.append(self.definitions[style_id])
            style_id = _get_child_value(chain[-1], "basedOn")
        style = Style()
        for definition in reversed(chain):
            for path in "{*}pPr", "{*}rPr":
                style = self._apply_properties(style, definition.find(path), follow_styles=False)
        return replace(style, name=_get_child_value(chain[0], "name") if chain else style_id)

    def _apply_properties(
        self, style: Style, properties: Element | None, follow_styles: bool = True
    ) -> Style:
        """Return `style` overridden by a `pPr` or `rPr` element."""
        for element in () if properties is None else properties:
            name = get_local_name(element)
            if name in ("pStyle", "rStyle") and follow_styles:
                named = self.resolve_style(_get_value(element))
                is_hidden = named.is_hidden or style.is_hidden
                style = replace(named, is_hidden=is_hidden) if is_hidden else named
            elif name == "vanish":
                style = replace(style, is_hidden=_get_value(element) not in _FALSE)
            elif name == "vertAlign":
                style = replace(style, is_superscript=_get_value(element) == "superscript")
            elif name == "outlineLvl":
                style = replace(style, level=(parse_level(_get_value(element)) + 1) % 10)
            elif name == "numPr":
                style = replace(style, is_item=_get_child_value(element, "numId") != "0")
            elif name == "ind":
                style = _apply_indents(style, get_attributes(element))
        return style


def _apply_indents(style: Style, indents: dict[str, str]) -> Style:
    for name in "left", "start":
        if name in indents:
            style = replace(style, left_indent=parse_length(indents[name]))
        if length := parse_length(indents.get(f"{name}Chars", "")):  # In hundredths of an em.
            style = replace(style, left_indent=2.4 * length)
    if "hanging" in indents or "firstLine" in indents:
        style = replace(style, first_line_indent=-parse_length(indents.get("hanging", "")))
    return style


def _joins_next_paragraph(properties: Element) -> bool:
    """Return whether a paragraph is a drop cap, or its mark is deleted."""
    frames = map(get_attributes, properties.iterfind("{*}framePr"))
    is_drop_cap = any(frame.get("dropCap") in ("drop", "margin") for frame in frames)
    return is_drop_cap or properties.find("{*}rPr/{*}del") is not None


def _get_value(element: Element) -> str:
    return get_attributes(element).get("val", "")


def _get_child_value(parent: Element, name: str) -> str:
    return next(map(_get_value, parent.iterfind(f"{{*}}{name}")), "")
