"""Tokenization, masking and n-gram counts."""

from collections import Counter
from itertools import pairwise

from stylechange.attribution.ngrams import (
    MASKED_BIGRAM,
    TokenizedText,
    TokenMasker,
    Vocabulary,
    select_frequent_ngrams,
    tokenize_paragraph,
)
from stylechange.pan.synthetic import sample_texts

TEXTS = sample_texts()


def test_tokenize_paragraph_normalizes_typography():
    expected = ['"', "It", "isn't", "well", "-", "made", "—", "no", '"']
    for text in ["“It isn’t well-made—no”", '"It isn\'t *well-made* -- no"']:
        assert tokenize_paragraph(text) == expected


def test_masked_bigrams_keep_only_function_words():
    walking, reading, were = (
        TokenizedText.from_paragraphs([text])
        for text in ("was walking", "was reading", "were reading")
    )
    assert walking.ngrams[0, MASKED_BIGRAM] == reading.ngrams[0, MASKED_BIGRAM]
    assert were.ngrams[0, MASKED_BIGRAM] != reading.ngrams[0, MASKED_BIGRAM]


def test_count_ngrams_matches_counter():
    known, text = (
        TokenizedText.from_paragraphs(TEXTS["rambler"]),
        TokenizedText.from_paragraphs(TEXTS["formal"]),
    )
    vocabulary = Vocabulary(select_frequent_ngrams([known], 500))
    expected = Counter(text.tokens[:-1]) + Counter(map(" ".join, pairwise(text.tokens)))
    counts, spellings = vocabulary.count_ngrams(text), vocabulary.find_spellings([known])
    assert counts.shape[0] == 2 and len(spellings) > 100
    totals = counts.sum(axis=0)
    assert all(totals[column] == expected[spelling] for column, spelling in spellings.items())


def test_ngrams_share_affixes_of_content_words_without_suffix_list():
    text = TokenizedText.from_paragraphs(
        ["hablamos hablaron comimos y ."], masker=TokenMasker(["y"])
    )
    prefixes, suffixes = text.ngrams[:, 3:].T
    assert prefixes[0] == prefixes[1] != prefixes[2] and suffixes[0] == suffixes[2] != suffixes[1]
