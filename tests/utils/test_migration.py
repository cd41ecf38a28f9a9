"""Loading trees that lack what the installed scikit-learn has, as after a minor release."""

import numpy as np
import pytest
from numpy.lib.recfunctions import append_fields, drop_fields
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from stylechange.utils.errors import InputError
from stylechange.utils.serialization import read_weights, write_weights

pytestmark = pytest.mark.filterwarnings("error")
X, y = make_classification(60, random_state=0)


@pytest.fixture
def reload(tmp_path):
    def reload_estimator(estimator):
        write_weights(tmp_path / "weights.skops", estimator, [])
        return read_weights(tmp_path / "weights.skops", [])

    return reload_estimator


@pytest.fixture
def tree():
    return DecisionTreeClassifier(random_state=0).fit(X, y)


def test_migrate_tree_fills_added_arguments_and_node_fields(tree, reload):
    expected = tree.predict_proba(X)
    _, arguments, state = tree.tree_.__reduce__()
    nodes = drop_fields(state["nodes"], ["split_kind", "left_cat_bitset", "missing_go_to_left"])
    tree.tree_ = arguments[:3], state | {"nodes": nodes}
    del tree.is_categorical_, tree.categorical_features, tree.ccp_alpha
    loaded = reload(tree)
    assert np.array_equal(loaded.predict_proba(X), expected)
    assert loaded.get_params() == DecisionTreeClassifier(random_state=0).get_params()
    split_kinds = loaded.tree_.__getstate__()["nodes"]["split_kind"]
    assert np.array_equal(split_kinds, state["nodes"]["split_kind"])


def test_fill_missing_attributes_completes_forest(reload):
    forest = RandomForestClassifier(3, random_state=0).fit(X, y)
    expected = forest.predict_proba(X)
    for estimator in forest, *forest.estimators_:
        del estimator.is_categorical_, estimator.monotonic_cst
    loaded = reload(forest)
    assert np.array_equal(loaded.predict_proba(X), expected)
    assert np.array_equal(clone(loaded).fit(X, y).predict_proba(X), expected)


def test_fill_missing_attributes_converts_c_to_alpha(reload):
    regression = LogisticRegression(C=4, solver="liblinear", dual=False)
    del regression.alpha
    assert reload(regression).fit(X, y).get_params() == LogisticRegression(alpha=0.25).get_params()


def test_migrate_tree_rejects_unknown_node_field(tree, reload):
    _, arguments, state = tree.tree_.__reduce__()
    nodes = drop_fields(state["nodes"], "left_cat_bitset")
    nodes = append_fields(nodes, "future", np.zeros(len(nodes)), usemask=False)
    tree.tree_ = arguments, state | {"nodes": nodes}
    with pytest.raises(InputError, match="future.*upgrade scikit-learn"):
        reload(tree)


@pytest.mark.parametrize("index, split_kind", [(0, -1), (0, 1), (0, 2), (0, 9), (-1, 0)])
def test_read_weights_rejects_invalid_split_kind(tree, reload, index, split_kind):
    tree.tree_.__getstate__()["nodes"]["split_kind"][index] = split_kind
    with pytest.raises(InputError, match="decision tree is damaged"):
        reload(tree)


def test_read_weights_rejects_truncated_category_counts(tree, reload):
    _, arguments, state = tree.tree_.__reduce__()
    tree.tree_ = (*arguments[:3], arguments[3][:1]), state
    with pytest.raises(InputError, match="decision tree is damaged"):
        reload(tree)
