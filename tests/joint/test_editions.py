"""The data splits of the later editions' experiment, with a mock in place of the network."""

from dataclasses import replace

import numpy as np
import pytest

from stylechange import Joint
from stylechange.core.metrics import compute_macro_f1
from stylechange.experiments.joint import editions
from stylechange.joint import blend, neural
from stylechange.pan.editions import LEVELS


@pytest.fixture(scope="module")
def stages(train):
    return Joint(folds=2)._fit_stages(train)


@pytest.fixture
def calls():
    """Collect the document ids that each call of each mocked function receives."""
    return {"adapter": [], "blend": [], "inference": []}


@pytest.fixture
def run(train, sample, stages, calls, monkeypatch):
    """Build a run whose levels are copies of `train`, and whose cross-encoder leaks the labels."""
    splits, fit_blend = {"train": train, "validation": sample["validation"][:6]}, blend.fit_blend

    def read_level(path, level, split):
        return [replace(d, id=f"{level}/{split}/{i}") for i, d in enumerate(splits[split])]

    def record_ids(name, corpus):
        calls[name].append({document.id for document in corpus})

    def fit_adapter(spec, corpus, logits, *parameters):
        assert [len(each) for each in logits] == [sum(range(len(d.paragraphs))) for d in corpus]
        record_ids("adapter", corpus)
        return {}

    def record_blend(columns, corpus):
        record_ids("blend", corpus)
        return fit_blend(columns, corpus)

    def compute_logits(weights, design, corpus):
        record_ids("inference", corpus)
        changes = np.concatenate([document.truth.changes for document in corpus])
        noise = np.random.default_rng(0).normal(size=(len(changes), 2))
        return noise + design.attention * (10 - 20 * changes[:, None])

    monkeypatch.setattr(Joint, "_fit_stages", lambda self, corpus: stages)
    monkeypatch.setattr(neural, "_fit_adapter", fit_adapter)
    monkeypatch.setattr(neural, "compute_boundary_logits", compute_logits)
    monkeypatch.setattr(blend, "fit_blend", record_blend)
    monkeypatch.setattr(editions, "compute_boundary_logits", compute_logits)
    monkeypatch.setattr(editions, "read_level", read_level)
    monkeypatch.setattr(editions, "DOCUMENTS_PER_LEVEL", {2024: 35})
    monkeypatch.setattr(editions, "LAYOUT_TRAIN_INDICES", slice(30))
    monkeypatch.setattr(editions, "LAYOUT_TEST_INDICES", slice(-5, None))
    return editions.EditionRun(2024, "unused")


def test_blend_network_uses_only_held_out_documents_of_level(run, calls):
    network = run.fit_network()
    for level in LEVELS:
        run.blend_network(network, level)
    (adapter_ids,), (held_out_ids, *ids_by_level) = calls["adapter"], calls["blend"]
    assert (len(adapter_ids), len(held_out_ids)) == (90, 15)
    assert adapter_ids.isdisjoint(held_out_ids)
    assert ids_by_level == [{i for i in held_out_ids if i.startswith(name)} for name in LEVELS]


def test_compare_with_control_trains_both_networks_on_same_documents(run, calls):
    network = run.fit_network()
    control = run.compare_with_control(network, "hard")
    assert calls["adapter"][0] == calls["adapter"][1]
    assert control["network"]["Cross-encoder"]["difference"] > 0.2
    row = run.score_level(network, "hard")
    assert row["all"]["macro_f1"] == control["system"]["Cross-encoder"]["macro_f1"]
    assert row["gain"]["difference"] > 0


@pytest.mark.parametrize("offset", [-50, 0, 50])
def test_count_network_confusions_ignores_logit_offset(offset, train, monkeypatch):
    def compute_logits(weights, design, corpus):
        return offset - np.concatenate([document.truth.changes for document in corpus])[:, None]

    monkeypatch.setattr(editions, "compute_boundary_logits", compute_logits)
    counts = editions.count_network_confusions(neural.JointNeural(), train[:20], train[20:])
    assert compute_macro_f1(counts.sum(axis=0)) == 1


def test_compare_layouts_scores_unseen_training_documents(run, calls):
    assert list(run.compare_layouts()) == list(editions.LAYOUTS)
    scored_ids = calls["inference"][-2]  # The last call is for the threshold.
    assert len(scored_ids) == 15
    assert all(ids.isdisjoint(scored_ids) for ids in calls["adapter"] + calls["blend"])
    assert all("/train/" in i for ids in calls["inference"] for i in ids)
