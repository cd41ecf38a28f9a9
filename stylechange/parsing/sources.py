"""The entry point: parse a text, a list of paragraphs or files into a `ParsedDocument`."""

import io
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from stylechange.parsing import evidence
from stylechange.parsing.blocks import Block, ParsedDocument, Reason
from stylechange.parsing.body import exclude_front_and_back_matter
from stylechange.parsing.formats import dispatch
from stylechange.parsing.limits import check_limit
from stylechange.parsing.lines import NEW_PARAGRAPH, Line, ParsedLines, join_paragraphs
from stylechange.parsing.lists import exclude_lists
from stylechange.parsing.outline import exclude_sections
from stylechange.parsing.selection import Selection
from stylechange.utils.errors import InputError
from stylechange.utils.files import MAX_FILE_BYTES

Source = str | Iterable[str] | os.PathLike[str]

SUFFIXES = tuple(dispatch.FORMATS)  # The suffixes of the files that are read in a directory.
MAX_BYTES = dispatch.MAX_BYTES  # No file of any format may be larger.
MIN_WORDS = evidence.MIN_WORDS
MAX_PARAGRAPHS = 20_000
SELECT_ALL = Selection()

_TEXT_NAME = "the text"
_FILE_NAME = re.compile(rf"(?i)[^\n]{{1,255}}(?:{'|'.join(map(re.escape, SUFFIXES))}|\.doc)")


def parse_source(
    source: Source, english_only: bool = True, selection: Selection = SELECT_ALL
) -> ParsedDocument:
    """Parse a document and classify its blocks.

    Args:
        source: The text itself, a list of its paragraphs, or the `Path` of a file. A list's
            paragraphs are neither joined nor split, so each is one block.
        english_only: If false, prose in any language with spaces between words is evidence.
        selection: The sections to exclude and the pages to read.

    Returns:
        Its blocks, and whether there is enough prose in them to judge.

    Raises:
        InputError: It can't be read, or is past a limit. The message has its name and the cause.
        TypeError: `source` is none of the three kinds.
    """
    if isinstance(source, os.PathLike):
        with _attribute_errors(name := str(Path(source))):
            return _build_from_lines(name, _parse_path(Path(source)), english_only, selection)
    with _attribute_errors(_TEXT_NAME):
        if isinstance(source, str):
            return _build_from_lines(_TEXT_NAME, _parse_text(source), english_only, selection)
        texts = list(source) if isinstance(source, Iterable) else [source]
        if not all(isinstance(text, str) for text in texts):
            raise TypeError(f"source must be a str, a list of str or a Path; got {source!r:.60}")
        blocks = evidence.classify_blocks(_check_size([*map(Block, texts)]), english_only, False)
        blocks = [replace(block, text=text) for block, text in zip(blocks, texts)]
        return _build_document(_TEXT_NAME, blocks, [], english_only, selection)


def parse_bytes(
    content: bytes, name: str, english_only: bool = True, selection: Selection = SELECT_ALL
) -> ParsedDocument:
    """Parse a file that is not on disk, such as standard input. It can include no other file.

    Args:
        content: Its bytes, of which the caller need read only one more than `MAX_BYTES`.
        name: The name used in messages. A suffix such as `.md` gives its format.
        english_only: As for `parse_source`.
        selection: As for `parse_source`.
    """
    with _attribute_errors(name):
        return _build_from_lines(
            name, _parse_file(io.BytesIO(content), name), english_only, selection
        )


