"""`make reproduce`, and the committed results of its full run."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from stylechange.core.metrics import compute_macro_f1
from stylechange.experiments.__main__ import main
from stylechange.experiments.publishing import load_results
from stylechange.experiments.strom2021 import submission, tables
from stylechange.experiments.strom2021.commands import reproduce_paper
from stylechange.experiments.strom2021.published import TABLE1, TABLE2
from stylechange.experiments.strom2021.sample import SAMPLE_FRACTION
from stylechange.experiments.strom2021.scoring import (
    count_author_confusions,
    count_binary_confusions,
)
from stylechange.pan.corpora import write_corpus
from stylechange.pan.synthetic import subsample_corpus
from stylechange.strom2021.samples import TASKS, build_targets
from stylechange.utils.errors import InputError

TOLERANCE = 0.015
PUBLISHED_TRAINING_COUNTS = {
    "task1": [2800, 8400],
    "task2": [30636, 35416],
    "task3_binary": [154082, 125679],
}


@pytest.fixture(scope="module")
def committed():
    return load_results("results")


def test_committed_run_uses_published_corpus_and_ensembles(committed):
    assert committed["profile"] == "full"
    assert committed["corpus"]["train"]["cases"] == PUBLISHED_TRAINING_COUNTS
    for task, views in TABLE1.items():
        fitted = [(column["view"], column["classifier"]) for column in committed["table1"][task]]
        assert fitted == [(view, name) for view, names in views.items() for name in names]


@pytest.mark.parametrize("task, model", [(t, model) for t in TABLE2 for model in TABLE2[t]])
def test_committed_table2_matches_paper(committed, task, model):
    """The paper's Task 3 scores come from its released code, which allows three authors."""
    ours = committed["three_authors"] if task == "task3" else committed["table2"][task]
    assert ours[model]["macro_f1"] == pytest.approx(TABLE2[task][model].macro_f1, abs=TOLERANCE)


@pytest.mark.parametrize("model", ["lgbm", "ensemble"])
def test_committed_task3_with_four_authors_exceeds_paper(committed, model):
    low, _ = committed["table2"]["task3"][model]["macro_f1_interval"]
    assert low > TABLE2["task3"][model].macro_f1


@pytest.mark.parametrize("task", ["task1", "task2", "task3"])
def test_committed_confusions_match_scores_and_evaluator(committed, task):
    matrix = np.array(committed["confusion"][task])
    f1 = np.mean(2 * matrix.diagonal() / (matrix.sum(axis=0) + matrix.sum(axis=1)))
    assert committed["table2"][task]["ensemble"]["macro_f1"] == pytest.approx(f1)
    assert committed["table3"][task]["macro_f1"] == pytest.approx(f1)


def test_publish_tables_reproduces_committed_tables(committed, root, tmp_path):
    tables.publish_tables(committed, tmp_path)
    written = [file.relative_to(tmp_path) for file in tmp_path.rglob("*.*")]
    assert len(written) == 3 * 3 + 4
    for file in written:
        assert (tmp_path / file).read_bytes() == (root / "figures" / file).read_bytes(), file


def test_perfect_probabilities_score_one_unless_capped_at_three_authors(sample):
    documents = sample["validation"]
    perfect = {task: build_targets(documents, task)[0].astype(float) for task in TASKS}
    for task in TASKS:
        assert (
            compute_macro_f1(count_binary_confusions(perfect[task], documents, task).sum(axis=0))
            == 1
        )
    assert compute_macro_f1(count_author_confusions(perfect, documents).sum(axis=0)) == 1
    assert (
        compute_macro_f1(count_author_confusions(perfect, documents, max_authors=3).sum(axis=0))
        < 0.75
    )


def test_load_or_submit_model_submits_once(sample, tmp_path, monkeypatch):
    documents, calls = sample["validation"][:3], []
    expected = [document.truth for document in documents], {"task1": 0.5}
    monkeypatch.setattr(submission, "submit_model", lambda *arguments: calls.append(1) or expected)
    for _ in range(2):
        assert (
            submission.load_or_submit_model(tmp_path / "kept.zip", tmp_path, documents) == expected
        )
    assert len(calls) == 1


@pytest.fixture
def checkout(root, tmp_path, monkeypatch):
    directory = tmp_path / "checkout"
    shutil.copytree(root / "nbs/experiments", directory / "nbs/experiments")
    monkeypatch.chdir(directory)
    return directory


def test_reproduce_sample_is_labelled_and_confined_to_its_directory(checkout, sample, tmp_path):
    # The test documents are the validation ones under other names, so the two must score alike.
    validation = subsample_corpus(sample["validation"], SAMPLE_FRACTION)
    renamed = [replace(document, id=f"9{document.id}") for document in validation]
    write_corpus(renamed, tmp_path / "test")
    reproduce_paper(test=tmp_path / "test", profile="sample")

    output = checkout / "figures/sample"
    assert list((checkout / "figures").iterdir()) == [output]
    for file in output.rglob("*.*"):
        assert file.suffix == ".png" or "SAMPLE RUN" in file.read_text("utf-8"), file
    assert f"on the {len(renamed)} test documents" in (output / "table3.md").read_text("utf-8")
    assert "CPU minutes" in (output / "strom2021/costs.md").read_text("utf-8")
    results = json.loads((output / "results.json").read_text("utf-8"))
    assert results.keys() == load_results("results").keys()
    for task in ("task1", "task2", "task3"):
        expected = results["table2"][task]["ensemble"]["macro_f1"]
        assert results["table3"][task]["macro_f1"] == pytest.approx(expected)
    pairs = results["table2"]["task3_binary"]["ensemble"]
    assert pairs["macro_f1_interval"][0] > 0.5, "the ensemble should clearly beat guessing"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"data": "nowhere"}, "nowhere: no such directory or zip"),
        ({"data": "corpus/train", "profile": "quick"}, "expected one validation directory"),
        ({"data": "corpus", "test": "nowhere"}, "nowhere: no such directory or zip"),
        ({"data": "corpus", "settings": "nothing.json"}, "nothing.json"),
        ({"data": "corpus", "profile": "sample"}, "PROFILE=sample takes no DATA"),
    ],
)
def test_reproduce_rejects_invalid_argument_before_work(
    checkout, corpus_directory, arguments, cause
):
    paths = {
        name: corpus_directory.parent / arguments[name] for name in arguments.keys() - {"profile"}
    }
    with pytest.raises(InputError, match=cause):
        reproduce_paper(**arguments | paths)
    assert not (checkout / "figures").exists()


@pytest.mark.parametrize("arguments", ["reproduce --profile=fast", "tune --minutes=0"])
def test_main_names_invalid_option(arguments, capsys):
    with pytest.raises(SystemExit):
        main(arguments.split())
    assert f"argument {arguments.split()[1].split('=')[0]}: invalid" in capsys.readouterr().err
