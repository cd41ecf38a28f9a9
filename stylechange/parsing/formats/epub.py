"""EPUB: the XHTML files of its spine, in order."""

import posixpath
from urllib.parse import unquote

from stylechange.parsing.archives import read_archive
from stylechange.parsing.decoding import decode_text
from stylechange.parsing.formats.html import parse_class_rules, parse_html
from stylechange.parsing.limits import MAX_LINES, MAX_TAGS, check_limit
from stylechange.parsing.lines import Line, ParsedLines, restore_body
from stylechange.parsing.markup import parse_xml
from stylechange.utils.errors import InputError


def parse_epub(content: bytes) -> ParsedLines:
    """Return the lines of an EPUB file, and a note for each missing part."""
    files = read_archive(content)
    if b"xmlenc#aes" in files.get("META-INF/encryption.xml", b""):
        raise InputError("encrypted; use a copy that has no copy protection")
    check_limit(sum(part.count(b"<") for part in files.values()), MAX_TAGS, "XML tags")
    package_name = next((name for name in files if name.endswith(".opf")), None)
    if not package_name:
        raise InputError("damaged, or not an EPUB file: it has no .opf package")
    package = parse_xml(files[package_name])
    links = {item.get("id"): item.get("href", "") for item in package.iter("{*}item")}
    sheets = b"".join(part for name, part in files.items() if name.endswith(".css"))
    rules = parse_class_rules(sheets.decode("utf-8", "replace"))
    lines: list[Line] = []
    notes = []
    for link in dict.fromkeys(
        links.get(ref.get("idref"), "") for ref in package.iter("{*}itemref")
    ):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(package_name), unquote(link)))
        if part := files.pop(name, None):
            lines += parse_html(decode_text(part), is_fragment=True, linked_rules=rules)[0]
            check_limit(len(lines), MAX_LINES, "lines")
        else:
            notes.append(f"Its part {name} is missing, and was not read.")
    return restore_body(lines), notes[:5]
