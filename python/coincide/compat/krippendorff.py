"""In place of ``krippendorff.alpha``."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from coincide import _core
from coincide._columns.columns import MISSING
from coincide._columns.values import to_list
from coincide._core.coefficients import Definition, Fit
from coincide._core.data import Dataset
from coincide._core.distances import Distance
from coincide._data.scale import LabelScale
from coincide._data.wide import read_wide
from coincide._errors import InputError, listing
from coincide.compat._arrays import (
    any_missing,
    as_array,
    count_data,
    is_masked,
    positions_in,
    warn_undefined,
)
from coincide.compat._peers import Declined, drop_in

__all__ = ["alpha"]

_LEVELS = ("nominal", "ordinal", "interval", "ratio")


@drop_in
def alpha(
    reliability_data: ArrayLike | None = None,
    value_counts: ArrayLike | None = None,
    value_domain: ArrayLike | None = None,
    level_of_measurement: str | Callable[..., Any] = "interval",
    dtype: DTypeLike = np.float64,
) -> float:
    """Krippendorff's alpha, called as in the krippendorff package.

    Parameters
    ----------
    reliability_data : array-like, optional
        Raters by items. NaN, None and masked cells are missing.
    value_counts : array-like, optional
        Items by values, in place of `reliability_data`.
    value_domain : array-like, optional
        The scale, in order. By default the sorted labels, or 0, 1, ... for counts.
    level_of_measurement : str or function
        "nominal", "ordinal", "interval" (the default), "ratio", or a function
        ``(v1, v2, i1, i2, n_v, dtype)`` that returns the distances between a column and a row of
        values, given also their positions and how many pairable labels each value has.
    dtype : data type
        Of the result. The arithmetic is always in float64.

    Examples
    --------
    >>> from coincide.compat.krippendorff import alpha
    >>> print(round(alpha([[1, 2, 1, 2], [1, 2, 2, 2]], level_of_measurement="nominal"), 4))
    0.5333
    """
    if (reliability_data is None) == (value_counts is None):
        raise InputError("pass either reliability_data or value_counts, and not both")
    result_type, level = np.dtype(dtype), level_of_measurement
    if result_type.kind not in "fc":
        raise InputError(f"dtype must be a floating-point type, not {result_type}")
    cells = as_array(value_counts if reliability_data is None else reliability_data)
    if cells.ndim != 2 or not cells.size:
        raise InputError(f"expected a 2-D array with data in it, not the shape {cells.shape}")
    domain = None if value_domain is None else _domain(value_domain)
    if reliability_data is None:
        data, domain = _from_counts(cells, domain)
    else:
        data, domain = _from_labels(cells, domain, level)
    if len(domain) < 2:
        raise InputError("alpha needs more than one value in the domain; pass value_domain")

    try:
        fit = Fit(_definition(level, data, domain, result_type), data)
    except Declined as declined:
        if is_masked(cells) or (cells.dtype.kind in "iu" and cells.itemsize < 8):
            raise declined.error from None  # the original would misread these
        raise
    if fit.n_items == 0:
        raise InputError("alpha needs at least one item with labels from two raters")
    if math.isnan(fit.value):
        warn_undefined("the items with two or more labels all have the same one")
    return cast(float, np.float64(fit.value).astype(result_type))


def _domain(value_domain: ArrayLike) -> NDArray[Any]:
    domain = np.asarray(value_domain)
    values = domain.tolist()
    if domain.ndim != 1 or len(set(values)) < len(values) or any(v != v for v in values):
        raise InputError("value_domain must list each value once, in order, and no NaN")
    return np.array(values) if domain.dtype.kind in "iuO" else domain  # narrow integers would wrap


def _from_counts(counts: NDArray[Any], domain: NDArray[Any] | None) -> tuple[Dataset, NDArray[Any]]:
    width = counts.shape[1]
    if domain is not None and len(domain) != width:
        raise InputError(f"value_domain has {len(domain)} values for {width} columns of counts")
    return count_data(counts), np.arange(width) if domain is None else domain


def _from_labels(
    cells: NDArray[Any], domain: NDArray[Any] | None, level: Any
) -> tuple[Dataset, NDArray[Any]]:
    contents = read_wide(cells, "raters", None, None)
    data, found = contents.data, contents.scale
    if domain is None and found.numeric:
        as_floats = callable(level) and cells.dtype.kind == "f"
        return data, found.values.astype(np.float64) if as_floats else found.values

    labels = to_list(found.values)
    if domain is None:
        if level != "nominal":
            raise InputError("text has no order, so any level but 'nominal' needs value_domain")
        if "nan" not in labels:
            return data, found.values
        if cells.dtype.kind != "U":
            raise InputError(
                "the text 'nan' may be a label or a gap; write None or NaN for a gap, or pass "
                "value_domain, with 'nan' in it if it is a label"
            )
        domain = found.values[found.values != "nan"]  # how an array of text holds a NaN
    codes = positions_in(domain, found)
    if any_missing(codes) and (
        strays := [label for label in to_list(found.values[codes == MISSING]) if label != "nan"]
    ):
        raise InputError(f"the data has out-of-domain values: {listing(strays)}; add them")
    return data.recoded(codes, len(domain)), domain


def _definition(
    level: Any, data: Dataset, domain: NDArray[Any], dtype: np.dtype[Any]
) -> Definition:
    if callable(level):
        return _core.coefficients.krippendorff_alpha(_from_function(level, data, domain, dtype))
    if level not in _LEVELS:
        raise Declined(TypeError(f"level_of_measurement must be {listing(_LEVELS)} or a function"))
    if level == "ordinal":
        return _core.coefficients.ordinal_alpha(len(domain))
    scale = LabelScale(domain)
    if level != "nominal" and not scale.numeric:
        raise TypeError(f"the {level} level needs numbers; for ordered text use 'ordinal'")
    if level == "ratio" and domain.min() < 0:
        raise Declined(InputError("a ratio scale has no negative values; use 'interval'"))
    return _core.coefficients.krippendorff_alpha(scale.distance(level))


def _from_function(
    function: Callable[..., Any], data: Dataset, domain: NDArray[Any], dtype: np.dtype[Any]
) -> Distance:
    size = len(domain)
    pairable = np.rint(data.coincidence_matrix().reshape(size, size).sum(0)).astype(dtype)
    place = np.arange(size)
    distances = function(
        domain[:, None], domain[None], i1=place[:, None], i2=place[None], n_v=pairable, dtype=dtype
    )
    matrix = np.empty((size, size))
    matrix[:] = distances
    if matrix.diagonal().any() or not 0 <= matrix.min() <= matrix.max() < math.inf:
        raise Declined(InputError("distances must be finite, at least 0, and 0 between equals"))
    # Coincidences are symmetric, so only the mean of the two directions matters.
    return Distance.matrix((matrix + matrix.T) / 2, size, 1.0)
