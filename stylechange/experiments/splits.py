"""How experiments start and end: with two labelled splits, and with a submission.

Every output of an experiment carries a label, so that a score on the sample can't be mistaken for
a real one. A submission goes through the command line, as at PAN: the model sees a directory of
unlabelled texts, in a process of its own, and the scores are those that the evaluator prints.
"""

import os
import re
import subprocess
import sysconfig
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from stylechange.core.documents import Corpus, Labels
from stylechange.experiments.zenodo import get_download_directory
from stylechange.pan.corpora import read_corpus, write_corpus
from stylechange.pan.files import read_labels, write_labels
from stylechange.pan.synthetic import sample_corpus, subsample_corpus


def load_run(
    data: str | Path | None, fraction: float = 1.0, seed: int = 0
) -> tuple[Corpus, Corpus, dict[str, Any]]:
    """Load a `fraction` of both splits of `data` or the sample, and the run's profile and label."""
    if not data:
        splits = sample_corpus()
        profile, kind = "sample", "SAMPLE RUN on model-written text, not comparable with the paper"
    else:
        splits = {name: read_corpus(data, name) for name in ("train", "validation")}
        quick = f"QUICK RUN on {fraction:.0%} of the corpus, not comparable with the paper"
        profile, kind = ("quick", quick) if fraction < 1 else ("full", "Full run")
    train, validation = (subsample_corpus(corpus, fraction, seed) for corpus in splits.values())
    label = f"{kind}: {len(train):,} training and {len(validation):,} validation documents."
    return train, validation, {"profile": profile, "label": label}


def load_course_corpus(size: int = 200, seed: int = 0) -> tuple[Corpus, str]:
    """Load labelled documents for a chapter, and a phrase that describes them.

    It is `size` of PAN 2021's training documents if `DATA` is set or the corpus has been
    downloaded, and otherwise the sample's 80. Nothing is downloaded here.
    """
    data = os.environ.get("DATA")
    if not data and not get_download_directory().exists():
        documents = sample_corpus()["train"]
        return documents, f"{len(documents)} documents of the model-written sample"
    corpus = read_corpus(Path(data).expanduser() if data else get_download_directory(), "train")
    documents = subsample_corpus(corpus, min(1, size / len(corpus)), seed)
    return documents, f"{len(documents)} of PAN 2021's training documents"


def run_stylechange(*arguments: str | Path) -> str:
    """Run the `stylechange` command with `arguments`, and return its standard output."""
    command = [Path(sysconfig.get_path("scripts"), "stylechange"), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def submit_model(model: str | Path, documents: Corpus) -> tuple[list[Labels], dict[str, float]]:
    """Run `stylechange predict` with `model`, and return its solutions and their scores."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        texts, solutions = (
            Path(temporary_directory, "texts"),
            Path(temporary_directory, "solutions"),
        )
        write_corpus([replace(document, labels=None) for document in documents], texts)
        run_stylechange("predict", "-i", texts, "-o", solutions, "--model", model)
        files = [solutions / f"solution-problem-{document.id}.json" for document in documents]
        labels = list(map(read_labels, files))
    return labels, evaluate_solutions(labels, documents)


def evaluate_solutions(solutions: Sequence[Labels], documents: Corpus) -> dict[str, float]:
    """Write `solutions` as PAN files, and return the scores from `stylechange evaluate`."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        truth_directory, solution_directory = (
            Path(temporary_directory, "truth"),
            Path(temporary_directory, "solutions"),
        )
        write_corpus(documents, truth_directory)
        for document, labels in zip(documents, solutions, strict=True):
            write_labels(solution_directory / f"solution-problem-{document.id}.json", labels)
        output = run_stylechange("evaluate", "-p", solution_directory, "-t", truth_directory)
    measures = re.findall(r'"(task\d)_score"\s+value: "(.*)"', output)
    return {task: float(value) for task, value in measures}
