"""Named columns out of pandas, polars, Arrow and DuckDB tables and dicts."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from coincide._errors import InputError, listing
from coincide._inputs.columns import Column, encode
from coincide._inputs.containers import as_numeric, from_arrow, is_pandas

_ITEM_NAMES, _RATER_NAMES = (
    {name + suffix for name in names for suffix in ("", "_id", "id")}
    for names in (("item", "task", "unit", "subject"), ("rater", "worker", "annotator", "coder"))
)
_ID_NAMES = {"", "id", "index", "unnamed: 0"} | _ITEM_NAMES | _RATER_NAMES


def is_frame(data: object) -> bool:
    return isinstance(data, Mapping) or (
        not isinstance(data, np.ndarray | list | tuple)
        and any(hasattr(data, name) for name in ("columns", "__arrow_c_stream__"))
    )


def has_row_ids(data: Any) -> bool:
    """Whether a frame's index names its rows. Unnamed integers only number them."""
    if not is_pandas(data, "DataFrame"):
        return False
    return any(name is not None for name in data.index.names) or data.index.dtype.kind not in "iu"


def named_columns(data: Any, wanted: Iterable[Hashable] | None = None) -> list[tuple[Any, Any]]:
    """The wanted columns, or all, as (name, container). A query or stream is read once."""
    try:
        names = None if wanted is None else list(dict.fromkeys(wanted))
    except TypeError:
        raise InputError(
            "only item= takes a list of columns; for another keyword, join them into one column"
        ) from None
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # a polars query
        check_names(data.collect_schema().names(), names)
        data = (data if names is None else data.select(names)).collect()

    if isinstance(data, Mapping) or is_pandas(data, "DataFrame"):
        check_names(list(data.keys()), names)
        found = list(data.items()) if names is None else [(name, data[name]) for name in names]
        if isinstance(data, Mapping):
            refuse_misaligned(column for _, column in found)
        return found
    if hasattr(data, "get_column"):  # polars: whole frames can hold types that do not export
        check_names(data.columns, names)
        return [(name, data.get_column(name)) for name in names or data.columns]
    if names is not None and hasattr(data, "sql_query"):  # DuckDB: leave other columns unread
        check_names(data.columns, names)
        data = data.project(", ".join('"' + str(name).replace('"', '""') + '"' for name in names))

    table = from_arrow(data)
    if table is None or table.format != "+s":
        raise InputError(
            "expected a pandas, polars, pyarrow or DuckDB table, or a dict of columns, not "
            f"{type(data).__name__}"
        )
    fields = [(field.name, field) for field in table.fields()]
    check_names([name for name, _ in fields], names)
    return fields if names is None else [(name, dict(fields)[str(name)]) for name in names]


def check_names(present: list[Any], wanted: list[Hashable] | None) -> None:
    counts = Counter(present)
    for name in wanted or ():
        if counts[name] == 0:
            raise InputError(f"there is no column {name!r}; the columns are {listing(present, 30)}")
        if counts[name] > 1:
            raise InputError(f"{counts[name]} columns are named {name!r}; rename all but one")


def read_columns(data: Any, names: Iterable[Any]) -> dict[Any, Column]:
    return encode_columns(named_columns(data, names))


def encode_columns(pending: list[tuple[Any, Any]]) -> dict[Any, Column]:
    """Empties the list as it goes, so that each column's source can be freed."""
    columns = {}
    while pending:
        name, container = pending.pop(0)
        columns[name] = encode(container)
    check_lengths({name: len(column) for name, column in columns.items()})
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


def refuse_id_column(name: object, lines: Sequence[Any]) -> None:
    """A first column of ids would pass for one more rater or category, and still give a number."""
    named_like_ids = isinstance(name, str) and name.lower() in _ID_NAMES
    if len(lines) < 2 or not (named_like_ids or as_numeric(lines[0]) is None):
        return
    column = encode(lines[0])
    if (2 if named_like_ids else 5) < len(column) == column.n_values:
        text = column.values.dtype == object
        if named_like_ids or (text and set(column.values).isdisjoint(encode(lines[1]).values)):
            raise InputError(
                f"column {name!r} looks like ids, not ratings; drop it or make it the index "
                "(if it does hold ratings, move it from the first place)"
            )
