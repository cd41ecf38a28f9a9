"""Checks on the real PAN 2021 corpus. They run when DATA is given."""

import random

import numpy as np
import pytest

from stylechange.core.documents import build_labels, flatten_paragraphs
from stylechange.core.metrics import pan_scores
from stylechange.experiments.strom2021.reference import extract_reference_features
from stylechange.strom2021.features import extract_features
from stylechange.strom2021.samples import TASKS, build_targets

SAMPLE_COUNTS = {
    "train": [(2800, 8400), (30636, 35416), (154082, 125679)],
    "validation": [(600, 1800), (6550, 7545), (32638, 27727)],
}


@pytest.mark.parametrize("split", SAMPLE_COUNTS)
def test_build_targets_matches_published_sample_counts(pan21, split):
    counts = [tuple(np.bincount(build_targets(pan21[split], task)[0])) for task in TASKS]
    assert counts == SAMPLE_COUNTS[split]


@pytest.mark.parametrize(
    "get_author, expected",
    [
        (lambda i: 1, [0.2, 0.3172681036570598, 0.17639095974260377]),
        (lambda i: i % 2 + 1, [0.42857142857142855, 0.34865988909426987, 0.2589771248882262]),
        (lambda i: i // 2 % 4 + 1, [0.459915405117026, 0.4943289039634536, 0.31508634786352435]),
    ],
)
def test_pan_scores_match_official_evaluator(pan21, get_author, expected):
    truth = [document.truth for document in pan21["validation"]]
    predicted = [build_labels([get_author(i) for i in range(len(t.authors))]) for t in truth]
    assert list(pan_scores(truth, predicted).values()) == pytest.approx(expected, abs=1e-15)


def test_extract_features_matches_reference(pan21):
    paragraphs = random.Random(1).sample(flatten_paragraphs(pan21["train"]), 3000)
    np.testing.assert_allclose(
        extract_features(paragraphs), extract_reference_features(paragraphs), atol=1e-4
    )
