"""Rows and columns of a grid that hold no ratings: ids, totals, means and majorities.

Files, frames and arrays all ask here. A line is a row or a column, as floats with NaN for a gap.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BY_CHANCE = 1e-4  # a likeness that ratings would have more often than this shows nothing
FEWEST_IDS = 8


def holds_ids(line: Floats, others: Floats) -> bool:
    """Whole numbers that all differ, and are unlike most of the other lines."""
    if len(line) < FEWEST_IDS or (line % 1).any() or not _all_differ(line):
        return False
    alike = [_could_rate_alike(line, other) for other in others if np.sum(other == other) > 2]
    return 2 * sum(alike) < len(alike)


def _could_rate_alike(line: Floats, other: Floats) -> bool:
    known = other == other
    other, steps = other[known], np.diff(line)
    if _is_run(other) and _all_differ(other):  # ranks
        return True
    gap = max(line.min(), other.min()) - min(line.max(), other.max())
    is_near = gap <= 3 * np.ptp(other) and line.std() <= 10 * max(other.std(), 0.5)
    is_fine = 2 * len(np.unique(other)) > len(other)
    if is_fine and abs(np.corrcoef(line[known], other)[0, 1]) > 0.8:
        return bool(is_near or (steps != 1).any())
    is_unlikely = len(line) >= 12 and (not is_fine or np.ptp(line) == len(line) - 1)
    is_unlikely |= (steps > 0).all() and (not is_fine or _is_run(line))
    is_unlikely |= len(line) >= 20 and _is_run(line)
    return bool(is_near and not is_unlikely)


def _is_run(line: Floats) -> bool:
    return not (line % 1).any() and bool(np.ptp(line) < 1.5 * len(line))


def _all_differ(line: Floats) -> bool:
    return len(np.unique(line)) == len(line)


def statistic_of(line: Floats, others: Floats, named: bool = False) -> str | None:
    """ "sum" or "mean", if the line is that of the others to its last digit, and not by chance."""
    if len(others) < 2:
        return None
    for name in "sum", "mean":
        if not _matches(name, line[:1], others[:, :1]) or not _matches(name, line, others):
            continue
        known = (line == line) & ((others == others).sum(axis=0) > 1)
        own, parts = line[known], others[:, known]
        if not len(own):
            continue
        if name == "sum":
            largest = np.nanmax(np.abs(parts), axis=0)
            is_sure = np.sum(abs(own) > largest) >= 4 or np.sum(abs(own) > 3 * largest.max()) >= 2
        elif (own % 1).any() and not np.nansum(parts % 1):
            is_sure = True
        else:  # a good rater is also near the mean, but not this near
            steps = np.nanstd(parts, axis=0) / (2 * _tolerance(line))
            is_sure = np.log(steps[steps > 2]).sum() > -np.log(BY_CHANCE)
        if is_sure or named:
            return name
    return None


def _matches(name: str, line: Floats, others: Floats) -> bool:
    known = others == others
    total, n = np.where(known, others, 0).sum(axis=0), known.sum(axis=0)
    expected = total if name == "sum" else total / np.maximum(n, 1)
    off = abs(line - expected)
    return not (off > 0.51).any() and not (off > _tolerance(line) + 1e-9 * abs(total)).any()


def _tolerance(line: Floats) -> float:
    """Half a unit of the last decimal that is shown."""
    shown = line[line == line][:100]
    digits = next((d for d in range(7) if np.array_equal(shown, shown.round(d))), None)
    return 1e-9 * float(abs(shown).max()) if digits is None else 0.501 * 10.0**-digits


def chance_of_majority(line: Sequence[Any], others: Sequence[Sequence[Any]]) -> float:
    """The chance that the best other rater would side with the majority as often as the line.

    It is 1 unless the line always does. A gap is None.
    """
    n_decided, hits, tries = 0, Counter[int](), Counter[int]()
    for own, *labels in zip(line, *others, strict=True):
        if (winner := _majority(labels)) is not None:
            if own != winner:
                return 1.0
            n_decided += 1
    for labels in map(list, zip(*others, strict=True)):
        for rater, label in enumerate(labels):
            if (
                label is not None
                and (winner := _majority(labels[:rater] + labels[rater + 1 :])) is not None
            ):
                tries[rater] += 1
                hits[rater] += label == winner
    best = max(((hits[rater] + 1) / (n + 2) for rater, n in tries.items()), default=1.0)
    return float(best**n_decided)


def _majority(labels: list[Any]) -> Any:
    given = [label for label in labels if label is not None]
    winner = max(given, key=given.count, default=None)
    return winner if 2 * given.count(winner) > len(given) > 1 else None
