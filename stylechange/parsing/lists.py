"""Detect lists, glossaries, transcripts, epigraphs and legends from their neighboring blocks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from stylechange.parsing.blocks import Block, Reason

MIN_RUN_LENGTH = 3
MAX_ITEM_WORDS, MAX_DEFINITION_WORDS, MAX_EPIGRAPH_WORDS = 30, 50, 100

_TERM = r"[^\s:.,;?!\"“”]{1,30}(?: [^\s:.,;?!\"“”]{1,30}){0,3}"
_SPEAKER = re.compile(
    r"(?:[\[(]?\d\d?:\d\d[\d:]{0,3}[\])]? )?"
    r"([QA](?=\d{0,2}[.:] )|[A-Z][\w.'’-]{0,20}(?: [A-Z\d][\w.'’-]{0,20}){0,2}"
    r"(?=(?: [\[(][\d:]{4,8}[\])])?: ))"
)
_DEFINITION = re.compile(rf"{_TERM}(?::| [–—=]| -) \S")
_ITEM = re.compile(r"(?:[-*+•◦▪‣·\uf000-\uf8ff]|\(?(?:Q?\d{1,2}|[a-z]|[ivx]{1,4})[.)]) ")
_QUESTION_OR_ENTRY = re.compile(r"^[^\"“'‘—]*\?$|[^\d\s] ?[.…]* \d{1,3}$")
_ATTRIBUTION = r"(?:[—–―~]|-{1,3}) ?[A-Z][^?!]{2,100}"
_ATTRIBUTED = re.compile(rf"""[.?!"”’] ?{_ATTRIBUTION}(?<!\.)$""")
_LEGEND = re.compile(r"\(?[Aa][),] |(?:Notes?|Sources?)[.:] ")


def exclude_lists(blocks: Sequence[Block]) -> list[Block]:
    """Return the classified `blocks` with lists, transcripts, epigraphs and legends excluded.

    Lists that hold most of the prose are the body, as in an essay of numbered points.
    """
    # A page break does not end a list.
    indices = [i for i, block in enumerate(blocks) if block.left_out is not Reason.HEADER_FOOTER]
    visible = [blocks[index] for index in indices]
    reasons = dict.fromkeys(_find_epigraphs(visible), Reason.QUOTATION)
    reasons |= dict.fromkeys(_find_legends(visible), Reason.CAPTION)
    listed = {*_find_utterances(visible), *_find_items(visible)}
    listed_length = sum(len(visible[index].prose) for index in listed)
    if listed_length < 0.7 * sum(len(block.prose) for block in visible):
        reasons |= dict.fromkeys(listed, Reason.LIST)
    marked = list(blocks)
    for index, reason in reasons.items():
        if visible[index].left_out in (None, Reason.SHORT):
            marked[indices[index]] = visible[index].exclude(reason)
    return marked


def _find_utterances(blocks: Sequence[Block]) -> Iterator[int]:
    """Yield the indices of a transcript: blocks with a recurring speaker, and short gaps in it."""
    speakers = {i: m[1] for i, block in enumerate(blocks) if (m := _SPEAKER.match(block.text))}
    counts = Counter(speakers.values())
    utterances = [index for index, speaker in speakers.items() if counts[speaker] >= 2]
    run: list[int] = []
    for index in [*utterances, len(blocks) + MIN_RUN_LENGTH]:
        if run and index - run[-1] > MIN_RUN_LENGTH:
            if len(run) > MIN_RUN_LENGTH and len({speakers[member] for member in run}) > 1:
                yield from range(run[0], run[-1] + 1)
            run = []
        run.append(index)


def _find_items(blocks: Sequence[Block]) -> Iterator[int]:
    """Yield the indices of each run of short items, questions, definitions or contents entries."""

    def is_item(index: int) -> bool:
        text, word_count = blocks[index].text, blocks[index].text.count(" ") + 1
        if blocks[index].level or word_count > MAX_DEFINITION_WORDS:
            return False
        is_short = word_count <= MAX_ITEM_WORDS and len(text) < 400
        is_marked = is_short and (_ITEM.match(text) or _QUESTION_OR_ENTRY.search(text))
        return bool(is_marked or _DEFINITION.match(text))

    for is_list, group in groupby(range(len(blocks)), is_item):
        if is_list and len(run := list(group)) >= MIN_RUN_LENGTH:
            yield from run


def _find_epigraphs(blocks: Sequence[Block]) -> Iterator[int]:
    """Yield the indices of short attributed paragraphs that open the document or a section."""
    for index, block in enumerate(blocks):
        is_opening = index == 0 or blocks[index - 1].is_heading
        if not is_opening or block.text.count(" ") > MAX_EPIGRAPH_WORDS:
            continue
        following = blocks[index + 1].text if index + 1 < len(blocks) else ""
        is_quoted = block.text.startswith(tuple("\"“‘'")) and block.text.endswith(tuple("\"”’'"))
        is_name = following.istitle() and following.count(" ") < 8
        if re.fullmatch(_ATTRIBUTION, following) and not block.text.startswith(following[0]):
            yield from (index, index + 1)
        elif _ATTRIBUTED.search(block.text[-120:]) or (is_quoted and is_name):
            yield index


def _find_legends(blocks: Sequence[Block]) -> Iterator[int]:
    """Yield the indices of the panel descriptions and notes that follow a caption or table."""
    for index in range(1, len(blocks)):
        is_after_figure = blocks[index - 1].left_out in (Reason.CAPTION, Reason.TABLE)
        if is_after_figure and _LEGEND.match(blocks[index].text):
            yield index
