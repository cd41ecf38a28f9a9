"""Uniform reading of directories and zip archives, and atomic writes.

Archives are never extracted, so a member's name can't cause a write. The size limits are hundreds
of times the size of any PAN corpus.
"""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any
lazy import uuid

from stylechange.utils.errors import InputError

MAX_FILE_BYTES = 10 * 2**20
MAX_ZIP_BYTES = 8 * 2**30

File = Path | zipfile.Path


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block succeeds.

    The rename is atomic, so a reader sees the old file or the new one even if the process is
    killed. An `OSError` about the temporary file is re-raised with `path` as its filename.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        yield temporary_path
        temporary_path.replace(path)
    except OSError as error:
        # ENOSPC has no filename.
        if error.errno and str(error.filename or temporary_path) == str(temporary_path):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    """Write a file atomically."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)


def write_json(path: Path, value: Any, indent: int | None = 1) -> None:
    """Write JSON atomically."""
    write_bytes(path, f"{json.dumps(value, indent=indent, allow_nan=False)}\n".encode())


def read_text(file: File) -> str:
    """Read a UTF-8 `file` of at most `MAX_FILE_BYTES`, without translating line endings."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"can't be read ({getattr(error, 'strerror', error)})", file) from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"file size exceeds the limit of {MAX_FILE_BYTES >> 20} MB", file)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"not UTF-8 text (byte {error.start}); save it as UTF-8", file) from error


def read_json(file: File) -> dict[str, Any]:
    """Read the JSON object in `file`."""
    text = read_text(file)
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON ({error})", file) from error
    if not isinstance(value, dict):
        raise InputError(f"not a JSON object; got {type(value).__name__}", file)
    return value


def open_zip(path: Path) -> zipfile.ZipFile:
    """Open a zip archive whose uncompressed size is at most `MAX_ZIP_BYTES`."""
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise InputError("not a zip file, or one that was cut off", path) from error
    if (size := sum(info.file_size for info in archive.infolist())) > MAX_ZIP_BYTES:
        raise InputError(f"unpacks to {size:,} bytes; the limit is {MAX_ZIP_BYTES >> 30} GB", path)
    return archive


def _list_zip_files(path: Path) -> dict[PurePosixPath, File]:
    archive = open_zip(path)
    return {
        PurePosixPath(path.name, name.replace("\\", "/")): zipfile.Path(archive, name)
        for name in archive.namelist()
        if not name.endswith("/")
    }


def _list_directory_files(directory: Path) -> dict[PurePosixPath, File]:
    files: dict[PurePosixPath, File] = {}
    root_name = directory.resolve().name
    for parent, subdirectories, names in os.walk(directory, followlinks=True):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        prefix = PurePosixPath(root_name, *Path(parent).relative_to(directory).parts)
        files |= {prefix / name: Path(parent, name) for name in names}
    if not any("problem-" in name.name.lower() for name in files):
        for archive in sorted(directory.glob("[!.]*.zip")):
            files |= _list_zip_files(archive)
    return files


def _is_hidden_file(name: PurePosixPath) -> bool:
    """Return whether `name` is under a dot-prefixed entry or macOS's metadata directory."""
    return any(part.startswith(".") or part == "__MACOSX" for part in name.parts[1:])


def list_files(path: str | Path) -> dict[PurePosixPath, File]:
    """List the files in a directory or zip, keyed by their path from its own name downwards.

    `path` may point into a zip, as `pan21.zip/validation` does. For a directory with zips and no
    problem files, such as a fresh download, the members of those zips are listed too.
    """
    path = Path(path)
    archive = next((file for file in (path, *path.parents) if file.is_file()), None)
    if archive:
        prefix = PurePosixPath(*path.relative_to(archive.parent).parts)
        members = _list_zip_files(archive)
        files = {name: file for name, file in members.items() if name.is_relative_to(prefix)}
    else:
        files = _list_directory_files(path)
    if not files and not path.exists():
        raise InputError("no such directory or zip", path)
    return {name: file for name, file in files.items() if not _is_hidden_file(name)}
