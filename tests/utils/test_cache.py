import signal
import subprocess
import sys

import numpy as np
import pytest

from stylechange.utils.cache import get_cache_directory, hash_json, load_or_compute_vectors
from stylechange.utils.errors import InputError

SELF_KILLING_PROGRAM = """
import os, numpy
from stylechange.utils.cache import load_or_compute_vectors

def compute(texts):
    if "5" in texts:
        os.kill(os.getpid(), 9)
    return numpy.array([[int(text)] for text in texts])

load_or_compute_vectors("killed", 1, compute, list("01234567"), dimension=1, chunk=2)
"""


def test_load_or_compute_vectors_resumes_after_sigkill():
    assert (
        subprocess.run([sys.executable, "-c", SELF_KILLING_PROGRAM]).returncode == -signal.SIGKILL
    )
    computed = []

    def compute_vectors(texts):
        computed.extend(texts)
        return np.array([[int(text)] for text in texts])

    vectors = load_or_compute_vectors(
        "killed", 1, compute_vectors, list("01234567"), dimension=1, chunk=2
    )
    assert computed == list("4567") and vectors.ravel().tolist() == list(range(8))


def test_load_or_compute_vectors_names_corrupt_database():
    (get_cache_directory("vectors") / f"damaged-{hash_json(1)}.sqlite").write_text(
        "not a database" * 99
    )
    with pytest.raises(InputError, match="damaged-.*sqlite: .*delete it"):
        load_or_compute_vectors("damaged", 1, None, ["a"], dimension=1)


def test_load_or_compute_vectors_computes_only_cache_misses():
    computed = []

    def compute_lengths(texts):
        computed.append(list(texts))
        return np.array([[len(text)] for text in texts])

    load_or_compute_vectors(
        "demo", {"stage": 1, "layers": 4}, compute_lengths, ["a", "bb", "a"], dimension=1
    )
    load_or_compute_vectors(
        "demo", {"layers": 4, "stage": 1}, compute_lengths, ["bb", "ccc"], dimension=1
    )
    load_or_compute_vectors("demo", {"layers": 4, "stage": 2}, compute_lengths, ["bb"], dimension=1)
    assert computed == [["a", "bb"], ["ccc"], ["bb"]]
