"""Mapping a model's passages, which index the prose, to the blocks and characters of a document."""

import re
from dataclasses import replace
lazy from difflib import SequenceMatcher

from stylechange.core.documents import compute_changes
from stylechange.core.predictions import Passage, Segmentation
from stylechange.parsing.blocks import Block, ParsedDocument
from stylechange.parsing.outline import find_headings

_TOKEN = re.compile(r"\w+|\S")


def locate_passages(parsed: ParsedDocument, segmentation: Segmentation) -> list[Passage]:
    """Return the passages of `segmentation`, indexed by block, with their text and origin."""
    blocks = parsed.blocks
    block_starts = [*parsed.starts, len(blocks)]
    prose_indices = [index for index, block in enumerate(blocks) if block.is_evidence]
    first_indices = [prose_indices[passage.start] for passage in segmentation.passages]
    headings = find_headings(blocks, first_indices)
    passages = []
    for passage, index, heading in zip(_derive_flags(segmentation), first_indices, headings):
        if passage.start_offset is None or passage.stop_offset is None:
            start, stop = block_starts[passage.start], block_starts[passage.stop]
            text = "\n\n".join(block.text for block in blocks[start:stop])
        else:
            start, stop = index, index + 1
            first, last = align_offsets(blocks[index], passage.start_offset, passage.stop_offset)
            passage = replace(passage, start_offset=first, stop_offset=last)
            text = blocks[index].text[first:last]
        file, page, _ = blocks[index].origin
        located = replace(passage, start=start, stop=stop, text=text)
        passages.append(replace(located, file=file, page=page, heading=heading))
    return passages


def align_offsets(block: Block, start: int, stop: int) -> tuple[int, int]:
    """Map `block.prose[start:stop]` to offsets in `block.text`, by aligning their tokens.

    The prose lacks the text's citations and markup. If no token aligns, the span is the whole text.
    """
    if block.prose == block.text:
        return start, stop
    source, target = (list(_TOKEN.finditer(text)) for text in (block.prose, block.text))
    matcher = SequenceMatcher(None, [token[0] for token in source], [token[0] for token in target])
    aligned = [
        target[target_index + step]
        for source_index, target_index, size in matcher.get_matching_blocks()
        for step in range(size)
        if start <= source[source_index + step].start() < stop
    ]
    return (aligned[0].start(), aligned[-1].end()) if aligned else (0, len(block.text))


def _derive_flags(segmentation: Segmentation) -> list[Passage]:
    """Return the passages. If the model flags none, flag those that its changes delimit."""
    changes = compute_changes(segmentation.authors)
    if not any(changes) or any(passage.flagged for passage in segmentation.passages):
        return segmentation.passages
    is_boundary = [1, *changes, 1]
    return [
        replace(passage, flagged=bool(is_boundary[passage.start] and is_boundary[passage.stop]))
        for passage in segmentation.passages
    ]
