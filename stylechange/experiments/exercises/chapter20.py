"""Checks for chapter 20, decoding a whole document."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stylechange.core.documents import build_labels
from stylechange.experiments.exercises.checking import (
    format_value,
    register_check,
    require,
    require_number,
)
from stylechange.joint.decoder import (
    EVIDENCE_ONLY,
    build_logit_matrices,
    decode_partitions,
    run_beam_search,
)


@register_check("20.1", wrong_answers={"flat_probability = 1 / 203": "four authors"})
def check_prior(flat_probability: Any, learnt_probability: Any, *, theta: np.ndarray) -> None:
    """Check the probability of one author for six paragraphs with zero logits."""
    hint = "Six paragraphs have 15 pairs. Find the partition whose authors are all 1."
    require_number(
        "flat_probability",
        flat_probability,
        1 / 187,
        tolerance=1e-4,
        hint=f"{hint} Give its probability to four decimals.",
        mistakes={
            1 / 203: "That counts all partitions. The decoder allows at most four authors.",
            1 / 4: "The partitions are equally likely, and the author counts are not.",
            1 / 5: "That is for three paragraphs. Six have 15 logits.",
            1 / 15: "That is for four paragraphs. Six have 15 logits.",
        },
    )
    (posterior,) = decode_partitions([np.zeros(15)], theta)
    expected = posterior.probabilities @ (posterior.partitions.max(axis=1) == 1)
    require_number(
        "learnt_probability",
        learnt_probability,
        expected,
        tolerance=0.001,
        hint=f"{hint} Give its probability to three decimals.",
        mistakes={
            1 / 187: "That is without the prior. Decode with `theta`.",
            1 - expected: "That is the probability of several authors.",
        },
    )


@register_check(
    "20.2",
    wrong_answers={"count_paragraphs = lambda p, k: sum(k in x.authors for x in p)": "documents"},
)
def check_paragraph_count(count_paragraphs: Callable) -> None:
    """Check an example in which paragraphs, documents and higher labels give different counts."""
    authors = [[1, 2, 2, 3], [1, 1], [1, 2, 1]]
    require_number(
        "count_paragraphs(predictions, 2)",
        count_paragraphs(list(map(build_labels, authors)), 2),
        3,
        hint=f"The test's documents have the authors {authors}.",
        mistakes={
            2: "That counts the documents with that author, or only the first document.",
            4: "That counts the later authors too.",
            5: "That counts author 1. `Labels.authors` are numbered from 1.",
        },
    )


@register_check(
    "20.3",
    wrong_answers={
        "misleading_logits = [3, 3, 3]": "first choice",
        "misleading_logits = [0, 3, 3]": "tie",
    },
)
def check_greedy_counterexample(misleading_logits: Any) -> None:
    """Check that a beam of one scores lower than exhaustive search."""
    require(
        np.shape(misleading_logits) == (3,),
        f"`misleading_logits` must be three numbers; got {format_value(misleading_logits)}.",
    )
    require(misleading_logits[0] != 0, "A first logit of 0 is a tie. Give it a sign.")
    s = build_logit_matrices([np.asarray(misleading_logits, float)])
    beam, greedy_scores = run_beam_search(s, EVIDENCE_ONLY, max_authors=3, beam_size=1)
    _, all_scores = run_beam_search(s, EVIDENCE_ONLY, max_authors=3, beam_size=5)
    require(
        greedy_scores.max() < all_scores.max() - 1e-6,
        f"A beam of one finds {format_value(beam[0, 0] + 1)}, and no partition scores higher. Its "
        "first choice reads only the pair (0, 1): let the other two logits outweigh that one.",
    )
