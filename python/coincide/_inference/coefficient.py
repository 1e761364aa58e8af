"""The record of a coefficient, and one measurement of it. Nothing else tells coefficients apart."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._core.coefficients import Fit
from coincide._core.distances import Distance
from coincide._core.inference import Intervals, Traits
from coincide._data.contents import Contents
from coincide._inference.chance_test import Tails, t_test
from coincide._inference.intervals import Limits
from coincide._notes import Notes, counted, note

COEFFICIENTS: dict[str, Coefficient] = {}


class Variance(Enum):
    """The convention of a coefficient's published standard error and t interval."""

    SAMPLE = auto()  # divides by n - 1
    TABLE = auto()  # divides by n, as the formulas for two raters' tables do
    ALL_ITEMS = auto()  # as SAMPLE, with degrees of freedom from singly labelled items too (irrCAC)


@dataclass(frozen=True, kw_only=True)
class Coefficient:
    """Making one enters it in `COEFFICIENTS`."""

    name: str  # of the public function
    title: str
    measure: Callable[..., Measurement]  # takes this record, the contents and the options
    range: Limits | Callable[[Measurement], Limits]
    scale: str | None  # the bands of `interpret`; None if it does not allow for chance
    option: str | None = None  # the keyword that says how labels are compared
    open_below: float = -math.inf  # a value under this shows that the range has no lower end
    variance: Variance = Variance.SAMPLE
    chance_test: Callable[[Measurement], Tails | None] = lambda _: None  # None leaves it to t
    guessing: Callable[[Measurement], float] = lambda _: 0.0  # the value of raters who guess
    is_ratio_of_squares: bool = False  # on squared differences, which a few scores can decide
    needs_raters: bool = False
    why_undefined: Callable[[Measurement], str | None] = lambda _: None
    remarks: Callable[[Measurement], Notes] = lambda _: ()
    result: Callable[[Measurement], Any] | None = None  # if it is more than an Estimate

    def __post_init__(self) -> None:
        COEFFICIENTS[self.name] = self


@dataclass
class Measurement:
    """A coefficient fitted to some labels. Everything that follows is computed when asked for."""

    coefficient: Coefficient
    contents: Contents
    fit: Fit
    options: Mapping[str, Any] = field(default_factory=dict)  # with which to measure it again
    variant: str = ""  # the level, weights or form
    distance: Distance | None = None
    assumptions: Notes = ()
    depends_on_scale: bool = False  # categories that nobody used would move it
    title: str = ""  # if it is not the coefficient's
    scores: NDArray[np.float64] | None = None  # in place of their squared differences

    def __post_init__(self) -> None:
        self.title = self.title or self.coefficient.title

    @property
    def traits(self) -> Traits:
        record = self.coefficient
        distance = self.distance if self.scores is None else Distance.quadratic(self.scores)
        limits = record.range(self) if callable(record.range) else record.range
        of_squares = record.is_ratio_of_squares and distance is not None
        return Traits(limits, record.open_below, distance, of_squares)

    @cached_property
    def intervals(self) -> Intervals:
        return Intervals(self.fit, self.traits)

    @property
    def within_groups(self) -> bool:
        return self.contents.within_groups and self.fit.data.within_groups

    @property
    def has_independent_labels(self) -> bool:
        """From one distribution, as the variances under chance assume."""
        return not (
            self.fit.data.has_clusters or self.contents.scale.mirrored or self.within_groups
        )

    @cached_property
    def _influence(self) -> tuple[float, ...]:
        """The number of items or clusters, and the sum of their influences' squares."""
        if math.isnan(self.fit.value):
            return math.nan, math.nan
        return _core.inference.influence_moments(self.fit, True)[:2]

    @property
    def standard_error(self) -> float:
        n, squares = self._influence
        tabular = self.contents.tabulated or self.coefficient.variance is Variance.TABLE
        lost = 0 if tabular and not self.contents.data.has_clusters else 1
        return math.sqrt(squares * n / (n - lost)) if n > 1 else math.nan

    @property
    def degrees_of_freedom(self) -> float:
        data = self.contents.data
        if self.coefficient.variance is Variance.ALL_ITEMS and not data.has_clusters:
            return data.totals()[0] - 1
        return self._influence[0] - 1

    def t_test(self) -> Tails:
        return t_test(
            self.fit.value, self.standard_error, self._influence[0], self.degrees_of_freedom
        )

    def chance_test(self) -> Tails:
        return self.coefficient.chance_test(self) or self.t_test()

    @property
    def why_undefined(self) -> str:
        data = self.contents.data
        if self.within_groups and self.fit.most_labels < 2:
            return "no group has two items that were rated twice; pool=True ignores the groups."
        if self.fit.most_labels < 2:
            return "no item was rated twice, so there is no pair of labels to compare."
        if own := self.coefficient.why_undefined(self):
            return own
        if self.within_groups:
            return "within each group, the labels that can be compared do not vary."
        if data.is_condensed or np.count_nonzero(data.labels_per_category()) < 2:
            return "only one category was used, and 0/0 is no evidence of reliability."
        return (
            "the labels that can be compared do not vary (one category only), so no disagreement "
            "is expected by chance."
        )

    @cached_property
    def notes(self) -> Notes:
        """Those of the measurement, without those of the labels."""
        undefined = math.isnan(self.fit.value)
        left_out = self.contents.data.totals()[0] - self.fit.n_items
        return (
            *([note("undefined", reason=self.why_undefined)] if undefined else []),
            *counted(**{"not_compared" if self.within_groups else "single_labels": left_out}),
            *[note("within_groups")] * self.within_groups,
            *self.assumptions,
            *self.coefficient.remarks(self),
        )
