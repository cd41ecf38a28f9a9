"""Remove citations, formulas and residual markup from a paragraph.

Models count punctuation and capitals, so "(Name et al., 1990)" in every paragraph masks a real
change. Format parsers wrap known non-prose with `mark_annotation`; the rest is matched by regular
expressions, whose repetitions are bounded to keep matching linear.
"""

import html
import re
import unicodedata
from itertools import groupby

from stylechange.parsing.homoglyphs import restore_latin_letters

# Unicode's interlinear annotation anchor and terminator.
_OPEN, _CLOSE = "\ufff9", "\ufffb"
_ANNOTATION = re.compile(f"{_OPEN}[^{_OPEN}{_CLOSE}]*{_CLOSE}")
_REMOVED = "\0"  # Placeholder for removed text, until the surrounding spaces are fixed.

YEAR = r"\b(?:1[5-9]|20)\d\d[a-z]?\b"

_NOT_PROSE = {
    "comment": r"<!--.{0,500}?-->",
    "ANSI color": r"\x1b\[[\d;]{0,20}m",
    "image": r"!\[[^\[\]]{0,300}\]\([^()]{0,500}\)",
    "URL": r"<?\b(?:https?://|www\.|doi:)[^\s<>]{0,500}[\w/]>?",
    "LaTeX citation": r"~?\\(?:\w{0,9}cite\w{0,9}|\w{0,5}ref|label|footnote)\*?"
    r"(?:\[[^\[\]]{0,80}\]){0,2}\{[^{}]{0,500}\}",
    "formula": r"\$\$[^$]{1,500}\$\$|\\\(.{1,300}?\\\)|\\\[.{1,500}?\\\]"
    r"|\$(?=[^\s\d$]|\d[^$]{0,40}[\\^_=])[^$]{1,200}(?<!\s)\$(?!\d)",
    "equation": r"\\begin\{(?:equation|align|gather)\*?\}[^\0]{1,500}?\\end\{\w{1,9}\*?\}",
    "attribute": r"\{#[\w:.-]{1,60}\}",
    "note": r"\[\^[^\[\]]{1,40}\]|\^\[[^\[\]]{1,500}\]|<sup>[^<>]{0,40}</sup>",
    "citation key": r"\[[^\[\]@]{0,40}(?<!\w)@\w[^\[\]]{0,200}\]",
    "superscript number": r"[¹²³⁰⁴-⁹][¹²³⁰⁴-⁹,⁻–]{0,20}(?<!,)",
    "note's number": r"""\d(?:(?<=[a-z]{2}[.,;?!]\d)|(?<=[a-z][.,;?!]["”’]\d))"""
    r"\d{0,2}(?:[,–-]\d{1,3}){0,9}(?!\S)",
}
_NOT_PROSE_PATTERN = re.compile("|".join(_NOT_PROSE.values()))
_NOTE_MARK = re.compile(r"""[a-z)][.,;?!"”’]{0,2}(\d{1,3})(?!\S)""")
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\((?:https?:|[/#.])[^()\s]{0,500}\)")
_TAG = re.compile(r"""</?[A-Za-z][\w:]{0,20}(?: [^<>=]{1,40}=[^<>]{1,300})? ?/?>""")
_ENTITY = re.compile(r"&#?\w{2,8};")
_BULLET = re.compile(r"^(?:[-*+•◦▪‣·\uf000-\uf8ff]|\(?\d{1,2}[.)]) ")
_INVISIBLE = re.compile(f"[\u00ad\u200b-\u200f\u2060\ufeff{_OPEN}{_CLOSE}]")
_OPERATOR = re.compile("[=±×←-⇿∀-∖∘-⋿]")
_PLAIN_WORD = re.compile(r"""[("“‘]*+(?:[^\W\d_]{2}[\w'’-]*+|[aAI])[)"”’.,;:?!]*+""")
_LIGATURE = re.compile("[ﬀ-ﬆ]")

_BRACKETS = re.compile(r"\([^()]{1,400}\)|\[[^\[\]]{1,400}\]")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_CITATION_CUE = re.compile(r"\d|\bet al\b|\b[Ii]bid\b|\bn\.d\.|\bop\. cit|\bin press\b")
_NAME_AND_YEAR = re.compile(rf"(?:\b[A-Z][\w'’-]{{1,30}},|\bet al\.,?) {YEAR}")
_TITLE = re.compile(r"""["“][A-Z][^"“”]*["”](?=,? \d)""")
_ONLY_NAMES = re.compile(r"""\((?:[A-Z][a-z'’-]+(?: and | )?){1,3}\)|\(["“][A-Z][^()]*["”]\)""")
_CITATION_WORDS = frozenset(
    """see also cf e g i eg and et al p pp para ch chap sec vol no ed eds n d f ff a b c l ll page
    pages line lines emphasis added ibid op cit as cited quoted qtd in press of for the van von de
    der den la le du""".split()  # noqa: SIM905
)

# Adjacent placeholders, as from "[1], [2]", are merged, and brackets left empty are removed.
_REMOVED_RUN = re.compile(rf"{_REMOVED}(?:[ ,;–-]{{0,3}}{_REMOVED})+")
_EMPTY_BRACKETS = re.compile(rf"[(\[] ?{_REMOVED} ?[)\]]")
_BEFORE_PUNCTUATION = re.compile(rf" ?{_REMOVED}(?=[.,;:?!)\]])")


def mark_annotation(text: str) -> str:
    """Wrap `text` in markers, so that reports show it and models do not read it."""
    return f"{_OPEN}{strip_markers(text)}{_CLOSE}"


def mark_superscript(text: str) -> str:
    """Mark superscript `text` as an annotation, unless it is an ordinal's suffix or blank."""
    return text if text.strip() in ("st", "nd", "rd", "th", "") else mark_annotation(text)


def mark_formulas(line: str) -> str:
    """Mark each run of operands and operators in a typeset `line` as an annotation."""
    if not _OPERATOR.search(line):
        return line
    parts = []
    for is_word, group in groupby(
        line.split(" "), lambda token: bool(_PLAIN_WORD.fullmatch(token))
    ):
        run = " ".join(group)
        formula = run.rstrip(".,;:")
        is_formula = not is_word and _OPERATOR.search(run)
        parts.append(mark_annotation(formula) + run[len(formula) :] if is_formula else run)
    return " ".join(parts)


def strip_markers(text: str) -> str:
    """Remove the annotation markers from `text`, keeping their content."""
    return text.replace(_OPEN, "").replace(_CLOSE, "")


def remove_annotations(text: str) -> str:
    """Remove the annotations from `text`, including their content."""
    return _ANNOTATION.sub("", text) if _OPEN in text else text


def find_note_marks(text: str) -> set[str]:
    """Return the numbers in `text` that are superscript or attached to the end of a word."""
    return set(_NOTE_MARK.findall(unicodedata.normalize("NFKC", strip_markers(text))))


def extract_prose(paragraph: str) -> str:
    """Return `paragraph` on one line, without citations, formulas, URLs and markup."""
    text = restore_latin_letters(_INVISIBLE.sub("", _ANNOTATION.sub(_REMOVED, paragraph)))
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _BULLET.sub("", " ".join(unicodedata.normalize("NFC", text).split()))
    text = _NOT_PROSE_PATTERN.sub(_REMOVED, _LINK.sub(r"\1", text))
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), _TAG.sub(_REMOVED, text))
    text = _BRACKETS.sub(lambda match: _REMOVED if _is_citation(match) else match[0], text)
    text = _EMPTY_BRACKETS.sub(_REMOVED, _REMOVED_RUN.sub(_REMOVED, text))
    return " ".join(_BEFORE_PUNCTUATION.sub("", text).replace(_REMOVED, "").split())


def _is_citation(brackets: re.Match[str]) -> bool:
    """Return whether `brackets` hold only names, numbers and a few citation words."""
    text = brackets[0]
    if not _CITATION_CUE.search(text):
        is_sentence_final = brackets.string.startswith(".", brackets.end())
        return is_sentence_final and bool(_ONLY_NAMES.fullmatch(text))  # MLA, with no page.
    words = _WORD.findall(_TITLE.sub("", text))
    other_word_count = sum(word.islower() and word not in _CITATION_WORDS for word in words)
    return other_word_count <= (4 if _NAME_AND_YEAR.search(text) else 0)
