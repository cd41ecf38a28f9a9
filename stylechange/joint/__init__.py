"""The joint system, which scores every pair of paragraphs and then decodes the whole document.

In data-flow order: `pairs`, `features` and `metric` build pair features; `scorer` predicts a logit
per pair; `decoder` runs a beam search over partitions; `calibration` produces probabilities and
labels; and `system` combines them. `neural` adds a bi-encoder (`encoder`) and a `cross_encoder`,
supported by `objectives`, `finetuning`, `blend` and `sizes`.
"""
