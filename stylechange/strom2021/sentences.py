"""Rule-based sentence splitting for the BERT embeddings.

As in the paper, every full stop, question mark and exclamation mark ends a sentence, whether or not
a space follows, apart from a list of exceptions. The rule determines the embeddings, so it must
not change. The text after the last terminator is the paragraph's *tail*.
"""

import re
from itertools import pairwise

_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Capt|Cpt|Lt"
_SUFFIXES = "Inc|Ltd|Jr|Sr|Co"
_OPENERS = "Mr|Mrs|Ms|Dr|He|She|It|They|Their|Our|We|But|However|That|This|Wherever"

# The two named branches mark a boundary. The others consume non-terminating full stops.
_TERMINATORS = re.compile(
    rf"""(?P<ends>\b(?:(?:[A-Z]\.){{2,9}}|(?:{_SUFFIXES})\.)(?=\ (?:{_OPENERS})\b))  # U.S. They
    | \b(?:{_TITLES}|{_SUFFIXES}|Ph\.D)\.   # Dr.
    | \b(?:[A-Za-z]\.){{2,}}                # e.g.
    | (?<!\S)[A-Za-z]\.                     # an initial
    | \.\.\. | (?<=\d)\.(?=\d)              # an ellipsis, 3.5
    | \.(?=com|net|org|io|gov|me|edu)       # a web address
    | (?P<stop>[.?!])""",
    re.VERBOSE,
)


def split_sentences(paragraph: str) -> tuple[list[str], str]:
    """Split `paragraph` into its terminated sentences and the unterminated tail."""
    text = re.sub(r'([.?!])(["”])', r"\2\1", paragraph)  # A closing quote stays in its sentence.
    ends = [0, *(match.end() for match in _TERMINATORS.finditer(text) if match.lastgroup)]
    return [text[start:end].strip() for start, end in pairwise(ends)], text[ends[-1] :].strip()


def list_sentences(paragraph: str, keep_tail: bool = True) -> list[str]:
    """Return the sentences of `paragraph`, ending with its tail if `keep_tail` is true."""
    sentences, tail = split_sentences(paragraph)
    return [*sentences, tail] if keep_tail and tail else sentences
