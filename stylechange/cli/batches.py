"""The input and output loop that `detect` and `compare` share.

An unusable file fails only its own row. One document gets a full report; several get a ranked
list. Files are written before anything is printed, since a pipe's reader may exit early.
"""

import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import quote

lazy from tqdm import tqdm

from stylechange.api.analysis import Analysis
from stylechange.cli.inputs import STANDARD_INPUT, InputFiles, is_archive, is_directory_argument
from stylechange.cli.outputs import INDEX_NAME, OutputFiles
from stylechange.parsing.blocks import ParsedDocument
from stylechange.reporting import index
from stylechange.reporting.pages import render_page
from stylechange.reporting.report import Report
from stylechange.reporting.text import render_text
from stylechange.utils.errors import InputError, escape_control_characters


def track_progress[Item](items: Sequence[Item], label: str) -> Iterable[Item]:
    """Wrap `items` in a progress bar if there are several and standard error is a terminal."""
    is_visible = len(items) > 1 and sys.stderr.isatty()
    return tqdm(items, label, unit="file", leave=False) if is_visible else items


def _serialize_fields(analysis: Analysis) -> dict[str, object]:
    """Return the fields of `analysis` for JSON, with each named tuple in a list as an object."""
    fields = asdict(analysis)
    for name, value in fields.items():
        if isinstance(value, list) and value and hasattr(value[0], "_asdict"):
            fields[name] = [item._asdict() for item in value]
    return fields


class Batch:
    """The input files of one command, and the outputs for their results.

    Args:
        command: The subcommand's name.
        paths: The file and directory arguments.
        as_json: Whether to print JSON instead of reports.
        html: The value of `--html`.
        csv: The value of `--csv`.
        overwrite: The value of `--overwrite`.
        inputs: The lister of any other files that the command reads.

    Attributes:
        files: `paths`, with each directory and archive expanded to its documents.
        rows: A row for each file processed so far.
        shared_notes: The notes that the summary lists, and that therefore mark no row.
        errors: The errors to raise after all outputs are written.
    """

    def __init__(
        self,
        command: str,
        paths: Sequence[str],
        as_json: bool,
        html: str | None,
        csv: str | None,
        overwrite: bool,
        inputs: InputFiles | None = None,
    ) -> None:
        if not paths and sys.stdin.isatty():
            raise InputError(f"{command} requires a FILE, a DIRECTORY or text on standard input")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # The terminal's encoding may lack "→".
        self.inputs = inputs or InputFiles()
        self.files = [*self.inputs.expand_argument(path) for path in paths or [STANDARD_INPUT]]
        self.is_list = len(paths) > 1 or any(
            is_directory_argument(path) or is_archive(Path(path)) for path in paths
        )
        self.as_json = as_json
        self.outputs = OutputFiles(command, self.inputs.protected, overwrite)
        if html:
            self.outputs.reserve_pages(html, self.files, self.is_list)
        if csv:
            self.outputs.reserve_csv(csv)
        self.rows: list[index.Row] = []
        self.shared_notes: Sequence[str] = ()
        self.errors: list[InputError] = []

    @contextmanager
    def record_errors(self, file: str) -> Iterator[None]:
        """Turn an `InputError` in the block into an error row for `file`."""
        try:
            yield
        except InputError as error:
            self.errors.append(error)
            self.rows.append(index.build_error_row(file, error.reason))

    def parse_documents(self) -> Iterator[tuple[str, ParsedDocument]]:
        """Yield each file that can be parsed, with its document, and record the others."""
        for file in track_progress(self.files, "Reading"):
            with self.record_errors(file):
                yield file, self.inputs.parse_file(file)

    def add_result(
        self, row: index.Row, analysis: Analysis, build_report: Callable[[], Report] | None = None
    ) -> None:
        """Record `row`, write the page of `analysis`, and print its JSON or its report.

        `build_report` replaces `analysis.report`, and is called only if an output needs it.
        """
        row = index.add_coverage(row, analysis, self.shared_notes)
        page = self.outputs.pages.get(row.file)
        is_stdin = row.file == STANDARD_INPUT
        needs_report = page or not (self.as_json or self.is_list)
        report = (build_report or analysis.report)() if needs_report else None
        if report and page:
            title = "Standard input" if is_stdin else row.file if self.is_list else row.file_name
            index_href = INDEX_NAME if self.outputs.index else ""
            self.outputs.write_page(page, render_page(report, title, index_href))
            spans = () if report.ranking else report.spans  # One author would draw a blank strip.
            row = replace(row, href=quote(os.fsencode(page.name)), spans=spans)
        if self.as_json:
            print(json.dumps({"file": row.file, **_serialize_fields(analysis)}), flush=True)
        elif report and not self.is_list:
            prefix = "" if is_stdin else f"{escape_control_characters(row.file)}: "
            use_color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            print(prefix + render_text(report, use_color), flush=True)
        self.rows.append(row)

    def write_summary(self, summary: index.Summary) -> None:
        """Write the index page and the CSV file, print the ranked list, and raise any errors."""
        rows = sorted(self.rows, key=lambda row: 1 if row.probability is None else -row.probability)
        if self.inputs.skipped:
            warning = index.describe_skipped_files(self.inputs.skipped)
            print(f"stylechange: {escape_control_characters(warning)}", file=sys.stderr)
        if self.outputs.index:
            page = index.render_index_page(summary, rows, self.inputs.skipped)
            self.outputs.write_page(self.outputs.index, page)
        if self.outputs.csv:
            self.outputs.write_csv(self.outputs.csv, index.render_csv(rows))
        if self.is_list and not self.as_json:
            print(index.render_index_text(summary, rows))
        if self.errors:
            raise ExceptionGroup("unusable input files", self.errors)
