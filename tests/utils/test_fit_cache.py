import numpy as np
from sklearn.linear_model import LogisticRegression

from stylechange.utils.fit_cache import get_fit_path, load_or_fit

X = np.random.default_rng(0).normal(size=(200, 3))
y = X[:, 0] > 0


def test_get_fit_path_depends_on_name_and_inputs():
    assert get_fit_path("a", [X, 1]) == get_fit_path("a", [X.copy(), 1])
    assert (
        len({get_fit_path("a", [X, 1]), get_fit_path("a", [-X, 1]), get_fit_path("b", [X, 1])}) == 3
    )


def test_load_or_fit_refits_only_for_corrupt_file(tmp_path):
    def get_cached_call(call):
        return load_or_fit(tmp_path / "fit.zip", lambda: {"call": np.array(call)})["call"]

    assert (get_cached_call(1), get_cached_call(2)) == (1, 1)
    (tmp_path / "fit.zip").write_bytes(b"cut off")
    assert (get_cached_call(3), get_cached_call(4)) == (3, 3)


def test_load_or_fit_caches_estimators(tmp_path):
    fitted = load_or_fit(
        tmp_path / "fit.zip", lambda: {"model": LogisticRegression().fit(X, y)}, []
    )
    stored = load_or_fit(tmp_path / "fit.zip", dict, [])
    assert (stored["model"].coef_ == fitted["model"].coef_).all()
