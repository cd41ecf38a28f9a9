"""Detect references and notes that the format does not mark.

Reference styles are too many to enumerate. In all of them an entry has a date, many initials,
numbers and abbreviations, and few clause words (auxiliaries, pronouns, conjunctions). Prose has
clause words however many names and years it mentions.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stylechange.parsing.blocks import Block, Reason
from stylechange.parsing.inline import YEAR, find_note_marks, strip_markers
from stylechange.parsing.outline import normalize_title

_HEADINGS = {
    Reason.REFERENCE: r"(?:(?:list of|selected?|primary|secondary|annotated) )?"
    r"(?:references?(?: list| cited)?|bibliography|sources|citations|further reading"
    r"|(?:works?|literature|sources) (?:cited|consulted))",
    Reason.FOOTNOTE: r"(?:foot|end ?)?notes(?: and references| to chapter \w+)?",
}
_HEADING_PATTERNS = {
    reason: re.compile(rf"(?i)[\W\d_]*(?:{words})[\W_]*") for reason, words in _HEADINGS.items()
}

_CLAUSE_WORDS = frozenset(
    """is are was were be been has have had do does did can could will would may might should must
    that which who whom it its he she they we you him her them his their our your my me us this
    these those there but not so if because than when while also however
    said as""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_]+")
_QUOTED_TITLE = re.compile(r"""(?<=[.,)] )["“‘'][^"“”]{1,200}?["”’'](?!\w)""")
_DATED = re.compile(rf"{YEAR}|\bn\.d\.|https?://|www\.|\bdoi\b|\b[Ii]bid\b|\bop\. cit|in press")
# Cues of an entry: years, initials, page ranges, volumes and publishing terms.
_ENTRY_CUES = re.compile(
    rf"{YEAR}|\b[A-Z]\.|\b[A-Z]{{1,2}}(?=[,.] )|\d[–-]+\d|\d ?\(\d|\d: ?\d|: [A-Z]|https?://|www\."
    r"|(?<=[\d)\]])\.(?= [A-Z]|$)"  # A field that ends in a date or a page.
    r"|\b(?:pp?|[Vv]ols?|no|[Ee]ds?|edn|[Tt]rans|et al|n\.d|[Ii]bid|cf|fol|cit|Proc)\."
    r"|\b(?:Press|Publish\w+|Journal|Review|Proceedings|University|Books|Retrieved|Accessed"
    r"|Available|doi|DOI|arXiv|ISBN|Print|Web)\b"
)
# An entry has several fields, such as author and title, and most end in a full stop.
_NEXT_FIELD = re.compile(r"""[\w)\]]{2}(?:[.?]["”’']?|,["”’']) \S|\d\), \d""")
_CITATION = re.compile(r"\([^()]{12,400}\)")
# What may stand before an entry or a note, and what can only stand before a note.
_LABEL = re.compile(r"\[\^?\w{1,10}\+?\d*\]:? ?|\(?\d{1,3}[.)]? |[¹²³⁰⁴-⁹*†]+ ?|\^\d+ ?")
_NOTE = re.compile(
    r"\[\^\w+\]:|\[Footnote\b|\[\d{1,3}\]:? [A-Z\"“]|[¹²³⁰⁴-⁹]+ ?\w"
    r"|(?:\d{1,3}|[*†])[.)]? ?(?:See |Cf\.|Ibid\b)"
)
_NAME = r"(?:(?:van|von|de|der|den|la|le|du|al) )*[A-ZÀ-Þ][\w'’-]+"
_DATE = rf"(?:{YEAR}|n\.d\.)[^()]{{0,20}}"
_AUTHORS = {
    "Example, A.": rf"{_NAME}(?: {_NAME})?, [A-Z]\.",
    "Example, Alma.": rf"{_NAME}(?: {_NAME})?, {_NAME}(?: {_NAME}| [A-Z]\.?)?"
    r"(?:\.|, and|, et al| \(?\d)",
    "Example AB,": rf"{_NAME}(?: {_NAME})?,? [A-Z]{{1,3}}(?:[,.]| \(?{YEAR})",
    "A. Example,": rf"(?:[A-Z]\.[ -]?){{1,3}}{_NAME}(?:,| and| et al)",
    "Anyone. 1998. ": rf"[A-Z][^.()]{{2,200}}(?:\. {YEAR}|\. \({_DATE}\))\. ",
    "the same again": r"[—–_-]{3}",
}
_AUTHOR = re.compile("|".join(_AUTHORS.values()))


