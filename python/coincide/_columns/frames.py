"""Named columns out of pandas, polars, Arrow, DuckDB and Hugging Face tables, and dicts."""

import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import Column, encode
from coincide._columns.containers import as_numeric, from_arrow, is_pandas, polars_misexports
from coincide._columns.hugging_face import dataset_column, is_dataset, visible_names
from coincide._errors import InputError, listing

_ITEM_NAMES, _RATER_NAMES = (
    {name + suffix for name in names for suffix in ("", "_id", "id")}
    for names in (("item", "task", "unit", "subject"), ("rater", "worker", "annotator", "coder"))
)
_ID_NAMES = {"", "id", "index", "unnamed: 0", "__index_level_0__"} | _ITEM_NAMES | _RATER_NAMES
_FEW_ROWS = 10_000
_FEW_COLUMNS = 100  # past these, taking columns one by one is slower than all at once
_SHORT_COLUMN = 250  # cells, whose copy is smaller than the column's description in Arrow


def is_frame(data: object) -> bool:
    return not isinstance(data, (np.ndarray, list, tuple)) and (
        hasattr(data, "__arrow_c_stream__")
        or isinstance(data, Mapping)
        or hasattr(data, "columns")
        or is_dataset(data)
    )


def has_row_ids(data: Any) -> bool:
    """Whether a frame's index names its rows. Unnamed integers only number them."""
    if not is_pandas(data, "DataFrame"):
        return False
    return data.index.name is not None or data.index.dtype.kind not in "iu"


def named_columns(data: Any, wanted: Iterable[Hashable] | None = None) -> tuple[list[Any], Any]:
    """The names and containers of the wanted columns, or all. A query or stream is read once."""
    try:
        names = None if wanted is None else list(dict.fromkeys(wanted))
    except TypeError:
        raise InputError(
            "only item= takes a list of columns; for another keyword, join them into one column"
        ) from None
    if hasattr(data, "flat_columns"):  # a Table, whose compound ids can stay whole
        data = {name: data[name] for name in data}
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if is_pandas(data, "DataFrame"):
        present = data.columns.tolist()
        places = range(len(present)) if names is None else find_names(present, names)
        return names or present, [pandas_column(data, place) for place in places]
    if is_dataset(data):
        find_names(present := visible_names(data), names or [])
        return names or present, [dataset_column(data, name) for name in names or present]
    if isinstance(data, Mapping):
        if names is not None:
            find_names(list(data), names)
        columns = list(data.values()) if names is None else [data[name] for name in names]
        refuse_misaligned(columns)
        return names or list(data), columns
    if not hasattr(data, "get_column") and hasattr(data, "collect_schema"):  # a polars query
        find_names(data.collect_schema().names(), names or [])
        data = (data if names is None else data.select(names)).collect()
    if hasattr(data, "get_column") and (names is not None or not _exports_whole(data)):
        find_names(data.columns, names or [])
        return names or data.columns, list(map(data.get_column, names or data.columns))
    if names is not None and hasattr(data, "sql_query"):  # DuckDB: leave other columns unread
        find_names(data.columns, names)
        data = data.project(", ".join('"' + str(name).replace('"', '""') + '"' for name in names))

    table = from_arrow(data)
    if table is None or table.format != "+s":
        raise InputError(
            "expected a pandas, polars, pyarrow or DuckDB table, a Hugging Face Dataset, or a dict "
            f"of columns, not {type(data).__name__}"
        )
    present, fields = table.fields()
    if names is None:
        return present, fields
    return names, [fields[place] for place in find_names(present, names)]


def pandas_column(frame: Any, place: int) -> Any:
    """Making a Series of a short column takes longer than all the rest."""
    if not hasattr(frame, "_get_column_array"):  # private, so a later pandas may lack it
        return frame.iloc[:, place]
    array = frame._get_column_array(place)  # noqa: SLF001
    return np.asarray(array) if isinstance(array.dtype, np.dtype) else array


def _exports_whole(frame: Any) -> bool:
    """polars exports a frame faster than its columns, but may copy it, and not every type."""
    return (
        _is_polars(frame)
        and frame.height <= _FEW_ROWS
        and hasattr(frame, "__arrow_c_stream__")
        and polars_misexports().isdisjoint([dtype.base_type() for dtype in frame.dtypes])
    )


