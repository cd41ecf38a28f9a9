"""The plots of a match, and their display in a notebook."""

import matplotlib.pyplot as plt
import pytest
from IPython.core.formatters import DisplayFormatter

from stylechange import InputError, compare, detect, sample_texts

TEXTS = sample_texts()
KNOWN = {name: [TEXTS[name][:7], TEXTS[name][7:14]] for name in ["formal", "chatty", "academic"]}


@pytest.fixture(scope="module")
def match():
    return compare(TEXTS["chatty"][14:], KNOWN)


def test_score_plot_draws_each_authors_windows(match):
    figure = match.plot("scores")
    assert figure.legends[0].get_texts()[0].get_text() == "chatty"
    column = match.scores.names.index("chatty")
    assert list(figure.axes[0].lines[0].get_ydata()) == [w[column] for w in match.scores.windows]


def test_dendrogram_puts_document_beside_its_author(match):
    labels = [label.get_text() for label in match.plot("dendrogram").axes[0].get_yticklabels()]
    assert sorted(labels) == sorted(match.distances.labels)
    cluster = [i for i, label in enumerate(labels) if label.startswith(("chatty", "This document"))]
    assert cluster[-1] - cluster[0] == 2


def test_plot_rejects_unavailable_kind(match):
    with pytest.raises(InputError, match="\"dendrogram\" for this result, got 'tree'"):
        match.plot("tree")
    with pytest.raises(InputError, match='must be "authors" for'):
        detect("Too short.").plot("scores")


def test_inline_figure_is_closed_once_displayed(match, monkeypatch):
    """Jupyter draws each figure that is still open after it has displayed the cell's value."""
    monkeypatch.setattr(plt, "get_backend", lambda: "inline")
    figure = match.plot()
    assert plt.fignum_exists(figure.number)
    DisplayFormatter().format(figure)
    assert not plt.fignum_exists(figure.number)
