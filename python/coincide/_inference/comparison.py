"""The difference between two estimates."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coincide import _core
from coincide._errors import InputError
from coincide._estimate import Estimate
from coincide._inference.intervals import Limits, check_confidence_level
from coincide._inference.pairing import shared_units


class Comparison(NamedTuple):
    """``a - b``, with its interval and the two-sided p-value of no difference."""

    value: float
    low: float
    high: float
    pvalue: float
    paired: bool
    confidence_level: float

    def __str__(self) -> str:
        return (
            f"difference = {self.value:.3f}, {100 * self.confidence_level:g}% CI "
            f"[{self.low:.3f}, {self.high:.3f}], p = {self.pvalue:.2g} "
            f"({'paired' if self.paired else 'independent'})"
        )


def compare(
    a: Estimate, b: Estimate, *, paired: bool, confidence_level: float = 0.95
) -> Comparison:
    """The difference ``a - b`` between two guidelines, rounds or groups of raters.

    Parameters
    ----------
    a, b : Estimate
    paired : bool
        True if they share items, which are matched by id (for arrays, by position); items that
        only one of them has count too. False if they come from separate samples of items.
        Clusters are honoured either way.
    confidence_level : float

    Returns
    -------
    Comparison
        ``pvalue`` is below ``1 - confidence_level`` just when the interval leaves out 0. Both
        are about new items for the same raters.

    Examples
    --------
    >>> import coincide as co
    >>> before = co.cohen_kappa(co.Ratings.from_table([[35, 15], [15, 35]]))
    >>> after = co.cohen_kappa(co.Ratings.from_table([[45, 5], [5, 45]]))
    >>> change = co.compare(after, before, paired=False)
    >>> round(change.value, 2), change.low > 0, change.pvalue < 0.01
    (0.4, True, True)
    """
    for given in (a, b):
        if not isinstance(given, Estimate):
            raise TypeError(
                f"compare takes two estimates, such as krippendorff_alpha(ratings), not "
                f"{type(given).__name__}"
            )
    if not isinstance(paired, bool | np.bool_):
        raise InputError(f"paired must be True (shared items) or False, not {paired!r}")
    check_confidence_level(confidence_level)
    interval_at = _paired(a, b) if paired else _independent(a, b)
    value = a.value - b.value
    if math.isnan(value):
        return Comparison(value, value, value, value, bool(paired), confidence_level)
    pvalue = _core.inference.pvalue_of(interval_at, 0)
    return Comparison(value, *interval_at(confidence_level), pvalue, bool(paired), confidence_level)


def _paired(a: Estimate, b: Estimate) -> Callable[[float], Limits]:
    if a.value < b.value:  # so that the order of the arguments changes only the sign
        reverse = _paired(b, a)
        return lambda level: (-(limits := reverse(level))[1], -limits[0])
    units_a, units_b, n_units = shared_units(a._contents, b._contents)
    (a_low, a_high), (b_low, b_high) = a._range(), b._range()
    bounds = a_low - b_high, a_high - b_low
    curve = _core.inference.paired_curve(a._fit, units_a, b._fit, units_b, n_units, bounds)
    if not curve.is_thin or (a._long_scale() is None and b._long_scale() is None):
        return curve.interval

    def interval_at(level: float) -> Limits:
        """An unseen extreme item may move one side and not the other."""
        value, (low, high) = a.value - b.value, curve.interval(level)
        (a_down, a_up), (b_down, b_up) = (side._curve.unseen_reach(level) for side in (a, b))
        down, up = math.hypot(value - low, a_down, b_up), math.hypot(high - value, a_up, b_down)
        return max(value - down, bounds[0]), min(value + up, bounds[1])

    return interval_at


def _independent(a: Estimate, b: Estimate) -> Callable[[float], Limits]:
    """Each limit joins the two margins that lead to it (Newcombe 1998; Zou and Donner 2008)."""

    def interval_at(level: float) -> Limits:
        first, second = a._default_interval(level), b._default_interval(level)
        down = math.hypot(a.value - first.low, second.high - b.value)
        up = math.hypot(first.high - a.value, b.value - second.low)
        return a.value - b.value - down, a.value - b.value + up

    return interval_at
