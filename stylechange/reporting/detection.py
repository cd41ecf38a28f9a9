"""The wording of `detect`: one document's report, its row in a list, and a batch's summary."""

from collections.abc import Iterable, Sequence
from itertools import islice, takewhile
from statistics import fmean

from stylechange.api.result import Result
from stylechange.core.predictions import Passage
from stylechange.reporting.contrasts import describe_contrasts
from stylechange.reporting.evidence import describe_evidence, supports_claim
from stylechange.reporting.index import Cell, Row, Summary
from stylechange.reporting.report import (
    COLORS,
    GRAY,
    SENTENCE_COLOR,
    UNSCORED_LABEL,
    AuthorLabel,
    Highlight,
    Paragraph,
    Report,
)
from stylechange.reporting.wording import (
    describe_coverage,
    describe_status,
    format_count,
    format_percent,
    qualify_verdict,
    truncate_text,
)

TOP_PASSAGE_COUNT = 3  # Flagged passages are shown at any rank.
MIN_CONTRAST_PROBABILITY = 0.1  # Below it, an unflagged passage's contrasts are mostly noise.
BOUNDARY_WINDOW = 4  # Paragraphs contrasted on each side of a change.
PASSAGE_WINDOW = 12  # Paragraphs contrasted inside, before and after a passage.
MAX_SECTIONS_LISTED, MAX_HEADING_LENGTH = 30, 50
MAX_CELL_LENGTH = 200  # Of a passage's text in the CSV file.
CAUTION = (
    "A flag is a reason to read and to talk, and no proof of misconduct: quotation, editing or a"
    " new subject can change a style. Nor does finding no change prove a single author. There is no"
    " verdict on a document that is wholly by someone else, or wholly generated."
)


def build_verdict(result: Result) -> tuple[str, str]:
    """Return the headline and summary of `result`."""
    if result.status != "ok":
        return describe_status(result)
    headline = "No clear change of style"
    summary = f"Probability of several authors: {format_percent(result.multi_author_probability)}"
    if result.segments:
        headline = f"Cut into {format_count(result.segments, 'segment')}, as asked"
    elif result.multi_author:
        flagged = [passage for passage in result.passages if passage.flagged]
        headline = (
            f"{len(flagged):,} passages stand apart" if flagged[1:] else "A passage stands apart"
        )
        summary = f"{describe_evidence(flagged)} {summary}"
    elif result.multi_author_probability > 0.5:
        summary += ", too low to flag it"
    return qualify_verdict(result, headline, f"{summary}.")


def build_report(result: Result) -> Report:
    """Return the report of `result`."""
    labels = _build_labels(result)
    paragraphs = [_build_paragraph(result, index, label) for index, label in enumerate(labels)]
    if result.status != "ok":
        return Report(*build_verdict(result), _describe_reading(result), paragraphs)
    unflagged_title = "The passages least like the rest. Every document has some"
    return Report(
        *build_verdict(result),
        _describe_reading(result),
        paragraphs,
        cautions=[_describe_error_rates(result), CAUTION],
        highlights_title="Where to look" if result.multi_author else unflagged_title,
        highlights=[
            _build_highlight(result, passage, labels[passage.start].color)
            for rank, passage in enumerate(result.passages)
            if rank < TOP_PASSAGE_COUNT or passage.flagged
        ],
    )


def build_row(file: str, result: Result) -> Row:
    """Return the row of `file` in a ranked list."""
    finding, _ = build_verdict(result)
    if result.status != "ok":
        return Row(file, finding)
    top_passage = result.passages[0] if result.passages else None
    cells: dict[str, Cell] = {
        "flagged": "yes" if result.multi_author else "no",
        "multi_author_probability": result.multi_author_probability,
        "changes": sum(result.changes),
        "authors": max(result.authors),
        "passage_from": top_passage.start + 1 if top_passage else None,
        "passage_to": top_passage.stop if top_passage else None,
        "false_alarm_rate": result.false_alarm_rate,
        "miss_rate": result.miss_rate,
        "lowest_miss_rate": result.miss_range[0] if result.miss_range else None,
        "highest_miss_rate": result.miss_range[1] if result.miss_range else None,
        "style_evidence": top_passage.style_evidence if top_passage else None,
        "generated_text_evidence": top_passage.generated_text_evidence if top_passage else None,
        "passage_text": truncate_text(top_passage.text, MAX_CELL_LENGTH) if top_passage else None,
    }
    if top_passage and result.multi_author:
        finding += f"; see paragraph {top_passage.start + 1:,}"
        finding += f", page {top_passage.page}" if top_passage.page else ""
        finding += f". {describe_evidence([top_passage])}" if top_passage.flagged else ""
    return Row(file, finding, result.multi_author_probability, cells)


def build_summary(rows: Sequence[Row], segments: int | None) -> Summary:
    """Return the summary of a batch, from the `rows` of all its files."""
    ranked_by = "probability of several authors"
    documents = format_count(len(rows), "document")
    if segments:
        return Summary(f"{documents}, cut as asked", ranked_by, [CAUTION])
    flagged_count = sum(row.cells.get("flagged") == "yes" for row in rows)
    cautions = [CAUTION]
    if misses := _select_numbers(rows, "miss_rate"):
        lowest, highest = (
            _select_numbers(rows, f"{end}_miss_rate") for end in ("lowest", "highest")
        )
        miss_range = [fmean(lowest), fmean(highest)] if lowest else None
        cautions.insert(
            0,
            "If every one had a single author, the model would still flag"
            f" {sum(_select_numbers(rows, 'false_alarm_rate')):.1f} of them on average. At these"
            f" lengths it misses {_format_rate(fmean(misses), miss_range)} of short passages by"
            f" someone else{', depending on the genre' if miss_range else ''}.",
        )
    return Summary(f"{flagged_count:,} of {documents} flagged", ranked_by, cautions)


