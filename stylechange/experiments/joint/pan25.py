"""`make pan25`: training the bundled sentence-level model, and scoring it."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stylechange.api.models import get_bundled_directory, load_model, resolve_model_directory
from stylechange.core.documents import Corpus, Labels, build_labels
from stylechange.core.metrics import count_task_confusions, summarize_scores
from stylechange.core.systems import System
from stylechange.experiments.joint.scoring import score_boundary_predictions
from stylechange.experiments.joint.sentence_splices import (
    JOIN_KINDS,
    SourceText,
    Splice,
    build_splices,
    read_source_texts,
)
from stylechange.experiments.publishing import Table, publish_table, refresh_docs
from stylechange.experiments.running import get_output_directory
from stylechange.joint.windowed import JointWindowed
from stylechange.pan.corpora import hash_corpus, read_level
from stylechange.pan.editions import LEVELS
from stylechange.pan.solving import merge_window_labels, split_into_windows
from stylechange.utils.cache import get_versions
from stylechange.utils.errors import InputError
from stylechange.utils.files import read_json, write_json
from stylechange.utils.manifests import MANIFEST, read_manifest

type Results = dict[str, Any]

FOLD_COUNT = 3
# Documents in each fold, by genre, and then by shape and kind of join.
TRAINING_SPLICES = {
    "books": {
        ("long", "other author"): 100,
        ("short", "other author"): 220,
        ("long", "same author"): 6,
        ("short", "same author"): 15,
        ("long", "same text"): 4,
        ("short", "same text"): 10,
    },
    "community_blogs": {("short", "other author"): 60, ("short", "same author"): 8},
}
TRIAL_SPLICES = {"short": 300, "long": 100}  # Documents by several authors, by shape.
CONTROL_SPLICE_COUNT = 30  # Long documents by one author, for each kind of join.


def build_training_splices(directory: Path) -> tuple[Corpus, list[int]]:
    """Splice the texts in `directory`, and return the documents and their folds, by author."""
    documents, folds = [], []
    for genre, counts in TRAINING_SPLICES.items():
        texts = read_source_texts(directory, genre)
        for fold in range(FOLD_COUNT):
            part = [text for text in texts if zlib.crc32(text.author.encode()) % FOLD_COUNT == fold]
            for (shape, kind), count in counts.items():
                splices = build_splices(part, shape, kind, count, f"{genre} {fold}")
                documents += [splice.document for splice in splices]
                folds += [fold] * len(splices)
    return documents, folds


def train_pan25(pan25: Path, texts: Path) -> JointWindowed:
    """Fit the model to the training splits of `pan25` and to splices of `texts`."""
    corpus = [document for level in LEVELS for document in read_level(pan25, level, "train")]
    splices, folds = build_training_splices(texts)
    return JointWindowed(folds=FOLD_COUNT).fit(corpus + splices, [*range(len(corpus)), *folds])


def _predict_labels(systems: Mapping[str, System], documents: Corpus) -> dict[str, list[Labels]]:
    """Label `documents` with each of `systems`, as `predict` does, and with no change."""
    predictions = {"no change": [build_labels([1] * len(each.paragraphs)) for each in documents]}
    for name, system in systems.items():
        windows = [split_into_windows(document, system) for document in documents]
        labels = iter(system.predict([window for each in windows for window in each]))
        predictions[name] = [merge_window_labels([next(labels) for _ in each]) for each in windows]
    return predictions


def score_level(systems: Mapping[str, System], pan25: Path, level: str) -> Results:
    """Score `systems` on all and on unrepeated boundaries of the validation split of `level`."""
    train, validation = (read_level(pan25, level, split) for split in ("train", "validation"))
    predictions = _predict_labels(systems, validation)
    scores = {
        name: score_boundary_predictions(train, validation, labels)
        for name, labels in predictions.items()
    }
    return {"corpus": hash_corpus(validation), "documents": len(validation), "scores": scores}


def score_splices(systems: Mapping[str, System], splices: Sequence[Splice]) -> Results:
    """Score `systems` on `splices`, with the fractions of joins and other boundaries flagged."""
    documents = [splice.document for splice in splices]
    truth = [document.truth for document in documents]
    is_join = np.array(
        [i in each.joins for each in splices for i in range(len(each.document.truth.changes))]
    )
    scores = {}
    for name, labels in _predict_labels(systems, documents).items():
        is_flagged = np.concatenate([each.changes for each in labels])
        scores[name] = {
            "all": summarize_scores(count_task_confusions("task2", truth, labels)),
            "joins_flagged": float(is_flagged[is_join].mean()),
            "others_flagged": float(is_flagged[~is_join].mean()),
        }
    counts = {"documents": len(splices), "boundaries": len(is_join), "joins": int(is_join.sum())}
    return counts | {"scores": scores}


def score_novels(systems: Mapping[str, System], novels: Sequence[SourceText]) -> Results:
    """Score `systems` on splices of `novels` by several authors, and on controls by one."""
    other_author, *control_kinds = JOIN_KINDS
    plans = {shape: (shape, other_author, count) for shape, count in TRIAL_SPLICES.items()}
    plans |= {kind: ("long", kind, CONTROL_SPLICE_COUNT) for kind in control_kinds}
    splices = {name: build_splices(novels, *plan) for name, plan in plans.items()}
    return {name: score_splices(systems, each) for name, each in splices.items() if each}


def build_scores_table(results: Results) -> Table:
    """Tabulate the macro-F1 of each system on each level and each shape of splice."""
    datasets = {f"2025 {level}": entry for level, entry in results["levels"].items()}
    datasets |= {f"Novels, {shape}": results["novels"][shape] for shape in TRIAL_SPLICES}
    rows = []
    for title, entry in datasets.items():
        row = {"Documents": title}
        for name, scores in entry["scores"].items():
            row[name] = f"{scores['all']['macro_f1']:.3f}"
            if "unrepeated" in scores and name != "no change":
                row[name] += f" ({scores['unrepeated']['macro_f1']:.3f})"
        rows.append(row)
    caption = (
        "Macro-F1. In brackets: at boundaries whose sentences are not in that level's training."
    )
    return Table(rows, f"{caption} Full run.")


def build_controls_table(results: Results) -> Table:
    """Tabulate how often `pan25` flags each kind of join in the long splices."""
    titles = {"long": "Two authors", "same author": "One author's two novels"}
    titles["same text"] = "Two parts of one novel"
    rows = [
        {
            "Join between": titles[name],
            "Joins": str(entry["joins"]),
            "Flagged": f"{entry['scores']['pan25']['joins_flagged']:.0%}",
            "Other boundaries flagged": f"{entry['scores']['pan25']['others_flagged']:.1%}",
        }
        for name, entry in results["novels"].items()
        if name in titles
    ]
    return Table(rows, "pan25 on long splices of novels. Full run.")


def save_pan25(system: JointWindowed) -> None:
    """Replace the bundled model with `system`, and record its edition as `train` does."""
    system.save(directory := get_bundled_directory("pan25"))
    write_json(directory / MANIFEST, read_json(directory / MANIFEST) | {"edition": 2025})


def rebuild_pan25(
    pan25: Path | None, texts: Path | None, trial: Path | None, model: Path | None
) -> None:
    """Train the bundled `pan25` again, score it, and write `figures/pan25.json` and its tables.

    Args:
        pan25: PAN 2025, whose training splits are fitted and whose validation splits are scored.
        texts: A directory with the genres of `TRAINING_SPLICES`. None keeps the bundled weights.
        trial: A directory with `novels.jsonl`, by other authors, to score on.
        model: The model to compare with. Default: the bundled `general`.
    """
    if pan25 is None or trial is None:
        raise InputError("PAN25 or TRIAL is not set; expected make pan25 PAN25=PATH TRIAL=PATH")
    novels = read_source_texts(trial, "novels")
    directory = resolve_model_directory(model) if model else get_bundled_directory("general")
    baseline, release = load_model(directory), read_manifest(directory)["stylechange"]
    if texts:
        print("This replaces the bundled pan25. It takes about 10 minutes and 7 GB.", flush=True)
        save_pan25(train_pan25(pan25, texts))
    systems = {f"{directory.name} {release}": baseline}
    systems["pan25"] = load_model(get_bundled_directory("pan25"))
    results = {
        "levels": {level: score_level(systems, pan25, level) for level in LEVELS},
        "novels": score_novels(systems, novels),
        "versions": get_versions("stylechange", "numpy", "lightgbm", "scikit-learn"),
    }
    output_directory = get_output_directory("full")
    write_json(output_directory / "pan25.json", results)
    tables = {"scores": build_scores_table(results), "controls": build_controls_table(results)}
    for name, table in tables.items():
        publish_table(table, output_directory / "pan25" / name)
        print(table.markdown())
    refresh_docs()
