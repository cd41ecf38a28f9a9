"""Reduced fits for the sample profile, which only has to show that the code works."""

from collections.abc import Mapping

from sklearn.base import BaseEstimator

from stylechange.strom2021.classifiers import table1
from stylechange.strom2021.settings import LIGHTGBM_SETTINGS

SAMPLE_FRACTION = 0.6  # Enough documents to give every fold both labels of Task 1.
FAST_HYPERPARAMETERS = {
    "LightGBM": {"rounds": 10},
    "Random forest": {"n_estimators": 5},
    "MLP": {"max_iter": 3},
}


def build_fast_classifiers(
    task: str, view: str, seed: int = 0, settings: Mapping = LIGHTGBM_SETTINGS
) -> dict[str, BaseEstimator]:
    """Build the classifiers of `table1` with few trees and epochs.

    The sample's authors are so separable that the held-out loss keeps falling, and early stopping
    alone would let a fit run for thousands of rounds.
    """
    return {
        name: classifier.set_params(**FAST_HYPERPARAMETERS.get(name, {}))
        for name, classifier in table1(task, view, seed, settings).items()
    }
