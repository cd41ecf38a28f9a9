"""The parser's output: a document as blocks, each either evidence or excluded for a reason."""

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import pairwise
from typing import Literal, NamedTuple, Self

Status = Literal["ok", "too_short", "not_english", "other_language"]


class Reason(StrEnum):
    """The reason why text is excluded from the evidence. Reports print the value."""

    HEADING = "headings"
    FRONT_MATTER = "front matter"
    BACK_MATTER = "back matter"
    EXCLUDED = "excluded on request"
    HEADER_FOOTER = "running heads and page numbers"
    REFERENCE = "references"
    FOOTNOTE = "footnotes"
    COMMENT = "comments"
    QUOTATION = "block quotations"
    CAPTION = "captions"
    TABLE = "tables"
    LIST = "lists and transcripts"
    REPEAT = "repeated paragraphs"
    UNPARSED = "markup that could not be parsed"
    CODE = "code and formulas"
    HIDDEN = "hidden text"
    SHORT = "short lines"
    NOT_PROSE = "lines that are not English prose"
    INLINE = "citations, formulas and markup"


class Origin(NamedTuple):
    """Where a line or block starts.

    Attributes:
        file: Its file, relative to the document's directory, if the document has several.
        page: Its page in a PDF, counted from 1.
        division: `FRONT_MATTER` or `BACK_MATTER`, if the format marks it as such.
    """

    file: str | None = None
    page: int | None = None
    division: Reason | None = None


@dataclass(frozen=True)
class Block:
    """A paragraph, heading, table or other part of a document.

    Attributes:
        text: The block as it was written, with wrapped lines joined.
        prose: What a model gets: the text without its citations, formulas and markup. In a
            `ParsedDocument` it is empty unless the block is evidence.
        left_out: Why the block is no evidence, or None if it is.
        level: The depth of the section that it starts, from 1, or 0 if the format gives none.
        origin: Where it starts.
    """

    text: str
    prose: str = ""
    left_out: Reason | None = None
    level: int = 0
    origin: Origin = Origin()

    def exclude(self, reason: Reason) -> Self:
        """Return a copy that is excluded from the evidence for `reason`."""
        return replace(self, prose="", left_out=reason)

    @property
    def is_evidence(self) -> bool:
        """Whether a model reads this block."""
        return self.left_out is None

    @property
    def is_heading(self) -> bool:
        """Whether this block is a heading."""
        return self.left_out is Reason.HEADING


@dataclass(frozen=True)
class ParsedDocument:
    """A parsed document.

    Attributes:
        name: The name used in messages: its path, or "the text".
        status: "ok" if there is enough English prose to judge, else "too_short" or "not_english".
        blocks: Every part of it, in order.
        notes: Sentences for the user about what was not read, such as a scanned page.
    """

    name: str
    status: Status
    blocks: list[Block] = field(repr=False)
    notes: list[str] = field(default_factory=list)

    @property
    def prose(self) -> list[str]:
        """The paragraphs that a model gets."""
        return [block.prose for block in self.blocks if block.is_evidence]

    @property
    def starts(self) -> list[int]:
        """The index of the first block attached to each paragraph of `prose`.

        A heading attaches to the next paragraph, and any other block to the previous one.
        """
        indices = [index for index, block in enumerate(self.blocks) if block.is_evidence]
        starts = [0]
        for before, after in pairwise(indices):
            between = range(before + 1, after)
            starts.append(next((k for k in between if self.blocks[k].is_heading), after))
        return starts

    @property
    def words_read(self) -> int:
        """The number of words that a model gets."""
        return sum(len(paragraph.split()) for paragraph in self.prose)

    @property
    def words_left_out(self) -> dict[str, int]:
        """The number of other words for each reason, largest first."""
        counts: Counter[str] = Counter()
        for block in self.blocks:
            reason = block.left_out or Reason.INLINE
            word_count = len(block.text.removeprefix("• ").split())
            counts[reason.value] += max(word_count - len(block.prose.split()), 0)
        return {reason: count for reason, count in counts.most_common() if count}
