"""Normalizing typography, so that a model can't mistake it for style.

Curly quotes, dashes, markup and the spaces around them identify the editor or website that a
paragraph came from, not its author. In spliced training documents they would leak the labels.
"""

import re
import unicodedata

_CHARACTER_MAP = str.maketrans(
    dict.fromkeys("‘’‚‛′´", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("—―", "--")
    | dict.fromkeys("*_\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
)


RULES = {
    "addresses": (r"https?://[^\s)]*[\w/]", "http"),
    "links": (r"\[([^\[\]]{0,500})\]\([^() ]{0,500}\)", r"\1"),
    "footnote marks": (r"\[\^?\d{1,3}\]", ""),
    "typewriter quotes": (r"``|''", '"'),
    "code marks": ("`", ""),
    "ranges": (r"(?<=\d) ?– ?(?=\d)", "-"),
    "dashes": (r" ?(?:--+|–) ?", " - "),
    "words wrapped at a hyphen": (r"(?<=\w)- (?=\w)", "-"),
    "split contractions": (r" ?' ?(?=(?:s|t|d|m|re|ve|ll)\b)", "'"),
    "split negations": (r" (?=n't\b)", ""),
    "quotes": (r""" ?("|(?<!\w)'|'(?!\w)) ?""", r" \1 "),
    "space before a mark": (r" +(?=[,.;:!?)\]%])", ""),
    "space after a mark": (r"(?<=[(\[$]) +", ""),
    "missing space": (r"(?<=[,;:!?])(?=[A-Za-z])|(?<=[a-z]\.)(?=[A-Z])", " "),
    "slashes": (r" ?/ ?", "/"),
}
_SUBSTITUTIONS = [(re.compile(pattern).sub, replacement) for pattern, replacement in RULES.values()]


def normalize_typography(text: str) -> str:
    """Return `text` on one line, without artifacts of its editor, markup or tokenizer."""
    text = " ".join(unicodedata.normalize("NFKC", text.translate(_CHARACTER_MAP)).split())
    for substitute, replacement in _SUBSTITUTIONS:
        text = substitute(replacement, text)
    return " ".join(text.split())


def classify_quote_style(paragraph: str) -> int:
    """Return 1 for curly quotes, -1 for straight quotes, and 0 for both or neither."""
    return any(mark in paragraph for mark in "’“”") - any(mark in paragraph for mark in "'\"")
