"""A persistent cache of text vectors, so that an interrupted BERT run resumes.

The cache key hashes everything that determines a result: the input, the settings, the relevant
library versions, and a stage version. Source code is not hashed, so refactoring keeps the cache
valid, and a change to a stage's output requires incrementing its version. For the same reason a
user-defined function is never cached: an edit to it would not invalidate the entry.

The cache is in the user's cache directory, or in `STYLECHANGE_CACHE`. It is safe to delete.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import batched
from pathlib import Path
from typing import Any
lazy import hashlib
lazy import sqlite3
lazy from importlib.metadata import version

import numpy as np
lazy import platformdirs

from stylechange.utils.errors import InputError
lazy from stylechange.utils.jobs import create_progress_bar

Vectorizer = Callable[[Sequence[str]], np.ndarray]  # Returns shape (text_count, dimension).


def get_cache_directory(*parts: str) -> Path:
    """Return a subdirectory of the cache, creating it if necessary."""
    root = os.environ.get("STYLECHANGE_CACHE") or platformdirs.user_cache_dir("stylechange")
    directory = Path(root, *parts)
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def hash_json(value: Any) -> str:
    """Hash a JSON-serializable `value` to 20 hexadecimal digits (truncated SHA-256)."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def get_versions(*libraries: str) -> dict[str, str]:
    """Return the installed version of each of `libraries`."""
    return {library: version(library) for library in libraries}


@contextmanager
def _open_database(name: str) -> Iterator[sqlite3.Connection]:
    """Open an SQLite table from text hash to vector. It stores no text, and is process-safe."""
    path = get_cache_directory("vectors") / f"{name}.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=600)) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
            )
            yield database
    except sqlite3.DatabaseError as error:
        raise InputError(f"unusable cache ({error}); free disk space or delete it", path) from error


def load_or_compute_vectors(
    name: str,
    settings: Any,
    compute: Vectorizer,
    texts: Sequence[str],
    dimension: int,
    chunk: int = 2048,
) -> np.ndarray:
    """Return `compute(texts)` as float32, shape (text_count, dimension), computing only misses.

    `name` and `settings` select the database. Each `chunk` of texts is committed separately, so an
    interruption loses at most one.
    """
    keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
    text_by_key = dict(zip(keys, texts))
    with _open_database(f"{name}-{hash_json(settings)}") as database:
        select_key = "SELECT 1 FROM vectors WHERE key = ?"
        missing = [key for key in text_by_key if not database.execute(select_key, [key]).fetchone()]
        with create_progress_bar(name, len(missing), "texts") as progress_bar:
            for batch in batched(missing, chunk, strict=False):
                computed = compute([text_by_key[key] for key in batch]).astype("<f4")
                with database:
                    rows = zip(batch, (vector.tobytes() for vector in computed), strict=True)
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
                progress_bar.update(len(batch))
        vectors = np.empty((len(texts), dimension), np.float32)
        for row, key in enumerate(keys):
            (blob,) = database.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
            vectors[row] = np.frombuffer(blob, "<f4")
    return vectors
