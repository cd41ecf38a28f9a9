"""`make general`."""

from pathlib import Path

from stylechange.api.models import get_bundled_directory
from stylechange.experiments.running import run_experiment
from stylechange.utils.errors import InputError


def rebuild_general(
    texts: Path | None, trial: Path | None, pan21: Path | None, pan24: Path | None
) -> None:
    """Train the bundled `general` again, score it, and write the figures of its card.

    Args:
        texts: A directory of JSON Lines texts with known authors, to train on.
        trial: A directory of other such texts, to score on.
        pan21: PAN 2021, whose training split is added.
        pan24: PAN 2024, whose training splits are added and whose validation splits are scored.
    """
    if texts is None:
        raise InputError("TEXTS is not set; expected make general TEXTS=directory")
    paths = {"texts": texts, "trial": trial, "pan21": pan21, "pan24": pan24}
    for path in filter(None, paths.values()):
        if not path.exists():
            raise InputError("no such file or directory", path)
    model_directory = get_bundled_directory("general")
    print(f"This replaces the model in {model_directory}. It takes about an hour and 10 GB.")
    parameters = paths | {"model": model_directory}
    run_experiment(
        "general", parameters, "full", "general/trial.md" if trial else "general/rates.md"
    )
