"""LightGBM hyperparameter search with Optuna's stepwise tuner, as in the paper.

The tuner searches the feature fraction, then the leaf count, bagging, the feature fraction again,
the two penalties and the leaf size, and keeps the best value from each step. As in the released
code, the objective is log loss. Unlike it, this search is seeded, and it scores trials on folds of
training documents and not on the validation split.
"""

import warnings
from typing import Any

import lightgbm
import numpy as np
import optuna
from optuna_integration import LightGBMTunerCV

from stylechange.strom2021.fits import hash_matrix
from stylechange.strom2021.settings import TUNABLE
from stylechange.strom2021.stacking import assign_folds
from stylechange.utils.cache import get_cache_directory, get_versions, hash_json
from stylechange.utils.trees import FIXED_HYPERPARAMETERS

MAX_ROUNDS = 2500
EARLY_STOPPING_ROUNDS = 100  # Rounds without gain that end a trial.
FOLD_COUNT = 2


def _open_study(name: str) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage = f"sqlite:///{get_cache_directory('studies') / name}.sqlite"
    return optuna.create_study(storage=storage, study_name=name, load_if_exists=True)


def _get_trial_history(study: optuna.Study) -> list[dict[str, Any]]:
    return [
        {
            "varied": " and ".join(trial.params),
            "loss": trial.value,
            "seconds": trial.duration.total_seconds(),
        }
        for trial in study.get_trials(states=[optuna.trial.TrialState.COMPLETE])
        if trial.duration
    ]


def search_settings(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    is_unbalance: bool,
    seconds: float,
    seed: int = 0,
) -> dict[str, Any]:
    """Search for the hyperparameters with the lowest cross-validated log loss.

    Trials are cached, so a search that was stopped or ran out of time resumes.

    Args:
        X: The training samples.
        y: Their labels.
        groups: The document of each sample.
        is_unbalance: LightGBM's `is_unbalance`, which is not searched.
        seconds: The budget, which includes the time of earlier trials on the same samples.
        seed: For the folds, the trees and the search.

    Returns:
        The best `settings`, and a `history` of what each trial `varied`, its `loss` and `seconds`.
    """
    fold = assign_folds(y, groups, FOLD_COUNT, seed)
    inputs = [hash_matrix(X), hash_matrix(y), hash_matrix(fold), is_unbalance, seed]
    study = _open_study(hash_json([inputs, get_versions("lightgbm", "optuna")]))
    seconds_left = seconds - sum(trial["seconds"] for trial in _get_trial_history(study))
    tuner = LightGBMTunerCV(
        FIXED_HYPERPARAMETERS
        | {"metric": "binary_logloss", "is_unbalance": is_unbalance, "seed": seed},
        lightgbm.Dataset(X, y),
        num_boost_round=MAX_ROUNDS,
        folds=[(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(FOLD_COUNT)],
        callbacks=[lightgbm.early_stopping(EARLY_STOPPING_ROUNDS, verbose=False)],
        time_budget=seconds_left,
        study=study,
        optuna_seed=seed,
        show_progress_bar=False,
    )
    if seconds_left > 0:
        with warnings.catch_warnings(action="ignore"):
            tuner.run()
    best = {key: value for key, value in tuner.best_params.items() if key in TUNABLE}
    return {"settings": best, "history": _get_trial_history(study)}
