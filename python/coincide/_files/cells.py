"""Work on an encoded column through its distinct values, never row by row."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Column, by_row, encode
from coincide._files.numbers import tidy


def rows_where(column: Column, test: Callable[[Any], bool]) -> NDArray[np.bool_]:
    """The rows whose value passes a test; an empty cell is tested as None."""
    return by_row(column, [test(value) for value in column.values.tolist()], test(None))


def is_missing(column: Column) -> NDArray[np.bool_]:
    return np.equal(column.codes, MISSING)


def value_counts(column: Column) -> NDArray[Any]:
    return _core.encode.count_codes(column.codes, column.n_values)


def constant(value: object, n_rows: int) -> Column:
    return encode([value]).take(np.zeros(n_rows, dtype=np.intp))


def stripped(column: Column) -> Column:
    """Ids without spaces around them; an id of nothing but spaces is missing."""
    if (strings := column.dictionary.strings) is not None:  # spares decoding millions of ids
        edges = np.flatnonzero(strings.edge_bytes())
        if ((edges > ord(" ")) & (edges < 0x80)).all():
            return column
    return _with_ids(column, lambda text: text.strip().strip("\ufeff\u200b"))


def tidied(column: Column) -> Column:
    """Names that people type, with the spaces and accents inside them made regular too."""
    return _with_ids(column, tidy)


def _with_ids(column: Column, change: Callable[[str], str]) -> Column:
    if not column.n_values or not isinstance(column.dictionary[0], str):
        return column
    ids = column.values.tolist()
    changed = [change(each) or None for each in ids]
    return column if changed == ids else column.recode(changed)
