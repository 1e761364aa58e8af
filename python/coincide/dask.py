"""Tally a Dask data frame, on a cluster or on one machine."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from coincide._columns.columns import Unsettled, encode, example_lists
from coincide._columns.frames import find_names
from coincide._columns.lists import refuse_no_sets
from coincide._columns.orders import merged_order, orders_error
from coincide._columns.values import to_list
from coincide._data.build import (
    DUPLICATES,
    Roles,
    Rules,
    build,
    check_ids,
    columns_of,
    identify_items,
    item_roles,
    roles_of,
)
from coincide._data.contents import refuse_empty
from coincide._data.scale import as_values, declare
from coincide._errors import InputError, NoLabelsError, check_choice
from coincide._summaries.tally import Tally, tally_of

try:
    import dask
    import dask.dataframe
    import pandas as pd

    from coincide._summaries.parcels import pack, parcel_table, unpack
except ImportError as error:
    raise ImportError('coincide.dask needs Dask: pip install "coincide[dask]"') from error

__all__ = ["tally"]

_FAN_IN = 16
_WRITTEN_SET = re.compile(r"(frozenset\()?[\[{][-\d'\"].*, .*[\]}]\)?")


class _Part(NamedTuple):
    tally: Tally
    lists: set[tuple[Hashable, Sequence[Any]]]  # examples by column: only all can show them as sets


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
    pool: bool = False,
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
    pool : bool, default False
        As in `Ratings.tally`.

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
    check_choice("duplicates", duplicates, DUPLICATES)
    if npartitions is not None and npartitions < 1:
        raise InputError(f"npartitions must be at least 1, not {npartitions}")
    roles = roles_of(item, label=label, rater=rater, cluster=cluster, by=by)
    names = list(dict.fromkeys(roles.values()))
    find_names(list(frame.columns), names)
    rules = Rules(  # as lists, which can be sent to the workers
        duplicates,
        None if categories is None else declare(categories).labels,
        None if missing is None else as_values(missing),
        _is_ordered(frame[label].dtype),
    )
    if rules.ordinal and categories is None:
        rules = rules._replace(categories=_scale_of(frame[label], rules.missing or ()))

    # Several buckets to a partition even out the load, but parcels grow as partitions x buckets.
    npartitions = npartitions or frame.npartitions
    n_buckets = max(npartitions, min(4 * npartitions, 256))

    def shuffle(source: Any, send: Any, *arguments: Any) -> Any:
        parcels = source.map_partitions(send, n_buckets, *arguments, meta=parcel_table())
        return parcels.shuffle(on="bucket", ignore_index=True, npartitions=npartitions)

    parcels = shuffle(frame[names], _send_by_item, roles)
    if cluster is not None:
        parcels = shuffle(parcels, _send_by_cluster, roles)
    parts = [
        dask.delayed(_tally_parcels)(p, roles, rules, condense, pool)
        for p in _partitions(parcels, rules.ordinal)
    ]
    while len(parts) > 1:
        groups = (parts[first : first + _FAN_IN] for first in range(0, len(parts), _FAN_IN))
        parts = [dask.delayed(_combine)(group) for group in groups]
    whole: _Part = parts[0].compute()
    for name in names:
        refuse_no_sets([members for column, members in whole.lists if column == name], name)
    total = whole.tally
    refuse_empty(total.n_labels)
    if rules.categories is None and dask.config.get("dataframe.convert-string", None) is not False:
        _refuse_converted_labels(() if total.condensed else total.categories)
    return total


def _is_ordered(dtype: Any) -> bool:
    return bool(getattr(getattr(dtype, "pyarrow_dtype", dtype), "ordered", False))


def _partitions(frame: Any, ordered: bool) -> Any:
    """Dask reads several files as one partition, and fails if their ordered categories differ."""
    with dask.config.set({"optimization.tune.active": False} if ordered else {}):
        return frame.to_delayed()


def _scale_of(labels: Any, missing: Collection[Any]) -> list[Any]:
    """Partitions may differ in their categories, and pandas drops the order when it joins such."""
    found = dask.compute(*map(dask.delayed(_orders_in), _partitions(labels, ordered=True)))
    orders = [[x for x in order if x not in missing] for own in found for order in own]
    if (scale := merged_order(orders)) is None:
        raise orders_error("partitions", orders)
    refuse_empty(len(scale))
    return scale


def _orders_in(labels: Any) -> list[list[Any]]:
    column = encode(labels)
    if isinstance(column, Unsettled):
        return column.orders
    values = to_list(column.values)
    return [values] if column.ordered else [[value] for value in values]


def _refuse_converted_labels(labels: Sequence[Any]) -> None:
    """Dask turns a column of objects into text, in which equal labels may be spelt differently."""
    texts = {label for label in labels if isinstance(label, str)}
    for text in sorted(texts):
        if _WRITTEN_SET.fullmatch(text) or (text.endswith(".0") and text[:-2] in texts):
            raise InputError(
                f"the label {text!r} is text, which Dask may have made of a number or a set; build "
                'the frame after dask.config.set({"dataframe.convert-string": False}), which also '
                "says that such text is meant"
            )


def _send_by_item(rows: Any, n_buckets: int, roles: Roles, partition_info: Any = None) -> Any:
    number = partition_info["number"]
    if doubtful := {
        role: name
        for role, name in roles.items()
        if role != "label" and (rows[name].hasnans or rows[name].dtype.kind == "f")
    }:
        columns = columns_of(rows, doubtful | {"label": roles["label"]}, whole=False)
        try:  # here, where the row's number and the float's size still mean something
            check_ids(columns, roles, columns["label"])
        except InputError as error:
            raise InputError(f"partition {number}: {error}") from None
    return pack(
        rows, [roles[r] for r in (*item_roles(roles), "by") if r in roles], n_buckets, number
    )


def _send_by_cluster(parcels: Any, n_buckets: int, roles: Roles) -> Any:
    """Items are gathered first, or one with two clusters would be cut in half without a word."""
    tables, ids = [parcel_table()], {r: n for r, n in roles.items() if r not in ("label", "rater")}
    for number, rows in unpack(parcels):
        identify_items(columns_of(rows, ids, whole=False), roles)
        tables.append(pack(rows, [roles["cluster"]], n_buckets, number))
    return pd.concat(tables, ignore_index=True)


def _tally_parcels(parcels: Any, roles: Roles, rules: Rules, condense: bool, pool: bool) -> _Part:
    total = _Part(Tally(), set())
    for _, rows in unpack(parcels):
        with suppress(NoLabelsError):
            columns = columns_of(rows, roles, whole=False)
            lists = {(roles[r], each) for r in columns for each in example_lists(columns[r])}
            part = tally_of(
                build(columns, roles, rules).pooled(pool), hold_ids=False, as_numbers=True
            )
            total = _combine([total, _Part(part.condense() if condense else part, lists)])
    return total


def _combine(parts: Sequence[_Part]) -> _Part:
    tallies, lists = zip(*parts, strict=True)
    return _Part(Tally.combine(tallies), set().union(*lists))
