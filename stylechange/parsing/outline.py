"""The outline of a document: its sections, with their titles, numbers and nesting."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import PurePath

from stylechange.parsing.blocks import Block, Reason

UNKNOWN_LEVEL = 10  # Deeper than any level that a format gives.
MIN_LISTED_WORDS = 8  # An excluded section with fewer words is not reported.

_ORDINAL = (
    r"\d{1,2}|[ivxlc]{1,7}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
)
# "Chapter 2", "Appendix B", "2.3", "IV." or "B.1", with the punctuation after it.
_LABEL = re.compile(
    rf"(?:(?i:(?P<division>chapter|part|book) ?(?P<ordinal>{_ORDINAL})"
    r"|(?P<appendix>appendix|annex(?:ure)?) ?(?:\d{1,2}|[ivx]{1,4}|[a-z]))\b"
    r"|(?P<number>\d{1,2}|[IVX]{1,5}(?=\.|$)|[A-H](?=\.\d))(?P<subnumbers>(?:\.\d{1,2})*)(?!\w))"
    r"[.:)\s—–-]*"
)
_LETTER_SPACED = re.compile(r"(?<!\S)\S(?: \S){3,}(?!\S)")
_NAMED_LEVEL_ONE = re.compile(r"append(?:ix|ices)|references|bibliography")


@dataclass(frozen=True)
class Section:
    """A heading and the blocks under it.

    Attributes:
        title: The heading's text, or "" for the blocks before the first heading.
        level: Its depth, from 1, or `UNKNOWN_LEVEL`.
        start: The index of its first block.
        stop: The index of the next section's first block.
        scope_stop: The index of the first block after its subsections.
    """

    title: str
    level: int
    start: int
    stop: int
    scope_stop: int = 0

    @property
    def label(self) -> re.Match[str] | None:
        """The numbering that starts the title."""
        return _LABEL.match(self.title)

    @property
    def name(self) -> str:
        """The title without its numbering."""
        return remove_label(self.title)

    @property
    def number(self) -> int | None:
        """The chapter number in the label, if it is in digits or is the first."""
        ordinal = (self.label and (self.label["ordinal"] or self.label["number"])) or ""
        return int(ordinal) if ordinal.isdecimal() else {"i": 1, "one": 1}.get(ordinal.lower())

    @property
    def is_chapter(self) -> bool:
        """Whether the title starts like "Chapter 2" or "Part II"."""
        return bool(self.label and self.label["division"])


def normalize_title(text: str) -> str:
    """Return `text` on one line, without Markdown's marks or letter spacing."""
    title = " ".join(text.split()).strip("#*_ ")
    return _LETTER_SPACED.sub(lambda match: match[0].replace(" ", ""), title)


def remove_label(title: str) -> str:
    """Return `title` without its leading numbering."""
    label = _LABEL.match(title)
    return title[label.end() :] if label else title


def build_name_key(title: str) -> str:
    """Return the lowercase letters of `title` after its numbering, for matching known names."""
    return "".join(filter(str.isalpha, remove_label(title))).lower()


def is_division_title(title: str) -> bool:
    """Return whether `title` is like "Chapter 2." or "Appendix B: Data", and not a sentence."""
    label = _LABEL.match(title)
    is_division = label is not None and bool(label["division"] or label["appendix"])
    return is_division and title.count(" ") < 12 and not remove_label(title)[:1].islower()


def is_division_label(title: str) -> bool:
    """Return whether `title` is only a label, such as "Chapter 2"."""
    return is_division_title(title) and not remove_label(title)


