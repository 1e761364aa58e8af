"""The core's distances, from scores, sets, a function or a matrix. `LabelScale` chooses."""

import math
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.containers import is_pandas
from coincide._core.distances import Distance
from coincide._errors import InputError, listing

MAX_FUNCTION_CATEGORIES = 5_000


def ratio(scores: NDArray[np.float64]) -> Distance:
    if scores.min() < 0:
        raise InputError(
            f"a ratio scale has no negative values, but a label is {scores.min():g}; use the "
            "interval level or quadratic weights"
        )
    return Distance.ratio(scores)


def circular(scores: NDArray[np.float64], period: float | None = None) -> Distance:
    if period is not None and not 0 < period < math.inf:
        raise InputError(f"period must be a positive number, not {period!r}")
    return Distance.circular(scores, period or float(np.ptp(scores)) + 1)


def polar(scores: NDArray[np.float64], endpoints: Sequence[float] | None = None) -> Distance:
    low, high = float(scores.min()), float(scores.max())
    if endpoints is None:
        return Distance.polar(scores, low, high)
    if (
        len(endpoints) != 2
        or not -math.inf < endpoints[0] <= low <= high <= endpoints[1] < math.inf
    ):
        raise InputError(
            f"endpoints must be (lowest, highest) and enclose the labels, which run from {low:g} "
            f"to {high:g}; got {endpoints!r}"
        )
    return Distance.polar(scores, *endpoints)


def members(labels: list[Any]) -> list[list[int]]:
    numbers: dict[Any, int] = {}
    sets = (label if isinstance(label, frozenset | tuple) else (label,) for label in labels)
    return [sorted({numbers.setdefault(member, len(numbers)) for member in s}) for s in sets]


WEIGHTS: dict[str, Callable[[NDArray[np.float64]], Distance]] = {
    "linear": Distance.linear,
    "quadratic": Distance.quadratic,
    "ordinal": lambda scores: Distance.rank(len(scores)),
    "radical": Distance.radical,
    "ratio": ratio,
    "circular": circular,
    "bipolar": polar,
}


def from_function(function: Callable[[Any, Any], float], labels: list[Any]) -> Distance:
    size = len(labels)
    if size > MAX_FUNCTION_CATEGORIES:
        raise InputError(
            "a distance function is called on every pair of distinct labels and is limited to "
            f"{MAX_FUNCTION_CATEGORIES:,} of them, but the data has {size:,}; bin the labels"
        )
    probe = next(filter(None, labels), None)  # on two zeros or empty sets, a ratio is 0/0
    if probe is not None and abs(own := function(probe, probe)) > 1e-6:
        raise InputError(
            f"the distance between {probe!r} and itself is {own}, not 0; if the function is "
            "a similarity, pass one that returns 1 - similarity"
        )
    matrix = np.zeros((size, size))
    for i, label in enumerate(labels):
        row = np.fromiter(map(function, labels[:i], repeat(label)), np.float64, i)
        if len(wrong := np.flatnonzero(~(np.isfinite(row) & (row >= 0)))):
            raise InputError(
                f"the distance between {labels[wrong[0]]!r} and {label!r} is {row[wrong[0]]}; the "
                "function must return a finite number that is not negative"
            )
        matrix[i, :i] = matrix[:i, i] = row
    return Distance.matrix(matrix, size, matrix.max())


def is_labelled(weights: Any) -> bool:
    return is_pandas(weights, "DataFrame") and not is_pandas(weights.columns, "RangeIndex")


def from_matrix(weights: Any, labels: list[Any], symmetric: bool) -> Distance:
    """Agreement weights have ones on the diagonal, and disagreement weights zeros."""
    size = len(labels)
    if is_labelled(weights):
        if absent := [x for x in labels if x not in weights.index or x not in weights.columns]:
            raise InputError(
                f"the weights have no row or no column for {listing(absent)}; add them"
            )
        weights = weights.loc[labels, labels]
    try:
        matrix = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(
            f"weights must be one of {listing(WEIGHTS)}, or a matrix of numbers"
        ) from None
    if matrix.shape != (size, size):
        raise InputError(
            f"the weight matrix has shape {matrix.shape}, but there are {size} categories "
            f"({listing(labels)}); build the ratings with the full scale as categories="
        )
    if np.isfinite(matrix).all():
        cells = (matrix + matrix.T) / 2 if symmetric else matrix
        if (matrix.diagonal() == 1).all() and matrix.max() <= 1:
            return Distance.matrix(1 - cells, size, 1.0)
        if not matrix.diagonal().any() and matrix.min() >= 0:
            return Distance.matrix(cells, size, matrix.max())
    raise InputError(
        "a weight matrix must be finite, and hold either agreement (ones on the diagonal, nothing "
        "above 1) or disagreement (zeros on the diagonal, nothing negative)"
    )
