import pytest

from stylechange.experiments.publishing import load_results
from stylechange.experiments.zlatkova2018 import reuse, tables
from stylechange.experiments.zlatkova2018.commands import reproduce_2018
from stylechange.experiments.zlatkova2018.configurations import (
    build_table4_configurations,
    score_probabilities,
)
from stylechange.experiments.zlatkova2018.surrogate import add_reuse, build_surrogate
from stylechange.experiments.zlatkova2018.vocabulary import compute_coverage
from stylechange.pan.corpora import hash_corpus
from stylechange.pan.overlap import overlap
from stylechange.pan.synthetic import build_corpus, sample_corpus
from stylechange.utils.errors import InputError
from stylechange.utils.files import read_json, write_json
from stylechange.zlatkova2018.base_models import get_labels
from stylechange.zlatkova2018.boosting import Boosted
from stylechange.zlatkova2018.stacking import META_LEARNER
from stylechange.zlatkova2018.system import Zlatkova2018


@pytest.fixture(scope="module")
def surrogate():
    sentence = "This is sentence number {} by author {}."
    texts_by_author = {name: [sentence.format(n, name) for n in range(4000)] for name in "ABCD"}
    return build_surrogate(build_corpus(texts_by_author, 150))


def test_build_surrogate_is_balanced_without_reuse(surrogate):
    assert [get_labels(split).mean() for split in surrogate] == [0.5, 0.5]
    actual = overlap(*surrogate)
    assert actual["within_train"] == actual["validation_in_train"] == {"single": 0, "multi": 0}


def test_add_reuse_affects_only_multi_author_documents_and_not_control(surrogate):
    train, validation = surrogate
    copied = overlap(add_reuse(train, 0.5), validation)["within_train"]
    assert copied["single"] == 0 and copied["multi"] == pytest.approx(0.5, abs=0.05)
    moved = add_reuse(train, 0.5, copies=False)
    assert moved != train and overlap(moved, validation)["within_train"]["multi"] == 0


def test_compute_coverage_is_complete_only_on_fitted_documents(train, validation):
    assert (compute_coverage(train, train) == 1).all() and (
        compute_coverage(validation, train) < 1
    ).all()


def test_score_probabilities_has_confusion_row_per_true_label(train):
    multi_author_count = get_labels(train).sum()
    scores = score_probabilities(get_labels(train) * 0 + 0.9, train)
    assert scores["confusion"] == [[0, len(train) - multi_author_count], [0, multi_author_count]]
    assert scores["accuracy"] == multi_author_count / len(train)


@pytest.mark.parametrize("name, module", [("zlatkova2018", tables), ("reuse", reuse)])
def test_publish_results_reproduces_committed_tables(name, module, root, tmp_path):
    module.publish_results(load_results(name), tmp_path)
    committed = root / "figures" / name
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in committed.iterdir()}
    for path in tmp_path.glob("*.md"):
        assert path.read_text("utf-8") == (committed / path.name).read_text("utf-8")


def test_table2_shows_solver_and_regularization_of_the_run():
    def get_meta_learner_rows(results):
        lines = tables.build_table2(results).markdown().splitlines()
        rows = [[cell.strip() for cell in line.split("|")[2:5]] for line in lines if "Meta" in line]
        return rows[:2]

    results = load_results("zlatkova2018")
    results["table2"]["Meta-learner"] = {"solver": "liblinear", "C": 1.0}
    assert get_meta_learner_rows(results) == [["solver", "liblinear", ""], ["C", "1.0", ""]]
    results["table2"]["Meta-learner"] = tables.get_scalar_parameters(META_LEARNER)
    expected = [["solver", "newton-cholesky", "liblinear"], ["alpha", "1.0", ""]]
    assert get_meta_learner_rows(results) == expected


def test_costs_table_omits_stage_that_only_read_the_cache():
    results = load_results("zlatkova2018")
    cost = {"seconds": 60, "peak_gb": 1}
    results["timings"] = {"Fitted": cost | {"fits": 3}, "Cached": cost | {"fits": 0}}
    assert [row["Rows"] for row in tables.build_costs_table(results).rows] == ["Fitted"]


def test_reproduce_2018_rejects_other_edition(corpus_directory):
    with pytest.raises(InputError, match="not PAN 2018"):
        reproduce_2018(corpus_directory, cnn=False)


def test_table4_headline_interval_contains_paper_accuracy():
    results = load_results("zlatkova2018")
    low, high = results["scores"]["stacking_lightgbm"]["both"]["interval"]
    assert low < tables.PAPER_TABLE4["stacking_lightgbm"]["both"] / 100 < high
    assert results["lightgbm_caps"]["stacking_lightgbm"] == Boosted.cap


def test_table4_headline_configuration_equals_default_stack():
    configurations = build_table4_configurations("full")
    assert Zlatkova2018().experts == configurations["stacking_lightgbm"]
    assert configurations["stacking_lightgbm"][:1] == configurations["lightgbm"]


def test_measure_parts_replaces_only_selected_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path, stored = tmp_path / "figures/sample/zlatkova2018.json", load_results("zlatkova2018")
    stored["lightgbm_caps"]["lightgbm"] = 7000
    assert "LightGBM (max_features=7,000)" in tables.build_table4(stored).markdown()
    write_json(path, stored)
    with pytest.raises(InputError, match="measured on other documents"):
        reproduce_2018(profile="sample", parts="table4.lightgbm")
    with pytest.raises(InputError, match="there is no lightgbm; choose from table4.mlp"):
        reproduce_2018(profile="sample", parts="lightgbm")

    stored["corpus"] = {split: hash_corpus(corpus) for split, corpus in sample_corpus().items()}
    write_json(path, stored)
    reproduce_2018(profile="sample", parts="table4.lightgbm")
    merged = read_json(path)
    assert {key for key in stored if merged[key] != stored[key]} == {
        "scores",
        "table4",
        "lightgbm_caps",
    }
    assert [row for row, scores in merged["scores"].items() if scores != stored["scores"][row]] == [
        "lightgbm"
    ]
    assert "7,000" not in (path.parent / "zlatkova2018/zlatkova_table4.md").read_text("utf-8")
