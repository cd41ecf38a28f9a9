"""Descriptions of the stylometric differences between two passages.

A reader cannot verify a model's thousands of n-gram weights. This module counts a few visible
features and names those whose rates differ most. They describe the text, not the model's decision.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

from stylechange.features.normalization import normalize_typography
from stylechange.features.word_lists import load_word_list

FEATURE_PATTERNS = {
    "commas": r", ",
    "semicolons": r";",
    "colons": r": ",
    "brackets": r"\(",
    "dashes": r" - ",
    "questions": r"\?+",
    "exclamations": r"!+",
    "quotation marks": r'"',
    "trailing dots": r"\.\.\.",
    "numbers": r"\d[\d,.]*",
    "contractions": r"n't\b|'(?:re|ll|ve|d|m)\b|\b(?:[Ii]t|[Tt]hat)'s",
    "missing apostrophes": r"\b(?:dont|cant|doesnt|didnt|isnt|im|ive|thats)\b",
    "sentences without a capital": r"(?:^|[a-z]{2}[.?!] )[a-z]",
    "sentences that open with “And”, “But” or “So”": r"\b(?:And|But|So)\b",
    "“I”, “me” and “my”": r"\b(?:[Ii]|me|[Mm]y)\b(?!\.e)",
    "“we” and “our”": r"\b(?:[Ww]e|us|[Oo]ur)\b",
    "“you” and “your”": r"\b[Yy]our?\b",
    "“he” and “she”": r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b",
    "“the” and “of”": r"\b(?:[Tt]he|of)\b",
    "“was”, “were” and “had”": r"\b(?:was|were|had)\b",
    "hedges such as “perhaps”": r"\b(?:[Mm]aybe|[Pp]erhaps|probably|might|seems?)\b",
    "links such as “however”": r"(?i)\b(?:however|moreover|furthermore|therefore|thus)\b",
    "words of nine letters or more": r"\b[a-z]{9,}",
}
MIN_COUNT = 3
MIN_Z_SCORE = 1.5
MAX_CONTRASTS = 3

_PATTERNS = {name: re.compile(pattern) for name, pattern in FEATURE_PATTERNS.items()}
_TITLES = ("messrs", "rev", "col", "gen", "gov", "sen", "hon", "sgt")
_ABBREVIATIONS = "|".join(map(re.escape, (*load_word_list("abbreviations"), *_TITLES)))
_ABBREVIATION = re.compile(rf"\b({_ABBREVIATIONS})\.", re.IGNORECASE)
_WORD = re.compile(r"\w[\w'-]*")
_SENTENCE_BREAK = re.compile(r"""\w\w[.?!]+[ "')]+\w""")  # An initial has only one letter.


def count_features(paragraphs: Sequence[str]) -> Counter[str]:
    """Count each feature in `paragraphs`, and their "words" and "sentences"."""
    counts: Counter[str] = Counter()
    for paragraph in paragraphs:
        text = _ABBREVIATION.sub(r"\1", normalize_typography(paragraph))  # "Mr." ends no sentence.
        counts.update({name: len(pattern.findall(text)) for name, pattern in _PATTERNS.items()})
        counts["words"] += len(_WORD.findall(text))
        counts["sentences"] += len(_SENTENCE_BREAK.findall(text)) + 1
    return counts


def _compute_z_score(before: int, after: int, fraction_before: float) -> float:
    """Return the binomial |z| of two counts, under the null hypothesis of equal rates.

    `fraction_before` is the fraction of all words that lie in the first passage.
    """
    total = before + after
    if total < MIN_COUNT:
        return 0
    expected = total * fraction_before
    return abs(before - expected) / math.sqrt(expected * (1 - fraction_before))


def _describe_feature(feature: str, before: Counter[str], after: Counter[str]) -> str:
    if feature == "sentences":
        old, new = (counts["words"] / counts["sentences"] for counts in (before, after))
        return f"{'longer' if new > old else 'shorter'} sentences ({old:.0f} → {new:.0f} words)"
    old, new = (100 * counts[feature] / counts["words"] for counts in (before, after))
    return f"{'more' if new > old else 'fewer'} {feature} ({old:.1f} → {new:.1f} per 100 words)"


def describe_contrasts(before: Sequence[str], after: Sequence[str]) -> list[str]:
    """Describe up to `MAX_CONTRASTS` features whose rates differ from `before` to `after`."""
    old, new = count_features(before), count_features(after)
    if not old["words"] or not new["words"]:
        return []
    fraction = old["words"] / (old["words"] + new["words"])
    features = (*FEATURE_PATTERNS, "sentences")
    z_scores = {name: _compute_z_score(old[name], new[name], fraction) for name in features}
    top = sorted(z_scores, key=z_scores.__getitem__, reverse=True)[:MAX_CONTRASTS]
    return [_describe_feature(name, old, new) for name in top if z_scores[name] > MIN_Z_SCORE]
