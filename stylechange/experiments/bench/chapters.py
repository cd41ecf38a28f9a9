"""How long each chapter takes to run, in a new kernel with an empty cache."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from stylechange.core.documents import Corpus
from stylechange.experiments.measuring import measure_cost
from stylechange.experiments.publishing import Table
from stylechange.utils.jobs import create_progress_bar


def time_chapter(chapter: Path) -> dict[str, float]:
    """Measure the cost of running `chapter` with no corpus, without modifying its file."""
    command = [sys.executable, "-m", "jupyter", "execute", str(chapter)]
    with tempfile.TemporaryDirectory() as cache, measure_cost() as cost:
        environment = os.environ | {"STYLECHANGE_CACHE": cache, "DATA": ""}
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(f"{chapter} failed:\n{process.stderr}")
    return cost


def run_benchmarks(train: Corpus, validation: Corpus, trial: Path | None) -> dict[str, Any]:
    """Measure the cost of each chapter, keyed by its path below `nbs/`."""
    chapters = sorted(Path("nbs").glob("[0-9]*/*.ipynb"))
    costs = {
        f"{chapter.parent.name}/{chapter.stem}": time_chapter(chapter)
        for chapter in create_progress_bar("chapters", len(chapters), "chapters", chapters)
    }
    return {"chapters": costs}


def build_tables(results: dict[str, Any]) -> dict[str, Table]:
    """Tabulate the times, with a row for each part of the course."""
    seconds = pd.Series({name: cost["seconds"] for name, cost in results["chapters"].items()})
    rows = [
        {
            "Part": part,
            "Chapters": len(times),
            "Seconds in all": round(times.sum()),
            "Slowest": Path(times.idxmax()).name,
            "Its seconds": round(times.max()),
        }
        for part, times in seconds.groupby(lambda name: Path(name).parent.name)
    ]
    return {"bench_chapters": Table(rows, "Each chapter alone, with an empty cache and no corpus.")}
