import json
import shutil

import numpy as np
import pytest

from stylechange.api.models import BUNDLED_MODELS, get_bundled_directory, load_model
from stylechange.core.metrics import pan_scores
from stylechange.pan.corpora import hash_corpus
from stylechange.utils import errors
from stylechange.utils.errors import InputError


def test_bundled_models_total_under_40_mb():
    files = [file for name in BUNDLED_MODELS for file in get_bundled_directory(name).iterdir()]
    assert len(files) == 2 * len(BUNDLED_MODELS)
    assert sum(file.stat().st_size for file in files) < 40e6


@pytest.mark.parametrize("name", ["general", "pan21", "pan21-neural"])
def test_bundled_model_detects_sample_changes(name, sample):
    documents = sample["validation"][:16]
    scores = pan_scores([d.truth for d in documents], load_model(name).predict(documents))
    assert scores["task2_score"] > 0.7


def test_general_has_high_change_precision_on_sample(sample):
    # It expects longer segments than the sample's, in which half of all boundaries are changes.
    documents = sample["validation"]
    y_true = np.concatenate([document.truth.changes for document in documents]) == 1
    y_pred = np.concatenate([p.changes for p in load_model("general").predict(documents)]) == 1
    assert y_true[y_pred].mean() > 0.9
    assert y_pred[y_true].mean() > 0.5


def test_pan21_matches_published_scores(pan21, root):
    results, documents = json.loads((root / "figures/joint.json").read_text()), pan21["validation"]
    assert results["corpus"]["validation"] == hash_corpus(documents)
    scores = pan_scores([d.truth for d in documents], load_model("pan21").predict(documents))
    published = results["evaluated"]["pan21"].values()
    assert list(scores.values()) == pytest.approx(list(published), abs=1e-3)


def test_load_model_prefers_local_model_to_bundled_name(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pan21").mkdir()  # A corpus might be called that.
    assert load_model("pan21").name == "joint"
    shutil.copytree(root / "tests/models/format1", "pan21", dirs_exist_ok=True)
    assert load_model("pan21").name == "strom2021"
    with pytest.raises(InputError, match="pan12: no such directory, and not a bundled model"):
        load_model("pan12")


def test_load_model_names_missing_bert_extra(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    with pytest.raises(ModuleNotFoundError, match=r"\.\[bert\]"):
        load_model("pan21-neural")
