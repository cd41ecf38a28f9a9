"""Inline citations, formulas and markup are removed, and parenthetical prose is kept."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylechange.parsing.inline import extract_prose
from stylechange.parsing.sources import parse_source

names = st.sampled_from(["Example", "O'Sample", "van der Specimen", "Plače-Holder", "WHO"])
authors = st.one_of(
    names,
    st.builds("{} et al.".format, names),
    st.builds("{} {} {}".format, names, st.sampled_from(["&", "and"]), names),
)
pages = st.sampled_from(["4", "41-67", "112–13"])
works = st.builds(
    "{}{}{} {}{}".format,
    st.sampled_from(["", "see ", "e.g., ", "cf. ", "as cited in "]),
    authors,
    st.sampled_from([",", ""]),
    st.sampled_from(["1998", "2004b", "n.d.", "1859/1990"]),
    st.sampled_from(["", ", p. 4", ", pp. 41–67", ": 12", ", chap. 3"]),
)
citations = st.one_of(
    st.lists(works, min_size=1, max_size=3).map(lambda cited: f" ({'; '.join(cited)})"),
    st.builds(" ({} {})".format, authors, pages),
    st.builds(' ("A Wheel to Turn" {})'.format, pages),
    st.sampled_from(
        [" [1]", "[2, 3]", " [4]–[6]", " [7], [8]", " [9, p. 4]", " [Exa98]", " (3,4)"]
    ),
    st.sampled_from([r"~\cite{a}", r" \citep[see][p.~4]{a,b}", " [@a, p. 4; @b]", "[^12]", "¹²"]),
    st.sampled_from([" (Ibid.)", " (1998)", " (p. 4)", " (see Example, 1998, for a review)"]),
)


@given(st.data())
def test_citations_do_not_change_prose(essay, data):
    def draw_citation(match):
        return data.draw(citations)

    cited = [re.sub(r"(?=[.,](?: |$))", draw_citation, paragraph) for paragraph in essay[:2]]
    parsed = parse_source(cited)
    assert parsed.prose == essay[:2]
    assert [block.text for block in parsed.blocks] == cited


@pytest.mark.parametrize(
    "written, prose",
    [
        ("It turned.12 It stopped,3,4 for good.”5", "It turned. It stopped, for good.”"),
        ("It turned (Example). So it goes.", "It turned. So it goes."),
        (r"If $x^2 = 2$ or \(y\) then it turns.", "If or then it turns."),
        ('<p>It <span class="a">turned</span> &amp; stopped.</p>', "It turned & stopped."),
        ("See [the mill](https://example.org/a) (https://example.org/b).", "See the mill."),
        ("The ﬁrst ﬂoor was un\u00adsafe.", "The first floor was unsafe."),
        ("• One more wheel.", "One more wheel."),
    ],
)
def test_extract_prose_removes_non_prose(written, prose):
    assert extract_prose(written) == prose


@pytest.mark.parametrize(
    "text",
    [
        "The wheel (which was new in 1850) cost $5 or $6, and 3 < 4 but 5 > 2.",
        "The owner (Mr Sample) said that it [the wheel] was 3.5 metres across.",
        "It runs on version 2.10 of the plan (or so they say).",
    ],
)
def test_extract_prose_keeps_authors_brackets_and_numbers(text):
    assert extract_prose(text) == text
