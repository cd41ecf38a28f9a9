"""Zlatkova et al.'s tables and figure, from `zlatkova2018.json`, beside the paper's own."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator

from stylechange.experiments.plots import draw_flowchart
from stylechange.experiments.publishing import (
    Table,
    add_caption,
    format_accuracy,
    publish_figure,
    publish_table,
)
from stylechange.zlatkova2018.boosting import Boosted

Results = Mapping[str, Any]

ROW_NAMES = {
    "mlp": "MLP baseline",
    "lightgbm": "LightGBM",
    "stacking": "Stacking",
    "stacking_lightgbm": "Stacking with LightGBM",
    "cnn": "CNN",
    "stacking_cnn": "Stacking with CNN",
    "stacking_cnn_lightgbm": "Stacking with CNN and LightGBM",
}
VOCABULARIES = {"train": "training", "both": "both splits (leaky)"}
# Display names, for the keys of the results files that are not shown as they are.
DISPLAY_NAMES = {
    "LightGBM with the paper's leaves of 100": "LightGBM with the paper's min_data_in_leaf=100",
    "LightGBM with the release's cap of 100,000": "LightGBM with max_features=100,000",
    "LightGBM with all the settings of the release's stack": "LightGBM as in the released stack",
    "Stacking with the settings of the release's stack": "Stacking with the released LightGBM",
    "Words only, no cap": "Words only, no max_features",
    "Words only, not scaled": "Words only, no L2 normalisation",
    "Stand-in": "Surrogate",
}

# The figures that the paper prints.
PAPER_TABLE1 = {
    "beginning": "however 1.00, one 0.96, note 0.92, edit 0.87, first 0.69, yes 0.63, also 0.60, "
    "another 0.50, finally 0.40, since 0.37, update 0.35, let 0.31",
    "end": "etc 1.00, time 0.95, well 0.76, question 0.68, way 0.61, god 0.58, p 0.45, "
    "example 0.45, work 0.39, war 0.39, though 0.37, answer 0.37",
}
PAPER_TABLE2_WHERE_DIFFERENT = {
    ("MLP", "alpha"): "0.0001",
    ("LightGBM", "min_data_in_leaf"): "100",
    ("Meta-learner", "solver"): "liblinear",
    ("Meta-learner", "tol"): "0.0001",
}
PAPER_TABLE3 = (
    "considered .57, e .56, answers .52, ? .51, questions .64, i have .48, "
    "individuals .48, class .47, at all .47, it for .45, e ” .43, i e .43"
)
PAPER_TABLE4 = {
    "mlp": {"train": 67.09, "both": 70.64},
    "lightgbm": {"train": 67.16, "both": 86.53},
    "stacking": {"train": 71.11},
    "stacking_lightgbm": {"train": 67.43, "both": 87.00},
    "cnn": {"both": 85.92},
    "stacking_cnn": {"both": 78.02},
    "stacking_cnn_lightgbm": {"both": 86.93},
}
PAPER_TABLE5 = [[666, 80], [114, 632]]

TABLE2_HYPERPARAMETERS = {
    "SVM": "kernel C tol",
    "Random forest": "n_estimators bootstrap",
    "AdaBoost": "n_estimators",
    "MLP": "activation solver alpha learning_rate_init max_iter tol",
    "LightGBM": "learning_rate num_leaves feature_fraction lambda_l1 lambda_l2 min_data_in_leaf",
    "Meta-learner": "solver C alpha tol max_iter",  # Results hold either C or alpha = 1 / C.
}


def get_scalar_parameters(classifier: BaseEstimator) -> dict[str, int | float | str]:
    """Return the scalar hyperparameters of `classifier` for Table 2, except deprecated ones."""
    return {
        name: value
        for name, value in classifier.get_params().items()
        if isinstance(value, int | float | str) and value != "deprecated"
    }


def get_display_name(key: str) -> str:
    """Return the name under which a table shows `key` of a results file."""
    return DISPLAY_NAMES.get(key, key)


def format_row_name(row: str, results: Results) -> str:
    """Return a row's name, with LightGBM's `max_features` if it differs from the default."""
    cap = results["lightgbm_caps"].get(row, Boosted.cap)
    return ROW_NAMES[row] if cap == Boosted.cap else f"{ROW_NAMES[row]} (max_features={cap:,})"


def format_accuracies(scores: Results) -> dict[str, str]:
    """Format the accuracy with each vocabulary as two table cells."""
    return {
        "Training": format_accuracy(scores["train"]),
        "Both (leaky)": format_accuracy(scores["both"]),
    }


def build_table1(results: Results) -> Table:
    """Tabulate the most frequent first and last words of a statement."""
    columns = {}
    for edge, words in results["table1"].items():
        columns[f"{edge.title()}, ours"] = pd.Series(f"{word} {score:.2f}" for word, score in words)
        columns[f"{edge.title()}, paper"] = pd.Series(PAPER_TABLE1[edge].split(", "))
    caption = "Table 1. The most frequent first and last words of a statement, with scaled counts."
    return Table(pd.DataFrame(columns).fillna(""), f"{caption} {results['label']}")


def build_table2(results: Results) -> Table:
    """Tabulate the recorded hyperparameters, and the paper's where they differ."""
    rows = []
    for name, parameters in TABLE2_HYPERPARAMETERS.items():
        recorded = results["table2"][name]
        for parameter in filter(recorded.__contains__, parameters.split()):
            ours = str(recorded[parameter])
            paper = PAPER_TABLE2_WHERE_DIFFERENT.get((name, parameter), ours)
            row = {"Classifier": name, "Hyperparameter": parameter, "Ours": ours}
            rows.append(row | {"Paper": "" if paper == ours else paper})
    caption = "Table 2. The classifiers' hyperparameters, and the paper's where they differ."
    return Table(rows, f"{caption} {results['label']}")


