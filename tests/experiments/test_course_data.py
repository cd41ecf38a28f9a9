import re

import numpy as np
import pytest

from stylechange.experiments import course_data
from stylechange.experiments.course_data import FILE, PrecomputedCorpus, build_course_arrays
from stylechange.strom2021.samples import TASKS, VIEWS, View, build_targets
from stylechange.strom2021.system import build_task_matrices
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import read_arrays, write_arrays


class Oracle:
    def probabilities(self, documents):
        return {
            task: [build_targets([document], task)[0] for document in documents] for task in TASKS
        }


def test_precomputed_corpus_reproduces_sample_matrices(sample, tmp_path, monkeypatch):
    monkeypatch.setitem(course_data.VIEWS, "embeddings", View(VIEWS["text"].vectors))
    train, validation = sample["train"][:12], sample["validation"][:3]
    arrays = build_course_arrays(train, validation, Oracle())
    write_arrays(tmp_path / "numbers.npz", arrays | {"model": np.array("oracle")})
    dataset = PrecomputedCorpus(tmp_path / "numbers.npz")
    assert [document.truth for document in dataset.train] == [document.truth for document in train]
    stored = build_task_matrices(dataset.validation, dataset.views)
    expected = build_task_matrices(validation, {"text": VIEWS["text"]})
    for task in TASKS:
        np.testing.assert_array_equal(stored[task]["text"][:], expected[task]["text"][:])
        assert (
            dataset.probabilities[task][2].tolist()
            == build_targets([validation[2]], task)[0].tolist()
        )
    with pytest.raises(InputError, match="for text, use VIEWS"):
        dataset.get_features(["Some words."])


@pytest.fixture(scope="module")
def dataset():
    return PrecomputedCorpus()


@pytest.mark.parametrize(
    "extract_feature",
    [
        len,
        lambda text: text.count(","),
        lambda text: len(text.split()),
        lambda text: len(str(text)),
        lambda text: len(f"{text}"),
        lambda text: "?" in text,
        lambda text: text[-1] == "?",
        lambda text: len(text[:20]),
        lambda text: sum(character.isupper() for character in text),
        lambda text: len(re.findall(r"\w+", text)),
    ],
)
def test_precomputed_corpus_rejects_feature_that_reads_text(dataset, extract_feature):
    view = View(lambda paragraphs: list(map(extract_feature, paragraphs)))
    with pytest.raises(InputError, match=r"has no text.*Recipe 3 in chapter 10"):
        build_task_matrices(dataset.train[:2], {"custom": view})


def test_precomputed_corpus_rejects_builtin_text_view(dataset):
    with pytest.raises(InputError, match="has no text"):
        build_task_matrices(dataset.train[:2], {"text": VIEWS["text"]})


def test_precomputed_corpus_keeps_nan_error_message(dataset):
    view = View(lambda paragraphs: dataset.get_features(paragraphs) * np.nan)
    with pytest.raises(InputError, match="NaN or infinity for #0"):
        build_task_matrices(dataset.train[:2], {"custom": view})


def test_committed_file_is_small_complete_and_numeric(dataset):
    assert FILE.stat().st_size < 3.3e6
    non_numeric = [
        name for name, array in read_arrays(FILE).items() if array.dtype.kind not in "if"
    ]
    assert non_numeric == ["model"]
    for task in TASKS:
        expected = [len(build_targets([document], task)[0]) for document in dataset.validation]
        assert list(map(len, dataset.probabilities[task])) == expected
