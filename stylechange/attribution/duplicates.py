"""Deduplication of passages, by shingling (Broder, 1997).

A repeated text looks like an author who never varies, and makes the topic words of that text look
like style. So each passage counts once per author, and not at all if a questioned document has it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stylechange.attribution.ngrams import UNIGRAM, TokenizedText
from stylechange.utils.errors import InputError

type KnownTexts = Mapping[str, Sequence[TokenizedText]]
SHINGLE_TOKENS = 8
MAX_SHINGLE_GAP = 25  # Repeated shingles this close are one passage, so an edit does not end it.
MIN_PASSAGE_TOKENS = 30  # A shorter repetition is a stock phrase, which is evidence of style.
_HASH_MULTIPLIERS = np.cumprod(np.full(SHINGLE_TOKENS, 0x9E3779B97F4A7C15, np.uint64))


def hash_shingles(text: TokenizedText) -> np.ndarray:
    """Return a polynomial hash of each run of `SHINGLE_TOKENS` tokens in `text`."""
    return sliding_window_view(text.ngrams[:, UNIGRAM], SHINGLE_TOKENS) @ _HASH_MULTIPLIERS


def mark_passages(is_repeated: np.ndarray) -> np.ndarray:
    """Convert a mask of repeated shingles to a mask of the tokens in repeated passages."""
    mask, starts = np.zeros(len(is_repeated) + SHINGLE_TOKENS, bool), np.flatnonzero(is_repeated)
    for run in np.split(starts, np.flatnonzero(np.diff(starts) > MAX_SHINGLE_GAP) + 1):
        if len(run) and run[-1] + SHINGLE_TOKENS - run[0] >= MIN_PASSAGE_TOKENS:
            mask[run[0] : run[-1] + SHINGLE_TOKENS] = True
    mask[-1] = mask[-2]  # The last token is in no shingle.
    return mask


def find_repeated_passages(texts: Sequence[TokenizedText]) -> tuple[list[int], list[np.ndarray]]:
    """Find the passages that repeat an earlier one, in the same text or in one before it.

    Returns:
        For each text, the index of its original, which is an earlier text if most of it comes from
        there and otherwise its own; and for each text, a mask of the repeated tokens.
    """
    shingles = list(map(hash_shingles, texts))
    text_indices = np.repeat(range(len(texts)), list(map(len, shingles)))
    _, first, inverse = np.unique(np.concatenate(shingles), return_index=True, return_inverse=True)
    originals, masks, start = list[int](), [], 0
    for index, count in enumerate(map(len, shingles)):
        sources = first[inverse[start : start + count]]
        masks.append(mark_passages(sources < np.arange(start, start + count)))
        is_version = mark_passages(sources < start).mean() > 1 / 2
        source = np.bincount(text_indices[sources[sources < start]]).argmax() if is_version else 0
        originals.append(originals[source] if is_version else index)
        start += count
    return originals, masks


def deduplicate_texts(texts: Sequence[TokenizedText]) -> list[TokenizedText]:
    """Keep each passage of one author's `texts` once, merging drafts into the longest version."""
    order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
    originals, masks = find_repeated_passages([texts[index] for index in order])
    tokens: dict[int, list[str]] = {}
    for index, original, mask in zip(order, originals, masks):
        tokens.setdefault(order[original], []).extend(compress(texts[index].tokens, ~mask))
    return [_update_tokens(texts[index], tokens[index]) for index in sorted(tokens)]


def _update_tokens(text: TokenizedText, tokens: list[str]) -> TokenizedText:
    """Return `text` with `tokens`, keeping its cached n-grams if they are unchanged."""
    return text if tokens == text.tokens else text.replace_tokens(tokens)


def _search_sorted(haystack: np.ndarray, needles: np.ndarray) -> np.ndarray:
    """Return the index of each of `needles` in the sorted `haystack`, or -1."""
    indices = np.searchsorted(haystack, needles).clip(max=len(haystack) - 1)
    return np.where(haystack[indices] == needles, indices, -1)


def remove_duplicates(
    known: KnownTexts, documents: Sequence[TokenizedText]
) -> tuple[dict[str, list[TokenizedText]], list[dict[str, float]]]:
    """Remove from `known` its repeated passages, and those that occur in `documents`.

    Returns:
        The remaining texts of each author who has any; and for each document, the fraction of it
        that was among each author's known texts, for the authors with any.

    Raises:
        InputError: No known text remains.
    """
    document_shingles = list(map(hash_shingles, documents))
    questioned = np.sort(np.concatenate(document_shingles))
    remaining: dict[str, list[TokenizedText]] = {}
    removed, removed_authors = [], []
    for author_index, (name, texts) in enumerate(known.items()):
        for text in deduplicate_texts(texts):
            if len(text) < MIN_PASSAGE_TOKENS:
                continue
            shingles = hash_shingles(text)
            mask = mark_passages(_search_sorted(questioned, shingles) >= 0)
            if mask.any():
                removed.append(shingles[mask[: len(shingles)]])
                removed_authors.append(np.full(len(removed[-1]), author_index))
                text = text.replace_tokens(list(compress(text.tokens, ~mask)))
            if len(text) >= MIN_PASSAGE_TOKENS:
                remaining.setdefault(name, []).append(text)
    if not remaining:
        raise InputError("every known text is also a questioned document; expected other texts")
    if not removed:
        return remaining, [{} for _ in documents]
    haystack, first = np.unique(np.concatenate(removed), return_index=True)
    authors, names, overlaps = np.concatenate(removed_authors)[first], list(known), []
    for shingles in document_shingles:
        indices = _search_sorted(haystack, shingles)
        sources = np.where(indices >= 0, authors[indices], -1)
        candidates = [i for i, _ in Counter(sources[sources >= 0].tolist()).most_common()]
        fractions = {names[i]: float(mark_passages(sources == i).mean()) for i in candidates}
        overlaps.append({name: fraction for name, fraction in fractions.items() if fraction})
    return remaining, overlaps
