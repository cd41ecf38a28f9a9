"""The style evidence: its likelihood ratio, its posterior and its training."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylechange import JointPooled, load_model
from stylechange.core.documents import Document
from stylechange.pooled import authorship
from stylechange.pooled.profiles import extract_profiles
from stylechange.pooled.splicing import build_contrasts
from stylechange.utils.errors import InputError


def build_group(texts_by_author, names, count):
    texts = {(name, half): texts_by_author[name][half::2] for name in names for half in (0, 1)}
    return build_contrasts(texts, {key: key[0] for key in texts}, count)


@given(st.floats(-30, 30), st.floats(0.001, 1000))
def test_compute_author_probability_is_posterior_of_three_hypotheses(log_odds, ratio):
    likelihoods = np.array([1, np.exp(-log_odds), 1 / ratio])
    actual = authorship.compute_author_probability(log_odds, ratio)
    assert actual == pytest.approx(likelihoods[0] / likelihoods.sum(), abs=1e-9)


def test_build_contrasts_draws_passages_from_own_and_other_author(texts_by_author):
    author = {paragraph: name for name, text in texts_by_author.items() for paragraph in text}
    for primary, same, other, start in build_group(texts_by_author, texts_by_author, 40):
        (own,) = {author[paragraph] for paragraph in primary + same}
        assert author[other[0]] != own and not set(primary) & set(same)
        assert len(same) == len(other) <= len(primary) and 0 <= start <= len(primary)


def test_build_contrasts_is_empty_without_repeated_authors(texts_by_author):
    assert build_contrasts(texts_by_author, {name: name for name in texts_by_author}, 10) == []


def test_compute_style_evidence_does_not_depend_on_other_passages(general, texts_by_author):
    paragraphs = texts_by_author["formal"][:10] + texts_by_author["chatty"][:6]
    counts, primary = extract_profiles(paragraphs, general.habits), np.arange(10)
    passages = [np.arange(10, 13), np.arange(2, 4), np.arange(13, 16)]
    together = authorship.compute_style_evidence(counts, passages, primary, general.weights)
    for passage, expected in zip(passages, together):
        reference = np.setdiff1d(primary, passage)
        actual = authorship.compute_style_evidence(counts, [passage], reference, general.weights)
        assert actual == pytest.approx([expected], rel=1e-3)


def test_examine_bounds_probability_by_style_evidence(general, texts_by_author):
    paragraphs = texts_by_author["formal"][:12] + texts_by_author["chatty"][:6]
    segmentation = general.examine(Document("", paragraphs))
    (passage,) = (each for each in segmentation.passages if each.flagged)
    bound = passage.style_evidence / (1 + passage.style_evidence)
    assert passage.style_evidence > 1
    assert passage.probability <= segmentation.multi_author_probability <= bound
    assert max(segmentation.change_probabilities) <= segmentation.multi_author_probability


def test_fit_style_evidence_separates_unseen_authors(root, texts_by_author):
    system, names = load_model(root / "tests/models/format6-joint-pooled"), sorted(texts_by_author)
    weights = {key: array for key, array in system.weights.items() if key != "evidence weights"}
    system = replace(system, weights=weights)
    held_out = build_group(texts_by_author, names[8:], 15)
    assert system.examine(held_out[0].build_documents()[0]).passages[0].style_evidence is None
    system.fit_style_evidence([build_group(texts_by_author, names[k:8:2], 30) for k in (0, 1)])
    ratios = [
        [system.examine(each).passages[0].style_evidence for each in contrast.build_documents()]
        for contrast in held_out
    ]
    same, other = np.log(ratios).mean(axis=0)
    assert same < 0 < other


def test_fit_style_evidence_rejects_invalid_state_and_data(general, texts_by_author):
    group = build_group(texts_by_author, texts_by_author, 10)
    with pytest.raises(InputError, match=r"group sizes are \[10\]"):
        replace(general).fit_style_evidence([group])
    with pytest.raises(InputError, match="not fitted"):
        JointPooled().fit_style_evidence([group, group])
