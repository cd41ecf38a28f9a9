"""Stylometric features: rates of punctuation, spacing and function words in a paragraph.

Strøm's features are counts, which vary with paragraph length; these are normalized by it. No
tokenizer is used, since it would discard the spacing, which is among the most informative features.
Saved models depend on the column order.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylechange.core.documents import Corpus

# Punctuation, punctuation with its spacing, suffixes and function words.
STRINGS = (
    *",.;:?!()[]\"'’“-/&*_=<>`+#$%@\\~|…",
    *("...", "--", " - ", "!!", "??", "  ", ".  ", ". ", " ,", " ?", " !", " :", " . "),
    *("( ", " )", ".)", ").", '."', '".', " / ", "e.g.", "i.e.", "etc", "http"),
    *(", and ", ", but ", ", so ", ", or ", ", which ", "ly ", "ing ", "ed "),
    *("n't", "'s ", "'re ", "'ll ", "'ve ", "'d ", "I'm", "I am", " not ", " i ", " you"),
    *(" we ", " my ", " the ", " a ", " that ", " is ", " would ", " can ", " will "),
    *(" should ", " just ", " of ", " to ", " it ", " this "),
)

# Where it can, a pattern starts with its rarest character and looks behind from there, which lets
# the search skip most of the text.
PATTERNS = {
    "long dash": r"[–—]",
    "small letter after a sentence": r"[.?!] +[a-z]",
    "capital after a sentence": r"[.?!] +[A-Z]",
    "no space after a comma": r",[a-zA-Z]",
    "no space after a full stop": r"\.(?<=[a-z]\.)[A-Z][a-z]",
    "no space before a bracket": r"\((?<=\w\()\w",
    "the word I": r"I\b(?<!\wI)",
    "run of capitals": r"[A-Z]{2,}",
    "capital inside a sentence": r" (?<=[a-z] )[A-Z][a-z]",
    "capital inside a word": r"[A-Z](?<=[a-z][A-Z])",
    "number": r"[0-9]+",
    "character beyond ASCII": r"[^\x00-\x7f]",
    "smiley": r"[:;]-?[)(DP](?!\w)",
    "missing apostrophe": r" (?:dont|cant|doesnt|didnt|isnt|wont|im|ive|thats)\b",
    "sentence opening with a conjunction": r"\. +(?:And|But|So|Also)\b",
    "comma after a first word": r"\. +[A-Z][a-z]+,",
    "hyphenated word": r"-(?<=[a-z]-)[a-z]",
    "single quotation": r" '\w",
    "long word": r" [a-z]{9}",
    "British ending": r"our\b(?<!your)(?<![ hf]our)|is(?:e|ed|ing|ation)\b(?<![wra]ise)",
    "hedge": r" (?:maybe|perhaps|probably|might|seems?|think|guess)\b",
    "courtesy": r"[Tt]hanks|[Pp]lease|help",
}

# A paragraph has one beginning and one end, so these features are binary.
OPENINGS = {
    "a small letter": r"[a-z]",
    "a digit": r"\d",
    "a space": r"\s",
    "a mark": r"[^\w\s]",
    "I": r"I\b",
    "a conjunction": r"(And|But|So|Also|Or)\b",
    "a word and a comma": r"\w+,",
}
ENDINGS = ".:?!),"

_STRINGS = {f"“{string}”": string for string in STRINGS}
_PATTERNS = {name: re.compile(pattern) for name, pattern in PATTERNS.items()}
_OPENINGS = {f"opens with {name}": re.compile(pattern) for name, pattern in OPENINGS.items()}
_ENDINGS = {f"ends with “{mark}”": mark for mark in ENDINGS}
_SENTENCE_BREAK = re.compile(r"[.?!]\s+\S")


def _extract_features(paragraph: str) -> dict[str, float]:
    """Compute every stylometric feature of `paragraph`, by name."""
    text = paragraph.rstrip()
    length = max(len(paragraph), 1)
    words = paragraph.split() or [""]
    sentence_count = len(_SENTENCE_BREAK.findall(paragraph)) + 1

    features = {name: 100 * paragraph.count(string) / length for name, string in _STRINGS.items()}
    for name, pattern in _PATTERNS.items():
        features[name] = 100 * len(pattern.findall(paragraph)) / length
    for name, pattern in _OPENINGS.items():
        features[name] = pattern.match(paragraph) is not None
    for name, mark in _ENDINGS.items():
        features[name] = text.endswith(mark)
    features["ends without a mark"] = text[-1:].isalnum()
    features["trailing spaces"] = len(paragraph) - len(text)
    features["log length"] = math.log(length)
    features["word length"] = len(text) / len(words)
    features["sentence length"] = len(words) / sentence_count
    features["sentences"] = sentence_count
    features["distinct words"] = len(set(words)) / len(words)
    return features


STYLOMETRIC_FEATURE_NAMES = tuple(_extract_features(""))


def habit_rates(paragraphs: Sequence[str]) -> np.ndarray:
    """Compute the stylometric features of each paragraph.

    Args:
        paragraphs: The texts, with their original spacing.

    Returns:
        A float32 array, shape (paragraph_count, feature_count), whose columns are
        `STYLOMETRIC_FEATURE_NAMES`. Strings and patterns are counted per 100 characters.
    """
    rows = (list(_extract_features(paragraph).values()) for paragraph in paragraphs)
    return np.fromiter(rows, np.dtype((np.float32, len(STYLOMETRIC_FEATURE_NAMES))))


def normalize_whitespace(documents: Corpus) -> Corpus:
    """Collapse each run of whitespace in `documents` to one space, and strip each paragraph.

    Irregular spacing identifies a forum author well, but editors and word processors remove it.
    """
    return [
        replace(document, paragraphs=[" ".join(text.split()) for text in document.paragraphs])
        for document in documents
    ]
