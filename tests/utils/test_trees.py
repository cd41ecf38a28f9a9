import lightgbm
import numpy as np

from stylechange.utils.trees import fit_trees, predict_tree_logits

X = np.random.default_rng(0).normal(size=(200, 3))
y = X[:, 0] > 0


def test_fit_trees_gives_logits_independent_of_thread_count():
    serial_trees, parallel_trees = (
        fit_trees(lightgbm.Dataset(X, y), {"num_threads": n}, 10) for n in (1, 2)
    )
    logits = predict_tree_logits(serial_trees, X)
    assert (logits == predict_tree_logits(parallel_trees, X)).all()
    assert np.allclose(
        1 / (1 + np.exp(-logits)), lightgbm.Booster(model_str=serial_trees).predict(X)
    )
    assert np.sign(
        predict_tree_logits(serial_trees, np.array([[2, 0, 0], [-2, 0, 0]]))
    ).tolist() == [1, -1]
    assert predict_tree_logits(serial_trees, X[:0]).shape == (0,)
