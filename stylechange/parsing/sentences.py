"""Sentence boundary heuristics for paragraph segmentation. No model uses these sentences."""

import re
from itertools import pairwise

from stylechange.parsing.inline import remove_annotations

CHUNK_WORDS = 75  # The length of an ordinary paragraph.

_CLOSERS = r"""["'”’»)\]*_]{0,3}"""
_NOTE_MARK = r"(?:\[\^?[\d,– -]{1,12}\]|[\d¹²³⁰⁴-⁹]{1,3})?"
_SENTENCE_END = re.compile(rf"[.?!:…]{_CLOSERS}{_NOTE_MARK}$")
_ABBREVIATIONS = r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|al|pp|vs|cf|No))(?<!\b(?:Mrs|Fig|e\.g|i\.e))"
_STRICT_BOUNDARY = re.compile(
    rf"""(?=[.?!]){_ABBREVIATIONS}[.?!]{_CLOSERS}\S{{0,8}} +(?=["'“‘]?[A-Z])"""
)
_FINAL_FUNCTION_WORD = re.compile(r" (?:the|an?|of|and|or|but|by|from|their|my)\Z")
_LOOSE_BOUNDARY = re.compile(rf"(?=[.?!]){_ABBREVIATIONS}[.?!]{_CLOSERS} +(?=\D)")
_SPACE = re.compile(" +")


def ends_sentence(text: str) -> bool:
    """Return whether `text` ends a sentence, ignoring closing quotes and note marks."""
    return bool(_SENTENCE_END.search(remove_annotations(text[-80:]).rstrip()[-20:]))


def is_continued(text: str, following: str) -> bool:
    """Return whether `following` continues a sentence that `text` leaves unfinished."""
    return ends_with_function_word(text) or (following[:1].islower() and not ends_sentence(text))


def ends_with_function_word(text: str) -> bool:
    """Return whether `text` ends with a word that rarely ends a sentence."""
    return bool(_FINAL_FUNCTION_WORD.search(text[-6:]))


def has_sentence_boundary(text: str) -> bool:
    """Return whether `text` has a sentence boundary inside it."""
    return bool(_LOOSE_BOUNDARY.search(text))


def split_into_chunks(text: str) -> list[str]:
    """Split `text` at sentence boundaries into chunks of about `CHUNK_WORDS` words.

    With too few boundaries, split at any full stop, and failing that at spaces.
    """
    chunk_count = max(round(len(text.split()) / CHUNK_WORDS), 2)
    chunk_length = len(text) / chunk_count
    for boundary in _STRICT_BOUNDARY, _LOOSE_BOUNDARY, _SPACE:
        offsets = [match.end() for match in boundary.finditer(text)]
        if 2 * len(offsets) >= chunk_count:
            break
    cuts = [0]
    for offset, following in pairwise([*offsets, len(text)]):
        is_nearest = (offset + following) / 2 >= cuts[-1] + chunk_length
        if is_nearest and len(text) - offset >= chunk_length / 2:
            cuts.append(offset)
    return [text[start:stop].strip() for start, stop in pairwise([*cuts, len(text)])]
