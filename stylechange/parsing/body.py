r"""Find the body of a document, and exclude its front and back matter.

A title alone decides little: "Dedication" may be a chapter, and a page of thanks may have any
title. The evidence is combined in this order:

1. The format's markers, such as `\frontmatter` or pages with Roman numbers.
2. Content: a section that thanks or declares, or holds only a list, under a conventional title.
3. Position: the body starts at the first chapter, and ends before the appendices. From each end
   of the document, a scan passes over conventional sections, and over a limited amount of other
   prose between them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from stylechange.parsing.blocks import Block, Reason
from stylechange.parsing.outline import UNKNOWN_LEVEL, Section, build_name_key, build_outline

MIN_LONG_DOCUMENT_WORDS = 2_000  # A shorter document has no unconventional front or back matter.
MIN_RUNNING_WORDS = 40  # Less prose than this does not start or end the body.
MAX_SKIPPED_FRACTION = 0.2  # Of the prose, excluded at each end by position alone.
MAX_SKIPPED_RUN_WORDS = 1_500  # The same, between two conventional sections.
MAX_SECTION_FRACTION = 0.35  # A larger section has run into a body that has no heading.
MIN_BODY_FRACTION = 0.15  # If the body would be smaller, the whole document is the body.

# These match `build_name_key(title)`. An ambiguous title is also a plausible one for a chapter.
_CONVENTIONAL_TITLE = re.compile(
    r"\w{0,12}acknowledge?ments?(?:and\w+)?|abstract|foreword|preface\w{0,24}|tableof\w+"
    r"|(?:listof|indexof)\w{0,24}(?:figures|tables|illustrations|plates|maps|symbols|abbreviations"
    r"|acronyms|terms|publications|papers|appendices|algorithms|contents|notations?)\w{0,24}"
    r"|glossary\w{0,24}|nomenclature|(?:abbreviations|acronyms)(?:and\w+)?|illustrations"
    r"|figure(?:legends|captions)|curriculumvitae|vitae?|abouttheauthors?|biographical\w+"
    r"|authors?contributions?|(?:conflicts?of|competing)interests?|dataavailability\w*"
    r"|(?:transcriber|editor|publisher|translator)s?notes?|colophon|errata"
    r"|(?:statement|declaration|certificate)of(?:authorship|originality|\w*integrity)"
)
_AMBIGUOUS_TITLE = re.compile(
    r"\w{0,24}(?:declaration|dedication|certificat(?:e|ion)|copyright|thanks)\w{0,24}|contents"
    r"|listof\w+|notations?|symbols|definitions|index|funding|epigraph|approval\w*"
)
_APPENDIX_TITLE = re.compile(
    r"(?i)(?:appendix|appendices|annex(?:es|ures?)?)(?:$|[:.]| [—–-])"
    r"|supplementary (?:materials?|information)$|supporting information$"
)
_REFERENCES_TITLE = re.compile(r"\w*(?:references?|bibliography|cited|sources)\w*")
_OPENING_TITLE = re.compile(r"(?:general)?introduction\w*|prologue")
_CLOSING_TITLE = re.compile(r"\w*conclu(?:sion|ding)\w*|(?:general)?discussion|epilogue")

_THANKS = re.compile(
    r"(?i)\b(?:thank(?:s|ful)?|grateful(?:ly)?|gratitude|indebted|appreciation|I owe"
    r"|acknowledge|dedicated? (?:this|to)|(?:supported|funded) by)\b"
)
_THANKED = re.compile(r"(?i)\b(?:supervis|advis[eo]r|committee|colleagues|thesis|dissertation)")
_DECLARATION = re.compile(
    r"(?i)\b(?:(?:I|we)\b[^.]{0,80}\b(?:declare|certify|confirm|attest|affirm|grant)|to certify)\b"
    r".{0,200}\b(?:own work|my own|original work|thesis|dissertation|degree|plagiari)"
)
_NOTICE = re.compile(
    r"all rights reserved|© ?\d{4}|in partial fulfil|(?:thesis|dissertation) (?:is )?submitted"
    r"|^key ?words:|(?:\. ?){6}\d+|^copyright (?:©|\(c\)|\d{4})|^©|under a creative commons"
    r"|^this content downloaded from|reproduced with permission of"
)
_RUN_IN_TITLE = re.compile(r"(?i)(?:abstract|acknowledge?ments?) ?[:.—–] ?\w")
_GUTENBERG = re.compile(r"\W*(START|END) OF TH\w+ PROJECT GUTENBERG")
# These keep their reason outside the body too.
_SPECIFIC_REASONS = {Reason.HEADING, Reason.HEADER_FOOTER, Reason.REFERENCE, Reason.FOOTNOTE}


class _Kind(Enum):
    """What a section's title and content indicate."""

    ORDINARY = auto()
    PERIPHERAL_AT_EDGE = auto()  # Front or back matter, unless it is inside the body.
    PERIPHERAL = auto()  # Front or back matter wherever it is.
    REFERENCES = auto()


