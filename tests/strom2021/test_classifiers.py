import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stylechange.experiments.strom2021.published import TABLE1
from stylechange.strom2021.classifiers import BatchedNB, StoppedLightGBM, StoppedMLP, table1
from stylechange.strom2021.samples import TASKS, VIEWS
from stylechange.strom2021.settings import LIGHTGBM_SETTINGS

X, y = make_classification(240, flip_y=0.2, random_state=0)
TRAIN, HELD_OUT = (X[:160], y[:160]), (X[160:], y[160:])


def test_table1_matches_published_classifiers():
    assert {task: {view: list(table1(task, view)) for view in VIEWS} for task in TASKS} == TABLE1


@pytest.mark.parametrize("task, view", LIGHTGBM_SETTINGS)
def test_table1_reduces_only_trees_on_embedding_pairs(task, view):
    published = LIGHTGBM_SETTINGS[task, view]
    assert table1(task, view, exact=True)["LightGBM"].settings == published
    departs = view == "embeddings" and task != "task1"
    assert (table1(task, view)["LightGBM"].settings != published) == departs
    assert (repr(table1(task, view)) != repr(table1(task, view, exact=True))) == departs


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "classifier", [StoppedLightGBM(rounds=20), StoppedMLP(max_iter=20, random_state=0), BatchedNB()]
)
def test_classifiers_refit_from_scratch_in_pipeline(classifier):
    pipeline = make_pipeline(StandardScaler(), clone(classifier))
    first = pipeline.fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(pipeline.predict(X), first.argmax(axis=1))
    np.testing.assert_array_equal(pipeline.fit(X[:, :3], 1 - y).fit(X, y).predict_proba(X), first)


def test_stopped_lightgbm_keeps_trees_up_to_best_round():
    stopped = StoppedLightGBM().fit(*TRAIN, *HELD_OUT)
    assert stopped.rounds_ < 100
    fixed_rounds = StoppedLightGBM(rounds=stopped.rounds_).fit(*TRAIN)
    np.testing.assert_array_equal(stopped.predict_proba(X), fixed_rounds.predict_proba(X))


def test_stopped_lightgbm_is_independent_of_thread_count():
    single_thread, two_threads = (
        StoppedLightGBM({"num_threads": n}, rounds=5).fit(X, y) for n in (1, 2)
    )
    np.testing.assert_array_equal(single_thread.predict_proba(X), two_threads.predict_proba(X))


def test_stopped_mlp_restores_best_weights():
    network = StoppedMLP(learning_rate_init=0.02, n_iter_no_change=5, random_state=0)
    losses = network.fit(*TRAIN, *HELD_OUT).held_out_losses_
    assert len(losses) == np.argmin(losses) + 1 + 5
    assert log_loss(y[160:], network.predict_proba(X[160:])) == pytest.approx(min(losses))
    assert network.predict(X).tolist() == network.predict_proba(X).argmax(axis=1).tolist()


def test_batched_nb_matches_bernoulli_nb():
    X, y = make_classification(9000, n_features=5, random_state=0)
    expected = BernoulliNB().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(BatchedNB().fit(X, y).predict_proba(X), expected)
