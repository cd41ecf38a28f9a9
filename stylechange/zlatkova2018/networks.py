"""The networks."""

import torch
from torch import nn

EMBEDDING_SIZE = 300  # The numbers in a word's vector.
FILTERS = 64
FILTER_WIDTH = 11  # In words.
HIDDEN_UNITS = 128
EMBEDDING_RANGE = 0.05  # A word's vector starts with numbers no further than this from zero.


class SqueezeExcite(nn.Module):
    "Scales each filter's responses by a gate that has seen the mean response of every filter."

    def __init__(self) -> None:
        super().__init__()
        self.W1 = nn.Linear(FILTERS, 4, bias=False)
        self.W2 = nn.Linear(4, FILTERS, bias=False)

    def forward(self, h: torch.Tensor) -> torch.Tensor:
        means = h.mean(dim=2)
        gates = self.W2(self.W1(means).relu()).sigmoid()
        return h * gates[:, :, None]


class Convolutional(nn.Module):
    """The paper's CNN: from a row of word numbers for each document to a logit for each.

    Args:
        words: The size of the vocabulary. Every word number is below it.
    """

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, EMBEDDING_SIZE)
        self.filters = nn.Sequential(
            nn.Dropout1d(0.1),
            nn.Conv1d(EMBEDDING_SIZE, FILTERS, FILTER_WIDTH),
            nn.ReLU(),
            SqueezeExcite(),
        )
        self.head = nn.Sequential(
            nn.Linear(FILTERS, HIDDEN_UNITS),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(HIDDEN_UNITS, HIDDEN_UNITS),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(HIDDEN_UNITS, 1),
        )

    def forward(self, X: torch.Tensor) -> torch.Tensor:
        vectors = self.embedding(X).transpose(1, 2)  # Documents, numbers, positions.
        responses = self.filters(vectors)  # Documents, filters, positions.
        strongest = responses.amax(dim=2)  # Documents, filters.
        return self.head(strongest)[:, 0]


def baseline_mlp(words: int) -> nn.Module:
    "The paper's baseline: from a row of `words` TF-IDF weights for each document to a logit."
    return nn.Sequential(
        nn.Linear(words, HIDDEN_UNITS),
        nn.Sigmoid(),
        nn.Dropout(0.5),
        nn.Linear(HIDDEN_UNITS, 1),
        nn.Flatten(0),
    )


def with_keras_weights(network: nn.Module) -> nn.Module:
    "The same network, with new starting weights that are drawn as the released Keras code does."
    for name, weight in network.named_parameters():
        if name.endswith("bias"):
            nn.init.zeros_(weight)
        elif name == "embedding.weight":
            nn.init.uniform_(weight, -EMBEDDING_RANGE, EMBEDDING_RANGE)
        elif name.endswith(("W1.weight", "W2.weight")):
            nn.init.kaiming_normal_(weight)
        else:
            nn.init.xavier_uniform_(weight)
    return network
