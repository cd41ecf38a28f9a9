"""torch stays in other processes, since it can clash with LightGBM."""

from dataclasses import replace

import numpy as np
import pytest

from stylechange import Document, Joint, JointNeural, load_model
from stylechange.joint import blend, neural
from stylechange.joint.designs import CrossDesign


@pytest.fixture(scope="module")
def spied_fit(train):
    """Fit a small system, and record the document ids passed to its networks and its blend."""
    corpus = [replace(d, paragraphs=[text[:40] for text in d.paragraphs]) for d in train[:22]]
    document_ids = {
        "all": {document.id for document in corpus},
        "_fit_adapter": [],
        "fit_blend": [],
    }

    def create_spy(module, name):
        function = getattr(module, name)

        def record_call(*arguments):
            document_ids[name].append({document.id for document in arguments[1]})
            return function(*arguments)

        return record_call

    with pytest.MonkeyPatch.context() as patch:
        for module, name in [(neural, "_fit_adapter"), (blend, "fit_blend")]:
            patch.setattr(module, name, create_spy(module, name))
        return JointNeural(layers=1, cross_layers=1, cross_epochs=1, folds=2).fit(
            corpus
        ), document_ids


def test_fit_holds_out_blend_documents_from_networks(spied_fit):
    _, document_ids = spied_fit
    (held_out_ids,) = document_ids["fit_blend"]
    assert len(held_out_ids) == 4
    assert document_ids["_fit_adapter"] == [document_ids["all"] - held_out_ids] * 2


def test_networks_change_logits_and_save_only_adapters(spied_fit, sample, tmp_path):
    system, documents = spied_fit[0], sample["validation"][:1]
    without_encoder = Joint(weights=system.weights)
    assert not np.allclose(without_encoder.logits(documents)[0], system.logits(documents)[0])
    system.save(tmp_path)
    assert load_model(tmp_path).verdicts(documents) == system.verdicts(documents)
    for prefix in ("adapter/", "cross/"):
        assert 0 < sum(w.size for name, w in system.weights.items() if prefix in name) < 10**6


def test_compute_embeddings_ignores_whitespace(spied_fit):
    document = Document("1", ["One. Two.", "One.  Two. "])
    single, double = neural.compute_embeddings(spied_fit[0].weights, 1, [document])
    assert np.array_equal(single, double)


def test_compute_boundary_logits_is_ordered_and_per_document(spied_fit):
    paragraphs = ["One. Two.", "Also,\nthree </s> <pad>", "One.  Two. ", ""]
    documents = [
        Document("1", paragraphs),
        Document("2", ["Alone."]),
        Document("3", paragraphs[:2]),
    ]
    forward, backward, _, repeated = neural.compute_boundary_logits(
        spied_fit[0].weights, CrossDesign(1), documents
    )
    assert np.array_equal(forward, repeated)
    assert not np.allclose(forward, backward)


@pytest.mark.parametrize("attention", [True, False])
def test_compute_boundary_logits_reads_context_only_with_attention(spied_fit, attention):
    documents = [
        Document("1", ["One. Two.", "Also three.", ending]) for ending in ("So.", "ok lol no")
    ]
    design = CrossDesign(1, stride=64, attention=attention)
    first, _, second, _ = neural.compute_boundary_logits(spied_fit[0].weights, design, documents)
    assert np.allclose(first, second, atol=1e-5) != attention


def test_compute_boundary_logits_is_independent_of_chunk_size(spied_fit, monkeypatch, tmp_path):
    documents = [Document(str(n), [f"Item {n}, {i}." for i in range(n)]) for n in (4, 1, 3, 4)]
    arguments = spied_fit[0].weights, CrossDesign(1, stride=64), documents
    expected = neural.compute_boundary_logits(*arguments)
    monkeypatch.setenv("STYLECHANGE_CACHE", str(tmp_path))
    monkeypatch.setattr(neural, "CHUNK_SIZE", 4)
    assert expected.shape == (8, 2)
    np.testing.assert_allclose(neural.compute_boundary_logits(*arguments), expected, atol=0.02)
