"""Splicing labelled documents from texts with known authors."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylechange import build_mix
from stylechange.core.documents import renumber_authors
from stylechange.pooled.splicing import sample_mixed_plan
from stylechange.utils.errors import InputError


@given(st.integers(3, 300), st.integers(0, 999))
def test_sample_mixed_plan_has_requested_length_and_several_authors(length, seed):
    plan = sample_mixed_plan(length, random.Random(seed))
    assert len(plan) == length and max(plan) >= 1 and set(plan) == set(range(max(plan) + 1))


def test_build_mix_labels_each_paragraph_with_its_author(texts_by_author):
    texts = {
        (name, half): text[half::2] for name, text in texts_by_author.items() for half in (0, 1)
    }
    author = {paragraph: name for name, text in texts_by_author.items() for paragraph in text}
    mix = build_mix(texts, 2000, authors={key: key[0] for key in texts})
    assert [each.truth.multi_author for each in mix[:4]] == [False, True, False, True]
    for document in mix:
        assert renumber_authors(map(author.get, document.paragraphs)) == document.truth.authors
        assert len(set(document.paragraphs)) == len(document.paragraphs)


def test_build_mix_rejects_one_author(texts_by_author):
    with pytest.raises(InputError, match="two authors"):
        build_mix({"formal": texts_by_author["formal"]}, 100)
