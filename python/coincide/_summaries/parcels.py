"""Pandas rows packed for a shuffle: one parcel from each partition to each bucket of ids.

Dask shuffles a few packed parcels in a fraction of the time and memory that it needs for the rows.
"""

import pickle
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from coincide._columns.columns import encode
from coincide._summaries.hashing import hash_rows

_FEW_CATEGORIES = 256
_CODEC = pa.Codec("lz4")


def parcel_table(buckets: Any = (), sender: int = 0, parcels: Any = ()) -> Any:
    table = pd.DataFrame({"bucket": np.array(buckets, np.int64), "sender": np.int64(sender)})
    return table.assign(parcel=pd.Series(parcels, dtype=object))


def pack(rows: Any, keys: Sequence[Hashable], n_buckets: int, sender: int) -> Any:
    """A table of parcels. Equal keys go to one bucket, whatever type a partition gives them."""
    if not len(rows):
        return parcel_table()
    hashes = hash_rows([encode(_routable(rows[key])) for key in keys]).as_numbers
    buckets = (hashes % np.uint64(n_buckets)).astype(np.min_scalar_type(n_buckets))
    del hashes
    order, sizes = np.argsort(buckets, kind="stable"), np.bincount(buckets)
    used = np.flatnonzero(sizes)
    bounds = list(pairwise([0, *np.cumsum(sizes[used]).tolist()]))
    parcels: list[dict[Hashable, Any]] = [{} for _ in used]
    for name in rows:  # one at a time, so that only one sorted copy exists
        cells = _compact(rows[name]).take(order)
        for parcel, (begin, end) in zip(parcels, bounds, strict=True):
            parcel[name] = _freeze(cells[begin:end])
    return parcel_table(used, sender, list(map(pickle.dumps, parcels)))


def unpack(table: Any) -> Iterator[tuple[int, Any]]:
    """Each bucket's number and rows, which are in the order of the senders' rows."""
    for bucket, group in table.sort_values("sender").groupby("bucket"):
        parcels = list(map(pickle.loads, group["parcel"]))
        columns = {n: _join([_thaw(each.pop(n)) for each in parcels]) for n in list(parcels[0])}
        yield bucket, pd.DataFrame(columns, copy=False)


def _routable(ids: Any) -> Any:
    """Times held as objects must hash as times do."""
    return ids.infer_objects() if ids.dtype == object else ids


def _freeze(cells: Any) -> tuple[int, bytes]:
    raw = pickle.dumps(cells, pickle.HIGHEST_PROTOCOL)
    return len(raw), _CODEC.compress(raw, asbytes=True)


def _thaw(frozen: tuple[int, bytes]) -> Any:
    return pickle.loads(_CODEC.decompress(frozen[1], frozen[0], asbytes=True))


def _join(pieces: list[Any]) -> Any:
    if all(isinstance(piece, np.ndarray) and piece.dtype.kind in "if" for piece in pieces):
        return np.concatenate(pieces)  # many times quicker for small pieces
    return pd.concat([pd.Series(piece, dtype=piece.dtype) for piece in pieces], ignore_index=True)


def _compact(column: Any) -> Any:
    """The same values, in a form that is small when cut into many pieces."""
    kind = column.dtype
    if isinstance(kind, pd.CategoricalDtype):  # every piece would carry all the categories
        if not kind.ordered and len(kind.categories) > _FEW_CATEGORIES:
            return column.astype(object).to_numpy()
    elif isinstance(kind, np.dtype) and kind.kind == "i":
        widest = max(-int(column.min()), int(column.max()))
        return column.to_numpy(np.min_scalar_type(-min(widest + 1, 2**63)))
    return column.to_numpy() if isinstance(kind, np.dtype) else column.array
