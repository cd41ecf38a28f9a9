"""`compare` beside faststylometry's Burrows's Delta, and a class's essays through the commands.

Both get the same texts and the same draws. faststylometry is used as its own guide shows, at
its default size of vocabulary and two larger ones. Times are of whole commands that start from
the same files, since `compare` is a command, and of the same work in a process that is running.
"""

import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
lazy import faststylometry as fast

from stylechange.attribution.calibration import load_bundled_calibration
from stylechange.core.documents import Corpus
from stylechange.experiments.attribution.candidate_sets import CandidateSet
from stylechange.experiments.attribution.scoring import (
    read_records,
    read_speeches,
    sample_federalist_candidates,
    sample_speech_candidates,
    score_candidate_sets,
)
from stylechange.experiments.publishing import Table

VOCABULARY_SIZES = (50, 100, 200)  # Its default, and the usual ones.
REPEATS = 3
STYLECHANGE = [sys.executable, "-c", "from stylechange.cli.main import main; exit(main())"]

# Each program prints the seconds that it took after its imports.
COMPARE_PROGRAM = """
import sys, time
from pathlib import Path
from stylechange.api.comparison import compare_all
start = time.perf_counter()
compare_all(Path("new"), Path("known"))
print(time.perf_counter() - start)
"""
DELTA_PROGRAM = """
import sys, time
from pathlib import Path
import faststylometry as fast
start = time.perf_counter()
known, new = fast.Corpus(), fast.Corpus()
for corpus, files in ((known, Path("known").glob("*/*")), (new, Path("new").iterdir())):
    for file in files:
        corpus.add_book(file.parent.name, file.stem, file.read_text("utf-8"))
    corpus.tokenise(fast.tokenise_remove_pronouns_en)
if sys.argv[1] == "probabilities":
    fast.calibrate(known)
    fast.predict_proba(known, new)
else:
    fast.calculate_burrows_delta(known, new)
print(time.perf_counter() - start)
"""
PROGRAMS = {
    "compare": [COMPARE_PROGRAM],
    "faststylometry, with probabilities": [DELTA_PROGRAM, "probabilities"],
    "faststylometry, distances only": [DELTA_PROGRAM, "distances"],
}


def score_delta(candidates: CandidateSet) -> list[float]:
    """Compute faststylometry's top-1 accuracy at each of `VOCABULARY_SIZES`."""
    known, new = fast.Corpus(), fast.Corpus()
    for name, texts in candidates.known.items():
        for index, paragraphs in enumerate(texts):
            known.add_book(name, str(index), "\n\n".join(paragraphs))
    for index, paragraphs in enumerate(candidates.documents):
        new.add_book("new", str(index), "\n\n".join(paragraphs))
    known.tokenise(fast.tokenise_remove_pronouns_en)
    new.tokenise(fast.tokenise_remove_pronouns_en)
    accuracies = []
    for size in VOCABULARY_SIZES:
        nearest = fast.calculate_burrows_delta(known, new, vocab_size=size).idxmin()
        is_correct = [
            nearest[f"new - {index}"] == name for index, name in enumerate(candidates.truth)
        ]
        accuracies.append(float(np.mean(is_correct)))
    return accuracies


def _measure_accuracies(trial: Path) -> dict[str, float]:
    speeches = read_speeches(trial)
    candidate_sets = sample_speech_candidates(
        speeches, len(speeches), insiders=3 * len(speeches), outsiders=0
    )
    scores = score_candidate_sets(candidate_sets, load_bundled_calibration())
    compare_accuracy = scores["one by one"]["first_of_names"]["accuracy"]
    delta_result = np.mean(
        [score_delta(candidates) for candidates in candidate_sets], axis=0
    ).tolist()
    names = [f"faststylometry, {size} words" for size in VOCABULARY_SIZES]
    return {"compare": compare_accuracy, **dict(zip(names, delta_result))}


def _write_documents(directory: Path, documents: Sequence[Sequence[str]]) -> None:
    directory.mkdir(parents=True)
    for index, paragraphs in enumerate(documents):
        (directory / f"{index}.txt").write_text("\n\n".join(paragraphs), "utf-8")


