"""In place of ``sklearn.metrics.cohen_kappa_score``."""

import math
import numbers
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, encode
from coincide._columns.containers import Categorical, is_pandas, unwrap
from coincide._core.coefficients import Fit
from coincide._core.data import Dataset
from coincide._core.encode import ArrowColumn
from coincide._data.contents import Contents
from coincide._data.scale import LabelScale
from coincide._data.wide import read_pair
from coincide._errors import InputError
from coincide.compat._arrays import as_array, is_masked, positions_in
from coincide.compat._peers import Declined, drop_in

__all__ = ["cohen_kappa_score"]


@drop_in
def cohen_kappa_score(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: str | None = None,
    sample_weight: Any = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """Cohen's kappa, as scikit-learn defines it.

    Parameters
    ----------
    y1, y2 : array-like
        Two raters' labels, paired by position: whole numbers or text.
    labels : array-like, optional
        The scale, in order. Items with any other label are left out.
    weights : {"linear", "quadratic"}, optional
        Distances go by position in `labels`, or else by rank among the labels that occur.
    sample_weight : array-like, optional
    replace_undefined_by : float
        What to return, with a warning, where kappa is undefined: NaN, or from -1 to 1.

    Examples
    --------
    >>> from coincide.compat.sklearn import cohen_kappa_score
    >>> cohen_kappa_score([1, 2, 1, 2], [1, 2, 2, 2])
    0.5
    """
    _check_options(weights, replace_undefined_by)
    pair = _column(y1), _column(y2)
    contents = _read(*pair)
    data, size = contents.data, contents.scale.size
    if labels is not None:
        scale = np.asarray(labels if isinstance(labels, Sequence) or _is_native(labels) else ())
        if scale.ndim != 1 or not scale.size or scale.dtype.kind not in "biufUO":
            raise Declined(InputError("labels must be a list of at least one label"))
        size = len(scale)
        data = data.recoded(positions_in(scale, contents.scale), size)

    distance = LabelScale(np.arange(size)).weighted(weights)
    if sample_weight is None:
        fit = Fit(_core.coefficients.cohen_kappa(distance, 0), data)
        kappa, any_items = fit.value, fit.n_items > 0
    else:
        table = _weighted_table(data, sample_weight, labels is not None)
        kappa, any_items = _core.compat.table_kappa(table, distance, False)[0], bool(table.any())
    if not math.isnan(kappa):
        return kappa

    if labels is not None:
        first = LabelScale(encode(pair[0]).values)
        if (positions_in(scale, first) == MISSING).all():
            raise InputError("At least one label in `labels` must be present in `y1`.")
    _warn_undefined(size, any_items, replace_undefined_by)
    return replace_undefined_by


def _check_options(weights: Any, replacement: Any) -> None:
    if not (weights is None or (isinstance(weights, str) and weights in ("linear", "quadratic"))):
        raise Declined(InputError(f"weights must be 'linear', 'quadratic' or None: {weights!r}"))
    if not isinstance(replacement, float | numbers.Real) or abs(float(replacement)) > 1:
        raise Declined(InputError("replace_undefined_by must be NaN or a number from -1 to 1"))


def _is_native(data: Any) -> bool:
    """Whether it is numpy's or a frame library's. Other arrays are scikit-learn's to dispatch."""
    return (
        type(data) in (np.ndarray, np.ma.MaskedArray, np.memmap)
        or hasattr(data, "__arrow_c_stream__")
        or hasattr(data, "__arrow_c_array__")
        or is_pandas(data, "Series", "Index", "DataFrame")
        or hasattr(getattr(data, "dtype", None), "na_value")
    )


def _column(y: Any) -> Any:
    if isinstance(y, list | tuple | range):
        if not (y and isinstance(y[0], list | tuple | np.ndarray)):
            return unwrap(y)
        nested = as_array(y)
        if nested.shape[1:] == (1,):
            return nested[:, 0].tolist()
        y = nested
    elif not _is_native(y):
        raise Declined(InputError(f"pass the labels as a list or an array, not {type(y).__name__}"))
    if len(shape := getattr(y, "shape", (0,))) != 1:
        if shape[1:] != (1,):
            raise Declined(InputError(f"expected one label an item, not the shape {shape}"))
        y = as_array(y)[:, 0]
    column = unwrap(y)
    if isinstance(column, Categorical):
        column.ordered = False  # scikit-learn sorts the labels, whatever their declared order
    elif isinstance(column, ArrowColumn) and column.is_dictionary:
        return np.asarray(y)
    return column


def _read(first: Any, second: Any) -> Contents:
    """Labels that scikit-learn accepts. It is left to word its own refusals."""
    try:
        contents = read_pair(first, second, None, None)
    except InputError as error:
        raise Declined(error) from None
    values = contents.scale.values
    counts = contents.data.labels_per_rater().tolist()
    if min(counts) < len(first):
        gaps = InputError(
            "a label is missing (None, NaN or masked); drop those items, or use "
            "coincide.cohen_kappa, which does"
        )
        # scikit-learn would look under a mask, and would read a NaN in a list of text as "nan".
        overlooked = any(
            is_masked(y) or (isinstance(y, list | tuple) and values.dtype == object)
            for y, count in zip((first, second), counts, strict=True)
            if count < len(y)
        )
        raise gaps if overlooked else Declined(gaps)
    if values.dtype == object:
        served = set(map(type, values)) == {str}
    else:
        served = values.dtype.kind in "biu" and not any(
            isinstance(y, np.ndarray) and y.dtype == object for y in (first, second)
        )
    if not served:
        raise Declined(InputError("the labels must be all whole numbers or all text"))
    return contents


def _weighted_table(data: Dataset, sample_weight: Any, drops_items: bool) -> NDArray[np.float64]:
    if is_masked(sample_weight):
        raise InputError("a sample weight is masked; drop those items, or give them weight 0")
    error = InputError("sample_weight must hold one finite number an item, >= 0 and not all 0")
    if not (isinstance(sample_weight, list | tuple) or _is_native(sample_weight)):
        raise Declined(error)
    weights = np.asarray(sample_weight)
    if weights.shape != (data.n_item_ids,) or weights.dtype.kind not in "biuf":
        raise Declined(error)
    table = _core.compat.cross_table(data, weights)
    total = (weights if drops_items else table).sum(dtype=np.float64)
    if not (table.min() >= 0 and 1e-100 < total < 1e100):
        raise Declined(error)
    return table


def _warn_undefined(n_labels: int, any_items: bool, replacement: float) -> None:
    """In scikit-learn's classes and opening words, by which programs filter these warnings."""
    try:
        from sklearn.exceptions import UndefinedMetricWarning
    except ImportError:
        UndefinedMetricWarning = UserWarning  # its base class
    if n_labels == 1:
        message = "A single label was found in 'y_true' and 'y_pred'. Pass the scale as `labels`."
        warnings.warn(message, UserWarning, stacklevel=4)
    reason = (
        "`y1`, `y2` and `labels` have only one label in common."
        if any_items
        else "`y2` contains no labels that are present in both `y1` and `labels`."
    )
    message = f"{reason} Kappa is undefined, so `replace_undefined_by` ({replacement}) is returned."
    warnings.warn(message, UndefinedMetricWarning, stacklevel=4)
