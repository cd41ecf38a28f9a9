"""Base classifiers with one thing changed, for `make claims` to compare with those of Table 2."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator

from stylechange.strom2021.features import FEATURE_NAMES
from stylechange.strom2021.fits import FIT_CACHE_VERSION, FitJob, hash_matrix, run_fit_job
from stylechange.strom2021.matrices import Matrix
from stylechange.strom2021.stacking import predict_mean_probability
from stylechange.strom2021.stores import EMBEDDING_DIM
from stylechange.utils.cache import get_versions
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.jobs import WORKER_COUNT, run_jobs
from stylechange.utils.serialization import Arrays

# One of the readability measures is a count of difficult words, which it is sensible to add up.
IS_READABILITY = np.array(
    [name.startswith("readability") and "difficult_words" not in name for name in FEATURE_NAMES]
)


def compute_absolute_difference(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Compute the elementwise absolute difference of the paragraph vectors."""
    return np.abs(earlier - later)


def join_both_views(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Join vectors of an embedding then text features: add the former, concatenate the latter."""
    embeddings = earlier[:, :EMBEDDING_DIM] + later[:, :EMBEDDING_DIM]
    return np.hstack([embeddings, earlier[:, EMBEDDING_DIM:], later[:, EMBEDDING_DIM:]])


def pool_mean_readability(vectors: np.ndarray, paragraphs: Sequence[str]) -> np.ndarray:
    """Pool a document's text features: sum the counts, and average the readability scores."""
    return np.where(IS_READABILITY, vectors.mean(axis=0), vectors.sum(axis=0))


@dataclass(frozen=True)
class Variation:
    """A classifier, with the samples to fit it on and to predict.

    Attributes:
        classifier: The classifier, not yet fitted.
        X: The training samples.
        y: Their labels.
        held_out: For each model to fit, a mask of the training samples that it doesn't learn from.
        validation: The validation samples.
    """

    classifier: BaseEstimator
    X: Matrix
    y: np.ndarray
    held_out: Sequence[np.ndarray]
    validation: Matrix


def run_variation(variation: Variation) -> Arrays:
    """Predict mean probabilities on `validation`, and each model's on its `held_out` samples.

    Only the probabilities are cached. A forest on Task 3's pairs would take a gigabyte.
    """
    classifier, X, y = variation.classifier, variation.X, variation.y
    matrix_hash = hash_matrix(X)

    def fit_and_predict() -> Arrays:
        fits = [run_fit_job(FitJob(classifier, X, y, mask)) for mask in variation.held_out]
        models = [fit["model"] for fit in fits]
        return {
            "validation": predict_mean_probability(models, variation.validation),
            "held_out": np.concatenate([fit["held_out"] for fit in fits]),
        }

    settings = [type(classifier).__name__, repr(sorted(classifier.get_params().items()))]
    hashes = [matrix_hash, *map(hash_matrix, [y, *variation.held_out, variation.validation])]
    inputs = [FIT_CACHE_VERSION, settings, hashes, get_versions("scikit-learn", "lightgbm")]
    return load_or_fit(get_fit_path("variation", inputs), fit_and_predict)


def run_variations(
    variations: Mapping[str, Variation], worker_count: int = WORKER_COUNT
) -> dict[str, Arrays]:
    """Run each of `variations` in order, `worker_count` at a time."""
    jobs = [partial(run_variation, variation) for variation in variations.values()]
    return dict(zip(variations, run_jobs(jobs, "variations", worker_count)))