@dataclass
class _Candidate:
    """A section, with its number of words of prose and its kind."""

    section: Section
    word_count: int
    kind: _Kind = _Kind.ORDINARY

    def has_title(self, pattern: re.Pattern[str]) -> bool:
        """Return whether the title, without its numbering, matches `pattern`."""
        return bool(pattern.fullmatch(build_name_key(self.section.title)))


def is_peripheral_title(title: str) -> bool:
    """Return whether `title` is a conventional title of front or back matter."""
    key = build_name_key(title)
    is_appendix = _APPENDIX_TITLE.fullmatch(title)
    is_short = title.count(" ") < 3 and _AMBIGUOUS_TITLE.fullmatch(key)
    return bool(
        is_short or is_appendix or (title.count(" ") < 6 and _CONVENTIONAL_TITLE.fullmatch(key))
    )


def exclude_front_and_back_matter(blocks: Sequence[Block]) -> list[Block]:
    """Return the classified `blocks` with everything outside the body excluded."""
    blocks = _exclude(blocks, dict.fromkeys(_find_notices(blocks), Reason.FRONT_MATTER))
    candidates = [
        _Candidate(section, _count_words(blocks[section.start : section.stop]))
        for section in build_outline(blocks)
    ]
    total = _count_words(blocks)
    if not total:
        return blocks
    reasons = dict(_find_marked_blocks(blocks, candidates))
    for candidate in candidates:
        section = candidate.section
        candidate.kind = _classify_section(candidate, blocks, total)
        if section.stop - 1 in reasons and section.start in reasons:
            candidate.kind = _Kind.PERIPHERAL
    _mark_appendices(candidates, total)
    start = _find_body_start(candidates, total)
    stop = len(candidates) - _count_back_sections(candidates[start:], total)
    for index, candidate in enumerate(candidates):
        indices = range(candidate.section.start, candidate.section.stop)
        reason = Reason.FRONT_MATTER if index < start else Reason.BACK_MATTER
        if candidate.kind is _Kind.PERIPHERAL or not start <= index < stop:
            reasons.update({i: reasons.get(i, reason) for i in indices})
        elif candidate.has_title(_CONVENTIONAL_TITLE) or candidate.has_title(_AMBIGUOUS_TITLE):
            reasons.update(
                dict.fromkeys(_find_formulaic_opening(blocks, indices), Reason.FRONT_MATTER)
            )
    marked = _exclude(blocks, reasons)
    return marked if _count_words(marked) >= MIN_BODY_FRACTION * total else blocks


def _exclude(blocks: Sequence[Block], reasons: dict[int, Reason]) -> list[Block]:
    """Return `blocks` with each index in `reasons` excluded for its reason."""
    marked = list(blocks)
    for index, reason in reasons.items():
        if blocks[index].left_out not in (*_SPECIFIC_REASONS, Reason.EXCLUDED):
            marked[index] = blocks[index].exclude(reason)
    return marked


