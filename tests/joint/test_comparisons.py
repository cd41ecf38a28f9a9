import numpy as np

from stylechange.core.documents import Document
from stylechange.experiments.joint.comparisons import (
    ENCODINGS,
    build_column_groups,
    build_comparisons_table,
    run_comparisons,
)
from stylechange.experiments.publishing import load_results
from stylechange.utils.files import read_json


def test_build_column_groups_encode_the_same_rates():
    groups = build_column_groups([Document("1", ["well , ok", "However; no.", "Yes!"])])
    earlier, later = groups["earlier rates"], groups["later rates"]
    assert (earlier != later).any(axis=1).all()
    assert np.array_equal(groups["rate differences"], abs(earlier - later))
    assert np.array_equal(groups["rate minima"], np.minimum(earlier, later))


def test_run_comparisons_on_sample_is_labelled_and_keeps_full_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_comparisons(None, "sample")
    assert [path.name for path in (tmp_path / "figures").iterdir()] == ["sample"]
    results = read_json(tmp_path / "figures/sample/comparisons.json")
    assert results["label"].startswith("SAMPLE")
    assert list(results["encodings"]) == list(ENCODINGS)
    assert results["encodings"]["Concatenation"]["difference"] == 0
    assert results["encodings"]["Differences and minima"]["macro_f1"] > 0.7


def test_build_comparisons_table_reproduces_committed_table(root):
    expected = (root / "figures/comparisons/comparisons.md").read_text("utf-8")
    assert build_comparisons_table(load_results("comparisons")).markdown() == expected
