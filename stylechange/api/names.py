"""Matching of file and directory names to authors' names, including Canvas's and Moodle's.

A name is compared as a sequence of tokens, so order, case, separators, accents and Unicode form do
not matter. A path that fits two authors equally matches neither.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from pathlib import PurePath
from typing import NamedTuple

MAX_NAME_TOKENS = 6
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_SUBMISSION_PATTERNS = (
    re.compile(r"(.+?)_(\d+)_assignsubmission_"),  # Moodle: "Ann Lee_12_assignsubmission_file".
    # Canvas: "leeann_LATE_12_345_essay.docx". Its file id has more digits than a month or a day.
    re.compile(r"(\D+?)_(?:LATE_|late_)?(\d+)_(?:[1-9]\d{2,}_|(?:text|link)\.html$)"),
)


class Submitter(NamedTuple):
    """The student's name and id that a learning platform puts in a file or directory name."""

    name: str
    id: str


def parse_submitter(component: str) -> Submitter | None:
    """Return the submitter in one path `component`, or None if no platform named it."""
    matches = (pattern.match(component) for pattern in _SUBMISSION_PATTERNS)
    return next((Submitter(*match.groups()) for match in matches if match), None)


def normalize_name(name: str) -> str:
    """Return `name` without differences of case, separators or Unicode form."""
    text = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.sub(r"[\s_.,-]", " ", text).split()) or name


def _tokenize(text: str) -> list[str]:
    """Split at separators, digits and camel case, and fold case and accents."""
    letters = [c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)]
    pairs = zip(["", *letters], letters)
    spaced = "".join(f" {c}" if previous.islower() and c.isupper() else c for previous, c in pairs)
    # The parentheses keep adjacent numbers apart when tokens are concatenated.
    return [f"({t})" if t.isdecimal() else t for t in _TOKEN.findall(spaced.casefold())]


def _join_rotations(tokens: Sequence[str]) -> set[str]:
    """Concatenate each rotation of `tokens`, which covers surname-first order."""
    return {"".join([*tokens[i:], *tokens[:i]]) for i in range(len(tokens))}


class _Occurrence(NamedTuple):
    name: str
    token_indices: frozenset[int]


class NameIndex:
    """A lookup from path components to a fixed set of `names`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names_by_key: dict[str, set[str]] = defaultdict(set)
        self._word_sets: dict[str, frozenset[str]] = {}
        for name in names:
            tokens = _tokenize(name)
            # Canvas has also dropped accented letters from file names.
            ascii_name = unicodedata.normalize("NFC", name).encode("ascii", "ignore").decode()
            is_mostly_ascii = len(ascii_name) >= 0.7 * len(unicodedata.normalize("NFC", name))
            for variant in (tokens, _tokenize(ascii_name)) if is_mostly_ascii else (tokens,):
                orders = permutations(variant) if len(variant) <= 3 else [variant]
                for key in {*_join_rotations(order) for order in orders}:
                    self._names_by_key[key].add(name)
            if len(tokens) > 1 and all(map(str.isalpha, tokens)):
                self._word_sets[name] = frozenset(tokens)

    def find_equivalent(self, name: str) -> str | None:
        """Return the only indexed name that has all the tokens of `name` and no others."""
        names = self._names_by_key.get("".join(_tokenize(name)), set())
        return next(iter(names)) if len(names) == 1 else None

    def find_author(self, path: PurePath) -> str | None:
        """Return the author after whom `path` is named, or None.

        The order of precedence is a platform's submitter field, a directory that is named after
        an author, the file's stem, and a directory whose name merely contains an author's.
        """
        if submitter := next(filter(None, map(parse_submitter, path.parts)), None):
            return self._match_component(submitter.name)
        directories = path.parts[-2::-1]
        authors = [
            *(self._match_component(directory, is_strict=True) for directory in directories),
            *map(self._match_component, [path.stem, *directories[:1]]),
        ]
        return next(filter(None, authors), None)

    def _find_occurrences(self, tokens: Sequence[str]) -> set[_Occurrence]:
        """Find names as runs of adjacent `tokens`, or as words with others between them."""
        occurrences = {
            _Occurrence(name, frozenset(range(start, stop)))
            for start in range(len(tokens))
            for stop in range(start + 1, min(start + MAX_NAME_TOKENS, len(tokens)) + 1)
            for key in _join_rotations(tokens[start:stop])
            for name in self._names_by_key.get(key, ())
        }
        token_set, adjacent_names = set(tokens), {name for name, _ in occurrences}
        return occurrences | {
            _Occurrence(name, frozenset(map(tokens.index, words)))
            for name, words in self._word_sets.items()
            if words <= token_set and name not in adjacent_names
        }

    def _match_component(self, component: str, is_strict: bool = False) -> str | None:
        """Return the only author in `component`.

        If `is_strict`, a one-token name must start the component: "free will" is not Will's.
        """
        occurrences = self._find_occurrences(_tokenize(component))
        maximal = [
            (name, indices)  # "ann-lee" contains both "Ann" and "Ann Lee"; keep the superset.
            for name, indices in occurrences
            if not any(indices < other.token_indices for other in occurrences)
            and not (is_strict and len(indices) == 1 and 0 not in indices)
        ]
        # A leading full name beats one-token names in the title: "Ann Lee on free will".
        if any(0 in indices and len(indices) > 1 for _, indices in maximal):
            maximal = [(name, indices) for name, indices in maximal if len(indices) > 1]
        names = {name for name, _ in maximal}
        if len({indices for _, indices in maximal}) == 1 < len(names):  # "Jose" and "José".
            names = {name for name in names if normalize_name(name) in normalize_name(component)}
        return names.pop() if len(names) == 1 else None
