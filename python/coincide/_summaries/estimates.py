"""Interval alpha and the one-way ICC from a condensed tally.

Each coefficient is bound to a skeleton that has the data's numbers of items and clusters, and then
evaluated, with its gradient, at the real sums.
"""

import math
from functools import cached_property
from typing import Any, NoReturn, TypeVar

import numpy as np

from coincide import _core
from coincide._coefficients.alpha import alpha_coefficient
from coincide._coefficients.anova import Form
from coincide._coefficients.icc import IccEstimate, icc_coefficient
from coincide._core.coefficients import Definition, Fit
from coincide._core.distances import Distance
from coincide._data.contents import Contents
from coincide._data.scale import Categories
from coincide._errors import InputError, warn_undefined
from coincide._estimate import Estimate
from coincide._inference.coefficient import Coefficient
from coincide._summaries.moments import F, Floats, Moments
from coincide._summaries.tally import CONDENSED_LIMITS


def _terms(*sums: dict[F, int]) -> Floats:
    return np.array([[factors.get(feature, 0) for feature in F] for factors in sums], float)


# What an item adds to each sum, in the order of alpha.cpp with margin.cpp, and one_way_anova.cpp.
_ALPHA_TERMS = _terms(
    {F.WITHIN: 2, F.VARIANCE: 2}, {F.SIZE: 1}, {F.SUM: 1}, {F.BETWEEN: 1, F.WITHIN: 1}
)
_ICC_TERMS = _terms(
    {F.ITEM: 1, F.SINGLE: 1},
    {F.SIZE: 1, F.SINGLE: 1},
    {F.SQUARED_SIZE: 1, F.SINGLE: 1},
    {F.SUM: 1, F.SINGLE_SUM: 1},
    {F.BETWEEN: 1, F.SINGLE_SQUARE: 1},
    {F.WITHIN: 1},
)


class CondensedEstimate(Estimate):
    """An `Estimate` whose uncertainty comes from moments, and which cannot be resampled."""

    _terms = _ALPHA_TERMS
    _takes_singles = False

    def __init__(
        self,
        coefficient: Coefficient,
        definition: Definition,
        moments: Moments,
        notes: tuple[str, ...],
    ) -> None:
        contents, sums = _skeleton(moments), moments.sums
        singles = sums[F.SINGLE] * self._takes_singles
        n_items, n_labels = round(sums[F.ITEM] + singles), round(sums[F.SIZE] + singles)
        # At most the largest item's size, and equal to the mean size only if all are.
        most_labels = -(-round(sums[F.SQUARED_SIZE] + singles) // max(n_labels, 1))
        fit = _core.summaries.with_sums(
            Fit(definition, contents.data), self._terms @ sums, n_items, n_labels, most_labels
        )
        super().__init__(coefficient, fit, contents._replace(notes=notes), ())
        self._moments = moments

    def _influence_moments(self, published: bool) -> tuple[float, float, float]:
        """The number of units, and the sums of their centred influences' squares and cubes."""
        n = float(self._moments.sums[F.UNIT if self._takes_singles else F.PAIRED_UNIT])
        slopes = _core.summaries.gradient(self._fit, published) @ self._terms
        total, squares, cubes = self._moments.power_sums(slopes)
        mean = total / n
        return n, max(squares - mean * total, 0), cubes - mean * (3 * squares - 2 * mean * total)

    @cached_property
    def standard_error(self) -> float:
        """The analytic standard error over items, or over clusters if there are any."""
        if math.isnan(self.value):
            return math.nan
        n, squares, _ = self._influence_moments(published=True)
        return math.sqrt(squares * n / (n - 1)) if n > 1 else math.nan

    @cached_property
    def _curve(self) -> _core.inference.ConfidenceCurve:
        tails = self._moments.tail_sums()
        if math.isnan(self.value):
            return _core.summaries.curve_from_moments(self.value, 0, 0, 0, self._range(), tails)
        _, squares, cubes = self._influence_moments(published=False)
        # Clusters of unequal sizes s are worth (sum s^2)^2 / sum s^4 equal ones at the least. The
        # last sum is not kept, and is about (sum s^3)^2 / sum s^2.
        second, third = self._moments.products[[F.UNIT, F.ITEM], F.ITEM, F.ITEM].tolist()
        n_units = second**3 / third**2
        return _core.summaries.curve_from_moments(
            self.value, n_units, squares, cubes, self._range(), tails
        )

    def bootstrap(self, *arguments: Any, **options: Any) -> NoReturn:
        """Refused: the items are gone."""
        raise InputError(f"there are no items to resample; {CONDENSED_LIMITS}")


class CondensedIccEstimate(CondensedEstimate, IccEstimate):
    """The same with the F test."""

    _terms = _ICC_TERMS
    _takes_singles = True


_Result = TypeVar("_Result", bound=Estimate)


def interval_alpha(tally: Any) -> Estimate:
    distance = Distance.quadratic(_ends(tally._moments))
    coefficient = alpha_coefficient("interval", {"level": "interval"}, distance)
    definition = _core.coefficients.krippendorff_alpha(distance)
    return _warned(CondensedEstimate(coefficient, definition, tally._moments, tally.notes))


def one_way_icc(tally: Any, form: Form) -> IccEstimate:
    coefficient = icc_coefficient(form)
    definition = _core.coefficients.icc(_ends(tally._moments), *form)
    return _warned(CondensedIccEstimate(coefficient, definition, tally._moments, tally.notes))


def _warned(result: _Result) -> _Result:
    if math.isnan(result.value):
        warn_undefined(f"{result._coefficient.title}: {result.notes[0]}")
    return result


def _ends(moments: Moments) -> Floats:
    return np.unique([moments.low, moments.high])


def _skeleton(moments: Moments) -> Contents:
    """Two kinds of item, with one label and with more, and likewise two kinds of cluster."""
    scale, sums = Categories(_ends(moments)), moments.sums.round()
    every_code = list(range(scale.size))
    kinds = [([0], [1], sums[F.SINGLE]), (every_code, [2] * scale.size, sums[F.ITEM])]
    profiles = [kind for kind in kinds if kind[2]]
    paired = sums[F.PAIRED_UNIT]
    clusters = [([0], [1], sums[F.UNIT] - paired), ([len(profiles) - 1], [1], paired)]

    def stored(rows: list[Any]) -> tuple[Any, ...]:
        codes, counts, weights = zip(*(row for row in rows if row[2]), strict=True)
        lengths = np.array(list(map(len, codes)))
        return lengths, np.concatenate(codes), np.concatenate(counts), np.array(weights)

    data = _core.summaries.restore(
        stored(profiles),
        stored(clusters) if moments.clustered else None,
        np.array(every_code, np.uint32),
    )
    return Contents(data, scale, None, None)
