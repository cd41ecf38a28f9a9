"""`stylechange detect`. Its dependencies are imported lazily, so that `--help` is fast."""

import sys
from pathlib import Path
from typing import Any

from stylechange.api.models import BUNDLED_MODELS
from stylechange.cli.options import add_batch_arguments
from stylechange.utils.errors import InputError
lazy from stylechange.api.detection import (
    detect_in_parsed_document,
    load_detector,
    validate_options,
)
lazy from stylechange.cli.batches import Batch
lazy from stylechange.cli.chapters import build_chapter_batch
lazy from stylechange.cli.inputs import InputFiles
lazy from stylechange.parsing.selection import Selection
lazy from stylechange.reporting.detection import build_row, build_summary

DESCRIPTION = "Find the passages that stand apart in each document, and weigh who wrote them."
# Every output shows the file's name, so the name states that the essay is model-written.
EXAMPLE_PATH = Path(__file__).parents[1] / "data" / "model-written-example.txt"
EXAMPLE_NOTICE = "This example is model-written. Paragraphs 5 to 7 are in another style."


def add_parser(subparsers: Any) -> None:
    """Add the `detect` subcommand."""
    parser = subparsers.add_parser("detect", help=DESCRIPTION, description=DESCRIPTION)
    parser.set_defaults(run=run_detect)
    add_batch_arguments(parser)
    add = parser.add_argument
    add("--example", action="store_true", help="use a bundled, model-written essay as the document")
    models = ", ".join(BUNDLED_MODELS)
    add("--model", help=f"{models} or a directory from `train` (default: general)")
    add(
        "--false-alarms",
        type=float,
        metavar="RATE",
        help="the fraction of one-author documents that you accept being flagged, such as 0.05",
    )
    add("--segments", type=int, metavar="N", help="split into N segments, if you know the count")
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="HEADING",
        help="leave out the sections with this heading, such as 'Appendix*'; may be repeated",
    )
    add("--pages", metavar="RANGES", help="read only these pages of a PDF, such as 12-180")
    add("--concatenate", action="store_true", help="read a directory of chapters as one document")


def run_detect(
    paths: list[str],
    example: bool,
    model: str | None,
    false_alarms: float | None,
    segments: int | None,
    exclude: list[str],
    pages: str | None,
    concatenate: bool,
    **batch_options: Any,
) -> None:
    """Run `detect` on each document. The parameters are the command's options."""
    validate_options(false_alarms, segments)
    if example and paths:
        raise InputError(f"--example takes no FILE, but got {paths[0]}")
    selection = Selection.parse(exclude, pages)
    paths = [str(EXAMPLE_PATH)] if example else paths
    if concatenate:
        batch = build_chapter_batch(paths, selection, **batch_options)
    else:
        batch = Batch("detect", paths, inputs=InputFiles(selection=selection), **batch_options)
    if example:
        print(EXAMPLE_NOTICE, file=sys.stderr if batch.as_json else sys.stdout)
    for file, parsed in batch.parse_documents():
        load_detector(model)  # Outside `record_errors`: an unusable model aborts the batch.
        with batch.record_errors(file):
            result = detect_in_parsed_document(parsed, model, false_alarms, segments)
            batch.add_result(build_row(file, result), result)
    batch.write_summary(build_summary(batch.rows, segments))
