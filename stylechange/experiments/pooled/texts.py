"""Reading a directory of texts with known authors: JSON Lines files, one for each genre."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from stylechange.utils.errors import InputError

WORD_COUNT_RANGE = range(
    12, 601
)  # A paragraph of another size is mostly a heading, a list or a table.


@dataclass(frozen=True)
class AuthoredText:
    """One line of a file. Only `author` and `paragraphs` are required there.

    Attributes:
        id: Its name.
        author: Who wrote it. A text with a null author is taken to have one of its own.
        paragraphs: Its prose, in order.
        topic: What it is about.
        source: `human`, or the name of a language model.
        pair: A name that it shares with other answers to the same prompt.
    """

    id: str
    author: str
    paragraphs: list[str]
    topic: str = ""
    source: str = "human"
    pair: str = ""


def _parse_record(line: bytes, name: str) -> AuthoredText:
    fields = json.loads(line)
    if not isinstance(fields["paragraphs"], list):
        raise TypeError(f"paragraphs is a {type(fields['paragraphs']).__name__}; expected a list")
    paragraphs = [text for text in fields["paragraphs"] if len(text.split()) in WORD_COUNT_RANGE]
    optional = {key: str(fields[key]) for key in ("topic", "source", "pair") if fields.get(key)}
    return AuthoredText(name, str(fields["author"] or name), paragraphs, **optional)


def read_texts(path: Path) -> list[AuthoredText]:
    """Read the texts of one `.jsonl` or `.jsonl.gz` file."""
    texts: list[AuthoredText] = []
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            for line in filter(bytes.strip, lines):
                texts.append(_parse_record(line, f"{path.name}:{len(texts) + 1}"))
    except (ValueError, KeyError, TypeError, AttributeError, EOFError, gzip.BadGzipFile) as error:
        expected = 'a JSON object with an "author" and a list of "paragraphs"'
        raise InputError(f"text {len(texts) + 1} is not {expected} ({error!r})", path) from error
    return texts


def read_genres(directory: Path) -> dict[str, list[AuthoredText]]:
    """Read the texts of each file in `directory`, keyed by its name without the suffixes."""
    paths = sorted([*directory.glob("*.jsonl"), *directory.glob("*.jsonl.gz")])
    if not paths:
        raise InputError("no .jsonl or .jsonl.gz files of texts", directory)
    return {path.name.partition(".jsonl")[0]: read_texts(path) for path in paths}
