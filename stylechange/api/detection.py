"""`detect`: parse a document, run a model on its prose, and map the output back to every block.

A model sees only the paragraphs that are evidence. The result indexes all blocks, so that a report
can show the whole document.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from numbers import Integral, Real
from pathlib import Path

from stylechange.api.models import get_bundled_directory, load_model, resolve_model_directory
from stylechange.api.passages import locate_passages
from stylechange.api.result import Result
from stylechange.core.documents import Document, compute_changes
from stylechange.core.predictions import Segmentation
from stylechange.core.systems import LocalizingSystem, System
from stylechange.parsing.blocks import ParsedDocument
from stylechange.parsing.evidence import compute_status, exclude_repeats
from stylechange.parsing.outline import list_excluded_sections
from stylechange.parsing.selection import Selection
from stylechange.parsing.sources import Source, parse_source
from stylechange.utils.errors import InputError
from stylechange.utils.manifests import read_manifest


def detect(
    source: Source,
    model: str | Path | None = None,
    false_alarms: float | None = None,
    segments: int | None = None,
    exclude: str | Iterable[str] = (),
    pages: str | Iterable[int] | None = None,
) -> Result:
    """Find the passages that stand apart in a document, and weigh the evidence on their author.

    Only the author's own prose is scored. Front and back matter, headings, references, block
    quotations and the like are in the result, but are not evidence.

    Args:
        source: The text itself, a list of its paragraphs, or the `Path` of a file. A `str` is
            always the text, never a file name. A list's paragraphs are returned unchanged.
        model: The name of a bundled model, or the directory of a saved one. None selects the
            bundled `general`.
        false_alarms: The accepted false positive rate on single-author documents, between 0 and 1.
            A higher rate detects more. None selects the model's default.
        segments: The known segment count. The document is then split at the `segments - 1` best
            boundaries, however low their scores.
        exclude: The headings of sections to leave out, with their subsections. Case is ignored,
            and `*` matches any text, as in "Appendix*".
        pages: The pages of a PDF to read, counted from its first: "12-180", "3,7-" or integers.

    Returns:
        The verdict, the passages least like the rest, and how much of the document was read.
        Unless its `status` is "ok", the model did not run.

    Raises:
        InputError: The file is unreadable or exceeds a limit, the model is unusable, or an
            argument is out of range. It is a `ValueError`.
        TypeError: `source` has none of the three types.
    """
    validate_options(false_alarms, segments)
    parsed = parse_source(source, selection=Selection.parse(exclude, pages))
    return detect_in_parsed_document(parsed, model, false_alarms, segments)


def detect_in_parsed_document(
    parsed: ParsedDocument,
    model: str | Path | None = None,
    false_alarms: float | None = None,
    segments: int | None = None,
) -> Result:
    """Run `detect` on a `parsed` document, with options that `validate_options` accepts."""
    system = load_detector(model)
    if parsed.status == "ok":
        # Copies of a passage would pass for the document's main style, and hide its change.
        blocks = list(exclude_repeats(parsed.blocks))
        parsed = replace(parsed, blocks=blocks, status=compute_status(blocks))
    if parsed.status != "ok":
        return _build_result(parsed, Segmentation(0.0, [], [], []))
    document = Document("", parsed.prose)
    if segments is not None and segments > (paragraph_count := len(document.paragraphs)):
        reason = f"segments={segments} exceeds the {paragraph_count} paragraphs of prose"
        raise InputError(reason, parsed.name)
    try:
        system.check(document)
    except InputError as error:  # Its source is a corpus document's id, not a file.
        raise InputError(error.reason, parsed.name) from error
    return _build_result(parsed, system.examine(document, false_alarms, segments), segments)


def validate_options(false_alarms: float | None, segments: int | None) -> None:
    """Raise `InputError` if `false_alarms` or `segments` is out of range, or both are given."""
    if false_alarms is not None and not (isinstance(false_alarms, Real) and 0 < false_alarms < 1):
        raise InputError(f"false_alarms must be between 0 and 1, got {false_alarms!r}")
    if segments is not None and not (isinstance(segments, Integral) and segments >= 1):
        raise InputError(f"segments must be an integer of at least 1, got {segments!r}")
    if false_alarms is not None and segments is not None:
        raise InputError("expected false_alarms or segments, not both: segments has no threshold")


def load_detector(model: str | Path | None) -> LocalizingSystem:
    """Load and cache the system that `model` names. No local directory shadows the default."""
    directory = resolve_model_directory(
        get_bundled_directory("general") if model is None else model
    )
    system = _load_cached_model(directory.resolve(), str(read_manifest(directory)))
    if not isinstance(system, LocalizingSystem):
        raise InputError("this model can't place changes; use `stylechange predict`", model)
    return system


@lru_cache(maxsize=2)
def _load_cached_model(directory: Path, manifest: str) -> System:
    """Load `directory`. `manifest` is in the cache key so that saving again invalidates it."""
    return load_model(directory)


def _convert_range(bounds: tuple[float, float] | None) -> list[float] | None:
    """Convert `bounds` to a list of floats, as JSON has them."""
    return None if bounds is None else list(map(float, bounds))


def _build_result(
    parsed: ParsedDocument, segmentation: Segmentation, segments: int | None = None
) -> Result:
    """Convert `segmentation`, indexed by prose paragraph, to a result indexed by block."""
    block_count, starts = len(parsed.blocks), parsed.starts
    prose_authors = segmentation.authors or [1] * len(starts)
    authors = [prose_authors[bisect_right(starts, index) - 1] for index in range(block_count)]
    probability_by_start = dict(zip(starts[1:], map(float, segmentation.change_probabilities)))
    changes = compute_changes(authors)
    passages = locate_passages(parsed, segmentation)
    return Result.from_parsed(
        parsed,
        multi_author=any(changes) or any(passage.flagged for passage in passages),
        changes=changes,
        authors=authors,
        change_probabilities=[probability_by_start.get(i, 0.0) for i in range(1, block_count)],
        multi_author_probability=segmentation.multi_author_probability,
        false_alarm_rate=segmentation.false_alarm_rate,
        miss_rate=segmentation.miss_rate,
        false_alarm_range=_convert_range(segmentation.false_alarm_range),
        miss_range=_convert_range(segmentation.miss_range),
        passages=passages,
        sections_left_out=list_excluded_sections(parsed.blocks),
        segments=segments,
    )
