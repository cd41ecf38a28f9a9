import numpy as np

from stylechange.experiments.zlatkova2018.reference import (
    compute_reference_windows,
    compute_sliced_windows,
)
from stylechange.pan.synthetic import sample_texts
from stylechange.zlatkova2018 import groups, lexical
from stylechange.zlatkova2018.cleaning import get_text


def extract_from_text(text):
    return lexical.extract_window_features(lexical.tag_text(text))


def test_lexical_rates_match_known_values():
    assert lexical.compute_character_rates("1, 2")[:3] == [0.5, 0.25, 0.25]
    assert lexical.compute_sentence_rates(["Why ?", "Because ."]) == [0.5, 0.5, 0, 1, 0, 7]
    assert lexical.compute_richness(["The", ",", "zqxv"]) == [lexical.UNKNOWN_CLASS / 2, 0.5]


def test_window_features_are_zero_for_one_window():
    assert not np.hstack([*extract_from_text("One short sentence.").values()]).any()


def test_lexical_features_ignore_path_length():
    opening = sample_texts()["formal"][0]
    short, long = (
        extract_from_text(f"{opening} See /usr/{name} too.") for name in ("local", "x" * 40)
    )
    assert short["lexical"].any() and (short["lexical"] == long["lexical"]).all()


def test_window_features_match_reference(train):
    texts = [get_text(document) for document in train[:12]]
    actual, expected = compute_sliced_windows(texts), compute_reference_windows(texts)
    not_lexical = slice(groups.GROUPS["lexical"].stop, None)
    np.testing.assert_allclose(actual[:, not_lexical], expected[:, not_lexical], atol=1e-9)
    assert np.isclose(actual, expected).mean() > 0.9
