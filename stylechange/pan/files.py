"""Reading and writing single PAN files: a problem's text, its truth and its solution.

A list of labels of the wrong length would shift every later answer in a pooled score, without any
error. So these readers are strict, and name the invalid file. PAN's `site` and `structure`
fields would leak the labels, and are never read.
"""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from stylechange.core.documents import Document, Labels, build_labels, compute_changes
from stylechange.pan.alignment import find_labelled_indices
from stylechange.pan.editions import AUTHORS, CHANGES, EDITIONS, MULTI_AUTHOR, Edition
from stylechange.utils.errors import InputError
from stylechange.utils.files import File, read_json, read_text, write_json

ALL_KEYS = EDITIONS[2021].keys
BINARY_LABELS = range(2)
AUTHOR_IDS = range(1, 1001)


def read_units(file: File, edition: Edition) -> list[str]:
    """Read the units of a `problem-N.txt` that a solution must label, of which there is at least 1.

    Only a line feed ends a line, because real paragraphs can hold a stray carriage return. Windows
    line ends, no-break spaces and the encoding of accents depend on the editor, so they make no
    difference.
    """
    text = unicodedata.normalize("NFC", read_text(file)).replace("\xa0", " ")
    units = text.replace("\r\n", "\n").split(edition.separator)
    units = [unit.rstrip("\r").strip("\n") for unit in units]
    return units if edition.counts_blank_units else list(filter(str.strip, units)) or [""]


def extract_paragraphs(units: Sequence[str], file: File) -> list[str]:
    """Return the `units` that are not blank, after checking that `file` was decoded correctly."""
    paragraphs = list(filter(str.strip, units))
    if any("\0" in paragraph for paragraph in paragraphs):
        raise InputError("not UTF-8 text (it holds NUL bytes)", file)
    if len(paragraphs) == 1 and "\r" in paragraphs[0]:
        raise InputError("lines end in carriage returns only; save it with line feeds", file)
    return paragraphs


def read_paragraphs(file: File) -> list[str]:
    """Read the lines of a `problem-N.txt` that are not blank. Having none is an error."""
    if not (paragraphs := extract_paragraphs(read_units(file, EDITIONS[2021]), file)):
        raise InputError("the file is empty", file)
    return paragraphs


def _parse_integers(file: File, key: str, values: Any, valid: range) -> list[int]:
    """Parse a list of integers in `valid`. Like PAN's evaluator, accept `1.0` and `true` for 1."""
    if not isinstance(values, list):
        raise InputError(f'"{key}" is {json.dumps(values):.30}; expected a list', file)
    for value in values:
        if value not in valid:
            expected = f"an integer from {valid[0]} to {valid[-1]}"
            raise InputError(f'"{key}" holds {json.dumps(value):.30}; expected {expected}', file)
    return [int(value) for value in values]


def _parse_boolean(file: File, key: str, value: Any) -> bool:
    return _parse_integers(file, key, [value], BINARY_LABELS) == [1]


def is_2018_file(file: File) -> bool:
    """Return whether `file` is a truth or solution file of 2018."""
    return str(file).lower().endswith(".truth")


def _check_length(file: File, labels: Labels, length: int, keys: Sequence[str]) -> None:
    """Raise `InputError` unless the `labels` under `keys` fit `length` paragraphs."""
    changes, authors = labels.changes, labels.authors
    if len(changes) != length - 1 or (AUTHORS in keys and len(authors) != length):
        prefix = f"{len(authors)} authors and " if AUTHORS in keys else ""
        raise InputError(f"{prefix}{len(changes)} changes don't fit {length} paragraphs", file)


