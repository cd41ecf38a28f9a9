"""`make tune`: the candidates, the search, and their committed results."""

import json

import numpy as np
import pytest

from stylechange.experiments.publishing import load_results
from stylechange.experiments.strom2021 import selection
from stylechange.experiments.strom2021.candidates import CANDIDATES, evaluate_candidate
from stylechange.experiments.strom2021.published import CANDIDATE_SCORES
from stylechange.experiments.strom2021.search import search_settings
from stylechange.strom2021.classifiers import table1
from stylechange.strom2021.settings import LIGHTGBM_SETTINGS, TUNABLE, read_settings
from stylechange.utils.errors import InputError


def test_evaluate_candidate_predicts_and_caches_timing():
    assert CANDIDATES.keys() == CANDIDATE_SCORES.keys()
    X = np.arange(20.0)[:, None]
    y = (X[:, 0] > 9).astype(int)
    first, second = evaluate_candidate("LDA", X, y, X), evaluate_candidate("LDA", X, y, X)
    assert first["labels"].tolist() == y.tolist()
    assert second["seconds"] == first["seconds"]


def test_search_settings_resumes_from_cached_trials():
    X = np.random.default_rng(1).normal(size=(200, 4))
    arguments = X, (X[:, 0] > X[:, 1]).astype(int), np.arange(200) // 2, False
    first = search_settings(*arguments, seconds=0.01)
    assert first["settings"].keys() <= set(TUNABLE)
    assert min(trial["loss"] for trial in first["history"]) < np.log(2) / 2
    assert search_settings(*arguments, seconds=0.001) == first, "the budget is already spent"

    trials = first["history"]
    more = search_settings(*arguments, seconds=sum(trial["seconds"] for trial in trials) + 0.01)
    assert len(more["history"]) > len(trials) and more["history"][: len(trials)] == trials


def test_read_settings_replaces_only_listed_task_and_view(root):
    settings = read_settings(root / "figures/tuned.json")
    tuned = json.loads((root / "figures/tuned.json").read_text("utf-8"))["task2"]["text"]
    assert table1("task2", "text", settings=settings)["LightGBM"].settings == tuned
    assert settings["task2", "embeddings"] == LIGHTGBM_SETTINGS["task2", "embeddings"]
    assert table1("task2", "text")["LightGBM"].settings != tuned


@pytest.mark.parametrize(
    "name, table",
    [
        ("candidates", selection.build_candidates_table),
        ("tuning", selection.build_tuning_table),
        ("tuned_settings", selection.build_settings_table),
    ],
)
def test_committed_tables_match_results_and_give_no_verdict(root, name, table):
    text = (root / f"figures/selection/{name}.md").read_text("utf-8")
    assert table(load_results("selection")).markdown() == text
    assert "SUBSAMPLE" in text and "gives no verdicts" in text


@pytest.mark.parametrize(
    "content",
    [{"task9": {"text": {}}}, {"task1": 3}, {"task1": {"text": {"output_model": 1}}}],
)
def test_read_settings_rejects_unknown_keys(content, tmp_path):
    file = tmp_path / "mine.json"
    file.write_text(json.dumps(content))
    with pytest.raises(InputError, match="mine.json: .* holds no settings"):
        read_settings(file)
