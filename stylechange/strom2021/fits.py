"""Parallel, cached fitting of base classifiers.

The three ensembles hold 22 base classifiers, each fitted on four folds. The fits are independent,
so each worker runs one at a time. Each is cached on completion, under a hash of its data and
hyperparameters: an interrupted run loses only the fits in progress, and a changed feature
invalidates exactly the fits that used it.

Only the paper's classifier types are cached. An edit to a user-defined class is undetectable, so
such a class is always refitted, in this process, where it is defined.
"""

import hashlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.validation import has_fit_parameter

from stylechange.strom2021.classifiers import BatchedNB, StoppedLightGBM, StoppedMLP
from stylechange.strom2021.matrices import Matrix, iterate_batches
from stylechange.utils.cache import get_versions
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.jobs import WORKER_COUNT, run_jobs
from stylechange.utils.worker import release_memory

Classifiers = Mapping[str, Mapping[str, BaseEstimator]]  # By view, and then by name.
FitResult = dict[str, Any]  # See `run_fit_jobs`.
Column = dict[str, Any]  # See `fit_columns`.

FIT_CACHE_VERSION = 1  # Increment when a code change alters the result of a fit.
MIN_PARALLEL_ELEMENTS = 20_000_000  # Smaller workloads finish before workers could start.
_CUSTOM_TYPES = (StoppedLightGBM, StoppedMLP, BatchedNB)
_CACHEABLE_TYPES = (*_CUSTOM_TYPES, RandomForestClassifier, KNeighborsClassifier)

# The types allowed in a cached fit or a saved model, beyond those that skops trusts.
ALLOWED_TYPES: tuple[str, ...] = tuple(f"{cls.__module__}.{cls.__name__}" for cls in _CUSTOM_TYPES)


@dataclass(frozen=True)
class FitJob:
    """The inputs of one fit.

    Args:
        classifier: The unfitted classifier.
        X: All samples, shape (sample_count, feature_count).
        y: Their labels, shape (sample_count,).
        held_out: Boolean mask of the samples excluded from training.
        matrix_hash: `hash_matrix(X)`, if precomputed for several jobs with the same `X`.
    """

    classifier: BaseEstimator
    X: Matrix
    y: np.ndarray
    held_out: np.ndarray
    matrix_hash: str | None = None


def hash_matrix(X: Matrix) -> str:
    """Return the SHA-256 digest of the row count and every element of `X`."""
    digest = hashlib.sha256(str(len(X)).encode())
    for _, rows in iterate_batches(X):
        digest.update(np.ascontiguousarray(rows).data)
    return digest.hexdigest()


def run_fit_job(job: FitJob) -> FitResult:
    """Fit uncached, in this process; return `model`, `held_out` probabilities and `seconds`."""
    start = time.perf_counter()
    model, held_out = clone(job.classifier), job.held_out
    X_val = job.X[held_out]
    stops_early = held_out.any() and has_fit_parameter(model, "X_val")
    stopping = {"X_val": X_val, "y_val": job.y[held_out]} if stops_early else {}
    model.fit(job.X[~held_out], job.y[~held_out], **stopping)
    probabilities = model.predict_proba(X_val)[:, 1] if held_out.any() else np.empty(0)
    return {"model": model, "held_out": probabilities, "seconds": time.perf_counter() - start}


def run_fit_jobs(jobs: Sequence[FitJob], description: str = "fits") -> list[FitResult]:
    """Run `jobs` in parallel, or load their results from the cache.

    Args:
        jobs: The fits to run.
        description: The label of the progress bar.

    Returns:
        For each job, the fitted `model`, its probabilities of label 1 for the `held_out` samples,
        the elapsed `seconds`, its cache `key` or None, and whether it was `reused` from the cache.
    """
    paths = [_get_cache_path(job) for job in jobs]
    missing = {path: job for path, job in zip(paths, jobs) if path and not path.exists()}
    element_count = sum(len(job.X) * job.X[:1].size for job in missing.values())
    use_workers = len(missing) > 1 and element_count > MIN_PARALLEL_ELEMENTS
    calls = [partial(_load_or_run_job, path, job) for path, job in missing.items()]
    results = run_jobs(calls, description, WORKER_COUNT if use_workers else 1)
    computed: dict[Path | None, FitResult] = dict(zip(missing, results))
    if use_workers:
        release_memory()
    fits = []
    for path, job in zip(paths, jobs):
        cache_status = {"key": path and path.stem, "reused": bool(path) and path not in computed}
        fits.append((computed.get(path) or _load_or_run_job(path, job)) | cache_status)
    return fits


def fit_classifier(classifier: BaseEstimator, X: Matrix, y: np.ndarray) -> FitResult:
    """Fit a clone of `classifier` on all samples; return the result as `run_fit_jobs` does."""
    return run_fit_jobs([FitJob(classifier, X, y, held_out=np.zeros(len(y), bool))])[0]


def fit_columns(
    classifiers: Classifiers, X: Mapping[str, Matrix], y: np.ndarray, fold: np.ndarray
) -> list[Column]:
    """Fit each classifier once for each fold, with that fold held out.

    Args:
        classifiers: For each view's name, its unfitted classifiers by name.
        X: Each view's samples.
        y: Their labels.
        fold: The fold of each sample.

    Returns:
        For each classifier, its `view`, its `name`, and its `fits` as `run_fit_jobs` gives them.
    """
    held_out = [fold == fold_index for fold_index in np.unique(fold)]
    columns, jobs = [], []
    for view, view_classifiers in classifiers.items():
        matrix_hash = hash_matrix(X[view])
        for name, classifier in view_classifiers.items():
            columns.append({"view": view, "name": name})
            jobs += [FitJob(classifier, X[view], y, mask, matrix_hash) for mask in held_out]
    fits = iter(run_fit_jobs(jobs, f"stacking {len(y):,} samples"))
    return [column | {"fits": [next(fits) for _ in held_out]} for column in columns]


def _get_cache_path(job: FitJob) -> Path | None:
    """Return the cache path of the result of `job`, or None if it is not cacheable."""
    cls, parameters = type(job.classifier), sorted(job.classifier.get_params().items())
    has_search_tree = getattr(job.classifier, "algorithm", "brute") != "brute"  # Not serializable.
    if cls not in _CACHEABLE_TYPES or has_search_tree or not _is_literal(parameters):
        return None
    hashes = [job.matrix_hash or hash_matrix(job.X), hash_matrix(job.y), hash_matrix(job.held_out)]
    versions = get_versions("scikit-learn", "lightgbm")
    key = [FIT_CACHE_VERSION, cls.__name__, repr(parameters), hashes, versions]
    return get_fit_path("strom2021", repr(key))


def _load_or_run_job(path: Path | None, job: FitJob) -> FitResult:
    return load_or_fit(path, partial(run_fit_job, job), ALLOWED_TYPES) if path else run_fit_job(job)


def _is_literal(value: Any) -> bool:
    """Return whether `value` holds only scalars and containers, so that `repr` identifies it."""
    if isinstance(value, dict | list | tuple):
        return all(map(_is_literal, value.items() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | np.generic | None)
