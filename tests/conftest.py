import os
from pathlib import Path

import pytest
from hypothesis import settings

from stylechange.pan.corpora import read_corpus, write_corpus
from stylechange.pan.synthetic import sample_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory):
    """Point the cache at a temporary directory, so that tests never use the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STYLECHANGE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def sample():
    return sample_corpus()


@pytest.fixture
def corpus_directory(sample, tmp_path):
    """Write a small PAN corpus, and return its directory."""
    write_corpus(sample["train"][:40], tmp_path / "corpus/train")
    write_corpus(sample["validation"][:6], tmp_path / "corpus/validation")
    return tmp_path / "corpus"


@pytest.fixture(scope="session")
def pan21():
    if not os.environ.get("DATA"):
        pytest.skip("needs DATA=directory-or-zip with PAN 2021")
    path = Path(os.environ["DATA"]).expanduser()
    return {split: read_corpus(path, split) for split in ("train", "validation")}
