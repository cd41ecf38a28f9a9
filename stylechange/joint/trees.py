"""Fitting and running LightGBM models that are serialized as byte arrays.

The joint system's fitted state is one dictionary of arrays, which loads without running code.
A LightGBM model is stored in it as the UTF-8 bytes of its text format.
"""

from typing import Any

import lightgbm
import numpy as np

from stylechange.utils.cache import get_versions
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.serialization import Arrays
from stylechange.utils.trees import fit_trees, predict_tree_logits

# Several fits run in parallel, so each uses one thread.
SHARED_PARAMETERS = {"max_bin": 63, "num_threads": 1}


def load_or_fit_trees(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, num_iterations: int, **params: Any
) -> np.ndarray:
    """Fit LightGBM with `params` to `X`, `y` and `weights`, or load that fit from the cache.

    The cache key hashes the training data, so a change to any feature invalidates it.
    """
    params = SHARED_PARAMETERS | params

    def fit() -> Arrays:
        text = fit_trees(lightgbm.Dataset(X, y, weight=weights), params, num_iterations)
        return {"trees": np.frombuffer(text.encode(), np.uint8)}

    inputs = [X, y, weights, num_iterations, params, get_versions("lightgbm")]
    return load_or_fit(get_fit_path("trees", inputs), fit)["trees"]


def predict_logits(trees: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Predict a logit for each row of `X` with the serialized `trees`, shape (row_count,)."""
    return predict_tree_logits(trees.tobytes().decode(), X).astype(np.float32)
