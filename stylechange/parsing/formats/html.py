"""HTML: a web page, or another format after conversion."""

import re
from collections import ChainMap, Counter
from collections.abc import Mapping
from dataclasses import replace

import lxml.html
from lxml import etree

from stylechange.parsing import sentences
from stylechange.parsing.blocks import Reason
from stylechange.parsing.formats.text import parse_text
from stylechange.parsing.inline import mark_annotation, mark_superscript, strip_markers
from stylechange.parsing.lines import (
    BLANK_LINE,
    NEW_PARAGRAPH,
    NEXT_LINE,
    Line,
    ParsedLines,
    restore_body,
)
from stylechange.parsing.markup import Element, parse_length
from stylechange.utils.errors import InputError

MIN_PREFORMATTED_WORDS = 25  # Of prose in `<pre>`.

# The tags, classes and roles that exclude an element and its descendants.
_NAMES = {
    Reason.HEADING: "h1 h2 h3 h4 h5 h6",
    Reason.FRONT_MATTER: "front-matter frontmatter toc doc-toc titlepage doc-abstract "
    "doc-acknowledgments doc-dedication doc-preface pg-boilerplate",
    Reason.BACK_MATTER: "backmatter doc-appendix doc-glossary doc-index doc-colophon",
    Reason.HEADER_FOOTER: "nav footer button select navigation banner contentinfo doc-pagebreak",
    Reason.REFERENCE: "references bibliography thebibliography csl-entry doc-bibliography",
    Reason.FOOTNOTE: "aside footnote footnotes endnotes doc-footnote doc-endnotes",
    Reason.COMMENT: "comments comment-list",
    Reason.QUOTATION: "blockquote epigraph doc-epigraph displayquote msoquote",
    Reason.CAPTION: "caption figcaption msocaption",
    Reason.TABLE: "table",
    Reason.LIST: "dl",
    Reason.CODE: "pre math",
}
_REASONS = {name: reason for reason, names in _NAMES.items() for name in names.split()}
_HEADED_REASONS = Reason.FRONT_MATTER, Reason.BACK_MATTER, Reason.REFERENCE
_BLOCKS = re.compile(
    "p|div|li|ul|ol|d[ltd]|h[1-6r]|t[rdh]|table|blockquote|pre|figure|(?:fig)?caption|section"
    "|article|main|aside|nav|header|footer|address|center|details|summary|form|body"
)
_UNRENDERED = "head", "title", "script", "style", "template", "noscript", "svg", "del", "annotation"
_ANNOTATIONS = re.compile("math|code|citation|footnote(?:-ref)?|sidenote|doc-noteref|pagenum")
_CSS_PROPERTY = re.compile(
    r"(?i)(?<![\w-])(display|visibility|(?:margin|padding)(?:-left)?|text-indent)\s*:([^;!]{1,60})"
)

type Css = dict[str, str]
type ClassRules = dict[str, Css]


def parse_html(
    page: str, is_fragment: bool = False, linked_rules: ClassRules | None = None
) -> ParsedLines:
    """Return a line for each paragraph or `<br>`-separated part of one.

    Args:
        page: The HTML.
        is_fragment: Whether `page` is only part of a document, and so may have no body text.
        linked_rules: The rules of the style sheets that it links to.
    """
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    # In XHTML, but not in HTML, these elements may close themselves.
    page = re.sub(r"<(?:title|script|style|textarea|iframe)\b[^<>]{0,500}/>", "", page)
    parser.feed(page.encode("utf-8", "replace") or b" ")
    root = parser.close()
    if parser.feed_error_log.filter_from_fatals():
        raise InputError("its markup is damaged, or is nested too deeply to be read")
    lines = [] if root is None else extract_html_lines(root, linked_rules)
    return lines if is_fragment else restore_body(lines), []


def extract_html_lines(root: Element, linked_rules: ClassRules | None = None) -> list[Line]:
    """Return the lines of an HTML tree, whose unrendered elements are removed in place."""
    sheets = [style for style in root.iter("style") if style.get("media") != "print"]
    class_rules = parse_class_rules("".join(style.text or "" for style in sheets))
    etree.strip_elements(root, *_UNRENDERED, with_tail=False)
    walker = _Walker(ChainMap(class_rules, linked_rules or {}), len(_get_text(root)))
    walker.visit_element(root, Line(""))
    walker.end_line(Line(""), NEW_PARAGRAPH)
    return walker.lines


def parse_class_rules(sheet: str) -> ClassRules:
    """Return the properties of each class in `sheet`, ignoring nested rules such as `@media`."""
    rules: ClassRules = {}
    depth, selectors = 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|$)", re.sub(r"(?s)/\*.*?(?:\*/|$)", "", sheet)):
        if depth == 0:
            selectors = text.rpartition(";")[2]
        elif depth == 1 and brace == "}":
            properties = _parse_css(text)
            for selector in selectors.split(","):
                if match := re.fullmatch(r"(?:p|div|span)?\.([\w-]+)", selector.strip()):
                    rules.setdefault(match[1], {}).update(properties)
        depth = max(depth + (1 if brace == "{" else -1), 0)
    return rules


def _parse_css(declarations: str) -> Css:
    """Return the properties in `declarations` that hide or indent an element."""
    properties = {}
    for name, value in _CSS_PROPERTY.findall(declarations.lower()):
        if name in ("margin", "padding"):  # The shorthand is top, right, bottom and left.
            sides = value.split() or [""]
            name, value = f"{name}-left", sides[3 if len(sides) > 3 else min(len(sides) - 1, 1)]
        properties[name] = value.strip()
    return properties


