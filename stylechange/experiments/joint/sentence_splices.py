"""Sentence-level documents, spliced from texts with known authors.

Their lengths and their rates of change are sampled independently, from a dozen sentences with
several changes to hundreds with one. A *join* is a boundary between two excerpts. Joins within one
author's work are labelled as no change, and control for a model that only detects the splicing.
"""

import math
import random
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise
from pathlib import Path

import pandas as pd

from stylechange.core.documents import Document, build_labels, renumber_authors
from stylechange.features.normalization import normalize_typography
from stylechange.features.tokenization import PUNKT
from stylechange.utils.errors import InputError

# The ranges of a document's sentence count, and of its mean segment length. Both are log-uniform.
SHAPES = {"short": ((10, 60), (4, 20)), "long": ((100, 600), (10, 150))}
JOIN_KINDS = ("other author", "same author", "same text")
MIN_SENTENCES = 20  # Shorter texts are not used.
WHOLE_PARAGRAPH_PROBABILITY = 0.75  # In the other documents, excerpts ignore paragraph breaks.

_OPENING_QUOTE = re.compile(r"""(?<![^\s(—-])["“‘'](?=\w)|“ ?""")
_CLOSING_QUOTE = re.compile(r"""(?<=[.,!?;:—-])["’'](?!\w)|(?<=\w)"| ?”""")


def split_sentences(paragraph: str) -> list[str]:
    """Split `paragraph`, with uniform typography and straight double quotes around speech."""
    # `normalize_typography` would detach the quotation marks, so placeholders protect them.
    marked = _CLOSING_QUOTE.sub("⟧", _OPENING_QUOTE.sub("⟦", paragraph))
    return PUNKT.tokenize(re.sub("[⟦⟧]", '"', normalize_typography(marked)))


def curl_quotes(sentence: str) -> str:
    """Typeset `sentence` as a word processor does, with curly quotes and em dashes."""
    opened = re.sub(r'(?<![^\s(])"(?=\w)', "“", sentence)
    return opened.replace('"', "”").replace("'", "’").replace(" - ", "—")


@dataclass(frozen=True, eq=False)
class SourceText:
    """A text with a known author, which is split into sentences at first use."""

    author: str
    paragraphs: list[str]

    @cached_property
    def _split_paragraphs(self) -> list[list[str]]:
        return list(filter(None, map(split_sentences, self.paragraphs)))

    def sample_excerpt(self, length: int, whole_paragraphs: bool, rng: random.Random) -> list[str]:
        """Sample about `length` consecutive sentences, or all if the text has fewer."""
        sentences = list(chain.from_iterable(self._split_paragraphs))
        start = rng.randint(0, max(len(sentences) - length, 0))
        if not whole_paragraphs:
            return sentences[start : start + length]
        offsets = list(accumulate(map(len, self._split_paragraphs), initial=0))
        start = offsets[bisect_left(offsets, start + 1) - 1]
        return sentences[start : offsets[bisect_left(offsets, start + length, hi=len(offsets) - 1)]]


@dataclass(frozen=True)
class Splice:
    """A labelled document, and which of `JOIN_KINDS` each join is, by boundary index."""

    document: Document
    joins: dict[int, str]


def read_source_texts(directory: Path, genre: str) -> list[SourceText]:
    """Read the texts with an author in `directory`'s JSON Lines file of `genre`.

    Short paragraphs are kept, since dialogue is made of them.
    """
    path = next(directory.glob(f"{genre}.jsonl*"), None)
    if path is None:
        raise InputError(f"has no {genre}.jsonl or {genre}.jsonl.gz", directory)
    try:
        rows = pd.read_json(path, lines=True)[["author", "paragraphs"]].dropna()
    except (ValueError, KeyError) as error:
        raise InputError(f'expected "author" and "paragraphs" ({error!r})', path) from error
    texts = [SourceText(str(author), paragraphs) for author, paragraphs in rows.to_numpy()]
    return [text for text in texts if "".join(text.paragraphs).count(".") >= MIN_SENTENCES]


def _sample_log_uniform(low: float, high: float, rng: random.Random) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _sample_segment_lengths(shape: str, rng: random.Random) -> list[int]:
    """Sample the lengths of two or more segments, for a document of one of `SHAPES`."""
    length, mean_length = (_sample_log_uniform(*bounds, rng) for bounds in SHAPES[shape])
    weights = [rng.gammavariate(3, 1) for _ in range(max(round(length / mean_length), 2))]
    return [math.ceil(length * weight / sum(weights)) for weight in weights]


def _classify_join(earlier: SourceText, later: SourceText) -> str:
    return JOIN_KINDS[(earlier.author == later.author) + (earlier is later)]


def _splice_sources(id: str, sources: list[SourceText], shape: str, rng: random.Random) -> Splice:
    """Join excerpts of `sources`. Neighbouring excerpts differ in source, unless there is one."""
    lengths, order = _sample_segment_lengths(shape, rng), sources[:1]
    while len(order) < len(lengths):
        order.append(rng.choice([text for text in sources if text is not order[-1]] or sources))
    whole_paragraphs = rng.random() < WHOLE_PARAGRAPH_PROBABILITY
    excerpts = [text.sample_excerpt(n, whole_paragraphs, rng) for text, n in zip(order, lengths)]
    sentences = list(chain.from_iterable(excerpts))
    if rng.random() < 0.5:  # One typography for the whole document, so that it reveals no join.
        sentences = list(map(curl_quotes, sentences))
    authors = [text.author for text, excerpt in zip(order, excerpts) for _ in excerpt]
    ends = accumulate(map(len, excerpts))
    joins = {end - 1: _classify_join(*pair) for end, pair in zip(ends, pairwise(order))}
    return Splice(Document(id, sentences, build_labels(renumber_authors(authors))), joins)


def build_splices(
    texts: Sequence[SourceText], shape: str, kind: str, count: int, seed: int | str = 0
) -> list[Splice]:
    """Build `count` documents of one of `SHAPES`, whose joins are of one of `JOIN_KINDS`.

    The result is empty if `texts` allow no join of that `kind`.
    """
    rng, texts_by_author = random.Random(f"{seed} {shape} {kind}"), defaultdict(list)
    for text in texts:
        texts_by_author[text.author].append(text)
    works = [each for each in texts_by_author.values() if kind != "same author" or len(each) > 1]
    if len(works) < (2 if kind == "other author" else 1):
        return []

    def sample_sources() -> list[SourceText]:
        if kind == "other author":
            return list(map(rng.choice, rng.sample(works, min(rng.randint(2, 5), len(works)))))
        return rng.sample(rng.choice(works), 2 if kind == "same author" else 1)

    return [_splice_sources(str(n + 1), sample_sources(), shape, rng) for n in range(count)]
