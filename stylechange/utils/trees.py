"""LightGBM binary classifiers, stored as text so that loading runs no code."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import lightgbm
import numpy as np

# Building histograms column by column makes a fit repeatable, whatever the number of threads.
FIXED_HYPERPARAMETERS = {
    "objective": "binary",
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


def fit_trees(
    dataset: lightgbm.Dataset,
    hyperparameters: Mapping[str, Any],
    num_iterations: int,
    **options: Any,
) -> str:
    """Boost for up to `num_iterations`, and return the model in LightGBM's text format.

    `options` are passed to `lightgbm.train`, such as a validation set and early stopping.
    """
    booster = lightgbm.train(
        FIXED_HYPERPARAMETERS | dict(hyperparameters), dataset, num_iterations, **options
    )
    return booster.model_to_string()


@lru_cache(maxsize=8)
def load_booster(trees: str) -> lightgbm.Booster:
    """Parse the model text `trees`."""
    return lightgbm.Booster(model_str=trees)


def predict_tree_logits(trees: str, X: Any) -> np.ndarray:
    """Predict the log odds of label 1 for each row of `X`, shape (sample_count,)."""
    if not X.shape[0]:  # LightGBM refuses an empty matrix.
        return np.zeros(0)
    return np.asarray(load_booster(trees).predict(X, raw_score=True))
