"""`make reproduce`, `make tune` and `make claims`: each runs one notebook of nbs/experiments/.

All three take the same two arguments. `data` is PAN 2021 as a directory or zip, or None to download
it. `profile` is "full", "quick" for a tenth of each split, or "sample" for the bundled text.
`reproduce_paper` also has "stored", which starts from the full run's committed probabilities.
"""

import sys
from pathlib import Path

from stylechange.experiments.joint.rendering import publish_committed_results
from stylechange.experiments.running import (
    PROFILE_FRACTIONS,
    choose_corpus,
    find_corpus,
    run_experiment,
)
from stylechange.experiments.strom2021.stored import CORPUS_NOTE, STAGES_NOTE
from stylechange.pan.corpora import read_corpus
from stylechange.strom2021.settings import read_settings
from stylechange.utils.errors import InputError

CORPUS_UNAVAILABLE_STATUS = 3  # The Makefile then selects PROFILE=stored, and installs no torch.
SAMPLE_PLAN = (
    "Sample run on bundled model-written text: a few minutes, and 0.4 GB of downloads.\n"
    "It shows that the code works. Its scores say nothing about the paper."
)
REPRODUCE_PLANS = {
    "full": "Full run: about two hours on two cores, most of it BERT, which is quicker on a GPU.\n"
    "It downloads 0.5 GB (BERT and the corpus), and needs 4 GB of disk and 8 GB of memory.\n"
    "Stop it at any time; it resumes. For a first look: make reproduce PROFILE=quick",
    "quick": "Quick run on a tenth of the corpus: about 15 minutes on two cores.\n"
    "It downloads 0.5 GB (BERT and the corpus), and needs 1 GB of disk.",
    "stored": f"Stored run: about a minute, with no download.\n{STAGES_NOTE}\n{CORPUS_NOTE}",
    "sample": SAMPLE_PLAN,
}
TUNE_PLANS = {
    "full": "Run on a tenth of the training documents: under an hour on two cores.\n"
    "BERT takes up to an hour more, unless make reproduce has run. It resumes if stopped.",
    "quick": "Quick run on a tenth of both splits: under an hour on two cores.",
    "sample": SAMPLE_PLAN,
}
CLAIMS_PLANS = {
    "full": "Full run: about 20 minutes on two cores once make reproduce has run, whose fits it\n"
    "shares; otherwise add that command's time. Stop it at any time; it resumes.",
    "quick": "Quick run on a tenth of the corpus: about 20 minutes on two cores, or 5 once\n"
    "make reproduce PROFILE=quick has run. It gives differences, but no verdicts.",
    "sample": SAMPLE_PLAN,
}


def locate_corpus() -> None:
    """Download PAN 2021 if necessary; exit with `CORPUS_UNAVAILABLE_STATUS` on a refusal."""
    if find_corpus(None) is None:
        sys.exit(CORPUS_UNAVAILABLE_STATUS)


def reproduce_paper(
    data: Path | None = None,
    test: Path | None = None,
    profile: str = "full",
    settings: Path | None = None,
) -> None:
    """Regenerate the tables and figures of Strøm 2021.

    Args:
        data: The corpus.
        test: Labelled documents for Table 3, which otherwise scores the validation split.
        profile: The fraction of the corpus to use, by name.
        settings: LightGBM's settings from `make tune`. Such a run has its own output directory.
    """
    # A bad argument should fail now, and not after hours of fitting.
    if test:
        read_corpus(test)
    if settings:
        read_settings(settings)
    corpus, profile = choose_corpus(data, profile, REPRODUCE_PLANS)
    if profile == "stored" and (test or settings):
        raise InputError("TEST and SETTINGS need fitted classifiers; pass the corpus as DATA")
    parameters = {
        "data": corpus,
        "stored": profile == "stored",
        "test": test,
        "fraction": PROFILE_FRACTIONS[profile],
        "settings": settings,
    }
    destination = f"{profile}-tuned" if settings else profile
    run_experiment("strom2021", parameters, destination, headline="table2.md")
    if destination == "full":
        publish_committed_results()


def run_model_selection(data: Path | None = None, profile: str = "full", minutes: int = 6) -> None:
    """Evaluate the candidate classifiers, and run each hyperparameter search for `minutes`."""
    corpus, profile = choose_corpus(data, profile, TUNE_PLANS)
    parameters = {"data": corpus, "fraction": PROFILE_FRACTIONS[profile], "minutes": minutes}
    run_experiment("selection", parameters, profile, headline="selection/tuning.md")


def evaluate_claims(data: Path | None = None, profile: str = "full") -> None:
    """Test the paper's claims, and our own additional questions."""
    corpus, profile = choose_corpus(data, profile, CLAIMS_PLANS)
    parameters = {"data": corpus, "fraction": PROFILE_FRACTIONS[profile]}
    run_experiment("claims", parameters, profile, headline="claims/claims.md")
