"""When a rater's poor agreement is more than bad luck.

A flag needs both a large shortfall and a small p-value, after allowing for the number of raters.
"""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._diagnostics.columns import ratio

Floats = NDArray[np.float64]

FALSE_DISCOVERY_RATE = 0.05
POOR_SHARE = 0.5  # of the other raters' kappa
_MOSTLY = 0.9  # the share of one label at which a rater is said to give little else
_UNSEEN_MISTAKES = 3
_LARGE_MISTAKE = 4  # times the distance expected by chance


def adjusted(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment, over the values that are not NaN."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    result = np.full(len(p_values), np.nan)
    result[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return result


class Shortfall(NamedTuple):
    """By rater id."""

    kappa: Floats
    others: Floats  # the pooled kappa of all the other raters
    p_value: Floats  # that the rater's kappa is no lower; NaN if not tested
    n_effective: Floats  # how many independent labels the rater's are worth


def shortfall(
    raters: NDArray[Any], comparisons: _core.diagnostics.Comparisons, min_labels: int
) -> Shortfall:
    # Cohen's expected disagreement also pairs each label with its own reference, which pulls the
    # kappa of a few labels towards 0. These sums leave those pairs out.
    n = raters["n"]
    weight = np.maximum(n - 1, 0)
    observed = np.where(n > 1, weight * raters["observed"], 0)
    expected = np.where(n > 1, n * raters["expected"] - raters["observed"], 0)
    others = 1 - ratio(observed.sum() - observed, expected.sum() - expected)

    variance, skewness = comparisons.pooled_residuals()
    tested = (n >= min_labels) & (others > 0) & (expected > 0) & (variance > 0)
    p_value, effect = np.full(len(n), np.nan), comparisons.design_effects()
    if tested.any():
        own, rest = weight[tested], weight.sum() - weight[tested]
        excess = (observed - (1 - others) * expected)[tested] / own
        spread = weight * effect
        own, rest = own / effect[tested], rest**2 / (spread.sum() - spread[tested])
        z = excess / np.sqrt(variance * (1 / own + 1 / rest))
        p_value[tested] = _core.diagnostics.skewed_tail(z, skewness / np.sqrt(own))
    return Shortfall(1 - ratio(observed, expected), others, p_value, n / effect)


def one_label_p_values(
    raters: NDArray[Any], n_effective: Floats, shares: Floats, min_labels: int
) -> Floats:
    """The chance of giving one's favourite label so often, for raters who give little else.

    Where one label is usual, always giving it costs few disagreements, so this is the stronger
    evidence. `shares` are the categories' in the whole pool.
    """
    p_value = np.full(len(raters), np.nan)
    tested = (raters["n"] >= min_labels) & (raters["favourite_share"] >= _MOSTLY)
    if tested.any():
        from scipy.special import betainc

        own = raters[tested]
        usual = np.maximum(own["favourite_share_in_references"], shares[own["favourite"]])
        count = np.rint(own["favourite_share"] * own["n"])
        worth = n_effective[tested] / own["n"]
        p_value[tested] = betainc(
            worth * count, worth * (own["n"] - count) + 1, np.minimum(usual, 1)
        )
    return p_value


def wilson(share: Floats, n: Floats, confidence_level: float) -> tuple[Floats, Floats]:
    """Wilson's (1927) interval for a proportion; NaN where n is 0."""
    z = NormalDist().inv_cdf((1 + confidence_level) / 2)
    share, pull = np.clip(share, 0, 1), ratio(np.array(z * z), n)
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
    return np.clip(low, 0, share), np.clip(high, share, 1)


def kappa_interval(
    raters: NDArray[Any], n: Floats, nominal: bool, confidence_level: float
) -> tuple[Floats, Floats]:
    """Wilson's interval for the observed disagreement, over the expected one.

    The effective number `n` is replaced by that at which a proportion has kappa's variance, so the
    interval has the large-sample width, yet stays open for a rater who made no mistake. A short
    record may lack the rare, large mistakes, so the variance is taken with a few of them added.
    """
    observed, expected = raters["observed"], raters["expected"]
    typical = np.nansum(n * expected) / max(n.sum(), 1)
    mistake = 1 if nominal else np.minimum(1, _LARGE_MISTAKE * np.maximum(expected, typical))
    as_proportion = n * observed * (1 - observed) + _UNSEEN_MISTAKES * mistake
    effective = ratio(n * as_proportion, n * raters["variance"] + _UNSEEN_MISTAKES * mistake**2)
    least, most = wilson(observed, effective, confidence_level)
    low, high = (1 - ratio(limit, expected) for limit in (most, least))
    return np.maximum(low, np.minimum(-1, 1 - ratio(observed, expected))), high
