"""Every container a user might hand over, built from lists in which None is missing."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

INTEGER_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOAT_TYPES = ["float16", "float32", "float64", "longdouble"]


def _unaligned(array):
    if array.dtype.hasobject:
        return array
    memory = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    memory[...] = array
    return memory


def _read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = {
    "c": np.ascontiguousarray,
    "fortran": np.asfortranarray,
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "spaced rows": lambda array: np.repeat(array, 3, axis=0)[1::3],
    "spaced cells": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": _unaligned,
    "read-only": _read_only,
}
"""The same values, arranged otherwise in memory."""


def masked(values, dtype):
    """A masked array, whose hidden cells hold a label that is in use."""
    cells = np.array(values, dtype=object)
    absent = np.equal(cells, None)
    cells[absent] = cells[~absent][0]
    return np.ma.array(np.array(cells.tolist(), dtype=dtype), mask=absent)


def _sliced(values, arrow_type=None):
    """An offset that is not a whole byte of the validity bitmap."""
    return pa.array([None, *values[:2], *values, None], arrow_type).slice(3, len(values))


def _chunks(values, arrow_type=None):
    whole = pa.array(values, arrow_type)
    return [whole[:5], whole[5:5], whole[5:]]


def _dictionary_chunks(values):
    """Each chunk has a dictionary of its own."""
    return pa.chunked_array([chunk.dictionary_encode() for chunk in _chunks(values)])


def _pandas(dtype):
    return lambda values: pd.Series(values, dtype=dtype, index=range(len(values), 0, -1))


def _polars(dtype):
    return lambda values: pl.Series(values, dtype=dtype)


def _arrow(arrow_type):
    return lambda values: _sliced(values, arrow_type)


ANY_COLUMNS = {
    "list": list,
    "tuple": tuple,
    "list with NaN": lambda values: [np.nan if value is None else value for value in values],
    "list with pandas NA": lambda values: [pd.NA if value is None else value for value in values],
    "numpy object": lambda values: np.array(values, dtype=object),
    "numpy masked": lambda values: masked(values, None),
    "numpy masked object": lambda values: masked(values, object),
    "pandas inferred": _pandas(None),
    "pandas object": _pandas(object),
    "pandas categorical": _pandas("category"),
    "pandas Categorical": pd.Categorical,
    "pandas Index": pd.Index,
    "polars chunked": lambda values: pl.concat(map(pl.Series, _chunks(values)), rechunk=False),
    "polars sliced": lambda values: pl.Series([None, *values])[1:],
    "arrow sliced": _sliced,
    "arrow chunked": lambda values: pa.chunked_array(_chunks(values)),
    "arrow dictionary": lambda values: _sliced(values).dictionary_encode(),
    "arrow dictionary holding null": lambda values: pa.array(values).dictionary_encode("encode"),
    "arrow dictionary chunks": _dictionary_chunks,
}

NUMBER_COLUMNS = {
    **ANY_COLUMNS,
    "list of numpy scalars": lambda values: [v if v is None else np.int16(v) for v in values],
    "list of ints and floats": lambda values: [
        float(value) if k % 2 and value is not None else value for k, value in enumerate(values)
    ],
    **{f"numpy {name}": lambda values, name=name: masked(values, name) for name in INTEGER_TYPES},
    **{f"numpy {name}": lambda values, name=name: np.array(values, name) for name in FLOAT_TYPES},
    **{f"pandas {name}": _pandas(name) for name in ("Int8", "UInt16", "Int64", "Float32")},
    "pandas arrow": _pandas("int32[pyarrow]"),
    "pandas sparse": _pandas("Sparse[float]"),
    **{f"polars {t}": _polars(t) for t in (pl.Int8, pl.UInt32, pl.Int64, pl.Float32, pl.Float64)},
    **{f"arrow {name}": _arrow(name) for name in (*INTEGER_TYPES, *FLOAT_TYPES[:3])},
}

TEXT_COLUMNS = {
    **ANY_COLUMNS,
    "list of numpy scalars": lambda values: [v if v is None else np.str_(v) for v in values],
    "numpy StringDType": lambda values: np.array(values, np.dtypes.StringDType(na_object=None)),
    "numpy big-endian": lambda values: masked(values, ">U60"),
    **{f"pandas string {s}": _pandas(pd.StringDtype(s)) for s in ("python", "pyarrow")},
    "pandas arrow": _pandas(pd.ArrowDtype(pa.string())),
    "polars Categorical": _polars(pl.Categorical),
    **{f"arrow {name}": _arrow(name) for name in ("large_string", "string_view")},
}

BOOL_COLUMNS = {
    **{name: build for name, build in ANY_COLUMNS.items() if "dictionary" not in name},
    "pandas boolean": _pandas("boolean"),
}

TABLES = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas object": lambda columns: pd.DataFrame(columns, dtype=object),
    "pandas categorical": lambda columns: pd.DataFrame(columns, dtype="category"),
    "pandas arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "arrow": lambda columns: pa.table({name: _sliced(c) for name, c in columns.items()}),
    "arrow batch": lambda columns: pa.record_batch(columns),
    "arrow chunked": lambda columns: pa.Table.from_batches(pa.table(columns).to_batches(7)),
    "arrow dictionary": lambda columns: pa.table(
        {name: _dictionary_chunks(column) for name, column in columns.items()}
    ),
}
"""Frames, from a dict of lists."""
