import numpy as np

from stylechange.joint.features import compare_pairs, extract_features, fit_feature_statistics
from stylechange.joint.pairs import flatten_authors, stack_columns
from stylechange.joint.scorer import cross_fit_metric, cross_fit_pair_trees


def test_cross_fit_ignores_labels_of_held_out_fold(train):
    features, fold = extract_features(train[:16]), np.arange(16) % 2
    pairs, authors = features.pairs, flatten_authors(train[:16])
    groups, x = compare_pairs(features, fit_feature_statistics(features))
    in_first_fold = np.repeat(fold, pairs.lengths) == 0
    corrupted_authors = np.where(in_first_fold, 1, authors)
    for stage, X, mask in [
        (cross_fit_metric, x, in_first_fold),
        (cross_fit_pair_trees, stack_columns(groups["cosines"]), fold[pairs.document] == 0),
    ]:
        _, expected = stage(X, pairs, authors, fold, 0)
        _, corrupted = stage(X, pairs, corrupted_authors, fold, 0)
        assert np.array_equal(expected[mask], corrupted[mask])
        assert not np.array_equal(expected[~mask], corrupted[~mask])
