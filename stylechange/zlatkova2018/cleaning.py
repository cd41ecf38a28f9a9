"""The two phases of text normalization, from section 3.1 of the paper.

Many features are means, such as word length, and one URL of 90 characters dominates a mean. So
such outliers are replaced by placeholders. Phase 1 applies to the text, for every component. (The
released code skips it for most features at prediction time.) Phase 2 applies to tokens, for the
lexical features only.
"""

import re
from functools import cache

lazy import wordfreq

from stylechange.core.documents import Document
from stylechange.utils.errors import require_extra

PLACEHOLDERS = ("_url_", "_number_", "_run_", "_path_", "_sounds_", "_split_", "_long_")
DICTIONARY_SIZE = 97_565  # That of the paper's list from Google Books, which needs a download.


def normalize_text(text: str) -> str:
    """Replace URLs and numbers of five or more digits with placeholders (phase 1)."""
    return re.sub(r"\d{5,}", "_number_", re.sub(r"https?://\S+", "_url_", text))


def get_text(document: Document) -> str:
    """Join the paragraphs of `document`, and apply phase 1."""
    return normalize_text("\n".join(document.paragraphs))


@cache
def load_word_frequencies() -> dict[str, float]:
    """Load the relative frequencies of the `DICTIONARY_SIZE` most frequent English words."""
    require_extra("zlatkova", "wordfreq")
    frequencies = wordfreq.get_frequency_dict("en")
    words = [word for word in frequencies if word.isascii() and word.isalpha()]
    words.sort(key=frequencies.__getitem__, reverse=True)
    return {word: frequencies[word] for word in words[:DICTIONARY_SIZE]}


def normalize_token(token: str) -> list[str]:
    """Return the tokens that replace `token` (phase 2). The first matching rule applies."""
    if len(token) >= 4 and not any(map(str.isalnum, token)):
        return ["_run_"]
    if len(token) >= 10 and re.match(r"/|[A-Za-z]:\\|\\\w+\\", token):
        is_pronunciation = token.startswith("/") and not token.isascii()
        return ["_sounds_" if is_pronunciation else "_path_"]
    if len(token) >= 15:
        parts = [part for part in token.split("-") if part]
        known_count = sum(part.lower() in load_word_frequencies() for part in parts)
        if len(parts) >= 3 and known_count >= len(parts) / 2:
            return ["_split_", *parts]
    return ["_long_" if len(token) > 50 else token]
