"""`make reproduce-2018`."""

from pathlib import Path

from stylechange.experiments.running import (
    PROFILE_FRACTIONS,
    choose_corpus,
    get_output_directory,
    run_experiment,
)
from stylechange.experiments.zlatkova2018.parts import measure_parts
from stylechange.pan.corpora import read_corpus, read_level
from stylechange.pan.datasets import find_datasets, is_2018
from stylechange.utils.errors import InputError

PAN18_RECORD = 3746040
PLANS = {
    "full": "Full run: under an hour on two cores, and hours for the CNN without a GPU.\n"
    "It needs 3 GB of disk and 8 GB of memory. Stop it at any time; it resumes.\n"
    "CNN=0 leaves the CNN out. For a first look: make reproduce-2018 PROFILE=quick",
    "quick": "Quick run on a tenth of the corpus: about 5 minutes on two cores.",
    "sample": "Sample run on bundled model-written text. Its scores say nothing about the paper.",
}


def reproduce_2018(
    data: Path | None = None,
    profile: str = "full",
    cnn: bool = True,
    pan21: Path | None = None,
    pan24: Path | None = None,
    pan25: Path | None = None,
    parts: str | None = None,
) -> None:
    """Regenerate the tables and figures of Zlatkova et al., from the root of a checkout.

    Args:
        data: PAN 2018. By default it is downloaded.
        profile: `full`, `quick` or `sample`.
        cnn: Whether to include the rows with a CNN. A full run without goes to `figures/no-cnn/`.
        pan21: The corpus that the surrogate is drawn from. The reuse experiment needs it.
        pan24: A corpus that is only checked for reused text.
        pan25: Another such corpus.
        parts: Rows to measure again, with commas between them, such as `table4.cnn` or
            `stand_in.lightgbm`. All other results stay as they are stored.
    """
    if parts:
        measure_parts(parts.split(","), data, pan21, profile)
        return
    for split in ("train", "validation"):  # A bad corpus should fail now, and not in an hour.
        if pan21:
            read_corpus(pan21, split)
        for later_edition in filter(None, (pan24, pan25)):
            read_level(later_edition, "hard", split)
    corpus, profile = choose_corpus(data, profile, PLANS, PAN18_RECORD)
    if corpus and not all(map(is_2018, find_datasets(corpus, "problems", "train").values())):
        raise InputError("not PAN 2018, whose labels are problem-N.truth files", corpus)

    parameters = {"data": corpus, "fraction": PROFILE_FRACTIONS[profile], "with_cnn": cnn}
    directory_name = "no-cnn" if profile == "full" and not cnn else profile
    previous_path = get_output_directory(directory_name) / "zlatkova2018.json"
    run_experiment(
        "zlatkova2018",
        parameters | {"previous_results": previous_path if previous_path.exists() else None},
        directory_name,
        "zlatkova2018/zlatkova_table4.md",
    )
    if corpus and not pan21:
        print(
            "The surrogate corpus and the 20 points were not run: they need PAN21=directory-or-zip."
        )
        return
    other_corpora = {"pan21": pan21, "pan24": pan24, "pan25": pan25} if corpus else {}
    run_experiment("reuse", parameters | other_corpora, directory_name, "reuse/reuse_dose.md")
