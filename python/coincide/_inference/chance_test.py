"""Tests that raters agree no more than by chance."""

import math
from typing import NamedTuple

from coincide._errors import public


@public
class ChanceTest(NamedTuple):
    """`method` is "z" (with the standard error under chance), "t", "f" or "sign"."""

    statistic: float
    pvalue: float
    method: str


class Tails(NamedTuple):
    """A test, before its alternative is chosen."""

    statistic: float
    below: float
    above: float
    method: str

    def against(self, alternative: str) -> ChanceTest:
        either = min(2 * min(self.below, self.above), 1.0)
        pvalue = {"greater": self.above, "less": self.below, "two-sided": either}[alternative]
        return ChanceTest(self.statistic, float(pvalue), self.method)


def z_test(value: float, null_variance: float) -> Tails | None:
    """None if there is no formula for the variance."""
    from scipy.special import ndtr

    if math.isnan(null_variance):
        return None
    if null_variance == 0:  # a rater who never varied, and so a kappa of 0 whatever the labels
        return Tails(0.0, 1.0, 1.0, "z")
    z = value / math.sqrt(null_variance)
    return Tails(z, float(ndtr(z)), float(ndtr(-z)), "z")


def t_test(value: float, error: float, n_units: float, freedom: float) -> Tails:
    from scipy.special import stdtr

    if error < 1e-12:
        # Every unit says the same, which leaves t without a scale. A sign test needs none.
        below, above = (0.5**n_units if side * value > 1e-12 else 1.0 for side in (-1, 1))
        return Tails(n_units, below, above, "sign")
    t = value / error
    return Tails(t, float(stdtr(freedom, t)), float(stdtr(freedom, -t)), "t")
