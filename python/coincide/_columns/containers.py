"""One-dimensional containers -> the forms that the encoders read.

Those are a numpy array (perhaps masked), an Arrow column, a list or tuple, and a Categorical.
No frame library is imported: each is recognised by what its objects offer.
"""

import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.values import pandas_null
from coincide._core.encode import ArrowColumn, Numbers
from coincide._errors import InputError


class Categorical:
    """A pandas categorical: -1 among the positions is a missing cell."""

    def __init__(self, array: Any) -> None:
        self.positions: NDArray[Any] = array.codes
        self.categories, self.ordered = array.categories, array.ordered

    def __len__(self) -> int:
        return len(self.positions)


_READY = (list, tuple, ArrowColumn, Categorical, Numbers)


def is_pandas(data: object, *classes: str) -> bool:
    if (pandas := sys.modules.get("pandas")) is not None:
        for name in classes:
            if isinstance(data, getattr(pandas, name)):
                return True
    return False


def from_arrow(data: Any) -> ArrowColumn | None:
    if hasattr(data, "__arrow_c_stream__"):
        return ArrowColumn.from_stream(data.__arrow_c_stream__())
    if hasattr(data, "__arrow_c_array__"):
        return ArrowColumn.from_array(*data.__arrow_c_array__())
    return None


def unwrap(data: Any) -> Any:
    """The form of a one-dimensional container; no cell is copied if that can be avoided."""
    if isinstance(data, np.ndarray):
        if data.ndim != 1:
            raise InputError(f"expected a column of values, not an array of shape {data.shape}")
        return data
    if isinstance(data, _READY):
        return data
    if (dtype := getattr(data, "dtype", None)) is not None:
        if is_pandas(data, "Series", "Index"):
            return (
                unwrap(data.to_numpy()) if isinstance(dtype, np.dtype) else _extension(data.array)
            )
        if hasattr(dtype, "na_value"):
            return _extension(data)
        if str(dtype) == "Object":  # polars exports these as raw pointers
            return data.to_list()
    if not is_pandas(data, "DataFrame") and (column := from_arrow(data)) is not None:
        return column
    if hasattr(data, "__array__"):
        return unwrap(np.asarray(data))
    if isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping | Set):
        return list(data)
    raise InputError(f"expected a column of values, such as a list, not {type(data).__name__}")


def _extension(array: Any) -> Any:
    if hasattr(array, "codes"):
        return Categorical(array)
    if getattr(array.dtype, "storage", None) == "pyarrow":
        return from_arrow(array.__arrow_array__())
    if getattr(array.dtype, "tz", None) is not None:
        return array.tz_convert(None).to_numpy()
    numpy_dtype = getattr(array.dtype, "numpy_dtype", None)
    if numpy_dtype is not None and numpy_dtype.kind in "biuf":
        if not np.count_nonzero(gaps := array.isna()):
            return array.to_numpy(numpy_dtype)
        return np.ma.MaskedArray(array.to_numpy(numpy_dtype, na_value=0), gaps)
    return np.asarray(array, dtype=object)


def as_numeric(column: Any) -> Numbers | None:
    """An unwrapped column's numbers, if it holds only those and gaps."""
    return _core.encode.numbers_of(plain_objects(column), pandas_null())


def array_numbers(array: NDArray[Any]) -> Numbers:
    numbers = _core.encode.numbers_of(array, None)
    assert numbers is not None
    return numbers


def plain_objects(column: Any) -> Any:
    """The column, with an array of objects or of variable-width text in a form the core walks."""
    if not isinstance(column, np.ndarray) or column.dtype.kind not in "OT":
        return column
    cells, mask = np.ascontiguousarray(column, dtype=object), mask_of(column)
    return cells if mask is None else np.where(mask, np.array(None), cells)


def mask_of(array: NDArray[Any]) -> NDArray[np.bool_] | None:
    mask = getattr(array, "mask", None)
    return mask if isinstance(mask, np.ndarray) and mask.ndim else None
