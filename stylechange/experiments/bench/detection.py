"""The benchmark of `detect`: what the whole command costs, and what it finds beside `ruptures`.

`ruptures` is the usual library for change points. It is given the rates of function words, the
usual features of style, in several set-ups. For each row the one that does best is reported, with
the threshold that suits those very documents, so any error here is in its favour.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np
lazy import ruptures

from stylechange.api.models import get_bundled_directory
from stylechange.core.documents import Corpus, Document, flatten_paragraphs
from stylechange.experiments.pooled.texts import read_genres
from stylechange.experiments.pooled.trial import (
    KINDS,
    build_trial_documents,
    find_boundaries,
    is_detected,
)
from stylechange.experiments.publishing import Table
from stylechange.features.ngrams import TOKEN_PATTERN
from stylechange.features.word_lists import load_word_list
from stylechange.pooled.base import MAX_PARAGRAPHS
from stylechange.pooled.spans import decode_viterbi_segments
from stylechange.pooled.system import JointPooled

SIZES = {"essay": 1000, "book": 100_000, "long book": 300_000, "limit": None}  # In words.
REPEATS = {"essay": 5, "book": 3}
ROWS = [("school_essays", 5), ("speeches", 10), ("speeches", 30), ("nonfiction", 30)]
DOCUMENTS, FALSE_ALARMS = 100, 0.05
VOCABULARIES, COSTS = (50, 200), ("l2", "rbf")
Detection = tuple[float, list[int]]  # A document's score, and its predicted boundaries.

# Linux counts a parent's memory in its child's peak, so a small process starts the command.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def measure_detect(path: Path) -> dict[str, float]:
    """Measure the time and memory of `stylechange detect` on `path`, in a new process."""
    command = [str(Path(sys.executable).with_name("stylechange")), "detect", str(path)]
    output = subprocess.check_output([sys.executable, "-c", TIMER, *command])
    seconds, cpu_seconds, peak = map(float, output.split())
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return {"seconds": seconds, "cpu_seconds": cpu_seconds, "peak_mb": peak / per_megabyte}


def measure_detect_sizes(paragraphs: Sequence[str]) -> dict[str, dict[str, float]]:
    """Measure the median cost at each of `SIZES`, on files made of `paragraphs`."""
    costs = {}
    with tempfile.TemporaryDirectory() as directory:
        for name, min_words in SIZES.items():
            selected, words, cycled_paragraphs = list[str](), 0, cycle(paragraphs)
            while len(selected) < MAX_PARAGRAPHS and (min_words is None or words < min_words):
                selected.append(next(cycled_paragraphs))
                words += len(selected[-1].split())
            path = Path(directory, "document.txt")
            path.write_text("\n\n".join(selected), "utf-8")
            runs = [measure_detect(path) for _ in range(REPEATS.get(name, 1))]
            median = sorted(runs, key=lambda cost: cost["seconds"])[len(runs) // 2]
            costs[name] = {"words": words, "paragraphs": len(selected)} | median
    return costs


def compute_function_word_rates(documents: Corpus, vocabulary: int) -> list[np.ndarray]:
    """Compute each document's square-root word rates, shape (paragraph_count, vocabulary)."""
    counts = {
        text: Counter(TOKEN_PATTERN.findall(text.lower()))
        for text in set(flatten_paragraphs(documents))
    }
    frequencies = Counter(token for tokens in counts.values() for token in tokens)
    words = sorted(load_word_list("function_words"), key=lambda word: -frequencies[word])[
        :vocabulary
    ]
    rates = {
        text: np.sqrt(np.array([tokens[word] for word in words]) / tokens.total())
        for text, tokens in counts.items()
    }
    return [np.array([rates[text] for text in document.paragraphs]) for document in documents]


def detect_with_ruptures(rates: np.ndarray, cost: str) -> Detection:
    """Find the best two changes by dynamic programming, scored by the relative cost reduction."""
    search = ruptures.Dynp(model=cost, min_size=1, jump=1).fit(rates)
    ends = search.predict(n_bkps=2)
    reduction = 1 - search.cost.sum_of_costs(ends) / search.cost.sum_of_costs([len(rates)])
    return reduction, ends[:-1]


