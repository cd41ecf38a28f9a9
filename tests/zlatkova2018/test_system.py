import json
import shutil
from functools import partial

import numpy as np
import pytest

from stylechange import detect
from stylechange.api.models import load_model
from stylechange.cli.main import main
from stylechange.core.documents import Document
from stylechange.core.systems import LocalizingSystem
from stylechange.experiments.zlatkova2018.configurations import predict_configurations
from stylechange.utils.errors import InputError
from stylechange.zlatkova2018 import system
from stylechange.zlatkova2018.boosting import Boosted
from stylechange.zlatkova2018.committees import Committee
from stylechange.zlatkova2018.system import Zlatkova2018


@pytest.fixture(scope="module")
def model_directory(root):
    return root / "tests/models/format2-zlatkova2018"


def write_pan18_split(directory, documents):
    directory.mkdir(parents=True)
    for document in documents:
        text = "\n\n".join(document.paragraphs)
        starts = np.cumsum([len(paragraph) + 2 for paragraph in document.paragraphs])
        positions = [int(p) for p, change in zip(starts, document.truth.changes) if change]
        truth = {"changes": bool(positions), "positions": positions}
        (directory / f"problem-{document.id}.txt").write_text(text, "utf-8")
        (directory / f"problem-{document.id}.truth").write_text(json.dumps(truth))


def test_cli_trains_predicts_and_evaluates_pan18_files(sample, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(system, "STACKED_GROUPS", ("lexical",))
    monkeypatch.setattr(system, "Committee", partial(Committee, trees=20))
    monkeypatch.chdir(tmp_path)
    write_pan18_split(tmp_path / "pan/train", sample["train"])
    write_pan18_split(tmp_path / "pan/validation", sample["validation"])
    shutil.copytree("pan/validation", "texts", ignore=shutil.ignore_patterns("*.truth"))
    assert main(["train", "pan", "--system", "zlatkova2018", "-o", "model"]) == 0
    assert main(["predict", "-i", "texts", "-o", "run", "--model", "model"]) == 0
    assert main(["evaluate", "-p", "run", "-t", "pan/validation"]) == 0
    predictions = [
        json.loads((tmp_path / f"run/problem-{n}.truth").read_text()) for n in range(1, 41)
    ]
    is_correct = [
        s == {"changes": d.truth.multi_author} for s, d in zip(predictions, sample["validation"])
    ]
    assert (
        np.mean(is_correct) > 0.7 and f'value: "{np.mean(is_correct)}"' in capsys.readouterr().out
    )


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("version", [1, 2, 5])
def test_load_model_reproduces_released_predictions(root, version):
    model_directory = root / f"tests/models/format{version}-zlatkova2018"
    expected = json.loads((model_directory / "expected.json").read_text())
    model, documents = load_model(model_directory), [Document("1", expected["paragraphs"])]
    by_model = np.hstack([base.probabilities(documents)[0] for base in model.experts])
    np.testing.assert_allclose(by_model, expected["opinions"], atol=1e-3)
    assert model.multi_author_probabilities(documents) == pytest.approx(expected["p"], abs=1e-3)


@pytest.mark.parametrize("vocabulary", ["train", "both"])
def test_system_matches_table4_probabilities(vocabulary, train, validation):
    models = [Boosted(leaf=5, units=["word"]), Committee("richness", trees=2)]
    expected = predict_configurations({"row": models}, train, validation)["row"][vocabulary]
    fitted = Zlatkova2018(experts=models).fit(
        train, unlabelled=validation if vocabulary == "both" else ()
    )
    np.testing.assert_allclose(fitted.multi_author_probabilities(validation), expected)
    # A document's probability is independent of the rest of its batch.
    (single_probability,) = fitted.probabilities(validation[:1])["task1"]
    np.testing.assert_allclose(single_probability, expected[:1], atol=1e-6)
    assert fitted.predict([]) == []


def test_system_rejects_unsupported_input(
    model_directory, corpus_directory, validation, tmp_path, capsys
):
    arguments = [
        "-i",
        corpus_directory / "validation",
        "-o",
        tmp_path / "run",
        "--model",
        model_directory,
    ]
    assert main(["predict", *map(str, arguments)]) == 1
    assert "can't place changes" in capsys.readouterr().err
    model = load_model(model_directory)
    assert not isinstance(model, LocalizingSystem)
    with pytest.raises(InputError, match="can't place changes"):
        detect("Any text.", model=model_directory)
    with pytest.raises(InputError, match="problem-long.txt: .* 150,000 .* limit is 100,000"):
        model.predict([Document("long", ["word " * 30_000])])
    with pytest.raises(InputError, match="insufficient training data: .* at least 10 of each"):
        Zlatkova2018().fit(validation)
    with pytest.raises(InputError, match="not fitted"):
        Zlatkova2018().predict(validation)