def _time_command(
    command: Sequence[str], directory: Path, repeats: int = REPEATS
) -> tuple[float, str]:
    """Return the seconds and the output of the fastest of `repeats` runs of `command`."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        output = subprocess.check_output(command, cwd=directory, text=True)
        runs.append((time.perf_counter() - start, output))
    return min(runs)


def _time_federalist(trial: Path, directory: Path) -> dict[str, dict[str, float]]:
    papers = read_records(trial, "federalist")
    known, others = sample_federalist_candidates(papers, seed=0)
    for name, indices in known.items():
        _write_documents(
            directory / "known" / name, [papers[index]["paragraphs"] for index in indices]
        )
    _write_documents(directory / "new", [papers[index]["paragraphs"] for index in others])
    seconds = {}
    for name, program in PROGRAMS.items():
        whole, output = _time_command([sys.executable, "-c", *program], directory)
        seconds[name] = {"whole": whole, "after_imports": float(output)}
    return seconds


def _time_class(essays: Sequence[Sequence[str]], directory: Path) -> dict[str, dict[str, float]]:
    cycled_essays = cycle(essays)
    for student in range(30):
        _write_documents(directory / "known" / f"student{student}", list(islice(cycled_essays, 2)))
    commands = {"detect": ["detect"], "compare": ["compare", "--known", "known"]}
    seconds: dict[str, dict[str, float]] = {name: {} for name in commands}
    for count, repeats in (("30", REPEATS), ("1000", 1)):
        _write_documents(directory / count, list(islice(cycled_essays, int(count))))
        for name, arguments in commands.items():
            seconds[name][count], _ = _time_command(
                [*STYLECHANGE, *arguments, count], directory, repeats
            )
    return seconds


def run_benchmarks(train: Corpus, validation: Corpus, trial: Path | None) -> dict[str, Any]:
    """Measure this part's entries for `bench.json`.

    Args:
        train: Its documents are the surrogate essays if there is no `trial`.
        validation: Not used.
        trial: A directory with the `speeches`, `federalist` and `school_essays` texts. Without it,
            faststylometry is not run.
    """
    essays = [document.paragraphs for document in train]
    if trial:
        essays = [essay["paragraphs"] for essay in read_records(trial, "school_essays")]
    with TemporaryDirectory() as temporary:
        entries: dict[str, Any] = {"class_seconds": _time_class(essays, Path(temporary, "class"))}
        detect = entries["class_seconds"]["detect"]
        ratios = {"detect_cost_per_essay_1000_over_30": detect["1000"] / 1000 / (detect["30"] / 30)}
        if trial:
            accuracy = entries["compare_accuracy"] = _measure_accuracies(trial)
            seconds = entries["compare_seconds"] = _time_federalist(trial, Path(temporary))
            best_delta = max(fraction for name, fraction in accuracy.items() if name != "compare")
            delta_result = seconds["faststylometry, with probabilities"]["whole"]
            default_delta = accuracy[f"faststylometry, {VOCABULARY_SIZES[0]} words"]
            ratios["compare_accuracy_over_default_delta"] = accuracy["compare"] / default_delta
            ratios["compare_accuracy_over_best_delta"] = accuracy["compare"] / best_delta
            ratios["compare_speed_over_delta"] = delta_result / seconds["compare"]["whole"]
    return {**entries, "ratios": ratios}


def build_tables(results: Mapping[str, Any]) -> dict[str, Table]:
    """Build this part's tables from the `results` in `bench.json`."""
    rows = [
        {"Command": name, "30 essays": f"{times['30']:.1f}", "1,000": f"{times['1000']:.1f}"}
        for name, times in results["class_seconds"].items()
    ]
    caption = "Seconds for a directory of essays, as one command; `compare` has 30 known authors."
    named_tables = {"class": Table(rows, caption)}
    if "compare_accuracy" in results:
        rows = [
            {"Method": name, "Author first": f"{fraction:.1%}"}
            for name, fraction in results["compare_accuracy"].items()
        ]
        caption = "800 words of a speech, with two known speeches by each of the speakers."
        named_tables["compare_accuracy"] = Table(rows, caption)
        rows = [
            {
                "Method": name,
                "Whole program": f"{times['whole']:.1f}",
                "After its imports": f"{times['after_imports']:.1f}",
            }
            for name, times in results["compare_seconds"].items()
        ]
        caption = "Seconds to judge 55 Federalist Papers against 27, from text files."
        named_tables["compare_seconds"] = Table(rows, caption)
    return named_tables
