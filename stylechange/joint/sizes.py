"""The size presets of `joint-neural` in `stylechange train`, and a training time estimate."""

from timeit import repeat
from typing import Any

lazy import torch

from stylechange.core.documents import Corpus, flatten_paragraphs
from stylechange.utils.errors import require_extra
from stylechange.utils.precision import uses_bfloat16
from stylechange.utils.worker import run_in_worker

SIZES: dict[str, dict[str, Any]] = {
    "small": {"layers": 2, "epochs": 1},
    "large": {"layers": 0, "cross_layers": 12, "cross_epochs": 3},
}
SENTENCE_STRIDE = 64  # On sentences, windows score as well as pairs, in less time.
PAIR_COST, WINDOW_COST = 2, 1.2  # Relative to reading each paragraph once.
CHARACTERS_PER_TOKEN = 4.5
MAX_TOKENS = 128  # Per paragraph.
# Training cost per token and epoch, in FLOPs at the speed of a plain matrix product.
FLOPS_PER_TOKEN = 5e8


def measure_cpu_flops() -> float | None:
    """Measure matrix multiplication in FLOP/s, or return None on a GPU. Runs in the worker."""
    if torch.cuda.is_available():
        return None
    size = 1024
    matrix = torch.ones(size, size, dtype=torch.bfloat16 if uses_bfloat16() else torch.float32)
    _warm_up, *seconds = repeat(lambda: matrix @ matrix, repeat=21, number=1)
    return 2 * size**3 * len(seconds) / sum(seconds)


def estimate_large_minutes(corpus: Corpus, flops: float, is_sentence_level: bool = False) -> float:
    """Estimate the large size's training time on `corpus`, on a CPU with `flops` FLOP/s."""
    lengths = (len(text) / CHARACTERS_PER_TOKEN for text in flatten_paragraphs(corpus))
    cost = WINDOW_COST if is_sentence_level else PAIR_COST
    token_count = cost * sum(min(length, MAX_TOKENS) for length in lengths)
    return SIZES["large"]["cross_epochs"] * token_count * FLOPS_PER_TOKEN / flops / 60


def choose_size(
    requested_size: str | None, corpus: Corpus, is_sentence_level: bool = False
) -> tuple[dict[str, Any], str]:
    """Choose `requested_size`, or by default "large" on a GPU and "small" on a CPU.

    The large size reads windows if `is_sentence_level`, and otherwise pairs.

    Returns:
        The keyword arguments of `JointNeural`, and a message with the expected training time.
    """
    require_extra("bert", "torch", "transformers")
    flops = run_in_worker("stylechange.joint.sizes:measure_cpu_flops")
    size = requested_size or ("small" if flops else "large")
    options = SIZES[size]
    if size == "large" and is_sentence_level:
        options = options | {"cross_stride": SENTENCE_STRIDE}
    # Of the two networks, only the encoder links distant paragraphs to one author.
    if all(document.truth.authors for document in corpus):
        options = options | SIZES["small"]
    if flops is None:
        return options, f"Training the {size} size on the GPU."
    minutes = estimate_large_minutes(corpus, flops, is_sentence_level)
    duration = f"about {max(round(minutes), 1):,} min on this CPU"
    if size == "large":
        return options, f"Training the large size will take {duration}. It resumes if stopped."
    return options, f"Training the small size. The stronger --size large would take {duration}."
