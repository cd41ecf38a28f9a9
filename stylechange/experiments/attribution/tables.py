"""The tables and the plot of `figures/attribution.json`."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from stylechange.experiments.publishing import Table, format_accuracy
from stylechange.reporting.report import COLORS, GRAY

INTERVAL_CAPTION = "In percent, with 95% confidence intervals over the draws of known texts."
NOISE_CAPTION = "After a calibration error is the error that sampling alone would give."
LANGUAGE_LABELS = {
    "es": "Spanish novels (fitted on)",
    "fr": "French novels (fitted on)",
    "pl": "Polish novels (fitted on)",
    "de": "German novels",
    "it": "Italian novels",
    "pt": "Portuguese novels",
    "learners": "Essays by learners of Spanish",
}


def build_federalist_table(results: Mapping[str, Any]) -> Table:
    """Tabulate accuracy on the Federalist Papers."""
    questions = {
        "undisputed": "Undisputed papers: the author is first of the three",
        "disputed": "Disputed papers: Madison is first of the three",
        "first_of_all": "All papers: the author is also ahead of someone else",
        "joined": "All joined into one document: words with the right name",
    }
    rows = [
        {"Question": question, "Right": format_accuracy(results["federalist"][key])}
        for key, question in questions.items()
    ]
    known = "12 known papers each by Hamilton and Madison, and 3 by Jay."
    return Table(rows, f"The Federalist Papers, with {known} {INTERVAL_CAPTION}")


def _format_percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def _format_calibration_error(scores: Mapping[str, Any]) -> str:
    return f"{scores['calibration_error']:.3f} ({scores['calibration_noise']:.3f})"


def build_speeches_table(results: Mapping[str, Any]) -> Table:
    """Tabulate accuracy, outsider rejection and calibration error on the speeches."""
    columns = {
        "first_of_names": "Author first of the names",
        "first_of_all": "Author first of all",
        "outsider_is_someone_else": "Outsider gets someone else",
        "outsider_is_named_in_headline": "Outsider gets a name at 70%",
    }
    rows = [
        {
            "Known authors": scores["writers"],
            "Documents given": mode,
            **{
                column: format_accuracy(scores[key]) if key in scores else ""
                for key, column in columns.items()
            },
            "Calibration error": _format_calibration_error(scores),
        }
        for by_mode in results["speeches"].values()
        for mode, scores in by_mode.items()
    ]
    caption = (
        "800 words of a Federal Reserve speech, with two known speeches by each author. The first"
        " two rows have no outsiders; they wrote a third of the others, or half in the last."
    )
    return Table(rows, f"{caption} {INTERVAL_CAPTION} {NOISE_CAPTION}")


def build_novels_table(results: Mapping[str, Any]) -> Table:
    """Tabulate accuracy and outsider rejection on long texts."""
    questions = {
        "first_of_all": "A known author is first of all",
        "outsider_is_someone_else": "An outsider gets someone else",
        "outsider_is_named_in_headline": "An outsider gets a name at 70% or more",
    }
    scores = results["novels"]
    rows = [
        {"Outcome": outcome, "Percent": _format_percent(scores[key]["accuracy"])}
        for key, outcome in questions.items()
    ]
    caption = (
        f"The first 25,000 words of {scores['documents']} English novels, one by one, against two"
        f" other novels by each of {scores['writers']} authors. Of those documents,"
        f" {3 * scores['writers']} are by the known authors."
    )
    return Table(rows, caption)


def build_languages_table(results: Mapping[str, Any]) -> Table:
    """Tabulate accuracy in each language, beside the best Cosine Delta."""
    rows = []
    for key, scores in results["languages"].items():
        word_count, delta = max(scores["cosine_delta"].items(), key=lambda item: item[1])
        rows.append(
            {
                "Texts": LANGUAGE_LABELS[key],
                "Authors": scores["authors"],
                "Documents": scores["documents"],
                "`compare`": _format_percent(scores["compare"]),
                "Best Cosine Delta": f"{_format_percent(delta)} ({word_count} words)",
                "Ratio of errors": f"{(1 - scores['compare']) / max(1 - delta, 1e-9):.2f}",
                "`compare`, bare words": _format_percent(scores["compare_words_only"]),
                "Calibration error": _format_calibration_error(scores),
            }
        )
    caption = (
        "How often the author is first of the names, in percent, with the documents given together."
        " Novels: excerpts of 2,000 words, against 8,000 words each of one or two other novels."
        " Learners: an essay of about 250 words, against three on other prompts. Delta's size is"
        " the best of five, from 100 to 2,000 words. Bare words have no punctuation, capitals or"
        " accents, which an edition may impose."
    )
    return Table(rows, f"{caption} {NOISE_CAPTION}")


def build_planted_table(results: Mapping[str, Any]) -> Table:
    """Tabulate how often a planted essay is in the top three of its class."""
    kinds = {
        "classmate": "A classmate's",
        "half": "Half a classmate's",
        "generated": "A language model's",
        "mean": "Mean",
        "pupil": "Control: a pupil's",
    }
    rules = {"review": "`doubt`", "claimed_author": "the student's probability"}
    rows = []
    for name, scores in results["planted"].items():
        for rule, label in rules.items():
            hits = dict(scores[rule])
            hits["mean"] = np.mean([hits[kind] for kind in hits if kind != "pupil"])
            cells = {kinds[kind]: f"{hits[kind]:.0%}" if kind in hits else "" for kind in kinds}
            honest = f"{scores['honest_above_half']:.1%}" if rule == "review" else ""
            rows.append({"Class": name, "Ranked by": label, **cells, "Honest, over 50%": honest})
    class_count = results["planted"]["speeches"]["class_count"]
    caption = (
        f"How often one planted essay is in the top three of 25, over {class_count} seeded classes,"
        " with up to three known texts per student. Novels and speeches give excerpts of 600 to"
        " 1,200 words; the learners' essays have about 250."
    )
    return Table(rows, caption)


def build_classes_table(results: Mapping[str, Any]) -> Table:
    """Tabulate accuracy on mock classes, with and without the batch background."""
    rows = [
        {
            "Documents given": mode,
            "Author first of the names": format_accuracy(scores["first_of_names"]),
        }
        for mode, scores in results["classes"].items()
    ]
    author_count = results["classes"]["together"]["writers"]
    caption = (
        f"Mock classes of {author_count} authors, from the training texts on which the method was"
        " chosen: two known excerpts of 700 words each, and a third on a shared subject."
    )
    return Table(rows, f"{caption} {INTERVAL_CAPTION}")


def plot_federalist(results: Mapping[str, Any]) -> Figure:
    """Plot each paper's posteriors, and its words' attribution when all are concatenated."""
    federalist = results["federalist"]
    papers, names = federalist["papers"], [*federalist["names"], "Someone else"]
    colors = [*COLORS[: len(names) - 1], GRAY]
    figure, (top, *panels) = plt.subplots(
        3, figsize=(9, 4.4), sharex=True, height_ratios=[1, 5, 5], layout="constrained"
    )
    indices = range(len(papers))
    top.bar(
        indices,
        1,
        color=[colors[names.index(paper["author"])] for paper in papers],
        hatch=["////" if paper["disputed"] else "" for paper in papers],
    )
    top.set(yticks=[], title="The accepted author; the disputed papers are hatched")
    labels = {"probabilities": "Alone:\nprobability", "words_named": "Joined:\nfraction of words"}
    for axes, (key, label) in zip(panels, labels.items()):
        fractions = np.array([paper[key] for paper in papers], float)
        fractions /= fractions.sum(axis=1, keepdims=True)
        for name, color, fraction, top_edge in zip(
            names, colors, fractions.T, fractions.cumsum(axis=1).T
        ):
            axes.bar(indices, fraction, bottom=top_edge - fraction, color=color, label=name)
        axes.set(ylabel=label, ylim=(0, 1), xlim=(-0.6, len(papers) - 0.4))
    panels[-1].set_xticks(indices[::2], [paper["number"] for paper in papers[::2]])
    panels[-1].set_xlabel("Paper")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
