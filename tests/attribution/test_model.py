"""Author profiles, probabilities and batch backgrounds."""

import numpy as np
import pytest

from stylechange.attribution.calibration import (
    Similarities,
    build_features,
    load_bundled_calibration,
)
from stylechange.attribution.cohort import Cohort
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import UNIGRAM, TokenizedText, Vocabulary
from stylechange.attribution.pipeline import DocumentBatch
from stylechange.attribution.scaling import DEFAULT_RELIABILITY
from stylechange.pan.synthetic import sample_texts

TEXTS = sample_texts()


@pytest.fixture(scope="module")
def model():
    known = {
        name: [TokenizedText.from_paragraphs(texts[:7]), TokenizedText.from_paragraphs(texts[7:14])]
        for name, texts in TEXTS.items()
    }
    return AttributionModel(known, load_bundled_calibration())


def test_bundled_weights_match_feature_names(model):
    vectors = model.vectorize_texts([TokenizedText.from_paragraphs(TEXTS["coach"])])
    features = build_features(model.compute_similarities(*vectors))
    assert features.keys() == load_bundled_calibration().weights.keys()


def test_probabilities_increase_with_document_length(model):
    def compute_mean_probability(paragraph_count):
        texts = [
            TokenizedText.from_paragraphs(texts[14 : 14 + paragraph_count])
            for texts in TEXTS.values()
        ]
        return model.predict_proba(*model.vectorize_texts(texts)).diagonal().mean()

    assert compute_mean_probability(7) > compute_mean_probability(2) + 0.1


def test_backgrounds_remove_shared_assignment(model):
    assignment = TEXTS["reporter"][:1]  # Every essay includes one author's known paragraph.
    essays = [
        TokenizedText.from_paragraphs(texts[14:] + assignment)
        for name, texts in TEXTS.items()
        if name != "reporter"
    ]
    rates, token_counts = model.vectorize_texts(essays)
    backgrounds = DocumentBatch.fit(essays, model).backgrounds
    reporter = model.names.index("reporter")
    raw, corrected = (model.predict_proba(r, token_counts) for r in (rates, rates - backgrounds))
    assert corrected[:, reporter].mean() < raw[:, reporter].mean() * 0.7


def test_backgrounds_are_zero_for_single_author_batch(model):
    papers = [
        TokenizedText.from_paragraphs(TEXTS["chatty"][start : start + 2]) for start in (14, 16, 18)
    ]
    assert not DocumentBatch.fit(papers, model).backgrounds.any()


def test_batch_is_class_only_with_enough_distinct_documents(model):
    essays = [TokenizedText.from_paragraphs(texts[14:]) for texts in TEXTS.values()]
    cohort = DocumentBatch.fit(essays, model).model.cohort
    features = cohort.build_features(np.zeros((1, len(TEXTS))))
    assert features.keys() == load_bundled_calibration().cohort_weights.keys()
    assert model.cohort is None and DocumentBatch.fit(essays[:5] * 2, model).model.cohort is None


def test_cohort_scales_down_author_whom_every_document_resembles():
    cosines = np.random.default_rng(0).normal(0, 0.05, (30, 10))
    cosines[:, 0] += 0.1
    scales = Cohort.fit(cosines).scales
    assert scales[0] < 0.85 * scales[1:].min()


@pytest.mark.parametrize("is_english", [True, False])
@pytest.mark.parametrize("author_count", [8, 30, 1000])
@pytest.mark.parametrize("separation", [0.5, 0.9, 2])
def test_class_logit_increases_with_positive_cosine(is_english, author_count, separation):
    cosines = np.random.default_rng(0).normal(0, 0.04, (1, author_count))
    cosines[0, :2] = 0.05, 0.15
    similarities = Similarities(cosines, cosines, cosines, np.ones(1), np.ones(author_count))
    cohort = Cohort(np.ones(author_count), separation)
    (ratios,) = load_bundled_calibration(is_english).compute_log_ratios(similarities, cohort)
    is_positive = cosines[0] > 0
    assert np.all(np.diff(ratios[is_positive][np.argsort(cosines[0, is_positive])]) > 0)
    assert ratios.argmax() == cosines.argmax()


def test_reliabilities_favor_punctuation_and_default_for_unlisted_ngrams():
    text = TokenizedText.from_paragraphs([", zyzzyva ."])
    vocabulary = Vocabulary(text.ngrams[:, UNIGRAM])
    comma, unlisted = load_bundled_calibration().get_reliabilities(vocabulary)
    assert comma > unlisted == DEFAULT_RELIABILITY
