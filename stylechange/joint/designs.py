"""The hyperparameters of the cross-encoder, importable without torch."""

from typing import NamedTuple


class CrossDesign(NamedTuple):
    """The size of a cross-encoder and the layout of its input windows.

    Attributes:
        layers: Number of RoBERTa's 12 pretrained layers that are kept.
        stride: Maximum number of boundaries that one window scores.
        context: Maximum number of paragraphs on each side that a window reads without scoring.
        attention: False encodes each paragraph separately, which makes the network a bi-encoder.
    """

    layers: int
    stride: int = 1
    context: int = 0
    attention: bool = True