def parse_chapters(
    directory: Path, paths: Sequence[Path], selection: Selection = SELECT_ALL
) -> ParsedDocument:
    """Parse the files at `paths` as one document, in natural order (`2.md` before `10.md`).

    A file that another one includes is read only there. An unreadable file gets a note, as do
    PDFs beside LaTeX files, which are their output or figures and are skipped.

    Args:
        directory: The document's name. Each block's file is relative to it.
        paths: The files, all under `directory`.
        selection: As for `parse_source`.
    """
    chapters: dict[str, list[Block]] = {}
    notes_by_file: dict[str, list[str]] = {}
    notes: list[str] = []
    included: set[str | None] = set()
    paragraph_count = character_count = 0
    has_latex = any(path.suffix == ".tex" for path in paths)
    if has_latex and any(path.suffix == ".pdf" for path in paths):
        paths = [path for path in paths if path.suffix != ".pdf"]
        notes.append("The PDFs beside its LaTeX files were not read.")
    for path in sorted(paths, key=_build_natural_key):
        file = path.relative_to(directory)
        if file.as_posix() in included:
            continue
        try:
            with _attribute_errors(str(path)):
                lines, file_notes = _parse_path(path)
        except InputError as error:
            lines, file_notes = [], [f"Not read: {error.reason}."]
        notes_by_file[file.as_posix()] = [f"{file}: {note}" for note in file_notes]
        blocks = chapters[file.as_posix()] = []
        for block in _join_selected_lines(lines, selection):
            block_file = (file.parent / (block.origin.file or file.name)).as_posix()
            blocks.append(replace(block, origin=block.origin._replace(file=block_file)))
        included |= {block.origin.file for block in blocks} - {file.as_posix()}
        paragraph_count += len(blocks)
        character_count += sum(len(block.text) for block in blocks)
        with _attribute_errors(str(directory)):  # A file may count twice, alone and included.
            check_limit(paragraph_count // 2, MAX_PARAGRAPHS, "paragraphs")
            check_limit(character_count // 2, MAX_FILE_BYTES, "characters")
    files = [name for name in chapters if name not in included]
    blocks = [block for name in files for block in chapters[name]]
    notes += [note for name in files for note in notes_by_file[name]]
    with _attribute_errors(str(directory)):
        if not blocks:
            raise InputError(" ".join(notes[:3]) or "contains no documents")
        blocks = evidence.classify_blocks(_check_size(blocks), english_only=True, split=True)
        blocks = exclude_lists(blocks)
        for index, block in enumerate(blocks):  # Each file starts a section.
            is_first = index == 0 or blocks[index - 1].origin.file != block.origin.file
            if is_first and block.origin.file not in included and not block.level:
                blocks[index] = replace(block, level=1)
        return _build_document(str(directory), blocks, notes, True, selection)


def _build_natural_key(path: Path) -> list[list[str | int]]:
    """Return a sort key that compares runs of digits as numbers."""
    parts = (re.split(r"(\d+)", part.casefold()) for part in (*path.parent.parts, path.stem))
    return [[int(run) if run.isdecimal() else run for run in runs] for runs in parts]


@contextmanager
def _attribute_errors(name: str) -> Iterator[None]:
    """Re-raise input and I/O errors as `InputError` with `name` as the source."""
    try:
        yield
    except InputError as error:
        raise InputError(error.reason, name) from error
    except OSError as error:
        raise InputError(f"can't be read ({error.strerror})", name) from error


def _parse_path(path: Path) -> ParsedLines:
    mode = path.stat().st_mode
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):  # Opening a FIFO would block.
        raise InputError("a pipe or device, not a regular file; pipe it to standard input instead")
    with path.open("rb") as file:
        return _parse_file(file, path.name, path)


def _parse_file(file: BinaryIO, name: str, path: Path | None = None) -> ParsedLines:
    header = file.read(1024)
    format_name = dispatch.detect_format(header, Path(name).suffix.lower())
    limit = dispatch.SIZE_LIMITS.get(format_name, MAX_FILE_BYTES)
    content = header + file.read(limit)
    if len(content) > limit:
        raise InputError(f"larger than the limit of {limit >> 20} MB")
    lines, notes = dispatch.parse_content(content, format_name, path) if content else ([], [])
    if not lines:
        raise InputError(" ".join(notes) or "empty; it holds no text")
    return lines, notes


def _parse_text(text: str) -> ParsedLines:
    lines, notes = dispatch.parse_string(text)
    if _FILE_NAME.fullmatch(text):
        notes = [f"{text!r} was taken for the text itself. To read a file, pass Path({text!r})."]
    return lines, notes


def _join_selected_lines(lines: list[Line], selection: Selection) -> list[Block]:
    """Join `lines` into blocks, none of which spans a selected and an unselected page."""
    if selection.pages is not None:
        body = [index for index, line in enumerate(lines) if not line.left_out]
        for previous, index in pairwise(body):
            if len({lines[i].origin.page in selection.pages for i in (previous, index)}) > 1:
                lines[index] = replace(lines[index], gap=NEW_PARAGRAPH)
    return join_paragraphs(lines)


def _build_from_lines(
    name: str, parsed: ParsedLines, english_only: bool, selection: Selection
) -> ParsedDocument:
    lines, notes = parsed
    blocks = _check_size(_join_selected_lines(lines, selection))
    blocks = _check_size(exclude_lists(evidence.classify_blocks(blocks, english_only, split=True)))
    return _build_document(name, blocks, notes, english_only, selection)


def _build_document(
    name: str, blocks: list[Block], notes: list[str], english_only: bool, selection: Selection
) -> ParsedDocument:
    """Apply `selection` to the classified `blocks`, and find the body in what remains."""
    blocks = _select_pages(blocks, selection.pages)
    blocks, unmatched = exclude_sections(blocks, selection.exclude)
    blocks = exclude_front_and_back_matter(blocks)
    notes = notes + [
        f"No heading matches {pattern!r}, so it excluded nothing." for pattern in unmatched
    ]
    notes += evidence.describe_anomalies(blocks)
    return ParsedDocument(name, evidence.compute_status(blocks, english_only), blocks, notes)


def _select_pages(blocks: list[Block], pages: frozenset[int] | None) -> list[Block]:
    """Exclude the `blocks` that start on a page outside `pages`."""
    if pages is None:
        return blocks
    last_page = max((block.origin.page or 0 for block in blocks), default=0)
    if not last_page:
        raise InputError("pages applies only to a PDF; use exclude with a heading instead")
    if min(pages) > last_page:
        raise InputError(f"pages starts at {min(pages)}; its text ends on page {last_page}")
    return [
        block if block.is_heading or block.origin.page in pages else block.exclude(Reason.EXCLUDED)
        for block in blocks
    ]


def _check_size(blocks: list[Block]) -> list[Block]:
    check_limit(len(blocks), MAX_PARAGRAPHS, "paragraphs")
    check_limit(sum(len(block.text) for block in blocks), MAX_FILE_BYTES, "characters")
    return blocks
