"""How a diagnostic compares two labels, or a label and a gold answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING
from coincide._columns.values import object_array, to_list
from coincide._core.distances import Distance
from coincide._data.contents import Contents
from coincide._data.scale import Level
from coincide._errors import InputError, listing
from coincide._notes import Notes, note

_SCORED_LEVELS = ("ordinal", "interval", "ratio", "polar")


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

    def against_co_raters(self) -> _core.diagnostics.Comparisons:
        return _core.diagnostics.Comparisons(self.contents.data, self.distance(), None)

    def against_gold(self) -> tuple[_core.diagnostics.Comparisons | None, Notes]:
        """None if no item has a gold answer. An answer that no rater gave extends the scale."""
        gold, categories = self.contents.per_item.get("gold"), self.contents.scale
        if gold is None or gold.n_values == 0:
            return None, ()
        codes = categories.codes_of(gold.values)
        unknown = codes == MISSING
        extra, notes = gold.values[unknown], ()
        codes[unknown] = categories.size + np.arange(len(extra))
        numeric = categories.numeric and extra.dtype.kind in "biuf"
        if len(extra) and not numeric and self.level in (*_SCORED_LEVELS, "circular"):
            raise InputError(
                f"the gold answers {listing(to_list(extra))} have no place on the scale "
                f"({listing(to_list(categories.values[:9]))}); correct them, or add them to "
                "categories="
            )
        distance = self._distance_with(extra) if len(extra) else self.distance()
        of_item = _core.encode.remap(gold.codes, codes)
        comparisons = _core.diagnostics.Comparisons(self.contents.data, distance, of_item)
        if len(extra) and self.level == "nominal":
            return comparisons, (note("unused_gold", labels=listing(to_list(extra))),)
        return comparisons, notes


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
