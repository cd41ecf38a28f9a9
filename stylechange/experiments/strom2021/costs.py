"""Cold-cache time and memory of each stage of `make reproduce`, whatever the cache held."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from joblib import cpu_count

from stylechange.experiments.measuring import measure_cost
from stylechange.strom2021.feature_store import FEATURE_LIBRARIES
from stylechange.strom2021.features import extract_features
from stylechange.strom2021.fits import FitResult
from stylechange.strom2021.sentences import list_sentences
from stylechange.strom2021.stores import embed_sentences
from stylechange.utils.cache import get_versions
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.jobs import WORKER_COUNT

type Cost = dict[str, float]

TIMED_SENTENCE_FRACTION = 0.01  # BERT's time is linear in the sentence count, and can be hours.


def cache_first_measurement(inputs: Any, measure: Callable[[], Any]) -> Any:
    """Return what `measure` returned the first time for these `inputs` and this core count."""
    path = get_fit_path("costs", [inputs, cpu_count()])
    return json.loads(
        load_or_fit(path, lambda: {"json": np.array(json.dumps(measure()))})["json"][()]
    )


def measure_embedding_cost(paragraphs: Sequence[str]) -> Cost:
    """Time BERT, uncached, on a regular sample of the distinct sentences, and scale to all."""
    sentences = list(
        dict.fromkeys(s for paragraph in paragraphs for s in list_sentences(paragraph))
    )
    timed_sentences = sentences[:: round(1 / TIMED_SENTENCE_FRACTION)]

    def measure_stage() -> Cost:
        embed_sentences(timed_sentences[:1])  # Loading the model must not be scaled.
        with measure_cost() as cost:
            embed_sentences(timed_sentences)
        scale = len(sentences) / len(timed_sentences)
        return cost | {key: scale * cost[key] for key in ("seconds", "cpu_seconds")}

    return cache_first_measurement(
        [timed_sentences, get_versions("torch", "transformers")], measure_stage
    )


def measure_feature_cost(paragraphs: Sequence[str]) -> Cost:
    """Time the text features, uncached, on all distinct `paragraphs`."""

    def measure_stage() -> Cost:
        with measure_cost() as cost:
            extract_features(list(dict.fromkeys(paragraphs)))
        return cost

    return cache_first_measurement([paragraphs, get_versions(*FEATURE_LIBRARIES)], measure_stage)


def add_reused_fit_time(cost: Cost, fits: Sequence[FitResult]) -> Cost:
    """Add to `cost` the recorded time of the `fits` that a resumed run read from the cache."""
    seconds = sum(fit["seconds"] for fit in fits if fit["reused"])
    return cost | {
        "seconds": cost["seconds"] + seconds / WORKER_COUNT,
        "cpu_seconds": cost["cpu_seconds"] + seconds,
    }
