from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from stylechange.strom2021 import fits
from stylechange.strom2021.classifiers import BatchedNB, StoppedLightGBM
from stylechange.strom2021.fits import FitJob, hash_matrix, run_fit_job, run_fit_jobs
from stylechange.utils.cache import get_cache_directory

X, y = make_classification(200, random_state=1)
JOB = FitJob(BatchedNB(), X, y, np.arange(200) >= 150, hash_matrix(X))


def test_run_fit_jobs_reuses_cache_unless_damaged():
    (first,), (second,) = run_fit_jobs([JOB]), run_fit_jobs([JOB])
    assert second["reused"] and second["seconds"] == first["seconds"]
    (get_cache_directory("fits") / f"{first['key']}.zip").write_bytes(b"damaged")
    np.testing.assert_array_equal(run_fit_jobs([JOB])[0]["held_out"], first["held_out"])


def test_run_fit_jobs_key_depends_on_every_input():
    changed = X.copy()
    changed[-1, -1] += 1
    jobs = [
        JOB,
        replace(JOB, X=changed, matrix_hash=hash_matrix(changed)),
        replace(JOB, X=-X, matrix_hash=None),
        replace(JOB, y=1 - y),
        replace(JOB, held_out=~JOB.held_out),
        replace(JOB, classifier=BatchedNB(alpha=2)),
    ]
    assert len({fit["key"] for fit in run_fit_jobs(jobs)}) == len(jobs)


@pytest.mark.parametrize(
    "classifier",
    [GaussianNB(), KNeighborsClassifier(algorithm="brute", weights=lambda distance: distance)],
)
def test_run_fit_jobs_never_caches_unknown_types_or_callables(classifier):
    (fit,) = run_fit_jobs([replace(JOB, classifier=classifier)])
    assert (fit["key"], fit["reused"], len(fit["held_out"])) == (None, False, 50)


def test_run_fit_jobs_caches_nested_literal_parameters():
    classifier = StoppedLightGBM({"metric": ["auc"], "max_bin": np.int64(7)}, rounds=1)
    (fit,) = run_fit_jobs([replace(JOB, classifier=classifier)])
    assert fit["key"] is not None


def test_run_fit_jobs_workers_match_in_process_fit(monkeypatch):
    monkeypatch.setattr(fits, "MIN_PARALLEL_ELEMENTS", 0)
    jobs = [replace(JOB, classifier=StoppedLightGBM(rounds=rounds)) for rounds in (1, 4)]
    for job, fit in zip(jobs, run_fit_jobs(jobs)):
        np.testing.assert_array_equal(fit["held_out"], run_fit_job(job)["held_out"])
