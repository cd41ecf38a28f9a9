"""Rich Text Format, with tracked changes accepted."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from stylechange.parsing.blocks import Reason
from stylechange.parsing.inline import mark_superscript
from stylechange.parsing.limits import MAX_TAGS, check_limit
from stylechange.parsing.lines import ParsedLines
from stylechange.parsing.styles import TWIPS_PER_CHARACTER, Paragraph, Style, convert_paragraphs
from stylechange.utils.errors import InputError

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<parameter>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2})++)"
    rb"|\\(?P<symbol>[^a-zA-Z])|(?P<brace>[{}])|(?P<text>[^\\{}]+)"
)
_CHARACTERS = {
    **{"line": "\n", "tab": " ", "emspace": " ", "enspace": " ", "emdash": "—", "endash": "–"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "bullet": "•"},
    **{"~": " ", "_": "-", "\\": "\\", "{": "{", "}": "}"},
}
_PARAGRAPH_ENDS = {"par", "cell", "nestcell", "sect", "\n", "\r"}
_SKIPPED_DESTINATION = re.compile(
    r"\*|(?:font|color|rev|list|listoverride)t(?:bl|able)|info|pict|object|fldinst|(?:list|pn)text"
    r"|(?:header|footer)[lrf]?|annotation|xe|tc"
)


class _State(NamedTuple):
    """The formatting that a group inherits, and restores at its end."""

    style: Style = Style()
    destination: str = "body"  # Or "footnote", "stylesheet" or "skipped".
    style_index: int = 0
    fallback_length: int = 1  # The characters that follow each Unicode escape, for old readers.
    is_in_table: bool = False
    is_deleted: bool = False


def parse_rtf(content: bytes) -> ParsedLines:
    """Return the lines of an RTF file."""
    if not content.lstrip(codecs.BOM_UTF8 + b" \r\n").startswith(b"{\\"):
        raise InputError("damaged, or not RTF: it does not start with a group")
    check_limit(content.count(b"\\") + content.count(b"{"), MAX_TAGS, "RTF control words")
    interpreter = _Interpreter()
    interpreter.run(content[content.index(b"{") :])
    return convert_paragraphs(interpreter.paragraphs), []


class _Interpreter:
    """Executes RTF tokens and collects the `paragraphs`."""

    def __init__(self) -> None:
        self.state = _State()
        self.encoding = "cp1252"
        self.style_names: dict[int, str] = {}
        self.paragraphs: list[Paragraph] = []
        self.texts: dict[Reason | None, list[str]] = {}  # Of the current paragraph.
        self.pending_fallback = 0

    def run(self, content: bytes) -> None:
        """Execute `content`, which starts with the document's opening brace."""
        stack: list[_State] = []
        offset = 0
        while token := _TOKEN.search(content, offset):
            offset = token.end()
            if token["brace"] == b"{":
                stack.append(self.state)
            elif not stack:
                continue  # Padding after the document.
            elif token["brace"]:
                if len(stack) == 1:
                    self._end_paragraph()
                self.state, self.pending_fallback = stack.pop(), 0
            elif token["word"] == b"bin":
                offset += max(int(token["parameter"] or 0), 0)
            elif name := token["word"] or token["symbol"]:
                self._execute(name.decode("latin_1"), int(token["parameter"] or 1))
            elif self.state.destination != "skipped":
                data = (token["text"] or b"").translate(None, b"\r\n")
                data = data or bytes.fromhex((token["hex"] or b"").replace(b"\\'", b"").decode())
                self._append_text(data[self.pending_fallback :].decode(self.encoding, "replace"))
                self.pending_fallback = max(self.pending_fallback - len(data), 0)
        if stack:
            raise InputError("damaged or truncated: an RTF group is not closed")

    def _execute(self, name: str, parameter: int) -> None:
        """Execute the control word or symbol `name`, with its numeric `parameter`."""
        state = self.state
        if name == "footnote":  # LibreOffice writes it as an optional destination.
            self.state = state._replace(destination=name)
        elif state.destination == "skipped":
            return
        elif name in _CHARACTERS:
            self._append_text(_CHARACTERS[name])
        elif name in _PARAGRAPH_ENDS:
            self._end_paragraph()
        elif name == "u":
            self._append_text(chr(parameter % 0x10000))
            self.pending_fallback = state.fallback_length
        elif name == "ansicpg":
            with suppress(LookupError):
                self.encoding = codecs.lookup(f"cp{parameter}").name
        elif _SKIPPED_DESTINATION.fullmatch(name):
            self.state = state._replace(destination="skipped")
        else:
            self.state = _apply_control_word(state, name, parameter)

    def _append_text(self, text: str) -> None:
        state = self.state
        if state.destination == "stylesheet":
            self.style_names.setdefault(state.style_index, text.strip("; "))
        elif not state.is_deleted:
            reason = Reason.HIDDEN if state.style.is_hidden else None
            reason = Reason.FOOTNOTE if state.destination == "footnote" else reason
            text = mark_superscript(text) if state.style.is_superscript else text
            self.texts.setdefault(reason, []).append(text)

    def _end_paragraph(self) -> None:
        state = self.state
        if state.destination != "body":
            return self._append_text(" ")
        style = replace(state.style, name=self.style_names.get(state.style_index, ""))
        for reason, texts in sorted(self.texts.items(), key=lambda item: item[0] or ""):
            # Unicode escapes are UTF-16 code units, so surrogate pairs must be combined.
            text = "".join(texts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            container = Reason.TABLE if state.is_in_table else None
            self.paragraphs.append(Paragraph(text, style, reason or container))
        self.texts = {}


def _apply_control_word(state: _State, name: str, parameter: int) -> _State:
    """Return `state` after a formatting control word. Unknown words change nothing."""
    style = state.style
    match name:
        case "stylesheet":
            return state._replace(destination=name)
        case "uc":
            return state._replace(fallback_length=max(parameter, 0))
        case "s":
            return state._replace(style_index=parameter)
        case "intbl":
            return state._replace(is_in_table=True)
        case "deleted":
            return state._replace(is_deleted=bool(parameter))
        case "pard":
            style = Style(is_hidden=style.is_hidden, is_superscript=style.is_superscript)
            return state._replace(style=style, style_index=0, is_in_table=False)
        case "plain":
            style = replace(style, is_hidden=False, is_superscript=False)
            return state._replace(style=style, is_deleted=False)
        case "li" | "lin":
            style = replace(style, left_indent=parameter / TWIPS_PER_CHARACTER)
        case "fi":
            style = replace(style, first_line_indent=parameter / TWIPS_PER_CHARACTER)
        case "outlinelevel":
            style = replace(style, level=parameter + 1 if 0 <= parameter < 9 else 0)
        case "ls":
            style = replace(style, is_item=True)
        case "v":
            style = replace(style, is_hidden=bool(parameter))
        case "super" | "nosupersub":
            style = replace(style, is_superscript=name == "super")
        case _:
            return state
    return state._replace(style=style)
