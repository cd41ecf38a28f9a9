"""The language of the known texts, and a test of whether a document shares it.

No language but English is named. Another is described by the known texts' own word frequencies,
which also give its function words, so any language that puts spaces between words is accepted.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stylechange.attribution.ngrams import ENGLISH_MASKER, TokenizedText, TokenMasker

MIN_ENGLISH_FRACTION = 0.17  # Of function words. Terse English has 0.23, and others under 0.1.
FUNCTION_WORD_COUNT = 150
TEST_WORD_COUNT = 30
MAX_SHORT_WORD_LENGTH = 3
MIN_LANGUAGE_SIMILARITY = 0.57  # About 0.9 within a language, and 0.5 for Spanish and Portuguese.


def count_words(text: TokenizedText) -> Counter[str]:
    """Count the lowercased words of `text`."""
    counts: Counter[str] = Counter()
    for token, count in Counter(text.tokens).items():
        if token[0].isalpha():
            counts[token.lower()] += count
    return counts


def is_english(text: TokenizedText) -> bool:
    """Return whether at least `MIN_ENGLISH_FRACTION` of the words are English function words."""
    words = [token for token in text.tokens if token[0].isalpha()]
    function_word_count = sum(
        map(ENGLISH_MASKER.function_words.__contains__, map(str.lower, words))
    )
    return function_word_count >= MIN_ENGLISH_FRACTION * len(words)


class Language:
    """The majority language of some `texts`.

    Attributes:
        is_english: Whether at least half of the texts are English.
        masker: The masker of English, or one that keeps the texts' most frequent words.
    """

    def __init__(self, texts: Sequence[TokenizedText]) -> None:
        other_texts = [text for text in texts if not is_english(text)]
        self.is_english, self.masker = 2 * len(other_texts) <= len(texts), ENGLISH_MASKER
        if self.is_english:
            return
        counts: Counter[str] = Counter()
        for text in other_texts:
            counts.update(count_words(text))
        self._rates = dict(zip(counts, np.array(list(counts.values())) / counts.total()))
        self._frequent_words = [word for word, _ in counts.most_common(FUNCTION_WORD_COUNT)]
        self.masker = TokenMasker(self._frequent_words)
        short_counts = [n for word, n in counts.items() if len(word) <= MAX_SHORT_WORD_LENGTH]
        # The Good-Turing estimate of the fraction of a new text's short words that are seen here.
        self._expected_coverage = 1 - short_counts.count(1) / (sum(short_counts) + 1)

    def matches_text(self, text: TokenizedText) -> bool:
        """Return whether `text` is in this language."""
        if self.is_english:
            return is_english(text)
        counts = count_words(text)
        similarity = (self._compute_recall(counts) + self._compute_precision(counts)) / 2
        return similarity >= MIN_LANGUAGE_SIMILARITY and not is_english(text)

    def _compute_recall(self, counts: Counter[str]) -> float:
        """Measure how many of the language's top words reach a quarter of their expected count."""
        words = self._frequent_words[:TEST_WORD_COUNT]
        expected = counts.total() * np.array([self._rates[word] for word in words])
        observed = np.minimum([counts[word] for word in words], expected / 4)
        return float(observed.sum() / np.sum(-np.expm1(-expected) * expected / 4))

    def _compute_precision(self, counts: Counter[str]) -> float:
        """Measure how many short words of `counts` have 1/20 of their rate in the language."""
        short = {word: n for word, n in counts.items() if len(word) <= MAX_SHORT_WORD_LENGTH}
        total = counts.total()
        covered = sum(
            count
            for word, count in short.items()
            if word in self._rates and (count == 1 or 20 * self._rates[word] >= count / total)
        )
        return covered / max(sum(short.values()), 1) / self._expected_coverage
