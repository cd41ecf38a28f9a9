import re
import subprocess
import sys
import time

import numpy as np
import pytest

from stylechange import Document
from stylechange.core.documents import build_labels
from stylechange.joint.designs import CrossDesign
from stylechange.utils.serialization import read_arrays
from stylechange.utils.worker import run_in_worker

# Prints the name and revision of the model and the tokenizer, and trains until it is killed.
FINETUNE_SCRIPT = """
import sys, numpy as np, transformers
from pathlib import Path
from stylechange.joint.designs import CrossDesign
from stylechange.joint.finetuning import finetune_adapter
from stylechange.core.documents import Document, build_labels

for kind in (transformers.RobertaModel, transformers.RobertaTokenizer):
    def load_pretrained(name, original=kind.from_pretrained, **options):
        print(name, options.get("revision"), flush=True)
        return original(name, **options)
    kind.from_pretrained = load_pretrained

corpus = [Document("1", ["Well now.", "ok lol"], build_labels([1, 2]))] * 2
design = 1 if sys.argv[1] == "encoder" else CrossDesign(1)
finetune_adapter(corpus, [np.zeros(1)] * 2, design, 40, 0, Path(sys.argv[2]))
"""


PRETRAINED = {
    "encoder": "distilbert/distilroberta-base",
    "cross-encoder": "FacebookAI/roberta-base",
}


@pytest.fixture(scope="module", params=PRETRAINED)
def interrupted_run(request, tmp_path_factory):
    """Kill fine-tuning at its first checkpoint; return the kind, checkpoint path and stdout."""
    checkpoint = tmp_path_factory.mktemp("killed") / "checkpoint.npz"
    command = [sys.executable, "-c", FINETUNE_SCRIPT, request.param, checkpoint]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
        return request.param, checkpoint, process.stdout.read()


def test_finetune_adapter_loads_pinned_revisions(interrupted_run):
    kind, _, stdout = interrupted_run
    model, tokenizer = stdout.splitlines()
    assert re.fullmatch(PRETRAINED[kind] + " [0-9a-f]{40}", model)
    assert re.fullmatch(PRETRAINED["encoder"] + " [0-9a-f]{40}", tokenizer)  # They share one.
    assert (model == tokenizer) == (kind == "encoder")


def test_finetune_adapter_resumes_to_same_adapter_after_kill(interrupted_run, tmp_path):
    kind, checkpoint, _ = interrupted_run
    before = read_arrays(checkpoint)["losses"]
    assert len(before) == 25
    corpus = [Document("1", ["Well now.", "ok lol"], build_labels([1, 2]))] * 2
    function = "stylechange.joint.finetuning:finetune_adapter"
    design = 1 if kind == "encoder" else CrossDesign(1)
    arguments = function, corpus, [np.zeros(1)] * 2, design, 40
    expected, losses = run_in_worker(*arguments, 0, tmp_path / "unbroken.npz")
    # The seed differs, so the adapters match only if the run resumes from the checkpoint.
    resumed, _ = run_in_worker(*arguments, 1, checkpoint)
    for name, array in expected.items():
        np.testing.assert_allclose(resumed[name], array, atol=1e-6)
    assert losses[-1].sum() < losses[0].sum() / 2
