"""One-dimensional containers -> the forms that the encoders read.

Those are a numpy array (perhaps masked), an Arrow column, a list or tuple, and a Categorical.
No frame library is imported: each is recognised by what its objects offer.
"""

import sys
from collections.abc import Iterable, Mapping, Set
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.hugging_face import dataset_column, is_dataset_column
from coincide._columns.values import pandas_null
from coincide._core.encode import ArrowColumn, Numbers
from coincide._errors import InputError


class Categorical:
    """As in pandas, -1 among the positions is a missing cell."""

    def __init__(self, positions: NDArray[Any], categories: Any, ordered: bool) -> None:
        self.positions, self.categories, self.ordered = positions, categories, ordered

    def __len__(self) -> int:
        return len(self.positions)


_READY = (list, tuple, ArrowColumn, Categorical, Numbers)
# The polars release from which each type reaches Arrow intact. Earlier ones raise or abort the
# process, drop an Enum's order, or misplace the rows of a sliced Array.
_EXPORTED_SINCE = {
    (1, 33): ("Categorical", "Date", "Datetime", "Duration", "Time", "Decimal", "List"),
    (1, 41): ("Enum",),
    (1, 43): ("Array",),
}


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
        if hasattr(data, "to_physical"):
            return _polars(data, dtype)
    if not is_pandas(data, "DataFrame") and (column := from_arrow(data)) is not None:
        return column
    if is_dataset_column(data):
        return unwrap(dataset_column(data.source, data.column_name))
    if hasattr(data, "__array__"):
        return unwrap(np.asarray(data))
    if isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping | Set):
        return list(data)
    raise InputError(f"expected a column of values, such as a list, not {type(data).__name__}")


def _extension(array: Any) -> Any:
    if hasattr(array, "codes"):
        return Categorical(array.codes, array.categories, array.ordered)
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


@cache
def polars_misexports() -> frozenset[type]:
    polars = sys.modules["polars"]
    release = tuple(map(int, polars.__version__.split(".")[:2]))
    kinds = [kind for since, names in _EXPORTED_SINCE.items() if release < since for kind in names]
    return frozenset(getattr(polars, kind) for kind in ("Object", *kinds))  # that, as raw pointers


def _polars(series: Any, dtype: Any) -> Any:
    kind = dtype.base_type().__name__
    held = dtype.inner if kind == "List" else dtype
    if held.base_type() not in polars_misexports() and (column := from_arrow(series)) is not None:
        return column
    if kind == "Enum":
        positions = series.to_physical().cast(int).fill_null(-1).to_numpy()
        return Categorical(positions, dtype.categories, ordered=True)
    if kind == "Categorical":
        return unwrap(series.cast(str))
    if dtype.is_temporal():
        unit = getattr(dtype, "time_unit", "D" if kind == "Date" else "ns")
        ticks = series.to_physical().cast(int).fill_null(-(2**63)).to_numpy()  # NaT
        return ticks.view(f"{'M' if kind.startswith('Date') else 'm'}8[{unit}]")
    if dtype.is_integer() or dtype.is_float():  # with nulls, numpy would get rounded floats
        return np.ma.MaskedArray(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    return series.to_list()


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
