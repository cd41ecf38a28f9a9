"""Theses for `make forms`: a long body between varied front and back matter, in four forms.

The bodies, and the prose of abstracts, prefaces and appendices, are texts with known authors. The
other front and back matter is model-written.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, batched, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.shared import Inches, Pt

from stylechange.api.detection import detect
from stylechange.api.result import Result
from stylechange.experiments.pooled.texts import read_texts
from stylechange.experiments.publishing import Table
from stylechange.experiments.typesetting import count_words, escape_latex, normalize_typography

THESIS_COUNT, CHAPTER_COUNT = 20, 5
MIN_BODY_WORDS, INSERTED_PARAGRAPH_COUNT = 15_000, 6
TOP_PASSAGE_COUNT = 3
FORMS = {
    "LaTeX, a file for each chapter": "{}-latex/main.tex",
    "PDF by pdfLaTeX": "{}-latex/main.pdf",
    "Word": "{}-thesis.docx",
    "PDF by LibreOffice": "{}-thesis.pdf",
}

TITLE = "Several Matters Considered"
CHAPTER_TITLES = ["Beginnings", "Dedication", "The Middle Years", "Contents", "Prospects"]
SUBMISSION = (
    "A thesis submitted to the University of Nowhere for the degree of Doctor of Philosophy"
)
THANKS = [
    "First and foremost, a huge thank you to my supervisor, who read every draft (even the awful "
    "ones!) and never once sighed. I am so grateful for the tea, the patience and the red ink.",
    "To my friends in the basement office: you made it fun! And to my family, who still don't know "
    "what this thesis is about but cheered anyway, I owe more than I can say. Thank you all.",
]
DECLARATION = (
    "I hereby certify that the work presented herein is my own; that it has not been offered, in "
    "whole or in part, for any other degree; and that all assistance has been duly acknowledged."
)
DEDICATION = "For my grandmother, who taught me to read and who would have liked to see this done."
GLOSSARY = [
    "Headrace: the artificial channel by which water is conveyed from a weir or pond to the wheel.",
    "Sluice: a sliding gate, usually of timber, by means of which the flow is regulated.",
    "Tailrace: the channel by which spent water is returned to the stream from the wheel.",
    "Weir: a low barrier that is built across a river in order to raise the level of the water.",
]
NOTATION = [
    "Q is the volume of water that passes the wheel in each second of its working day.",
    "H is the height through which that water falls between the pond and the stream.",
]
FIGURES = [
    f"{index}.1 The mill as it was seen from the {side} in the year of the great flood {9 * index}"
    for index, side in enumerate(["north", "south", "east", "west"], 1)
]
TRANSCRIPT = [
    "Interviewer: So could you tell me a bit about what it was like when you first started there?",
    "Respondent: Oh, well, it was loud, you know? I mean really loud. You couldn't hear yourself.",
    "Interviewer: And did you ever think about leaving, or was that not really an option for you?",
    "Respondent: Yeah, no, I did, all the time! But where would I go? Um, that's the thing, see.",
]
REFERENCES = [
    f"{name}, A. B., & Other, C. ({year}). Water and work. Journal of Examples, 12(3), 11-99."
    for year, name in enumerate(["Example", "Instance", "Sample", "Specimen"], 1990)
]
VITA = "The author was born in Nowhere, and took a first degree there before moving to the coast."
EPIGRAPH = "The wheel goes round, and we go round with it, and nobody asks the water where it went."
QUOTATION = (
    "Oh, the din of it! You could not hear yourself swear, I tell you; sawdust in your tea, "
    "sawdust in your bed, sawdust in the very hymn books! And did we grumble? We did, sir, daily!"
)


class Part(NamedTuple):
    """A titled part of a thesis."""

    title: str
    paragraphs: Sequence[str]


@dataclass(frozen=True)
class Thesis:
    """The parts of a thesis, and how it is marked up.

    Attributes:
        is_structured: Whether its files have heading styles, division commands and bookmarks.
            If not, headings are only bold or large.
        is_numbered: Whether its chapters have numbers.
    """

    front: list[Part]
    chapters: list[Part]
    back: list[Part]
    appendices: list[Part]
    is_structured: bool
    is_numbered: bool

    @property
    def body(self) -> list[str]:
        """The paragraphs of the chapters."""
        return [paragraph for chapter in self.chapters for paragraph in chapter.paragraphs]


def build_theses(paths: Sequence[Path], count: int = THESIS_COUNT) -> list[Thesis]:
    """Build `count` theses from the texts in `paths`. Every second one has an inserted passage."""
    rng = random.Random(0)
    texts = [text for path in paths for text in read_texts(path)]
    texts = [t for t in texts if count_words(t.paragraphs).total() > 1.1 * MIN_BODY_WORDS]
    theses = []
    for index, text in enumerate(rng.sample(texts, count)):
        secondary, editor = rng.sample([other for other in texts if other.author != text.author], 2)
        totals = accumulate(len(paragraph.split()) for paragraph in text.paragraphs)
        length = 1 + len(list(takewhile(lambda total: total < MIN_BODY_WORDS, totals)))
        body = text.paragraphs[:length]
        if index % 2:
            offset = rng.randrange(length)
            body[offset:offset] = secondary.paragraphs[20 : 20 + INSERTED_PARAGRAPH_COUNT]
        chapter_length = len(body) // CHAPTER_COUNT + 1
        chapters = batched(map(normalize_typography, body), chapter_length, strict=False)
        other_prose = [normalize_typography(paragraph) for paragraph in editor.paragraphs[20:]]
        front, back, appendices = _sample_matter(other_prose, rng)
        parts = list(map(Part, CHAPTER_TITLES, chapters))
        theses.append(Thesis(front, parts, back, appendices, index % 4 < 2, index % 5 > 0))
    return theses


def _sample_matter(prose: Sequence[str], rng: random.Random) -> tuple[list[Part], ...]:
    """Sample the front matter, the back matter and the appendices. Some parts use `prose`."""

    def sample_parts(options: dict[str, Sequence[str]], min_count: int) -> list[Part]:
        keys = rng.sample(list(options), rng.randint(min_count, len(options)))
        return [Part(rng.choice(titles.split("|")), options[titles]) for titles in keys]

    front = {
        "Acknowledgements|A C K N O W L E D G M E N T S|With Thanks": THANKS,
        "Declaration|Candidate's Declaration|Statement of the Author": [DECLARATION],
        "Abstract|Summary|Lay Summary": prose[:2],
        "Preface|Foreword|Impact Statement": prose[2:5],
        "Dedication": [DEDICATION],
        "Glossary|Terms Used|List of Abbreviations": GLOSSARY,
        "Notation|List of Symbols": NOTATION,
        "List of Figures|Illustrations": FIGURES,
    }
    back = {"Vita|About the Author|Biography": [VITA], "Publications|Afterword": prose[5:7]}
    appendices = {"Interviews|Transcripts": TRANSCRIPT * 3, "Documents|Further Data": prose[7:15]}
    references = Part(rng.choice(["References", "Bibliography", "Works Cited"]), REFERENCES * 3)
    return sample_parts(front, 4), [references, *sample_parts(back, 0)], sample_parts(appendices, 1)


def render_latex_files(thesis: Thesis) -> dict[str, str]:
    """Return the content of each LaTeX file of `thesis`, by path."""
    files = {}

    def include_parts(directory: str, parts: Sequence[Part], is_numbered: bool) -> str:
        commands = []
        for index, (title, paragraphs) in enumerate(parts):
            texts = list(map(escape_latex, paragraphs))
            if directory == "chapters":
                texts.insert(3, f"\\begin{{quote}}{QUOTATION}\\end{{quote}}")
            if directory == "chapters" and index == 0:
                texts.insert(0, f"\\textit{{{EPIGRAPH}}}\n\n\\hfill --- Alma Example")
            heading = f"\\chapter{'' if is_numbered else '*'}{{{title}}}"
            files[f"{directory}/{index}.tex"] = "\n\n".join([heading, *texts])
            commands.append(f"\\{'include' if index % 2 else 'input'}{{{directory}/{index}}}")
        return "\n".join(commands)

    structured = thesis.is_structured
    lines = [
        f"\\documentclass[12pt,oneside]{{{'book' if structured else 'report'}}}",
        r"\usepackage[T1]{fontenc}\usepackage{lmodern}" + r"\usepackage{hyperref}" * structured,
        r"\begin{document}" + r"\frontmatter" * structured,
        f"\\begin{{center}}{{\\Huge {TITLE}}}\n\n{SUBMISSION}\\end{{center}}",
        include_parts("front", thesis.front, is_numbered=False),
        r"\tableofcontents" + r"\mainmatter" * structured,
        include_parts("chapters", thesis.chapters, thesis.is_numbered),
        r"\appendix",
        include_parts("appendices", thesis.appendices, is_numbered=True),
        include_parts("back", thesis.back, is_numbered=False),
        r"\end{document}",
    ]
    return files | {"main.tex": "\n".join(lines)}


def write_thesis_docx(thesis: Thesis, path: Path) -> None:
    """Write `thesis` as a Word file, with a typed table of contents."""
    document = docx.Document()
    chapters = [
        Part(f"Chapter {number}: " * thesis.is_numbered + title, paragraphs)
        for number, (title, paragraphs) in enumerate(thesis.chapters, 1)
    ]
    appendices = [
        Part(f"Appendix {letter}: {title}", paragraphs)
        for letter, (title, paragraphs) in zip("AB", thesis.appendices)
    ]
    later_parts = [*chapters, *thesis.back, *appendices]
    contents = [f"{part.title}\t{9 * index + 1}" for index, part in enumerate(later_parts)]
    parts = [Part(TITLE, [SUBMISSION]), *thesis.front, Part("Contents", contents), *later_parts]
    for part in parts:
        heading = document.add_paragraph(style="Heading 1" if thesis.is_structured else None)
        heading.add_run(part.title).bold = True
        heading.paragraph_format.page_break_before = True
        if part is chapters[0]:
            document.add_paragraph().add_run(EPIGRAPH).italic = True
            document.add_paragraph("— Alma Example")
        for index, text in enumerate(part.paragraphs):
            if index == 3 and part in chapters:
                document.add_paragraph(QUOTATION).paragraph_format.left_indent = Inches(0.5)
            document.add_paragraph(text).paragraph_format.space_after = Pt(10)
    document.save(str(path))


def _list_shingles(text: str) -> Iterator[tuple[str, ...]]:
    """Yield each run of four words in `text`."""
    words = re.findall(r"[a-z]+", text.lower())
    return zip(words, words[1:], words[2:], words[3:])


def _select_prose(result: Result, start: int = 0, stop: int | None = None) -> list[str]:
    pairs = zip(result.paragraphs[start:stop], result.evidence[start:stop])
    return [paragraph for paragraph, is_evidence in pairs if is_evidence]


def score_theses(theses: Sequence[Thesis], directory: Path) -> dict[str, Any]:
    """Compare `detect` on each form in `directory` with `detect` on the bare body."""
    rows: dict[str, list[dict[str, Any]]] = {form: [] for form in FORMS}
    flagged_count = 0
    for index, thesis in enumerate(theses):
        expected, body_words = detect(thesis.body), count_words(thesis.body)
        shingles = set(_list_shingles(" ".join(thesis.body)))
        flagged_count += expected.multi_author
        for form, name in FORMS.items():
            result = detect(directory / name.format(index))
            words = count_words(_select_prose(result))
            top_paragraphs = [
                set(_list_shingles(paragraph))
                for passage in result.passages[:TOP_PASSAGE_COUNT]
                for paragraph in _select_prose(result, passage.start, passage.stop)
            ]
            row = {
                "same_verdict": (result.status, result.multi_author)
                == ("ok", expected.multi_author),
                "read_fraction": (words & body_words).total() / body_words.total(),
                "added_fraction": (words - body_words).total() / body_words.total(),
                "points_outside_body": any(len(p & shingles) < len(p) / 2 for p in top_paragraphs),
            }
            rows[form].append(row)
    return {"count": len(theses), "flagged": flagged_count, "forms": rows}


def build_theses_table(results: dict[str, Any]) -> Table:
    """Tabulate the result of `score_theses`."""
    rows = [
        {
            "Form": form,
            "Same verdict": sum(row["same_verdict"] for row in scores),
            "Least of a body read": f"{min(row['read_fraction'] for row in scores):.1%}",
            "Most words added": f"{max(row['added_fraction'] for row in scores):.1%}",
            "Other text in the top three passages": sum(r["points_outside_body"] for r in scores),
        }
        for form, scores in results["forms"].items()
    ]
    caption = (
        f"Of {results['count']} theses, half of them spliced, against the bare body as a list of "
        f"paragraphs. The default model flags {results['flagged']} of the bare bodies."
    )
    return Table(rows, caption)
