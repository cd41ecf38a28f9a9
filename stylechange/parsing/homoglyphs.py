"""Restore Latin text that is disguised with look-alike letters (homoglyphs)."""

import re
import unicodedata

MIN_DISGUISED_WORDS = 2  # Per paragraph. One mixed word may be a symbol.

_HOMOGLYPHS = "аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХУІЈЅονΑΒΕΖΗΙΚΜΝΟΡΤΥΧɡօս"
_TO_LATIN = str.maketrans(_HOMOGLYPHS, "aeopcyxijsdhqwlABEKMHOPCTXYIJSovABEZHIKMNOPTYXgou")
_MIXED_WORD = re.compile(rf"\b(?=[A-Za-z]*+[{_HOMOGLYPHS}])(?=[{_HOMOGLYPHS}]*+[A-Za-z])\w{{3,}}")
_CYRILLIC_OR_GREEK = re.compile("[\u0370-\u052f]")
# Fullwidth and mathematical letters, which NFKC maps to ASCII.
_STYLED_WORD = re.compile("[Ａ-Ｚａ-ｚ\U0001d400-\U0001d6a3]{4,}")
_STYLED_LETTER = re.compile("[Ａ-Ｚａ-ｚ\U0001d400-\U0001d6a3ℎ]")


def count_disguised_words(text: str) -> int:
    """Return the number of Latin words in `text` that are written with homoglyphs."""
    if text.isascii():
        return 0
    foreign = _CYRILLIC_OR_GREEK.findall(text)
    is_latin = sum(letter in _HOMOGLYPHS for letter in foreign) >= 0.9 * len(foreign)
    count = len(_MIXED_WORD.findall(text)) * is_latin + len(_STYLED_WORD.findall(text))
    return count if count >= MIN_DISGUISED_WORDS else 0


def restore_latin_letters(text: str) -> str:
    """Replace the homoglyphs in `text` with Latin letters, if it has disguised words."""
    if not count_disguised_words(text):
        return text
    text = _STYLED_LETTER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return text.translate(_TO_LATIN)
