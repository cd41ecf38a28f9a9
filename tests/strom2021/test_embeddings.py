import json
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylechange.strom2021 import stores
from stylechange.strom2021.embeddings import embed_paragraphs
from stylechange.strom2021.sentences import list_sentences, split_sentences


@given(st.text('aU. ?!"3com', max_size=40))
def test_list_sentences_loses_no_character(paragraph):
    sentences = list_sentences(paragraph)
    assert all(sentences)
    assert sorted("".join(sentences).replace(" ", "")) == sorted(paragraph.replace(" ", ""))


@pytest.mark.parametrize(
    "paragraph, count",
    [
        ("No space.Here", 2),
        ("Ask Prof. J. Smith, Ph.D. about it.", 1),
        ("Wait... it is 2.5 on example.org now.", 1),
        ("In the U.S. it rains.", 1),
        ("In the U.S. However, it rains.", 2),
        ("At Acme Inc. They pay.", 2),
    ],
)
def test_list_sentences_skips_non_terminating_full_stops(paragraph, count):
    assert len(list_sentences(paragraph)) == count


def test_split_sentences_keeps_closing_quote_and_separates_tail():
    paragraph = 'Dr. Lee said "use 3.5." It works, e.g. on a.com! Try this:'
    sentences = ['Dr. Lee said "use 3.5".', "It works, e.g. on a.com!"]
    assert split_sentences(paragraph) == (sentences, "Try this:")
    assert list_sentences(paragraph, keep_tail=False) == sentences


@pytest.fixture
def embedded(monkeypatch, tmp_path):
    """Replace BERT with a stub that embeds a sentence as its length; return the stub's inputs."""
    received = []

    def embed_as_length(sentences):
        received.extend(sentences)
        return np.outer(list(map(len, sentences)), np.ones(stores.EMBEDDING_DIM))

    monkeypatch.setattr(stores, "embed_sentences", embed_as_length)
    monkeypatch.setenv("STYLECHANGE_CACHE", str(tmp_path))
    monkeypatch.delenv("STYLECHANGE_FLOAT32", raising=False)
    return received


def test_embed_paragraphs_sums_and_embeds_each_sentence_once(embedded):
    paragraphs = ["It is so. or not", "no stop", "It is so."]
    assert embed_paragraphs(paragraphs)[:, 0].tolist() == [15, 7, 9]
    assert embed_paragraphs(paragraphs, keep_tail=False)[:, 0].tolist() == [9, 0, 9]
    assert embed_paragraphs([]).shape == (0, 768)
    assert embedded == ["It is so.", "or not", "no stop"]


def test_embed_paragraphs_caches_float32_separately(embedded, monkeypatch):
    embed_paragraphs(["It is so."])
    monkeypatch.setenv("STYLECHANGE_FLOAT32", "1")
    embed_paragraphs(["It is so."])
    assert embedded == ["It is so."] * 2


BERT_PROGRAM = """
import json, os
from unittest.mock import patch
import numpy as np, torch, transformers
from stylechange.experiments.strom2021.reference import embed_paragraphs_reference
from stylechange.experiments.strom2021.reference import embed_sentences_stock
from stylechange.strom2021 import bert
from stylechange.strom2021.embeddings import embed_paragraphs

def spy_on_loading(cls):
    return patch.object(cls, "from_pretrained", wraps=cls.from_pretrained)

def measure_error(vectorizer, count):
    gap = embed_paragraphs(paragraphs[:count], vectorizer=vectorizer) - plain[:count]
    return float(max(np.linalg.norm(gap, axis=1) / np.linalg.norm(plain[:count], axis=1)))

with (
    spy_on_loading(transformers.BertModel) as model,
    spy_on_loading(transformers.BertTokenizer) as tokenizer,
):
    bert.load_bert()
paragraphs = ["One here. Two there! A longer third one", "\\u200b", "Same. Size.", "log " * 600]
plain = embed_paragraphs_reference(paragraphs)
os.environ["STYLECHANGE_FLOAT32"] = ""
results = {"default": measure_error(bert.encode_sentences, 4)}
results["stock"] = measure_error(embed_sentences_stock, 3)
os.environ["STYLECHANGE_FLOAT32"] = "1"
results["float32"] = measure_error(bert.encode_sentences, 3)
results["revisions"] = [call.call_args.kwargs["revision"] for call in (model, tokenizer)]
results["empty"] = bert.encode_sentences([]).shape
torch.manual_seed(0)
layer, inputs = bert.NumpyLinear(5, 3), torch.randn(2, 4, 10)[..., ::2]
with torch.no_grad():
    expected = torch.nn.Linear.forward(layer, inputs)
    with patch.object(torch.nn.Linear, "forward", side_effect=AssertionError("torch path")):
        results["linear"] = [layer(inputs).tolist(), expected.tolist()]
print(json.dumps(results))
"""


@pytest.fixture(scope="module")
def bert_results():
    """Run the real model in a subprocess, which keeps torch apart from LightGBM."""
    return json.loads(subprocess.check_output([sys.executable, "-c", BERT_PROGRAM]))


def test_encode_sentences_matches_unbatched_reference(bert_results):
    assert bert_results["float32"] < 1e-4
    assert (
        max(bert_results["default"], bert_results["stock"]) < 0.014
    )  # That is a cosine of 0.9999.
    assert bert_results["empty"] == [0, 768]


def test_numpy_linear_matches_torch_linear(bert_results):
    actual, expected = bert_results["linear"]
    assert np.shape(actual) == (2, 4, 3)
    np.testing.assert_allclose(actual, expected, atol=1e-6)


def test_load_bert_pins_weights_and_vocabulary_to_one_commit(bert_results):
    assert re.fullmatch("[0-9a-f]{40}", stores.REVISION)
    assert bert_results["revisions"] == [stores.REVISION] * 2
