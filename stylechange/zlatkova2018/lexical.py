"""The features that are measured in each window: lexical rates, richness and readability.

These are sections 3.3.4, 3.3.6 and 3.3.7 of the paper. The released code joins each window's tokens
into a text, which it splits, tokenises and tags again. A token lies in up to three windows, so we
tag the document once and slice it. `experiments.zlatkova2018.reference` does it the release's way.
"""

import math
import re
import string
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from stylechange.features.readability import apply_legacy_sentence_rule, compute_readability
from stylechange.features.tokenization import PARTS_OF_SPEECH, tag_sentences, tag_token
from stylechange.zlatkova2018.cleaning import load_word_frequencies, normalize_token
from stylechange.zlatkova2018.windows import compute_ranges, split_windows

WINDOW_GROUP_SIZES = {"lexical": 34, "richness": 2, "readability": 9}
MARKS = (string.digits, string.punctuation.replace("'", ""), ",", ";", ":", " ", "'", "&", "()")
SHORT_SENTENCE, LONG_SENTENCE = 100, 200  # In characters.
UNKNOWN_CLASS = 20.0  # The frequency class of a word that the dictionary lacks.


class Token(NamedTuple):
    """A token with its part-of-speech tag and the index of its sentence."""

    text: str
    tag: str
    sentence_index: int


def tag_text(text: str) -> list[Token]:
    """Tokenize and tag a normalized `text`."""
    sentences = enumerate(tag_sentences(text))
    return [Token(token, tag, index) for index, tagged in sentences for token, tag in tagged]


def compute_character_rates(text: str) -> list[float]:
    """Compute the per-character rates of `MARKS` and of paragraphs, and the count of ellipses."""
    counts = [sum(map(text.count, marks)) for marks in MARKS]
    paragraphs = 1  # The paper lists them, but a window has no line breaks.
    ellipses = sum(map(text.count, ("..", "...", "....")))
    return [*(count / len(text) for count in [*counts, paragraphs]), ellipses]


@lru_cache(maxsize=2**17)
def _count_token_features(token: str, tag: str) -> bytes:
    """Return a tagged token's 17 counts, as bytes, which concatenate far faster than lists."""
    counts = {
        **{part: tag in tags for part, tags in PARTS_OF_SPEECH.items()},
        "long word": len(token) >= 6,
        "short word": 2 <= len(token) <= 3,
        "length": len(token),
        "all capitals": token.isupper(),
        "capitalized": token[0].isupper() and not token.isupper(),
        "quotation marks": sum(map(token.count, "'\"`")),
    }
    return bytes(min(count, 255) for count in counts.values())


def compute_token_rates(tokens: Sequence[Token]) -> np.ndarray:
    """Average 11 part-of-speech, 5 word shape and 1 quotation mark counts, shape (17,)."""
    counts = b"".join([_count_token_features(text, tag) for text, tag, _ in tokens])
    return np.frombuffer(counts, np.uint8).reshape(len(tokens), -1).mean(axis=0)


def compute_sentence_rates(sentences: Sequence[str]) -> list[float]:
    """Compute the fractions of `?`, `.`, `!`, short and long sentences, and the mean length."""
    lengths = [len(sentence) for sentence in sentences]
    endings = [sum(sentence.endswith(mark) for sentence in sentences) for mark in "?.!"]
    short = sum(length <= SHORT_SENTENCE for length in lengths)
    long = sum(length >= LONG_SENTENCE for length in lengths)
    return [total / len(sentences) for total in (*endings, short, long, sum(lengths))]


def extract_lexical_features(tokens: Sequence[Token]) -> list[float]:
    """Extract the 34 lexical features of a window."""
    by_sentence = groupby(tokens, lambda token: token.sentence_index)
    sentences = [" ".join([token.text for token in sentence]) for _, sentence in by_sentence]
    character_rates = compute_character_rates(" ".join(sentences))
    return [*character_rates, *compute_token_rates(tokens), *compute_sentence_rates(sentences)]


@lru_cache(maxsize=2**17)
def compute_frequency_class(token: str) -> float | None:
    """Compute log2(frequency of "the" / frequency of `token`), or None if it has no letters."""
    frequencies, word = load_word_frequencies(), re.sub("[^a-z]", "", token.lower())
    if word in frequencies:
        return math.log2(frequencies["the"] / frequencies[word])
    return UNKNOWN_CLASS if word else None


def compute_richness(tokens: Sequence[str]) -> list[float]:
    """Compute a window's mean frequency class and its fraction of out-of-vocabulary words."""
    classes = [c for c in map(compute_frequency_class, tokens) if c is not None] or [0.0]
    return [sum(classes) / len(classes), classes.count(UNKNOWN_CLASS) / len(classes)]


def _normalize_tokens(tokens: Sequence[Token]) -> list[Token]:
    """Apply phase 2 to `tokens`, and tag the replacements."""
    normalized = []
    for token in tokens:
        parts = normalize_token(token.text)
        if parts == [token.text]:
            normalized.append(token)
        else:
            normalized += [token._replace(text=part, tag=tag_token(part, False)) for part in parts]
    return normalized


def slice_windows[T](items: Sequence[T]) -> list[Sequence[T]]:
    """Return the items of each sliding window."""
    return [items[window] for window in split_windows(len(items))]


def extract_window_features(tokens: Sequence[Token]) -> dict[str, np.ndarray]:
    """Compute the range of each feature over the windows of `tokens`, for the three groups."""
    if not tokens:
        return {group: np.zeros(size) for group, size in WINDOW_GROUP_SIZES.items()}
    lexical_rows = map(extract_lexical_features, slice_windows(_normalize_tokens(tokens)))
    words = slice_windows([token.text for token in tokens])
    texts = [apply_legacy_sentence_rule(" ".join(window)) for window in words]
    by_group = lexical_rows, map(compute_richness, words), map(compute_readability, texts)
    return {group: compute_ranges(list(rows)) for group, rows in zip(WINDOW_GROUP_SIZES, by_group)}
