"""Recursive listing of the documents in a directory, and their grouping by author.

A class's work is often exported with a subdirectory for each student. Only hidden files, Word's
lock files, CSV files and generated pages are skipped without a warning.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from stylechange.parsing.sources import SUFFIXES
from stylechange.utils.errors import InputError
lazy from stylechange.api.names import NameIndex, normalize_name, parse_submitter

PAGE_SUFFIXES = (".html", ".htm")
HIDDEN_PREFIXES = (".", "~$", "__MACOSX")
_PAGE_SIGNATURE = b"<style>\n.stylechange {"  # In the head of every page of every release.
_KNOWN_LAYOUT = "expected a subdirectory or a file for each author"


def _is_generated_page(path: Path) -> bool:
    """Return whether `path` is a report or an index page that this package wrote."""
    if path.suffix.lower() in PAGE_SUFFIXES and path.is_file():
        with suppress(OSError), path.open("rb") as page:
            return _PAGE_SIGNATURE in page.read(4096)
    return False


def partition_by_suffix(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """Split `paths` into sorted lists of supported and unsupported files, dropping CSV files."""
    documents, unsupported = list[Path](), list[Path]()
    for path in sorted(paths):
        if path.suffix.lower() != ".csv":
            (documents if path.suffix.lower() in SUFFIXES else unsupported).append(path)
    return documents, unsupported


def list_documents(directory: Path) -> tuple[list[Path], list[Path]]:
    """List the files under `directory`, sorted by path. Symbolic links are followed.

    Returns:
        The documents, and the skipped paths: unsupported suffixes, special files such as FIFOs,
        and links to a directory that is an ancestor or is listed anyway. An unreadable
        subdirectory is among the documents, so that parsing it raises its error.
    """
    files, skipped, errors = list[Path](), list[Path](), list[OSError]()
    roots = [directory.resolve()]  # The directory, and the target of each link that is followed.
    for parent, subdirectories, names in os.walk(
        directory, onerror=errors.append, followlinks=True
    ):
        subdirectories[:] = sorted(n for n in subdirectories if not n.startswith(HIDDEN_PREFIXES))
        for link in filter(Path.is_symlink, [Path(parent, name) for name in subdirectories]):
            target = link.resolve()
            if any(target.is_relative_to(root) or root.is_relative_to(target) for root in roots):
                subdirectories.remove(link.name)
                skipped.append(link)
            else:
                roots.append(target)
        for path in (Path(parent, name) for name in names if not name.startswith(HIDDEN_PREFIXES)):
            if path.exists() and not path.is_file():  # Opening a FIFO would block.
                skipped.append(path)
            elif not _is_generated_page(path):
                files.append(path)
    documents, unsupported = partition_by_suffix(files)
    unreadable = [Path(error.filename) for error in errors]
    return sorted(documents + unreadable), sorted(skipped + unsupported)


def list_known_documents(directory: Path) -> tuple[dict[str, list[Path]], list[Path]]:
    """Return the documents of each author in `directory`, and the skipped paths."""
    if not directory.is_dir():
        raise InputError(f"no such directory; {_KNOWN_LAYOUT}", directory)
    documents, skipped = list_documents(directory)
    return group_by_author(directory, documents, skipped), skipped


def group_by_author(
    root: Path, documents: Sequence[Path], skipped: Sequence[Path]
) -> dict[str, list[Path]]:
    """Assign each of the `documents` under `root` to an author.

    Each entry of `root` is an author's file, an author's subdirectory, or a learning platform's
    download with many authors. Names that differ only in case, separators or Unicode form are one
    author. An author with an empty subdirectory, or only `skipped` files, gets an empty list.

    Raises:
        InputError: There is no document, or one download has two students of the same name.
    """
    if not documents:
        raise InputError(f"contains no documents; {_KNOWN_LAYOUT}", root)
    paths_by_entry: dict[Path, list[Path]] = defaultdict(list)
    for path in [*documents, *skipped]:
        paths_by_entry[root.joinpath(*path.relative_to(root).parts[:1])].append(path)
    is_document = set(documents).__contains__
    names = {entry: entry.name for entry in root.glob("*/") if entry not in paths_by_entry}
    names = {e: name for e, name in names.items() if not _is_ignored_directory(e)}
    submitters = _find_submitters(root, [*documents, *skipped])
    for entry, paths in paths_by_entry.items():
        submitted = [submitters[path] for path in paths if path in submitters]
        is_download = len(set(submitted)) > 1 and 2 * len(submitted) > len(paths)
        for path in paths:
            if path in submitters and (is_download or parse_submitter(entry.name)):
                names[path] = submitters[path]
            elif is_document(path) or (path != entry and not is_download):
                is_plain_directory = entry.is_dir() or (path != entry and entry.suffix != ".zip")
                names[path] = entry.name if is_plain_directory else entry.stem
    canonical_names = _merge_names(sorted(set(names.values())), set(submitters.values()))
    paths_by_author: dict[str, list[Path]] = {}
    for path, name in sorted(names.items()):
        paths_by_author.setdefault(canonical_names[name], []).extend([path] * is_document(path))
    return paths_by_author


def _is_ignored_directory(directory: Path) -> bool:
    """Return whether `directory` is hidden or holds generated pages, and so names no author."""
    is_hidden = directory.name.startswith(HIDDEN_PREFIXES)
    return is_hidden or any(map(_is_generated_page, directory.glob("*.html")))


def _find_submitters(root: Path, paths: Iterable[Path]) -> dict[Path, str]:
    """Map each of `paths` that a learning platform named to its submitter's name."""
    names, first_ids = {}, dict[tuple[tuple[str, ...], str], str]()
    for path in paths:
        parts = path.relative_to(root).parts
        for depth, submitter in enumerate(map(parse_submitter, parts)):
            if submitter:
                name, id = submitter
                if (first_id := first_ids.setdefault((parts[:depth], name), id)) != id:
                    reason = f"{name} has two ids, {first_id} and {id}; rename one student's files"
                    raise InputError(f"{reason}, or give each download its own subdirectory", path)
                names[path] = name
                break
    return names


def _merge_names(names: Sequence[str], submitter_names: set[str]) -> dict[str, str]:
    """Map each of `names` to one spelling for each author: Canvas's "leeann" to "Ann Lee"."""
    spellings = {normalize_name(name): name for name in reversed(names)}
    canonical_names = {name: spellings[normalize_name(name)] for name in names}
    joined_names = {name for name in names if name in submitter_names and " " not in name}
    index = NameIndex(set(spellings.values()) - joined_names)
    return canonical_names | {
        n: index.find_equivalent(n) or canonical_names[n] for n in joined_names
    }
