"""The words that begin and end an author's text, from section 3.3.8 of the paper.

Forum posts open with "First" or "However" and close with "etc." An ending word beside a beginning
word suggests that one post stops there and another starts. Such words are learnt from the training
documents' *statements*: the segments between their true changes of author.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from stylechange.core.documents import Corpus, Document
from stylechange.features.word_lists import load_word_list
from stylechange.zlatkova2018.cleaning import get_text, normalize_text

STOP_WORDS = frozenset(load_word_list("stop_words"))
FIRST, LAST = 0, -1


def split_words(text: str) -> list[str]:
    """Split `text` into lower-case alphabetic words."""
    return re.findall(r"[^\W\d_]+", text.lower())


def extract_statements(corpus: Corpus) -> list[list[str]]:
    """Return the words of each single-author segment of the labelled `corpus`."""
    statements = []
    for document in corpus:
        paragraph_ends = accumulate(len(paragraph.split()) for paragraph in document.paragraphs)
        # PAN 2018 gives exact cuts, since its authors may change in the middle of a paragraph.
        cuts = document.cuts or compress(paragraph_ends, document.truth.changes)
        tokens = " ".join(document.paragraphs).split()
        for start, stop in pairwise([0, *cuts, len(tokens)]):
            statements.append(split_words(normalize_text(" ".join(tokens[start:stop]))))
    return [words for words in statements if words]


def count_edge_words(statements: Sequence[list[str]], position: int) -> dict[str, float]:
    """Count each word at `position` (`FIRST` or `LAST`); min-max scaled, in descending order."""
    counts = Counter(words[position] for words in statements if words[position] not in STOP_WORDS)
    low, high = min(counts.values(), default=0), max(counts.values(), default=0)
    return {word: (count - low) / max(high - low, 1) for word, count in counts.most_common()}


def compute_half_sigmoid(length: int, steepness: float = 0.5) -> np.ndarray:
    """Compute the paper's Equation 1, shape (length,): 0 in the middle, and 1 at the end."""
    distance = abs(length / 2 - (np.arange(length) + 1)) / (length / 2)
    return steepness * distance / (1 + steepness - distance)


def score_positions(statements: Sequence[list[str]]) -> dict[str, float]:
    """Average each word's `compute_half_sigmoid` over all of its occurrences."""
    scores_by_word = defaultdict(list)
    for words in statements:
        for word, score in zip(words, compute_half_sigmoid(len(words)).tolist()):
            if word not in STOP_WORDS:
                scores_by_word[word].append(score)
    return {word: sum(scores) / len(scores) for word, scores in scores_by_word.items()}


@dataclass
class Edges(BaseEstimator):
    """A transformer from documents to one feature: the maximum score of a short span of words.

    Args:
        scoring: `"counts"` selects `count_edge_words`, and `"position"` `score_positions`.
        run: The span length in words. The paper says three, and the release uses two.
    """

    scoring: str = "counts"
    run: int = 2

    def fit(self, corpus: Corpus, y: object = None) -> Self:
        """Fit each word's score to the labelled `corpus`."""
        statements = extract_statements(corpus)
        if self.scoring == "position":
            self.scores_ = score_positions(statements)
        else:
            first, last = count_edge_words(statements, FIRST), count_edge_words(statements, LAST)
            words = first | last
            self.scores_ = {word: max(first.get(word, 0), last.get(word, 0)) for word in words}
        return self

    def transform(self, documents: Corpus) -> np.ndarray:
        """Compute each document's maximum span score, shape (document_count, 1)."""
        return np.array([[self._score_spans(document).max()] for document in documents], float)

    def _score_spans(self, document: Document) -> np.ndarray:
        scores = [self.scores_.get(word, 0) for word in split_words(get_text(document))] or [0]
        return np.add.reduceat(scores, range(0, len(scores), self.run))
