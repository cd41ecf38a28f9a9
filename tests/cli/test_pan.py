"""`stylechange train`, `predict` and `evaluate`."""

import errno
import json
from pathlib import Path

import pytest

from stylechange.api.models import load_model
from stylechange.cli.main import main
from stylechange.core.metrics import pan_scores
from stylechange.pan.corpora import read_corpus, write_corpus
from stylechange.pan.files import format_evaluation
from stylechange.utils.errors import InputError


def run_main(*arguments):
    return main([str(argument) for argument in arguments])


def test_train_predict_evaluate_match_api(corpus_directory, tmp_path):
    model, solutions, truth = tmp_path / "model", tmp_path / "run", corpus_directory / "validation"
    assert run_main("train", corpus_directory, "--system", "joint", "-o", model) == 0
    assert run_main("predict", "-i", truth, "-o", solutions, "--model", model) == 0
    for _ in range(2):  # A second evaluation replaces the first.
        assert run_main("evaluate", "-p", solutions, "-t", truth, "-o", tmp_path / "scores") == 0
    documents = read_corpus(truth)
    scores = pan_scores([d.truth for d in documents], load_model(model).predict(documents))
    assert (tmp_path / "scores/evaluation.txt").read_text() == format_evaluation(scores)


def test_predict_keeps_ids_and_isolates_errors(tmp_path, capsys):
    texts = {"007": b"One.\nTwo.", "9": b"Alone.", "10": b"\xff", "11": b"a\0\nb\0"}
    for id, content in texts.items():
        (tmp_path / f"problem-{id}.txt").write_bytes(content)
    assert run_main("predict", "-i", tmp_path, "-o", tmp_path / "run") == 1
    solutions = {p.name: json.loads(p.read_text()) for p in (tmp_path / "run").iterdir()}
    assert sorted(solutions) == [f"solution-problem-{id}.json" for id in ("007", "11", "9")]
    assert solutions["solution-problem-11.json"]["changes"] == [0]
    solution = solutions["solution-problem-9.json"]
    assert solution == {"multi-author": 0, "changes": [], "paragraph-authors": [1]}
    assert type(solution["multi-author"]) is int
    errors = capsys.readouterr().err
    assert "problem-10.txt: not UTF-8" in errors and "problem-11.txt: not UTF-8" in errors


@pytest.mark.parametrize(
    "solution, message",
    [
        (None, "solution-problem-1.json is missing"),
        ({"multi-author": 0, "changes": [], "paragraph-authors": [1]}, "1.json: 1 authors"),
    ],
)
def test_evaluate_rejects_incomplete_submission(
    corpus_directory, tmp_path, capsys, solution, message
):
    truth = corpus_directory / "validation"
    for file in truth.glob("truth-*"):
        (tmp_path / file.name.replace("truth", "solution")).write_text(file.read_text())
    (tmp_path / "solution-problem-1.json").unlink()
    if solution:
        (tmp_path / "solution-problem-1.json").write_text(json.dumps(solution))
    assert run_main("evaluate", "-p", tmp_path, "-t", truth) == 1
    output = capsys.readouterr()
    assert message in output.err and not output.out


def test_train_validates_before_fitting(sample, corpus_directory, tmp_path, capsys):
    (tmp_path / "file").touch()
    assert (
        run_main("train", corpus_directory, "--system", "strom2021", "-o", tmp_path / "file/m") == 1
    )
    assert "not a writable directory" in capsys.readouterr().err
    write_corpus(sample["train"][:4], tmp_path / "few")
    assert run_main("train", tmp_path / "few", "--system", "strom2021", "-o", tmp_path / "m") == 1
    assert "insufficient training data" in capsys.readouterr().err
    assert not (tmp_path / "m").exists()


def test_predict_names_output_path_on_full_disk(corpus_directory, tmp_path, monkeypatch, capsys):
    def raise_disk_full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", raise_disk_full)
    assert run_main("predict", "-i", corpus_directory / "validation", "-o", tmp_path / "run") == 1
    solution = tmp_path / "run/solution-problem-1.json"
    assert capsys.readouterr().err == f"stylechange: {solution}: No space left on device\n"


def test_load_model_rejects_unknown_system_and_shadowing(corpus_directory, monkeypatch):
    monkeypatch.chdir(corpus_directory)
    with pytest.raises(InputError, match="not a model directory"):
        load_model("train")
    Path("pan21").mkdir()
    manifest = '{"format": 1, "system": "os:getpid", "weights": "x"}'
    Path("pan21/stylechange.json").write_text(manifest)
    with pytest.raises(InputError, match="unknown system"):
        load_model("pan21")
    assert run_main("predict", "-i", "validation", "-o", "run") == 0