def build_table3(results: Results) -> Table:
    """Tabulate the n-grams with the largest coefficients for the multi-author label."""
    rows = [
        {"Ours": f"`{text}`", "Unit": unit, "Weight": f"{weight:+.2f}", "Paper": paper}
        for (unit, text, weight), paper in zip(results["table3"], PAPER_TABLE3.split(", "))
    ]
    caption = "Table 3(a). The largest weights, with the vocabulary of both splits (leaky)."
    return Table(rows, f"{caption} {results['label']}")


def build_table4(results: Results) -> Table:
    """Tabulate the accuracy of each configuration."""
    rows = []
    for row, by_vocabulary in results["scores"].items():
        for vocabulary, scores in by_vocabulary.items():
            paper = PAPER_TABLE4[row].get(vocabulary)
            rows.append(
                {
                    "Classifier": format_row_name(row, results),
                    "Vocabulary from": VOCABULARIES[vocabulary],
                    "Ours": format_accuracy(scores),
                    "Paper": f"{paper:.1f}" if paper else "none",
                    "Gap": f"{100 * scores['accuracy'] - paper:+z.1f}" if paper else "",
                }
            )
    caption = "Table 4. Accuracy on PAN 2018's validation split, in percent, with 95% intervals."
    return Table(rows, f"{caption} {results['label']}")


def build_table5(results: Results) -> Table:
    """Tabulate the final model's confusion matrix."""
    confusion = results["scores"]["stacking_lightgbm"]["both"]["confusion"]
    rows = [
        {
            "Truth": truth,
            "Predicted no change": f"{ours[0]} (paper {paper[0]})",
            "Predicted change": f"{ours[1]} (paper {paper[1]})",
        }
        for truth, ours, paper in zip(("No change", "Change"), confusion, PAPER_TABLE5)
    ]
    caption = (
        "Table 5. Stacking with LightGBM, its vocabulary fitted on validation text too (leaky)."
    )
    return Table(rows, f"{caption} {results['label']}")


def build_variants_table(results: Results) -> Table:
    """Tabulate the accuracy with other hyperparameters for LightGBM."""
    rows = [
        {"Variant": get_display_name(name)} | format_accuracies(scores)
        for name, scores in results["variants"].items()
    ]
    caption = "Validation accuracy in percent, by the texts that the vocabulary saw."
    return Table(rows, f"{caption} {results['label']}")


def build_groups_table(results: Results) -> Table:
    """Tabulate the accuracy of each feature group alone, in descending order."""
    groups = dict(sorted(results["groups"].items(), key=lambda item: -item[1]["accuracy"]))
    leaked = "edges by position, scored on its training documents (leaky)"
    groups[leaked] = results["edges_leaked"] | {"stacked": False}
    rows = [
        {
            "Group": name,
            "In the final stack": "yes" if scores["stacked"] else "no",
            "Accuracy": format_accuracy(scores),
        }
        for name, scores in groups.items()
    ]
    caption = "Validation accuracy of each group's soft vote alone, in percent, with 95% intervals."
    return Table(rows, f"{caption} {results['label']}")


def build_costs_table(results: Results) -> Table:
    """Tabulate the time and memory of each stage, except one that only read the cache."""
    rows = [
        {
            "Rows": stage,
            "Minutes": f"{cost['seconds'] / 60:.1f}",
            "Peak GB": f"{cost['peak_gb']:.1f}",
            "Fits not in the cache": cost["fits"],
        }
        for stage, cost in results["timings"].items()
        if cost["fits"]
    ]
    return Table(rows, f"The cost of Table 4 on {results['cores']} cores. {results['label']}")


def draw_figure1() -> Figure:
    """Draw the paper's Figure 1: the stack with LightGBM."""
    boxes = {
        "text": (0.6, 5, "Document", "0.4"),
        "groups": (2.6, 7.5, "Eight groups\nof features", "C0"),
        "four": (4.9, 7.5, "For each group:\nSVM, random forest,\nAdaBoost, MLP", "C0"),
        "weights": (7.2, 7.5, "Mean, weighted\nby accuracy", "C0"),
        "tfidf": (2.6, 2.5, "TF-IDF of words\nand characters", "C1"),
        "select": (4.9, 2.5, "Logistic regression\nselects columns", "C1"),
        "trees": (7.2, 2.5, "Mean of five\nLightGBM models", "C1"),
        "meta": (9.3, 5, "Logistic\nmeta-learner", "C2"),
    }
    upper = ["text", "groups", "four", "weights", "meta"]
    lower = ["text", "tfidf", "select", "trees", "meta"]
    draw_flowchart(boxes, [*pairwise(upper), *pairwise(lower)], (9.5, 3))
    return add_caption(plt.gcf(), "Figure 1. Stacking with LightGBM.")


def publish_results(results: Results, output_directory: Path) -> None:
    """Write every table, and the figure, into `output_directory`."""
    for table_number, table in enumerate(
        (build_table1, build_table2, build_table3, build_table4, build_table5), start=1
    ):
        publish_table(
            table(results), output_directory / f"zlatkova_table{table_number}", numbered=True
        )
    others = {
        "variants": build_variants_table,
        "groups": build_groups_table,
        "costs": build_costs_table,
    }
    for name, table in others.items():
        publish_table(table(results), output_directory / f"zlatkova_{name}")
    publish_figure(draw_figure1(), output_directory / "zlatkova_figure1")
