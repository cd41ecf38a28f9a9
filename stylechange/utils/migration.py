"""Loading estimators that an earlier release of scikit-learn fitted.

A minor release can add constructor parameters, fitted attributes and fields of tree nodes. Whatever
a saved estimator lacks is taken from the installed release: a parameter from the class's signature,
and the rest from a template estimator that is fitted on two rows.
"""

import inspect
import io
import json
import zipfile
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
lazy from sklearn.base import BaseEstimator
lazy from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.tree import DecisionTreeClassifier

NO_CHILD = -1  # The child index of a leaf.
MAX_FEATURE_COUNT = 10_000_000
_SCHEMA_NAME = "schema.json"


def _convert_tree_node(node: dict[str, Any]) -> dict[str, Any]:
    """Replace a skops `TreeNode` by a tuple of the tree's constructor arguments and state."""
    if node.get("__loader__") != "TreeNode":
        return node
    return {
        "__class__": "tuple",
        "__module__": "builtins",
        "__loader__": "TupleNode",
        "__id__": node["__id__"],
        "content": [node["__reduce__"]["args"], node["content"]],
    }


def convert_archive(path: Path) -> Path | io.BytesIO:
    """Return the skops archive at `path` with its trees stored as plain data, as in format 5.

    Formats 1 and 2 hold `Tree` objects, which skops would construct with outdated arguments. Those
    archives are converted in memory, and the file is not modified.
    """
    with zipfile.ZipFile(path) as archive:
        schema = archive.read(_SCHEMA_NAME)
        if b'"TreeNode"' not in schema:
            return path
        schema = json.dumps(json.loads(schema, object_hook=_convert_tree_node)).encode()
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as converted:
            for name in archive.namelist():
                converted.writestr(name, schema if name == _SCHEMA_NAME else archive.read(name))
    return buffer


@lru_cache(maxsize=64)
def _fit_template(estimator_class: type, feature_count: int = 1) -> Any:
    """Fit a default estimator on two rows. In a tree, node 0 is a numeric split, 1 a leaf."""
    return estimator_class().fit(np.repeat([[0.0], [1.0]], feature_count, axis=1), [0, 1])


@cache
def _get_default_parameters(estimator_class: type) -> dict[str, Any]:
    parameters = inspect.signature(estimator_class).parameters.items()
    return {name: p.default for name, p in parameters if p.default is not p.empty}


def _migrate_logistic_regression(regression: Any) -> None:
    """Convert `C` to `alpha` and reset deprecated parameters, so that a refit does not warn."""
    regression.alpha = 1 / regression.C
    for name, default in _get_default_parameters(LogisticRegression).items():
        if default == "deprecated" or (name == "solver" and regression.solver == "liblinear"):
            setattr(regression, name, default)


def fill_missing_attributes(estimator: Any) -> None:
    """Set the parameters and optional fitted attributes added since `estimator` was fitted."""
    if not isinstance(estimator, BaseEstimator):
        return
    if isinstance(estimator, LogisticRegression) and not hasattr(estimator, "alpha"):
        _migrate_logistic_regression(estimator)
    estimator_class: type = type(estimator)
    defaults = _get_default_parameters(estimator_class)
    is_forest = estimator_class in (RandomForestClassifier, ExtraTreesClassifier)
    if hasattr(estimator, "tree_") or (is_forest and hasattr(estimator, "estimators_")):
        # None marks an unused option. Any other value would describe the template's own data.
        attributes = vars(_fit_template(estimator_class))
        defaults = {name: None for name, value in attributes.items() if value is None} | defaults
    for name, default in defaults.items():
        if not hasattr(estimator, name):
            setattr(estimator, name, default)


def _migrate_nodes(nodes: np.ndarray, template_nodes: np.ndarray) -> np.ndarray:
    """Convert `nodes` to the dtype of `template_nodes`, which supply the missing fields."""
    if nodes.dtype == template_nodes.dtype:
        return nodes
    saved_fields = set(nodes.dtype.names or ())
    if unknown_fields := saved_fields - set(template_nodes.dtype.names or ()):
        raise ValueError(f"unknown tree node fields {sorted(unknown_fields)}; upgrade scikit-learn")
    if not saved_fields >= {"left_child", "right_child", "feature", "threshold"}:
        raise ValueError("a decision tree is damaged: its nodes lack a required field")
    migrated = template_nodes[(nodes["left_child"] == NO_CHILD).astype(np.intp)]
    for name in saved_fields:
        migrated[name] = nodes[name]
    return migrated


def migrate_tree(arguments: tuple, state: dict[str, Any]) -> tuple[type, tuple, dict[str, Any]]:
    """Return the installed `Tree` class, and the saved `arguments` and `state` completed for it."""
    feature_count = arguments[0]
    if not 0 < feature_count <= MAX_FEATURE_COUNT:
        raise ValueError(f"a decision tree is damaged: it has {feature_count} features")
    template = _fit_template(DecisionTreeClassifier, feature_count).tree_
    tree_class, default_arguments, default_state = template.__reduce__()
    nodes = _migrate_nodes(state["nodes"], default_state["nodes"])
    arguments = (*arguments, *default_arguments[len(arguments) :])
    return tree_class, arguments, default_state | state | {"nodes": nodes}
