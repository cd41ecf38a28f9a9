"""Join lines into paragraphs.

A line break either ends a paragraph or is a soft wrap. Mid-sentence breaks are soft wraps, and give
estimates of the line width and spacing. A paragraph ends only where the layout clearly differs from
those estimates. A missed boundary costs little, because `evidence` splits long paragraphs.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby, pairwise
from statistics import fmean, median
from typing import NamedTuple, Self

from stylechange.parsing import sentences
from stylechange.parsing.blocks import Block, Origin, Reason
from stylechange.parsing.hyphens import Dehyphenator

# The gap above a line, in lines. Nothing can be told from the gap at the top of a page.
UNKNOWN_GAP, NEXT_LINE, BLANK_LINE, NEW_PARAGRAPH = 0.0, 1.0, 2.0, math.inf
GAP_RATIO = 1.2  # A gap that is this many times the usual one sets paragraphs apart.
MAX_WRAPPED_LINE_LENGTH = 160
MIN_INDENT, MIN_CENTERED_INDENT = 1.5, 14  # Of a paragraph and of a formula, in characters.
# Left indents, in characters. Several paragraphs at a shallow indent are usually a pasted passage.
MIN_QUOTATION_INDENT, MAX_SHALLOW_INDENT = 2.3, 4
MIN_BODY_LENGTH = 200  # In characters.

_WRAPPER_REASONS = (
    Reason.HIDDEN,
    Reason.QUOTATION,
    Reason.HEADER_FOOTER,
    Reason.COMMENT,
    Reason.LIST,
)
# Line prefixes that start a block. An `_ITEM` prefix may also occur in mid-sentence.
_LABEL = re.compile(r"[•◦▪\uf000-\uf8ff]|\[\^?\d{1,3}\]:? [A-Z]|(?:Figure|Table) [\d.]+:|[QA]: ")
_ITEM = re.compile(rf"{_LABEL.pattern}|(?:[-*]|\d{{1,3}}[.)])\s")


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a document, which may be anything from a word to a paragraph.

    Attributes:
        text: Its words. It is never blank.
        gap: The distance from the line above, in lines.
        indent: The distance from the margin to its start, in characters.
        end: The distance from the margin to its end.
        left_out: Why it is no evidence, if its format tells. It is then a block of its own.
        level: Its depth as a heading, from 1, or 0.
        block_indent: The left indent that the format gives its whole paragraph, in characters.
        origin: Its file, page and division.
    """

    text: str
    gap: float = NEW_PARAGRAPH
    indent: float = 0.0
    end: float = 0.0
    left_out: Reason | None = None
    level: int = 0
    block_indent: float = 0.0
    origin: Origin = Origin()


type ParsedLines = tuple[list[Line], list[str]]  # The lines, and notes on unread content.


class LineBreak(NamedTuple):
    """The break between two lines."""

    above: Line
    below: Line

    @property
    def is_mid_sentence(self) -> bool:
        """Whether a sentence clearly continues across the break."""
        above, below = self
        return below.gap != NEW_PARAGRAPH and sentences.is_continued(above.text, below.text)

    @property
    def required_width(self) -> float:
        """The line width at which the next word would have fitted on the line above."""
        right_indent = max(min(self.above.indent, self.below.indent), 0)  # Assumed symmetric.
        return self.above.end + 1 + len(self.below.text.partition(" ")[0]) + right_indent


