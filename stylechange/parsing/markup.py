"""XML parsing and unit conversion for the formats that are built on markup."""

import re

from lxml import etree

from stylechange.parsing.limits import MAX_TAGS, check_limit
from stylechange.utils.errors import InputError

type Element = etree._Element

POINTS_PER_CHARACTER = 6
_POINTS = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835, "pc": 12, "pi": 12, "px": 0.75, "em": 12}
_POINTS |= {"rem": 12, "%": 4.5, "": 1 / 20}  # Without a unit, a length is in twips.
_LENGTH = re.compile(r"\s*([+-]?(?:\d{1,9}(?:\.\d*)?|\.\d+))\s*([a-z%]*)")


def parse_xml(content: bytes, encoding: str | None = None) -> Element:
    """Return the root of an XML document. External entities and DTDs are never loaded."""
    check_limit(content.count(b"<"), MAX_TAGS, "XML tags")
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"damaged: invalid XML ({error.msg:.100})") from error


def get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


def get_attributes(element: Element) -> dict[str, str]:
    """Return the attributes of `element` by name, without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def parse_length(length: str) -> float:
    """Convert a length such as "720" (twips), "0.5in" or "2em" to characters; 0 if invalid."""
    match = _LENGTH.match(length.lower())
    return float(match[1]) * _POINTS.get(match[2], 0) / POINTS_PER_CHARACTER if match else 0


def parse_level(level: str) -> int:
    """Convert an outline level to an integer from 0 to 9; 9 if invalid."""
    return int(level) if re.fullmatch("[0-9]", level) else 9
