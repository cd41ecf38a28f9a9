"""LaTeX: expand the includes, balance the groups, and convert the body with pandoc.

The preamble, where pandoc most often fails, is dropped except for its simple macros. If the body
fails, bisection isolates the paragraphs at fault.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from stylechange.parsing.blocks import Origin, Reason
from stylechange.parsing.formats.html import parse_html
from stylechange.parsing.includes import MARKER, IncludeExpander
from stylechange.parsing.lines import NEW_PARAGRAPH, NEXT_LINE, Line, ParsedLines, restore_body
from stylechange.parsing.pandoc import Pandoc

MAX_NAMES_LISTED = 5

_ARGUMENT = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}+\}){0,300}+\}){0,500}+\}"
_MACRO = re.compile(
    rf"\\(?:(?:new|provide)command\*?\s*\{{?(\\[a-zA-Z]+)\}}?(?:\[[^\[\]]{{0,40}}\]){{0,2}}"
    rf"|def(\\[a-zA-Z]+)(?:#\d){{0,9}})\s*({_ARGUMENT})"
)
_UNSAFE_MACRO_BODY = re.compile(r"@|\\(?:if|def|let|csname|expandafter|(?:re)?newcommand)")
_DIVISIONS = {
    "frontmatter": Reason.FRONT_MATTER,
    "mainmatter": None,
    "appendix": Reason.BACK_MATTER,
    "backmatter": Reason.BACK_MATTER,
}
_DIVISION = re.compile(rf"\\({'|'.join(_DIVISIONS)})(?![a-zA-Z])")
# Environments are renamed to the HTML classes that exclude them.
_ENVIRONMENTS = {
    "front-matter": r"abstract\w*|acknowledge?ments?\w*|dedication|declaration|titlepage|preface",
    "doc-appendix": "(?:sub)?appendices",
    "blockquote": "savequote|displayquote|quoting",
}
_GROUP_TOKEN = re.compile(
    r"\\verb\*?([^\w\s*])[^\n]{0,200}?\1|\\(?P<side>begin|end)\s*\{(?P<name>[^{}]{1,40})\}"
    r"|\\.|(?P<brace>[{}])|(?P<blank>\n[ \t]*\n)"
)
_HEADING = re.compile(r"\s*\\(?:chapter|(?:sub)*section)\b")


def parse_latex(source: str, path: Path | None) -> ParsedLines:
    """Return the lines of a LaTeX document, and notes on the parts that were not read.

    Args:
        source: The content of the main file.
        path: Its path, or None if it is not on disk and so may include nothing.
    """
    pandoc, expander = Pandoc(), IncludeExpander(path)
    source = expander.expand(source)
    macros = "".join(match[0] for match in _MACRO.finditer(source) if _is_simple_macro(match))
    body = _mark_divisions(_extract_body(_MACRO.sub("", source)))
    lines = _convert_whole(pandoc, macros, re.split(r"\n\s*\n", body))
    lines = restore_body(list(_apply_markers(lines, expander.files)))
    notes = []
    if skipped := [*expander.skipped, *pandoc.skipped]:
        cause = "are missing or outside its directory" if path else "need the main file's path"
        notes.append(f"Included files that {cause} were not read: {_list_names(skipped)}.")
    if failures := [line for line in lines if line.left_out is Reason.UNPARSED]:
        starts = [f"{line.origin.file or ''} {line.text[:40]!r}".strip() for line in failures]
        notes.append(f"Paragraphs that pandoc can't parse were not read: {_list_names(starts)}.")
    return lines, notes


def _is_simple_macro(definition: re.Match[str]) -> bool:
    """Return whether a macro is free of TeX programming and of direct recursion."""
    name, body = definition[1] or definition[2], definition[3]
    return not _UNSAFE_MACRO_BODY.search(body) and name not in re.findall(r"\\[a-zA-Z]+", body)


def _extract_body(source: str) -> str:
    """Return `source` without the preambles of the main file and of its subfiles."""
    *parts, last = re.split(r"\\begin\s*\{document\}", source)
    if parts and r"\documentclass" not in parts[0]:
        parts[0] = ""
    return "".join(part.partition(r"\documentclass")[0] for part in parts) + last


def _mark_divisions(body: str) -> str:
    r"""Replace commands such as `\appendix` with markers, and rename excluded environments."""
    if r"\mainmatter" not in body:
        body = body.replace(r"\frontmatter", "")
    body = body.replace(r"\tableofcontents", r"\paragraph*{Contents}")  # A sign of front matter.
    for class_name, names in _ENVIRONMENTS.items():
        body = re.sub(rf"\\(begin|end)\{{(?i:{names})\}}", rf"\\\1{{{class_name}}}", body)
    body = re.sub(rf"\\epigraph\s*({_ARGUMENT})", r"\\begin{quote}\1\\end{quote}\\phantom", body)
    return _DIVISION.sub(rf"\n\n{MARKER}\1\n\n", body)


def _balance_groups(source: str) -> str:
    """Close each unclosed group or environment at its paragraph's end, and drop stray closers."""
    edits: list[tuple[int, int, str]] = []  # The span to replace, and its replacement.
    stack: list[tuple[str, int]] = []  # The expected closer, and the paragraph of its opener.
    open_counts: Counter[str] = Counter()
    paragraph_ends: list[int] = []
    unclosed = []
    for token in _GROUP_TOKEN.finditer(source):
        closer = rf"\end{{{token['name']}}}" if token["name"] else "}"
        if token["blank"]:
            paragraph_ends.append(token.start())
        elif token["brace"] == "{" or token["side"] == "begin":
            stack.append((closer, len(paragraph_ends)))
            open_counts[closer] += 1
        elif (token["brace"] or token["side"]) and not open_counts[closer]:
            edits.append((*token.span(), ""))
        elif token["brace"] or token["side"]:
            while (group := stack.pop())[0] != closer:
                unclosed.append((*group, token.start()))
                open_counts[group[0]] -= 1
            open_counts[closer] -= 1
    paragraph_ends.append(len(source))
    for closer, paragraph, limit in unclosed + [(*group, len(source)) for group in stack[::-1]]:
        offset = min(paragraph_ends[paragraph], limit)
        edits.append((offset, offset, closer))
    parts, offset = [], 0
    for start, stop, replacement in sorted(edits, key=lambda edit: edit[:2]):
        parts += [source[offset:start], replacement]
        offset = stop
    return "".join(parts) + source[offset:]


