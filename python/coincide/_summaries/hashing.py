"""Hashes of ids that are the same in every container, process and release."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import Column, encode
from coincide._columns.values import Values, object_array, plain, sort_key

Hashes = NDArray[np.uint64]


class Hashed(NamedTuple):
    """The two are one array where no id is a number written as text."""

    written: Hashes  # what every stored tally holds
    as_numbers: Hashes  # with "7" taken for 7, and bytes for their text


def on_both(function: Callable[..., Hashes], *arguments: Hashed) -> Hashed:
    written = function(*(each.written for each in arguments))
    if all(each.as_numbers is each.written for each in arguments):
        return Hashed(written, written)
    return Hashed(written, function(*(each.as_numbers for each in arguments)))


def hash_rows(columns: Sequence[Column]) -> Hashed:
    """A hash of each row's values, which does not depend on the other rows."""
    return reduce(partial(on_both, chain), map(_hash_cells, columns))


def chain(first: Hashes, second: Hashes) -> Hashes:
    return _core.summaries.hash_integers(_core.summaries.hash_integers(first) ^ second)


def hash_values(values: Values) -> Hashed:
    """Equal ids hash alike whatever holds them: 7 and 7.0, or text in any container."""
    if (strings := values.strings) is not None:
        hashes = _core.summaries.hash_strings(strings)
        return _paired(hashes, _core.summaries.rehash_numerals(strings, hashes))
    if values.array.dtype.kind in "biufmM":
        hashes = _hash_numbers(values.array)
        return Hashed(hashes, hashes)
    ids = values.array.tolist()
    types = set(map(type, ids))
    if types == {str}:
        return _hash_cells(encode(ids))
    if types == {tuple} and len(widths := set(map(len, ids))) == 1 and widths != {0}:
        return hash_rows([encode(list(part)) for part in zip(*ids, strict=True)])
    # Mixed ids: each must hash as it does among its own kind.
    ids = list(map(plain, ids))
    cells = object_array([x if _kind(x) else repr(sort_key(x)) for x in ids])
    kinds, hashes = encode(list(map(_kind, cells))), np.empty((2, len(ids)), np.uint64)
    for code in range(kinds.n_values):
        own = cells[kinds.codes == code]
        if kinds.dictionary[code] == "natural":  # past 2**63 they would stay objects
            own = own.astype(np.uint64)
        hashes[:, kinds.codes == code] = _hash_cells(encode(own))
    if texts := {
        place: x.decode(errors="backslashreplace") if type(x) is bytes else str(x)
        for place, x in enumerate(ids)
        if type(x) in (bytes, int) and not _kind(x)
    }:
        hashes[1, list(texts)] = _hash_cells(encode(list(texts.values()))).as_numbers
    return _paired(*hashes)


def _paired(written: Hashes, as_numbers: Hashes) -> Hashed:
    return Hashed(written, written if np.array_equal(written, as_numbers) else as_numbers)


def _hash_numbers(array: NDArray[Any]) -> Hashes:
    if array.dtype.kind in "mM":  # whatever their unit
        seconds = array.astype(f"{array.dtype.kind}8[s]")
        return chain(seconds.view(np.uint64), (array - seconds).astype("m8[ns]").view(np.uint64))
    if array.dtype.kind == "f":
        whole = (np.trunc(array) == array) & (np.abs(array) < 2.0**63)
        integers = np.where(whole, array, 0).astype(np.int64)
        array = np.where(whole, integers, array.astype(np.float64).view(np.int64))
    return _core.summaries.hash_integers(array.astype(np.uint64))


def _kind(value: Any) -> str | None:
    """Values of one kind can be hashed as an array. None if there is no such array."""
    if type(value) is int:
        return ("negative" if value < 0 else "natural") if -(2**63) <= value < 2**64 else None
    if type(value) is tuple and value:
        return f"tuple of {len(value)}"
    return type(value).__name__ if type(value) in (str, float, bool) else None


def _hash_cells(column: Column) -> Hashed:
    codes = np.minimum(column.codes, column.n_values)  # a missing cell reads one more hash
    return on_both(lambda own: np.append(own, np.uint64(0))[codes], hash_values(column.dictionary))
