"""The cells of a grid, in pieces -> one byte each where the values are few, and else codes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import (
    Codes,
    Column,
    concatenate,
    encode,
    example_lists,
    is_scale,
    merge_dictionaries,
)
from coincide._columns.lists import refuse_no_sets
from coincide._columns.values import pandas_null
from coincide._core.encode import Bytes, Numbers

# The cells, their values, whether those are an ordered scale, and whether they are sorted text.
Cells = tuple[Bytes | Codes, NDArray[Any], bool, bool]

_BYTE_VALUES = 255
_SLAB = 1 << 20  # cells encoded at a time on the way to bytes
_FIRST_SLAB = 1 << 14  # short, as it is wasted on scores


def encode_cells(pieces: Sequence[Any], declared: bool, nested: bool = False) -> Cells:
    """`declared` categories replace an ordered scale. `nested` pieces are the rows of a list."""
    numbers = _core.encode.joined_numbers(pieces, pandas_null())
    if (cells := plain_cells(pieces, numbers)) is not None:
        return cells
    if nested and numbers is None:
        pieces = [list(chain.from_iterable(pieces))]
    return any_cells(pieces, numbers, declared)


def plain_cells(pieces: Sequence[Any], numbers: Numbers | None) -> Cells | None:
    """Text, or small whole numbers, in one pass. `numbers` are the pieces', if they hold those."""
    found = (
        _core.encode.text_cells(pieces, pandas_null()) if numbers is None else numbers.as_bytes()
    )
    return found and (found[0], found[1], False, numbers is None)


def any_cells(pieces: Sequence[Any], numbers: Numbers | None, declared: bool) -> Cells:
    if numbers is not None and numbers.has_one_type:
        pieces = [numbers]
    ordered = False
    lists: list[Sequence[Any]] = []

    def encoded(piece: Any) -> Column:
        nonlocal ordered
        column = encode(piece)
        ordered |= is_scale(column, declared)
        lists.extend(example_lists(column))
        return column.in_use() if declared else column

    narrowed, dictionaries = [], []
    for slab in _slabs(pieces):
        column = encoded(slab)
        if column.n_values > _BYTE_VALUES:
            break
        narrowed.append(Bytes.from_codes(column.codes))
        dictionaries.append(Column(np.empty(0, np.uint32), column.dictionary, column.ordered))
    else:
        column, maps = merge_dictionaries(dictionaries)
        if column.n_values <= _BYTE_VALUES:
            refuse_no_sets(lists)
            return Bytes.join(narrowed, maps), column.values, ordered, False
    if len(pieces) > 1 or slab is not pieces[0]:
        column = concatenate([encoded(piece) for piece in pieces])
    refuse_no_sets(lists)
    return column.codes, column.values, ordered, False


def _slabs(pieces: Sequence[Any]) -> Iterator[Any]:
    for piece in pieces:
        if isinstance(piece, np.ndarray | Numbers) and len(piece) > _SLAB:
            yield piece[:_FIRST_SLAB]
            yield from (piece[i : i + _SLAB] for i in range(_FIRST_SLAB, len(piece), _SLAB))
        else:
            yield piece
