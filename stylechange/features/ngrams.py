"""Hashed n-gram counts in seven feature spaces.

The choice of symbol determines whether n-grams capture topic or style, so each paragraph is encoded
as several symbol sequences. The hashing trick maps each n-gram to a column, so a saved model holds
no training text and there is no out-of-vocabulary handling. Saved models depend on the hash.
"""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stylechange.features.word_lists import load_word_list

# For each space of n-grams: the symbols that it reads, and its values of n.
NGRAM_SPACES = {
    "character pairs": ("characters", (1, 2)),
    "character fours": ("characters", (4,)),
    "shapes": ("shapes", (2, 3, 5)),
    "words": ("words", (1,)),
    "phrases": ("words", (2, 3)),
    "masked tokens": ("masked tokens", (1, 2)),
    "stems": ("stems", (1,)),
}
Spaces = dict[str, sparse.csr_array]

HASH_BITS = 18
COLUMN_COUNT = 2**HASH_BITS
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing: 2⁶⁴ over the golden ratio.
_PARAGRAPH_BATCH_SIZE = (
    2048  # Paragraphs per batch. The flat (row, column) index must fit in 31 bits.
)

# A word with its contraction, a punctuation mark, or irregular whitespace.
TOKEN_PATTERN = re.compile(r"\w+(?:['’]\w+)?|[^\w\s]|\s\s+| $")
_FUNCTION_WORDS = frozenset(word.lower() for word in load_word_list("function_words"))
_SUFFIXES = ("ing", "ed", "ly", "s")
_STEM_LENGTH = 5


def compute_word_shape(text: str) -> str:
    """Map each lowercase run to `a`, a capital to `A`, several to `AA`, and a digit run to `0`."""
    text = re.sub("[a-z]+", "a", text)
    text = re.sub("[A-Z]", "A", text)
    text = re.sub("AA+", "AA", text)
    return re.sub(r"\d+", "0", text)


class TokenForms(NamedTuple):
    """Three representations of a token.

    Attributes:
        word: The lowercased token.
        masked: A function word unchanged, or any other token's shape and suffix (syntax).
        stem: The prefix of a content word, or empty for any other token (topic).
    """

    word: str
    masked: str
    stem: str


def compute_token_forms(token: str) -> TokenForms:
    """Compute the lowercased, masked and stemmed forms of `token`."""
    word = token.lower()
    if word in _FUNCTION_WORDS or "'" in word or "’" in word:
        return TokenForms(word, masked=token, stem="")
    suffix = next((suffix for suffix in _SUFFIXES if word.endswith(suffix)), "")
    stem = word[:_STEM_LENGTH] if word[0].isalnum() else ""
    return TokenForms(word, compute_word_shape(token) + suffix, stem)


class _Symbols(NamedTuple):
    """Concatenated symbols: each one's code and paragraph index, both shape (symbol_count,)."""

    codes: np.ndarray
    rows: np.ndarray


def _build_row_indices(sequences: Sequence[Sequence[str]]) -> np.ndarray:
    lengths = [len(sequence) for sequence in sequences]
    return np.repeat(np.arange(len(sequences), dtype=np.int32), lengths)


def _encode_characters(texts: Sequence[str]) -> _Symbols:
    """Encode `texts` as code points, each text between a start and an end marker."""
    marked = [f"\2{text}\3" for text in texts]
    code_points = np.frombuffer("".join(marked).encode("utf-32-le"), "<u4")
    return _Symbols(code_points, _build_row_indices(marked))


@lru_cache(maxsize=2**17)
def _hash_token_forms(token: str) -> tuple[int, ...]:
    return tuple(zlib.crc32(form.encode()) for form in compute_token_forms(token))


def _encode_paragraphs(paragraphs: Sequence[str]) -> dict[str, _Symbols]:
    """Encode `paragraphs` as each symbol sequence that `NGRAM_SPACES` names."""
    tokens = [TOKEN_PATTERN.findall(paragraph) for paragraph in paragraphs]
    token_hashes = [_hash_token_forms(token) for paragraph in tokens for token in paragraph]
    words, masked, stems = np.array(token_hashes, np.uint32).reshape(-1, len(TokenForms._fields)).T
    rows = _build_row_indices(tokens)
    has_stem = stems > 0  # The checksum of an empty string is 0.
    return {
        "characters": _encode_characters(paragraphs),
        "shapes": _encode_characters([compute_word_shape(paragraph) for paragraph in paragraphs]),
        "words": _Symbols(words, rows),
        "masked tokens": _Symbols(masked, rows),
        "stems": _Symbols(stems[has_stem], rows[has_stem]),
    }


def _count_hashed_ngrams(
    symbols: _Symbols, orders: Sequence[int], row_count: int
) -> sparse.csr_array:
    """Count the n-grams with n in `orders`, shape (row_count, COLUMN_COUNT).

    An n-gram's hash is computed from that of its first n - 1 symbols, vectorized over positions.
    The top `HASH_BITS` bits are its column index.
    """
    hashes = np.zeros(len(symbols.codes), np.uint64)
    cells = []
    for n in range(1, max(orders) + 1):
        last_codes = symbols.codes[n - 1 :].astype(np.uint64)
        hashes = (hashes[: len(last_codes)] ^ (last_codes + 1)) * _MULTIPLIER
        if n in orders:
            rows = symbols.rows[: len(hashes)]
            columns = (hashes >> (64 - HASH_BITS)).astype(np.int32)
            within_one_paragraph = rows == symbols.rows[n - 1 :]
            cells.append((rows * COLUMN_COUNT + columns)[within_one_paragraph])
    unique_cells, counts = np.unique(np.concatenate(cells), return_counts=True)
    coordinates = np.divmod(unique_cells, COLUMN_COUNT)
    return sparse.csr_array((counts.astype(np.float32), coordinates), (row_count, COLUMN_COUNT))


def count_ngrams(paragraphs: Sequence[str]) -> Spaces:
    """Count the n-grams of each paragraph.

    Args:
        paragraphs: At least one text.

    Returns:
        For each of `NGRAM_SPACES`, a sparse matrix, shape (paragraph_count, COLUMN_COUNT).
    """
    blocks: dict[str, list[sparse.csr_array]] = {space: [] for space in NGRAM_SPACES}
    for start in range(0, len(paragraphs), _PARAGRAPH_BATCH_SIZE):
        block = paragraphs[start : start + _PARAGRAPH_BATCH_SIZE]
        symbols = _encode_paragraphs(block)
        for space, (encoding, orders) in NGRAM_SPACES.items():
            blocks[space].append(_count_hashed_ngrams(symbols[encoding], orders, len(block)))
    return {space: sparse.vstack(blocks[space], "csr") for space in NGRAM_SPACES}
