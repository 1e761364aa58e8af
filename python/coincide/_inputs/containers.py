"""One-dimensional containers -> the forms that the encoders read.

Those are a numpy array (perhaps masked), an Arrow column, a list or tuple, and a Categorical.
No frame library is imported: each is recognised by what its objects offer.
"""

import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._errors import InputError
from coincide._inputs.values import pandas_null


class Categorical:
    """A pandas categorical: -1 among the positions is a missing cell."""

    def __init__(self, array: Any) -> None:
        self.positions: NDArray[Any] = array.codes
        self.categories, self.ordered = array.categories, array.ordered

    def __len__(self) -> int:
        return len(self.positions)


class Numeric(NamedTuple):
    numbers: _core.Numbers
    is_bool: bool


def is_pandas(data: object, *classes: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, tuple(getattr(pandas, c) for c in classes))


def from_arrow(data: Any) -> _core.ArrowColumn | None:
    if hasattr(data, "__arrow_c_stream__"):
        return _core.ArrowColumn.from_stream(data.__arrow_c_stream__())
    if hasattr(data, "__arrow_c_array__"):
        return _core.ArrowColumn.from_array(*data.__arrow_c_array__())
    return None


def unwrap(data: Any) -> Any:
    """The form of a one-dimensional container; no cell is copied if that can be avoided."""
    if isinstance(data, np.ndarray):
        if data.ndim != 1:
            raise InputError(f"expected a column of values, not an array of shape {data.shape}")
        return data
    if isinstance(data, list | tuple | _core.ArrowColumn | Categorical):
        return data
    if is_pandas(data, "Series", "Index"):
        return (
            unwrap(data.to_numpy()) if isinstance(data.dtype, np.dtype) else _extension(data.array)
        )
    if hasattr(getattr(data, "dtype", None), "na_value"):
        return _extension(data)
    if str(getattr(data, "dtype", "")) == "Object":  # polars exports these as raw pointers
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
        return np.ma.MaskedArray(array.to_numpy(numpy_dtype, na_value=0), array.isna())
    return np.asarray(array, dtype=object)


def as_numeric(column: Any) -> Numeric | None:
    """A view of an unwrapped column that holds only numbers and gaps."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return Numeric(array_numbers(column), column.dtype.kind == "b")
    if isinstance(column, _core.ArrowColumn):
        plain = not column.is_dictionary and column.format in tuple("bcsilCSILfg")
        numbers = column.numbers() if plain else None
        return None if numbers is None else Numeric(numbers, column.format == "b")
    if (cells := object_cells(column)) is None:
        return None
    if (found := _core.objects_as_numbers(cells, pandas_null())) is None:
        return None
    return Numeric(_core.Numbers(*found), found[0].itemsize == 1)


def object_cells(column: Any) -> Any:
    """A column of Python objects in a form the core can walk; None for other columns."""
    if isinstance(column, list | tuple):
        return column
    if isinstance(column, np.ndarray) and column.dtype.kind in "OT":
        cells = np.ascontiguousarray(column, dtype=object)
        mask = mask_of(column)
        return cells if mask is None else np.where(mask, np.array(None), cells)
    return None


def mask_of(array: NDArray[Any]) -> NDArray[np.bool_] | None:
    mask = getattr(array, "mask", None)
    return mask if isinstance(mask, np.ndarray) and mask.ndim else None


def array_numbers(array: NDArray[Any]) -> _core.Numbers:
    data, dtype = np.asarray(array), array.dtype
    if dtype.kind == "f" and dtype.itemsize not in (4, 8):
        data = data.astype(np.float64 if dtype.itemsize > 8 else np.float32)
    elif not dtype.isnative:
        data = data.astype(dtype.newbyteorder("="))
    return _core.Numbers(data, mask_of(array))
