"""Arrays -> Arrow columns, without any Arrow library."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import MISSING, encode
from coincide._columns.values import object_array, sort_key
from coincide._core.encode import ArrowNode

_NUMBERS = dict(
    zip(
        ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"),
        "cCsSiIlLefg",
        strict=True,
    )
)


def to_stream(columns: Mapping[str, NDArray[Any]], n_rows: int) -> object:
    fields = [_node(name, cells) for name, cells in columns.items()]
    return ArrowNode("", "+s", n_rows, 0, [None], fields).to_stream()


def of_one_type(cells: NDArray[Any]) -> NDArray[Any]:
    """Objects of several types, such as labels that are numbers and words, as text."""
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) < 2 or kinds <= {int, float}:
        return cells
    return object_array(
        [
            x if x is None else str(sorted(x, key=sort_key) if isinstance(x, frozenset) else x)
            for x in cells
        ]
    )


def _node(name: str, cells: NDArray[Any]) -> ArrowNode:
    """NaN, NaT and None are null."""
    if cells.dtype.kind in "biufmM":
        return _fixed_width(name, cells, cells == cells)
    column = encode(of_one_type(cells.astype(object)))
    valid, values = column.codes != MISSING, column.values
    codes = np.minimum(column.codes, len(values))  # a null reads one more value
    if values.dtype != object and len(values):
        return _fixed_width(name, np.append(values, values[:1])[codes], valid)
    kind, children, data = "U", [], []
    if any(isinstance(value, frozenset) for value in values[:1]):
        kind, pieces = "+L", [sorted(value, key=sort_key) for value in values]
    elif any(isinstance(value, bytes) for value in values[:1]):
        kind, pieces = "Z", values.tolist()
    else:
        pieces = [str(value).encode(errors="backslashreplace") for value in values]  # type: ignore[misc]
    by_row = object_array([*pieces, b""])[codes]
    offsets = np.append(0, np.array([*map(len, pieces), 0], np.int64)[codes].cumsum())
    if kind == "+L":
        children = [_node("item", object_array([member for row in by_row for member in row]))]
    else:
        data = [np.frombuffer(b"".join(by_row), np.uint8)]
    return _with_nulls(name, kind, valid, [offsets, *data], children)


def _fixed_width(name: str, cells: NDArray[Any], valid: NDArray[np.bool_]) -> ArrowNode:
    if cells.dtype.kind == "b":
        return _with_nulls(name, "b", valid, [np.packbits(cells, bitorder="little")], [])
    if cells.dtype.kind in "mM":
        unit = "ns" if np.datetime_data(cells.dtype)[0] == "ns" else "us"
        kind = f"ts{unit[0]}:" if cells.dtype.kind == "M" else f"tD{unit[0]}"
        return _with_nulls(name, kind, valid, [cells.astype(f"{cells.dtype.kind}8[{unit}]")], [])
    native = f"{cells.dtype.kind}{min(cells.itemsize, 8)}"
    return _with_nulls(name, _NUMBERS[native], valid, [cells.astype(native, copy=False)], [])


def _with_nulls(
    name: str,
    kind: str,
    valid: NDArray[np.bool_],
    buffers: list[NDArray[Any]],
    children: list[ArrowNode],
) -> ArrowNode:
    n_nulls = len(valid) - int(np.count_nonzero(valid))
    bitmap = np.packbits(valid, bitorder="little") if n_nulls else None
    raw = [np.ascontiguousarray(buffer).view(np.uint8) for buffer in buffers]
    return ArrowNode(name, kind, len(valid), n_nulls, [bitmap, *raw], children)
