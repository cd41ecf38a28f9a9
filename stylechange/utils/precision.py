"""Selecting bfloat16 or float32 for transformers. bfloat16 is faster on some CPUs."""

import os

lazy import torch


def is_float32_requested() -> bool:
    """Return whether `STYLECHANGE_FLOAT32` forces full precision."""
    return bool(os.environ.get("STYLECHANGE_FLOAT32"))


def uses_bfloat16() -> bool:
    """Return whether inference runs on a CPU in bfloat16. Imports torch: call it in the worker."""
    has_instructions = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return has_instructions and not torch.cuda.is_available() and not is_float32_requested()
