import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.zlatkova2018 import groups


def test_compute_repetition_counts_substrings():
    assert (
        groups.compute_repetition("to be or not to be", ["to", "be", "or", "not", "to", "be"])[1]
        == 7 / 5
    )
    assert groups.compute_repetition("a cat", ["a", "cat"])[0] == 3 / 2


@pytest.mark.parametrize(
    "group, text, total",
    [
        ("contractions", "I don't know, and do not care.", 1),
        ("contractions", "I won't, and I will not.", 1),
        ("contractions", "I don't know, and don't care.", 0),
        ("quotation marks", """It isn't 'a' or "b".""", 2),
        ("spellings", "The colour is fine. I like the color.", 1),
        ("names", "I read Tolkien. You read Tolkein, or so Tolkien hopes.", 3),
    ],
)
def test_document_features_count_variants_in_their_group(group, text, total):
    assert groups.extract_features(text)[groups.GROUPS[group]].sum() == total


@settings(max_examples=40)
@given(st.text(max_size=200))
def test_document_features_are_finite(text):
    features = groups.extract_features(text)
    assert features.shape == (groups.FEATURE_COUNT,) and np.isfinite(features).all()
