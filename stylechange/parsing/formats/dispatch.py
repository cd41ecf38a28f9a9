"""Detect a file's format and dispatch to its parser.

Parsers are imported lazily, because importing every library takes longer than scoring an essay.
Content takes precedence over the suffix, so markup in a `.txt` file is never read as prose.
"""

import re
from pathlib import Path

from stylechange.parsing.decoding import decode_text
from stylechange.parsing.formats.text import parse_text
from stylechange.parsing.limits import MAX_LINES, check_limit
from stylechange.parsing.lines import MAX_WRAPPED_LINE_LENGTH, ParsedLines
from stylechange.utils.errors import InputError
from stylechange.utils.files import MAX_FILE_BYTES
lazy from stylechange.parsing.formats.docx import parse_docx
lazy from stylechange.parsing.formats.epub import parse_epub
lazy from stylechange.parsing.formats.html import parse_html
lazy from stylechange.parsing.formats.latex import parse_latex
lazy from stylechange.parsing.formats.markdown import parse_markdown
lazy from stylechange.parsing.formats.odt import parse_odt
lazy from stylechange.parsing.formats.pdf import parse_pdf
lazy from stylechange.parsing.formats.rtf import parse_rtf
lazy from stylechange.parsing.formats.tei import parse_tei

FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".docx": "docx",
    ".pdf": "pdf",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".xml": "text",
    ".tei": "tei",
    ".tex": "latex",
    ".odt": "odt",
    ".rtf": "rtf",
    ".epub": "epub",
}
MAX_BYTES = 500 * 2**20
SIZE_LIMITS = dict.fromkeys(["docx", "odt", "epub"], MAX_BYTES) | {
    "pdf": 200 * 2**20,
    "rtf": 50 * 2**20,
}

_SIGNATURES = {
    "pdf": re.compile(rb"\s*%PDF-\d"),
    "rtf": re.compile(rb"\{\\rtf"),
    "odt": re.compile(rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd.oasis.opendocument.text"),
    "epub": re.compile(rb"(?s)PK\x03\x04.{26}mimetypeapplication/epub"),
    "office": re.compile(rb"\xd0\xcf\x11\xe0"),  # Word's old format, or any with a password.
}
_MARKUP = {
    "latex": re.compile(r"^ *\\(?:documentclass|begin\{document|(?:chapter|section)\*?\{)", re.M),
    "tei": re.compile(r"\A\s*+(?:<[?!][^<>]{0,1000}+>\s*+){0,20}+<(?:TEI|teiCorpus)\b"),
    "html": re.compile(r"(?is)\A\s*<(?:!doctype html|\?xml|html|(?:body|div|p|h1)\b.*>\s*\Z)"),
    "like markdown": re.compile(
        r"^ {0,3}(?:#{1,6} +\S|```|\|? ?:?-{3,}:? ?\||\[\^\w+\]:)|\A(?:---|\+\+\+)\n\w+ ?[:=]", re.M
    ),
}


def detect_format(header: bytes, suffix: str) -> str:
    """Return the format of a file from its first bytes and its `suffix`."""
    by_signature = next((name for name, magic in _SIGNATURES.items() if magic.match(header)), None)
    if by_signature == "office" and suffix == ".docx":
        raise InputError("encrypted, or in Word's old format; save it as .docx with no password")
    if by_signature == "office" or suffix == ".pages":
        raise InputError("in a format that is not read, such as .doc; save it as .docx or PDF")
    by_suffix = FORMATS.get(suffix, "text")
    is_unnamed_zip = by_suffix == "text" and header.startswith(b"PK\3\4")
    return by_signature or ("docx" if is_unnamed_zip else by_suffix)


def parse_content(content: bytes, format_name: str, path: Path | None) -> ParsedLines:
    """Return the lines of a file, and notes on unread content. LaTeX includes need its `path`."""
    match format_name:
        case "pdf":
            return parse_pdf(content)
        case "docx":
            return parse_docx(content)
        case "odt":
            return parse_odt(content)
        case "rtf":
            return parse_rtf(content)
        case "epub":
            return parse_epub(content)
    return parse_string(decode_text(content), format_name, path)


def parse_string(text: str, format_name: str = "text", path: Path | None = None) -> ParsedLines:
    """Return the lines of a decoded text, and notes on unread content."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    check_limit(len(text), MAX_FILE_BYTES, "characters")
    check_limit(text.count("\n"), MAX_LINES, "lines")
    if "\0" in text:
        raise InputError("binary, not text (it has null bytes)")
    if format_name == "text":
        format_name = next((name for name, cue in _MARKUP.items() if cue.search(text)), "text")
    if format_name == "text":
        return parse_text(text)
    if format_name == "latex":
        return parse_latex(text, path)
    if format_name == "tei":
        return parse_tei(text)
    if format_name == "html":
        return parse_html(text)
    long_lines = (line for line in text.split("\n") if len(line) > MAX_WRAPPED_LINE_LENGTH)
    is_unwrapped = format_name == "like markdown" and sum(map(len, long_lines)) > len(text) / 2
    return parse_markdown(text, keep_breaks=is_unwrapped)
