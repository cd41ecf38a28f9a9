"""Packing the trees of a forest into concatenated arrays, for fast serialization.

skops writes each tree as about thirty objects and five files, and its time is quadratic in the
number of files. Zlatkova et al.'s system has 4,800 trees. The trees of one forest differ only in
their nodes and seeds, so the first is stored whole as the template for the others. Trees are
serialized and rebuilt through `__reduce__` and `__setstate__`, as scikit-learn itself does.

No `Tree` object is stored, since its constructor changes between releases. The file holds the
constructor's arguments and the state, whose nodes are a structured array.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from typing import Any

import numpy as np
lazy from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier

from stylechange.utils.migration import NO_CHILD, fill_missing_attributes, migrate_tree

SPLIT_LEAF, SPLIT_NUMERIC, SPLIT_LAST = -1, 0, 2  # Values of `split_kind`; 1 and 2 are categorical.


def walk_estimators(value: Any) -> Iterator[Any]:
    """Yield every estimator nested in `value`, in pre-order."""
    if isinstance(value, dict | list | tuple) or getattr(value, "dtype", None) == "object":
        for child in value.values() if isinstance(value, dict) else value:
            yield from walk_estimators(child)
    elif hasattr(value, "get_params"):
        yield value
        yield from walk_estimators(vars(value))
    elif type(value).__module__.startswith("sklearn."):  # Such as a calibrated classifier's parts.
        yield from walk_estimators(getattr(value, "__dict__", None))


def _pack_trees(trees: list[Any]) -> dict[str, Any]:
    states = [tree.tree_.__getstate__() for tree in trees]
    first = copy(trees[0])
    first.tree_ = first.tree_.__reduce__()[1:]  # (arguments, state)
    return {
        "nodes": np.concatenate([state["nodes"] for state in states]),
        "values": np.concatenate([state["values"] for state in states]),
        "node_count": np.array([state["node_count"] for state in states]),
        "max_depth": np.array([state["max_depth"] for state in states]),
        "first": first,
        "seeds": np.array([tree.random_state for tree in trees]),
    }


def _is_forest(estimator: Any) -> bool:
    trees = getattr(estimator, "estimators_", None)
    is_ensemble = type(estimator) in (RandomForestClassifier, AdaBoostClassifier)
    return is_ensemble and isinstance(trees, list) and all(hasattr(tree, "tree_") for tree in trees)


@contextmanager
def pack_forests(model: Any) -> Iterator[None]:
    """Replace each forest and tree of `model` by plain arrays until the block exits."""
    with ExitStack() as stack:
        for estimator in walk_estimators(model):
            if _is_forest(estimator):
                stack.callback(setattr, estimator, "estimators_", estimator.estimators_)
                estimator.estimators_ = _pack_trees(estimator.estimators_)
            elif hasattr(getattr(estimator, "tree_", None), "node_count"):
                stack.callback(setattr, estimator, "tree_", estimator.tree_)
                estimator.tree_ = estimator.tree_.__reduce__()[1:]
        yield


def _unpack_trees(packed: dict[str, Any]) -> Iterator[Any]:
    arguments, first_state = packed["first"].tree_
    offsets = np.cumsum(packed["node_count"])[:-1]
    for nodes, values, depth, seed in zip(
        np.split(packed["nodes"], offsets),
        np.split(packed["values"], offsets),
        packed["max_depth"].tolist(),
        packed["seeds"].tolist(),
    ):
        tree = copy(packed["first"])
        tree.random_state = seed
        state = {"nodes": nodes, "values": values, "node_count": len(nodes), "max_depth": depth}
        tree.tree_ = arguments, first_state | state
        yield tree


def _is_valid_tree(arguments: tuple, state: dict[str, Any], column_count: int) -> bool:
    """Check that each split has later nodes as children, a valid feature, and a matching kind.

    scikit-learn follows these indices unchecked, so a damaged tree could loop for ever or read
    other memory. `left_cat_bitset` needs no check: it has a bit for every possible category.
    """
    feature_count, class_counts, output_count, category_counts, *_ = arguments
    nodes = state["nodes"]
    is_split = nodes["left_child"] != NO_CHILD
    splits = nodes[is_split]
    children = np.stack([splits["left_child"], splits["right_child"]])
    return bool(
        0 < state["node_count"] == len(nodes)
        and feature_count == len(category_counts) == column_count
        and output_count == len(class_counts)
        and ((np.flatnonzero(is_split) < children) & (children < len(nodes))).all()
        and ((splits["feature"] >= 0) & (splits["feature"] < column_count)).all()
        and (nodes["split_kind"][~is_split] == SPLIT_LEAF).all()
        and ((splits["split_kind"] >= SPLIT_NUMERIC) & (splits["split_kind"] <= SPLIT_LAST)).all()
        and np.array_equal(
            splits["split_kind"] == SPLIT_NUMERIC, category_counts[splits["feature"]] < 0
        )
    )


def _build_tree(estimator: Any) -> Any:
    """Build a `Tree` from the arguments and state in `estimator.tree_`."""
    tree_class, arguments, state = migrate_tree(*estimator.tree_)
    if not _is_valid_tree(arguments, state, estimator.n_features_in_):
        raise ValueError("a decision tree is damaged: a node index or split kind is out of range")
    tree = tree_class(*arguments)
    tree.__setstate__(state)
    return tree


def restore_forests(model: Any) -> None:
    """Unpack, migrate and validate the estimators of a loaded `model`, packed or not."""
    for estimator in walk_estimators(model):
        fill_missing_attributes(estimator)
        if isinstance(getattr(estimator, "estimators_", None), dict):
            estimator.estimators_ = list(_unpack_trees(estimator.estimators_))
        if isinstance(getattr(estimator, "tree_", None), tuple):
            estimator.tree_ = _build_tree(estimator)
