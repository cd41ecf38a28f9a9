"""Training `joint-pooled`: the style projection, then the span scorer, then the thresholds.

Each stage is fitted on the out-of-fold outputs of the one before, so each fold has a projection
and a network. The saved projection is refitted on all folds; the networks are kept as an ensemble.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from stylechange.core.documents import Corpus, Document, build_labels
from stylechange.pooled import network, profiles, similarity, vectors
from stylechange.pooled.calibration import fit_thresholds
from stylechange.pooled.features import extract_span_features
from stylechange.pooled.rates import PooledRates
from stylechange.pooled.spans import SECONDARY, compute_posterior
from stylechange.pooled.vectors import TrainingDocument, fit_projection
from stylechange.utils.cache import hash_json
from stylechange.utils.errors import InputError
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.jobs import create_progress_bar
from stylechange.utils.serialization import Arrays

VERSION = 4  # Part of the cache key of a model. Raise it when anything in its training changes.
MIN_DOCUMENTS = 10  # With a change of author, and without.
PAIRED_PARAGRAPHS = 6  # Sampled from each document to fit the stylometric weights.


def _extract_longest_segment(document: Document) -> Document:
    """Return the longest segment of `document` as a one-author document."""
    cuts = [0, *(np.flatnonzero(document.truth.changes) + 1).tolist(), len(document.paragraphs)]
    paragraphs = max((document.paragraphs[start:stop] for start, stop in pairwise(cuts)), key=len)
    return Document(document.id, paragraphs, build_labels([1] * len(paragraphs)))


def prepare_documents(
    corpus: Corpus, genres: Sequence[str], folds: Sequence[int]
) -> tuple[list[str], list[TrainingDocument]]:
    """Validate the training data; return its distinct paragraphs and its indexed documents.

    One-paragraph documents are dropped. If too few documents have one author, the longest segments
    of the others are added. Where only the changes are labeled, each segment has its own author.
    """
    if not len(corpus) == len(genres) == len(folds):
        actual = f"genres has {len(genres)} entries and fold has {len(folds)}"
        raise InputError(f"{actual}; expected an entry for each of the {len(corpus)} documents")
    entries = [entry for entry in zip(corpus, genres, folds) if len(entry[0].paragraphs) > 1]
    mixed = [entry for entry in entries if any(entry[0].truth.changes)]
    if len(entries) - len(mixed) < MIN_DOCUMENTS:
        segments = [(_extract_longest_segment(each), genre, fold) for each, genre, fold in mixed]
        entries += [entry for entry in segments if len(entry[0].paragraphs) > 1]
    if min(len(mixed), single_count := len(entries) - len(mixed)) < MIN_DOCUMENTS:
        actual = f"{len(mixed)} documents have a change of author and {single_count} have none"
        raise InputError(f"insufficient training data: {actual}; expected {MIN_DOCUMENTS} of each")
    if len({fold for _, _, fold in entries}) < 2:
        raise InputError(f"fold is {entries[0][2]} for every document; expected two folds or more")
    paragraphs, indices = profiles.deduplicate_paragraphs([document for document, _, _ in entries])
    documents = []
    for rows, (document, genre, fold) in zip(indices, entries):
        authors = np.array(document.truth.authors or np.cumsum([1, *document.truth.changes]))
        documents.append(TrainingDocument(rows, authors, genre, fold))
    return paragraphs, documents


def _sample_pairs(
    stylometry: np.ndarray, documents: Sequence[TrainingDocument], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Sample pairs in mixed `documents`; return feature differences and same-author labels."""
    rng, differences, same_author = np.random.default_rng(seed), [], []
    for rows, authors, _, _ in documents:
        if len(set(authors)) > 1:
            sample = rng.permutation(len(rows))[:PAIRED_PARAGRAPHS]
            differences.append(abs(np.diff(stylometry[rows[sample]], axis=0)))
            same_author.append(np.diff(authors[sample]) == 0)
    return np.vstack(differences), np.concatenate(same_author)