def _parse_labels(file: File, fields: dict, keys: Sequence[str], length: int | None) -> Labels:
    """Parse `keys` from the JSON `fields` of `file`, and derive the labels that are absent."""
    for key in keys:
        if key not in fields:
            raise InputError(f'"{key}" is missing', file)
    if is_2018_file(file):  # In 2018, "changes" is the Task 1 label.
        return Labels(_parse_boolean(file, CHANGES, fields.get(CHANGES)), [], [])
    authors = _parse_integers(file, AUTHORS, fields[AUTHORS], AUTHOR_IDS) if AUTHORS in keys else []
    changes = compute_changes(authors)
    if CHANGES in keys:
        changes = _parse_integers(file, CHANGES, fields[CHANGES], BINARY_LABELS)
    multi_author = any(changes)
    if MULTI_AUTHOR in keys:
        multi_author = _parse_boolean(file, MULTI_AUTHOR, fields[MULTI_AUTHOR])
    labels = Labels(multi_author, changes, authors)
    _check_length(file, labels, length or len(changes) + 1, keys)
    return labels


def read_labels(file: File, length: int | None = None, keys: Sequence[str] = ALL_KEYS) -> Labels:
    """Read the labels under `keys` in a solution, for a text of `length` paragraphs."""
    return _parse_labels(file, read_json(file), keys, length)


def infer_authors(changes: Sequence[int], author_count: Any) -> list[int]:
    """Infer each paragraph's author, if `changes` and `author_count` determine it uniquely.

    They do when every span has a different author, or when two authors alternate. Otherwise the
    result is empty.
    """
    spans = list(accumulate(changes, initial=1))
    if spans[-1] <= 2 or spans[-1] == author_count:
        return spans
    return [1 if span % 2 else 2 for span in spans] if author_count == 2 else []


def read_truth(file: File, keys: Sequence[str] = ALL_KEYS) -> Labels:
    """Read a truth file like `read_labels`, and check that its labels are consistent."""
    fields = read_json(file)
    labels = _parse_labels(file, fields, keys, None)
    if is_2018_file(file):
        return labels
    contradicts_authors = labels.authors and labels.changes != compute_changes(labels.authors)
    if contradicts_authors or labels.multi_author != any(labels.changes):
        raise InputError('"changes" contradicts "multi-author" or "paragraph-authors"', file)
    if labels.authors:
        return build_labels(labels.authors)
    return replace(labels, authors=infer_authors(labels.changes, fields.get("authors")))


def read_aligned_truth(
    file: File, units: Sequence[str], keys: Sequence[str]
) -> tuple[Labels, Sequence[int]]:
    """Read the truth of a problem, and return it with the indices of the `units` that it labels."""
    labels = read_truth(file, keys=keys)
    indices = find_labelled_indices(units, len(labels.changes) + 1)
    _check_length(file, labels, len(indices), keys)
    return labels, indices


def read_2018_document(id: str, text_file: File, truth_file: File) -> Document:
    """Read a labelled document of 2018.

    Its truth gives the character offset of each change, which is often inside a line. For the
    paragraph-level labels, each change moves to the nearest paragraph boundary.
    """
    paragraphs = read_paragraphs(text_file)
    raw, fields = read_text(text_file), read_json(truth_file)
    multi_author = _parse_labels(truth_file, fields, [CHANGES], None).multi_author
    positions = _parse_integers(
        truth_file, "positions", fields.get("positions"), range(len(raw) + 1)
    )
    boundaries = [line.start() for line in re.finditer(r"[^\n]+", raw) if line[0].strip()][1:]
    nearest = {
        min(boundaries, key=lambda boundary: abs(boundary - position), default=0)
        for position in positions
    }
    changes = [int(boundary in nearest) for boundary in boundaries]
    labels = Labels(multi_author, changes, infer_authors(changes, None))
    word_offsets = tuple(len(raw[:position].split()) for position in sorted(positions))
    return Document(id, paragraphs, labels, cuts=word_offsets)


def write_labels(path: Path, labels: Labels) -> None:
    """Write a truth or solution file."""
    values = int(labels.multi_author), labels.changes, labels.authors
    write_json(path, dict(zip(ALL_KEYS, values)), indent=None)


def format_evaluation(scores: dict[str, float]) -> str:
    """Format `scores`, unrounded, as the prototext that PAN's platform reads."""
    return "".join(
        f'measure{{\n  key: "{key}"\n  value: "{value}"\n}}\n' for key, value in scores.items()
    )