def detect_with_general(documents: Corpus) -> list[Detection]:
    """Compute the log odds and the Viterbi boundaries of `general` for each of `documents`."""
    system = JointPooled.load(get_bundled_directory("general"))
    return [
        (
            scored.log_odds,
            [cut for cut, _, _ in decode_viterbi_segments(scored.spans, scored.scores)[1:]],
        )
        for scored in system.score_documents(documents)
    ]


def compute_recall(detections: Sequence[Detection], documents: Sequence[Document]) -> float:
    """Compute the recall of insertions at a false-positive rate of `FALSE_ALARMS`."""
    mixed = [document.truth.multi_author for document in documents]
    negative_scores = [score for (score, _), is_mixed in zip(detections, mixed) if not is_mixed]
    threshold = np.quantile(negative_scores, 1 - FALSE_ALARMS)
    hits = [
        score > threshold
        and is_detected(cuts, find_boundaries(document.truth.authors), tolerance=1)
        for (score, cuts), document in zip(detections, documents)
    ]
    return float(np.array(hits)[mixed].mean())


def compare_with_ruptures(trial: Path) -> list[dict[str, Any]]:
    """Compute each detector's recall for each of `ROWS` that `trial` has."""
    genres, rows = read_genres(trial), []
    for genre, length in [row for row in ROWS if row[0] in genres] or [(min(genres), 10)]:
        trial_documents = build_trial_documents(genres[genre], length, DOCUMENTS)
        documents = [
            each for each, kind in zip(trial_documents, cycle(KINDS)) if kind != "takeover"
        ]
        if not documents:
            continue
        baseline = [
            [
                detect_with_ruptures(rates, cost)
                for rates in compute_function_word_rates(documents, vocabulary)
            ]
            for vocabulary, cost in product(VOCABULARIES, COSTS)
        ]
        recall = {
            "general": compute_recall(detect_with_general(documents), documents),
            "ruptures": max(compute_recall(detections, documents) for detections in baseline),
        }
        rows.append({"genre": genre, "length": length} | recall)
    return rows


def run_benchmarks(train: Corpus, validation: Corpus, trial: Path | None) -> dict[str, Any]:
    """Measure the entries of `bench.json` for `detect`.

    Args:
        train: A corpus whose paragraphs fill the files that are timed.
        validation: More of them.
        trial: A directory of texts with known authors. Without one, `ruptures` is left out.
    """
    prose = [text for text in flatten_paragraphs(train + validation) if len(text.split()) >= 25]
    costs = measure_detect_sizes(prose)
    rows = compare_with_ruptures(trial) if trial else []
    per_word = {name: cost["seconds"] / cost["words"] for name, cost in costs.items()}
    ratios = {"detect: time a word, limit over book": per_word["limit"] / per_word["book"]}
    ours, baseline = (sum(row[name] for row in rows) for name in ("general", "ruptures"))
    if baseline:
        ratios["detect: insertions found, over ruptures"] = ours / baseline
    return {"detect": costs, "ruptures": rows, "ratios": ratios}


def build_tables(results: dict[str, Any]) -> dict[str, Table]:
    """Build this part's tables from `results`, keyed by file name."""
    label = results.get("label", "")
    costs = [
        {
            "Words": f"{cost['words']:,}",
            "Paragraphs": f"{cost['paragraphs']:,}",
            "Seconds": f"{cost['seconds']:.2f}",
            "Peak MB": f"{cost['peak_mb']:.0f}",
        }
        for cost in results["detect"].values()
    ]
    recall = [
        {"Texts": row["genre"].replace("_", " "), "Paragraphs": row["length"]}
        | {name: f"{row[name]:.0%}" for name in ("general", "ruptures")}
        for row in results["ruptures"]
    ]
    captions = {
        "detect": "`stylechange detect` on a text file, as a whole command.",
        "ruptures": f"Insertions found at {FALSE_ALARMS:.0%} false alarms, of {DOCUMENTS} a row. "
        "`ruptures` has function-word rates, and the best of four set-ups for each row.",
    }
    filled = {name: rows for name, rows in {"detect": costs, "ruptures": recall}.items() if rows}
    labels = {"detect": label, "ruptures": "Spliced from the trial texts."}
    return {
        name: Table(rows, f"{captions[name]} {labels[name]}".strip())
        for name, rows in filled.items()
    }
