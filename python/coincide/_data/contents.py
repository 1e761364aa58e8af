"""What a set of ratings consists of."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import Column
from coincide._columns.values import Values, to_list
from coincide._core.coefficients import Definition, Fit
from coincide._core.data import Dataset
from coincide._data.scale import LabelScale
from coincide._errors import InputError, NoLabelsError
from coincide._notes import Note, Notes, note


class Contents(NamedTuple):
    """Ids keep their numbering in a subset, so an item or rater id may have no label."""

    data: Dataset
    scale: LabelScale  # of a condensed tally, its lowest and highest score
    item_ids: Values | None  # None for a contingency table or a tally, whose rows are weighted
    rater_ids: Values | None  # None if the raters are anonymous
    notes: Notes = ()
    per_item: Mapping[str, Column] = MappingProxyType({})  # "by", "cluster", "gold": by item id
    per_label: Mapping[str, NDArray[Any]] = MappingProxyType({})  # "time": as in the core's items
    tabulated: bool = False  # from a contingency table
    numbered: bool = False  # the item ids are only positions, which mean nothing elsewhere
    within_groups: bool = False  # where chance is taken
    for_each_group: bool = False  # a fit only stands for the fits of the groups, one by one

    @property
    def raters(self) -> list[Any]:
        """The ids of those with at least one label."""
        ids = self.rater_ids
        return [] if ids is None else to_list(ids.array[self.data.labels_per_rater() > 0])

    @property
    def n_raters(self) -> int | None:
        return (
            None if self.rater_ids is None else int(np.count_nonzero(self.data.labels_per_rater()))
        )

    @property
    def for_chance(self) -> Dataset:
        """The data as whatever allows for chance must read it."""
        if not self.within_groups:
            return self.data
        if self.data.is_condensed:
            raise InputError(
                "this tally is condensed, which mixed its groups; pass pool=True to take chance "
                "over all of them, or do not condense it"
            )
        return self.data.by_group() or self.data

    def fit(self, definition: Definition) -> Fit:
        return Fit(definition, self.for_chance)

    def pooled(self, pool: bool = True) -> "Contents":
        return self._replace(within_groups=False) if pool and self.within_groups else self

    def with_notes(self, *notes: Note) -> "Contents":
        return self._replace(notes=(*self.notes, *notes))

    def items_for(self, purpose: str) -> Values:
        if self.item_ids is None:
            raise InputError(
                f"{purpose} needs the single items, which a contingency table or a tally does not "
                "hold; build the ratings with from_long or from_wide"
            )
        return self.item_ids

    def raters_for(self, purpose: str) -> Values:
        if self.rater_ids is None:
            raise InputError(
                f"{purpose} needs to know which rater gave each label; build the ratings with "
                "from_wide, or with from_long and a rater column"
            )
        return self.rater_ids


class _Holder(Protocol):
    @property
    def _contents(self) -> Contents: ...


Rated = _Holder | Contents  # users pass Ratings or a Tally


def contents_of(ratings: object, condensed: bool = False) -> Contents:
    """A condensed tally is refused unless the caller can work on `condensed` scores."""
    contents = getattr(ratings, "_contents", ratings)
    if not isinstance(contents, Contents):
        raise TypeError(
            f"expected Ratings, not {type(ratings).__name__}; build them with "
            "Ratings.from_long(...) or Ratings.from_wide(..., rows=...)"
        )
    if contents.item_ids is None and not condensed:
        contents.data.require_items()
    return contents


def refuse_empty(size: int) -> None:
    if size == 0:
        raise NoLabelsError("the input is empty or every label is missing; pass at least one label")


def blank_label_notes(scale: LabelScale) -> Notes:
    if scale.values.dtype.kind == "O" and not scale.declared and "" in scale.values.tolist():
        return (note("blank_label"),)
    return ()
