"""One scale out of the ordered categories of several chunks, columns or partitions."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from coincide._errors import InputError, listing


def merged_order(orders: Iterable[Sequence[Any]]) -> list[Any] | None:
    """The order that agrees with them all; None if there is none, or more than one."""
    distinct = list(dict.fromkeys(map(tuple, orders)))
    if len(distinct) == 1:
        return list(distinct[0])
    steps = {step for order in distinct for step in pairwise(order)}
    sorter = TopologicalSorter[Any]({value: () for order in distinct for value in order})
    for lower, higher in steps:
        sorter.add(higher, lower)
    try:
        merged = list(sorter.static_order())
    except CycleError:
        return None
    # Neighbours that no order puts side by side could swap places.
    return merged if steps.issuperset(pairwise(merged)) else None


def orders_error(
    parts: str, orders: Iterable[Sequence[Any]], otherwise: str = ", or pass categories="
) -> InputError:
    shown = [f"[{listing(order)}]" for order in dict.fromkeys(map(tuple, orders))]
    return InputError(
        f"the {parts}' ordered categories differ, and determine no one order "
        f"({', '.join(shown[:3])}{', ...' * (len(shown) > 3)}); give all the {parts} the same "
        f"ordered type{otherwise}"
    )
