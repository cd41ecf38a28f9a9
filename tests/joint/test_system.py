from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange import Document, InputError, Joint, habit_rates, load_model, pan_scores
from stylechange.core.documents import build_labels
from stylechange.core.pairs import build_pairs_from_lengths
from stylechange.joint import system


def test_joint_generalizes_to_validation_split(fitted_model, sample):
    truth = [document.truth for document in sample["validation"]]
    for predict_labels in (fitted_model.predict, fitted_model.detect):
        assert pan_scores(truth, predict_labels(sample["validation"]))["task2_score"] > 0.85


def test_fit_is_deterministic_with_empty_cache(fitted_model, train, tmp_path, monkeypatch):
    monkeypatch.setenv("STYLECHANGE_CACHE", str(tmp_path))
    refitted_weights = Joint(folds=2).fit(train).weights
    assert all(
        np.array_equal(refitted_weights[name], fitted_model.weights[name])
        for name in fitted_model.weights
    )


def test_fit_uses_array_keys_of_bundled_model(fitted_model, bundled_model):
    assert list(fitted_model.weights) == list(bundled_model.weights)


def test_fit_uses_custom_feature_extractor(train):
    def compute_vowel_rates(paragraphs):
        return np.array([[sum(map(text.count, "aeiou")) / len(text)] for text in paragraphs])

    custom_model = Joint(habits=compute_vowel_rates, folds=2).fit(train[:16])
    assert custom_model.weights["habit mean"].shape == (1,)
    assert len(custom_model.predict(train[:1])[0].authors) == len(train[0].paragraphs)


def test_verdicts_gives_one_author_for_one_paragraph(fitted_model):
    (verdict,) = fitted_model.verdicts([Document("1", ["Alone."])])
    assert verdict.multi_author_probability == 0
    assert verdict.solution == verdict.consistent == build_labels([1])


@settings(max_examples=15)
@given(st.lists(st.text(), min_size=1, max_size=5))
def test_verdicts_is_consistent_for_any_text(fitted_model, paragraphs):
    (verdict,) = fitted_model.verdicts([Document("1", paragraphs)])
    assert verdict.consistent == build_labels(verdict.consistent.authors)
    assert len(verdict.solution.authors) == len(verdict.consistent.authors) == len(paragraphs)
    assert verdict.consistent.multi_author == (verdict.multi_author_probability > 0.5)
    assert all(0 <= p <= 1 for p in verdict.change_probabilities)


def test_predict_ignores_labels_ids_and_batching(fitted_model, sample, monkeypatch):
    documents = [*sample["validation"][:9], Document("10", ["Alone."])]
    expected = fitted_model.predict(documents)
    monkeypatch.setattr(system, "MAX_BATCH_COST", 40)
    unlabeled = [Document("x", document.paragraphs) for document in reversed(documents)]
    assert fitted_model.predict(unlabeled)[::-1] == expected
    assert fitted_model.predict([]) == []


@pytest.mark.parametrize("max_authors", [1, 2, 6])
def test_verdicts_respects_max_authors(bundled_model, monkeypatch, max_authors):
    authors, pairs = np.repeat(np.arange(6), 2), build_pairs_from_lengths([12])
    confident_logits = np.where(authors[pairs.later] == authors[pairs.earlier], 6.0, -6.0)
    monkeypatch.setattr(Joint, "logits", lambda self, documents: [confident_logits])
    document = Document("1", ["x"] * len(authors))
    (verdict,) = replace(bundled_model, max_authors=max_authors).verdicts([document])
    assert max(verdict.consistent.authors) == max(verdict.solution.authors) == max_authors
    assert any(verdict.solution.changes) == (max_authors > 1)


def test_verdicts_ignores_whitespace_without_keep_spacing(fitted_model, sample):
    clean = sample["validation"][:4]
    spaced = [replace(d, paragraphs=[p.replace(" ", "  ") for p in d.paragraphs]) for d in clean]
    normalizing_model = replace(fitted_model, keep_spacing=False)
    assert (
        normalizing_model.verdicts(spaced)
        == normalizing_model.verdicts(clean)
        != fitted_model.verdicts(spaced)
    )


def test_save_keeps_hyperparameters_and_rejects_custom_function(fitted_model, sample, tmp_path):
    saved = replace(fitted_model, max_authors=3, keep_spacing=False)
    saved.save(tmp_path)
    with pytest.raises(InputError, match="custom `habits` function"):
        replace(fitted_model, habits=lambda paragraphs: habit_rates(paragraphs)).save(tmp_path)
    with pytest.raises(InputError, match="not fitted"):
        Joint().save(tmp_path)
    loaded = load_model(tmp_path)
    assert (loaded.max_authors, loaded.keep_spacing) == (3, False)
    assert loaded.verdicts(sample["validation"][:3]) == saved.verdicts(sample["validation"][:3])


@pytest.mark.parametrize(
    "corrupt_arrays, expected_message",
    [
        ({"theta": np.zeros(3)}, "damaged"),
        ({"common words": np.array([2**20])}, "damaged"),
        ({"pair trees": np.zeros(9, np.uint8)}, "damaged"),
        ({"theta": np.array([print])}, "can't be loaded"),
    ],
)
def test_load_rejects_corrupt_or_pickled_arrays(
    fitted_model, tmp_path, corrupt_arrays, expected_message
):
    fitted_model.save(tmp_path)
    np.savez(*tmp_path.glob("*.npz"), **fitted_model.weights | corrupt_arrays)
    with pytest.raises(InputError, match=expected_message):
        load_model(tmp_path)


def test_joint_errors_name_invalid_input(fitted_model, sample):
    with pytest.raises(
        InputError, match="insufficient training data: folds=5 requires 10 documents"
    ):
        Joint().fit(sample["train"][::4])
    with pytest.raises(InputError, match="problem-9.txt: 501 paragraphs"):
        fitted_model.predict([Document("9", ["x"] * 501)])
    with pytest.raises(InputError, match="max_authors is 0"):
        replace(fitted_model, max_authors=0).predict(sample["validation"])
