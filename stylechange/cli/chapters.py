"""`stylechange detect --concatenate`: each directory is one document."""

from collections.abc import Sequence
from pathlib import Path

from stylechange.cli.batches import Batch
from stylechange.cli.inputs import InputFiles
from stylechange.parsing.blocks import ParsedDocument
from stylechange.parsing.selection import Selection
from stylechange.parsing.sources import parse_chapters
from stylechange.utils.errors import InputError


class _ChapterDirectories(InputFiles):
    """A lister and parser for which the files of a directory are the chapters of one document."""

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self._chapters: dict[str, list[Path]] = {}

    def expand_argument(self, argument: str) -> list[str]:
        """List the chapters of the directory `argument`, and return that as the only document."""
        if not Path(argument).is_dir():
            raise InputError(f"--concatenate takes a DIRECTORY, but got {argument}")
        files = super().expand_argument(argument)
        self._chapters[argument] = [Path(file) for file in files if file != argument]
        return [argument]

    def parse_file(self, file: str) -> ParsedDocument:
        """Parse the chapters of the directory `file` as one document."""
        return parse_chapters(Path(file), self._chapters[file], self._selection)


def build_chapter_batch(
    directories: Sequence[str],
    selection: Selection,
    as_json: bool,
    html: str | None,
    csv: str | None,
    overwrite: bool,
) -> Batch:
    """Return a batch with one document for each of `directories`. A single one gets a report."""
    inputs = _ChapterDirectories(selection)
    batch = Batch("detect", directories, as_json, None, None, overwrite, inputs)
    batch.is_list = len(directories) > 1
    if html:
        batch.outputs.reserve_pages(html, batch.files, batch.is_list)
    if csv:
        batch.outputs.reserve_csv(csv)
    return batch
