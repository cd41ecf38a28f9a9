"""Data augmentation that gives secondary authors the primary author's topic.

A spliced excerpt brings its own names and terms, which alone could identify it, whereas a co-author
or a language model uses the primary author's. So in some training documents the secondary authors'
rare words are replaced by the primary author's, which leaves style as the only signal.
"""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from stylechange.core.documents import Document

WORD = re.compile(r"\b[A-Za-z]{3,}\b(?!['’][^s])")  # Not the first half of a contraction.
COMMON_WORD_COUNT = 800
HAPAX_SWAP_PROBABILITY = 0.25  # Of a word that occurs once. All others are swapped.


def find_common_words(paragraphs: Iterable[str]) -> set[str]:
    """Return the lowercase words that the most `paragraphs` have, which are topic-neutral."""
    words = (sorted(set(WORD.findall(text.lower()))) for text in paragraphs)  # Ties need an order.
    frequencies = Counter(word for distinct in words for word in distinct)
    return {word for word, _ in frequencies.most_common(COMMON_WORD_COUNT)}


def _count_rare_words(
    paragraphs: Sequence[str], common: set[str], capitalized: bool
) -> Counter[str]:
    words = (word for text in paragraphs for word in WORD.findall(text))
    return Counter(w for w in words if w.lower() not in common and w[0].isupper() == capitalized)


def match_topic(document: Document, common: set[str], rng: random.Random) -> Document:
    """Replace each secondary author's rare words with the primary author's, by frequency rank."""
    labeled = list(zip(document.truth.authors, document.paragraphs))
    primary, *secondaries = (author for author, _ in Counter(document.truth.authors).most_common())
    swaps: dict[tuple[int, str], str] = {}
    for capitalized in (False, True):
        rare = {
            author: _count_rare_words(
                [text for label, text in labeled if label == author], common, capitalized
            ).most_common()
            for author in (primary, *secondaries)
        }
        for author in secondaries:
            swapped = [w for w, n in rare[author] if n > 1 or rng.random() < HAPAX_SWAP_PROBABILITY]
            swaps |= {(author, word): new for word, (new, _) in zip(swapped, rare[primary])}

    def swap_words(author: int, text: str) -> str:
        return WORD.sub(lambda word: swaps.get((author, word[0]), word[0]), text)

    return replace(document, paragraphs=[swap_words(*each) for each in labeled])
