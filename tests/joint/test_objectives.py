import subprocess
import sys

GRADIENT_SCRIPT = """
import numpy as np, torch
from stylechange import Document
from stylechange.joint import cross_encoder
from stylechange.joint import objectives
from stylechange.joint.designs import CrossDesign
from stylechange.core.documents import build_labels

document = Document("1", ["Well now.", "ok lol", "so?", "Indeed."], build_labels([1, 2, 2, 1]))
torch.manual_seed(0)
network, gradients = cross_encoder.CrossEncoder(CrossDesign(1)), []
trainable = [weight for weight in network.parameters() if weight.requires_grad]
with torch.no_grad():
    network(objectives.tokenize_boundaries(network.design, [document]))
for objectives.MAX_BATCH_TOKENS in (1000, 20):
    loss = objectives.compute_cross_encoder_losses(network, [document], [np.zeros(6)]).sum()
    gradients.append(torch.cat([part.flatten() for part in torch.autograd.grad(loss, trainable)]))
print(float((gradients[0] - gradients[1]).norm() / gradients[0].norm()))
"""


def test_gradient_checkpointing_preserves_gradient(monkeypatch):
    monkeypatch.setenv("STYLECHANGE_FLOAT32", "1")
    assert float(subprocess.check_output([sys.executable, "-c", GRADIENT_SCRIPT])) < 1e-3