def _is_polars(data: object) -> bool:
    return isinstance(data, getattr(sys.modules.get("polars"), "DataFrame", ()))


def as_one_array(frame: Any) -> NDArray[Any] | None:
    """The cells of a frame with many columns of one type, if an array holds them unchanged."""
    array: NDArray[Any] | None = None
    if is_pandas(frame, "DataFrame") and len(frame.columns) > _FEW_COLUMNS:
        dtypes = set(frame.dtypes)
        if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
            array = frame.to_numpy()
    elif _is_polars(frame) and frame.width > _FEW_COLUMNS and frame.height <= _SHORT_COLUMN:
        polars, dtypes = sys.modules["polars"], set(map(type, frame.dtypes))
        if dtypes in ({polars.Int64}, {polars.Float64}):
            array = frame.to_numpy()
            if polars.Int64 in dtypes and array.dtype.kind == "f":  # made so by nulls; it can round
                return None
    return array


def find_names(present: list[Any], wanted: Iterable[Hashable]) -> list[int]:
    """The place of each wanted column."""
    place_of = {name: place for place, name in enumerate(present)}
    counts = None if len(place_of) == len(present) else Counter(present)
    places = []
    for name in wanted:
        if name not in place_of:
            raise InputError(f"there is no column {name!r}; the columns are {listing(present, 30)}")
        if counts and counts[name] > 1:
            raise InputError(f"{counts[name]} columns are named {name!r}; rename all but one")
        places.append(place_of[name])
    return places


def read_columns(data: Any, names: Iterable[Any]) -> dict[Any, Column]:
    return encode_columns(*named_columns(data, names))


def encode_columns(names: list[Any], containers: list[Any]) -> dict[Any, Column]:
    """Empties the containers as it goes, so that each column's source can be freed."""
    columns, lengths = {}, {}
    for name in names:
        columns[name] = column = encode(containers.pop(0))
        lengths[name] = len(column.codes)
    check_lengths(lengths)
    return columns


def check_lengths(lengths: Mapping[Any, int]) -> None:
    if len(set(lengths.values())) > 1:
        one_each = {length: name for name, length in reversed(list(lengths.items()))}
        sizes = ", ".join(f"{name!r} has {n:,}" for n, name in list(one_each.items())[:4])
        raise InputError(f"unequal lengths: {sizes}; pad with None where a label is missing")


def refuse_misaligned(lines: Iterable[Any]) -> None:
    """Columns are paired by position, which is wrong for Series whose indexes say otherwise."""
    indexes = [line.index for line in lines if is_pandas(line, "Series")]
    for other in indexes[1:]:
        first = indexes[0]
        if len(first) == len(other) and not first.equals(other) and first.isin(other).any():
            raise InputError(
                "two Series have index entries in common, but in different orders or places; align "
                "them in one DataFrame, or pass .to_numpy() of each to pair them by position"
            )


def refuse_long_frame(names: Iterable[Any]) -> None:
    keys = {name.lower() for name in names if isinstance(name, str)}
    if keys & _ITEM_NAMES and keys & _RATER_NAMES:
        raise InputError(
            f"the columns {listing(sorted(keys & (_ITEM_NAMES | _RATER_NAMES)))} suggest one row a "
            "label, not a grid; use from_long, or rename them"
        )


def refuse_id_column(names: Sequence[Any], lines: list[Any]) -> None:
    """Ids that show by their name, or as the first column's texts, even in a few rows.

    If a column has to be encoded, the result takes its place in `lines`.
    """
    for place, name in enumerate(names if len(lines) > 1 else ()):
        is_named = isinstance(name, str) and name.lower() in _ID_NAMES
        if not (is_named or (place == 0 and as_numeric(lines[0]) is None)):
            continue
        column = lines[place] = encode(lines[place])
        if (2 if is_named else 5) < len(column) == column.n_values:
            text = column.values.dtype == object
            if is_named or (text and set(column.values).isdisjoint(encode(lines[1]).values)):
                raise InputError(
                    f"column {name!r} looks like ids, not ratings; drop it or make it the index "
                    "(if it does hold ratings, rename it or move it from the first place)"
                )
