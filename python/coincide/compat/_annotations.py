"""NLTK's view of long data, shared by its adapter and crowd-kit's."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import Column
from coincide._columns.values import object_array
from coincide._core.coefficients import Fit
from coincide._core.data import Dataset
from coincide._core.distances import Distance
from coincide._errors import InputError
from coincide.compat._peers import Declined

LabelDistance = Callable[[Any, Any], float]

MAX_LABELS = 10_000  # NLTK's own limit


def binary_distance(label1: Any, label2: Any) -> float:
    """0.0 for equal labels, otherwise 1.0."""
    return float(label1 != label2)


# NLTK's own function if it is loaded, so that the signatures are equal.
DEFAULT_DISTANCE: LabelDistance = getattr(
    sys.modules.get("nltk.metrics.distance"), "binary_distance", binary_distance
)


def _is_nltks(function: LabelDistance, name: str) -> bool:
    return function is getattr(sys.modules.get("nltk.metrics.distance"), name, ...)


def is_binary(function: LabelDistance) -> bool:
    return function is binary_distance or _is_nltks(function, "binary_distance")


def check_label_count(n_labels: int) -> None:
    if n_labels > MAX_LABELS:
        raise InputError(
            f"there are more than {MAX_LABELS} distinct labels, which NLTK refuses; "
            "coincide.krippendorff_alpha has no such limit"
        )


def assemble(coders: Column, items: Column, labels: Column) -> Dataset:
    """A repeated row counts once."""
    data, _, _, n_conflicts, (item, coder, first, second) = Dataset.from_long(
        *(items.codes, items.n_values, coders.codes, coders.n_values),
        *(labels.codes, labels.n_values, False, False),
    )
    if n_conflicts:
        raise InputError(
            f"rater {coders.dictionary[coder]!r} gave item {items.dictionary[item]!r} both "
            f"{labels.dictionary[first]!r} and {labels.dictionary[second]!r} "
            f"({n_conflicts:,} conflicting duplicate rows in all); keep one of them"
        )
    return data


def coincidences(data: Dataset, size: int) -> NDArray[np.bool_]:
    """Which labels occur together on an item."""
    return data.coincidence_matrix().reshape(size, size) > 0


def tabulate(
    function: LabelDistance, labels: Sequence[Any], needed: Callable[[], NDArray[np.bool_]]
) -> Distance | NDArray[np.float64]:
    """A distance that the core knows, or else the function's value at each pair that is needed."""
    if is_binary(function):
        return Distance.nominal(len(labels))
    if _is_nltks(function, "interval_distance") and all(
        isinstance(label, int | float | np.integer | np.floating) for label in labels
    ):
        return Distance.quadratic(np.array(labels, np.float64))
    pairs, values = needed(), object_array(labels)
    matrix = np.zeros(pairs.shape)
    for label, row, wanted in zip(labels, matrix, pairs, strict=True):
        others = values[wanted]
        row[wanted] = np.fromiter(map(function, [label] * len(others), others), np.float64)
    if not np.isfinite(matrix).all():
        raise Declined(InputError("the distance must return a finite number"))
    return matrix


def alpha_distance(
    function: LabelDistance, labels: Sequence[Any], pairable: Callable[[], NDArray[np.bool_]]
) -> Distance:
    matrix = tabulate(function, labels, lambda: np.logical_and.outer(*[pairable()] * 2))
    if isinstance(matrix, Distance):
        return matrix
    if np.abs(matrix.diagonal()).max() > 1e-14 * matrix.max() or matrix.min() < -1e-14:
        raise Declined(InputError("a distance must be 0 between equal labels, and never negative"))
    np.fill_diagonal(matrix, 0)
    # Alpha adds up both directions of each pair, so only their mean matters.
    return Distance.matrix((matrix + matrix.T) / 2, len(labels), 1.0)


def alpha(data: Dataset, labels: Sequence[Any], function: LabelDistance) -> float:
    """Alpha with NLTK's conventions: one label alone is perfect agreement."""
    if not labels:
        raise InputError("alpha needs data, and there is none")
    if len(labels) == 1:
        return 1

    def pairable() -> NDArray[np.bool_]:
        return np.asarray(coincidences(data, len(labels)).any(0))

    fit = Fit(
        _core.coefficients.krippendorff_alpha(alpha_distance(function, labels, pairable)), data
    )
    if not math.isnan(fit.value):
        return fit.value
    if fit.n_items == 0:
        raise ZeroDivisionError("alpha needs an item that two coders labelled")
    if pairable().sum() == 1:
        return 1
    raise ZeroDivisionError("alpha is undefined, as all the labels are at distance 0")
