"""`make bench`: run each part of the benchmarks, and publish its results.

A part is a module with two functions. `run_benchmarks(train, validation, trial)` returns its
entries for `bench.json`, and `build_tables(results)` turns the whole file into named tables.
"""

from importlib import import_module
from pathlib import Path
from typing import Any

from joblib import cpu_count

from stylechange.experiments.publishing import publish_table, refresh_docs
from stylechange.experiments.running import find_corpus, get_output_directory
from stylechange.experiments.splits import load_run
from stylechange.utils.cache import get_versions
from stylechange.utils.errors import InputError
from stylechange.utils.files import read_json, write_json

# The name that PARTS gives to each part, and its module.
PARTS = {
    "races": "references",
    "growth": "detection",
    "compare": "comparison",
    "calls": "calls",
    "chapters": "chapters",
}


def merge_results(entries: dict[str, Any], file: Path) -> dict[str, Any]:
    """Merge one part's `entries` into the results `file`, and return all the results."""
    results = read_json(file) if file.exists() else {}
    ratios = results.get("ratios", {}) | entries.get("ratios", {})
    results = results | entries | {"ratios": ratios}
    write_json(file, results)
    return results


def run_benchmark_parts(data: Path | None, trial: Path | None, parts: str | None) -> None:
    """Run the named `parts`, or all of them, from the root of a checkout."""
    names = parts.replace(",", " ").split() if parts else list(PARTS)
    if not set(names) <= PARTS.keys():
        raise InputError(f"PARTS={parts}; expected names among {','.join(PARTS)}")
    print("All parts take about 20 minutes on two cores. Leave the machine idle meanwhile.")
    corpus = find_corpus(data)
    train, validation, description = load_run(corpus)
    directory = get_output_directory(description["profile"])
    source = "PAN 2021" if corpus else "SAMPLE RUN on model-written text"
    metadata = {
        "label": f"{source}, on {cpu_count()} cores.",
        "versions": get_versions(
            "stylechange", "numpy", "torch", "transformers", "nltk", "textstat"
        ),
    }
    for name in names:
        part = import_module(f"stylechange.experiments.bench.{PARTS[name]}")
        results = merge_results(
            part.run_benchmarks(train, validation, trial) | metadata, directory / "bench.json"
        )
        for table_name, table in part.build_tables(results).items():
            publish_table(table, directory / "bench" / table_name)
            print(table, flush=True)
        refresh_docs()
