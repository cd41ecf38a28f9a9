import shutil
import subprocess
import sys

import pytest

from stylechange.experiments.measuring import measure_cost
from stylechange.experiments.splits import load_course_corpus, load_run
from stylechange.experiments.zenodo import get_download_directory


def test_load_run_labels_its_profile(corpus_directory):
    assert load_run(None, 0.5)[2]["label"].startswith("SAMPLE RUN")
    assert load_run(corpus_directory)[2]["profile"] == "full"
    train, _, results = load_run(corpus_directory, 0.5)
    assert len(train) == 20 and "QUICK RUN on 50%" in results["label"]


def test_load_course_corpus_falls_back_to_sample(corpus_directory, sample, monkeypatch):
    monkeypatch.setenv("STYLECHANGE_CACHE", str(corpus_directory.parent / "cache"))
    monkeypatch.delenv("DATA", raising=False)
    assert load_course_corpus() == (sample["train"], "80 documents of the model-written sample")
    shutil.copytree(corpus_directory, get_download_directory())
    downloaded = load_course_corpus(10)
    assert downloaded[1] == "10 of PAN 2021's training documents"
    shutil.rmtree(get_download_directory())
    monkeypatch.setenv("DATA", str(corpus_directory))
    assert load_course_corpus(10) == downloaded


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts children that have exited")
def test_measure_cost_counts_exited_children_after_exception():
    busy = "import time\nwhile time.process_time() < 0.3: pass"
    with pytest.raises(KeyError), measure_cost() as cost:
        subprocess.run([sys.executable, "-c", busy], check=True)
        raise KeyError
    assert cost["cpu_seconds"] > 0.25 and cost["seconds"] > 0.25