def mark_references_and_notes(blocks: Sequence[Block]) -> list[Block]:
    """Return `blocks` with references and notes marked."""
    texts = [" ".join(strip_markers(block.text).split()) for block in blocks]
    reasons = dict.fromkeys(_find_endnotes(blocks, texts), Reason.FOOTNOTE)
    reasons.update(_find_entries(blocks, texts))
    return [replace(b, left_out=b.left_out or reasons.get(i)) for i, b in enumerate(blocks)]


def classify_heading(text: str) -> Reason | None:
    """Return the section type that a heading such as Works Cited introduces, or None."""
    if len(text) > 60:
        return None
    reasons = (reason for reason, words in _HEADING_PATTERNS.items() if words.fullmatch(text))
    return next(reasons, None)


def _find_entries(blocks: Sequence[Block], texts: Sequence[str]) -> Iterator[tuple[int, Reason]]:
    """Yield the index and type of each reference and note.

    An uncertain entry counts after a heading such as Works Cited, or next to a certain one.
    Unnumbered prose never counts, so a chapter may follow a list.
    """
    section, is_in_list = None, False
    for index, text in enumerate(texts):
        if blocks[index].is_heading and not _DATED.search(text):
            section = classify_heading(normalize_title(text))
            is_in_list = section is not None
        elif _is_entry(text):
            is_in_list = True
            yield index, section or Reason.REFERENCE
            if index and _may_be_entry(texts[index - 1]):
                yield index - 1, section or Reason.REFERENCE
        elif _NOTE.match(text) or (section and _LABEL.match(text)):
            yield index, section or Reason.FOOTNOTE
        elif is_in_list and (_may_be_entry(text) or (section and _is_brief(text))):
            yield index, section or Reason.REFERENCE
        else:
            is_in_list = False


def _find_endnotes(blocks: Sequence[Block], texts: Sequence[str]) -> Iterator[int]:
    """Yield the indices of trailing numbered paragraphs whose numbers occur as note marks."""
    labels_by_index = {}
    for index in reversed(range(len(blocks))):
        if label := re.match(r"\(?(\d{1,3})[.)]? ?[A-Z\"“]", texts[index]):
            labels_by_index[index] = label[1]
        elif not blocks[index].left_out and not _may_be_entry(texts[index]):
            break
    if labels_by_index:
        marks = find_note_marks(" ".join(block.text for block in blocks[: min(labels_by_index)]))
        yield from (index for index, label in labels_by_index.items() if label in marks)


def _is_entry(text: str) -> bool:
    """Return whether `text` is certainly one or more reference entries."""
    if len(text.split(maxsplit=3)) < 3 or not _DATED.search(text):
        return False
    clause_rate, is_labeled = _compute_clause_word_fraction(text), _LABEL.match(text)
    if clause_rate >= 0.3 or not (is_labeled or _NEXT_FIELD.search(text)):
        return False
    # A less distinctive prefix requires a higher cue rate.
    if _starts_with_author(text):
        return _compute_cue_rate(text) >= 0.04 + clause_rate
    if is_labeled:
        return clause_rate <= 0.05 and _compute_cue_rate(text) >= 0.12
    return clause_rate <= 0.05 and _compute_cue_rate(_CITATION.sub("", text)) >= 0.18


def _may_be_entry(text: str) -> bool:
    """Return whether `text` counts as a reference entry when adjacent to others."""
    if _starts_with_author(text):
        return _is_fragment(text) or (len(text) < 400 and bool(_DATED.search(text)))
    clause_rate = _compute_clause_word_fraction(text)
    uncited = _CITATION.sub("", text)
    is_dated = bool(_DATED.search(uncited))
    return is_dated and clause_rate < 0.2 and _compute_cue_rate(uncited) >= 0.04 + clause_rate


def _is_brief(text: str) -> bool:
    """Return whether `text` is no longer than an informal reference entry."""
    return text.count(" ") < (60 if _DATED.search(text) else 30)


def _is_fragment(text: str) -> bool:
    """Return whether `text` is short and has few clause words, like a title."""
    return text.count(" ") < 30 and _compute_clause_word_fraction(text) < 0.08


def _starts_with_author(text: str) -> bool:
    label = _LABEL.match(text)
    return bool(_AUTHOR.match(text, label.end() if label else 0))


def _compute_clause_word_fraction(text: str) -> float:
    """Return the fraction of clause words in `text`, ignoring quoted titles."""
    words = _WORD.findall(_QUOTED_TITLE.sub("", text) if len(text) < 600 else text)
    return sum(map(_CLAUSE_WORDS.__contains__, words)) / max(len(words), 1)


def _compute_cue_rate(text: str) -> float:
    """Return the number of `_ENTRY_CUES` matches per word."""
    return len(_ENTRY_CUES.findall(text)) / (text.count(" ") + 1)
