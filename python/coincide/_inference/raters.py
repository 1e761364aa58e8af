"""Intervals for a claim about the pool that the raters came from."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from coincide import _core
from coincide._core.coefficients import Fit
from coincide._core.distances import Distance
from coincide._data.contents import Contents
from coincide._errors import InputError
from coincide._inference.intervals import ConfidenceInterval, Limits

if TYPE_CHECKING:
    from coincide._estimate import Estimate

MIN_RATERS = 10
_ENOUGH_RATERS = 15  # to hold, 24 times in 25, a kind of rater that is a fifth of the pool


class RaterVariance(NamedTuple):
    """The jackknife variance over raters, in units of the variance over items."""

    shared: float  # the part that the variance over items holds as well
    extra: float  # the rest; sampling error can make it negative
    degrees_of_freedom: float
    skewness: float


def interval_over_raters(estimate: "Estimate", over: str, level: float) -> ConfidenceInterval:
    n_raters = _count_raters(estimate._contents)
    interval = estimate._default_interval(level)
    if math.isnan(estimate.value):
        return interval
    interval = _widen(
        estimate.value,
        interval,
        estimate._curve.variance,
        estimate._rater_variance,
        over,
        level,
        estimate._range(),
    )
    if guessing := _unseen_share(n_raters, level):
        return interval._replace(low=min(interval.low, estimate._diluted((1 - guessing) ** 2)))
    return interval


def _count_raters(contents: Contents) -> int:
    """Refuses unless they are known, and enough."""
    if contents.rater_ids is None:
        raise InputError(
            "an interval over raters needs to know who gave each label; build the ratings with "
            "from_wide, or with from_long and a rater column"
        )
    if (n := np.count_nonzero(contents.data.labels_per_rater())) < MIN_RATERS:
        raise InputError(
            f"an interval over raters needs at least {MIN_RATERS} raters to show how their pool "
            f"varies, and there are {n}; use over='items', which is a claim about these raters"
        )
    return int(n)


def _unseen_share(n_raters: int, level: float) -> float:
    """How much of the pool may be guessers although a small panel has none: the mid-p limit."""
    return 1 - math.pow(1 - level, 1 / n_raters) if n_raters < _ENOUGH_RATERS else 0


def rater_variance(
    fit: Fit,
    curve: _core.inference.ConfidenceCurve,
    contents: Contents,
    distance: Distance | None,
) -> RaterVariance:
    if not _core.inference.affords_rater_variance(fit):
        # With this many raters or labels, raters inflate the variance of a coefficient that tracks
        # each of them much as they inflate that of Fleiss' kappa, which pools them.
        distance = distance or Distance.quadratic(contents.categories.scores("this interval"))
        fit = Fit(_core.coefficients.fleiss_kappa(distance), contents.data)
        curve = _core.inference.ConfidenceCurve(fit, (-1, 1), None)
    shared, extra, freedom, skewness = _core.inference.rater_variance(fit)
    if not curve.variance > 0:
        return RaterVariance(1, 0, freedom, 0)
    return RaterVariance(shared / curve.variance, extra / curve.variance, freedom, skewness)


def _widen(
    value: float,
    over_items: ConfidenceInterval,
    item_variance: float,
    raters: RaterVariance,
    over: str,
    level: float,
    bounds: Limits,
) -> ConfidenceInterval:
    """Add the raters' margin to the items' in quadrature (Zou and Donner 2008)."""
    from scipy.special import ndtri, stdtrit

    z = -float(ndtri((1 - level) / 2))
    t = -float(stdtrit(raters.degrees_of_freedom, (1 - level) / 2))
    # Half of the Cornish-Fisher term for a studentised mean: a few poor raters skew the pool.
    lean = min(max(raters.skewness * (2 * t * t + 1) / 12, -t / 2), t / 2)
    # With the items fixed, only the noise of their labels is left of the variance over items.
    kept = math.sqrt(raters.shared) if over == "raters" and 0 < raters.shared < 1 else 1

    def margin(items_margin: float, multiple: float) -> float:
        # The second term allows for `extra` being a difference of two estimates.
        added = multiple**2 * raters.extra + (t * t - z * z) * raters.shared
        return math.hypot(kept * items_margin, math.sqrt(max(added, 0) * item_variance))

    low = value - margin(value - over_items.low, t - lean)
    high = value + margin(over_items.high - value, t + lean)
    method = f"{over_items.method} + rater jackknife"
    return ConfidenceInterval(max(low, bounds[0]), min(high, bounds[1]), method)
