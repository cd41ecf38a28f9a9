"""The return type of `detect`."""

from dataclasses import dataclass, field

from stylechange.api.analysis import Analysis
from stylechange.core.predictions import Passage


@dataclass(frozen=True, kw_only=True)
class Result(Analysis):
    """The output of `detect`. Print it, end a notebook cell with it, or call `html` or `plot`.

    Attributes:
        status: "ok", "too_short" or "not_english". Unless it is "ok", the model did not run.
        paragraphs: Every block of the document, verbatim.
        multi_author: Whether the document is flagged: it has a change, or a flagged passage.
        changes: 1 or 0 for each boundary.
        authors: The author of each paragraph, from 1 in order of appearance.
        change_probabilities: The probability of a change at each boundary; 0 if it was not scored.
        multi_author_probability: The probability of several authors.
        evidence: Whether the model read each paragraph.
        false_alarm_rate: The model's false positive rate on single-author documents of this
            length, or None if it was not measured.
        miss_rate: Its false negative rate on inserted passages at this length, or None.
        false_alarm_range: The lowest and highest false positive rate among the measured genres,
            or None.
        miss_range: The same for the false negative rate.
        passages: The spans least like the rest, flagged or not, strongest first.
        words_read: The number of words that the model read.
        words_left_out: The number of excluded words, by reason.
        left_out: The reason why each paragraph was excluded, or None if it is evidence.
        notes: Warnings about anything else that was not read.
        sections_left_out: The headings of the sections that were excluded whole.
        segments: The segment count that the caller requested, or None.
    """

    multi_author: bool
    changes: list[int]
    authors: list[int]
    change_probabilities: list[float]
    multi_author_probability: float
    false_alarm_rate: float | None
    miss_rate: float | None
    passages: list[Passage]
    sections_left_out: list[str] = field(default_factory=list)
    segments: int | None = None
    false_alarm_range: list[float] | None = None
    miss_range: list[float] | None = None
