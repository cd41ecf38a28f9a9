"""The input files of a command: paths, directories, zip archives and standard input.

An archive is read in place and never extracted. Its members get virtual paths below the archive's
own, such as `class.zip/Ann/essay.docx`.
"""

import os
import sys
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
lazy import zipfile

from stylechange.api.directories import (
    HIDDEN_PREFIXES,
    group_by_author,
    list_documents,
    partition_by_suffix,
)
from stylechange.parsing.blocks import ParsedDocument
from stylechange.parsing.sources import MAX_BYTES, parse_bytes, parse_source
from stylechange.utils.errors import InputError

STANDARD_INPUT = "-"
MAX_ARCHIVE_MEMBERS = 20_000
MAX_ARCHIVE_BYTES = 4 * 2**30  # Uncompressed.


def is_directory_argument(argument: str) -> bool:
    """Return whether `argument` names an existing directory or ends in a slash."""
    return argument.endswith(("/", os.sep)) or Path(argument).is_dir()


def is_archive(path: Path) -> bool:
    """Return whether `path` is a regular file with the suffix `.zip`."""
    return path.suffix.lower() == ".zip" and path.is_file()


def _open_archive(path: Path) -> zipfile.ZipFile:
    """Open the zip file at `path`, if it is within the limits."""
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError("damaged or truncated: not a valid zip file", path) from error
    member_count = len(archive.infolist())
    byte_count = sum(member.file_size for member in archive.infolist())
    if member_count > MAX_ARCHIVE_MEMBERS or byte_count > MAX_ARCHIVE_BYTES:
        raise InputError(
            f"unpacks to {member_count:,} files and {byte_count >> 20:,} MB; "
            f"the limits are {MAX_ARCHIVE_MEMBERS:,} and {MAX_ARCHIVE_BYTES >> 20:,} MB",
            path,
        )
    return archive


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> bytes:
    """Return at most `MAX_BYTES + 1` bytes of `member`, whose virtual path is `path`."""
    # Other methods decompress a block without a bound on its size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("compressed by a method other than deflate; extract the zip file", path)
    if member.flag_bits & 1:
        raise InputError("encrypted; extract the zip file and pass the directory", path)
    try:
        with archive.open(member) as stream:
            return stream.read(min(member.file_size, MAX_BYTES) + 1)
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError("damaged inside the zip file", path) from error


class InputFiles:
    """A lister and parser of files, in which a zip archive acts as a directory.

    Args:
        parse_options: Keyword arguments for `parse_source` and `parse_bytes`.

    Attributes:
        skipped: The paths in listed directories and archives that are not documents.
        protected: Every listed path, which no output may replace.
    """

    def __init__(self, **parse_options: Any) -> None:
        self._parse_options = parse_options
        self.skipped: list[Path] = []
        self.protected: list[Path] = []
        self._members: dict[Path, tuple[zipfile.ZipFile, zipfile.ZipInfo]] = {}

    def expand_argument(self, argument: str) -> list[str]:
        """Return the documents in a directory or an archive, or else `argument` itself."""
        if argument == STANDARD_INPUT:
            return [argument]
        documents, skipped = self._list_path(Path(argument))
        self.skipped += skipped
        return [str(path) for path in documents] or [argument]

    def list_known_documents(self, root: Path) -> dict[str, list[Path]]:
        """Return each author's documents under `root`, a directory or an archive."""
        if not root.is_dir() and not is_archive(root):
            raise InputError("--known must be a directory or a .zip file", root)
        documents, skipped = self._list_path(root)
        if root.is_dir():
            for path in [path for path in skipped if path.parent == root and is_archive(path)]:
                archive_documents, archive_skipped = self._list_path(path)
                documents += archive_documents
                skipped = [other for other in skipped if other != path] + archive_skipped
        else:  # An archive of one directory stands for that directory.
            parents = {path.parent.relative_to(root).parts[:1] for path in documents + skipped}
            root = root.joinpath(*parents.pop()) if len(parents) == 1 else root
        self.skipped += skipped
        return group_by_author(root, documents, skipped)

    def parse_file(self, file: str) -> ParsedDocument:
        """Parse `file`: a path, a virtual path in a listed archive, or standard input."""
        if file == STANDARD_INPUT:
            return parse_bytes(
                sys.stdin.buffer.read(MAX_BYTES + 1), "standard input", **self._parse_options
            )
        path = Path(file)
        if path in self._members:
            return parse_bytes(
                _read_member(*self._members[path], path), file, **self._parse_options
            )
        if path.is_dir() or is_archive(path):
            is_readable = os.access(path, os.R_OK)
            raise InputError("contains no documents" if is_readable else "unreadable", file)
        if is_directory_argument(file):
            raise InputError("not a directory" if path.exists() else "no such directory", file)
        return parse_source(path, **self._parse_options)

    def _list_path(self, path: Path) -> tuple[list[Path], list[Path]]:
        """Return the documents and the skipped paths under `path`; none if it is a plain file."""
        if is_archive(path):
            self.protected.append(path)
            return partition_by_suffix(self._list_members(path))
        documents, skipped = list_documents(path) if path.is_dir() else ([], [])
        self.protected += [path, *documents]
        return documents, skipped

    def _list_members(self, path: Path) -> list[Path]:
        """Register the visible files of the archive at `path`, and return their virtual paths."""
        archive, members = _open_archive(path), {}
        for member in archive.infolist():
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if PureWindowsPath(name).anchor or ".." in name.parts:
                raise InputError(f"member {member.filename!r} lies outside the archive", path)
            if member.is_dir() or any(part.startswith(HIDDEN_PREFIXES) for part in name.parts):
                continue
            if path / name in members:
                raise InputError(f"has two members named {member.filename!r}", path)
            members[path / name] = archive, member
        self._members |= members
        return list(members)
