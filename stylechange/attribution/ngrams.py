"""Tokenization, and n-gram counts per chunk.

Three n-grams start at each token: the unigram, the bigram, and the bigram with its content words
masked, so that "was walking" and "was reading" are one feature. Case and punctuation are kept.
A language with no list of suffixes adds two character n-grams, the ends of each content word.
Each n-gram is an integer made of its tokens' CRC-32 hashes, which lets NumPy do the counting.

Every text is split into chunks of one length. The expected square root of a rate depends on the
length that it was counted in, so only equal chunks make short and long texts comparable.
"""

import math
import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise, product
from typing import Self
from unicodedata import category

import numpy as np
from scipy.sparse import csr_array

from stylechange.features.normalization import normalize_typography
from stylechange.features.word_lists import load_word_list

CHUNK_TOKENS = 300
UNIGRAM, BIGRAM, MASKED_BIGRAM = range(3)  # The first columns of `TokenizedText.ngrams`.
PREFIX_LENGTH, SUFFIX_LENGTH = 4, 3
ENGLISH_SUFFIXES = ("ing", "ed", "ly", "ion", "s", "al", "ment", "ity", "ive")
# `\w` omits combining marks, which are the vowels of Indic scripts, Hebrew and Arabic.
_COMBINING_MARKS = "".join(c for c in map(chr, range(0x300, 0x1100)) if category(c)[0] == "M")
_TOKEN = re.compile(rf"[^\W\d_]+(?:[{_COMBINING_MARKS}]+[^\W\d_]*)*(?:'[a-z]+)?|\d+|\S")
_ASCII_WORD = re.compile(r"[A-Za-z]+[,.;:?!]?")
_ISOLATED_HYPHEN = re.compile(r"(?<!\S)-(?!\S)")


@lru_cache(maxsize=2**17)
def _tokenize_word(word: str) -> tuple[str, ...]:
    """Normalize and split `word`. Caching by word is faster than normalizing whole texts."""
    if not _ASCII_WORD.fullmatch(word):
        word = _ISOLATED_HYPHEN.sub("—", normalize_typography(word))
    return tuple(_TOKEN.findall(word))


def tokenize_paragraph(paragraph: str) -> list[str]:
    """Split `paragraph` into words, numbers and punctuation marks, with normalized typography."""
    return list(chain.from_iterable(map(_tokenize_word, paragraph.split())))


class TokenMasker:
    """Masks the words that are not among a language's lowercase `function_words`."""

    def __init__(self, function_words: Iterable[str], suffixes: Sequence[str] = ()) -> None:
        self.function_words, self.suffixes = frozenset(function_words), suffixes

    def mask_token(self, token: str) -> str:
        """Replace a content word or number by its shape or suffix; keep other tokens."""
        is_contraction = "'" in token and not token.endswith("'s")
        if token.lower() in self.function_words or is_contraction or not token[0].isalnum():
            return token
        if token[0].isdigit():
            return "<number>"
        if token[0].isupper():
            return "<Name>"
        return next((f"<-{end}>" for end in self.suffixes if token.endswith(end)), "<word>")


ENGLISH_MASKER = TokenMasker(map(str.lower, load_word_list("function_words")), ENGLISH_SUFFIXES)


@lru_cache(maxsize=2)
def _build_token_hasher(masker: TokenMasker) -> Callable[[str], bytes]:
    """Return a memoized function that packs the CRC-32s of a token, its mask and any affixes."""

    @lru_cache(maxsize=2**17)
    def hash_token(token: str) -> bytes:
        mask = masker.mask_token(token)
        keys = [token, f"mask {mask}"]
        if not masker.suffixes:
            word = "" if mask == token else token
            keys += [f"prefix {word[:PREFIX_LENGTH].lower()}", f"suffix {word[-SUFFIX_LENGTH:]}"]
        return array("I", [zlib.crc32(key.encode(errors="replace")) for key in keys]).tobytes()

    return hash_token


@dataclass(frozen=True, eq=False)
class TokenizedText:
    """A text as tokens and hashed n-grams. Its `len` is the number of n-gram positions.

    Attributes:
        tokens: Its words, numbers and punctuation marks.
        paragraph_ends: The token offset at which each paragraph ends.
        name: Its label in results.
        masker: The masker of its language.
    """

    tokens: list[str]
    paragraph_ends: np.ndarray
    name: str = ""
    masker: TokenMasker = ENGLISH_MASKER

    @classmethod
    def from_paragraphs(
        cls, paragraphs: Iterable[str], name: str = "", masker: TokenMasker = ENGLISH_MASKER
    ) -> Self:
        """Tokenize `paragraphs`."""
        by_paragraph = [tokenize_paragraph(paragraph) for paragraph in paragraphs]
        paragraph_ends = np.cumsum(list(map(len, by_paragraph)))
        return cls(list(chain.from_iterable(by_paragraph)), paragraph_ends, name, masker)

    def replace_tokens(self, tokens: list[str]) -> Self:
        """Return a text with the same name and masker, and `tokens` as its one paragraph."""
        return replace(self, tokens=tokens, paragraph_ends=np.array([len(tokens)]))

    @cached_property
    def ngrams(self) -> np.ndarray:
        """The hashes of the n-grams at each position, shape (token_count - 1, 3 or 5)."""
        hashes = b"".join(map(_build_token_hasher(self.masker), self.tokens))
        columns = np.frombuffer(hashes, np.uint32).reshape(-1, 2 if self.masker.suffixes else 4)
        plain, masks, *affixes = columns.T.astype(np.uint64)
        bigrams = [unigrams[:-1] << 32 | unigrams[1:] for unigrams in (plain, masks)]
        return np.column_stack([plain[:-1], *bigrams, *(affix[:-1] for affix in affixes)])

    def __len__(self) -> int:
        return max(len(self.tokens) - 1, 0)


