"""Which items of two sets of ratings have to be resampled together."""

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import MISSING, Codes, Column, concatenate, encode
from coincide._columns.keys import combine
from coincide._columns.values import Values, to_list
from coincide._data.contents import Contents
from coincide._errors import InputError, listing


def shared_units(a: Contents, b: Contents) -> tuple[Codes, Codes, int]:
    """The unit of each item id of `a` and of `b`, and the number of units.

    A unit is an item, or its cluster if either side names one.
    """
    if a.item_ids is None or b.item_ids is None:
        raise InputError(
            "a paired comparison matches items by id, which tables and tallies do not hold; build "
            "the ratings with from_long or from_wide, or pass paired=False for separate samples"
        )
    items = _joint_items(a, a.item_ids, b, b.item_ids)
    sides = items.codes[: a.item_ids.size], items.codes[a.item_ids.size :]
    if items.n_values > max(map(len, sides)) and not np.isin(*sides).any():
        first, second = (
            to_list(ids.take(np.arange(min(3, ids.size)))) for ids in (a.item_ids, b.item_ids)
        )
        raise InputError(
            f"the two have no item id in common (one has {listing(first)}, the other "
            f"{listing(second)}); give shared items the same id, or pass paired=False"
        )
    clustered = [
        (side, c.per_item["cluster"])
        for side, c in zip(sides, (a, b), strict=True)
        if "cluster" in c.per_item
    ]
    if not clustered:
        return *sides, items.n_values
    clusters = concatenate([Column(column.codes, column.dictionary) for _, column in clustered])
    members = np.concatenate([side for side, _ in clustered])
    unit_of = _unit_of_item(items, members, clusters)
    return unit_of[sides[0]], unit_of[sides[1]], clusters.n_values + items.n_values


def _joint_items(a: Contents, a_ids: Values, b: Contents, b_ids: Values) -> Column:
    """One column of a's item ids followed by b's."""
    if a_ids is b_ids:
        return Column(np.tile(np.arange(a_ids.size, dtype=np.uint32), 2), a_ids)
    columns = [encode(a_ids.array), encode(b_ids.array)]
    items = concatenate(columns)
    if not any(column.n_values < len(column) for column in columns):
        return items
    if "by" not in a.per_item or "by" not in b.per_item:
        return items  # all the items with one id make one unit
    groups = [Column(c.per_item["by"].codes, c.per_item["by"].dictionary) for c in (a, b)]
    return combine([items, concatenate(groups)], shown=1)


def _unit_of_item(items: Column, members: Codes, clusters: Column) -> NDArray[np.uint32]:
    """Its cluster; after the clusters come the items that have none, each by itself."""
    unit_of = np.arange(clusters.n_values, clusters.n_values + items.n_values, dtype=np.uint32)
    known = clusters.codes != MISSING
    members, codes = members[known], clusters.codes[known]
    unit_of[members] = codes
    if len(clashes := np.flatnonzero(unit_of[members] != codes)):
        item, code = members[clashes[0]], codes[clashes[0]]
        raise InputError(
            f"item {items.dictionary[item]!r} is in cluster {clusters.dictionary[code]!r} and in "
            f"cluster {clusters.dictionary[unit_of[item]]!r}; use the same clusters on both sides"
        )
    return unit_of
