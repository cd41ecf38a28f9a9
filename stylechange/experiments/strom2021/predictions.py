"""Validation probabilities that both `make reproduce` and `make claims` need, computed once."""

import numpy as np
from sklearn.base import BaseEstimator

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.strom2021.fits import FitJob, hash_matrix, run_fit_jobs
from stylechange.strom2021.matrices import Matrix
from stylechange.strom2021.samples import VIEWS, build_sample_matrix, build_targets
from stylechange.strom2021.stacking import StackingEnsemble, predict_fold_averages
from stylechange.utils.fit_cache import get_fit_path, load_or_fit


def get_fit_keys(ensemble: StackingEnsemble) -> list[str]:
    """Return the cache keys of the base models, which determine `ensemble`'s predictions."""
    return [fit["key"] for column in ensemble.columns_ for fit in column["fits"]]


def predict_base_probabilities(ensemble: StackingEnsemble, X: dict[str, Matrix]) -> np.ndarray:
    """Predict the meta-learner's inputs; shape (sample_count, base_classifier_count).

    The result is cached, since nearest-neighbour prediction takes minutes.
    """
    inputs = [get_fit_keys(ensemble), {view: hash_matrix(matrix) for view, matrix in X.items()}]
    path = get_fit_path("base-probabilities", inputs)
    return load_or_fit(path, lambda: {"Z": predict_fold_averages(ensemble.columns_, X)})["Z"]


def predict_with_leaky_stopping(
    lightgbm: BaseEstimator, train: Corpus, validation: Corpus
) -> np.ndarray:
    """Predict Task 1's validation probabilities under the released code's LEAKY protocol.

    `lightgbm` learns from the text features of all training documents, and stops at the round that
    is best on the validation documents themselves. This is run only to measure that leak.
    """
    documents, view = train + validation, VIEWS["text"]
    X = build_sample_matrix(view, view.vectors(flatten_paragraphs(documents)), documents, "task1")
    y, document_index = build_targets(documents, "task1")
    (fit,) = run_fit_jobs([FitJob(lightgbm, X, y, document_index >= len(train))])
    return fit["held_out"]
