"""Hashes of ids that are the same in every container, process and release."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import Column, encode
from coincide._columns.values import Values, object_array, plain, sort_key

Hashes = NDArray[np.uint64]


def hash_rows(columns: Sequence[Column]) -> Hashes:
    """A hash of each row's values, which does not depend on the other rows."""
    return reduce(chain, map(_hash_cells, columns))


def chain(first: Hashes, second: Hashes) -> Hashes:
    return _core.summaries.hash_integers(_core.summaries.hash_integers(first) ^ second)


def hash_values(values: Values) -> Hashes:
    """Equal ids hash alike whatever holds them: 7 and 7.0, or text in any container."""
    if values.strings is not None:
        return _core.summaries.hash_strings(values.strings)
    array = values.array
    if array.dtype.kind == "f":
        whole = (np.trunc(array) == array) & (np.abs(array) < 2.0**63)
        integers = np.where(whole, array, 0).astype(np.int64)
        array = np.where(whole, integers, array.astype(np.float64).view(np.int64))
    if array.dtype.kind in "biu":
        return _core.summaries.hash_integers(array.astype(np.uint64))
    if array.dtype.kind in "mM":  # whatever their unit
        seconds = array.astype(f"{array.dtype.kind}8[s]")
        return chain(seconds.view(np.uint64), (array - seconds).astype("m8[ns]").view(np.uint64))
    ids = array.tolist()
    types = set(map(type, ids))
    if types == {str}:
        return _hash_cells(encode(ids))
    if types == {tuple} and len(widths := set(map(len, ids))) == 1 and widths != {0}:
        return hash_rows([encode(list(part)) for part in zip(*ids, strict=True)])
    # Mixed ids: each must hash as it does among its own kind.
    cells = object_array([x if _kind(x) else repr(sort_key(x)) for x in map(plain, ids)])
    kinds, hashes = encode(list(map(_kind, cells))), np.empty(len(ids), np.uint64)
    for code in range(kinds.n_values):
        hashes[kinds.codes == code] = _hash_cells(encode(cells[kinds.codes == code]))
    return hashes


def _kind(value: Any) -> str | None:
    """Values of one kind can be hashed as an array. None if there is no such array."""
    if type(value) is int:
        return ("negative" if value < 0 else "natural") if -(2**63) <= value < 2**64 else None
    if type(value) is tuple and value:
        return f"tuple of {len(value)}"
    return type(value).__name__ if type(value) in (str, float, bool) else None


def _hash_cells(column: Column) -> Hashes:
    with_missing = np.append(hash_values(column.dictionary), np.uint64(0))
    return with_missing[np.minimum(column.codes, column.n_values)]
