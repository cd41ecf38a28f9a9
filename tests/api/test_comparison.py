"""`compare` and `compare_all`."""

import json
import pickle
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylechange.api.comparison import compare, compare_all
from stylechange.attribution.ngrams import TokenizedText
from stylechange.pan.synthetic import sample_texts
from stylechange.utils.errors import InputError

TEXTS = sample_texts()
NAMES = ["formal", "chatty", "academic", "storyteller", "rambler"]
KNOWN = {name: [TEXTS[name][:7], TEXTS[name][7:14]] for name in NAMES}
QUESTIONED = {name: texts[14:] for name, texts in TEXTS.items()}


def test_compare_all_ranks_true_author_first():
    for name, match in zip(NAMES, compare_all([QUESTIONED[name] for name in NAMES], KNOWN)):
        names, probabilities = zip(*match.ranking)
        assert names[0] == name and set(names) == {*NAMES, None} and match.names == [name] * 7
        assert sum(probabilities) == pytest.approx(1) and list(probabilities) == sorted(
            probabilities, reverse=True
        )


def test_compare_verifies_single_known_author():
    known = {"chatty": KNOWN["chatty"]}
    assert compare(QUESTIONED["chatty"], known).ranking[0][0] == "chatty"
    outsider = compare(QUESTIONED["academic"], known)
    assert outsider.ranking[0][0] is None and "against chatty" in str(outsider)
    assert outsider.markers_against[0].in_others is None


def test_compare_segments_long_document():
    first, second = QUESTIONED["storyteller"] * 6, QUESTIONED["chatty"] * 8
    match = compare([*first, "## Part Two", *second], KNOWN)
    assert [span.name for span in match.stretches] == ["storyteller", "chatty"]
    assert match.stretches[1].start == pytest.approx(len(first), abs=10)  # One chunk.
    assert len(match.names) == len(match.paragraphs) and "2 passages" in match.html()


def test_compare_markers_have_document_rates():
    tokens = TokenizedText.from_paragraphs(QUESTIONED["chatty"]).tokens[:-1]
    words = [
        marker
        for marker in compare(QUESTIONED["chatty"], KNOWN).markers_for
        if " " not in marker.text
    ]
    assert len(words) > 3
    for text, in_document, in_author, in_others in words:
        assert in_document == round(1000 * tokens.count(text) / len(tokens), 1)
        assert abs(in_document - in_author) < abs(in_document - in_others)


def test_compare_warns_of_file_name_given_as_text():
    with pytest.warns(
        UserWarning, match=r"ranking is empty.*pass Path\('../plain.txt'\)"
    ) as caught:
        assert compare("../plain.txt", KNOWN).ranking == []
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("ignore:the text. ranking is empty")
@settings(max_examples=20)
@given(
    st.lists(
        st.sampled_from([*QUESTIONED["formal"], *QUESTIONED["terse"], "", "Title", "?!"]),
        max_size=60,
    )
)
def test_compare_names_every_paragraph(paragraphs):
    match = compare(paragraphs, {"formal": KNOWN["formal"], "chatty": KNOWN["chatty"]})
    assert match.paragraphs == paragraphs and len(match.names) == len(paragraphs)
    assert bool(match.ranking) == (match.status == "ok")
    assert str(match) and match.html().count('class="paragraph') == len(paragraphs)


def test_compare_leaves_document_out_of_known_texts():
    essay = QUESTIONED["chatty"]
    match = compare(essay, KNOWN | {"formal": [*KNOWN["formal"], essay]})
    assert "This very text is among those known as formal's" in str(match)
    assert match.ranking == compare(essay, KNOWN).ranking


def test_compare_drops_author_whose_only_text_is_questioned():
    match = compare(QUESTIONED["coach"], KNOWN | {"coach": [QUESTIONED["coach"]]})
    assert "coach" not in dict(match.ranking) and match.notes[-1].endswith("is left: coach.")
    with pytest.raises(InputError, match="every known text is also a questioned document"):
        compare(QUESTIONED["coach"], {"coach": [QUESTIONED["coach"]]})


def test_compare_ignores_duplicate_known_texts():
    duplicated = KNOWN | {"formal": [*KNOWN["formal"], KNOWN["formal"][0]]}
    actual, expected = (compare(QUESTIONED["formal"], known) for known in (duplicated, KNOWN))
    assert actual.ranking == expected.ranking
    assert actual.cross_validation == expected.cross_validation


def test_match_distances_are_smallest_to_true_author():
    labels, authors, matrix = compare(QUESTIONED["chatty"], KNOWN).distances
    assert labels[:2] == ["This document", "formal: text 1"] and matrix.shape == (11, 11)
    assert (matrix == matrix.T).all() and not matrix.diagonal().any()
    assert [authors[index] for index in matrix[0].argsort()[:3]] == [None, "chatty", "chatty"]


def test_match_cross_validation_skips_author_with_one_text():
    known = KNOWN | {"coach": [TEXTS["coach"][:14]]}
    validation = compare(QUESTIONED["chatty"], known).cross_validation
    assert validation.count == 10 and set(validation.authors) == set(NAMES)
    assert validation.accuracy >= 0.9 and len(validation.probabilities) == 10
    empty = compare(QUESTIONED["chatty"], {"coach": [TEXTS["coach"]]}).cross_validation
    assert empty.count == 0 and empty.accuracy is None


def test_match_scores_follow_change_of_author():
    scores = compare(QUESTIONED["formal"] + QUESTIONED["chatty"], KNOWN).scores
    leaders = [scores.names[row.index(max(row))] for row in scores.windows]
    assert (leaders[0], leaders[-1]) == ("formal", "chatty")
    assert scores.positions == pytest.approx([0.25, 0.375, 0.5, 0.625, 0.75], abs=0.01)


def test_match_survives_json_and_pickle():
    match = compare(QUESTIONED["chatty"], KNOWN)
    assert json.loads(json.dumps(asdict(match)))["cross_validation"]["count"] == 10
    restored = pickle.loads(pickle.dumps(match))
    assert restored == match and restored.distances.labels == match.distances.labels


def test_compare_rejects_invalid_arguments():
    with pytest.raises(InputError, match="known is empty"):
        compare(QUESTIONED["formal"], {})
    with pytest.raises(InputError, match=r"Ann: no known text .* pass Path\('ann.txt'\)"):
        compare(QUESTIONED["formal"], {"Ann": ["ann.txt"]})
    with pytest.raises(TypeError, match="compare_all"):
        compare([Path("a.txt"), Path("b.txt")], KNOWN)
    with pytest.raises(TypeError, match="mapping from str names"):
        compare(QUESTIONED["formal"], "known")
