import pytest

from stylechange.core.documents import build_labels
from stylechange.pan.submissions import compute_diarization_scores, decode_single_change


@pytest.mark.parametrize("changes, authors", [([0.1, 0.3, 0.2], [1, 1, 2, 2]), ([], [1])])
def test_decode_single_change_selects_most_probable_boundary(changes, authors):
    assert decode_single_change(changes) == build_labels(authors)


def test_compute_diarization_scores_reproduces_pan_evaluator():
    assert compute_diarization_scores([1, 1, 2], [2, 2, 1]) == (1, 1)
    assert compute_diarization_scores([1, 2, 2], [1, 1, 1]) == (0.6667, 0.1667)
