"""`make reproduce PROFILE=stored`: the file of probabilities, and the run that starts from it."""

import nbformat
import numpy as np
import pytest

from stylechange.experiments import running
from stylechange.experiments.publishing import load_results
from stylechange.experiments.strom2021 import costs, tables
from stylechange.experiments.strom2021.commands import reproduce_paper
from stylechange.experiments.strom2021.stored import (
    FILE_NAME,
    BaseProbabilities,
    load_stored_run,
    read_probabilities,
    write_probabilities,
)
from stylechange.strom2021.samples import TASKS
from stylechange.utils.errors import InputError


def test_probabilities_round_trip_without_text(sample, tmp_path):
    rng = np.random.default_rng(0)
    groups = [{task: rng.random((50, 3)) for task in TASKS} for _ in range(3)]
    expected = BaseProbabilities(*groups, leaky_lightgbm={"task1": np.array([0.0, 1.0])})
    write_probabilities(tmp_path / FILE_NAME, expected, sample["train"], sample["validation"])

    actual, train, validation = read_probabilities(tmp_path / FILE_NAME)
    for group, by_task in vars(expected).items():
        assert getattr(actual, group).keys() == by_task.keys()
        for task, values in by_task.items():
            np.testing.assert_allclose(getattr(actual, group)[task], values, atol=1e-5)
    expected_labels = [document.truth for document in sample["train"] + sample["validation"]]
    assert [document.truth for document in train + validation] == expected_labels


def test_committed_probabilities_are_integers_under_10_mb(root):
    path = root / "figures" / FILE_NAME
    assert path.stat().st_size < 10**7
    with np.load(path) as arrays:
        assert {array.dtype.kind for array in arrays.values()} == {"u"}


def test_reproduce_without_corpus_selects_stored_profile(tmp_path, monkeypatch, capsys):
    """Chapter 11 executes the stored profile, and asserts that it matches the full run."""

    def write_parameters(notebook, parameters):
        content = f"{notebook.name} stored={parameters['stored']} data={parameters['data']}"
        (parameters["output"] / "table2.md").write_text(content, "utf-8")
        return nbformat.v4.new_notebook()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running, "find_corpus", lambda data, record: None)
    monkeypatch.setattr(running, "execute_notebook", write_parameters)
    reproduce_paper()

    output_directory = tmp_path / "figures/stored"
    assert list((tmp_path / "figures").iterdir()) == [output_directory]
    assert "Recomputed: meta-learners" in capsys.readouterr().out
    content = (output_directory / "table2.md").read_text("utf-8")
    assert content == "strom2021.ipynb stored=True data=None"


def test_stored_run_tables_are_labelled():
    results = load_results("results") | load_stored_run()[-1]
    for build_table in (tables.build_table1, tables.build_table2, tables.build_table3):
        assert "STORED RUN" in build_table(results).caption


def test_reproduce_stored_rejects_data_and_test(corpus_directory):
    with pytest.raises(InputError, match="PROFILE=stored takes no DATA"):
        reproduce_paper(data=corpus_directory, profile="stored")
    with pytest.raises(InputError, match="pass the corpus as DATA"):
        reproduce_paper(test=corpus_directory / "validation", profile="stored")


def test_cache_first_measurement_ignores_later_runs():
    assert costs.cache_first_measurement("stage", lambda: {"seconds": 90.0}) == {"seconds": 90.0}
    assert costs.cache_first_measurement("stage", lambda: {"seconds": 0.1}) == {"seconds": 90.0}


def test_add_reused_fit_time_counts_only_cache_hits():
    fits = [{"seconds": 60, "reused": True}, {"seconds": 5, "reused": False}]
    assert costs.add_reused_fit_time({"seconds": 5, "cpu_seconds": 5}, fits)["cpu_seconds"] == 65
