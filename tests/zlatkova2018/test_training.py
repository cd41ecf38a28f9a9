from stylechange.utils.worker import run_in_worker

# This runs in the worker, so that torch stays out of the process that runs the other tests.
RESUME_SCRIPT = """
from unittest.mock import patch
import numpy as np
from stylechange.zlatkova2018 import training

X, y = np.random.default_rng(0).integers(1, 9, (40, 20)), np.arange(40) % 2
X[y == 1, 10] = 9
held_out = np.arange(40) >= 30
with patch.object(training, "CHECKPOINT_SECONDS", 0):
    whole = training.fit_cnn(X, y, held_out, 4, 0, directory / "whole")
    half = training.fit_cnn(X, y, held_out, 2, 0, directory / "interrupted")
    with patch.object(training, "train_epoch", wraps=training.train_epoch) as train_epoch:
        resumed = training.fit_cnn(X, y, held_out, 4, 0, directory / "interrupted")
assert train_epoch.call_count == 2
assert not all(np.allclose(whole[name], half[name]) for name in whole)
assert all(np.allclose(whole[name], resumed[name]) for name in whole)
"""


def test_fit_cnn_resumes_to_same_weights(tmp_path):
    run_in_worker("builtins:exec", RESUME_SCRIPT, {"directory": tmp_path})
