"""The test that raters agree no more than by chance."""

import math
from typing import TYPE_CHECKING, NamedTuple

from coincide import _core
from coincide._core.coefficients import Fit
from coincide._errors import check_choice

if TYPE_CHECKING:
    from coincide._estimate import Estimate


class ChanceTest(NamedTuple):
    """`method` is "z" (with the standard error under chance), "t", "f" or "sign"."""

    statistic: float
    pvalue: float
    method: str


def chance_test(
    estimate: "Estimate", *, alternative: str = "greater", method: str = "auto"
) -> ChanceTest:
    """z for Cohen's and Fleiss' kappa and F for an ICC, if items are independent; otherwise t."""
    from scipy.special import fdtr, ndtr, stdtr

    check_choice("alternative", alternative, ("greater", "less", "two-sided"))
    check_choice("method", method, ("auto", "t"))

    def result(statistic: float, below: float, above: float, name: str) -> ChanceTest:
        tails = {"greater": above, "less": below, "two-sided": 2 * min(below, above)}
        return ChanceTest(statistic, float(tails[alternative]), name)

    def z_test(variance: float) -> ChanceTest:
        # No variance means a rater who never varied, and so a kappa of 0 whatever the labels.
        if variance == 0:
            return ChanceTest(0.0, 1.0, "z")
        z = estimate.value / math.sqrt(variance)
        return result(z, float(ndtr(z)), float(ndtr(-z)), "z")

    data, coefficient = estimate._contents.data, estimate._coefficient
    if method == "auto" and coefficient.ignores_shares and coefficient.distance:
        # Raters who guess score above 0 on these, so the test is that of Fleiss' kappa.
        fit = Fit(_core.coefficients.fleiss_kappa(coefficient.distance), data)
        fleiss = coefficient._replace(name="fleiss_kappa")
        estimate = type(estimate)(fleiss, fit, estimate._contents, ())
    if method == "auto" and not data.has_clusters and not data.mirror:
        if table := getattr(estimate, "_table", None):
            return result(
                table.f, fdtr(table.df_items, table.df_residual, table.f), table.pvalue, "f"
            )
        if not math.isnan(variance := null_variance(estimate)):
            return z_test(variance)
    if math.isnan(estimate.value):
        return ChanceTest(math.nan, math.nan, "t")

    n_units = _core.inference.influence_moments(estimate._fit, True)[0]
    if estimate.standard_error < 1e-12:
        # Every unit says the same, which leaves t without a scale. A sign test needs none.
        below, above = (0.5**n_units if side * estimate.value > 1e-12 else 1.0 for side in (-1, 1))
        sign = result(n_units, below, above, "sign")
        return sign._replace(pvalue=min(sign.pvalue, 1.0))
    if estimate._coefficient.name == "krippendorff_alpha" and not data.has_clusters:
        n_units = data.totals()[0]  # as irrCAC 1.4 does
    t = estimate.value / estimate.standard_error
    return result(t, float(stdtr(n_units - 1, t)), float(stdtr(n_units - 1, -t)), "t")


def null_variance(estimate: "Estimate") -> float:
    """The variance of the value if all labels were independent; NaN if there is no formula."""
    name, distance = estimate._coefficient.name, estimate._coefficient.distance
    if distance and name == "cohen_kappa":
        return _core.coefficients.cohen_null_variance(estimate._fit, distance)
    if distance and name == "fleiss_kappa":
        return _core.coefficients.fleiss_null_variance(estimate._contents.data, distance)
    return math.nan