def build_outline(blocks: Sequence[Block]) -> list[Section]:
    """Split `blocks` into sections, at each heading and each block that has a level.

    A file without a heading takes its name as the title. A bare label joins the heading after it:
    "Chapter 2" and "Methods" are one title.
    """
    has_levels = any(block.level for block in blocks)
    sections: list[Section] = []
    for index, block in enumerate(blocks):
        if index and not (block.is_heading or block.level):
            continue
        stem = PurePath(block.origin.file or "").stem if block.level else ""
        file_title = re.sub(r"^[\d\W_]+|[_-]", " ", stem)
        title = normalize_title(block.text if block.is_heading else file_title)
        level, start = block.level or _infer_level(title, has_levels), index
        previous = sections[-1] if sections else None
        is_after_label = previous and previous.start == index - 1 and not previous.name
        if previous and is_after_label and previous.label and not _LABEL.match(title):
            title, level, start = f"{previous.title} {title}", min(level, previous.level), index - 1
            sections.pop()
        sections.append(Section(title, level, start, len(blocks)))
    ancestors: list[Section] = []  # The later sections that may end a scope, nearest last.
    stop = len(blocks)
    for index, section in reversed(list(enumerate(sections))):
        while ancestors and ancestors[-1].level > section.level:
            ancestors.pop()
        scope_stop = ancestors[-1].start if ancestors else len(blocks)
        sections[index], stop = replace(section, stop=stop, scope_stop=scope_stop), section.start
        ancestors.append(section)
    return sections


def exclude_sections(
    blocks: Sequence[Block], patterns: Sequence[str]
) -> tuple[list[Block], list[str]]:
    """Exclude each section, with its subsections, whose title matches one of the glob `patterns`.

    Matching ignores case, and is tried with the title's numbering, without it, and on it alone.

    Returns:
        The blocks, and the patterns that match no section.
    """
    marked, unmatched, stop = list(blocks), dict.fromkeys(patterns), 0
    for section in build_outline(blocks) if patterns else []:
        forms = section.title, section.name, section.label[0] if section.label else ""
        titles = [title.rstrip(".:)—–- ").casefold() for title in forms if title]
        for pattern in patterns:
            glob = " ".join(pattern.split()).rstrip(".:").casefold()
            if any(title == glob or fnmatchcase(title, glob) for title in titles):
                unmatched.pop(pattern, None)
                stop = max(stop, section.scope_stop)
        for index in range(section.start, min(section.stop, stop)):
            if not blocks[index].is_heading:
                marked[index] = blocks[index].exclude(Reason.EXCLUDED)
    return marked, list(unmatched)


def list_excluded_sections(blocks: Sequence[Block]) -> list[str]:
    """Return the titles of the outermost sections that are wholly outside the body or excluded."""
    reasons = Reason.FRONT_MATTER, Reason.BACK_MATTER, Reason.REFERENCE, Reason.EXCLUDED
    titles, stop = [], 0
    for section in build_outline(blocks):
        if section.start < stop or not section.title:
            continue
        for end in section.scope_stop, section.stop:
            scope = blocks[section.start : end]
            word_count = sum(
                len(block.text.split()) for block in scope if block.left_out in reasons
            )
            if word_count >= MIN_LISTED_WORDS and not any(block.is_evidence for block in scope):
                titles.append(section.title)
                stop = end
                break
    return titles


def find_headings(blocks: Sequence[Block], indices: Sequence[int]) -> list[str | None]:
    """Return the title above each of the blocks at `indices`, or None.

    If the format gives levels, other short lines are not taken for titles.
    """
    has_levels = any(block.level for block in blocks)
    outline = [s for s in build_outline(blocks) if s.level < UNKNOWN_LEVEL or not has_levels]
    starts = [section.start for section in outline]
    titles = [None, *(section.title or None for section in outline)]
    return [titles[bisect_right(starts, index)] for index in indices]


def _infer_level(title: str, has_levels: bool) -> int:
    """Return the level implied by `title`. Plain numbers count only if no heading has a level."""
    if is_division_title(title) or _NAMED_LEVEL_ONE.fullmatch(build_name_key(title)):
        return 1
    label = _LABEL.match(title)
    if has_levels or not label or not label["number"]:
        return UNKNOWN_LEVEL
    return min(1 + label["subnumbers"].count("."), UNKNOWN_LEVEL)
