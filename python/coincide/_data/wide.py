"""Items by raters, either way round."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coincide import _core
from coincide._columns.cells import Cells, any_cells, encode_cells, plain_cells
from coincide._columns.columns import Column
from coincide._columns.containers import is_pandas, unwrap
from coincide._columns.frames import (
    as_one_array,
    check_lengths,
    has_row_ids,
    is_frame,
    named_columns,
    refuse_id_column,
    refuse_long_frame,
    refuse_misaligned,
)
from coincide._columns.values import Values, object_array, pandas_null
from coincide._core.data import Dataset
from coincide._core.encode import ArrowFields, Bytes
from coincide._data.contents import Contents, blank_label_notes, refuse_empty
from coincide._data.grids import check_labels, check_last_rater
from coincide._data.scale import resolve
from coincide._errors import InputError, check_choice


def read_wide(data: Any, rows: str, categories: Any, missing: Any) -> Contents:
    check_choice("rows", rows, ("items", "raters"))
    if is_frame(data):
        cells, row_major, row_ids, column_ids = _frame_cells(data, categories is not None)
        numbered = rows != "items" or not has_row_ids(data)
    else:
        pieces, (n_rows, n_columns), row_major = grid_cells(data)
        refuse_empty(n_rows * n_columns)
        cells = encode_cells(pieces, categories is not None, nested=pieces is data)
        row_ids, column_ids, numbered = Values.positions(n_rows), Values.positions(n_columns), True
    if categories is None:
        check_labels(*cells[:2], (row_ids, column_ids), row_major, rows == "items")
        if rows == "items" and is_frame(data):
            check_last_rater(*cells[:2], (row_ids, column_ids), row_major)
    if rows == "items":
        return _build(cells, row_ids, column_ids, row_major, categories, missing, numbered)
    return _build(cells, column_ids, row_ids, not row_major, categories, missing, numbered)


def read_pair(first: Any, second: Any, categories: Any, missing: Any) -> Contents:
    """Two raters' labels for the same items, in the same order."""
    refuse_misaligned((first, second))
    pieces = [_line(first), _line(second)]
    n_items = len(pieces[0])
    if len(pieces[1]) != n_items:
        check_lengths({"a": n_items, "b": len(pieces[1])})
    refuse_empty(n_items)
    cells = encode_cells(pieces, categories is not None)
    return _build(cells, Values.positions(n_items), Values.positions(2), False, categories, missing)


def _line(data: Any) -> Any:
    return data if isinstance(data, Column) else unwrap(data)


def grid_cells(data: Any) -> tuple[Sequence[Any], tuple[int, int], bool]:
    """Columns that hold all the cells end to end, the shape, and whether rows are adjacent.

    Nested lists are their own columns.
    """
    if isinstance(data, (list, tuple)):
        refuse_empty(len(data))
        if _core.encode.is_rectangle(data):
            return data, (len(data), len(data[0])), True
        if len(data) < 100 or not _are_alike_arrays(data):
            refuse_misaligned(data)
            lines = [_line(row) for row in data]
            check_lengths({f"row {i}": len(line) for i, line in enumerate(lines)})
            return lines, (len(lines), len(lines[0])), True
    array = data if type(data) is np.ndarray or np.ma.isMA(data) else np.asarray(data)
    if array.ndim != 2:
        raise InputError(
            f"expected a 2-D array, nested lists or a frame, not {type(data).__name__} of shape "
            f"{array.shape}; for one row a label use from_long"
        )
    shape: Any = array.shape
    if array.size < 10_000 or array.flags.c_contiguous:
        return [array.ravel()], shape, True
    if array.flags.f_contiguous:
        return [array.T.ravel()], shape, False
    return (list(array), shape, True) if shape[0] < shape[1] else (list(array.T), shape, False)


def _are_alike_arrays(rows: Sequence[Any]) -> bool:
    return set(map(type, rows)) == {np.ndarray} and len({(r.dtype, r.shape) for r in rows}) == 1


def _frame_cells(frame: Any, declared: bool) -> tuple[Cells, bool, Values, Values]:
    """The cells, whether rows are adjacent, and the ids of the rows and of the columns."""
    if (array := as_one_array(frame)) is None:
        names, columns = named_columns(frame)
        (cells, n_rows), row_major = _column_cells(names, columns, declared), False
    else:
        refuse_empty(array.size)
        names = frame.columns
        refuse_long_frame(names[:100])
        refuse_id_column(names[:2], list(array.T[:2]))
        pieces, (n_rows, _), row_major = grid_cells(array)
        cells = encode_cells(pieces, declared)
    if is_pandas(frame, "DataFrame"):
        return cells, row_major, _index_values(frame.index), _index_values(frame.columns)
    column_ids = Values(len(names), lambda p: object_array(names)[... if p is None else p])
    return cells, row_major, Values.positions(n_rows), column_ids


def _index_values(index: Any) -> Values:
    return Values(len(index), lambda p: (index if p is None else index[p]).to_numpy())


def _column_cells(names: list[Any], lines: Any, declared: bool) -> tuple[Cells, int]:
    refuse_empty(len(names))
    refuse_long_frame(names)
    if not isinstance(lines, ArrowFields):
        lines = list(map(_line, lines))
        check_lengths(dict(zip(names, map(len, lines), strict=True)))
    refuse_empty(n_rows := len(lines[0]))
    numbers = _core.encode.joined_numbers(lines, pandas_null())
    cells = plain_cells(lines, numbers)
    if cells is None or len(cells[1]) >= n_rows:  # with fewer values, no column is all different
        lines = list(lines)
        refuse_id_column(names, lines)
    return cells or any_cells(lines, numbers, declared), n_rows


def _build(
    cells: Cells,
    items: Values,
    raters: Values,
    item_major: bool,
    categories: Any,
    missing: Any,
    numbered: bool = True,
) -> Contents:
    codes, values, ordered, sorted_text = cells
    scale, code_map = resolve(values, ordered, categories, missing, sorted_text)
    size = len(scale.values)
    shape = size, items.size, raters.size, item_major
    if isinstance(codes, Bytes):
        data = Dataset.from_bytes(codes, code_map, *shape)
    else:
        data = Dataset.from_cells(
            codes if code_map is None else _core.encode.remap(codes, code_map), *shape
        )
    refuse_empty(data.has_labels if scale.declared else size)
    return Contents(data, scale, items, raters, blank_label_notes(scale), numbered=numbered)
