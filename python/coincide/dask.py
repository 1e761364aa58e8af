"""Tally a Dask data frame, on a cluster or on one machine."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from coincide._errors import InputError, check_choice
from coincide._inputs.categories import as_values, declare
from coincide._inputs.contents import refuse_empty
from coincide._inputs.frames import _check_names, read_columns
from coincide._inputs.long import combine, one_per_item, refuse_null_ids
from coincide._inputs.values import to_list
from coincide._ratings import Ratings
from coincide._tally import Tally

try:
    import dask
    import dask.dataframe
except ImportError as error:
    raise ImportError('coincide.dask needs Dask: pip install "coincide[dask]"') from error

__all__ = ["tally"]

_POSITION = "__coincide_position__"
_FAN_IN = 16


def tally(
    frame: Any,
    *,
    item: Hashable | Sequence[Hashable] = "item",
    rater: Hashable | None = "rater",
    label: Hashable = "label",
    duplicates: Literal["error", "first", "last"] = "error",
    cluster: Hashable | None = None,
    by: Hashable | None = None,
    categories: Iterable[Any] | None = None,
    missing: Any = None,
    npartitions: int | None = None,
    condense: bool = False,
) -> Tally:
    """Compute ``Ratings.from_long(frame.compute(), ...).tally()`` without gathering the rows.

    The rows may lie anywhere: they are shuffled so that each item, and each cluster, is whole in
    one partition. The work runs at once, on the current Dask client or scheduler.

    Parameters
    ----------
    frame : dask.dataframe.DataFrame
        One row a label.
    item, rater, label, duplicates, cluster, by, categories, missing
        As in `Ratings.from_long`. "First" and "last" refer to the order of the frame's rows.
    npartitions : int, optional
        How many partitions to shuffle into; by default as many as the frame has. Each must fit in
        a worker's memory.
    condense : bool, default False
        Apply `Tally.condense` to each partition, for whole-number scores with very many values.

    Returns
    -------
    Tally

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> import coincide.dask
    >>> rows = {"item": [1, 2, 1, 2], "rater": list("aabb"), "label": ["y", "n", "y", "y"]}
    >>> coincide.dask.tally(dd.from_dict(rows, npartitions=2))
    Tally(2 items, 4 labels, 2 categories)
    """
    if not isinstance(frame, dask.dataframe.DataFrame):
        raise TypeError(
            f"expected a Dask data frame, not {type(frame).__name__}; for data in memory use "
            "Ratings.from_long(...).tally()"
        )
    check_choice("duplicates", duplicates, ("error", "first", "last"))
    if npartitions is not None and npartitions < 1:
        raise InputError(f"npartitions must be at least 1, not {npartitions}")
    items = list(item) if isinstance(item, list | tuple) else [item]
    keys = items if by is None or by in items else [*items, by]
    ids = list(dict.fromkeys(name for name in (*keys, rater, cluster) if name is not None))
    if not items or label in ids:
        raise InputError("item, rater and label must name different columns")
    _check_names(list(frame.columns), [*ids, label])
    options = {
        "item": items,
        "rater": rater,
        "label": label,
        "duplicates": duplicates,
        "cluster": cluster,
        "by": by,
        "categories": None if categories is None else to_list(declare(categories).values),
        "missing": None if missing is None else as_values(missing),
    }

    def shuffled(rows: Any, on: list[Hashable]) -> Any:
        return rows.shuffle(on=on, ignore_index=True, npartitions=npartitions)

    rows = frame[[*ids, label]]
    ordered = duplicates != "error"
    meta = rows._meta.assign(**{_POSITION: np.int64(0)}) if ordered else rows._meta
    rows = shuffled(rows.map_partitions(_prepare, ids, label, ordered, meta=meta), keys)
    if cluster is not None:  # an item with two clusters would be split without a word
        rows = shuffled(rows.map_partitions(_check_clusters, keys, cluster, meta=meta), [cluster])

    parts = [dask.delayed(_tally_rows)(part, options, condense) for part in rows.to_delayed()]
    while len(parts) > 1:
        groups = (parts[first : first + _FAN_IN] for first in range(0, len(parts), _FAN_IN))
        parts = [dask.delayed(Tally.combine)(group) for group in groups]
    total: Tally = parts[0].compute()
    refuse_empty(total.n_labels)
    return total


def _prepare(
    rows: Any, ids: list[Hashable], label: Hashable, ordered: bool, partition_info: Any = None
) -> Any:
    """Do what depends on where a row is, before the shuffle forgets it."""
    number = partition_info["number"]
    for name in (name for name in ids if rows[name].hasnans):
        columns = read_columns(rows, [name, label])
        try:
            refuse_null_ids(columns[name], name, columns[label])
        except InputError as error:
            raise InputError(f"partition {number}: {error}") from None
    if ordered:
        return rows.assign(**{_POSITION: (number << 32) + np.arange(len(rows), dtype=np.int64)})
    return rows


def _check_clusters(rows: Any, keys: list[Hashable], cluster: Hashable) -> Any:
    if len(rows):
        columns = read_columns(rows, [*keys, cluster])
        one_per_item(combine([columns[key] for key in keys]), columns[cluster], cluster)
    return rows


def _tally_rows(rows: Any, options: dict[str, Any], condense: bool) -> Tally:
    if _POSITION in rows:
        rows = rows.sort_values(_POSITION)
    try:
        result = Ratings.from_long(rows, **options).tally()
    except InputError as error:
        if "every label is missing" in str(error):  # which is no fault in one partition
            return Tally()
        raise
    return result.condense() if condense else result
