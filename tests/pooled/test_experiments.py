"""The documents that `general` is trained and scored on."""

import json
import random
from collections import defaultdict

import pytest

from stylechange.core.documents import Document, build_labels
from stylechange.experiments.pooled.chains import build_chains
from stylechange.experiments.pooled.evidence import compute_cllr, insert_sentences
from stylechange.experiments.pooled.recipe import build_training_mix
from stylechange.experiments.pooled.texts import AuthoredText, read_genres
from stylechange.experiments.pooled.topics import match_topic
from stylechange.experiments.pooled.trial import build_trial_documents, is_detected
from stylechange.utils.errors import InputError


def test_build_training_mix_keeps_each_paragraph_in_one_fold(texts_by_author, sample):
    texts = [AuthoredText(name, name, texts_by_author[name]) for name in ("formal", "coach")]
    folds_by_paragraph = defaultdict(set)
    for document, _, fold in zip(*build_training_mix({"mine": texts}, {})):
        for paragraph in document.paragraphs:
            folds_by_paragraph[paragraph].add(fold)
    assert {frozenset(folds) for folds in folds_by_paragraph.values()} == {
        frozenset([k]) for k in range(3)
    }


def test_match_topic_replaces_terms_and_keeps_grammar():
    primary, secondary = (
        "The whale sank Ahab; the whale rose.",
        "and Emma's piano, piano... isn't Emma!",
    )
    document = Document("", [primary, secondary, primary], build_labels([1, 2, 1]))
    swapped = match_topic(document, {"the", "and"}, random.Random(0))
    assert swapped.paragraphs == [primary, "and Ahab's whale, whale... isn't Ahab!", primary]


def test_build_trial_documents_prefers_same_topic(texts_by_author):
    texts = [
        AuthoredText(name, name, texts_by_author[name], str(k % 3))
        for k, name in enumerate(texts_by_author)
    ]
    topic = {paragraph: text.topic for text in texts for paragraph in text.paragraphs}
    documents = build_trial_documents(texts, 10, 5)
    assert [each.truth.multi_author for each in documents] == [False, True, True] * 5
    assert all(len(set(map(topic.get, each.paragraphs))) == 1 for each in documents)


@pytest.mark.parametrize("is_one_author, author_count", [(False, 12), (True, 1)])
def test_build_chains_joins_twelve_distinct_excerpts(is_one_author, author_count):
    texts = [
        AuthoredText(str(k), str(k), [f"{k} {index} " + "a " * 2500 for index in range(25)])
        for k in range(12)
    ]
    (chain,) = build_chains(texts, 1, is_one_author)
    assert sum(chain.truth.changes) == 11 and len(set(chain.paragraphs)) == 24
    assert len({paragraph.split()[0] for paragraph in chain.paragraphs}) == author_count


def test_compute_cllr_is_one_without_evidence_and_penalizes_errors():
    assert compute_cllr([1], [1, 1]) == 1
    assert compute_cllr([1 / 3], [3]) == pytest.approx(0.415, abs=0.001)
    assert compute_cllr([3], [1 / 3]) == 2


def test_insert_sentences_returns_offset_in_longest_paragraph():
    document, index, offset = insert_sentences(["Short.", "It rained. We left."], "New text.")
    assert document.paragraphs == ["Short.", "It rained. New text. We left."]
    assert (index, offset) == (1, len("It rained. "))


def test_is_detected_rejects_oversegmentation():
    assert is_detected([4], [5, 8], tolerance=1) and not is_detected([3], [5, 8], tolerance=1)
    assert not is_detected(range(1, 10), [5, 8], tolerance=1)


@pytest.mark.parametrize("line", ["{", "[]", '{"author": "a"}', '{"author": 1, "paragraphs": "x"}'])
def test_read_genres_names_invalid_line(line, tmp_path):
    valid = json.dumps({"author": "a", "paragraphs": ["word " * 20]})
    (tmp_path / "essays.jsonl").write_text(f"{valid}\n{line}\n")
    with pytest.raises(InputError, match=r"essays.jsonl: text 2 is not"):
        read_genres(tmp_path)
