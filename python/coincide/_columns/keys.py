"""Ids that are made of several columns."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import Codes, Column
from coincide._columns.values import Values, object_array, to_list

_CACHED_KEYS = 1 << 16


def combine(columns: Sequence[Column], shown: int | None = None) -> Column:
    """One id for each combination of values; the first `shown` columns make up its name."""
    if len(columns) == 1:
        return columns[0]
    codes, parts = _combinations(columns)
    named = parts[:shown]

    def take(positions: NDArray[Any] | None) -> NDArray[Any]:
        arrays = [part.array if positions is None else part.take(positions) for part in named]
        return object_array(list(zip(*map(to_list, arrays), strict=True)))

    return Column(codes, named[0] if len(named) == 1 else Values(named[0].size, take))


def _combinations(columns: Sequence[Column]) -> tuple[Codes, list[Values]]:
    """The rows' codes, and each column's value in each combination."""
    sizes = [column.n_values for column in columns]
    n_rows, n_keys = len(columns[0]), math.prod(sizes)
    # Closing the gaps among the later columns first makes the keys fit, or fit a short range.
    is_sparse = n_keys > max(n_rows, _CACHED_KEYS) and math.prod(sizes[1:]) < _CACHED_KEYS
    if len(columns) > 2 and (is_sparse or n_keys >= 2**64 - 1):
        codes, later = _combinations(columns[1:])
        rest = Column(codes, Values.positions(later[0].size))
        codes, (first, places) = _combinations([columns[0], rest])
        return codes, [first, *(part.select(places) for part in later)]
    codes, keys = _core.encode.combine_codes([column.codes for column in columns], sizes)

    def digits(place: int, base: int) -> Values:
        return Values(
            len(keys), lambda p: (keys[... if p is None else p] // place % base).astype(int)
        )

    parts = (digits(math.prod(sizes[i + 1 :]), size) for i, size in enumerate(sizes))
    return codes, [c.dictionary.select(own) for c, own in zip(columns, parts, strict=True)]
