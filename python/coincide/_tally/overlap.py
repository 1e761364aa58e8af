"""Noticing, in bounded space, that two tallies hold the same item or cluster.

A sample keeps the smallest hashes of the ids. The hash is the same everywhere, so an id that two
shards share is among the smallest of both about as often as it is among those of the larger one.
"""

import os
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._inputs.columns import Column, encode
from coincide._inputs.contents import Contents
from coincide._inputs.values import Values, object_array, plain, sort_key

Hashes = NDArray[np.uint64]

SAMPLE_SIZE = 1024

_NO_HASHES: Hashes = np.empty(0, np.uint64)
_serial_numbers: "WeakKeyDictionary[_core.Dataset, Hashes]" = WeakKeyDictionary()


class IdSample(NamedTuple):
    """Both hold distinct hashes in ascending order."""

    smallest: Hashes = _NO_HASHES
    # Each shard's first and last id: a table cut by rows splits just those, one in millions.
    ends: Hashes = _NO_HASHES

    @classmethod
    def of(cls, hashes: Hashes) -> "IdSample":
        return cls(_smallest(hashes), np.unique(hashes[[0, -1]])) if len(hashes) else cls()


def join_samples(samples: Sequence[IdSample]) -> tuple[IdSample, int]:
    """The sample of all the ids, and how many it shows to be in more than one part."""
    seen = np.sort(np.concatenate([np.union1d(*sample) for sample in samples]))
    n_shared = len(np.unique(seen[1:][seen[1:] == seen[:-1]]))
    fields = (np.unique(np.concatenate(field)) for field in zip(*samples, strict=True))
    return IdSample(*map(_smallest, fields)), n_shared


def sample_ids(contents: Contents) -> tuple[IdSample, IdSample]:
    """Samples of the items and of the clusters that have a label."""
    data, columns = contents.data, contents.per_item
    if contents.item_ids is None or contents.numbered:
        # Row numbers say nothing of which items these are, but adding the same ratings twice shows.
        serial = _serial_numbers.setdefault(data, np.frombuffer(os.urandom(8), np.uint64))
        return IdSample(serial), IdSample()
    labelled = _core.tallies.labelled_items(data).view(bool)
    hashes = _hash_values(contents.item_ids)[labelled]
    if "by" in columns:
        hashes = _chain(
            hashes, _hash_values(columns["by"].dictionary)[columns["by"].codes[labelled]]
        )
    if "cluster" not in columns:
        return IdSample.of(hashes), IdSample()
    clusters = columns["cluster"]
    used = _core.count_codes(clusters.codes[labelled], clusters.n_values) > 0
    return IdSample.of(hashes), IdSample.of(_hash_values(clusters.dictionary)[used])


def hash_rows(columns: Sequence[Column]) -> Hashes:
    """A hash of each row's values, which does not depend on the other rows."""
    return reduce(_chain, map(_hash_cells, columns))


def _smallest(hashes: Hashes) -> Hashes:
    if len(hashes) > SAMPLE_SIZE:
        hashes = np.partition(hashes, SAMPLE_SIZE)[:SAMPLE_SIZE]
    return np.unique(hashes)


def _chain(first: Hashes, second: Hashes) -> Hashes:
    return _core.tallies.hash_integers(_core.tallies.hash_integers(first) ^ second)


def _hash_values(values: Values) -> Hashes:
    """Equal ids hash alike whatever holds them: 7 and 7.0, or text in any container."""
    if values.strings is not None:
        return _core.tallies.hash_strings(values.strings)
    array = values.array
    if array.dtype.kind == "f":
        whole = (np.trunc(array) == array) & (np.abs(array) < 2.0**63)
        integers = np.where(whole, array, 0).astype(np.int64)
        array = np.where(whole, integers, array.astype(np.float64).view(np.int64))
    if array.dtype.kind in "biu":
        return _core.tallies.hash_integers(array.astype(np.uint64))
    if array.dtype.kind in "mM":  # whatever their unit
        seconds = array.astype(f"{array.dtype.kind}8[s]")
        return _chain(seconds.view(np.uint64), (array - seconds).astype("m8[ns]").view(np.uint64))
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
    with_missing = np.append(_hash_values(column.dictionary), np.uint64(0))
    return with_missing[np.minimum(column.codes, column.n_values)]
