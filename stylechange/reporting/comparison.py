"""The wording of `compare`: one document's report, its row in a list, and a batch's summary."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np

from stylechange.api.match import Match
from stylechange.attribution.markers import Marker
from stylechange.attribution.review import REVIEW_PRIOR, Review, ReviewReason
from stylechange.attribution.validation import CrossValidation
from stylechange.reporting.charts import Charts
from stylechange.reporting.index import Cell, Row, Summary
from stylechange.reporting.report import (
    COLORS,
    GRAY,
    UNSCORED_LABEL,
    AuthorLabel,
    Highlight,
    Paragraph,
    Report,
    Table,
)
from stylechange.reporting.wording import (
    describe_coverage,
    describe_status,
    format_count,
    format_percent,
    qualify_verdict,
)

MIN_HEADLINE_PROBABILITY = 0.7  # Below it, the headline names no author.
TOP_AUTHOR_COUNT = 5
MAX_CHART_AUTHORS = 4
POSSIBLE_DOUBT, PROBABLE_DOUBT = 0.2, 0.5
DOUBT_LEVELS = (POSSIBLE_DOUBT, PROBABLE_DOUBT, 0.8)
CAUTIONS = (
    "The probabilities suppose that the known texts are of the same kind as the document. A new"
    " genre, an editor or the years between can make an author look like someone else.",
    "A ranking is a reason to read and to talk, and no proof of who wrote anything.",
)
DOUBT_EXPLANATION = (
    "An essay needs reading if the student did not write all of it. Before any reading, that"
    f" probability is taken to be {REVIEW_PRIOR:.0%}. It is not the fraction of the text that"
    " someone else wrote."
)


class Claim(NamedTuple):
    """The known `author` after whom a file is named, and the `review` of that authorship."""

    author: str
    review: Review


def build_verdict(match: Match) -> tuple[str, str]:
    """Return the headline and summary of `match`."""
    if match.status == "too_short":
        return describe_status(match)
    if match.status != "ok":
        return "Not judged: not in the known texts' language", "Both must be in one language."
    nearest, probability = match.nearest
    outsider = dict(match.ranking)[None]
    headline = "No clear match"
    summary = f"{nearest}, {format_percent(probability)}; someone else, {format_percent(outsider)}."
    if len(match.stretches) > 1:
        names = dict.fromkeys(span.name for span in match.stretches)
        author_count = format_count(len(names), "author")
        headline = f"{len(match.stretches)} passages, most like {author_count}"
        summary = f"In order of appearance: {', '.join(name or 'someone else' for name in names)}."
    elif probability >= MIN_HEADLINE_PROBABILITY:
        headline = f"Most like {nearest}"
    elif outsider >= MIN_HEADLINE_PROBABILITY:
        headline = f"Unlike {nearest if len(match.ranking) == 2 else 'any of the known authors'}"
    return qualify_verdict(match, headline, summary)


def build_report(match: Match, claim: Claim | None = None) -> Report:
    """Return the report of `match`, led by the review of `claim` if there is one."""
    authors = _rank_chart_authors(match, claim)
    labels = _assign_labels(match, authors)
    paragraphs = _label_paragraphs(match, [labels[name] for name in match.names])
    if match.status != "ok":
        return Report(*build_verdict(match), describe_coverage(match), paragraphs)
    ranking = [
        (labels[name], probability)
        for rank, (name, probability) in enumerate(match.ranking)
        if rank < TOP_AUTHOR_COUNT or name is None or (claim and name == claim.author)
    ]
    highlights = [
        Highlight(start, stop, f"{labels[name].name}, {format_percent(p)}", labels[name].color)
        for start, stop, name, p in match.stretches
    ]
    is_mixed = len(highlights) > 1
    nearest, _ = match.nearest
    against = (
        (claim.author, claim.review.markers_against) if claim else (nearest, match.markers_against)
    )
    tables = [
        _build_marker_table(match, "for", nearest, match.markers_for),
        _build_marker_table(match, "against", *against),
    ]
    colors = {name: label.color for name, label in labels.items() if name is not None}
    charted = [name for name in authors if name in dict(match.ranking)][:MAX_CHART_AUTHORS]
    report = Report(
        *build_verdict(match),
        describe_coverage(match),
        paragraphs,
        [_describe_accuracy(match.cross_validation), *CAUTIONS],
        ranking=() if is_mixed else ranking,  # A whole-document ranking misleads for a mixture.
        highlights_title="Who each passage is most like",
        highlights=highlights if is_mixed else (),
        tables=[table for table in tables if table.rows],
        charts=Charts(match, charted, colors),
    )
    if claim is None:
        return report
    finding = _describe_claim(match, claim)
    headline = f"{claim.author}: {finding[0].lower()}{finding[1:]}"
    summary = f"Probability that it needs reading: {format_percent(claim.review.probability)}."
    headline, summary = qualify_verdict(match, headline, summary)
    explanations = [DOUBT_EXPLANATION]
    review = claim.review
    is_partial = review.reason is ReviewReason.PARTLY_OTHER and review.probability >= POSSIBLE_DOUBT
    if is_partial and not is_mixed:
        # The whole document's one name would contradict the finding.
        window = _highlight_weakest_window(match, claim.author)
        other = review.other_author if review.probability >= PROBABLE_DOUBT else claim.author
        paragraph_labels = [
            labels[other if window.start <= index < window.stop else claim.author]
            for index in range(len(paragraphs))
        ]
        report = replace(
            report,
            paragraphs=_label_paragraphs(match, paragraph_labels),
            ranking=(),
            highlights_title="Where to look",
            highlights=[window],
        )
    if report.ranking:
        explanations.append(
            "The bars answer another question: who wrote the whole text, if nothing says whose it"
            " is. In a large class, an honest student's own bar is often short."
        )
    return replace(report, headline=headline, summary=summary, explanations=explanations)


def build_row(
    file: str, match: Match, author: str | None, claim: Claim | None, is_class: bool
) -> Row:
    """Return the row of `file`.

    Args:
        file: The document's path.
        match: Its match.
        author: The known author after whom `file` is named, or None.
        claim: The review for `author`, or None if `author` is not a candidate.
        is_class: Whether any file in the batch is named after an author. If so, only rows with a
            `claim` are ranked. If not, rows are ranked by the probability of someone else.
    """
    finding, _ = build_verdict(match)
    if match.status != "ok":
        return Row(file, finding, cells={"named_for": author}, author=author or "")
    probabilities = dict(match.ranking)
    names = [name for name in probabilities if name is not None]
    nearest, probability = match.nearest
    if finding != f"Most like {nearest}":
        finding += f"; the nearest is {nearest}"
    finding += f" ({format_percent(probability)})"
    doubt = None if is_class else probabilities[None]
    if claim:
        finding = _describe_claim(match, claim)
        doubt = claim.review.probability
    elif author:
        finding = f"No usable known text of {author}"
    cells: dict[str, Cell] = {
        "nearest": nearest,
        "nearest_probability": probability,
        "someone_else_probability": probabilities[None],
        "named_for": author,
        "named_for_probability": probabilities[claim.author] if claim else None,
        "named_for_rank": names.index(claim.author) + 1 if claim else None,
        "doubt": doubt,
        "stretches": len(match.stretches),
    }
    row = Row(file, finding, doubt, cells, author=author or "")
    return row if author else replace(row, section="Named for no known student, so not ranked")


def build_summary(
    rows: Sequence[Row],
    author_count: int,
    validation: CrossValidation | None,
    warnings: Sequence[str],
) -> Summary:
    """Return the summary of a batch, from the `rows` of all its files."""
    counts = format_count(len(rows), "document"), format_count(author_count, "known author")
    title, accuracy = " and ".join(counts), _describe_accuracy(validation)
    if not any(row.author for row in rows):
        ranked_by = "probability of someone who is not among the known authors"
        return Summary(title, ranked_by, [accuracy, *CAUTIONS], "Someone else", warnings)
    if validation and validation.count:
        essay_count = sum(row.probability is not None for row in rows)
        accuracy += f" {_describe_false_positives(validation.review_probabilities, essay_count)}"
    ranked_by = "probability that the student did not write all of the essay"
    return Summary(title, ranked_by, [accuracy, *CAUTIONS], "Needs reading", warnings)


def _label_paragraphs(match: Match, labels: list[AuthorLabel]) -> list[Paragraph]:
    """Return the paragraphs of `match`, each with its entry of `labels`."""
    return [
        Paragraph(text, label, reason, is_change=label != previous_label)
        for text, reason, label, previous_label in zip(
            match.paragraphs, match.left_out, labels, labels[:1] + labels
        )
    ]


def _describe_claim(match: Match, claim: Claim) -> str:
    """Return the reason of the review in words, hedged according to its probability."""
    review = claim.review
    other, is_partial = review.other_author, review.reason is ReviewReason.PARTLY_OTHER
    if review.is_copied:
        return f"{'Partly repeats' if is_partial else 'Repeats'} a known text of {other}"
    if review.probability < POSSIBLE_DOUBT:
        return "Nothing stands out"
    hedge = "Possibly" if review.probability < PROBABLE_DOUBT else "Probably"
    if is_partial:
        return f"{hedge} partly someone else's" + (f"; a part is like {other}" if other else "")
    top_name, _ = match.ranking[0]  # The wording must not contradict the bars below it.
    if other or top_name not in (None, claim.author):
        return f"{hedge} not this student's; more like {other or top_name}"
    if top_name is None:
        return f"{hedge} not this student's; unlike every known author"
    return f"{hedge} by someone who is not among the known authors"


def _highlight_weakest_window(match: Match, author: str) -> Highlight:
    """Return the paragraphs of the window in which `author` is furthest behind any alternative."""
    assert match.scores is not None
    windows, positions = np.array(match.scores.windows), match.scores.positions
    column = match.scores.names.index(author)
    margins = windows[:, column] - np.delete(windows, column, axis=1).max(axis=1, initial=0)
    word_counts = np.array([len(text.split()) for text in match.paragraphs]) * match.evidence
    midpoints = (word_counts.cumsum() - word_counts / 2) / word_counts.sum()
    offsets = np.where(match.evidence, abs(midpoints - positions[margins.argmin()]), np.inf)
    # The first position is half of a window's width.
    indices = np.flatnonzero(offsets <= max(positions[0], offsets.min())).tolist()
    return Highlight(indices[0], indices[-1] + 1, f"least like {author}", GRAY)


def _describe_accuracy(validation: CrossValidation | None) -> str:
    if validation is None or validation.accuracy is None:
        return (
            "How often it is wrong on these authors has not been measured: that takes two known"
            " texts by one author."
        )
    correct_count = round(validation.accuracy * validation.count)
    return (
        f"Tested on the known texts, by leaving out one at a time, it put the true author first for"
        f" {correct_count} of {validation.count} ({validation.accuracy:.0%})."
    )


def _describe_false_positives(held_out_doubts: Sequence[float], essay_count: int) -> str:
    """Return the expected number of honest essays, out of `essay_count`, above each doubt level."""
    counts = []
    for level in DOUBT_LEVELS:
        # The posterior mean under a Jeffreys prior, which is never 0 from a finite sample.
        rate = (sum(doubt >= level for doubt in held_out_doubts) + 0.5) / (len(held_out_doubts) + 1)
        counts.append(f"{rate * essay_count:.1f} above {level:.0%}")
    essays = format_count(essay_count, "honest essay")
    return f"By that test, of {essays} expect about {counts[0]}, {counts[1]} and {counts[2]}."


def _rank_chart_authors(match: Match, claim: Claim | None) -> list[str]:
    """Return all known authors: the claimed one and the rival, those of spans, then by rank."""
    reviewed = [claim.author, claim.review.other_author] if claim else []
    names = dict.fromkeys([*reviewed, *match.names, *dict(match.ranking)])
    return [name for name in names if name is not None]


def _assign_labels(match: Match, authors: Sequence[str]) -> dict[str | None, AuthorLabel]:
    """Label each candidate. The first of `authors` get distinct colors."""
    outsider = AuthorLabel("Someone else", GRAY) if match.status == "ok" else UNSCORED_LABEL
    return {None: outsider, **{n: AuthorLabel(n, c) for n, c in zip(authors, cycle(COLORS))}}


def _build_marker_table(match: Match, side: str, author: str, markers: Sequence[Marker]) -> Table:
    columns = ["Uses per 1,000", "Here", author, "Others"][: 4 if len(match.ranking) > 2 else 3]
    rows = [[text, *(f"{r:.1f}" for r in rates if r is not None)] for text, *rates in markers]
    return Table(f"What spoke {side} {author}", columns, rows)
