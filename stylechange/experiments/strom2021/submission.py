"""Cached submission of a saved model through PAN's `predict` and `evaluate` commands."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

import stylechange
from stylechange.core.documents import Corpus, Labels
from stylechange.experiments.splits import submit_model
from stylechange.experiments.strom2021.predictions import get_fit_keys
from stylechange.pan.corpora import hash_corpus
from stylechange.strom2021.system import Strom2021
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.serialization import Arrays


def get_submission_path(system: Strom2021, documents: Corpus) -> Path:
    """Return the cache path of the submission of `documents` by `system`.

    A submission is a check of the code that saves, loads, predicts and evaluates, so the package's
    source is part of the key.
    """
    package = Path(stylechange.__file__).parent
    sources = [
        file.read_bytes()
        for file in sorted(package.rglob("*.py"))
        if not file.is_relative_to(package / "experiments")
    ]
    fits = [get_fit_keys(ensemble) for ensemble in system.ensembles.values()]
    return get_fit_path("submission", [fits, hash_corpus(documents), sources])


def load_or_submit_model(
    path: Path, model: Path, documents: Corpus
) -> tuple[list[Labels], dict[str, float]]:
    """Return the result of `submit_model` for the saved `model`, cached at `path`."""

    def run_submission() -> Arrays:
        solutions, scores = submit_model(model, documents)
        record = {"solutions": [asdict(labels) for labels in solutions], "scores": scores}
        return {"json": np.array(json.dumps(record))}

    record = json.loads(load_or_fit(path, run_submission)["json"].item())
    return [Labels(**labels) for labels in record["solutions"]], record["scores"]
