"""`compare` and `compare_all`: open-set authorship attribution of users' documents."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from stylechange.api.directories import list_documents, list_known_documents
from stylechange.api.match import Match
from stylechange.attribution.calibration import load_bundled_calibration
from stylechange.attribution.duplicates import KnownTexts, remove_duplicates
from stylechange.attribution.languages import Language
from stylechange.attribution.markers import find_markers
from stylechange.attribution.model import AttributionModel
from stylechange.attribution.ngrams import TokenizedText
from stylechange.attribution.pipeline import DocumentBatch
from stylechange.attribution.review import MIN_COPIED_FRACTION, Attribution
from stylechange.attribution.segmentation import AttributedSpan, segment_by_author
from stylechange.attribution.validation import CrossValidation, cross_validate
from stylechange.parsing.blocks import ParsedDocument, Status
from stylechange.parsing.sources import MIN_WORDS, Source, parse_source
from stylechange.utils.errors import InputError

KnownSources = Mapping[str, Iterable[Source] | Source] | os.PathLike[str]
KnownDocuments = Mapping[str, Sequence[ParsedDocument]]
MAX_AUTHORS = 1000
MAX_KNOWN_WORDS = 5_000_000
MIN_REFERENCE_TOKENS = 450  # Two chunks, the fewest that have a variance.
OTHER_LANGUAGE_NOTE = "It is in another language than the known texts."


def compare(source: Source, known: KnownSources) -> Match:
    """Rank the known authors, and someone else, as the author of a document.

    Args:
        source: The text itself, a list of its paragraphs, or the `Path` of a file.
        known: A list of texts for each author's name, each of a type that `source` accepts; or
            the `Path` of a directory that has a subdirectory or a file for each name.

    Returns:
        Each candidate's probability, a name for each paragraph, and the deciding n-grams. Unless
        its `status` is "ok", the model did not run, and a `UserWarning` gives the reason. The texts
        may be in any one language that puts spaces between words.

    Raises:
        InputError: A file is unreadable or exceeds a limit, or an author has too little prose.
        TypeError: An argument has none of those types.
    """
    if isinstance(source, list | tuple) and any(isinstance(s, os.PathLike) for s in source):
        raise TypeError("source must be one document, got a list of paths; call compare_all")
    return compare_all([source], known)[0]


def compare_all(sources: Iterable[Source] | os.PathLike[str], known: KnownSources) -> list[Match]:
    """Run `compare` on several documents, which serve as each other's background.

    What the documents have in common, such as an assignment's topic, is subtracted from each. Pass
    the essays of a class in one call.

    Args:
        sources: The documents, each as `compare` takes it, or the `Path` of a directory of them.
        known: As for `compare`.

    Returns:
        A match for each document, in order. A directory's files are sorted by path.
    """
    if isinstance(sources, str):
        raise TypeError("sources must be a list of documents, got a str; call compare")
    documents = _parse_sources(sources)
    if isinstance(known, os.PathLike):
        known, _ = list_known_documents(Path(known))
    if not isinstance(known, Mapping) or not all(isinstance(name, str) for name in known):
        raise TypeError("known must be a Path, or a mapping from str names to lists of texts")
    matches = compare_parsed_documents(documents, {n: _parse_sources(known[n]) for n in known})
    for parsed, match in zip(documents, matches):
        if match.status != "ok":
            reason = f'ranking is empty, since status is "{match.status}".'
            message = " ".join([f"{parsed.name}: {reason}", *match.notes])
            warnings.warn(message, skip_file_prefixes=(str(Path(__file__).parent),))
    return matches


def _parse_sources(sources: Iterable[Source] | Source) -> list[ParsedDocument]:
    """Parse one source, a list of sources, or every document under a directory."""
    if isinstance(sources, os.PathLike) and Path(sources).is_dir():
        sources, _ = list_documents(Path(sources))
    elif isinstance(sources, str | os.PathLike):
        sources = [sources]
    return [parse_source(source, english_only=False) for source in sources]


def is_usable(parsed: ParsedDocument) -> bool:
    """Return whether a known text has at least `MIN_WORDS` words of prose."""
    return parsed.status != "not_english" and parsed.words_read >= MIN_WORDS


def compare_parsed_documents(
    documents: Sequence[ParsedDocument], known: KnownDocuments
) -> list[Match]:
    """Run `compare_all` on `documents` and `known` texts parsed with `english_only=False`.

    An author is absent from the rankings, and named in the notes, if all of that author's texts
    are in another language than the rest or are also among `documents`.
    """
    known_texts, language, notes = _tokenize_known(known)
    matches, texts = [], {}
    for index, parsed in enumerate(documents):
        text = TokenizedText.from_paragraphs(parsed.prose, masker=language.masker)
        if parsed.status == "ok" and not language.matches_text(text):
            status: Status = "not_english" if language.is_english else "other_language"
            parsed = replace(parsed, status=status, notes=[*parsed.notes, OTHER_LANGUAGE_NOTE])
        elif parsed.status == "ok":
            texts[index] = text
        matches.append(Match.from_parsed(parsed, names=[None] * len(parsed.blocks)))
    if not texts:
        return matches
    known_texts, overlaps = remove_duplicates(known_texts, list(texts.values()))
    if absent_names := ", ".join(name for name in known if name not in known_texts):
        notes.append(f"Not candidates, since no known text of theirs is left: {absent_names}.")
    token_count = sum(len(text) for texts in known_texts.values() for text in texts)
    if not language.is_english and token_count < MIN_REFERENCE_TOKENS:
        raise InputError(
            f"known has {token_count} words and punctuation marks; a language other than English "
            f"requires {MIN_REFERENCE_TOKENS}"
        )
    model = AttributionModel(known_texts, load_bundled_calibration(language.is_english))
    batch = DocumentBatch.fit(list(texts.values()), model)
    validation = cross_validate(batch.model)
    attributions = batch.attribute_texts(validation.tempering, overlaps)
    for index, attribution in zip(texts, attributions):
        matches[index] = _build_match(documents[index], attribution, validation, notes)
    return matches


def _tokenize_known(known: KnownDocuments) -> tuple[KnownTexts, Language, list[str]]:
    """Return the usable texts in the majority language, that language, and notes on the rest."""
    if not known:
        raise InputError("known is empty; expected at least one name with a text")
    word_count = sum(parsed.words_read for texts in known.values() for parsed in texts)
    if len(known) > MAX_AUTHORS or word_count > MAX_KNOWN_WORDS:
        raise InputError(
            f"known has {len(known):,} authors and {word_count:,} words; "
            f"the limits are {MAX_AUTHORS:,} and {MAX_KNOWN_WORDS:,}"
        )
    labeled_texts = []
    for name, documents in known.items():
        if not any(map(is_usable, documents)):
            reason = f"no known text has {MIN_WORDS} words of prose."
            raise InputError(" ".join([reason, *(*parsed.notes for parsed in documents)]), name)
        for number, parsed in enumerate(documents, 1):
            if is_usable(parsed):
                label = Path(parsed.name).name if Path(parsed.name).suffix else f"text {number}"
                labeled_texts.append((name, TokenizedText.from_paragraphs(parsed.prose, label)))
    language = Language([text for _, text in labeled_texts])
    texts, excluded, notes = dict[str, list[TokenizedText]](), [], []
    for name, text in labeled_texts:
        if language.matches_text(text):
            texts.setdefault(name, []).append(replace(text, masker=language.masker))
        else:
            excluded.append(f"{name}: {text.name}")
    if short_count := sum(map(len, known.values())) - len(labeled_texts):
        notes.append(f"Known texts left out for too little prose: {short_count}.")
    if excluded:
        notes.append(f"Known texts left out for being in another language: {'; '.join(excluded)}.")
    return texts, language, notes


def _build_match(
    parsed: ParsedDocument, attribution: Attribution, validation: CrossValidation, notes: list[str]
) -> Match:
    """Segment a scored document and find its markers. `notes` are about the known texts."""
    text, model, background = attribution.text, attribution.model, attribution.background
    probabilities = attribution.probabilities
    spans = segment_by_author(text, model, background)
    nearest = int(probabilities[:-1].argmax())
    marker_text = _select_author_text(model.names[nearest], spans, text)
    markers_for, markers_against = find_markers(marker_text, model, nearest, background)
    offsets = [*parsed.starts, len(parsed.blocks)]  # Prose paragraph index -> block index.
    spans = [span._replace(start=offsets[span.start], stop=offsets[span.stop]) for span in spans]
    overlap_notes = [
        f"{'This very text' if fraction > 0.95 else f'{fraction:.0%} of this text'} is among those"
        f" known as {name}'s, and was left out of them."
        for name, fraction in attribution.overlaps.items()
        if fraction >= MIN_COPIED_FRACTION
    ]
    return Match.from_parsed(
        replace(parsed, notes=[*parsed.notes, *overlap_notes, *notes]),
        ranking=[
            (model.candidates[i], float(probabilities[i])) for i in np.argsort(-probabilities)
        ],
        names=[span.name for span in spans for _ in range(span.start, span.stop)],
        stretches=spans,
        markers_for=markers_for,
        markers_against=markers_against,
        scores=attribution.scores,
        cross_validation=validation,
        scored=attribution,
    )


def _select_author_text(
    name: str, spans: Sequence[AttributedSpan], text: TokenizedText
) -> TokenizedText:
    """Return the `spans` of `text` that are attributed to `name`, or all of it if none is."""
    selected = [span for span in spans if span.name == name]
    if len(selected) in (0, len(spans)):
        return text
    offsets = [0, *text.paragraph_ends]
    return text.replace_tokens([*text.tokens[offsets[s.start] : offsets[s.stop]] for s in selected])
