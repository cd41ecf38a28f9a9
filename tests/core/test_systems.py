"""The base classes' behavior, tested on systems with constant predictions."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from stylechange.core.documents import Document, Labels, build_labels
from stylechange.core.predictions import Passage, Verdict
from stylechange.core.systems import ArraySystem, LocalizingSystem
from stylechange.features.stylometry import habit_rates
from stylechange.utils.cache import Vectorizer
from stylechange.utils.errors import InputError
from stylechange.utils.manifests import read_manifest
from stylechange.utils.serialization import write_arrays

VERDICT = Verdict(
    multi_author_probability=0.8,
    change_probabilities=[0.7, 0.2, 0.6, 0.9],
    consistent=build_labels([1, 2, 2, 1, 3]),
    solution=Labels(False, [1, 0, 0, 0], [1, 1, 1, 1, 1]),
)
DOCUMENT = Document("1", list("abcde"))


class ConstantSystem(LocalizingSystem):
    name = "fixed"
    fit = save = load = None

    def __init__(self, verdict=VERDICT):
        self.verdict = verdict

    def verdicts(self, documents):
        return [self.verdict for _ in documents]


def test_system_methods_return_fields_of_verdict():
    assert ConstantSystem().predict([DOCUMENT]) == [VERDICT.solution]
    assert ConstantSystem().detect([DOCUMENT]) == [VERDICT.consistent]
    probabilities = ConstantSystem().probabilities([DOCUMENT])
    assert probabilities["task1"][0].tolist() == [0.8]
    assert probabilities["task2"][0].tolist() == VERDICT.change_probabilities


def test_examine_ranks_secondary_author_passages():
    assert ConstantSystem().examine(DOCUMENT).passages == [Passage(4, 5, 0.9), Passage(1, 3, 0.6)]


@pytest.mark.parametrize("segments, authors", [(1, [1, 1, 1, 1, 1]), (3, [1, 2, 2, 2, 3])])
def test_examine_splits_segments_at_most_probable_boundaries(segments, authors):
    assert ConstantSystem().examine(DOCUMENT, segments=segments).authors == authors


def test_system_rejects_false_alarms_and_invalid_lengths():
    with pytest.raises(InputError, match="false-alarm rate"):
        ConstantSystem().examine(DOCUMENT, false_alarms=0.05)
    for length in (0, 501):
        with pytest.raises(InputError, match=f"{length} paragraphs; fixed takes 1 to 500"):
            ConstantSystem().check(Document("1", ["x"] * length))


@dataclass
class StoredSystem(ArraySystem):
    """A minimal system with one hyperparameter and one fitted array."""

    name = "stored"
    format = 1
    ranges = {"seed": range(10)}

    seed: int = 0
    habits: Vectorizer = habit_rates
    weights: dict = field(default_factory=dict)

    def fit(self, corpus):
        self.weights = {"prior": np.array(0.25)}
        return self

    def verdicts(self, documents):
        prior = self.weights["prior"].item()
        return [Verdict(prior, [], VERDICT.consistent, VERDICT.solution) for _ in documents]


@pytest.fixture
def model_directory(tmp_path):
    StoredSystem(seed=3).fit([]).save(tmp_path)
    return tmp_path


def test_load_restores_hyperparameters_and_weights(model_directory):
    assert StoredSystem.load(model_directory) == StoredSystem(seed=3).fit([])
    manifest = read_manifest(model_directory)
    assert (manifest["system"], manifest["format"]) == ("stored", 1)
    assert manifest["settings"] == {"seed": 3}


def test_load_rejects_other_system_name(model_directory, monkeypatch):
    monkeypatch.setattr(StoredSystem, "name", "other")
    with pytest.raises(InputError, match="'stored' model; expected 'other'") as raised:
        StoredSystem.load(model_directory)
    assert raised.value.source == str(model_directory)


@pytest.mark.parametrize("weights", [{"other": np.array(0.25)}, {"prior": np.zeros(2)}])
def test_load_rejects_inconsistent_weights(model_directory, weights):
    write_arrays(read_manifest(model_directory)["weights"], weights)
    with pytest.raises(InputError, match="the model is damaged") as raised:
        StoredSystem.load(model_directory)
    assert raised.value.source == str(model_directory)


def test_load_names_truncated_weights_file(model_directory):
    path = read_manifest(model_directory)["weights"]
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match="cut off") as raised:
        StoredSystem.load(model_directory)
    assert raised.value.source == str(path)


@pytest.mark.parametrize("error_type", [OSError, ModuleNotFoundError])
def test_load_propagates_environment_errors(model_directory, monkeypatch, error_type):
    def raise_error(self, documents):
        raise error_type

    monkeypatch.setattr(StoredSystem, "verdicts", raise_error)
    with pytest.raises(error_type):
        StoredSystem.load(model_directory)


@pytest.mark.parametrize(
    "system, reason",
    [
        (StoredSystem(), "StoredSystem is not fitted"),
        (StoredSystem(seed=10).fit([]), "seed is 10; expected an integer from 0 to 9"),
        (StoredSystem(habits=len).fit([]), "custom `habits` function"),
    ],
)
def test_save_rejects_invalid_system_and_keeps_previous_model(model_directory, system, reason):
    expected = {path: path.read_bytes() for path in model_directory.iterdir()}
    with pytest.raises(InputError, match=reason):
        system.save(model_directory)
    assert {path: path.read_bytes() for path in model_directory.iterdir()} == expected