def _select_numbers(rows: Sequence[Row], column: str) -> list[float]:
    return [cell for row in rows if isinstance(cell := row.cells.get(column), float | int)]


def _describe_reading(result: Result) -> list[str]:
    """Return the sentences on what was read, with one that lists the excluded sections."""
    counts, *notes = describe_coverage(result)
    titles = [truncate_text(title, MAX_HEADING_LENGTH) for title in result.sections_left_out]
    if len(titles) > MAX_SECTIONS_LISTED:
        titles[MAX_SECTIONS_LISTED:] = [f"and {len(titles) - MAX_SECTIONS_LISTED:,} more"]
    sections = [f"Sections left out: {'; '.join(titles)}."] if titles else []
    return [counts, *sections, *notes]


def _describe_origin(passage: Passage) -> list[str]:
    """Return a phrase for each of the file, page and heading that `passage` has."""
    heading = passage.heading and f"under “{truncate_text(passage.heading, MAX_HEADING_LENGTH)}”"
    phrases = passage.file, passage.page and f"page {passage.page}", heading
    return [phrase for phrase in phrases if phrase]


def _describe_error_rates(result: Result) -> str:
    if result.segments:
        return "A document is cut as often as you ask, whether or not its style changes there."
    if result.false_alarm_rate is None:
        return "How often this model is wrong on documents like yours has not been measured."
    rate = _format_rate(result.false_alarm_rate, result.false_alarm_range)
    sentence = f"At this length, the model wrongly flags {rate} of documents with one author"
    if result.miss_rate is None:
        return f"{sentence}. How much it misses has not been measured."
    rate = _format_rate(result.miss_rate, result.miss_range)
    suffix = ", depending on the genre" if result.false_alarm_range or result.miss_range else ""
    return f"{sentence}, and misses {rate} of short passages by someone else{suffix}."


def _format_rate(rate: float, bounds: Sequence[float] | None) -> str:
    """Format the range over genres, or `rate` if `bounds` is None or rounds to one number."""
    if bounds and len(ends := dict.fromkeys(map(format_percent, bounds))) > 1:
        return " to ".join(ends)
    return f"about {format_percent(rate)}" if 0.01 <= rate <= 0.99 else format_percent(rate)


def _build_labels(result: Result) -> list[AuthorLabel]:
    """Label each paragraph. Segments are called authors only if style evidence supports that."""
    if result.status != "ok":
        return [UNSCORED_LABEL] * len(result.paragraphs)
    is_supported = any(p.flagged and supports_claim(p.style_evidence) for p in result.passages)
    noun = "Author" if is_supported else "Style"
    return [AuthorLabel(f"{noun} {k}", COLORS[(k - 1) % len(COLORS)]) for k in result.authors]


def _select_prose(result: Result, indices: Iterable[int], max_count: int) -> list[str]:
    """Return the first `max_count` paragraphs at `indices` that are evidence."""
    return list(islice((result.paragraphs[i] for i in indices if result.evidence[i]), max_count))


def _select_window(result: Result, indices: range) -> list[str]:
    """Return the prose at `indices`, which lead away from a change, up to the next change."""
    same_author = takewhile(lambda i: result.authors[i] == result.authors[indices[0]], indices)
    return _select_prose(result, same_author, BOUNDARY_WINDOW)


def _build_paragraph(result: Result, index: int, label: AuthorLabel) -> Paragraph:
    is_change = index > 0 and bool(result.changes[index - 1])
    contrasts = []
    if is_change:
        above, below = range(index - 1, -1, -1), range(index, len(result.paragraphs))
        contrasts = describe_contrasts(_select_window(result, above), _select_window(result, below))
    probability = (result.change_probabilities[index - 1] or None) if index else None
    text, left_out = result.paragraphs[index], result.left_out[index]
    return Paragraph(text, label, left_out, is_change, probability, contrasts)


def _build_highlight(result: Result, passage: Passage, color: str) -> Highlight:
    """Describe `passage`. `color` is that of its first paragraph's label."""
    start, stop, characters, contrasts = passage.start, passage.stop, None, []
    if passage.start_offset is not None:
        characters, color = slice(passage.start_offset, passage.stop_offset), SENTENCE_COLOR
    if passage.flagged or passage.probability >= MIN_CONTRAST_PROBABILITY:
        inside = _select_prose(result, range(start, stop), PASSAGE_WINDOW)
        outside = _select_prose(result, range(start - 1, -1, -1), PASSAGE_WINDOW)
        outside += _select_prose(result, range(stop, len(result.paragraphs)), PASSAGE_WINDOW)
        if characters:
            text = result.paragraphs[start]
            inside = [text[characters]]
            outside += filter(str.strip, [text[: characters.start], text[characters.stop :]])
        contrasts = describe_contrasts(outside, inside)
    description = (
        f"{'' if passage.flagged else 'not '}flagged, {format_percent(passage.probability)}"
    )
    if origin := _describe_origin(passage):
        description += f" ({', '.join(origin)})"
    if not passage.flagged:
        return Highlight(start, stop, description, GRAY, contrasts, characters=characters)
    is_in_summary = not result.segments and sum(each.flagged for each in result.passages) == 1
    evidence = "" if is_in_summary else describe_evidence([passage])
    return Highlight(start, stop, description, color, contrasts, evidence, characters)
