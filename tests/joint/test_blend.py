import numpy as np

from stylechange.core.pairs import build_pairs_from_lengths
from stylechange.joint.blend import build_cross_encoder_columns


def test_cross_encoder_columns_are_zero_for_nonadjacent_pairs():
    boundary_logits = np.arange(1, 7).reshape(3, 2)
    columns = build_cross_encoder_columns(
        boundary_logits, [np.ones(3), np.ones(1)], build_pairs_from_lengths([3, 2])
    )
    assert columns["cross-encoder's logits"].tolist() == [[1, 2], [0, 0], [3, 4], [5, 6]]
