"""Deduplication of passages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.attribution.duplicates import deduplicate_texts, remove_duplicates
from stylechange.attribution.ngrams import TokenizedText
from stylechange.pan.synthetic import sample_texts

PARAGRAPHS = sample_texts()["rambler"]
tokenize = TokenizedText.from_paragraphs


@settings(max_examples=20, derandomize=True)
@given(st.lists(st.sampled_from([0, 7, 14]), min_size=1, max_size=6))
def test_deduplicate_texts_keeps_first_copy_of_each(starts):
    texts = [tokenize(PARAGRAPHS[start : start + 7]) for start in starts]
    expected = [texts[starts.index(start)].tokens for start in dict.fromkeys(starts)]
    assert [text.tokens for text in deduplicate_texts(texts)] == expected


def test_deduplicate_texts_merges_draft_into_final_version():
    words = " ".join(PARAGRAPHS[:8]).split()
    draft = " ".join("um" if index % 15 == 14 else word for index, word in enumerate(words))
    final = tokenize(PARAGRAPHS[:10], name="final")
    (merged,) = deduplicate_texts([tokenize([draft], name="draft"), final])
    assert merged.name == "final" and len(final) <= len(merged) < len(final) + 20


def test_deduplicate_texts_removes_repetition_within_text():
    (text,) = deduplicate_texts([tokenize(PARAGRAPHS[:7] * 2)])
    assert text.tokens == tokenize(PARAGRAPHS[:7]).tokens


def test_remove_duplicates_cuts_only_questioned_passage():
    chapter, other = tokenize(PARAGRAPHS[7:14]), tokenize(sample_texts()["formal"])
    known, overlaps = remove_duplicates({"Ann": [tokenize(PARAGRAPHS)]}, [other, chapter])
    assert len(known["Ann"][0]) == pytest.approx(len(tokenize(PARAGRAPHS)) - len(chapter), abs=3)
    assert overlaps == [{}, {"Ann": 1.0}]
