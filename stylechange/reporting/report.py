"""The content of a report, independent of its output format.

`detection` and `comparison` each build a `Report`; `text`, `pages` and `plots` render it, so all
formats agree. Every renderer escapes the document's text, which is untrusted.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from stylechange.reporting.charts import Charts
from stylechange.reporting.wording import truncate_text

# Distinguishable with color blindness, on white and on black. The first is the least saturated.
COLORS = ("#6b93b8", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#7a68c9", "#a6761d", "#25b5c9")
GRAY = "#949494"
SENTENCE_COLOR = "#e0527a"  # Of a flagged passage inside a paragraph.


class AuthorLabel(NamedTuple):
    """The display name and color of an author."""

    name: str
    color: str


UNSCORED_LABEL = AuthorLabel("Not judged", GRAY)


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, and the boundary above it.

    Attributes:
        text: The paragraph, verbatim.
        author: The author that it is assigned to.
        left_out: The reason why it was excluded, or None if it is evidence.
        is_change: Whether the author changes at the boundary.
        probability: The probability of that change, or None if the boundary was not scored.
        contrasts: How the text below the boundary differs from the text above.
    """

    text: str
    author: AuthorLabel
    left_out: str | None
    is_change: bool = False
    probability: float | None = None
    contrasts: Sequence[str] = ()


@dataclass(frozen=True)
class Highlight:
    """A span to inspect, `paragraphs[start:stop]`.

    Attributes:
        start: The index of its first paragraph.
        stop: The index after its last paragraph.
        description: A short phrase that follows its location.
        color: Its color.
        contrasts: How it differs from the text around it.
        evidence: Sentences on what the evidence supports.
        characters: Its slice of the paragraph's text, if it lies inside one paragraph.
    """

    start: int
    stop: int
    description: str
    color: str
    contrasts: Sequence[str] = ()
    evidence: str = ""
    characters: slice | None = None

    @property
    def location(self) -> str:
        """The span's paragraph range, 1-based and inclusive."""
        if self.characters:
            return f"Sentences in paragraph {self.stop:,}"
        if self.stop - self.start == 1:
            return f"Paragraph {self.stop:,}"
        return f"Paragraphs {self.start + 1:,}–{self.stop:,}"


class MarkedParagraph(NamedTuple):
    """A paragraph, the 1-based rank of each highlight that starts in it, and its background."""

    paragraph: Paragraph
    highlights: Sequence[tuple[int, Highlight]]
    tint: str | None

    def split_text(self) -> list[tuple[str, str | None]]:
        """Split the text into runs, each with the color of its highlighted sentences or None."""
        text, offset = self.paragraph.text, 0
        runs: list[tuple[str, str | None]] = []
        marks = [(each.characters, each.color) for _, each in self.highlights if each.characters]
        for characters, color in sorted(marks, key=lambda mark: mark[0].start):
            start, stop = max(characters.start, offset), max(characters.stop, offset)
            runs += [(text[offset:start], None), (text[start:stop], color)]
            offset = stop
        return [*runs, (text[offset:], None)]


class Table(NamedTuple):
    """A table of n-grams and their rates."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Report:
    """The wording of a `Result` or a `Match`.

    Attributes:
        headline: The verdict.
        summary: One or two sentences under the headline.
        coverage: Sentences on how much of the document was read.
        paragraphs: The whole document.
        cautions: Error rates and limitations. Empty if the model did not run.
        ranking: The top candidates, with their probabilities.
        highlights_title: The heading above `highlights`.
        highlights: The spans to inspect.
        tables: The deciding n-grams.
        explanations: How to read the percentages. Only the HTML shows them.
        charts: The score chart and the dendrogram, if the report is of a match.
    """

    headline: str
    summary: str
    coverage: Sequence[str]
    paragraphs: Sequence[Paragraph]
    cautions: Sequence[str] = ()
    ranking: Sequence[tuple[AuthorLabel, float]] = ()
    highlights_title: str = ""
    highlights: Sequence[Highlight] = ()
    tables: Sequence[Table] = ()
    explanations: Sequence[str] = ()
    charts: Charts | None = None

    @property
    def spans(self) -> list[tuple[AuthorLabel, int, int]]:
        """The author, start and stop of each run of paragraphs with one author."""
        spans, stop = [], 0
        for author, run in groupby(paragraph.author for paragraph in self.paragraphs):
            start, stop = stop, stop + len(list(run))
            spans.append((author, start, stop))
        return spans

    def mark_paragraphs(self) -> list[MarkedParagraph]:
        """Return each paragraph with the highlights that start in it and that cover it."""
        starting: dict[int, list[tuple[int, Highlight]]] = defaultdict(list)
        tints: dict[int, str] = {}
        for rank, highlight in enumerate(self.highlights, 1):
            starting[highlight.start].append((rank, highlight))
            if not highlight.characters:
                tints |= dict.fromkeys(range(highlight.start, highlight.stop), highlight.color)
        return [
            MarkedParagraph(paragraph, starting[index], tints.get(index))
            for index, paragraph in enumerate(self.paragraphs)
        ]

    def get_extent(self, highlight: Highlight) -> tuple[float, float]:
        """Return the start and stop of `highlight`, in fractional paragraphs."""
        if not (characters := highlight.characters):
            return highlight.start, highlight.stop
        index, length = highlight.start, len(self.paragraphs[highlight.start].text)
        return index + characters.start / length, index + characters.stop / length

    def get_excerpt(self, highlight: Highlight, max_length: int) -> str:
        """Return the first `max_length` characters of prose in `highlight`."""
        paragraphs = self.paragraphs[highlight.start : highlight.stop]
        first = next((p for p in paragraphs if not p.left_out), paragraphs[0])
        return truncate_text(first.text[highlight.characters or slice(None)], max_length)
