"""OpenDocument text, with tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from stylechange.parsing import markup
from stylechange.parsing.archives import read_archive
from stylechange.parsing.blocks import Reason
from stylechange.parsing.inline import mark_superscript
from stylechange.parsing.lines import ParsedLines
from stylechange.parsing.markup import Element, get_attributes, get_local_name
from stylechange.parsing.styles import MAX_STYLE_DEPTH, Paragraph, Style, convert_paragraphs
from stylechange.utils.errors import InputError

_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_SKIPPED = {"tracked-changes", "annotation", "note-citation", "object", "image", "desc", "title"}
_CONTAINERS = {
    "table": Reason.TABLE,
    "note-body": Reason.FOOTNOTE,
    "bibliography": Reason.REFERENCE,
    "text-box": None,
} | dict.fromkeys(["table-of-content", "illustration-index", "table-index"], Reason.FRONT_MATTER)


def parse_odt(content: bytes) -> ParsedLines:
    """Return the lines of an `.odt` file."""
    files = read_archive(content)
    if b"encryption-data" in files.get("META-INF/manifest.xml", b""):
        raise InputError("encrypted; save a copy that has no password")
    if "content.xml" not in files:
        raise InputError("damaged, or not an OpenDocument file: it has no content.xml")
    root = markup.parse_xml(files["content.xml"])
    walker = _Walker(markup.parse_xml(files.get("styles.xml", b"<styles/>")), root)
    paragraphs = [p for body in root.iterfind("{*}body") for p in walker.visit_container(body)]
    return convert_paragraphs(paragraphs), []


class _Walker:
    """Traverses an OpenDocument body, with the styles that are defined under `roots`."""

    def __init__(self, *roots: Element) -> None:
        styles = (style for root in roots for style in root.iter("{*}style"))
        self.definitions = {get_attributes(style).get("name"): style for style in styles}
        self.resolve_style = cache(self._resolve_style)

    def visit_container(
        self, container: Element, reason: Reason | None = None
    ) -> Iterator[Paragraph]:
        """Yield the paragraphs under `container`, which are excluded for `reason`."""
        reason = reason or _CONTAINERS.get(get_local_name(container))
        for element in container:
            name = get_local_name(element)
            if name in ("p", "h"):
                yield from self._visit_paragraph(element, get_local_name(container), reason)
            elif name not in _SKIPPED:
                yield from self.visit_container(element, reason)

    def _visit_paragraph(
        self, element: Element, parent_name: str, reason: Reason | None
    ) -> Iterator[Paragraph]:
        attributes = get_attributes(element)
        style = self.resolve_style(attributes.get("style-name", ""))
        if get_local_name(element) == "h":
            style = replace(style, level=markup.parse_level(attributes.get("outline-level", "1")))
        if parent_name == "list-item":
            style = replace(style, is_item=True)
        nested: list[Paragraph] = []
        text = "".join(self._visit_spans(element, nested))
        yield Paragraph(text, style, Reason.HIDDEN if style.is_hidden else reason)
        yield from nested

    def _visit_spans(self, parent: Element, nested: list[Paragraph]) -> Iterator[str]:
        """Yield the text under `parent`, appending its notes and text boxes to `nested`."""
        yield (parent.text or "").replace("\n", " ")
        for element in parent:
            name = get_local_name(element)
            if name in _CHARACTERS:
                yield _CHARACTERS[name]
            elif name in _CONTAINERS:
                nested += self.visit_container(element)
            elif name not in _SKIPPED:
                style = self.resolve_style(get_attributes(element).get("style-name", ""))
                text = "".join(self._visit_spans(element, nested))
                if style.is_hidden:
                    nested.append(Paragraph(text, reason=Reason.HIDDEN))
                else:
                    yield mark_superscript(text) if style.is_superscript else text
            yield (element.tail or "").replace("\n", " ")

    def _resolve_style(self, name: str) -> Style:
        """Return the style `name`, with the properties that it inherits."""
        properties: dict[str, str] = {}
        names = [name]
        while names[-1] in self.definitions and len(names) < MAX_STYLE_DEPTH:
            definition = self.definitions[names[-1]]
            for child in definition:
                properties = get_attributes(child) | properties
            names.append(get_attributes(definition).get("parent-style-name", ""))
        # An automatic style, such as P1, takes its parent's name.
        name = next((name for name in names if not re.fullmatch(r"[PT]\d+", name)), "")
        return Style(
            name.replace("_20_", " "),
            markup.parse_length(properties.get("margin-left", "")),
            markup.parse_length(properties.get("text-indent", "")),
            is_hidden=properties.get("display") == "none",
            is_superscript=bool(re.match("super|[1-9]", properties.get("text-position", ""))),
        )
