"""Levels and weights -> the core's distances."""

import math
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coincide._columns.containers import is_pandas
from coincide._columns.values import to_list
from coincide._core.distances import Distance
from coincide._data.scale import Categories
from coincide._errors import InputError, check_choice, listing

Weights = str | ArrayLike | None
Level = str | Callable[[Any, Any], float] | None

WEIGHTS = ("linear", "quadratic", "ordinal", "radical", "ratio", "circular", "bipolar")
LEVELS = ("nominal", "ordinal", "interval", "ratio", "polar", "circular", "masi", "jaccard")
MAX_FUNCTION_CATEGORIES = 5_000


def from_weights(weights: Weights, categories: Categories, *, symmetric: bool = False) -> Distance:
    """`symmetric` is for coefficients in which neither of two labels comes first."""
    if weights is None:
        return Distance.nominal(categories.size)
    if not isinstance(weights, str):
        return _from_matrix(weights, categories, symmetric)
    check_choice("weights", weights, WEIGHTS)
    scores = categories.scores(f"weights={weights!r}")
    match weights:
        case "ordinal":
            return Distance.rank(categories.size)
        case "linear":
            return Distance.linear(scores)
        case "quadratic":
            return Distance.quadratic(scores)
        case "radical":
            return Distance.radical(scores)
        case "ratio":
            return _ratio(scores)
        case "circular":
            return _circular(scores, None)
        case _:
            return _polar(scores, None)


def checked_level(
    level: Level, categories: Categories, endpoints: object, period: object
) -> str | Callable[[Any, Any], float]:
    """The level to use: nominal if none is given, unless exact matches would mislead."""
    if level is None and (categories.ordinal or categories.fractional):
        kind = "an ordered categorical" if categories.ordinal else "fractional scores"
        raise InputError(
            f"the labels are {kind}, so say how to compare them: pass level='ordinal' or "
            "'interval', or 'nominal' if only exact matches count"
        )
    if level is not None and not callable(level):
        check_choice("level", level, LEVELS)
    if (endpoints is not None and level != "polar") or (period is not None and level != "circular"):
        raise InputError("endpoints= goes with level='polar', and period= with level='circular'")
    return "nominal" if level is None else level


def from_level(
    level: str | Callable[[Any, Any], float],
    categories: Categories,
    endpoints: Sequence[float] | None,
    period: float | None,
) -> Distance:
    """Any level but the ordinal one, whose distances depend on the data."""
    if not isinstance(level, str):
        return _from_function(level, categories)
    if level == "nominal":
        return Distance.nominal(categories.size)
    if level in ("masi", "jaccard"):
        return (Distance.masi if level == "masi" else Distance.jaccard)(_members(level, categories))
    scores = categories.scores(f"level={level!r}")
    if level == "circular":
        if period is None and not categories.declared:
            raise InputError(
                "level='circular' needs the length of the cycle: pass period= (24 for hours), or "
                "build the ratings with the full scale as categories="
            )
        return _circular(scores, period)
    if level == "polar":
        return _polar(scores, endpoints)
    return _ratio(scores) if level == "ratio" else Distance.quadratic(scores)


def _ratio(scores: NDArray[np.float64]) -> Distance:
    if scores.min() < 0:
        raise InputError(
            f"a ratio scale has no negative values, but a label is {scores.min():g}; use the "
            "interval level or quadratic weights"
        )
    return Distance.ratio(scores)


def _circular(scores: NDArray[np.float64], period: float | None) -> Distance:
    if period is not None and not 0 < period < math.inf:
        raise InputError(f"period must be a positive number, not {period!r}")
    return Distance.circular(scores, period or float(np.ptp(scores)) + 1)


def _polar(scores: NDArray[np.float64], endpoints: Sequence[float] | None) -> Distance:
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


def _members(level: str, categories: Categories) -> list[list[int]]:
    labels = to_list(categories.values)
    if not any(isinstance(label, frozenset | tuple) for label in labels):
        raise InputError(
            f"level={level!r} needs set-valued labels, not {listing(labels, 3)}; give each label "
            "as a set or list"
        )
    numbers: dict[Any, int] = {}
    sets = (label if isinstance(label, frozenset | tuple) else (label,) for label in labels)
    return [sorted({numbers.setdefault(member, len(numbers)) for member in s}) for s in sets]


def _from_function(function: Callable[[Any, Any], float], categories: Categories) -> Distance:
    size = categories.size
    if size > MAX_FUNCTION_CATEGORIES:
        raise InputError(
            "a distance function is called on every pair of distinct labels and is limited to "
            f"{MAX_FUNCTION_CATEGORIES:,} of them, but the data has {size:,}; bin the labels"
        )
    labels = to_list(categories.values)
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


def _from_matrix(weights: Any, categories: Categories, symmetric: bool) -> Distance:
    """Agreement weights have ones on the diagonal, and disagreement weights zeros."""
    labels, size = to_list(categories.values), categories.size
    if is_pandas(weights, "DataFrame") and not is_pandas(weights.columns, "RangeIndex"):
        if absent := [x for x in labels if x not in weights.index or x not in weights.columns]:
            raise InputError(
                f"the weights have no row or no column for {listing(absent)}; add them"
            )
        weights = weights.loc[labels, labels]
    elif size > 2:
        categories.require_order("a weight matrix")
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
