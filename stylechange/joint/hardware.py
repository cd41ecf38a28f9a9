"""Device and precision settings of the transformers. They affect only speed and rounding."""

import torch
from torch import nn

from stylechange.utils.precision import uses_bfloat16

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH_TOKENS = 320 if DEVICE == "cpu" else 16_384  # Per forward pass.
# With AVX-512, oneDNN multiplies matrices faster than torch's default, but only for inference.
USE_ONEDNN = (
    DEVICE == "cpu"
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
    and torch.backends.mkldnn.is_available()
)


def apply_linear(layer: nn.Linear, x: torch.Tensor) -> torch.Tensor:
    """Compute `layer(x)`, through oneDNN where that is faster."""
    if USE_ONEDNN and torch.is_inference_mode_enabled():
        return layer(x.to_mkldnn()).to_dense()
    return layer(x)


def enable_mixed_precision() -> torch.autocast:
    """Return a context that multiplies matrices in bfloat16, on a CPU that has it."""
    return torch.autocast("cpu", torch.bfloat16, enabled=uses_bfloat16())
