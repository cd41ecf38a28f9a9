"""The windowed system, and its banded statistics against their definitions."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from stylechange.api.models import get_bundled_directory, load_model
from stylechange.core.documents import Document, build_labels, flatten_paragraphs
from stylechange.core.metrics import pan_scores
from stylechange.features.tokenization import PUNKT
from stylechange.joint import bands
from stylechange.joint.windowed import MAX_UNITS, JointWindowed
from stylechange.utils.errors import InputError

lengths = st.lists(st.integers(1, 60), max_size=3).map(lambda lengths: np.array([*lengths, 2]))


@pytest.fixture(scope="module")
def system(sample):
    return JointWindowed(folds=2).fit(sample["train"])


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_compute_band_matches_gram_matrix(convert):
    vectors = np.random.default_rng(0).normal(size=(bands.BLOCK_SIZE + 60, 3))
    band, gram = bands.compute_band(convert(vectors)), vectors @ vectors.T
    for distance in range(1, bands.BAND_WIDTH + 1):
        np.testing.assert_allclose(band[:-distance, distance - 1], gram.diagonal(distance))


@settings(max_examples=10)
@given(lengths)
def test_compute_cuts_averages_crossing_pairs(lengths):
    vectors = np.random.default_rng(0).normal(size=(lengths.sum(), 3))
    boundaries, gram = bands.Boundaries(lengths), vectors @ vectors.T
    documents = np.split(np.arange(lengths.sum()), lengths.cumsum()[:-1])
    i, j = np.array([pair for units in documents for pair in combinations(units, 2)]).T
    for radius, cuts in boundaries.compute_cuts(bands.compute_band(vectors)).items():
        masks = [(i <= unit) & (unit < j) & (j - i <= radius) for unit in boundaries.earlier]
        np.testing.assert_allclose(cuts, [gram[i, j][mask].mean() for mask in masks], atol=1e-4)


@settings(max_examples=15)
@given(lengths, st.integers(1, 9))
def test_window_statistics_stop_at_document_ends(lengths, radius):
    boundaries = bands.Boundaries(lengths)
    values = np.random.default_rng(0).normal(size=len(boundaries.earlier))
    means = boundaries.compute_window_means(values, radius)
    minima = boundaries.compute_window_minima(values, radius)
    for index, document in enumerate(boundaries.document):
        distances = abs(np.arange(len(values)) - index)
        mask = (distances <= radius) & (boundaries.document == document)
        assert means[index] == pytest.approx(values[mask].mean())
        np.testing.assert_equal(minima[index], min(values[mask & (distances > 0)], default=np.nan))


def test_windowed_learns_sample_and_round_trips(system, sample, tmp_path):
    documents = sample["validation"]
    system.save(tmp_path)
    predictions = load_model(tmp_path).predict(documents)
    assert predictions == system.predict(documents)
    assert pan_scores([d.truth for d in documents], predictions)["task2_score"] > 0.7


def test_verdicts_do_not_depend_on_batch(system, sample):
    documents = [Document("1", ["Alone."]), *sample["validation"][:5]]
    assert system.verdicts(documents) == [system.verdicts([each])[0] for each in documents]


def test_verdicts_respect_limits(system, sample):
    document = Document("1", flatten_paragraphs(sample["validation"]))
    for max_authors in (1, 3):
        (labels,) = replace(system, max_authors=max_authors).predict([document])
        assert set(labels.authors) == set(range(1, max_authors + 1))
    with pytest.raises(InputError, match="joint-windowed takes 1 to"):
        system.predict([Document("1", ["Word."] * (MAX_UNITS + 1))])


def test_pan25_is_small_and_detects_changes_between_sentences(sample):
    assert sum(file.stat().st_size for file in get_bundled_directory("pan25").iterdir()) < 5.5e6
    documents = []
    for document in sample["validation"]:
        sentences = list(map(PUNKT.tokenize, document.paragraphs))
        authors = np.repeat(document.truth.authors, list(map(len, sentences))).tolist()
        documents.append(Document(document.id, sum(sentences, []), build_labels(authors)))
    scores = pan_scores([d.truth for d in documents], load_model("pan25").predict(documents))
    assert scores["task2_score"] > 0.6  # Predicting no change scores below 0.5.


def test_load_model_reproduces_released_format_8(root):
    directory = root / "tests/models/format8-joint-windowed"
    expected = json.loads((directory / "expected.json").read_text())
    (verdict,) = load_model(directory).verdicts([Document("1", expected["paragraphs"])])
    assert verdict.change_probabilities == pytest.approx(expected["probabilities"], abs=1e-3)
    assert verdict.solution.authors == expected["authors"]