@dataclass(frozen=True)
class Wrapping:
    """The `width` of a full line, and the `gap` between the lines of a paragraph."""

    width: float
    gap: float

    @classmethod
    def estimate(cls, lines: Sequence[Line]) -> Self | None:
        """Estimate the wrapping of `lines`, or return None if they are not wrapped."""
        breaks = [wrap for wrap in _list_breaks(lines) if wrap.is_mid_sentence]
        if not breaks:
            return None
        gaps = [below.gap for _, below in breaks if below.gap != UNKNOWN_GAP]
        gap = compute_quantile(gaps, 0.25) if gaps else NEXT_LINE
        breaks = [wrap for wrap in breaks if wrap.below.gap <= GAP_RATIO * gap]
        ends = [wrap.above.end for wrap in breaks]
        if sum(ends) < 0.1 * sum(line.end for line in lines):
            return None
        # Short paragraphs by someone who doesn't punctuate also run on. But they are longer than
        # most lines, are all spaced alike, and never end in a word like "the".
        is_grouped = fmean(line.gap > GAP_RATIO * gap for line in lines[1:]) > 0.1
        is_single_spaced = gap < BLANK_LINE and (median(ends) <= 100 or is_grouped)
        is_dangling = [sentences.ends_with_function_word(above.text) for above, _ in breaks]
        if not (is_single_spaced or (len(ends) > 2 and fmean(is_dangling) >= 0.05)):
            return None
        # 3% under the minimum, as glyph widths vary, and at most the longest line.
        min_width = compute_quantile([wrap.required_width for wrap in breaks], 0.1)
        return cls(min(0.97 * min_width, max(ends)) or 1, gap)

    def ends_paragraph(self, wrap: LineBreak, after_first_line: bool) -> bool:
        """Return whether a paragraph ends at `wrap`."""
        above, below = wrap
        is_spaced = below.gap > GAP_RATIO * self.gap
        fill_ratio = wrap.required_width / self.width
        if wrap.is_mid_sentence:
            return is_spaced and fill_ratio < 1
        # A paragraph's first line may be indented, or hang. The others are in line.
        max_shift = MIN_CENTERED_INDENT if after_first_line else MIN_INDENT
        is_shifted = abs(below.indent - above.indent) > max_shift
        if is_spaced or is_shifted or fill_ratio < 0.75 or _LABEL.match(below.text):
            return True
        is_title = below.text[-1].isalnum() and not below.text[0].islower()
        is_heading = is_title and below.end < self.width / 2
        is_new = fill_ratio < 1 or is_heading or bool(_ITEM.match(below.text))
        return is_new and sentences.ends_sentence(above.text)


def compute_quantile(values: Iterable[float], fraction: float) -> float:
    """Return the value below which `fraction` of `values` lie, without interpolation."""
    ordered = sorted(values)
    return ordered[int(fraction * len(ordered))]


def join_paragraphs(lines: Sequence[Line]) -> list[Block]:
    """Join `lines` into blocks. An excluded line follows the paragraph that it interrupts."""
    indices = [index for index, line in enumerate(lines) if not line.left_out]
    body = [lines[index] for index in indices]
    blocks = {
        index: Block(line.text, "", line.left_out, line.level, line.origin)
        for index, line in enumerate(lines)
        if line.left_out
    }
    dehyphenator = Dehyphenator([line.text for line in body])
    starts = list(compress(range(len(body)), _find_paragraph_starts(body)))
    paragraphs = [body[start:stop] for start, stop in pairwise([*starts, len(body)])]
    quotations = set(_find_quotations(paragraphs))
    for index, (start, paragraph) in enumerate(zip(starts, paragraphs)):
        text = dehyphenator.join_lines([line.text for line in paragraph])
        reason = Reason.QUOTATION if index in quotations else None
        blocks[indices[start]] = Block(text, "", reason, body[start].level, body[start].origin)
    return [blocks[index] for index in sorted(blocks)]


def has_semantic_line_breaks(lines: Sequence[Line]) -> bool:
    """Return whether each sentence or clause starts a line, as is common in Markdown and LaTeX."""
    broken = [above.text for above, below in pairwise(lines) if below.gap == NEXT_LINE]
    if (
        len(broken) <= max(5, len(lines) / 3)
        or fmean(map(sentences.has_sentence_boundary, broken)) >= 0.08
    ):
        return False
    # With no blank lines to show the paragraphs, a long sentence may well be one.
    has_blank_lines = len(lines) - len(broken) > max(2, len(lines) / 30)
    return has_blank_lines or median(map(len, broken)) < 130