def _count_words(blocks: Sequence[Block]) -> int:
    return sum(block.prose.count(" ") + 1 for block in blocks if block.is_evidence)


def _find_notices(blocks: Sequence[Block]) -> Iterator[int]:
    """Yield the indices of publishers' notices, run-in abstracts and Project Gutenberg's text."""
    markers = {}
    for index, block in enumerate(blocks):
        is_notice = len(block.text) < 600 and _NOTICE.search(" ".join(block.text.lower().split()))
        if is_notice or _RUN_IN_TITLE.match(block.text):
            yield index
        if marker := _GUTENBERG.match(block.text):
            markers[marker[1]] = index
    yield from range(markers.get("START", 0))
    yield from range(markers.get("END", len(blocks)), len(blocks))


def _find_marked_blocks(
    blocks: Sequence[Block], candidates: Sequence[_Candidate]
) -> Iterator[tuple[int, Reason]]:
    """Yield the index and division of each block that the format marks as front or back matter.

    Authors put an unnumbered introduction or conclusion there, so those are exempt.
    """
    exempt_stop = scope_stop = 0
    for candidate in candidates:
        section = candidate.section
        if section.start >= scope_stop and blocks[section.start].origin.division:
            scope_stop = section.scope_stop
            if candidate.has_title(_OPENING_TITLE) or candidate.has_title(_CLOSING_TITLE):
                exempt_stop = scope_stop
        for index in range(max(section.start, exempt_stop), section.stop):
            if division := blocks[index].origin.division:
                yield index, division


def _classify_section(candidate: _Candidate, blocks: Sequence[Block], total: int) -> _Kind:
    """Return the kind of a section from its title and content, ignoring its position."""
    section, word_count = candidate.section, candidate.word_count
    if not section.title or word_count > MAX_SECTION_FRACTION * total:
        return _Kind.ORDINARY
    scope, blocks = blocks[section.start : section.scope_stop], blocks[section.start : section.stop]
    lengths = [(block.left_out, block.text.count(" ") + 1) for block in blocks]
    if sum(length for reason, length in lengths if reason is Reason.REFERENCE) > 2 * word_count:
        return _Kind.REFERENCES
    prose = " ".join(block.prose for block in blocks)
    thanks_count = len(_THANKS.findall(prose))
    is_formulaic = word_count < 400 and bool(_DECLARATION.search(prose))
    is_formulaic |= thanks_count >= max(2, word_count / 80) and bool(_THANKED.search(prose))
    is_conventional = candidate.has_title(_CONVENTIONAL_TITLE)
    if is_conventional or candidate.has_title(_AMBIGUOUS_TITLE):
        listed = (Reason.LIST, Reason.FRONT_MATTER, Reason.SHORT, Reason.TABLE)
        is_list = sum(length for reason, length in lengths if reason in listed) > word_count
        has_thanks = thanks_count >= max(1, word_count / 200)
        is_brief = _count_words(scope) < 30
        if is_formulaic or is_list or has_thanks or (is_brief and not section.label):
            return _Kind.PERIPHERAL
    is_peripheral = (is_formulaic or is_conventional) and not section.label
    return _Kind.PERIPHERAL_AT_EDGE if is_peripheral else _Kind.ORDINARY


def _find_formulaic_opening(blocks: Sequence[Block], indices: range) -> Iterator[int]:
    """Yield the leading `indices` whose prose thanks or declares."""
    for index in indices:
        if _THANKS.search(blocks[index].prose) or _DECLARATION.search(blocks[index].prose):
            yield index
        elif blocks[index].is_evidence:
            return


