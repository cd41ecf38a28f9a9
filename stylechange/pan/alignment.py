"""Aligning labels with a problem that has blank units.

A system reads only the units with text, but most of PAN's verifiers count the blank ones too. A
truth file may do either: an editor can add a final line feed after the truth was written.
"""

from collections.abc import Sequence

import numpy as np

from stylechange.core.documents import Labels


def find_text_indices(units: Sequence[str]) -> list[int]:
    """Return the indices of the `units` that are not blank. An empty problem counts as one unit."""
    return [index for index, unit in enumerate(units) if unit.strip()] or [0]


def find_labelled_indices(units: Sequence[str], length: int) -> Sequence[int]:
    """Return the indices of the `units` that labels for `length` units refer to.

    Those are the first `length` units if only blank ones follow, and otherwise the units with text.
    """
    text_indices = find_text_indices(units)
    return range(length) if text_indices[-1] < length <= len(units) else text_indices


def realign_labels(labels: Labels, source: Sequence[int], target: Sequence[int]) -> Labels:
    """Convert `labels` of the units at the indices `source` to labels of those at `target`.

    A unit that is not in `source` continues the segment before it, or else starts the first.
    """
    rows = (np.searchsorted(source, target, side="right") - 1).clip(min=0)
    segments = np.cumsum([0, *labels.changes])[rows]
    authors = np.array(labels.authors)[rows].tolist() if labels.authors else []
    return Labels(labels.multi_author, (np.diff(segments) > 0).astype(int).tolist(), authors)
