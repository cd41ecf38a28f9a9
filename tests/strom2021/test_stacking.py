import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.neighbors import KNeighborsClassifier

from stylechange.strom2021.classifiers import BatchedNB, StoppedLightGBM, table1
from stylechange.strom2021.stacking import (
    StackingEnsemble,
    assign_folds,
    collect_out_of_fold,
    fit_standalone_lightgbm,
    predict_fold_averages,
)
from stylechange.utils.cache import get_cache_directory
from stylechange.utils.errors import InputError

X, y = make_classification(240, random_state=0)
groups = np.arange(240) // 3


def test_assign_folds_keeps_document_in_one_fold():
    fold = assign_folds(y, groups)
    assert set(fold) == {0, 1, 2, 3} and (fold.reshape(-1, 3) == fold[::3, None]).all()


def test_assign_folds_rejects_rare_label():
    with pytest.raises(
        InputError, match="folds=4 requires 8 documents per label; got 7 with label=1"
    ):
        assign_folds((groups < 7).astype(int), groups)


def test_collect_out_of_fold_uses_held_out_model():
    ensemble = StackingEnsemble({"v": {"NB": BatchedNB()}}).fit({"v": X}, y, groups)
    held_out = ensemble.fold_ == 2
    expected = BatchedNB().fit(X[~held_out], y[~held_out]).predict_proba(X[held_out])[:, 1]
    Z = collect_out_of_fold(ensemble.columns_, ensemble.fold_)
    np.testing.assert_allclose(Z[held_out, 0], expected)


def test_fit_standalone_lightgbm_uses_mean_fold_rounds():
    classifiers = {"text": {"LightGBM": StoppedLightGBM(rounds=40)}}
    ensemble = StackingEnsemble(classifiers).fit({"text": X}, y, groups)
    rounds = [fit["model"].rounds_ for fit in ensemble.columns_[0]["fits"]]
    assert fit_standalone_lightgbm(ensemble, {"text": X}, y)["model"].rounds_ == round(
        np.mean(rounds)
    )


def test_meta_learner_ignores_document_memorization():
    rng = np.random.default_rng(0)
    identity, noise = rng.normal(size=(200, 5)), rng.integers(2, size=200)
    documents = np.arange(600) // 3
    ensemble = StackingEnsemble({"v": {"KNN": KNeighborsClassifier(1)}})
    ensemble.fit({"v": identity[documents]}, noise[documents], documents)
    assert abs(ensemble.meta_.coef_.item()) < 1  # Folds over samples would give about 6.


def test_predict_fold_averages_averages_four_models():
    ensemble = StackingEnsemble({"v": {"NB": BatchedNB()}}).fit({"v": X}, y, groups)
    models = [fit["model"] for fit in ensemble.columns_[0]["fits"]]
    assert len(models) == 4 and sum(model.class_count_.sum() for model in models) == 3 * len(y)
    mean = np.mean([model.predict_proba(X)[:, 1] for model in models], axis=0)
    np.testing.assert_allclose(predict_fold_averages(ensemble.columns_, {"v": X})[:, 0], mean)


def test_stacking_ensemble_resumes_from_partial_cache():
    classifiers = table1("task2", "text")
    classifiers["Random forest"].set_params(n_estimators=5)
    classifiers["MLP"].set_params(max_iter=5)
    ensemble = StackingEnsemble({"v": classifiers})
    expected = ensemble.fit({"v": X}, y, groups).predict_proba({"v": X})
    for column in ensemble.columns_:
        (get_cache_directory("fits") / f"{column['fits'][1]['key']}.zip").unlink()
    resumed = clone(ensemble).fit({"v": X}, y, groups)
    assert [fit["reused"] for fit in resumed.columns_[0]["fits"]] == [True, False, True, True]
    np.testing.assert_array_equal(resumed.predict_proba({"v": X}), expected)
