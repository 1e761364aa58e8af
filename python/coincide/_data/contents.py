"""What a set of ratings consists of."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from coincide._columns.columns import Column
from coincide._columns.values import Values
from coincide._core.data import Dataset
from coincide._data.scale import Categories
from coincide._errors import InputError


class Contents(NamedTuple):
    """Ids keep their numbering in a subset, so an item or rater id may have no label."""

    data: Dataset
    categories: Categories
    item_ids: Values | None  # None for a contingency table or a tally, whose rows are weighted
    rater_ids: Values | None  # None if the raters are anonymous
    notes: tuple[str, ...] = ()
    per_item: Mapping[str, Column] = MappingProxyType({})  # "by", "cluster", "gold": by item id
    per_label: Mapping[str, NDArray[Any]] = MappingProxyType({})  # "time": as in the core's items
    tabulated: bool = False  # from a contingency table
    numbered: bool = False  # the item ids are only positions, which mean nothing elsewhere


class Rated(Protocol):
    """Ratings or a Tally."""

    @property
    def _contents(self) -> Contents: ...


def contents_of(ratings: object) -> Contents:
    contents = getattr(ratings, "_contents", None)
    if not isinstance(contents, Contents):
        raise TypeError(
            f"expected Ratings, not {type(ratings).__name__}; build them with "
            "Ratings.from_long(...) or Ratings.from_wide(..., rows=...)"
        )
    return contents


def is_condensed(ratings: object) -> bool:
    """Whether it is a Tally that has moments of its scores in place of contents."""
    return getattr(ratings, "condensed", None) is True


def refuse_empty(size: int) -> None:
    if size == 0:
        raise InputError("the input is empty or every label is missing; pass at least one label")


def blank_label_notes(categories: Categories) -> tuple[str, ...]:
    values = categories.values
    if values.dtype.kind == "O" and not categories.declared and "" in values.tolist():
        return ("The empty text counts as a label; pass missing='' if it means no label.",)
    return ()
