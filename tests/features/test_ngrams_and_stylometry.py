import subprocess
import sys
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

from stylechange import Document, habit_rates
from stylechange.features import ngrams
from stylechange.features.ngrams import compute_token_forms, compute_word_shape, count_ngrams
from stylechange.features.stylometry import (
    ENDINGS,
    STRINGS,
    STYLOMETRIC_FEATURE_NAMES,
    normalize_whitespace,
)
from stylechange.features.tfidf import compute_idf, compute_tfidf


def test_stylometric_rates_are_length_invariant():
    text = "well , i dont know "
    once, twice = (
        dict(zip(STYLOMETRIC_FEATURE_NAMES, row)) for row in habit_rates([text, text * 2])
    )
    assert once["missing apostrophe"] == twice["missing apostrophe"] == np.float32(100 / len(text))
    assert once["opens with a small letter"] == once["trailing spaces"] == 1


def test_stylometric_features_are_unique_and_finite_for_empty_text():
    assert len(set(STRINGS)) == len(STRINGS) and len(set(ENDINGS)) == len(ENDINGS)
    assert np.isfinite(habit_rates([""])).sum() == len(STYLOMETRIC_FEATURE_NAMES)


def test_normalize_whitespace_changes_only_whitespace_features():
    (normalized,) = normalize_whitespace([Document("1", ["One.  Two. "])])
    before, after = habit_rates(["One.  Two. ", *normalized.paragraphs])
    zeroed_features = [
        STYLOMETRIC_FEATURE_NAMES[column] for column in np.flatnonzero((before > 0) & (after == 0))
    ]
    assert zeroed_features == ["“  ”", "“.  ”", "trailing spaces"]


def test_token_forms_and_word_shape_match_examples():
    assert compute_word_shape("Try IPv6 (it's 10x better!!)") == "Aa AAa0 (a'a 0a a!!)"
    assert compute_token_forms("Restarted") == ("restarted", "Aaed", "resta")
    assert compute_token_forms("The") == ("the", "The", "")
    assert compute_token_forms(",") == (",", ",", "")


@settings(max_examples=20)
@given(st.lists(st.text("abc .", max_size=12), min_size=1, max_size=4))
def test_count_ngrams_matches_unhashed_counts(paragraphs):
    counts = count_ngrams(paragraphs)["character fours"]
    for row, paragraph in enumerate(paragraphs):
        padded = f"^{paragraph}$"
        expected = Counter(padded[i : i + 4] for i in range(len(padded) - 3))
        assert sorted(counts[[row]].data) == sorted(expected.values())


def test_count_ngrams_respects_paragraphs_at_any_block_size(monkeypatch):
    paragraphs = ["to be or not to be", "be", "so be it"]
    counts = count_ngrams(paragraphs)
    assert sorted(counts["words"][[0]].data) == [1, 1, 2, 2]
    assert counts["phrases"][[1]].nnz == 0
    monkeypatch.setattr(ngrams, "_PARAGRAPH_BATCH_SIZE", 2)
    assert not any(
        (counts[space] != block_counts).nnz
        for space, block_counts in count_ngrams(paragraphs).items()
    )


def test_count_ngrams_detects_double_space_except_in_stems():
    spaces = count_ngrams(["It rained. We left.", "It rained.  We left."])
    assert [name for name, rows in spaces.items() if not (rows[[0]] != rows[[1]]).nnz] == ["stems"]


def test_compute_tfidf_matches_sklearn_with_empty_row():
    counts = count_ngrams(["to be or not to be", "", "so be it"])["words"]
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    np.testing.assert_allclose(
        compute_tfidf(counts, compute_idf(counts)).toarray(), expected.toarray(), 1e-3
    )


def test_feature_modules_import_no_slow_library():
    program = "import sys; from stylechange.features import ngrams, stylometry; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"sklearn", "lightgbm", "joblib", "pandas", "nltk"} & set(imported)
