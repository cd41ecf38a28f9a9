"""`make leaderboard`, `make editions` and `make pan21-neural`."""

from pathlib import Path

from stylechange.api.models import get_bundled_directory
from stylechange.cli.pan import train
from stylechange.experiments.running import (
    PROFILE_FRACTIONS,
    choose_corpus,
    get_output_directory,
    run_experiment,
)
from stylechange.pan.corpora import read_level
from stylechange.utils.errors import InputError

PLANS = {
    "full": "Full run: under an hour on two cores. It downloads 0.3 GB (DistilRoBERTa).",
    "quick": "Quick run on a tenth of the corpus: a few minutes, and 0.3 GB of downloads.",
    "sample": "Sample run on bundled model-written text. Its scores mean nothing.",
}


def run_leaderboard(data: Path | None, profile: str) -> None:
    """Score the bundled models and the ablation steps on the `profile` fraction of `data`."""
    corpus, profile = choose_corpus(data, profile, PLANS)
    parameters = {
        "data": corpus,
        "fraction": PROFILE_FRACTIONS[profile],
        "neural": True,
        "folds": None,
    }
    run_experiment("leaderboard", parameters, profile, headline="leaderboard/leaderboard.md")


def run_editions(pan24: Path | None, pan25: Path | None, neural: bool, pairs: bool) -> None:
    """Train and score joint systems on PAN 2024, on PAN 2025, or on both.

    With no flag, `joint` is trained on each level. Earlier rows that are not repeated are kept.

    Args:
        pan24: PAN 2024, as a directory or zip.
        pan25: PAN 2025, likewise.
        neural: Train one cross-encoder per edition, with its control and its layout comparison.
        pairs: Train the twelve-layer cross-encoder on the paragraph pairs of 2024 hard.
    """
    corpora = [corpus for corpus in (pan24, pan25) if corpus]
    if not corpora:
        raise InputError("no corpus given; set one or both of PAN24=PATH PAN25=PATH")
    if pairs and not pan24:
        raise InputError("PAIRS=1 trains on PAN 2024, but PAN24 is unset; set PAN24=PATH")
    for corpus in corpora:
        read_level(corpus, "hard", "validation")  # Fail on an invalid corpus before training.
    previous_path = get_output_directory("full") / "editions.json"
    parameters = {
        "pan24": pan24,
        "pan25": pan25,
        "neural": neural,
        "pairs": pairs,
        "previous_path": previous_path if previous_path.exists() else None,
    }
    run_experiment("editions", parameters, "full", headline="editions/editions.md")


def rebuild_pan21_neural(data: Path | None) -> None:
    """Retrain the bundled `pan21-neural` on the training split of `data`, and overwrite it."""
    if not data:
        raise InputError("no corpus given; set DATA=PATH to the PAN 2021 directory or zip")
    train(
        data,
        "joint-neural",
        get_bundled_directory("pan21-neural"),
        edition=None,
        layers=6,
        epochs=3,
    )
