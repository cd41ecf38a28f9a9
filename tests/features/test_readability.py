import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.features.readability import (
    apply_legacy_sentence_rule,
    compute_readability,
    count_sentences,
)
from stylechange.pan.readability_reference import compute_textstat_measures

FRAGMENTS = [*"   .,;:?!()'\"-", " the ", "We", "can't", "cannot", "e.g.", "3.5", "interminable"]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


@settings(max_examples=40, deadline=None)
@given(texts, st.sampled_from([1, 40]))
def test_compute_readability_matches_textstat(text, repeats):
    text = " ".join([text] * repeats)
    assert compute_readability(text) == pytest.approx(compute_textstat_measures(text))


def test_compute_readability_never_calls_nltk_downloader():
    program = (
        "import nltk; nltk.download = None; nltk.data.path.clear()\n"
        "from stylechange.features.readability import compute_readability\n"
        "from stylechange.pan.readability_reference import compute_textstat_measures\n"
        "for compute in compute_readability, compute_textstat_measures:\n"
        "    print(int(compute('?!')[6]), compute('An interminable zorbification.')[6])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0 2\n0 2\n"


@pytest.mark.parametrize("gap, sentences", [(" ", 2), ("  ", 1)])
def test_apply_legacy_sentence_rule_ignores_stop_before_two_spaces(gap, sentences):
    text = f"We all went home.{gap}It was very late."
    assert count_sentences(apply_legacy_sentence_rule(text)) == sentences