def select_frequent_ngrams(texts: Sequence[TokenizedText], max_count: int) -> np.ndarray:
    """Return up to `max_count` of the most frequent n-grams that occur twice or more in `texts`."""
    ngrams, counts = np.unique(np.concatenate([text.ngrams for text in texts]), return_counts=True)
    return ngrams[np.argsort(-counts, kind="stable")[: min(max_count, (counts > 1).sum())]]


def count_chunks(token_count: int) -> int:
    """Return the number of equal chunks whose length is nearest to `CHUNK_TOKENS`."""
    return max(round(token_count / CHUNK_TOKENS), 1)


def compute_root_rates(counts: csr_array, text: TokenizedText) -> csr_array:
    """Return the square roots of the chunk `counts` of `text`, rescaled to `CHUNK_TOKENS`."""
    roots = np.sqrt(counts.data * np.float32(CHUNK_TOKENS * counts.shape[0] / len(text)))
    return csr_array((roots, counts.indices, counts.indptr), shape=counts.shape)


def average_rows(chunks: csr_array) -> np.ndarray:
    """Return the mean row of `chunks`, several times faster than `csr_array.mean`."""
    return np.bincount(chunks.indices, chunks.data, chunks.shape[1]) / chunks.shape[0]


class Vocabulary:
    """A mapping from distinct `ngrams` to the columns of a count matrix."""

    def __init__(self, ngrams: np.ndarray) -> None:
        self.ngrams = ngrams
        self._order = np.argsort(ngrams)
        self._sorted = ngrams[self._order]
        self._encoded: dict[TokenizedText, np.ndarray] = {}
        self._counts: dict[TokenizedText, csr_array] = {}

    def find_columns(self, ngrams: np.ndarray) -> np.ndarray:
        """Return the column of each of `ngrams`, or -1 if it is out of vocabulary."""
        nearest = np.searchsorted(self._sorted, ngrams).clip(max=len(self.ngrams) - 1)
        return np.where(self._sorted[nearest] == ngrams, self._order[nearest], -1)

    def encode_text(self, text: TokenizedText) -> np.ndarray:
        """Return the column of each entry of `text.ngrams`, or -1. The result is cached."""
        if text not in self._encoded:
            distinct, inverse = np.unique(text.ngrams, return_inverse=True)
            self._encoded[text] = self.find_columns(distinct).astype(np.int32)[inverse]
        return self._encoded[text]

    def count_ngrams(self, text: TokenizedText) -> csr_array:
        """Count in equal chunks; shape (chunk_count, ngram_count). The result is cached."""
        if text not in self._counts:
            columns, chunk_count = self.encode_text(text).ravel(), count_chunks(len(text))
            rows = (np.arange(len(text)) * chunk_count // len(text)).repeat(text.ngrams.shape[1])
            shape, is_known = (chunk_count, len(self.ngrams)), columns >= 0
            ones = np.ones(is_known.sum(), np.float32)
            self._counts[text] = csr_array((ones, (rows[is_known], columns[is_known])), shape=shape)
        return self._counts[text]

    def vectorize_span(self, text: TokenizedText, start: int, stop: int) -> np.ndarray:
        """Return the mean root rates of the chunks of tokens `start:stop`, shape (ngram_count,)."""
        columns, chunk_count = self.encode_text(text)[start:stop] + 1, count_chunks(stop - start)
        edges = [math.ceil(index * len(columns) / chunk_count) for index in range(chunk_count + 1)]
        roots = np.zeros(len(self.ngrams) + 1, np.float32)  # Entry 0 is out of vocabulary.
        for first, last in pairwise(edges):
            counts = np.bincount(columns[first:last].ravel(), minlength=len(roots))
            roots += np.sqrt(counts.astype(np.float32))
        return roots[1:] * math.sqrt(CHUNK_TOKENS / (chunk_count * len(columns)))

    def find_spellings(self, texts: Sequence[TokenizedText]) -> dict[int, str]:
        """Map the column of each unigram and bigram in `texts` to its string."""
        spellings, has_spelling = {}, np.zeros(len(self.ngrams), bool)
        for text, (ngram_type, length) in product(texts, [(UNIGRAM, 1), (BIGRAM, 2)]):
            distinct, offsets = np.unique(text.ngrams[:, ngram_type], return_index=True)
            columns = self.find_columns(distinct)
            is_new = (columns >= 0) & ~has_spelling[columns]
            has_spelling[columns[is_new]] = True
            for column, offset in zip(columns[is_new].tolist(), offsets[is_new].tolist()):
                spellings[column] = " ".join(text.tokens[offset : offset + length])
        return spellings
