"""Training the joint systems on PAN 2024 and 2025, and scoring each level."""

from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from stylechange.core.documents import Corpus, Labels
from stylechange.core.metrics import (
    CLASSES,
    bootstrap_difference,
    count_confusions_by_document,
    count_task_confusions,
    summarize_scores,
)
from stylechange.core.pairs import build_pairs, split_pairs_by_document
from stylechange.core.systems import System
from stylechange.experiments.joint.scoring import score_boundary_predictions
from stylechange.joint.neural import JointNeural, build_holdout_mask, compute_boundary_logits
from stylechange.joint.system import Joint
from stylechange.pan.corpora import hash_corpus, read_level
from stylechange.pan.editions import LEVELS

type Row = dict[str, Any]

# The training is shortened for a CPU: a network uses only the first documents of each level.
NETWORK_SETTINGS: dict[str, Any] = {
    "layers": 0,
    "cross_layers": 6,
    "cross_epochs": 1,
    "cross_stride": 64,
}
DOCUMENTS_PER_LEVEL = {2024: 1600, 2025: 1200}

LAYOUTS = {
    "Pairs": {"cross_stride": 1},
    "Pairs, with two more sentences on each side": {"cross_stride": 1, "cross_context": 2},
    "Windows": {"cross_stride": 64},
}
LAYOUT_LAYERS = 3
LAYOUT_TRAIN_INDICES, LAYOUT_TEST_INDICES = slice(280), slice(-100, None)  # In each level.


def build_row(name: str, train: Corpus, validation: Corpus, predicted: list[Labels]) -> Row:
    """Score the labels that the system called `name` `predicted` for `validation`."""
    scores = score_boundary_predictions(train, validation, predicted)
    return {"system": name, "corpus": hash_corpus(train)} | scores


def count_network_confusions(
    system: JointNeural, documents: Corpus, threshold_documents: Corpus
) -> np.ndarray:
    """Count the confusions in each of `documents` for the cross-encoder's standalone logit.

    After short training, a threshold of 0 predicts too few changes. So the threshold is the one
    that reproduces the change rate of the held-out `threshold_documents`.
    """
    logits, threshold_logits = (
        compute_boundary_logits(system.weights, system.cross_design, corpus)[:, 0]
        for corpus in (documents, threshold_documents)
    )
    change_rate = np.concatenate([each.truth.changes for each in threshold_documents]).mean()
    is_change = logits < np.quantile(threshold_logits, change_rate)
    predicted = split_pairs_by_document(is_change, build_pairs(documents, max_distance=1))
    truth = [document.truth.changes for document in documents]
    return count_confusions_by_document(truth, predicted, CLASSES["task2"])


def compare_confusions(counts_by_name: dict[str, np.ndarray]) -> dict[str, Row]:
    """Score each entry of `counts_by_name`, with its paired difference from the first entry."""
    baseline = next(iter(counts_by_name.values()))
    return {
        name: summarize_scores(counts) | bootstrap_difference(counts, baseline)
        for name, counts in counts_by_name.items()
    }


def count_system_confusions(system: System, documents: Corpus) -> np.ndarray:
    """Count each document's confusions for the changes that `system` predicts."""
    truth = [document.truth for document in documents]
    return count_task_confusions("task2", truth, system.predict(documents))


class EditionRun:
    """Fits a `Joint` to each level of an edition, and one cross-encoder to all three.

    The levels' change rates differ so much that a shared scorer or calibration lowers macro-F1.

    Attributes:
        train: The training documents of each level.
        scorers: The `Joint` that is fitted to each level.
        logits: Its out-of-fold logits for each document, by level.
        subset: The indices, in each level, of the documents that fit the network and its blend.
    """

    def __init__(self, year: int, path: str | Path) -> None:
        self.year, self.path = year, path
        self.subset = slice(DOCUMENTS_PER_LEVEL[year])
        self.train = {level: read_level(path, level, "train") for level in LEVELS}
        self.scorers: dict[str, Joint] = {}
        self.logits: dict[str, list[np.ndarray]] = {}
        for level, corpus in self.train.items():
            weights, self.logits[level] = Joint()._fit_stages(corpus)
            self.scorers[level] = Joint(weights=weights)

    def _select_documents(self, indices: slice) -> Corpus:
        return [document for level in LEVELS for document in self.train[level][indices]]

    def _build_holdout_mask(self, level: str) -> np.ndarray:
        """Mark the documents in the `subset` of `level` that the network is not trained on."""
        levels = np.array([name for name in LEVELS for _ in self.train[name][self.subset]])
        return build_holdout_mask(self._select_documents(self.subset))[levels == level]

    def fit_network(self, indices: slice | None = None, **settings: Any) -> JointNeural:
        """Fit a cross-encoder, with no scorer, on the documents at `indices` of each level.

        The defaults are `subset` and `NETWORK_SETTINGS`, which `settings` override.
        """
        indices = indices or self.subset
        logits = [each for level in LEVELS for each in self.logits[level][indices]]
        network = JointNeural(**NETWORK_SETTINGS | settings)
        return network.fit_networks(self._select_documents(indices), {}, logits)

    def blend_network(self, network: JointNeural, level: str) -> JointNeural:
        """Blend `network` with the scorer of `level`, on that level's held-out documents."""
        mask = self._build_holdout_mask(level)
        samples = list(compress(self.train[level], mask)), list(compress(self.logits[level], mask))
        weights = network.weights | self.scorers[level].weights
        return replace(network, weights=weights | network.fit_blend(weights, *samples))

    def score_level(self, network: JointNeural, level: str) -> Row:
        """Score the blended `network` on the validation split of `level`, against its scorer."""
        train = [*self.train[level], *self._select_documents(self.subset)]
        validation = read_level(self.path, level, "validation")
        predicted = self.blend_network(network, level).predict(validation)
        counts = count_task_confusions("task2", [each.truth for each in validation], predicted)
        baseline = count_system_confusions(self.scorers[level], validation)
        gain = bootstrap_difference(counts, baseline)
        row = build_row("joint-neural, shared network", train, validation, predicted)
        return {"year": self.year, "level": level, "gain": gain} | row

    def compare_with_control(self, network: JointNeural, level: str) -> dict[str, dict[str, Row]]:
        """Score `network` on `level` beside a copy whose attention does not cross a boundary."""
        networks = {"Bi-encoder": self.fit_network(cross_attention=False), "Cross-encoder": network}
        systems = {name: self.blend_network(each, level) for name, each in networks.items()}
        validation = read_level(self.path, level, "validation")
        held_out = list(compress(self.train[level], self._build_holdout_mask(level)))
        alone = {n: count_network_confusions(s, validation, held_out) for n, s in systems.items()}
        blended = {n: count_system_confusions(s, validation) for n, s in systems.items()}
        return {"network": compare_confusions(alone), "system": compare_confusions(blended)}

    def compare_layouts(self) -> dict[str, Row]:
        """Train each of `LAYOUTS` on the same documents, and score it on other training ones."""
        corpus, test = map(self._select_documents, (LAYOUT_TRAIN_INDICES, LAYOUT_TEST_INDICES))
        held_out = list(compress(corpus, build_holdout_mask(corpus)))
        counts = {}
        for name, layout in LAYOUTS.items():
            network = self.fit_network(LAYOUT_TRAIN_INDICES, cross_layers=LAYOUT_LAYERS, **layout)
            counts[name] = count_network_confusions(network, test, held_out)
        return compare_confusions(counts)
