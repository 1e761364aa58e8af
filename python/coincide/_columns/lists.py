"""When a column's lists can stand for sets, in which order and repeats mean nothing."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from coincide._errors import InputError, listing


def why_no_sets(lists: Iterable[Sequence[Any]]) -> str | None:
    """Why one column's distinct lists cannot be sets, or None if they can."""
    distinct = list(dict.fromkeys(map(tuple, lists)))
    for members in distinct:
        if len(set(members)) < len(members):
            return f"{_shown(members)} repeats a member"
    if len(set(map(len, distinct))) != 1 or len(first := distinct[0]) < 2:
        return None
    # None is a gap in a vector.
    if all(x is None or isinstance(x, int | float) for members in distinct for x in members):
        for members in distinct:
            if None in members or not all(a < b for a, b in pairwise(members)):
                return (
                    f"all hold {len(first)} numbers and {_shown(members)} does not ascend, as in "
                    "vectors or boxes"
                )
    if len(distinct) > 1 and all(map(set(first).issuperset, distinct)):
        return (
            f"all hold the same members in different orders, as in rankings ({_shown(first)} and "
            f"{_shown(distinct[1])})"
        )
    return None


def refuse_no_sets(lists: Collection[Sequence[Any]], column: Hashable = None) -> None:
    if lists and (reason := why_no_sets(lists)):
        place = "" if column is None else f" in column {column!r}"
        raise InputError(
            f"the lists{place} cannot be read as sets: {reason}. If they are tags, pass sets, or "
            "sorted lists without repeats; to compare them whole, pass tuples or text"
        )


def _shown(members: Sequence[Any]) -> str:
    return f"[{listing(members)}]"
