"""`make comparisons`: concatenating two paragraphs' rates, against comparing them.

The first step of the leaderboard's ablation changes the features, their encoding, the position
features and the classifier at once. Here the rates and the classifier are fixed, and only the
pair's columns vary. The validation split is not scored: a quarter of the training documents is.
"""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.core.metrics import (
    CLASSES,
    bootstrap_difference,
    count_confusions_by_document,
    summarize_scores,
)
from stylechange.core.pairs import build_pairs, split_pairs_by_document
from stylechange.experiments.publishing import Table, format_macro_f1, publish_table
from stylechange.experiments.running import PROFILE_FRACTIONS, choose_corpus, get_output_directory
from stylechange.experiments.splits import load_run
from stylechange.features.stylometry import habit_rates
from stylechange.joint.pairs import (
    Columns,
    build_pair_targets,
    build_position_columns,
    compare_rates,
    flatten_authors,
    stack_columns,
)
from stylechange.joint.scorer import fit_pair_trees
from stylechange.joint.trees import predict_logits
from stylechange.utils.files import write_json

PLANS = {
    "full": "Full run: about four minutes on one core.",
    "quick": "Quick run on a tenth of the corpus: a few seconds.",
    "sample": "Sample run on bundled model-written text. Its scores mean nothing.",
}
# The column groups of each encoding. The first encoding is the baseline.
ENCODINGS = {
    "Concatenation": ["earlier rates", "later rates"],
    "Differences": ["rate differences"],
    "Differences and minima": ["rate differences", "rate minima"],
    "Differences, minima and position": ["rate differences", "rate minima", "position"],
}


def build_column_groups(documents: Corpus) -> Columns:
    """Build every column group of `ENCODINGS` for the pairs within `documents`."""
    paragraphs, pairs = flatten_paragraphs(documents), build_pairs(documents)
    rates, sizes = habit_rates(paragraphs), np.array(list(map(len, paragraphs)))
    return compare_rates(rates, pairs) | {
        "earlier rates": rates[pairs.earlier],
        "later rates": rates[pairs.later],
        "position": stack_columns(build_position_columns(sizes, pairs)),
    }


def score_encodings(train: Corpus, held_out: Corpus) -> dict[str, dict[str, Any]]:
    """Fit the pair trees on `train` with each of `ENCODINGS`, and score them on `held_out`.

    Returns:
        By encoding: the AUC over all pairs, Task 2's scores, and the paired difference of its
        macro-F1 from that of the first encoding.
    """
    y, weights = build_pair_targets(build_pairs(train), flatten_authors(train))
    pairs = build_pairs(held_out)
    y_held_out, _ = build_pair_targets(pairs, flatten_authors(held_out))
    boundary_masks = split_pairs_by_document(pairs.later - pairs.earlier == 1, pairs)
    true_changes = [document.truth.changes for document in held_out]
    split_groups = build_column_groups(train), build_column_groups(held_out)

    aucs, counts = {}, {}
    for encoding, names in ENCODINGS.items():
        X, X_held_out = (
            stack_columns({name: groups[name] for name in names}) for groups in split_groups
        )
        logits = predict_logits(fit_pair_trees(X, y, weights, round_factor=1), X_held_out)
        by_document = zip(split_pairs_by_document(logits, pairs), boundary_masks, strict=True)
        changes = [document_logits[mask] < 0 for document_logits, mask in by_document]
        aucs[encoding] = float(roc_auc_score(y_held_out, logits))
        counts[encoding] = count_confusions_by_document(true_changes, changes, CLASSES["task2"])
    baseline = counts[next(iter(ENCODINGS))]
    return {
        encoding: {"auc": aucs[encoding]}
        | summarize_scores(counts[encoding])
        | bootstrap_difference(counts[encoding], baseline)
        for encoding in ENCODINGS
    }


def build_comparisons_table(results: dict[str, Any]) -> Table:
    """Tabulate each encoding's scores, from the contents of `comparisons.json`."""
    rows: list[dict[str, str]] = []
    for encoding, scores in results["encodings"].items():
        low, high = scores["difference_interval"]
        gain = f"{scores['difference']:+.3f} ({low:+.3f} to {high:+.3f})"
        rows.append(
            {
                "Columns": encoding,
                "AUC of all pairs": f"{scores['auc']:.3f}",
                "Task 2": format_macro_f1(scores),
                "Gain over concatenation": gain if rows else "",
            }
        )
    caption = "One LightGBM on the same rates. Task 2 is macro-F1, with 95% intervals."
    return Table(rows, f"{caption} {results['label']}")


def run_comparisons(data: Path | None, profile: str) -> None:
    """Score `ENCODINGS` within the training split of `data`, and write `comparisons.json`."""
    corpus, profile = choose_corpus(data, profile, PLANS)
    documents, _, run = load_run(corpus, PROFILE_FRACTIONS[profile])
    train, held_out = train_test_split(documents, test_size=0.25, random_state=0)
    sizes = f"{len(train):,} training documents fitted, and {len(held_out):,} others scored"
    results = {
        "profile": profile,
        "label": f"{run['label'].partition(':')[0]}: {sizes}.",
        "encodings": score_encodings(train, held_out),
    }
    output_directory, table = get_output_directory(profile), build_comparisons_table(results)
    write_json(output_directory / "comparisons.json", results)
    publish_table(table, output_directory / "comparisons" / "comparisons")
    print(table)
