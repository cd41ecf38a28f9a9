import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.experiments.strom2021.reference import extract_reference_features
from stylechange.features.readability import apply_legacy_sentence_rule
from stylechange.features.word_lists import load_word_list
from stylechange.pan.synthetic import sample_texts
from stylechange.strom2021 import stores
from stylechange.strom2021.features import (
    COLUMN_INDEX,
    extract_features,
    extract_paragraph_features,
)
from stylechange.strom2021.sentences import list_sentences

FRAGMENTS = [
    *"aI1_é-/.,:;?!'\"()[]<>*&@`’“”»—",
    *["can", "not", "cannot", "wanna", "n't", "'s", "'re", "'tis", "Dr.", "e.g.", "...", "--"],
    *["the", "Colour", "beautifully", "text_a", "3.5", "1,000", "\t", "\r", "\xa0", *[" "] * 9],
]
edge_case_texts = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


@settings(max_examples=150)
@given(edge_case_texts | st.text(max_size=40))
def test_extract_features_matches_reference_on_any_text(paragraph):
    actual = extract_features([paragraph])
    assert np.isfinite(actual).all()
    np.testing.assert_allclose(actual, extract_reference_features([paragraph]), atol=1e-4)


def test_extract_features_matches_reference_on_sample_texts():
    author_texts = sample_texts().values()
    paragraphs = [p for texts in author_texts for p in texts] + [
        " ".join(texts) for texts in author_texts
    ]
    np.testing.assert_allclose(
        extract_features(paragraphs), extract_reference_features(paragraphs), atol=1e-4
    )


def test_map_paragraphs_preserves_batch_order(monkeypatch):
    monkeypatch.setattr(stores, "MIN_PARALLEL_PARAGRAPHS", 8)
    monkeypatch.setattr(stores, "PARAGRAPH_BATCH_SIZE", 3)
    monkeypatch.setattr(stores, "run_jobs", partial(stores.run_jobs, threads=True))
    paragraphs = ["word " * word_count for word_count in range(20)]
    assert extract_features(paragraphs)[:, COLUMN_INDEX["tag: noun"]].tolist() == list(range(20))


@pytest.mark.parametrize(
    "name, size",
    [("function_words", 358), ("function_phrases", 67), ("spellings", 169), ("contractions", 29)],
)
def test_word_lists_have_published_sizes(name, size):
    assert len(set(load_word_list(name))) == len(load_word_list(name)) == size


def test_column_index_matches_feature_values():
    vector = extract_paragraph_features("The ten cats don't like the color. I have 2, of course!")
    expected = {
        "sentences": (0, 2),
        "sentence length: 0-9": (2, 2),
        "number: digits": (448, 1),
        "number: words": (449, 1),
        "spelling: American": (451, 1),
        "contraction: short": (452, 1),
        "contraction: long": (453, 1),
        "mark: !": (465, 1),
    }
    assert {name: (COLUMN_INDEX[name], vector[COLUMN_INDEX[name]]) for name in expected} == expected
    assert vector[COLUMN_INDEX["word: the"]] == vector[COLUMN_INDEX["phrase: of course"]] == 1


def test_extract_paragraph_features_needs_no_nltk_data():
    program = (
        "import nltk; nltk.data.path.clear(); nltk.download = None\n"
        "from stylechange.strom2021.features import extract_paragraph_features as extract\n"
        "print(extract('One sentence here. Another unremarkable one.')[0])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "2.0\n"


def test_views_ignore_surrounding_spaces():
    for texts in sample_texts().values():
        clean, spaced = texts[0], f" {texts[0]}  "
        np.testing.assert_array_equal(
            extract_paragraph_features(clean), extract_paragraph_features(spaced)
        )
        assert list_sentences(clean) == list_sentences(spaced)


@given(
    st.lists(st.sampled_from(["We all went", "so they say", *".?!) ", ". ", ".  "])).map("".join)
)
def test_legacy_sentence_rule_matches_old_textstat(text):
    ends = re.findall(r"[.?!]\)* (?=[A-Z])", text)
    assert len(re.findall("[.?!]", apply_legacy_sentence_rule(text))) == len(ends)
