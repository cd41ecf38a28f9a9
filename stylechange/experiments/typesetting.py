"""Text preparation and PDF conversion for the documents of `make forms`."""

import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from stylechange.utils.cache import get_cache_directory, hash_json
from stylechange.utils.errors import InputError

_PLAIN_TYPOGRAPHY = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "_": "", "*": ""})
_LATEX_ESCAPES = str.maketrans(
    {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {symbol: f"\\{symbol}" for symbol in "#$%&{}"}
)


def normalize_typography(text: str) -> str:
    """Normalize quotation marks and remove emphasis, which would reveal a splice."""
    return " ".join(text.translate(_PLAIN_TYPOGRAPHY).split())


def escape_latex(text: str) -> str:
    """Escape the characters of `text` that are special in LaTeX."""
    return text.translate(_LATEX_ESCAPES)


def count_words(paragraphs: Sequence[str]) -> Counter[str]:
    """Count each lowercase word of `paragraphs`."""
    return Counter(re.findall(r"[a-z]+", " ".join(paragraphs).lower()))


def write_cached_files(
    texts: Mapping[str, str], docx_writers: Mapping[str, Callable[[Path], None]]
) -> Path:
    """Write a set of files and their PDFs, unless they are cached, and return the directory.

    Args:
        texts: The content of each text file, by relative path. It is the cache key. Each LaTeX
            file that has a document class is typeset by pdfLaTeX.
        docx_writers: A function that writes each Word file, by name. LibreOffice converts them.
    """
    directory = get_cache_directory("forms") / hash_json(texts)
    if directory.exists():
        return directory
    if missing := [name for name in ("soffice", "pdflatex") if not shutil.which(name)]:
        raise InputError(f"making the PDFs needs {' and '.join(missing)} on the path")
    directory.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=directory.parent) as temporary:
        staging = Path(temporary, "forms")
        for name, text in texts.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_text(text, "utf-8")
        for name, write in docx_writers.items():
            write(staging / name)
        main_names = [name for name, text in texts.items() if text.startswith(r"\documentclass")]
        for name in main_names:
            # A table of contents needs a second pass. An unknown character is not fatal.
            for _ in range(1 + (r"\tableofcontents" in texts[name])):
                command = [
                    "pdflatex",
                    "-no-shell-escape",
                    "-interaction=batchmode",
                    Path(name).name,
                ]
                subprocess.run(command, cwd=(staging / name).parent, capture_output=True)
        profile = f"-env:UserInstallation={Path(temporary, 'profile').resolve().as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "pdf", *docx_writers]
        subprocess.run(command, cwd=staging, capture_output=True)
        for name in [*main_names, *docx_writers]:
            if not (staging / name).with_suffix(".pdf").exists():
                raise InputError("LibreOffice or pdfLaTeX made no PDF of it", name)
        staging.rename(directory)
    return directory
