"""The geometry of a match's two charts, which the HTML and matplotlib renderers share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.cluster import hierarchy

lazy from stylechange.api.match import Match

Polyline = Sequence[tuple[float, float]]


class Series(NamedTuple):
    """One author's score along the document, as (fraction of the prose, log likelihood ratio)."""

    name: str
    color: str
    points: Polyline


class Dendrogram(NamedTuple):
    """An average-linkage tree.

    Attributes:
        leaves: The label of each text and its author's color, in drawing order. The questioned
            document's color is None.
        links: A polyline of (distance, leaf index) for each merge.
    """

    leaves: list[tuple[str, str | None]]
    links: list[Polyline]


class Charts:
    """The charts of a match whose status is "ok". They are computed only when rendered.

    Attributes:
        match: The match.
        authors: The authors to show, most important first.
        colors: The color of every known author.
    """

    # A dataclass would evaluate the annotation `Match`, and so make `detect` import attribution.
    def __init__(self, match: Match, authors: Sequence[str], colors: Mapping[str, str]) -> None:
        self.match, self.authors, self.colors = match, authors, colors

    def build_series(self) -> list[Series]:
        """Return the sliding-window scores of each of `authors`."""
        scores = self.match.scores
        assert scores is not None
        columns = dict(zip(scores.names, zip(*scores.windows)))
        return [
            Series(name, self.colors[name], list(zip(scores.positions, columns[name])))
            for name in self.authors
        ]

    def build_dendrogram(self, max_leaves: int) -> Dendrogram:
        """Cluster the document with known texts: each of `authors`' nearest, then the nearest."""
        distances = self.match.distances
        assert distances is not None
        labels, authors, matrix = distances
        nearest = (np.argsort(matrix[0, 1:], kind="stable") + 1).tolist()
        quota = (max_leaves - 1) // len(self.authors)
        preferred = [*[i for i in nearest if authors[i] == name][:quota] for name in self.authors]
        indices = list(dict.fromkeys([0, *preferred, *nearest]))[:max_leaves]
        condensed = matrix[np.ix_(indices, indices)][np.triu_indices(len(indices), 1)]
        tree = hierarchy.dendrogram(hierarchy.linkage(condensed, "average"), no_plot=True)
        leaves = [indices[leaf] for leaf in tree["leaves"]]
        return Dendrogram(
            [
                (labels[i], None if (name := authors[i]) is None else self.colors[name])
                for i in leaves
            ],
            [  # SciPy puts leaf i at 10 * i + 5.
                [(float(height), (offset - 5) / 10) for height, offset in zip(heights, offsets)]
                for heights, offsets in zip(tree["dcoord"], tree["icoord"])
            ],
        )
