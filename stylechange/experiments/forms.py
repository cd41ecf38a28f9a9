"""`make forms`: does a document get the same verdict in whatever form it is saved?

Documents are made from texts with known authors, half of them with a second author spliced in.
Each is saved in several forms, by real programs, and `detect` is asked about every file. The files
are kept in the cache, so scoring another model takes seconds.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches

from stylechange.api.detection import detect_in_parsed_document
from stylechange.experiments import theses
from stylechange.experiments.pooled.texts import read_texts
from stylechange.experiments.publishing import Table, publish_table
from stylechange.experiments.typesetting import (
    count_words,
    escape_latex,
    normalize_typography,
    write_cached_files,
)
from stylechange.parsing.sources import parse_source
from stylechange.pooled.splicing import plan_insertion, plan_takeover, splice_document
from stylechange.utils.errors import InputError
from stylechange.utils.files import write_json

Paragraphs = Sequence[str]

DOCUMENT_COUNT = 40
# The files that they are taken from, and the number of paragraphs in each document.
GENRES = {"school_essays": 5, "learner_essays": 5, "speeches": 10, "nonfiction": 30, "novels": 30}
THESIS_GENRES = "nonfiction", "novels"
TITLE = "An Essay on Several Matters"

# For each style, a citation and an entry of its list. All the names and titles are made up.
STYLES = {
    "APA": (
        "({name} et al., {year}, p. {page})",
        "{name}, A. B., & Other, C. ({year}). {title}. Journal of Examples, 12(3), {page}–99.",
    ),
    "MLA": (
        "({name} {page})",
        '{name}, Alma. "{title}." Journal of Examples, vol. 12, no. 3, {year}, pp. {page}-99.',
    ),
    "Chicago": (
        "({name} and Other {year}, {page})",
        "{name}, Alma, and Cora Other. {year}. {title}. Nowhere: University of Nowhere Press.",
    ),
    "Harvard": (
        "(see {name}, {year}; Other, 2001)",
        "{name}, A. ({year}) '{title}', Journal of Examples, 12(3), pp. {page}-99.",
    ),
    "IEEE": (
        "[{number}], [{page}]",
        '[{number}] A. {name} and C. Other, "{title}," in Proc. Examples, {year}, pp. {page}-99.',
    ),
    "Vancouver": (
        "({number},{page})",
        "{number}. {name} AB, Other C. {title}. J Exampl. {year};12(3):{page}-99.",
    ),
}
NAMES = ["Example", "Sample", "Specimen", "Placeholder", "Instance"]
TITLES = [
    "What the millers left behind, and why it matters",
    "Water, wood and work in the valleys of the north",
    "How we learn when there is no one to teach us",
    "The price of a promise: Money and trust in small towns",
    "On the uses of being wrong about the weather",
]

PAPER = r"""\documentclass[twocolumn]{article}
\usepackage[T1]{fontenc}\usepackage{lmodern}
\pagestyle{myheadings}\markright{TITLE}
\begin{document}
\section*{TITLE}
BODY
\end{document}
"""


def build_trial_documents(trial: Path) -> list[list[str]]:
    """Return the paragraphs of each document. Every second one has an insertion or a takeover."""
    rng, documents = random.Random(0), []
    for genre, length in GENRES.items():
        texts = read_texts(trial / f"{genre}.jsonl.gz")
        texts = [text for text in texts if len(text.paragraphs) >= length]
        for index in range(DOCUMENT_COUNT // len(GENRES)):
            primary = rng.choice(texts)
            secondary = rng.choice([text for text in texts if text.author != primary.author])
            single_author = [0] * length
            plans = (
                single_author,
                plan_insertion(length, min(3, length // 2), rng),
                single_author,
                plan_takeover(length, length // 2),
            )
            document = splice_document(
                plans[index % 4], [primary.paragraphs, secondary.paragraphs], rng
            )
            documents.append([normalize_typography(text) for text in document.paragraphs])
    return documents


def _format_references(template: str, count: int) -> list[str]:
    return [
        template.format(
            number=k + 1, name=NAMES[k % 5], title=TITLES[k % 5], year=1990 + k, page=11 + k
        )
        for k in range(count)
    ]


def render_citations(paragraphs: Paragraphs, index: int) -> str:
    """Render plain text with a citation before the last full stop of each paragraph."""
    citation, _ = list(STYLES.values())[index % len(STYLES)]
    return "\n\n".join(
        re.sub(r"(?<=[a-z]{3})(?=\.[^.]*$)", f" {work}", paragraph)
        for paragraph, work in zip(paragraphs, _format_references(citation, len(paragraphs)))
    )


def render_bibliography(paragraphs: Paragraphs, index: int) -> str:
    """Render plain text that ends with five references, under a heading in every second cycle."""
    cycle, style = divmod(index, len(STYLES))
    _, entry = list(STYLES.values())[style]
    return "\n\n".join([*paragraphs, *["References"] * (cycle % 2), *_format_references(entry, 5)])


def render_markdown(paragraphs: Paragraphs, index: int) -> str:
    """Render Markdown with a line break after each clause."""
    escaped = (re.sub(r"[\\`<>\[\]#$~|+-]|(?<=\d)[.)]", r"\\\g<0>", text) for text in paragraphs)
    body = re.sub(r"(?<=[,;:.?!]) | (?=(?:and|but|which|that) )", "\n", "\n\n".join(escaped))
    return f"# {TITLE}\n\n{body}\n"


def render_latex(paragraphs: Paragraphs, index: int) -> str:
    """Render a two-column LaTeX paper with a running header and a footnote."""
    texts = list(map(escape_latex, paragraphs))
    texts[1] += r"\footnote{The author is not sure of this, and would be glad to hear more.}"
    return PAPER.replace("TITLE", TITLE).replace("BODY", "\n\n".join(texts))


def write_docx(paragraphs: Paragraphs, path: Path) -> None:
    """Write a double-spaced essay with first-line indents and a page number in its header."""
    document = docx.Document()
    header = document.sections[0].header.paragraphs[0]
    header.add_run(f"{TITLE} ")
    header.add_run().element.addnext(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    document.add_heading(TITLE)
    for text in paragraphs:
        layout = document.add_paragraph(text).paragraph_format
        layout.first_line_indent, layout.line_spacing, layout.space_after = Inches(0.5), 2, 0
    document.save(str(path))


# The end of each form's file name, and the function that writes it if it is text.
TEXT_FORMS: dict[str, Callable[[Paragraphs, int], str]] = {
    "paper.tex": render_latex,
    "clauses.md": render_markdown,
    "citations.txt": render_citations,
    "bibliography.txt": render_bibliography,
}
FORMS = {
    "PDF by LibreOffice, double-spaced": "essay.pdf",
    "PDF by pdfLaTeX, in two columns": "paper.pdf",
    "Word": "essay.docx",
    "LaTeX": "paper.tex",
    "Markdown, a clause a line": "clauses.md",
    "Text with citations": "citations.txt",
    "Text with a bibliography": "bibliography.txt",
}


def write_forms(documents: Sequence[Paragraphs]) -> Path:
    """Write every form of `documents` as `<index>-<form>`, and return the cache directory."""
    texts = {
        f"{index}-{suffix}": render(paragraphs, index)
        for index, paragraphs in enumerate(documents)
        for suffix, render in TEXT_FORMS.items()
    }
    writers = {f"{i}-essay.docx": partial(write_docx, text) for i, text in enumerate(documents)}
    return write_cached_files(texts, writers)


def write_theses(documents: Sequence[theses.Thesis]) -> Path:
    """Write every form of the theses in `documents`, and return the cache directory."""
    texts: dict[str, str] = {}
    writers = {}
    for index, thesis in enumerate(documents):
        files = theses.render_latex_files(thesis)
        texts |= {f"{index}-latex/{name}": text for name, text in files.items()}
        writers[f"{index}-thesis.docx"] = partial(theses.write_thesis_docx, thesis)
    return write_cached_files(texts, writers)


def score_forms(documents: Sequence[Paragraphs], directory: Path) -> dict[str, Any]:
    """Compare the parse and verdict of each form in `directory` with the paragraph list's."""
    clean_documents = [parse_source(paragraphs) for paragraphs in documents]
    clean_flags = [detect_in_parsed_document(parsed).multi_author for parsed in clean_documents]
    words = sum(count_words(parsed.prose).total() for parsed in clean_documents)
    scores = {}
    for form, suffix in FORMS.items():
        counts: Counter[str] = Counter()
        for index, (clean, is_flagged) in enumerate(zip(clean_documents, clean_flags)):
            parsed = parse_source(directory / f"{index}-{suffix}")
            result = detect_in_parsed_document(parsed)
            counts["same_verdict"] += result.status == "ok" and result.multi_author == is_flagged
            counts["same_paragraph_count"] += len(parsed.prose) == len(clean.prose)
            counts["words_lost"] += (count_words(clean.prose) - count_words(parsed.prose)).total()
            counts["words_added"] += (count_words(parsed.prose) - count_words(clean.prose)).total()
        scores[form] = dict(counts)
    return {
        "documents": len(documents),
        "flagged": sum(clean_flags),
        "words": words,
        "forms": scores,
    }


