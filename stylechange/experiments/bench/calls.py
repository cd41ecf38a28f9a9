"""How long each system takes to train and to predict, on a small input and on a large one.

Every call starts cold: in a new process, with an empty cache.
"""

import io
import os
import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import stylechange
from stylechange.api.models import BUNDLED_MODELS, SYSTEMS
from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.experiments.measuring import measure_in_new_process
from stylechange.experiments.publishing import Table
from stylechange.experiments.splits import run_stylechange
from stylechange.pan.corpora import write_corpus
from stylechange.pan.files import write_labels
from stylechange.utils.jobs import create_progress_bar

SEED = 2
TRANSFORMER_SYSTEMS = ("strom2021", "joint-neural", "pan21-neural")  # These get smaller inputs.


@dataclass(frozen=True)
class Call:
    """A function to time, in a directory with the files of each document count in `sizes`."""

    name: str
    run: Callable[[], object]
    sizes: tuple[int, int]
    split: str = "validation"


def build_command_call(line: str, sizes: tuple[int, int], split: str = "validation") -> Call:
    """Build a call of the `stylechange` command `line`. Its name omits the paths."""
    words = line.split()
    name = " ".join([words[0], *(words[-2:] if words[-2] in ("--system", "--model") else [])])
    return Call(f"`{name.replace('../', '')}`", partial(run_stylechange, *words), sizes, split)


def list_calls() -> list[Call]:
    """List the calls: each system is trained, and then predicts with its larger fit."""
    calls = []
    for system in SYSTEMS:
        sizes = (60, 120 if system in TRANSFORMER_SYSTEMS else 600)
        calls.append(
            build_command_call(f"train problems -o ../{system} --system {system}", sizes, "train")
        )
    for model in ("../strom2021", "../zlatkova2018", *BUNDLED_MODELS):
        sizes = (1, 50 if Path(model).name in TRANSFORMER_SYSTEMS else 2000)
        year = 2018 if model == "../zlatkova2018" else 2021
        line = f"predict -i problems -o answers-{year} --edition {year} --model {model}"
        calls.append(build_command_call(line, sizes))
    return [
        *calls,
        build_command_call("evaluate -p solutions -t problems", (1, 2000)),
        Call("`read_corpus`", lambda: len(stylechange.read_corpus("problems")), (1, 2000)),
    ]


def write_input(documents: Corpus, directory: Path) -> None:
    """Write the documents as PAN's problems, with their true labels as solutions."""
    write_corpus(documents, directory / "problems")
    for document in documents:
        write_labels(directory / f"solutions/solution-problem-{document.id}.json", document.truth)


def _prepare_process(directory: Path, cache: str) -> None:
    os.chdir(directory)
    os.environ.update(STYLECHANGE_CACHE=cache, TQDM_DISABLE="1")
    sys.stderr = io.StringIO()  # The call's own progress bars would garble ours.


def time_call(call: Call, documents: Corpus, directory: Path) -> dict[str, Any]:
    """Measure the cost of `call` on `documents`, whose files are kept in `directory`."""
    if not directory.exists():
        write_input(documents, directory)
    with tempfile.TemporaryDirectory() as cache:
        _, cost = measure_in_new_process(
            call.run, before=partial(_prepare_process, directory, cache)
        )
    return {"documents": len(documents), "paragraphs": len(flatten_paragraphs(documents))} | cost


def run_benchmarks(train: Corpus, validation: Corpus, trial: Path | None) -> dict[str, Any]:
    """Measure the cost of each call at each of its sizes."""
    shuffled = {
        "train": random.Random(SEED).sample(train, len(train)),
        "validation": random.Random(SEED).sample(validation, len(validation)),
    }
    calls, costs = list_calls(), {}
    with tempfile.TemporaryDirectory() as root:
        for call in create_progress_bar("calls", len(calls), "calls", calls):
            costs[call.name] = [
                time_call(call, shuffled[call.split][:size], Path(root, f"{call.split}-{size}"))
                for size in call.sizes
            ]
    return {"calls": costs}


def build_tables(results: dict[str, Any]) -> dict[str, Table]:
    """Tabulate the costs, with a row for each call."""
    rows = [
        {
            "Call": name,
            "Documents": f"{small['documents']:,} / {large['documents']:,}",
            "Seconds": f"{small['seconds']:.1f} / {large['seconds']:.1f}",
            "Peak GB": f"{large['peak_gb']:.1f}",
        }
        for name, (small, large) in results["calls"].items()
    ]
    caption = f"Small / large input, from a cold start. {results['label']}"
    return {"bench_calls": Table(rows, caption)}
