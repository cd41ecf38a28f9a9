"""Classify blocks as the author's prose or not, and check that there is enough prose."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean

from stylechange.parsing.blocks import Block, Reason, Status
from stylechange.parsing.body import is_peripheral_title
from stylechange.parsing.homoglyphs import count_disguised_words
from stylechange.parsing.inline import extract_prose, remove_annotations, strip_markers
from stylechange.parsing.outline import is_division_title, normalize_title
from stylechange.parsing.references import classify_heading, mark_references_and_notes
from stylechange.parsing.sentences import ends_sentence, split_into_chunks

MIN_WORDS = 50  # Per document.
MIN_PARAGRAPH_WORDS = 8
MIN_REPEAT_WORDS = 15  # A shorter paragraph may recur by chance.
MAX_UNREAD_FRACTION = 0.15  # Of the body's sentences. More than this gets a note.
# A longer paragraph is split. The second limit applies to a document of one or two paragraphs.
MAX_PARAGRAPH_WORDS, MAX_UNSEGMENTED_WORDS = 600, 150

_STOP_WORDS = frozenset(
    """the and to of that it with this be are not have has had from by at they you we he she his her
    their them its our your my but or if which what who when where how why there were been would
    could should can will did does more than then some any all one about into out up just only very
    because these those each other such for on as like get know think him said after before over
    through between while both many most much""".split()  # noqa: SIM905
)
_ENGLISH_SUFFIX = re.compile(r"[a-z]{3}(?:ing|ly|ed|ies|ity|ness)$")
_WORD = re.compile(r"[^\W\d_]+")
_UNREAD_REASONS = {Reason.QUOTATION, Reason.HIDDEN, Reason.TABLE, Reason.CODE, Reason.NOT_PROSE}
_PREFIXES = {
    Reason.QUOTATION: re.compile(r"> "),
    Reason.TABLE: re.compile(r"\|"),
    Reason.CODE: re.compile("```"),
    Reason.CAPTION: re.compile(
        r"(?i:(?:Supplement\w+ )?(?:Figure|Fig\.?|Table|Plate|Exhibit|Listing|Chart))"
        r"(?:(?: ?[A-Z]?\.?\d{1,3}(?:[.-]\d{1,3}){0,3}[a-z]?)"
        r"(?:[.:] | ?[–—|] ?| - | (?=[A-Z][a-z ]))|: )"
        r"|\[Illustration\b"
    ),
}


def classify_blocks(blocks: Sequence[Block], english_only: bool, split: bool) -> list[Block]:
    """Return `blocks`, each with its prose or its exclusion reason.

    Args:
        blocks: The paragraphs of a document.
        english_only: Whether prose in another language is excluded.
        split: Whether an over-long paragraph is split into chunks.
    """
    blocks = mark_references_and_notes([_mark_heading(block) for block in blocks])
    classified = [_classify_block(block, english_only) for block in blocks]
    is_unsegmented = sum(block.is_evidence for block in classified) <= 2
    limit = MAX_UNSEGMENTED_WORDS if is_unsegmented else MAX_PARAGRAPH_WORDS
    output: list[Block] = []
    for block, whole in zip(blocks, classified):
        if split and len(whole.prose.split()) > limit:
            chunks = (Block(text, origin=block.origin) for text in split_into_chunks(block.text))
            output += (_classify_block(chunk, english_only) for chunk in chunks)
        else:
            output.append(whole)
    return output


def exclude_repeats(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield `blocks`, excluding each paragraph that has the same words as an earlier one."""
    previous_texts = set()
    for block in blocks:
        words = tuple(re.findall(r"\w+", block.prose.lower()))
        is_repeat = len(words) >= MIN_REPEAT_WORDS and words in previous_texts
        yield block.exclude(Reason.REPEAT) if is_repeat else block
        previous_texts.add(words)


def compute_status(blocks: Sequence[Block], english_only: bool = True) -> Status:
    """Return "ok" if the classified `blocks` hold enough prose, else the cause."""
    prose = [block.prose for block in blocks if block.is_evidence]
    uncertain = (Reason.HEADING, Reason.SHORT, Reason.NOT_PROSE)
    others = [block.text for block in blocks if block.left_out in uncertain]
    text = " ".join([*prose, *filter(_is_running_text, others)])
    if len(text) >= 100 and sum(map(len, prose)) < 0.6 * len(text):
        is_foreign = _compute_stop_word_fraction(_WORD.findall(text.lower())) < 0.15
        if is_foreign and (english_only or text.count(" ") < len(text) / 15):
            return "not_english"
    word_count = sum(len(paragraph.split()) for paragraph in prose)
    return "ok" if len(prose) > 1 and word_count >= MIN_WORDS else "too_short"


