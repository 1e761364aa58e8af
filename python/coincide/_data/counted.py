"""Counts by item and category, and contingency tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import Codes, Column, concatenate, encode
from coincide._columns.containers import array_numbers, is_pandas, plain_objects, unwrap
from coincide._columns.frames import (
    check_lengths,
    has_row_ids,
    is_frame,
    named_columns,
    refuse_id_column,
)
from coincide._columns.values import Values, pandas_null, to_list
from coincide._core.data import Dataset
from coincide._data.contents import Contents, refuse_empty
from coincide._data.grids import check_counts
from coincide._data.scale import LabelScale, declare, resolve
from coincide._data.wide import grid_cells
from coincide._errors import InputError, listing

_MAX_TABLE_SIDE = 10_000


def read_counts(counts: Any, categories: Any) -> Contents:
    matrix, names = _matrix(counts)
    _check(counts, matrix, names, categories, False)
    scale, (codes,) = _scale([names], matrix.shape[1], categories)
    if codes is not None:
        matrix = _place_columns(matrix, codes, scale.size)
    data = Dataset.from_counts(array_numbers(matrix.ravel()), scale.size)
    refuse_empty(data.totals()[1])
    pandas = is_pandas(counts, "DataFrame")
    items = Values.of(counts.index.to_numpy()) if pandas else Values.positions(len(matrix))
    return Contents(data, scale, items, None, numbered=not has_row_ids(counts))


def read_table(table: Any, categories: Any) -> Contents:
    matrix, names = _matrix(table)
    _check(table, matrix, names, categories, True)
    row_names = names
    if is_pandas(table, "DataFrame") and not _rows_are_unlabelled(table):
        row_names = encode(table.index)
    elif matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"a contingency table must be square, not {matrix.shape[0]} x {matrix.shape[1]}; add "
            "the missing rows or columns, or pass a pandas frame labelled on both axes"
        )
    scale, (rows, columns) = _scale([row_names, names], len(matrix), categories)
    if scale.size > _MAX_TABLE_SIDE:
        raise InputError("a contingency table is limited to 10,000 categories; pass the labels")
    if rows is not None and columns is not None:
        matrix = _place_columns(_place_columns(matrix, columns, scale.size).T, rows, scale.size).T
    data = Dataset.from_table(array_numbers(matrix.ravel()), scale.size)
    refuse_empty(data.totals()[1])
    return Contents(data, scale, None, Values.positions(2), tabulated=True)


def _rows_are_unlabelled(frame: Any) -> bool:
    """pandas numbers the rows by itself; those numbers are labels only if the columns use them."""
    index = frame.index
    numbered = is_pandas(index, "RangeIndex") and index.name is None and index.start == 0
    return numbered and set(frame.columns) != set(index)


def _matrix(data: Any) -> tuple[NDArray[Any], Column | None]:
    """The cells as numbers, and the columns' labels if it is a frame."""
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf":
        refuse_empty(data.size)
        return data if isinstance(data, np.ma.MaskedArray) else np.asarray(data), None
    names = None
    pieces: Sequence[Any]
    if is_frame(data):
        labels, columns = named_columns(data)
        refuse_empty(len(columns))
        pieces = list(map(unwrap, columns))
        refuse_id_column(labels, list(pieces))
        names = encode(data.columns if is_pandas(data, "DataFrame") else labels)
        shape, row_major = (len(pieces[0]), len(pieces)), False
    else:
        pieces, shape, row_major = grid_cells(data)
    numbers = _core.encode.joined_numbers(
        data if pieces is data else list(map(plain_objects, pieces)), pandas_null()
    )
    if numbers is None:
        raise InputError("counts must be numbers; for raw labels use from_wide or from_long")
    if names is not None:
        check_lengths(dict(zip(labels, map(len, pieces), strict=True)))
    refuse_empty(shape[0] * shape[1])
    return numbers.to_floats().reshape(shape, order="C" if row_major else "F"), names


def _scale(
    axes: list[Column | None], size: int, categories: Any
) -> tuple[LabelScale, list[Codes | None]]:
    """The categories, and for each labelled axis the code of each of its positions."""
    labelled = [axis for axis in axes if axis is not None]
    declared = None if categories is None else declare(categories)
    if not labelled:
        if declared is not None and declared.size != size:
            raise InputError(
                f"categories lists {declared.size} labels for {size} columns of counts"
            )
        return declared or LabelScale(np.arange(1, size + 1)), [None] * len(axes)

    # A header read from a file is text even where the index or the categories are numbers.
    known = [axis.values for axis in labelled] + ([] if declared is None else [declared.values])
    spelt = {str(n): n for values in known if values.dtype.kind in "biuf" for n in values.tolist()}
    for i, axis in enumerate(labelled):
        if axis.values.dtype == object and not spelt.keys().isdisjoint(axis.values):
            labelled[i] = axis.recode(spelt.get(name, name) for name in axis.values)
        if axis.has_missing or len(np.unique(labelled[i].codes)) < len(axis):
            raise InputError("a row or column label is missing or repeated; give each its own")
    joint = concatenate(labelled)
    if len(labelled) == 2 and 2 < joint.n_values == len(joint):
        raise InputError(
            f"the rows ({listing(to_list(labelled[0].values))}) and the columns "
            f"({listing(to_list(labelled[1].values))}) share no label; label both axes alike, or "
            "pass table.to_numpy() if they are in the same order"
        )
    scale, code_map = resolve(joint.values, joint.ordered, categories, None)
    codes = joint.codes if code_map is None else _core.encode.remap(joint.codes, code_map)
    return scale, list(np.split(codes, np.cumsum([len(axis) for axis in labelled])[:-1]))


def _place_columns(matrix: NDArray[Any], codes: Codes, width: int) -> NDArray[Any]:
    placed = np.zeros((len(matrix), width))
    placed[:, codes] = matrix
    return placed


def _check(
    data: Any, matrix: NDArray[Any], names: Column | None, categories: Any, is_table: bool
) -> None:
    if categories is None:
        rows = (
            Values(len(matrix), lambda p: data.index.to_numpy()[p])
            if is_pandas(data, "DataFrame")
            else Values.positions(len(matrix))
        )
        columns = (
            Values.positions(matrix.shape[1])
            if names is None
            else names.dictionary.select(names.codes)
        )
        check_counts(matrix, (rows, columns), is_table)
