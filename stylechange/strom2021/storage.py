"""The saved form of a fitted `Strom2021`.

A saved model holds the fitted classifiers and the meta-learners. It names its views rather than
storing them, because a view is code. It also records the versions of the libraries that extracted
its features, since another version could give other values.
"""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from stylechange.core.systems import LocalizingSystem, Manifest
from stylechange.strom2021.feature_store import FEATURE_LIBRARIES
from stylechange.strom2021.fits import ALLOWED_TYPES
from stylechange.strom2021.samples import TASKS, VIEWS, View
from stylechange.strom2021.stacking import StackingEnsemble
from stylechange.utils.cache import get_versions
from stylechange.utils.errors import InputError

HYPERPARAMETERS = ("folds", "seed", "max_authors", "threshold")
# The releases of a library that were verified to give identical feature values.
EQUIVALENT_VERSIONS = {"textstat": {"0.7.8", "0.7.13"}}


class EnsembleSystem(LocalizingSystem):
    """The serialization of `Strom2021`: a stacking ensemble for each task, on named views."""

    format = 5
    allowed_types = ALLOWED_TYPES
    views: Mapping[str, View]
    ensembles: dict[str, StackingEnsemble]

    @property
    def _is_fitted(self) -> bool:
        return bool(self.ensembles)

    def _get_state(self) -> tuple[Manifest, dict[str, Any]]:
        for name, view in self.views.items():
            if view != VIEWS.get(name):
                raise InputError(f"can't save the custom view {name!r}: loading it would run code")
        manifest = {
            "settings": {name: getattr(self, name) for name in HYPERPARAMETERS},
            "versions": get_versions(*FEATURE_LIBRARIES, "scikit-learn", "lightgbm"),
        }
        return manifest, {task: _get_ensemble_state(each) for task, each in self.ensembles.items()}

    @classmethod
    def _restore_state(cls, manifest: Manifest, weights: dict[str, Any]) -> Self:
        _warn_on_version_mismatch(manifest)
        ensembles = {task: _restore_ensemble(weights[task]) for task in TASKS}
        names = [column["view"] for task in TASKS for column in ensembles[task].columns_]
        views = {name: VIEWS[name] for name in names}
        return cls(views=views, ensembles=ensembles, **manifest["settings"])  # type: ignore[call-arg]

    def _validate_weights(self) -> None:
        """Run only the meta-learners, since predicting a document would load BERT."""
        for ensemble in self.ensembles.values():
            ensemble.meta_.predict_proba(np.zeros((1, len(ensemble.columns_))))


def _warn_on_version_mismatch(manifest: Manifest) -> None:
    directory = manifest["weights"].parent
    for library, installed in get_versions(*FEATURE_LIBRARIES).items():
        saved = manifest["versions"][library]
        if saved != installed and not {saved, installed} <= EQUIVALENT_VERSIONS.get(library, set()):
            message = f"{directory} was trained with {library} {saved}, not {installed}"
            warnings.warn(message, stacklevel=4)


def _get_ensemble_state(ensemble: StackingEnsemble) -> dict[str, Any]:
    """Return the state needed for prediction, without the per-sample training probabilities."""
    columns = []
    for column in ensemble.columns_:
        fits = [{key: fit[key] for key in fit if key != "held_out"} for fit in column["fits"]]
        columns.append(column | {"fits": fits})
    return ensemble.get_params(deep=False) | {"columns_": columns, "meta_": ensemble.meta_}


def _restore_ensemble(state: dict[str, Any]) -> StackingEnsemble:
    ensemble = StackingEnsemble(state["classifiers"], state["folds"], state["seed"])
    ensemble.columns_, ensemble.meta_ = state["columns_"], state["meta_"]
    return ensemble
