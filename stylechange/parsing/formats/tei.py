"""TEI XML, read by renaming its elements to their HTML equivalents."""

import html
import re

from lxml import etree

from stylechange.parsing.formats.html import extract_html_lines
from stylechange.parsing.lines import ParsedLines, restore_body
from stylechange.parsing.markup import Element, get_local_name, parse_xml

# An HTML tag, with a class after the dot. Any other element is a span.
_EQUIVALENTS = {
    "div.frontmatter": "teiHeader front titlePage argument",
    "div.backmatter": "back trailer standOff facsimile sourceDoc",
    "div": "text body group sp div div1 div2 div3 div4 div5 opener closer byline dateline speaker",
    "div.references": "listBibl",
    "p": "p ab",
    "span.footnote": "note fw formula stage",
    "blockquote": "epigraph lg",
    "figcaption": "figure",
    "ul": "list",
    "li": "item",
    "table": "table",
    "td": "cell",
    "del": "del",
}
_SELECTORS = {name: selector for selector, names in _EQUIVALENTS.items() for name in names.split()}
_NAMED_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)\w{2,10};")


def parse_tei(text: str) -> ParsedLines:
    """Return the lines of a TEI document."""
    text = _NAMED_ENTITY.sub(lambda match: html.unescape(match[0]), text)  # From an unread DTD.
    root = parse_xml(text.strip().encode("utf-8", "replace"), "utf-8")
    for element, selector in [(e, _choose_selector(e)) for e in root.iter(etree.Element)]:
        is_space = get_local_name(element) in ("lb", "l") and element.get("break") != "no"
        element.text = " " * is_space + (element.text or "")
        element.attrib.clear()
        element.tag, _, class_name = selector.partition(".")
        element.set("class", class_name)
    return restore_body(extract_html_lines(root)), []


def _choose_selector(element: Element) -> str:
    """Return the HTML equivalent of `element`, as `tag` or `tag.class`."""
    name, parent = get_local_name(element), element.getparent()
    parent_name = "" if parent is None else get_local_name(parent)
    if name == "head":
        depth = sum(get_local_name(outer).startswith("div") for outer in element.iterancestors())
        return f"h{min(max(depth, 1), 6)}" if _SELECTORS.get(parent_name, "")[:3] == "div" else "p"
    if name in ("quote", "cit", "q"):
        has_blocks = any(get_local_name(child) in ("p", "l", "lg") for child in element)
        return "blockquote" if has_blocks or _SELECTORS.get(parent_name) == "div" else "span"
    if parent_name == "choice" and name in ("corr", "reg", "expan"):
        return "del"  # The editor's reading, beside the author's.
    if name == "hi" and element.get("rend", "").startswith("sup"):
        return "sup"
    return _SELECTORS.get(name, "span")
