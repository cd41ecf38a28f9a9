"""The scan for generated sentences, fitted on artificial languages with distinct word rates."""

import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.core.predictions import Passage, Segmentation
from stylechange.experiments.pooled.generated import build_scan_table, fit_scan, load_or_fit_scan
from stylechange.experiments.pooled.texts import AuthoredText
from stylechange.pooled.generated import add_generated_passages, find_sentences

WORDS = ["".join(letters) for letters in product("bdfgklmnprst", "aeiou", "lmnrst")]
HUMAN_WORDS, MODEL_WORDS = WORDS[:240], WORDS[120:]


def sample_sentences(words, count, rng):
    sentences = (" ".join(rng.choices(words, k=rng.randint(8, 16))) for _ in range(count))
    return " ".join(f"{sentence.capitalize()}." for sentence in sentences)


def sample_paragraphs(words, rng):
    return [sample_sentences(words, 5, rng) for _ in range(5)]


@pytest.fixture(scope="module")
def scan():
    rng, files = random.Random(0), {}
    for genre in "abc":
        names = [f"{genre}{index}" for index in range(25)]
        files[genre] = [AuthoredText(n, n, sample_paragraphs(HUMAN_WORDS, rng)) for n in names]
    files["generated"] = [
        AuthoredText(model, model, sample_paragraphs(MODEL_WORDS, rng), source=model)
        for model in ("gpt-3", "gpt-4", "llama") * 15
    ]
    return fit_scan(files)


def run_scan(scan, paragraphs, passages=()):
    count = len(paragraphs)
    segmentation = Segmentation(0.1, [0.0] * (count - 1), [1] * count, list(passages), 0.03)
    return add_generated_passages(segmentation, paragraphs, scan[0], 0.02)


@pytest.fixture
def spliced_document():
    rng = random.Random(1)
    paragraphs, inserted = (
        sample_paragraphs(HUMAN_WORDS, rng),
        sample_sentences(MODEL_WORDS, 3, rng),
    )
    paragraphs[2] += f" {inserted} {sample_sentences(HUMAN_WORDS, 2, rng)}"
    return paragraphs, inserted


def test_find_sentences_skips_abbreviations_and_initials():
    text = 'Dr. J. Lee came, e.g. at 3.5 km. "Why?" she said... then left'
    assert [text[start:stop] for start, stop in find_sentences(text)] == [
        "Dr. J. Lee came, e.g. at 3.5 km.",
        '"Why?"',
        "she said...",
        "then left",
    ]


@given(st.text('ab .?"\n'))
def test_find_sentences_loses_only_whitespace(text):
    sentences = [text[start:stop] for start, stop in find_sentences(text)]
    assert " ".join(sentences).split() == text.split()


def test_scan_flags_exactly_the_inserted_sentences(scan, spliced_document):
    paragraphs, inserted = spliced_document
    segmentation = run_scan(scan, paragraphs)
    (passage,) = segmentation.passages
    assert paragraphs[passage.start][passage.start_offset : passage.stop_offset] == inserted
    assert passage.flagged and passage.generated_text_evidence > 10
    assert segmentation.multi_author_probability == passage.probability > 0.5
    assert segmentation.authors == [1] * 5 and segmentation.false_alarm_rate == 0.05


@pytest.mark.parametrize("words", [HUMAN_WORDS, MODEL_WORDS], ids=["human", "generated"])
def test_scan_rarely_flags_uniform_documents(scan, words):
    rng = random.Random(2)
    results = [run_scan(scan, sample_paragraphs(words, rng)) for _ in range(30)]
    assert sum(any(each.flagged for each in result.passages) for result in results) <= 4


def test_scan_supersedes_its_paragraph_and_annotates_others(scan, spliced_document):
    passages = [Passage(2, 3, 0.6), Passage(4, 5, 0.999999999999)]
    inside, other = run_scan(scan, spliced_document[0], passages).passages
    assert inside.start_offset and (other.start, other.flagged) == (4, False)
    assert other.generated_text_evidence < 1


def test_scan_ignores_typography(scan, spliced_document):
    plain = [f'{text} It\'s "fine" -- so...' for text in spliced_document[0]]
    typeset = [f"{text} It’s “ﬁne”—so…" for text in spliced_document[0]]
    assert run_scan(scan, plain) == run_scan(scan, typeset)


@settings(max_examples=30)
@given(st.lists(st.text() | st.text("ab. "), min_size=1, max_size=4))
def test_scan_accepts_any_text(scan, paragraphs):
    for passage in run_scan(scan, paragraphs).passages:
        assert 0 <= passage.start_offset < passage.stop_offset <= len(paragraphs[passage.start])


def test_fit_scan_finds_held_out_models_and_not_the_control(scan):
    table = build_scan_table({"generated": scan[1], "label": ""})
    flagged = {row["Inserted"]: int(row["Flagged"].rstrip("%")) for row in table.rows}
    assert min(flagged[f"Sentences by {model}"] for model in ("gpt-3", "gpt-4", "llama")) > 80
    assert flagged["Control: another person's sentences"] < 10


def test_load_or_fit_scan_is_empty_without_generated_texts():
    assert load_or_fit_scan({"a": [AuthoredText("1", "a", ["One."])]}, {}) == ({}, {})
