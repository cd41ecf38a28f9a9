"""Dehyphenation: distinguish a typesetter's line-end hyphen from the author's.

The document is its own dictionary: "wor-king" loses its hyphen if "working" occurs elsewhere, and
"well-known" keeps it if that does.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
_BROKEN = re.compile(r"\b[a-z]{1,30}[-‐\u00ad]\n[a-z]+")
_HYPHENS = ("-", "‐", "\u00ad")


class Dehyphenator:
    """Joins wrapped lines, using the vocabulary of the document's `lines`."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines

    def join_lines(self, lines: Sequence[str]) -> str:
        """Join `lines` into one string."""
        return "".join(map(self._terminate_line, lines, lines[1:])) + lines[-1]

    def _terminate_line(self, line: str, next_line: str) -> str:
        """Return `line` with the ending that it needs before `next_line` is appended."""
        parts = _find_broken_word(line, next_line)
        if parts and not self._is_compound(*parts):
            return line[:-1]
        has_dash = line.endswith((*_HYPHENS, "–", "—"))
        is_unspaced = has_dash and not line.rstrip("-–—")[-1:].isspace()
        return line if is_unspaced or next_line.startswith("—") else f"{line} "

    def _is_compound(self, first: str, second: str) -> bool:
        counts = self._word_counts
        unhyphenated, hyphenated = counts[first + second], counts[f"{first}-{second}"]
        if unhyphenated or hyphenated:
            return hyphenated > unhyphenated
        return (first in counts and second in counts) or not self._is_hyphenated

    @cached_property
    def _word_counts(self) -> Counter[str]:
        """The count of each word, excluding words broken across lines."""
        return Counter(_WORD.findall(_BROKEN.sub(" ", "\n".join(self.lines).lower())))

    @cached_property
    def _is_hyphenated(self) -> bool:
        """Whether the document uses automatic hyphenation."""
        broken = [parts for pair in pairwise(self.lines) if (parts := _find_broken_word(*pair))]
        known_count = sum(first + second in self._word_counts for first, second in broken)
        compound_count = sum(count for word, count in self._word_counts.items() if "-" in word)
        return known_count > len(broken) / 10 or len(broken) > max(compound_count, 2)


def _find_broken_word(line: str, next_line: str) -> tuple[str, str] | None:
    """Return the two parts of a word broken between `line` and `next_line`, or None."""
    if not line.endswith(_HYPHENS):
        return None
    first, second = re.search(r"[a-z]*$", line[-30:-1].lower()), re.match(r"[a-z]+", next_line)
    return (first[0], second[0]) if first and first[0] and second else None