def describe_anomalies(blocks: Sequence[Block]) -> Iterator[str]:
    """Yield a note if much of the body's prose is unread, and one if words have homoglyphs."""
    unread: Counter[Reason] = Counter()
    for block in blocks:
        if block.left_out in _UNREAD_REASONS and _is_running_text(block.text):
            unread[block.left_out] += len(block.text.split()) * ends_sentence(block.text)
    read_count = sum(len(block.prose.split()) for block in blocks)
    min_count = max(MIN_WORDS, MAX_UNREAD_FRACTION * (read_count + unread.total()))
    if read_count >= MIN_WORDS and unread.total() >= min_count:
        reasons = ", ".join(reason for reason, count in unread.most_common() if count)
        yield f"{unread.total():,} words of prose were not read, as {reasons}. Check them by eye."
    if count := sum(count_disguised_words(block.text) for block in blocks):
        yield f"{count:,} words have look-alike letters, which were read as the Latin ones."


def _mark_heading(block: Block) -> Block:
    """Mark `block` as a heading if it is a known title, or is short and has no full stop."""
    if block.left_out:
        return block
    text = strip_markers(remove_annotations(block.text)).strip()
    title = normalize_title(text) if len(text) <= 200 else ""
    if not (words := _WORD.findall(title)):
        return replace(block, level=0)
    capitalized_fraction = sum(word[0].isupper() for word in words) / len(words)
    is_unpunctuated = title[-1].isalnum() and not ends_sentence(text)
    is_title = is_unpunctuated and len(words) < (25 if capitalized_fraction > 0.4 else 13)
    is_known = classify_heading(title) or is_peripheral_title(title) or is_division_title(title)
    hashes = re.match("#{1,6}(?= )", text)
    if is_title or is_known or hashes or (block.level and len(words) < 13):
        return replace(
            block, left_out=Reason.HEADING, level=len(hashes[0]) if hashes else block.level
        )
    return replace(block, level=0)


def _classify_block(block: Block, english_only: bool) -> Block:
    prose = "" if block.left_out else extract_prose(block.text)
    reason = block.left_out or _find_exclusion_reason(block.text, prose, english_only)
    return Block(
        strip_markers(block.text), "" if reason else prose, reason, block.level, block.origin
    )


def _find_exclusion_reason(text: str, prose: str, english_only: bool) -> Reason | None:
    """Return the exclusion reason of a block with this `text` and `prose`, or None."""
    for reason, prefix in _PREFIXES.items():
        if prefix.match(text):
            return reason
    words = _WORD.findall(prose.lower())
    if min(len(words), len(prose.split())) < MIN_PARAGRAPH_WORDS:
        return Reason.SHORT if prose else Reason.INLINE
    symbol_rate = sum(map(prose.count, [*"{}=|<>\\", "()"])) / len(words)
    if symbol_rate >= (0.25 if ends_sentence(prose) else 0.08):
        return Reason.CODE
    letter_count, min_count = sum(map(len, words)), 0.6 * (len(prose) - prose.count(" "))
    if english_only:
        return None if letter_count > min_count and _is_english(words) else Reason.NOT_PROSE
    if letter_count <= min_count:  # Indic scripts write vowels as combining marks.
        letter_count += sum(unicodedata.category(character)[0] == "M" for character in prose)
    return None if letter_count > min_count else Reason.NOT_PROSE


def _is_english(words: Sequence[str]) -> bool:
    """Return whether `words` have enough English stop words or, failing that, suffixes."""
    fraction = _compute_stop_word_fraction(words)
    suffixes = (bool(_ENGLISH_SUFFIX.search(word)) for word in words)
    return fraction >= 0.08 or fraction + mean(suffixes) >= 0.15


def _is_running_text(text: str) -> bool:
    """Return whether `text` is mostly letters, in any script, and has more than 20."""
    return sum(map(len, _WORD.findall(text))) > max(0.65 * len(text), 20)


def _compute_stop_word_fraction(words: Sequence[str]) -> float:
    return sum(map(_STOP_WORDS.__contains__, words)) / max(len(words), 1)
