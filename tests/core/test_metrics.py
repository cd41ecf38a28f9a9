import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from stylechange.core.documents import build_labels
from stylechange.core.metrics import (
    bootstrap_difference,
    compute_calibration_curve,
    count_confusions_by_document,
    pan_scores,
    summarize_scores,
)
from stylechange.utils.errors import InputError

paragraph = st.tuples(st.integers(1, 4), st.integers(1, 5))
corpora = st.lists(st.lists(paragraph, min_size=2, max_size=6), min_size=1, max_size=6)


@settings(max_examples=30)
@given(corpora)
def test_pan_scores_match_scikit_learn_on_pooled_labels(corpus):
    truth, predicted = ([build_labels([p[side] for p in d]) for d in corpus] for side in (0, 1))

    def compute_pooled_f1(get_labels, labels):
        sides = ([x for each in side for x in get_labels(each)] for side in (truth, predicted))
        return f1_score(*sides, labels=labels, average="macro", zero_division=0)

    assert pan_scores(truth, predicted) == pytest.approx(
        {
            "task1_score": compute_pooled_f1(lambda each: [each.multi_author], None),
            "task2_score": compute_pooled_f1(lambda each: each.changes, [0, 1]),
            "task3_score": compute_pooled_f1(lambda each: each.authors, [1, 2, 3, 4]),
        }
    )


def test_pan_scores_reject_per_document_length_mismatch():
    short, long = build_labels([1, 2]), build_labels([1, 2, 1])
    with pytest.raises(InputError):
        pan_scores([short, long], [long, short])


def test_summarize_scores_resamples_whole_documents():
    is_correct = np.random.default_rng(0).random(400) < 0.7
    counts = count_confusions_by_document(
        [[1] * 50] * 400, [[int(r)] * 50 for r in is_correct], (0, 1)
    )
    low, high = summarize_scores(counts)["accuracy_interval"]
    assert high - low == pytest.approx(2 * 1.96 * is_correct.std() / 400**0.5, rel=0.1)


def test_bootstrap_difference_is_zero_for_identical_systems():
    truth, predicted = np.random.default_rng(0).integers(2, size=(2, 100, 1))
    counts = count_confusions_by_document(truth, predicted, (0, 1))
    assert bootstrap_difference(counts, counts, 50) == {
        "difference": 0,
        "difference_interval": [0, 0],
    }


def test_compute_calibration_curve_weights_error_by_bin_size():
    assert compute_calibration_curve([1, 1, 1, 0], [0.75] * 4)["error"] == 0
    assert compute_calibration_curve([1, 1, 0, 0], [1.0, 1.0, 1.0, 0.1]) == {
        "prob_pred": [0.1, 1.0],
        "prob_true": [0, 2 / 3],
        "counts": [1, 3],
        "error": pytest.approx((0.1 + 3 * 1 / 3) / 4),
    }
