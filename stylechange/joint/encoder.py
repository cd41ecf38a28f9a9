"""The encoder: a frozen transformer with small trained parts, from a paragraph to style vectors."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from torch import nn

from stylechange.plumbing.saving import Arrays

MODEL = "distilbert/distilroberta-base"
REVISION = "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b"  # An adapter fits these exact weights only.
OPENING_PIECES, CLOSING_PIECES = 96, 32


@cache
def tokenizer() -> Any:
    "The pretrained model's tokeniser."
    return transformers.RobertaTokenizer.from_pretrained(MODEL, revision=REVISION)


def pieces_of(paragraphs: Sequence[str]) -> list[list[int]]:
    "The ids of the word pieces of each of the `paragraphs`, less the middle of a long one."
    pieces = tokenizer()(list(paragraphs), verbose=False)["input_ids"]
    return [ids[:OPENING_PIECES] + ids[OPENING_PIECES:][-CLOSING_PIECES:] for ids in pieces]


def first_layers(layers: int) -> Any:
    "The pretrained model, frozen and cut off after this many `layers`."
    transformers.logging.set_verbosity_error()  # The checkpoint holds layers that we don't use.
    transformers.logging.disable_progress_bar()
    model = transformers.RobertaModel.from_pretrained(
        MODEL,
        revision=REVISION,
        num_hidden_layers=layers,
        add_pooling_layer=False,
        use_safetensors=True,
        dtype=torch.float32,
    )
    return model.requires_grad_(False)


DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH_PARAGRAPHS = 8 if DEVICE == "cpu" else 256
FIRST_POSITION = 2  # RoBERTa counts from here.


def batches_by_length(pieces: Sequence[list[int]]) -> list[list[int]]:
    "The paragraphs' numbers, in batches of similar length, which need little padding."
    order = sorted(range(len(pieces)), key=lambda number: len(pieces[number]))
    starts = range(0, len(order), BATCH_PARAGRAPHS)
    return [order[start : start + BATCH_PARAGRAPHS] for start in starts]


def hidden_states(model: Any, pieces: Sequence[list[int]]) -> list[torch.Tensor]:
    "For each tokenised paragraph, the `model`'s last layer: a row for each word piece."
    states = {}
    for batch in batches_by_length(pieces):
        padded = tokenizer().pad({"input_ids": [pieces[i] for i in batch]}, return_tensors="pt")
        # The library would find the positions itself, but skip any "<pad>" that a writer typed.
        padded["position_ids"] = FIRST_POSITION + torch.arange(padded.input_ids.shape[1])[None]
        last_layer = model(**padded.to(model.device)).last_hidden_state
        for i, rows in zip(batch, last_layer):
            states[i] = rows[: len(pieces[i])]
    return [states[i] for i in range(len(pieces))]


RANK = 16
# On such a CPU, oneDNN multiplies matrices faster than torch's default does. It can't train.
ONEDNN = (
    DEVICE == "cpu"
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
    and torch.backends.mkldnn.is_available()
)


class Adapted(nn.Module):
    "A `frozen` linear layer, with a trainable detour through `RANK` numbers."

    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.A = nn.Linear(frozen.in_features, RANK, bias=False)
        self.B = nn.Parameter(torch.zeros(RANK, frozen.out_features))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        detour = self.A(x) @ self.B
        if ONEDNN and torch.is_inference_mode_enabled():
            return self.frozen(x.to_mkldnn()).to_dense() + detour
        return self.frozen(x) + detour


def adapt(module: nn.Module) -> None:
    "Give every linear layer inside `module` an adapter."
    for name, child in list(module.named_children()):
        if isinstance(child, nn.Linear):
            setattr(module, name, Adapted(child))
        else:
            adapt(child)


class Standardise(nn.Module):
    "Centres and scales each of `width` columns, by the statistics of the first input that it sees."

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.zeros(width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if not self.spread.any():
            self.mean.copy_(x.detach().mean(dim=0))
            self.spread.copy_(x.detach().std(dim=0) + 0.01)
        return (x - self.mean) / self.spread


PATTERNS, HEAD_WIDTH, STYLE_WIDTH = 256, 256, 64


class Encoder(nn.Module):
    "Maps each tokenised paragraph to two style vectors, side by side, through this many `layers`."

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.base = first_layers(layers)
        adapt(self.base.encoder)
        state_width = self.base.config.hidden_size
        pooled_width = state_width + 2 * PATTERNS
        self.scale = Standardise(state_width)
        self.patterns = nn.Sequential(nn.Linear(state_width, PATTERNS), nn.GELU())
        self.head = nn.Sequential(
            Standardise(pooled_width),
            nn.Linear(pooled_width, HEAD_WIDTH),
            nn.GELU(),
            nn.Linear(HEAD_WIDTH, 2 * STYLE_WIDTH),
        )
        self.to(DEVICE).eval()  # Dropout stays off, in training too.

    def forward(self, pieces: Sequence[list[int]]) -> torch.Tensor:
        lengths = [len(ids) for ids in pieces]
        all_states = self.scale(torch.cat(hidden_states(self.base, pieces)))
        all_patterns = self.patterns(all_states)
        pooled = [
            torch.cat([states.mean(dim=0), patterns.mean(dim=0), patterns.amax(dim=0)])
            for states, patterns in zip(all_states.split(lengths), all_patterns.split(lengths))
        ]
        return self.head(torch.stack(pooled))


def _not_pretrained(encoder: Encoder) -> dict[str, torch.Tensor]:
    pretrained = {name for name, weight in encoder.named_parameters() if not weight.requires_grad}
    return {name: value for name, value in encoder.state_dict().items() if name not in pretrained}


def adapter_of(encoder: Encoder) -> Arrays:
    "A copy of all the `encoder`'s weights but the pretrained ones, which load by name."
    return {name: value.cpu().numpy().copy() for name, value in _not_pretrained(encoder).items()}


def with_adapter(layers: int, adapter: Arrays) -> Encoder:
    "The encoder of this many `layers` that has the weights of `adapter`."
    encoder = Encoder(layers)
    for name, value in _not_pretrained(encoder).items():
        value.copy_(torch.tensor(adapter[name]).view_as(value))
    return encoder


def encode(layers: int, adapter: Arrays, paragraphs: Sequence[str]) -> np.ndarray:
    """Run a trained encoder.

    Args:
        layers: Its number of layers.
        adapter: What `adapter_of` gave for it.
        paragraphs: The texts.

    Returns:
        A row for each paragraph: its two style vectors, side by side.
    """
    encoder, pieces = with_adapter(layers, adapter), pieces_of(paragraphs)
    vectors = np.empty((len(pieces), 2 * STYLE_WIDTH), np.float32)
    with torch.inference_mode():
        for batch in batches_by_length(pieces):
            vectors[batch] = encoder([pieces[i] for i in batch]).cpu().numpy()
    return vectors
