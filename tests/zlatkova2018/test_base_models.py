from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer

from stylechange.zlatkova2018.base_models import BaseModel, FitTask, run_fits
from stylechange.zlatkova2018.boosting import Boosted
from stylechange.zlatkova2018.committees import Committee
from stylechange.zlatkova2018.readers import CNN


class LabelProbe(BaseModel):
    """A base model that predicts whether it received any label of a test document."""

    def fit(self, corpus, unlabelled=()):
        self.received_labels_ = any(document.labels for document in unlabelled)
        return self

    def probabilities(self, documents):
        return np.array(
            [[self.received_labels_ or bool(document.labels)] for document in documents]
        )


def test_fit_task_cache_path_depends_on_every_input(train, validation):
    fit = FitTask(Boosted(), train, validation)
    relabeled = [replace(train[0], labels=train[1].labels), *train[1:]]
    changes = {"model": Boosted(leaf=3), "train": relabeled, "test": validation[1:], "leaky": True}
    variants = [replace(fit, **{key: value}) for key, value in changes.items()]
    assert len({fit.get_cache_path(), *(other.get_cache_path() for other in variants)}) == 5
    without_vocabulary = FitTask(Committee("length"), train, validation)
    assert (
        without_vocabulary.get_cache_path()
        == replace(without_vocabulary, leaky=True).get_cache_path()
    )


def test_fit_task_loads_cached_probabilities(train, validation, monkeypatch):
    fit = FitTask(Committee("length", trees=2), train, validation)
    first = fit.load_or_predict(fit.get_cache_path())
    monkeypatch.setattr(Committee, "fit", None)
    assert (fit.load_or_predict(fit.get_cache_path()) == first).all()


@pytest.mark.parametrize(
    "model",
    [LabelProbe(), Committee("length", {"Bayes": GaussianNB()}), Committee(FunctionTransformer())],
)
def test_fit_task_does_not_cache_user_defined_model(model, train, validation):
    assert FitTask(model, train, validation).get_cache_path() is None


def test_fit_task_removes_test_labels(train, validation):
    assert not FitTask(LabelProbe(), train, validation, leaky=True).load_or_predict(None).any()


def test_run_fits_preserves_job_order():
    models = [CNN(), Boosted(), LabelProbe(), Boosted()]
    jobs = [(model, lambda index=index: index) for index, model in enumerate(models)]
    assert run_fits(jobs, corpus_size=1) == [0, 1, 2, 3]
