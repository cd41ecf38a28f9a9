from copy import copy

import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from stylechange.utils.forests import pack_forests, restore_forests

X, y = make_classification(60, random_state=0)


@pytest.fixture
def forest():
    return RandomForestClassifier(4, random_state=0).fit(X, y)


def test_pack_forests_restores_forest_on_failure(forest):
    before = forest.predict_proba(X)
    with pytest.raises(OSError), pack_forests(forest):
        raise OSError
    assert (forest.predict_proba(X) == before).all()


@pytest.mark.parametrize("field, value", [("left_child", 0), ("right_child", 999), ("feature", 20)])
def test_restore_forests_rejects_invalid_node_index(forest, field, value):
    with pack_forests(forest):
        damaged = copy(forest)
    damaged.estimators_["nodes"][field][0] = value
    with pytest.raises(ValueError, match="tree is damaged"):
        restore_forests(damaged)
