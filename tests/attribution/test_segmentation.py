"""Viterbi decoding of a document's authors."""

from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from stylechange.attribution.segmentation import decode_viterbi_path


@settings(max_examples=40)
@given(arrays(np.int64, (5, 3), elements=st.integers(-9, 0)), st.integers(0, 9))
def test_decode_viterbi_path_matches_brute_force(log_scores, penalty):
    def score_path(path):
        return log_scores[range(5), path].sum() - penalty * np.count_nonzero(np.diff(path))

    expected = max(map(score_path, product(range(3), repeat=5)))
    assert score_path(decode_viterbi_path(log_scores, penalty)) == expected
