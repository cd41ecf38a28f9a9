import copy

import numpy as np
import pytest

from stylechange import Document, InputError
from stylechange.core.documents import build_labels
from stylechange.experiments.joint import commands, course_data, rendering, tables
from stylechange.experiments.joint.scoring import score_boundary_predictions
from stylechange.experiments.publishing import load_results
from stylechange.pan.corpora import write_corpus


def test_committed_tables_match_committed_results(root):
    """If this fails, call `rendering.publish_committed_results`."""
    results = load_results("joint")
    expected = {
        f"leaderboard/{name}": build_table(results)
        for name, build_table in rendering.TABLES.items()
    }
    for name, build_table in rendering.EDITIONS_TABLES.items():
        expected[f"editions/{name}"] = build_table(load_results("editions"))
    for name, build_table in expected.items():
        assert (root / f"figures/{name}.md").read_text("utf-8") == build_table.markdown()


def test_tables_load_reproduction_row_only_for_full_profile(monkeypatch):
    results, reproduction = load_results("joint"), copy.deepcopy(load_results("results"))
    reproduction["table2"]["task2"]["ensemble"]["macro_f1"] = 0.123
    monkeypatch.setattr(tables, "load_results", {"results": reproduction}.get)
    for build_table in (tables.build_leaderboard_table, tables.build_ablation_table):
        assert "0.123" in build_table(results).markdown()
        assert "0.123" not in build_table(results | {"profile": "quick"}).markdown()


def test_ablation_gains_sum_to_evaluated_scores():
    results = load_results("joint")
    for task, expected in results["evaluated"]["pan21-neural"].items():
        gains = sum(step[task]["difference"] for step in results["ablation"].values())
        assert results["systems"]["paper"][task]["macro_f1"] + gains == pytest.approx(expected)


def test_score_boundary_predictions_excludes_training_paragraphs():
    train = [Document("1", ["A notice."])]
    validation = [Document("1", ["One.", "Two.", "A notice."], build_labels([1, 2, 3]))]
    scores = score_boundary_predictions(train, validation, [build_labels([1, 1, 2])])
    assert scores["unrepeated_share"] == scores["all"]["accuracy"] == 0.5
    assert scores["unrepeated"]["accuracy"] == 0


def test_course_data_stores_bundled_logits_without_text(bundled_model, sample, tmp_path):
    (document,) = documents = sample["validation"][1:2]
    write_corpus(documents, tmp_path / "corpus/validation")
    course_data.write_course_data(tmp_path / "corpus", tmp_path / "joint.npz")
    stored = course_data.load_scored_pairs(tmp_path / "joint.npz")
    assert stored.truth == [document.truth]
    np.testing.assert_allclose(stored.logits, bundled_model.logits(documents), rtol=1e-3)
    with np.load(course_data.DATA_PATH) as committed:
        assert {array.dtype.kind for array in committed.values()} == {"i", "f"}
    assert course_data.DATA_PATH.stat().st_size < 500_000


def test_commands_name_missing_corpus_variable(tmp_path):
    with pytest.raises(InputError, match="PAN24=.* PAN25="):
        commands.run_editions(None, None, neural=False, pairs=False)
    with pytest.raises(InputError, match="PAIRS=1 trains on PAN 2024"):
        commands.run_editions(None, tmp_path, neural=False, pairs=True)
    with pytest.raises(InputError, match="DATA="):
        commands.rebuild_pan21_neural(None)
