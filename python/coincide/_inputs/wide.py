"""Items by raters, either way round."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._errors import InputError, check_choice
from coincide._inputs.categories import resolve
from coincide._inputs.columns import Column, concatenate, encode, merge_dictionaries
from coincide._inputs.containers import as_numeric, is_pandas, unwrap
from coincide._inputs.contents import Contents, blank_label_notes, refuse_empty
from coincide._inputs.frames import (
    check_lengths,
    has_row_ids,
    is_frame,
    named_columns,
    refuse_id_column,
    refuse_long_frame,
    refuse_misaligned,
)
from coincide._inputs.values import Values, object_array

_BYTE_VALUES = 255
_SLAB = 1 << 20  # cells encoded at a time on the way to bytes


def read_wide(data: Any, rows: str, categories: Any, missing: Any) -> Contents:
    check_choice("rows", rows, ("items", "raters"))
    row_ids = column_ids = None
    if is_frame(data):
        pieces, shape, row_major, row_ids, column_ids = _frame_cells(data)
    else:
        pieces, shape, row_major = grid_cells(data)
    ids = row_ids or Values.positions(shape[0]), column_ids or Values.positions(shape[1])
    if rows == "items":
        contents = _build(pieces, ids[0], ids[1], row_major, categories, missing)
        return contents._replace(numbered=False) if has_row_ids(data) else contents
    return _build(pieces, ids[1], ids[0], not row_major, categories, missing)


def read_pair(first: Any, second: Any, categories: Any, missing: Any) -> Contents:
    """Two raters' labels for the same items, in the same order."""
    refuse_misaligned((first, second))
    pieces = [_line(first), _line(second)]
    n_items = len(pieces[0])
    if len(pieces[1]) != n_items:
        check_lengths({"a": n_items, "b": len(pieces[1])})
    return _build(
        pieces, Values.positions(n_items), Values.positions(2), False, categories, missing
    )


def _line(data: Any) -> Any:
    return data if isinstance(data, Column) else unwrap(data)


def grid_cells(data: Any) -> tuple[list[Any], tuple[int, int], bool]:
    """Columns that hold all the cells end to end, the shape, and whether rows are adjacent."""
    if isinstance(data, list | tuple):
        refuse_empty(len(data))
        if (cells := _core.flatten(data)) is not None:
            return [cells], (len(data), len(data[0])), True
        if len(data) < 100 or not _are_alike_arrays(data):
            refuse_misaligned(data)
            lines = [_line(row) for row in data]
            check_lengths({f"row {i}": len(line) for i, line in enumerate(lines)})
            return lines, (len(lines), len(lines[0])), True
    array = data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
    if array.ndim != 2:
        raise InputError(
            f"expected a 2-D array, nested lists or a frame, not {type(data).__name__} of shape "
            f"{array.shape}; for one row a label use from_long"
        )
    shape = array.shape[0], array.shape[1]
    if array.flags.c_contiguous or array.size < 10_000:
        return [array.ravel()], shape, True
    if array.flags.f_contiguous:
        return [array.T.ravel()], shape, False
    return (list(array), shape, True) if shape[0] < shape[1] else (list(array.T), shape, False)


def _are_alike_arrays(rows: Sequence[Any]) -> bool:
    return set(map(type, rows)) == {np.ndarray} and len({(r.dtype, r.shape) for r in rows}) == 1


def _frame_cells(frame: Any) -> tuple[list[Any], tuple[int, int], bool, Values | None, Values]:
    row_ids = None
    if is_pandas(frame, "DataFrame"):
        refuse_empty(frame.size)
        index, names = frame.index, frame.columns
        refuse_long_frame(names[:100])
        row_ids = Values(len(index), lambda p: (index if p is None else index[p]).to_numpy())
        if frame.size < 100_000 or len(names) > 100:  # taking columns one by one would be slower
            dtypes = set(frame.dtypes)
            if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
                array = frame.to_numpy()
                refuse_id_column(names[0], list(array.T[:2]))
                return *grid_cells(array), row_ids, Values.of(names.to_numpy())
    columns = named_columns(frame)
    refuse_empty(len(columns))
    refuse_long_frame(name for name, _ in columns)
    lines = [_line(container) for _, container in columns]
    check_lengths({name: len(line) for (name, _), line in zip(columns, lines, strict=True)})
    refuse_id_column(columns[0][0], lines)
    column_ids = Values.of(object_array([name for name, _ in columns]))
    return lines, (len(lines[0]), len(lines)), False, row_ids, column_ids


def _build(
    pieces: list[Any],
    items: Values,
    raters: Values,
    item_major: bool,
    categories: Any,
    missing: Any,
) -> Contents:
    refuse_empty(items.size * raters.size)
    cells, values, ordered = _small_numbers(pieces) or _any_labels(pieces, categories is not None)
    scale, code_map = resolve(values, ordered, categories, missing)
    shape = scale.size, items.size, raters.size, item_major
    if isinstance(cells, _core.Bytes):
        data = _core.Dataset.from_bytes(cells, code_map, *shape)
    else:
        data = _core.Dataset.from_cells(
            cells if code_map is None else _core.remap(cells, code_map), *shape
        )
    refuse_empty(data.totals()[1] if scale.declared else scale.size)
    return Contents(data, scale, items, raters, blank_label_notes(scale), numbered=True)


def _small_numbers(pieces: list[Any]) -> tuple[_core.Bytes, NDArray[Any], bool] | None:
    numbers, all_bool = [], True
    for piece in pieces:
        if (numeric := as_numeric(piece)) is None:
            return None
        numbers.append(numeric.numbers)
        all_bool &= numeric.is_bool
    if (cells := _core.Bytes.encode(numbers)) is None:
        return None
    return cells, cells.numbers().astype(bool) if all_bool else cells.numbers(), False


def _any_labels(
    pieces: list[Any], declared: bool
) -> tuple[_core.Bytes | NDArray[np.uint32], NDArray[Any], bool]:
    ordered = False

    def encoded(piece: Any) -> Column:
        nonlocal ordered
        column = encode(piece)
        ordered |= column.ordered
        return column.in_use() if declared else column

    narrowed, dictionaries = [], []
    for slab in _slabs(pieces):
        column = encoded(slab)
        if column.n_values > _BYTE_VALUES:
            break
        narrowed.append(_core.Bytes.from_codes(column.codes))
        dictionaries.append(Column(np.empty(0, np.uint32), column.dictionary, column.ordered))
    else:
        column, maps = merge_dictionaries(dictionaries)
        if column.n_values <= _BYTE_VALUES:
            return _core.Bytes.join(narrowed, maps), column.values, ordered
    if len(pieces) > 1 or slab is not pieces[0]:
        column = concatenate([encoded(piece) for piece in pieces])
    return column.codes, column.values, ordered


def _slabs(pieces: list[Any]) -> Iterator[Any]:
    for piece in pieces:
        if isinstance(piece, np.ndarray) and len(piece) > _SLAB:
            yield from (piece[start : start + _SLAB] for start in range(0, len(piece), _SLAB))
        else:
            yield piece