def _fit_projections(
    counts: profiles.Profiles, documents: Sequence[TrainingDocument], weights: Arrays, seed: int
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the projection fitted on all `documents`, and each one's out-of-fold vectors."""
    inputs = vectors.build_inputs(counts, weights)

    def fit_without_fold(fold: int | None) -> np.ndarray:
        train = [document for document in documents if document.fold != fold]
        labels = hash_json([[d.rows.tolist(), d.authors.tolist(), d.genre] for d in train])
        path = get_fit_path("style-map", [vectors.VERSION, seed, inputs.sum(axis=1), labels])
        return load_or_fit(path, lambda: {"map": fit_projection(inputs, train, seed)})["map"]

    folds = sorted({document.fold for document in documents})
    progress = create_progress_bar("style projections", len(folds), "folds", folds)
    held_out = {fold: vectors.project_inputs(inputs, fit_without_fold(fold)) for fold in progress}
    return fit_without_fold(None), [held_out[each.fold][each.rows] for each in documents]


def _build_samples(
    authors: np.ndarray, counts: profiles.Profiles, style: np.ndarray, weights: Arrays
) -> network.SpanSamples:
    """Label one document's candidate spans and true segments, given its `style` vectors.

    The primary author is the one with the most paragraphs, and among those with the most words.
    """
    sizes = np.bincount(authors, 1 + counts.word_counts / (counts.word_counts.sum() + 1))
    is_primary = authors == sizes.argmax()
    cuts = (np.flatnonzero(np.diff(authors)) + 1).tolist()
    segments = set(pairwise([0, *cuts, len(authors)])) if cuts else set()
    scaled = profiles.scale_profiles(counts, weights)
    spans, features = extract_span_features(scaled, style, PooledRates(counts), weights, segments)
    is_segment = np.array([span in segments for span in zip(spans.start, spans.stop)])
    targets = is_segment[:, None] & np.column_stack([is_primary, ~is_primary])[spans.start]
    return network.SpanSamples(spans, features.astype(np.float16), targets)


def _fit_networks(
    samples: Sequence[network.SpanSamples], folds: np.ndarray, seed: int
) -> tuple[Arrays, np.ndarray]:
    """Fit a network per held-out fold; return the stacked layers and the out-of-fold log odds."""
    networks: list[network.Layers] = []
    log_odds = np.zeros(len(samples))
    for fold in create_progress_bar("span scorers", len(set(folds)), "folds", np.unique(folds)):
        train = [samples[index] for index in np.flatnonzero(folds != fold).tolist()]
        networks.append(network.fit_network(train, seed + len(networks)))
        held_out = np.flatnonzero(folds == fold)
        for batch in np.array_split(held_out, len(held_out) // 200 + 1):
            spans, features, _ = network.collate_samples([samples[i] for i in batch.tolist()])
            scores = network.score_spans(networks[-1:], spans, features)
            log_odds[batch], _ = compute_posterior(spans, scores)
    layers = {f"layer {depth}": np.stack(layer) for depth, layer in enumerate(zip(*networks))}
    return layers, log_odds


def fit_weights(
    counts: profiles.Profiles, documents: list[TrainingDocument], measured_on: set[str], seed: int
) -> Arrays:
    """Fit all the arrays of a model.

    Args:
        counts: The unscaled profiles of the distinct training paragraphs.
        documents: From `prepare_documents`.
        measured_on: The genres on which the thresholds are fitted.
        seed: The random seed.
    """
    weights = profiles.fit_scales(counts) | {"common n-grams": vectors.select_common_ngrams(counts)}
    pairs = _sample_pairs(profiles.standardize_stylometry(counts, weights), documents, seed)
    weights["habit weights"] = similarity.fit_stylometry_weights(*pairs)
    weights["style map"], styles = _fit_projections(counts, documents, weights, seed)
    embedded, similarities = list(zip(documents, styles)), []
    for document, style in embedded[:: len(embedded) // 1500 + 1]:
        opening = profiles.scale_profiles(counts[document.rows[:20]], weights)
        similarities.append(similarity.compute_similarities(opening, style[:20], weights))
    weights |= similarity.fit_size_effects(similarities)
    progress = create_progress_bar("spans", len(embedded), "documents", embedded)
    samples = [_build_samples(d.authors, counts[d.rows], style, weights) for d, style in progress]
    layers, log_odds = _fit_networks(samples, np.array([each.fold for each in documents]), seed)
    lengths = np.array([len(document.rows) for document in documents])
    secondary_counts = np.array([(s.stop - s.start) @ y[:, SECONDARY] for s, _, y in samples])
    genres = np.array([document.genre for document in documents])
    mask = np.isin(genres, list(measured_on))
    columns = (column[mask] for column in (log_odds, lengths, secondary_counts, genres))
    return weights | layers | fit_thresholds(*columns)
