"""The configurations that the paper's Table 4 compares, and their scores.

A configuration is a list of base models. One that has a vocabulary is scored twice: with it fitted
on the `train` texts, and, as in the paper, on the texts of `both` splits.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix

from stylechange.core.documents import Corpus
from stylechange.core.metrics import count_confusions_by_document, summarize_scores
from stylechange.zlatkova2018.base_models import BaseModel, FitTask, get_labels, run_fits
from stylechange.zlatkova2018.boosting import Boosted
from stylechange.zlatkova2018.committees import Committee
from stylechange.zlatkova2018.edges import Edges
from stylechange.zlatkova2018.groups import load_group_features
from stylechange.zlatkova2018.readers import CNN, BagOfWords
from stylechange.zlatkova2018.stacking import fit_stack, hold_out_quarter, predict_stack
from stylechange.zlatkova2018.system import STACKED_GROUPS

Configuration = Sequence[BaseModel]

# The CNN and `n_estimators` of each profile.
CNNS = {
    "full": CNN(),
    "quick": CNN(length=256, networks=1, epochs=12),
    "sample": CNN(length=64, networks=1, epochs=2),
}
TREE_COUNTS = {"full": 300, "quick": 100, "sample": 5}

# The hyperparameters that the release gives LightGBM inside its stack. They select tens of
# thousands of columns, so `max_bin` is 16 and not 255: held-out training documents scored alike.
CAPPED_LIGHTGBM = Boosted(cap=100_000, threshold=None, leaf=40, bins=16)


def build_committees(features: Sequence[Any], profile: str) -> list[BaseModel]:
    """Build a soft vote for each feature group in `features`."""
    return [Committee(group, trees=TREE_COUNTS[profile]) for group in features]


def build_table4_configurations(profile: str) -> dict[str, Configuration]:
    """Build the base models of each row of Table 4."""
    cnn, committees = CNNS[profile], build_committees(STACKED_GROUPS, profile)
    # The released stack without LightGBM has two more groups than the paper says.
    other_groups = [group for group in STACKED_GROUPS if group != "repetition"]
    extended_committees = build_committees(
        [*other_groups, "repetition to 5", "non-ASCII", Edges()], profile
    )
    return {
        "mlp": [BagOfWords()],
        "lightgbm": [Boosted()],
        "stacking": extended_committees,
        "stacking_lightgbm": [Boosted(), *committees],
        "cnn": [cnn],
        "stacking_cnn": [cnn, *committees],
        "stacking_cnn_lightgbm": [cnn, Boosted(), *committees],
    }


def build_variant_configurations(profile: str) -> dict[str, Configuration]:
    """Build the LightGBM variants between the release's two configurations, and the paper's."""
    committees = build_committees(STACKED_GROUPS, profile)
    return {
        "LightGBM, as in Table 4": [Boosted()],
        "LightGBM with the paper's leaves of 100": [Boosted(leaf=100)],
        "LightGBM with the release's cap of 100,000": [Boosted(cap=CAPPED_LIGHTGBM.cap)],
        "LightGBM with all the settings of the release's stack": [CAPPED_LIGHTGBM],
        "Stacking with LightGBM, as in Table 4": [Boosted(), *committees],
        "Stacking with the settings of the release's stack": [CAPPED_LIGHTGBM, *committees],
    }


def get_lightgbm_caps(configurations: Mapping[str, Configuration]) -> dict[str, int]:
    """Return LightGBM's maximum vocabulary size, for each configuration that has one."""
    return {
        name: model.cap
        for name, models in configurations.items()
        for model in models
        if isinstance(model, Boosted)
    }


def get_accuracies(scores: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, float]]:
    """Extract the accuracies from the result of `score_configurations`."""
    return {
        name: {vocabulary: score["accuracy"] for vocabulary, score in by_vocabulary.items()}
        for name, by_vocabulary in scores.items()
    }


def _run_unique_tasks(tasks: Sequence[FitTask]) -> list[np.ndarray]:
    """Return the probabilities of each task. Tasks with the same cache file run once."""
    paths = [task.get_cache_path() for task in tasks]
    keys = [path or index for index, path in enumerate(paths)]
    jobs = {
        key: (task.model, partial(task.load_or_predict, path))
        for key, task, path in zip(keys, tasks, paths)
    }
    corpus_size = max((len(task.train) for task in tasks), default=0)
    by_key = dict(zip(jobs, run_fits(list(jobs.values()), corpus_size)))
    return [by_key[key] for key in keys]


def predict_configurations(
    configurations: Mapping[str, Configuration], train: Corpus, test: Corpus
) -> dict[str, dict[str, np.ndarray]]:
    """Fit each configuration on `train`, and predict the `test` documents.

    Returns:
        For each configuration, the multi-author probabilities, shape (len(test),): under
        `"train"`, and also under `"both"` if it has a vocabulary to fit on the `test` texts too.
    """
    if any(model.is_soft_vote for models in configurations.values() for model in models):
        load_group_features(train + test)  # Fill the cache once, in parallel.
    fit_documents, held_out = hold_out_quarter(train)

    plans = []
    for name, models in configurations.items():
        has_vocabulary = any(model.has_vocabulary for model in models)
        is_stack = len(models) > 1 or models[0].is_soft_vote
        for vocabulary in ("train", "both") if has_vocabulary else ("train",):
            leaky = vocabulary == "both"
            final_fits = [FitTask(model, train, test, leaky) for model in models]
            held_out_fits = [
                FitTask(model, fit_documents, held_out, leaky) for model in models if is_stack
            ]
            plans.append((name, vocabulary, final_fits, held_out_fits))
    results = iter(_run_unique_tasks([fit for *_, final, first in plans for fit in final + first]))

    probabilities: dict[str, dict[str, np.ndarray]] = {name: {} for name in configurations}
    for name, vocabulary, final_fits, held_out_fits in plans:
        test_probabilities = [next(results) for _ in final_fits]
        held_out_probabilities = [next(results) for _ in held_out_fits]
        if held_out_probabilities:
            stack = fit_stack(held_out_probabilities, get_labels(held_out))
            probabilities[name][vocabulary] = predict_stack(stack, test_probabilities)
        else:
            probabilities[name][vocabulary] = test_probabilities[0][:, 0]
    return probabilities


def count_confusions(probabilities: np.ndarray, documents: Corpus) -> np.ndarray:
    """Compute the confusion counts of each document, which the bootstrap resamples."""
    truth, predicted = get_labels(documents), probabilities > 0.5
    return count_confusions_by_document(list(truth[:, None]), list(predicted[:, None]), (0, 1))


def score_probabilities(probabilities: np.ndarray, documents: Corpus) -> dict[str, Any]:
    """Compute the accuracy, its 95% interval, and the confusion matrix (rows are true labels)."""
    scores = summarize_scores(count_confusions(probabilities, documents))
    confusion = confusion_matrix(get_labels(documents), probabilities > 0.5, labels=[0, 1])
    return {
        "accuracy": scores["accuracy"],
        "interval": scores["accuracy_interval"],
        "confusion": confusion.tolist(),
    }


def score_configurations(
    configurations: Mapping[str, Configuration], train: Corpus, test: Corpus
) -> dict[str, dict[str, dict[str, Any]]]:
    """Fit each configuration on `train`, and score it on `test` with each vocabulary."""
    return {
        name: {vocabulary: score_probabilities(p, test) for vocabulary, p in by_vocabulary.items()}
        for name, by_vocabulary in predict_configurations(configurations, train, test).items()
    }