def _mark_appendices(candidates: Sequence[_Candidate], total: int) -> None:
    """Mark each appendix, with the sections after it until the chapters resume."""
    appendix: Section | None = None
    words_before, last_number, has_own_numbers = 0, 0, False
    for candidate in candidates:
        section, number = candidate.section, candidate.section.number or 0
        is_appendix = section.label["appendix"] if section.label else False
        if is_appendix or _APPENDIX_TITLE.match(section.name):
            # An earlier one is an entry in the table of contents.
            if words_before >= MIN_BODY_FRACTION * total:
                appendix, has_own_numbers = section, False
        elif appendix:
            has_own_numbers |= 0 < number < last_number
            continues_numbering = 0 < last_number <= number <= last_number + 1
            is_outside = section.start >= appendix.scope_stop and section.level < UNKNOWN_LEVEL
            if (
                section.is_chapter
                or (continues_numbering and not has_own_numbers)
                or (is_outside and not number)
            ):
                appendix = None
        if appendix:
            candidate.kind = _Kind.PERIPHERAL
        elif candidate.kind is _Kind.ORDINARY:
            words_before += candidate.word_count
            last_number = number or last_number


def _get_skip_limit(total: int) -> float:
    """Return how many words of ordinary prose position alone may exclude at one end."""
    return MAX_SKIPPED_FRACTION * total if total >= MIN_LONG_DOCUMENT_WORDS else MIN_RUNNING_WORDS


def _find_body_start(candidates: Sequence[_Candidate], total: int) -> int:
    """Return the index of the first section of the body."""
    start = skipped = run = 0
    for index, candidate in enumerate(candidates):
        is_skippable = skipped <= _get_skip_limit(total)
        if candidate.kind in (_Kind.PERIPHERAL, _Kind.PERIPHERAL_AT_EDGE):
            if is_skippable:
                start, run = index + 1, 0
            continue
        if _is_first_chapter(candidates, index):
            is_announced = start > 0 or candidate.has_title(_OPENING_TITLE)
            return (
                index if candidate.section.is_chapter or (is_skippable and is_announced) else start
            )
        skipped, run = skipped + candidate.word_count, run + candidate.word_count
        if skipped > MAX_SKIPPED_FRACTION * total or run > MAX_SKIPPED_RUN_WORDS:
            break
    return start


def _is_first_chapter(candidates: Sequence[_Candidate], index: int) -> bool:
    """Return whether a section is chapter 1 or the introduction, and not its contents entry."""
    if candidates[index].section.number != 1 and not candidates[index].has_title(_OPENING_TITLE):
        return False
    for candidate in candidates[index : index + 6]:
        if candidate.kind is not _Kind.ORDINARY or (candidate.section.number or 1) > 1:
            return False
        if candidate.word_count >= MIN_RUNNING_WORDS:
            return True
    return False


def _count_back_sections(candidates: Sequence[_Candidate], total: int) -> int:
    """Return how many of the last `candidates` are back matter."""
    # Several reference lists, as in a collection of papers, do not mark the end of the body.
    lists = [candidate for candidate in candidates if candidate.kind is _Kind.REFERENCES]
    has_one_list = sum(c.has_title(_REFERENCES_TITLE) for c in lists) == 1
    count = skipped = run = 0
    for index, candidate in enumerate(reversed(candidates), 1):
        if candidate.kind is _Kind.REFERENCES:
            is_final = has_one_list and candidate.has_title(_REFERENCES_TITLE)
            count = index if is_final or not run else count
        elif candidate.kind is not _Kind.ORDINARY:
            count, run = index, 0
        else:
            skipped, run = skipped + candidate.word_count, run + candidate.word_count
            is_chapter = candidate.section.label or candidate.has_title(_CLOSING_TITLE)
            is_too_long = skipped > _get_skip_limit(total) or run > MAX_SKIPPED_RUN_WORDS
            if is_too_long or (is_chapter and run >= MIN_RUNNING_WORDS):
                break
    return count
