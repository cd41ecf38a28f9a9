"""The output paths of a command, validated before any document is parsed.

Every output carries a stamp: the command's name and a checksum of the content. Without
`--overwrite`, a file is replaced only if it has this command's stamp and is unmodified.
"""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from stylechange.api.directories import PAGE_SUFFIXES
from stylechange.cli.inputs import STANDARD_INPUT, is_directory_argument
from stylechange.utils.errors import InputError
from stylechange.utils.files import write_bytes
lazy from stylechange.reporting.index import STAMP_PLACEHOLDER

INDEX_NAME = "index.html"
CSV_NAME = "results.csv"
MAX_STEM_BYTES = 200  # File systems allow 255 bytes, including the counter and the suffix.
_PLACEHOLDER = STAMP_PLACEHOLDER.encode()
_STAMP_AT_END = re.compile(rb'(stylechange (\w+) [0-9a-f]{8})(?:"| -->)\s*\Z')


def _add_stamp(content: bytes, command: str) -> bytes:
    """Replace each placeholder in `content` by `command` and the CRC-32 of `content`."""
    return content.replace(
        _PLACEHOLDER, f"stylechange {command} {zlib.crc32(content):08x}".encode()
    )


def _find_conflict(path: Path, command: str) -> str | None:
    """Return the reason why `command` may not replace the file at `path`, or None."""
    content = path.read_bytes()
    if not content:
        return None
    if not (stamp := _STAMP_AT_END.search(content[-100:])):
        return f"is not an unmodified output of `stylechange {command}`"
    if (other_command := stamp[2].decode()) != command:
        return f"was written by `stylechange {other_command}`"
    is_unmodified = _add_stamp(content.replace(stamp[1], _PLACEHOLDER), command) == content
    return None if is_unmodified else f"was edited after `stylechange {command}` wrote it"


def _get_file_id(path: Path) -> tuple[int, int] | None:
    """Return the device and inode of `path`, which identify it under any spelling or link."""
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


class OutputFiles:
    """The paths of a command's pages and CSV file.

    Args:
        command: The subcommand's name.
        inputs: The paths that the command reads. They are never replaced.
        overwrite: Whether to replace `.html` and `.csv` files that lack the command's stamp.

    Attributes:
        pages: The page of each document; empty without `--html`.
        index: The index page, or None.
        csv: The CSV file, or None.
    """

    def __init__(self, command: str, inputs: Sequence[Path], overwrite: bool) -> None:
        self._command, self._overwrite = command, overwrite
        self._input_ids = set(map(_get_file_id, inputs)) - {None}
        self.pages: dict[str, Path] = {}
        self.index: Path | None = None
        self.csv: Path | None = None

    def reserve_pages(self, html: str, files: Sequence[str], is_list: bool) -> None:
        """Choose a page for each of `files`, and an index page if `is_list`, from `--html`."""
        if not is_list and not is_directory_argument(html):
            self.pages = {files[0]: self._validate_path(Path(html), PAGE_SUFFIXES)}
            return
        if is_list:
            self.index = self._validate_path(Path(html, INDEX_NAME), PAGE_SUFFIXES)
        used_names = {INDEX_NAME}
        counters: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        for file in files:
            stem = "stdin" if file == STANDARD_INPUT else Path(file).stem
            stem = os.fsencode(stem)[:MAX_STEM_BYTES].decode(errors="ignore") or "document"
            for suffix in counters[stem.casefold()]:
                page = Path(html, f"{stem}.html" if suffix == 1 else f"{stem}-{suffix}.html")
                is_input = _get_file_id(page) in self._input_ids
                if page.name.casefold() not in used_names and not is_input:
                    break
            used_names.add(page.name.casefold())
            self.pages[file] = self._validate_path(page, PAGE_SUFFIXES)

    def reserve_csv(self, csv: str) -> None:
        """Choose the CSV file from `--csv`. Call it after `reserve_pages`."""
        path = Path(csv, CSV_NAME if is_directory_argument(csv) else "")
        pages = [page.absolute() for page in (*self.pages.values(), self.index) if page]
        if any(page.is_relative_to(path.absolute()) for page in pages):
            raise InputError("--csv and --html need different names", csv)
        self.csv = self._validate_path(path, (".csv",))

    def write_page(self, path: Path, page: str) -> None:
        """Write `page` atomically, with the stamp in a final comment."""
        content = f"{page}<!-- {STAMP_PLACEHOLDER} -->\n".encode()
        write_bytes(path, _add_stamp(content, self._command))

    def write_csv(self, path: Path, content: bytes) -> None:
        """Write `content`, whose last column holds the stamp's placeholder, atomically."""
        write_bytes(path, _add_stamp(content, self._command))

    def _validate_path(self, path: Path, suffixes: Sequence[str]) -> Path:
        """Return `path`, or raise `InputError` if writing it would lose a file."""
        parent = next(parent for parent in path.absolute().parents if parent.exists())
        if not parent.is_dir():
            raise InputError("already exists and is not a directory; give another name", parent)
        if not path.exists(follow_symlinks=False):
            return path
        # In `--html a.txt b.txt` the first essay is the option's value, so --overwrite is limited.
        if _get_file_id(path) in self._input_ids:
            raise InputError("already exists and is an input; give another name", path)
        if not path.is_file() or path.suffix.lower() not in suffixes:
            raise InputError(
                f"already exists and is not a {suffixes[0]} file; give another name", path
            )
        if not self._overwrite and (conflict := _find_conflict(path, self._command)):
            reason = f"already exists and {conflict}; give another name, or pass --overwrite"
            raise InputError(reason, path)
        return path
