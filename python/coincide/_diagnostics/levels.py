"""How a diagnostic compares two labels, or a label and a gold answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes
from coincide._columns.values import object_array, to_list
from coincide._core.diagnostics import Comparisons
from coincide._core.distances import Distance
from coincide._data.contents import Contents
from coincide._data.scale import SCORE_LEVELS, Level
from coincide._errors import InputError, listing
from coincide._notes import Notes, note

_SCORED_LEVELS = ("ordinal", "interval", "ratio", "polar")


class Gold(NamedTuple):
    of_item: Codes
    distance: Distance
    n_categories: int
    notes: Notes


@dataclass(frozen=True)
class Metric:
    """A level of measurement, as Krippendorff's alpha takes it, applied to some ratings."""

    contents: Contents
    level: Any
    period: float | None
    notes: Notes

    def distance(self) -> Distance:
        return self._distance

    @cached_property
    def _distance(self) -> Distance:  # a user's function is called on each pair only once
        return self._distance_with(None)

    def _distance_with(self, extra: NDArray[Any] | None) -> Distance:
        """Between the categories and, after them, any extra values."""
        categories = self.contents.scale
        if self.level == "ordinal":
            return Distance.quadratic(_mid_ranks(self.contents, extra))
        period = self.period
        if extra is not None:
            if self.level == "circular" and period is None and categories.declared:
                period = float(np.ptp(categories.scores("level='circular'"))) + 1
            both = (categories.values, extra)
            numeric = categories.numeric and extra.dtype.kind in "biuf"
            values = np.concatenate(both) if numeric else object_array([*both[0].tolist(), *extra])
            categories = categories._replace(values=values)
        return categories.distance(self.level, None, period)

    def scores(self) -> NDArray[np.float64] | None:
        """By category, if one label can be higher than another whatever the sides are called."""
        if self.level not in _SCORED_LEVELS or self.contents.scale.mirrored:
            return None
        return self.contents.scale.scores(f"level={self.level!r}")

    def gold(self) -> Gold | None:
        """None if no item has a gold answer. An answer that no rater gave extends the scale."""
        gold, scale = self.contents.per_item.get("gold"), self.contents.scale
        if gold is None or gold.n_values == 0:
            return None
        codes = scale.codes_of(gold.values)
        unknown = codes == MISSING
        extra = gold.values[unknown]
        codes[unknown] = scale.size + np.arange(len(extra))
        if (
            len(extra)
            and self.level in SCORE_LEVELS
            and not (scale.numeric and extra.dtype.kind in "biuf")
        ):
            raise InputError(
                f"the gold answers {listing(to_list(extra))} have no place on the scale "
                f"({listing(to_list(scale.values[:9]))}); correct them, or add them to categories="
            )
        unused = len(extra) > 0 and self.level == "nominal"
        return Gold(
            _core.encode.remap(gold.codes, codes),
            self._distance_with(extra) if len(extra) else self.distance(),
            scale.size + len(extra),
            (note("unused_gold", labels=listing(to_list(extra))),) if unused else (),
        )

    def against_co_raters(self) -> Comparisons:
        return Comparisons(self.contents.for_chance, self.distance(), None)

    def against_gold(self) -> tuple[Comparisons | None, Notes]:
        if (gold := self.gold()) is None:
            return None, ()
        return Comparisons(self.contents.for_chance, gold.distance, gold.of_item), gold.notes


def metric_of(contents: Contents, level: Level, period: float | None) -> Metric:
    categories = contents.scale
    chosen = categories.checked_level(level, None, period)
    if categories.takes_sides(chosen):
        raise InputError(
            "this level's distances change when the two responses swap sides, so the result would "
            "depend on their names; use level='nominal', 'ordinal' or 'interval'"
        )
    notes: Notes = ()
    if level is None and categories.level is None and categories.numeric and categories.size > 2:
        notes = (note("exact_matches"),)
    return Metric(contents, chosen, period, notes)


def _mid_ranks(contents: Contents, extra: NDArray[Any] | None) -> NDArray[np.float64]:
    """Krippendorff's ordinal distance is the squared difference of these."""
    categories = contents.scale
    counts = _core.diagnostics.pairable_labels(contents.data)
    if np.count_nonzero(counts) < 2:  # nothing overlaps, but gold answers can still be compared
        counts = contents.data.labels_per_category().astype(np.float64)
    ranks = np.cumsum(counts) - counts / 2
    if extra is None:
        return ranks
    order = np.argsort(categories.values)
    return np.append(ranks, np.interp(extra, categories.values[order], ranks[order]))
