import errno

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier

from stylechange.utils import serialization
from stylechange.utils.errors import InputError
from stylechange.utils.manifests import MANIFEST, read_manifest
from stylechange.utils.serialization import read_arrays, read_weights, write_model, write_weights

TREE_TYPES = ["sklearn.tree._tree.Tree"]
X, y = make_classification(60, random_state=0)


@pytest.fixture
def forest():
    return RandomForestClassifier(4, random_state=0).fit(X, y)


def test_write_model_round_trips_nested_forests(forest, tmp_path):
    models = [forest, AdaBoostClassifier(n_estimators=3, random_state=0).fit(X, y)]
    write_model(tmp_path, {"system": "demo", "format": 5}, {"models": models}, [])
    manifest = read_manifest(tmp_path)
    assert manifest["format"] == 5
    for before, after in zip(models, read_weights(manifest["weights"], [])["models"]):
        assert (before.predict_proba(X) == after.predict_proba(X)).all()


def test_read_weights_rejects_untrusted_type(forest, tmp_path):
    write_weights(tmp_path / "tree.skops", type(forest.estimators_[0].tree_), TREE_TYPES)
    with pytest.raises(InputError, match="Untrusted types"):
        read_weights(tmp_path / "tree.skops", [])


def test_serialization_rejects_executable_objects(tmp_path):
    with pytest.raises(InputError, match="would run code"):
        write_weights(tmp_path / "function.skops", {"call": print}, [])
    assert not list(tmp_path.iterdir())
    np.savez(tmp_path / "pickled.npz", call=np.array([print], object))
    with pytest.raises(InputError, match="pickled.npz: can't be loaded"):
        read_arrays(tmp_path / "pickled.npz")


@pytest.mark.parametrize("format_version", [1, 3])
def test_write_model_records_format_of_arrays(tmp_path, format_version):
    write_model(
        tmp_path, {"system": "demo", "format": format_version}, {"threshold": np.array(0.5)}, None
    )
    manifest = read_manifest(tmp_path)
    assert manifest["format"] == format_version
    assert read_arrays(manifest["weights"]) == {"threshold": 0.5}


def test_write_model_replaces_only_previous_model(tmp_path):
    (tmp_path / "mine.npz").touch()
    for version in (1, 2):
        write_model(tmp_path, {"system": "demo", "format": 1}, {"version": np.array(version)}, None)
    weights = read_manifest(tmp_path)["weights"]
    assert {file.name for file in tmp_path.iterdir()} == {"mine.npz", MANIFEST, weights.name}
    assert read_arrays(weights) == {"version": 2}


def test_write_model_keeps_previous_model_on_full_disk(tmp_path, monkeypatch):
    def raise_disk_full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_model(tmp_path, {"system": "demo", "format": 1}, {"version": np.array(1)}, None)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    monkeypatch.setattr(serialization, "write_json", raise_disk_full)
    with pytest.raises(OSError) as raised:
        write_model(tmp_path, {"system": "demo", "format": 1}, {"version": np.array(2)}, None)
    assert raised.value.filename == str(tmp_path)
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}
