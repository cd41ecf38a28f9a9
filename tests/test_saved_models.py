import json
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier

from stylechange.api.models import load_model
from stylechange.core.documents import Document
from stylechange.pooled.format1 import Format1Pooled, PooledSums
from stylechange.strom2021.samples import VIEWS
from stylechange.strom2021.system import Strom2021
from stylechange.utils.errors import InputError
from stylechange.utils.serialization import read_weights, write_weights
from stylechange.utils.worker import stop_worker

# One directory per format and system, written by the release that introduced it.
# Never regenerate one.
RELEASED = sorted(Path(__file__).parent.glob("models/format?"))
RELEASED_JOINT = sorted(Path(__file__).parent.glob("models/format[149]-joint*"))


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(RELEASED[-1], tmp_path / "model")


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("float32, tolerance", [("1", 1e-3), ("", 0.03)])
@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_load_model_reproduces_released_strom2021_probabilities(
    released, float32, tolerance, monkeypatch
):
    monkeypatch.setenv("STYLECHANGE_FLOAT32", float32)
    stop_worker()  # A worker reads the setting when it starts.
    expected = json.loads((released / "expected.json").read_text())
    probabilities = load_model(released).probabilities([Document("1", expected["paragraphs"])])
    for task, (values,) in probabilities.items():
        np.testing.assert_allclose(values, expected[task], atol=tolerance)


@pytest.mark.parametrize("released", RELEASED_JOINT, ids=lambda path: path.name)
def test_load_model_reproduces_released_joint_verdicts(released, monkeypatch):
    monkeypatch.setenv("STYLECHANGE_FLOAT32", "1")
    stop_worker()
    expected = json.loads((released / "expected.json").read_text())
    system, documents = load_model(released), [Document("1", expected["paragraphs"])]
    if isinstance(system, Format1Pooled):
        logits = PooledSums(system.weights, documents[0], system.habits).logits
    else:
        (logits,) = system.logits(documents)
    np.testing.assert_allclose(logits, expected["logits"], atol=1e-3)
    for name, value in asdict(system.verdicts(documents)[0]).items():
        old = expected["verdict"][name]
        assert value == (old if isinstance(old, dict) else pytest.approx(old, abs=1e-3))


def test_save_overwrites_model_and_keeps_other_files(model_directory):
    replace(load_model(model_directory), max_authors=2, threshold=0.4).save(model_directory)
    assert (load_model(model_directory).max_authors, load_model(model_directory).threshold) == (
        2,
        0.4,
    )
    assert (
        len(list(model_directory.glob("*.skops"))) == 1
        and (model_directory / "expected.json").exists()
    )


def test_save_failure_preserves_previous_model(model_directory):
    before, system = sorted(model_directory.iterdir()), load_model(model_directory)
    system.ensembles["task1"].meta_.hook = print
    with pytest.raises(InputError, match="would run code"):
        system.save(model_directory)
    with pytest.raises(InputError, match="custom view 'text'"):
        replace(system, views={"text": replace(VIEWS["text"], pair=np.add)}).save(model_directory)
    with pytest.raises(InputError, match="not fitted"):
        Strom2021().save(model_directory)
    assert sorted(model_directory.iterdir()) == before


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"format": 99}, "newer than this release"),
        ({"format": None}, "damaged"),
        ({"system": "other"}, "unknown system"),
        ({"weights": "gone.skops"}, "gone.skops: can't be loaded"),
        ({"settings": {"color": 1}}, "damaged"),
    ],
)
def test_load_model_explains_invalid_manifest(model_directory, change, cause):
    manifest = model_directory / "stylechange.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        load_model(model_directory)


def test_load_model_rejects_truncated_or_executable_weights(model_directory):
    (weights,) = model_directory.glob("*.skops")
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InputError, match="cut off"):
        load_model(model_directory)
    write_weights(weights, {"task1": print}, allowed=["builtins.print"])
    with pytest.raises(InputError, match="Untrusted types"):
        load_model(model_directory)


def test_load_model_rejects_cyclic_tree(model_directory):
    system = load_model(model_directory)
    forest = system.ensembles["task1"].columns_[1]["fits"][0]["model"]
    forest.estimators_[0].tree_.children_left[0] = 0
    system.save(model_directory)
    with pytest.raises(InputError, match="decision tree is damaged"):
        load_model(model_directory)


@settings(max_examples=15)
@given(
    kind=st.sampled_from([RandomForestClassifier, AdaBoostClassifier]),
    trees=st.integers(1, 6),
    classes=st.integers(2, 3),
    seed=st.integers(0, 99),
)
def test_write_weights_round_trips_forest(tmp_path_factory, kind, trees, classes, seed):
    X = np.random.default_rng(seed).normal(size=(40, 3))
    y = X[:, :classes].argmax(axis=1)
    forest = kind(n_estimators=trees, random_state=seed).fit(X, y)
    path, allowed = tmp_path_factory.mktemp("forest") / "f.skops", []
    write_weights(path, [forest], allowed)
    (loaded,) = read_weights(path, allowed)
    assert np.array_equal(loaded.predict_proba(X), forest.predict_proba(X))
    for actual, expected in zip(loaded.estimators_, forest.estimators_, strict=True):
        assert (
            actual.get_params() == expected.get_params()
            and actual.get_depth() == expected.get_depth()
        )
        assert np.array_equal(actual.feature_importances_, expected.feature_importances_)


def test_predict_does_not_import_torch_beside_lightgbm(model_directory):
    program = (
        "import sys; from stylechange import Document, load_model\n"
        "load_model('.').predict([Document('1', ['Unseen before.', 'Also this.'])])\n"
        "print('lightgbm' in sys.modules, 'torch' in sys.modules)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", program], cwd=model_directory, text=True
    )
    assert output == "True False\n"