class _Walker:
    """Traverses an element tree and collects its `lines`.

    Each method's `context` is a template line, with the fields that the ancestors determine.
    """

    def __init__(self, class_rules: Mapping[str, Css], text_length: int) -> None:
        self.class_rules, self.text_length = class_rules, text_length
        self.lines: list[Line] = []
        self.texts: list[str] = []  # Of the current line.
        self.gap = NEW_PARAGRAPH  # Above that line.
        self.item_counts: Counter[Element] = Counter()  # Of each numbered list, so far.

    def visit_element(self, element: Element, context: Line) -> None:
        """Visit `element` and its descendants."""
        names, css = _list_names(element), self._compute_css(element)
        is_hidden = css.get("display") == "none" or css.get("visibility") == "hidden"
        is_hidden |= "hidden" in element.attrib
        if element.tag == "pre" and not (is_hidden or context.left_out) and self._is_prose(element):
            self.end_line(context, NEW_PARAGRAPH)
            first, *rest = parse_text(_get_text(element))[0]
            self.lines += [replace(first, gap=NEW_PARAGRAPH), *rest]
        elif _BLOCKS.fullmatch(element.tag):
            reason = next((_REASONS[name] for name in names if name in _REASONS), None)
            self._visit_block(element, Reason.HIDDEN if is_hidden else reason, css, context)
        elif is_hidden:
            if text := " ".join(" ".join(element.itertext()).split()):
                self.lines.append(Line(text, left_out=Reason.HIDDEN))
        elif element.tag == "br" and context.left_out is Reason.HEADING:
            self.texts.append(" ")
        elif element.tag == "br":
            self.end_line(context, NEXT_LINE)
        elif element.tag == "sup":
            self.texts.append(mark_superscript(_get_text(element)))
        elif _is_annotation(element, names):
            self.texts.append(mark_annotation(_get_text(element)))
        else:
            self._visit_children(element, context)

    def end_line(self, context: Line, gap: float) -> None:
        """End the current line, with at least `gap` below it."""
        text = "".join(self.texts)
        text = text.strip() if context.left_out is Reason.CODE else " ".join(text.split())
        self.texts = []
        if visible := strip_markers(text).strip():
            self.lines.append(replace(context, text=text, gap=self.gap, end=len(visible)))
            self.gap = gap
        else:
            self.gap = max(self.gap, gap, BLANK_LINE)

    def _visit_block(self, element: Element, reason: Reason | None, css: Css, outer: Line) -> None:
        # A table may be only the layout, and front matter keeps its headings.
        is_heading = reason is Reason.HEADING and outer.left_out in _HEADED_REASONS
        if not (is_heading or (reason and outer.left_out is Reason.TABLE)):
            reason = outer.left_out or reason
        is_new_heading = reason is Reason.HEADING and element.tag[1:].isdecimal()
        level = int(element.tag[1]) if is_new_heading else outer.level
        indent = sum(parse_length(css.get(f"{box}-left", "")) for box in ("margin", "padding"))
        indent = outer.block_indent + indent
        if element.tag == "li" or parse_length(css.get("text-indent", "")) < 0:
            indent = 0
        context = Line("", left_out=reason, level=level, block_indent=indent)
        # A plain paragraph may be one line of many that were pasted from a PDF.
        gap = BLANK_LINE if element.tag in ("p", "div") and not reason else NEW_PARAGRAPH
        self.end_line(outer, gap)
        first = len(self.lines)
        self._visit_children(element, context)
        self.end_line(context, gap)
        if element.tag == "li" and first < len(self.lines):
            self._prefix_marker(first, element.getparent())

    def _prefix_marker(self, index: int, parent: Element) -> None:
        """Prefix a list item's first line with its ordinal or bullet, which identifies it."""
        self.item_counts[parent] += 1
        marker = f"{self.item_counts[parent]}." if parent.tag == "ol" else "•"
        line = self.lines[index]
        if not line.text.startswith("• "):
            self.lines[index] = replace(line, text=f"{marker} {line.text}")

    def _visit_children(self, element: Element, context: Line) -> None:
        self.texts.append(element.text or "")
        for child in element:
            self.visit_element(child, context)
            self.texts.append(child.tail or "")

    def _compute_css(self, element: Element) -> Css:
        css: Css = {}
        for name in element.get("class", "").split():
            css |= self.class_rules.get(name, {})
        return css | _parse_css(element.get("style", ""))

    def _is_prose(self, element: Element) -> bool:
        """Return whether a `<pre>` holds sentences, and is unmarked as code or most of the page."""
        text = _get_text(element)
        word_count = len(text.split())
        is_code = element.find("code") is not None and len(text) < self.text_length / 2
        has_symbols = sum(map(text.count, "{}=<>_$#\\")) > word_count / 25
        is_running = word_count >= MIN_PREFORMATTED_WORDS and not has_symbols
        return (
            is_running and not is_code and sentences.has_sentence_boundary(" ".join(text.split()))
        )


def _get_text(element: Element) -> str:
    return "".join(element.itertext())


def _list_names(element: Element) -> list[str]:
    """Return the classes, roles and tag of `element`, ignoring the classes of `<body>`."""
    attributes = ("epub:type",) if element.tag == "body" else ("class", "role", "epub:type")
    names = " ".join(element.get(attribute, "") for attribute in attributes)
    return [*names.lower().split(), element.tag]


def _is_annotation(element: Element, names: list[str]) -> bool:
    """Return whether an inline `element` is a formula, a note mark or a parenthesized link."""
    if element.tag == "a" and (element.tail or "").startswith(")"):
        before = element.getprevious()
        return ((element.getparent().text if before is None else before.tail) or "").endswith("(")
    return any(map(_ANNOTATIONS.fullmatch, names))