def build_forms_table(results: dict[str, Any]) -> Table:
    """Tabulate the result of `score_forms`."""
    rows = [
        {
            "Form": form,
            "Same verdict": scores["same_verdict"],
            "Same number of paragraphs": scores["same_paragraph_count"],
            "Words lost": f"{scores['words_lost'] / results['words']:.2%}",
            "Words added": f"{scores['words_added'] / results['words']:.2%}",
        }
        for form, scores in results["forms"].items()
    ]
    caption = (
        f"Of {results['documents']} documents, half of them spliced, against the clean list of "
        f"paragraphs. The default model flags {results['flagged']} of the clean ones."
    )
    return Table(rows, caption)


def run_forms(trial: Path | None, output: Path = Path("figures")) -> None:
    """Score every form, and write `reading.json` and the tables in `reading/`.

    Args:
        trial: A directory of texts with known authors, which has a file for each of `GENRES`.
        output: The directory to write into.
    """
    if trial is None or not all((trial / f"{genre}.jsonl.gz").exists() for genre in GENRES):
        raise InputError(
            f"give TRIAL=a directory with a .jsonl.gz file for each of {', '.join(GENRES)}"
        )
    documents = build_trial_documents(trial)
    results = score_forms(documents, write_forms(documents))
    long_documents = theses.build_theses([trial / f"{genre}.jsonl.gz" for genre in THESIS_GENRES])
    results["theses"] = theses.score_theses(long_documents, write_theses(long_documents))
    write_json(output / "reading.json", results)
    tables = {
        "forms": build_forms_table(results),
        "theses": theses.build_theses_table(results["theses"]),
    }
    for name, table in tables.items():
        publish_table(table, output / "reading" / name)
        print(table)