def restore_body(lines: Sequence[Line]) -> list[Line]:
    """Undo an exclusion that covers the body, and merge each remaining table into one line.

    A table that holds most of the sentences is the layout. Other markup, such as a hidden wrapper,
    is overridden only if almost no sentence lies outside it.
    """
    lengths: Counter[Reason | None] = Counter()
    for line in lines:
        lengths[line.left_out] += len(line.text) * sentences.ends_sentence(line.text)
    largest = max(_WRAPPER_REASONS, key=lengths.__getitem__)
    is_body = lengths[None] < MIN_BODY_LENGTH and lengths[largest] > 4 * MIN_BODY_LENGTH
    restored = {largest} if is_body and lengths[Reason.TABLE] < lengths[largest] else set()
    if lengths[Reason.TABLE] > lengths[None] and not restored:
        restored = {Reason.TABLE}
    output: list[Line] = []
    for reason, group in groupby(lines, lambda line: line.left_out):
        run = list(group)
        if reason in restored:
            run = [replace(line, left_out=None) for line in run]
        elif reason is Reason.TABLE:
            run = [replace(run[0], text="\n".join(cell.text for cell in run))]
        output += run
    return output


def _list_breaks(lines: Sequence[Line]) -> Iterator[LineBreak]:
    return (LineBreak(above, below) for above, below in pairwise(lines))


def _find_paragraph_starts(lines: Sequence[Line]) -> Iterator[bool]:
    """Yield, for each line, whether it starts a paragraph."""
    if has_semantic_line_breaks(lines):
        yield True
        for above, below in pairwise(lines):
            is_title = above.text.istitle() and above.text[-1].isalnum() and below.text[0].isupper()
            is_item = sentences.ends_sentence(above.text) and bool(_ITEM.match(below.text))
            yield below.gap > NEXT_LINE or is_title or is_item
        return
    # Estimate each segment separately: a passage pasted from a PDF keeps its own wrapping.
    for may_be_wrapped, group in groupby(lines, _may_be_wrapped):
        segment = list(group)
        wrapping = Wrapping.estimate(segment) if may_be_wrapped else None
        is_start = True
        yield is_start
        for wrap in _list_breaks(segment):
            is_start = not wrapping or wrapping.ends_paragraph(wrap, after_first_line=is_start)
            yield is_start


def _may_be_wrapped(line: Line) -> bool:
    """Return whether `line` is short enough, ignoring its longest word (possibly a URL)."""
    return len(line.text) - max(map(len, line.text.split())) <= MAX_WRAPPED_LINE_LENGTH


def _find_quotations(paragraphs: Sequence[Sequence[Line]]) -> Iterator[int]:
    """Yield the indices of the `paragraphs` that are indented as block quotations.

    Several paragraphs at a shallow indent count only if introduced by a colon or followed by a
    citation.
    """
    lengths: Counter[float] = Counter()
    for paragraph in paragraphs:
        lengths[paragraph[0].block_indent] += sum(len(line.text) for line in paragraph)
    margin = max(lengths, key=lengths.__getitem__, default=0)
    indents = [_measure_indent(paragraph, margin) for paragraph in paragraphs]
    for is_indented, group in groupby(range(len(indents)), lambda index: indents[index] > 0):
        run = list(group)
        is_introduced = run[0] > 0 and paragraphs[run[0] - 1][-1].text.endswith((":", ",", "—"))
        is_cited = paragraphs[run[-1]][-1].text.rstrip(".").endswith((")", "]", '"', "”"))
        is_shallow = len(run) > 1 and all(indents[index] < MAX_SHALLOW_INDENT for index in run)
        if is_indented and (is_introduced or is_cited or not is_shallow):
            yield from run


def _measure_indent(paragraph: Sequence[Line], margin: float) -> float:
    """Return the indent of every line of `paragraph`, or 0 if it is too small or a list item's."""
    first = paragraph[0]
    if _ITEM.match(first.text) or first.level:
        return 0
    if first.block_indent - margin >= MIN_QUOTATION_INDENT:
        return first.block_indent - margin if not _is_title(paragraph) else 0
    indent = min(line.indent for line in paragraph)
    is_wrapped = indent > MIN_INDENT and any(w.is_mid_sentence for w in _list_breaks(paragraph))
    return indent if is_wrapped else 0


def _is_title(paragraph: Sequence[Line]) -> bool:
    """Return whether `paragraph` is one line of at most four words, without final punctuation."""
    text = paragraph[0].text
    return len(paragraph) == 1 and text.count(" ") < 4 and text[-1].isalnum()
