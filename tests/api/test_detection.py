"""`detect` with a stub model: option validation, and the mapping from prose to blocks."""

import inspect

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylechange.api import detection
from stylechange.api.detection import detect
from stylechange.core.predictions import Passage, Segmentation
from stylechange.pan.synthetic import sample_texts
from stylechange.utils.errors import InputError

PROSE = sample_texts()["formal"]


class StubSystem:
    """A system that assigns paragraphs 2 and 3 to a second author."""

    def check(self, document):
        pass

    def examine(self, document, false_alarms, segments):
        authors = [1, 2, 2] + [1] * (len(document.paragraphs) - 3)
        probabilities = [0.9, 0.1, 0.8] + [0.1] * (len(authors) - 4)
        return Segmentation(0.9, probabilities, authors, [Passage(1, 3, 0.8)])


@pytest.fixture(scope="module", autouse=True)
def stub_system():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(detection, "load_detector", lambda model: StubSystem())
        yield


def test_detect_assigns_excluded_blocks_to_neighbors():
    first, second, third, fourth = PROSE[:4]
    result = detect(["Title", first, "See above.", "Part Two", second, third, "Yes.", fourth])
    assert result.authors == [1, 1, 1, 2, 2, 2, 2, 1]
    assert result.change_probabilities == [0, 0, 0.9, 0, 0.1, 0, 0.8]
    text = f"Part Two\n\n{second}\n\n{third}\n\nYes."
    assert result.passages == [Passage(3, 7, 0.8, heading="Part Two", flagged=True, text=text)]
    assert result.left_out[:3] == ["headings", None, "short lines"]


def test_detect_maps_offsets_past_citations(monkeypatch):
    sentences = "The second claim holds (Lee, 2019) for now. The third does too."
    paragraph = f"The first claim is old (Smith, 2020; Jones, 2021). {sentences} {PROSE[2]}"

    def examine(self, document, false_alarms, segments):
        prose = document.paragraphs[1]
        assert "Smith" not in prose
        offsets = {
            "start_offset": prose.index("The second"),
            "stop_offset": prose.index("too.") + 4,
        }
        return Segmentation(0.9, [0.1], [1, 1], [Passage(1, 2, 0.9, flagged=True, **offsets)])

    monkeypatch.setattr(StubSystem, "examine", examine)
    result = detect([PROSE[0], "Part Two", paragraph])
    (passage,) = result.passages
    assert (passage.start, passage.stop) == (2, 3)
    assert passage.text == paragraph[passage.start_offset : passage.stop_offset] == sentences
    assert result.multi_author and not any(result.changes)


@given(st.permutations([*PROSE[:5], "A Heading", "Another Heading", "", "Yes.", "> Quoted."]))
def test_detect_aligns_passages_with_changes(paragraphs):
    result = detect(paragraphs)
    (passage,) = result.passages
    offsets = [boundary + 1 for boundary, change in enumerate(result.changes) if change]
    assert offsets == [passage.start, passage.stop]
    assert result.paragraphs == paragraphs


@pytest.mark.parametrize(
    "options, message",
    [
        ({"false_alarms": 5}, "between 0 and 1"),
        ({"false_alarms": float("nan")}, "between 0 and 1"),
        ({"false_alarms": "5%"}, "between 0 and 1"),
        ({"segments": 0}, "integer of at least 1"),
        ({"segments": 2.5}, "integer of at least 1"),
        ({"segments": 6}, "segments=6 exceeds the 5 paragraphs"),
        ({"segments": 2, "false_alarms": 0.1}, "not both"),
    ],
)
def test_detect_rejects_invalid_options(options, message):
    with pytest.raises(InputError, match=message):
        detect(PROSE[:5], **options)


def test_detect_notes_file_name_passed_as_str():
    result = detect("essay.txt")
    assert (result.status, result.multi_author, result.passages) == ("too_short", False, [])
    assert "Path('essay.txt')" in result.notes[0]


def test_detect_checks_limits_before_loading_model(monkeypatch):
    monkeypatch.setattr(detection, "load_detector", pytest.fail)
    with pytest.raises(InputError, match="the text: .*20,000 paragraphs"):
        detect(["Word."] * 20_001)


def test_detect_signature_has_no_absolute_path():
    assert inspect.signature(detect).parameters["model"].default is None
