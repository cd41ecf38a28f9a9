"""The records that systems return."""

from dataclasses import dataclass, field

from stylechange.core.documents import Labels


@dataclass(frozen=True)
class Prediction:
    """A system's probabilities for one document.

    Attributes:
        multi_author_probability: The probability that it has several authors.
        change_probabilities: The probability of a change at each boundary.
    """

    multi_author_probability: float
    change_probabilities: list[float]


@dataclass(frozen=True)
class Verdict(Prediction):
    """A system's probabilities and labels for one document of a corpus.

    Attributes:
        multi_author_probability: The probability that it has several authors.
        change_probabilities: The probability of a change at each boundary.
        consistent: Labels whose three answers agree with each other.
        solution: Labels that answer each task separately, which scores better at PAN.
    """

    consistent: Labels
    solution: Labels


@dataclass(frozen=True)
class Passage:
    """A span of a document that differs from the rest: `paragraphs[start:stop]`, or part of one.

    Attributes:
        start: The index of its first paragraph.
        stop: The index after its last paragraph.
        probability: The probability that it is by another author.
        file: The file in which it starts, if the document has several; else None.
        page: The page of a PDF on which it starts, counted from 1; else None.
        heading: The nearest heading above its start, or None.
        flagged: Whether it passes the decision threshold: it stands apart, and should be read.
        style_evidence: The likelihood ratio of another author against the same author on another
            subject, or None if the model does not estimate it.
        generated_text_evidence: The likelihood ratio of a language model against the document's
            own author, or None if the model does not estimate it.
        start_offset: If it is part of one paragraph, the index there of its first character;
            else None.
        stop_offset: The index after its last character, or None.
        text: Its exact text, with a blank line between paragraphs.
    """

    start: int
    stop: int
    probability: float
    file: str | None = None
    page: int | None = None
    heading: str | None = None
    flagged: bool = False
    style_evidence: float | None = None
    generated_text_evidence: float | None = None
    start_offset: int | None = None
    stop_offset: int | None = None
    text: str = field(default="", repr=False)


@dataclass(frozen=True)
class Segmentation(Prediction):
    """A system's probabilities, authors and ranked passages for a user's document.

    Attributes:
        authors: The author of each paragraph, numbered from 1.
        passages: The spans that differ most from the rest, strongest first.
        false_alarm_rate: The measured false-positive rate at this document length, or None.
        miss_rate: The measured false-negative rate on inserted passages at this length, or None.
        false_alarm_range: The lowest and highest false-positive rate among the measured genres, or
            None.
        miss_range: The same for the false-negative rate.
    """

    authors: list[int]
    passages: list[Passage]
    false_alarm_rate: float | None = None
    miss_rate: float | None = None
    false_alarm_range: tuple[float, float] | None = None
    miss_range: tuple[float, float] | None = None
