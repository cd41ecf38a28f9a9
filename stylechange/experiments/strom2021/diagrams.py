"""Our own drawings of the subjects of the paper's Figures 1 to 4.

Their labels, lengths and classifiers come from the package, so they can't drift from the code.
A flowchart's box is its x and y on a canvas of 10 by 10, its text, and its color.
"""

from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from stylechange.core.documents import build_labels
from stylechange.experiments.plots import draw_flowchart, plot_authors
from stylechange.experiments.publishing import add_caption, publish_figure
from stylechange.experiments.strom2021.published import NAMES
from stylechange.strom2021.classifiers import table1
from stylechange.strom2021.features import FEATURE_NAMES
from stylechange.strom2021.stores import EMBEDDING_DIM

GRAY, BLUE, AMBER, GREEN, PINK = "0.4", "C0", "C1", "C2", "C4"


def draw_figure1() -> Figure:
    """Draw three example documents with their labels for each task."""
    examples = {"A": [1, 1, 1], "B": [1, 2, 2], "C": [1, 1, 2, 3, 1]}
    figure, axes = plt.subplots(1, 3, figsize=(9.5, 2.7), width_ratios=[3, 3, 4.5])
    for ax, (name, authors) in zip(axes, examples.items()):
        labels = build_labels(authors)
        title_lines = [
            f"Task 1, several authors: {'yes' if labels.multi_author else 'no'}",
            f"Task 2, changes: {labels.changes}",
            f"Task 3, authors: {labels.authors}",
        ]
        plot_authors({name: authors}, ax)
        ax.set_title("\n".join(title_lines), loc="left", linespacing=1.5)
    axes[0].set(ylabel="Document")
    caption = "Figure 1. Three documents, coloured by author, with the answer to each task."
    return add_caption(figure, caption)


def draw_figure2() -> Figure:
    """Draw the pipelines of the two views: BERT embeddings and text features."""
    features = len(FEATURE_NAMES)
    boxes = {
        "text": (0.6, 5, "Paragraph", GRAY),
        "split": (2.2, 8, "Split into\nsentences", BLUE),
        "bert": (4.3, 8, "BERT: add the last four\nlayers over all tokens", BLUE),
        "embedding": (6.7, 8, f"Paragraph: add the\nsentences ({EMBEDDING_DIM})", BLUE),
        "mean": (9, 8, f"Document: mean\nsentence ({EMBEDDING_DIM})", BLUE),
        "tag": (2.2, 2, "Tokenise\nand tag", AMBER),
        "count": (4.3, 2, "Count words, tags and\nmarks; grade readability", AMBER),
        "features": (6.7, 2, f"Paragraph: text\nfeatures ({features})", AMBER),
        "sum": (9, 2, f"Document: add the\nparagraphs ({features})", AMBER),
    }
    arrows = [
        *pairwise(["text", "split", "bert", "embedding", "mean"]),
        *pairwise(["text", "tag", "count", "features", "sum"]),
    ]
    draw_flowchart(boxes, arrows, (10, 2.8))
    caption = "Figure 2. From text to vectors, with the length of each in brackets."
    return add_caption(plt.gcf(), caption)


def draw_figure3() -> Figure:
    """Draw the three stacking ensembles, and how Task 1 feeds Task 3."""
    rows = [
        ("task2", 8.6, "Adjacent\nparagraphs", "Changes"),
        ("task1", 5, "Whole\ndocument", "Several\nauthors?"),
        ("task3_binary", 1.4, "Every pair of\nparagraphs", "Same\nauthor?"),
    ]
    boxes = {"authors": (9.45, 3.2, "Recursion:\nauthors", GREEN)}
    arrows = [("task1 answer", "authors"), ("task3_binary answer", "authors")]
    for task, y, sample, prediction in rows:
        boxes[f"{task} sample"] = (0.6, y, f"{NAMES[task]}\n{sample}", GRAY)
        boxes[f"{task} meta"] = (6.5, y, "Logistic\nregression", PINK)
        boxes[f"{task} answer"] = (8, y, prediction, GREEN)
        arrows.append((f"{task} meta", f"{task} answer"))
        for view, shift, color in [("embeddings", 0.8, BLUE), ("text", -0.8, AMBER)]:
            text = f"On {view}, four folds each:\n{', '.join(table1(task, view))}"
            boxes[f"{task} {view}"] = (3.6, y + shift, text, color)
            arrows += pairwise([f"{task} sample", f"{task} {view}", f"{task} meta"])
    draw_flowchart(boxes, arrows, (11, 5.2))
    caption = "Figure 3. Each task's samples go through base classifiers and a meta-learner."
    return add_caption(plt.gcf(), caption)


def draw_figure4() -> Figure:
    """Draw the author-assignment recursion, which the paper gives as pseudocode."""
    compare = "For each later paragraph, find the earlier\none most likely to share its author"
    boxes = {
        "several": (3, 9.4, "Does Task 1 find several authors?", AMBER),
        "single": (8.2, 9.4, "Every paragraph is\nby author 1", GREEN),
        "first": (3, 7.5, "The first paragraph is by author 1", GREEN),
        "compare": (3, 5.6, compare, BLUE),
        "likely": (3, 3.7, "Is that probability above 0.5?", AMBER),
        "room": (3, 1.9, "Are there fewer than four authors so far?", AMBER),
        "join": (8.2, 2.8, "Give it the author\nof that paragraph", GREEN),
        "new": (3, 0.3, "Give it a new author", GREEN),
    }
    arrows = [
        ("several", "single", "no"),
        ("several", "first", "yes"),
        ("first", "compare"),
        ("compare", "likely"),
        ("likely", "join", "yes"),
        ("likely", "room", "no"),
        ("room", "join", "no"),
        ("room", "new", "yes"),
    ]
    draw_flowchart(boxes, arrows, (7.5, 5.6))
    caption = "Figure 4. From same-author probabilities to an author for each paragraph."
    return add_caption(plt.gcf(), caption)


def publish_diagrams(output_directory: Path) -> None:
    """Write `figure1.png` to `figure4.png` to `output_directory`."""
    for index, draw_diagram in enumerate(
        [draw_figure1, draw_figure2, draw_figure3, draw_figure4], start=1
    ):
        publish_figure(draw_diagram(), output_directory / f"figure{index}")
