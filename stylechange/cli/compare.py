"""`stylechange compare`. Its dependencies are imported lazily, so that `--help` is fast.

If a file or its directory is named after a known author, its row is ranked by the probability that
this claimed author did not write all of it. The name never affects the match itself.
"""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from stylechange.cli.options import add_batch_arguments
from stylechange.utils.errors import InputError
lazy from stylechange.api.comparison import compare_parsed_documents, is_usable
lazy from stylechange.api.names import NameIndex
lazy from stylechange.attribution.review import review_claim
lazy from stylechange.cli.batches import Batch, track_progress
lazy from stylechange.cli.inputs import InputFiles
lazy from stylechange.parsing.blocks import ParsedDocument
lazy from stylechange.parsing.sources import MIN_WORDS
lazy from stylechange.reporting.comparison import Claim, build_report, build_row, build_summary

DESCRIPTION = "Rank who wrote each document, among known authors and someone else."


def add_parser(subparsers: Any) -> None:
    """Add the `compare` subcommand."""
    parser = subparsers.add_parser("compare", help=DESCRIPTION, description=DESCRIPTION)
    parser.set_defaults(run=run_compare)
    known_help = "a directory or .zip with a subdirectory or a file for each author"
    parser.add_argument("--known", required=True, type=Path, metavar="DIRECTORY", help=known_help)
    add_batch_arguments(parser)


def run_compare(known: Path, **batch_options: Any) -> None:
    """Run `compare_all` on the documents. The parameters are the command's options."""
    inputs = InputFiles(english_only=False)
    known_paths = inputs.list_known_documents(known)
    batch = Batch("compare", inputs=inputs, **batch_options)
    documents = dict(batch.parse_documents())
    known_documents, known_errors = _parse_known_documents(known_paths, inputs)
    batch.errors += known_errors
    if not known_documents:
        raise ExceptionGroup("no usable known text", batch.errors)
    matches = compare_parsed_documents(list(documents.values()), known_documents)
    authors = _find_claimed_authors(batch.files, known_paths)
    is_class = any(authors[file] for file in documents)
    scored = [match for match in matches if match.status == "ok"]
    if len(scored) > 1:  # A note on the known texts is in every match, and is listed once.
        batch.shared_notes = [n for n in scored[0].notes if all(n in m.notes for m in scored)]
    for file, match in track_progress(list(zip(documents, matches)), "Writing"):
        author, claim = authors[file], None
        if author is not None and author in dict(match.ranking):
            claim = Claim(author, review_claim(match, author))
        row = build_row(file, match, author, claim, is_class)
        batch.add_result(row, match, partial(build_report, match, claim))
    validation = scored[0].cross_validation if scored else None
    warnings = [*map(str, known_errors), *batch.shared_notes]
    batch.write_summary(build_summary(batch.rows, len(known_documents), validation, warnings))


def _parse_known_documents(
    paths_by_author: dict[str, list[Path]], inputs: InputFiles
) -> tuple[dict[str, list[ParsedDocument]], list[InputError]]:
    """Return each usable author's documents, and an error for each unusable file or author."""
    known, errors = {}, []
    for name, paths in track_progress(list(paths_by_author.items()), "Reading known texts"):
        documents = []
        for path in paths:
            try:
                documents.append(inputs.parse_file(str(path)))
            except InputError as error:
                errors.append(error)
        if any(map(is_usable, documents)):
            known[name] = documents
        else:
            reason = f"not a candidate, since no known text has {MIN_WORDS} words of prose"
            errors.append(InputError(reason, name))
    return known, errors


def _find_claimed_authors(files: Sequence[str], names: Iterable[str]) -> dict[str, str | None]:
    """Match each file to one of `names`, by its parent and the other directories it doesn't share.

    This keeps a common ancestor, such as `/home/will`, from claiming every file.
    """
    index = NameIndex(names)
    paths = [Path(file).absolute() for file in files]
    shared_depth = len(Path(os.path.commonpath(paths)).parts)
    return {
        file: index.find_author(Path(*path.parts[min(shared_depth, len(path.parts) - 2) :]))
        for file, path in zip(files, paths)
    }