def _convert_whole(pandoc: Pandoc, macros: str, paragraphs: Sequence[str]) -> list[Line]:
    """Convert `paragraphs`, without the `macros` if pandoc cannot parse those."""
    if (lines := _convert(pandoc, macros, paragraphs)) is not None:
        return lines
    return _bisect(pandoc, "" if pandoc.convert(macros) is None else macros, paragraphs)


def _convert(pandoc: Pandoc, macros: str, paragraphs: Sequence[str]) -> list[Line] | None:
    page = pandoc.convert(macros + "\n\n" + _balance_groups("\n\n".join(paragraphs)))
    return None if page is None else parse_html(page, is_fragment=True)[0]


def _bisect(pandoc: Pandoc, macros: str, paragraphs: Sequence[str]) -> list[Line]:
    """Return the lines of `paragraphs`, which fail as a whole, by converting each half."""
    if len(paragraphs) == 1:
        lines = _convert(pandoc, "", paragraphs)
        unparsed = Line(" ".join(paragraphs[0].split()) or "?", left_out=Reason.UNPARSED)
        return [unparsed] if lines is None else lines
    # Cutting at a heading keeps environments whole.
    middle, count = len(paragraphs) // 2, len(paragraphs)
    headings = [i for i in range(count // 4 or 1, 3 * count // 4) if _HEADING.match(paragraphs[i])]
    cut = min(headings, key=lambda index: abs(index - middle), default=middle)
    lines = []
    for half in paragraphs[:cut], paragraphs[cut:]:
        converted = _convert(pandoc, macros, half)
        lines += _bisect(pandoc, macros, half) if converted is None else converted
    return lines


def _apply_markers(lines: Sequence[Line], files: Sequence[str]) -> Iterator[Line]:
    """Yield `lines` without the markers, each with the file and division that those set."""
    file_by_marker = {str(index): file for index, file in enumerate(files)}
    origin = Origin(files[0] if len(files) > 1 else None)
    for line in lines:
        for name in re.findall(rf"{MARKER}(\w+)", line.text):
            file, division = file_by_marker.get(name), _DIVISIONS.get(name, origin.division)
            origin = Origin(file or origin.file, None, division)
        if text := re.sub(rf"{MARKER}\w*", "", line.text).strip():
            gap = line.gap if line.gap == NEXT_LINE else NEW_PARAGRAPH
            yield replace(line, text=text, gap=gap, origin=origin)


def _list_names(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_NAMES_LISTED} more" * (len(names) > MAX_NAMES_LISTED)
    return ", ".join(names[:MAX_NAMES_LISTED]) + more
