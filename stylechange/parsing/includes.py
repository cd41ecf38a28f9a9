r"""Expand a LaTeX file's `\input`, `\include`, `\import` and `\subfile` commands.

Only regular files inside the main file's directory tree are read, after resolving links.
"""

import re
from contextlib import suppress
from pathlib import Path

from stylechange.parsing.decoding import decode_text
from stylechange.parsing.limits import check_limit
from stylechange.utils.files import MAX_FILE_BYTES

MAX_INCLUDES, MAX_INCLUDE_DEPTH = 2_000, 30
MARKER = "\ufdd0"  # A Unicode noncharacter. It starts a paragraph that names a file or division.

_UNTYPESET = re.compile(
    r"(?s)\\[\\%]|\\verb\*?([^\w\s*])[^\n]{0,200}?\1|\\(?:url|href)\{[^{}\n]{0,500}\}"
    r"|(?P<comment>%[^\n]*(?:\n[ \t]*+(?!\n))?|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z))"
    r"|\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|tikzpicture|filecontents\*?)\}"
    r"(?P<code>.*?)(?:\\end\{(?P=name)\}|\Z)"
)
_INCLUDE = re.compile(
    r"\\(?:(?:sub)?(?:import|inputfrom|includefrom)\*?\s*\{(?P<directory>[^{}#]{0,255})\}"
    r"|input|include|subfile(?:include)?)\s*\{(?P<name>[^{}#]{1,255})\}"
    r"|\\input +(?P<bare_name>[\w./-]{1,255})"
)
_PROSE = re.compile(r"\\(?:chapter|section)\b|(?:\b[a-z]{1,20},?\s){8}")


class IncludeExpander:
    """Expands the includes of the main file at `path`, or of none if `path` is None.

    Attributes:
        files: The names of the files that were read, relative to the main file's directory.
        skipped: The names of the includes that were not read.
    """

    def __init__(self, path: Path | None) -> None:
        self.stack = [path.resolve()] if path else []
        self.files = [path.name if path else ""]
        self.skipped: list[str] = []
        self.byte_count = self.include_count = 0

    def expand(self, source: str, directory: Path = Path(), file_index: int = 0) -> str:
        r"""Return `source` without comments, and with each include replaced by its content.

        Args:
            source: The content of a file.
            directory: The search directory that `\import` has set, relative to the main file's.
            file_index: The index of the file in `files`.
        """
        source = _UNTYPESET.sub(_replace_untypeset, source.replace(MARKER, ""))
        source = re.split(r"(?m)\\end\s*\{document\}|^\\endinput\b", source, maxsplit=1)[0]
        return _INCLUDE.sub(lambda match: self._include(match, directory, file_index), source)

    def _include(self, command: re.Match[str], directory: Path, parent_index: int) -> str:
        self.include_count += 1
        check_limit(self.include_count, MAX_INCLUDES, "included files")
        name = Path(
            command["directory"] or "", (command["name"] or command["bare_name"]).strip(' "')
        )
        path = self._find_file(name, directory)
        if path is None:
            self.skipped.append(str(name))
            return ""
        self.byte_count += path.stat().st_size
        check_limit(self.byte_count, MAX_FILE_BYTES, "bytes of included files")
        file = path.relative_to(self.stack[0].parent)
        file_index = len(self.files)
        self.files.append(file.as_posix())
        source = decode_text(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
        self.stack.append(path)
        sets_directory = command["directory"] is not None or command[0].startswith(r"\subfile")
        source = self.expand(source, file.parent if sets_directory else directory, file_index)
        self.stack.pop()
        if not _PROSE.search(source):  # A marker would break a table or a formula.
            return source
        return f"\n\n{MARKER}{file_index}\n\n{source}\n\n{MARKER}{parent_index}\n\n"

    def _find_file(self, name: Path, directory: Path) -> Path | None:
        """Return the resolved path of the include `name`, or None if it may not be read."""
        if not 0 < len(self.stack) <= MAX_INCLUDE_DEPTH:
            return None
        root = self.stack[0].parent
        for parent in root / directory, root, self.stack[-1].parent:
            for candidate in f"{name}.tex", name:
                with suppress(OSError, ValueError):
                    path = (parent / candidate).resolve()
                    if path.is_relative_to(root) and path.is_file() and path not in self.stack:
                        return path
        return None


def _replace_untypeset(match: re.Match[str]) -> str:
    """Remove a comment or drawing, and reduce a listing to text that holds no LaTeX syntax."""
    if match["name"] and not match["name"].startswith(("tikz", "file")):
        code = re.sub(r"[\\{}]", " ", re.sub(r"\n\s*\n", "\n", match["code"]))
        return f"\\begin{{verbatim}}{code}\\end{{verbatim}}"
    return "" if match["comment"] or match["name"] else match[0]
