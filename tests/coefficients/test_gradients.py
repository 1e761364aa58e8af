"""Every hand-written gradient against central differences, made by adding and removing items."""

from functools import partial

import numpy as np
import pytest

import coincide as co
from coincide import _core
from reference.samples import simulate_codes

COPIES = 400
KAPPAS = (
    "percent_agreement",
    "fleiss_kappa",
    "brennan_prediger",
    "gwet_ac",
    "conger_kappa",
    "light_kappa",
)
WEIGHTS = (None, "linear", "quadratic", "circular", "radical")
ASYMMETRIC = [[0, 1, 4, 2], [2, 0, 1, 3], [3, 5, 0, 1], [1, 2, 2, 0]]
FORMS = ("1,1", "A,1", "C,1", "1,k", "A,k", "C,k")


def case(name, n_raters=4, n_categories=4, **options):
    compute = partial(getattr(co, name), **options)
    return pytest.param(compute, n_raters, n_categories, id=f"{name}-{n_raters}-{options}")


@pytest.mark.parametrize(
    ("compute", "n_raters", "n_categories"),
    [
        *(case(name, weights=weights) for name in KAPPAS for weights in WEIGHTS),
        *(case(name, 2, weights=w) for name in ("cohen_kappa", "scott_pi") for w in WEIGHTS),
        case("cohen_kappa", 2, weights=ASYMMETRIC),
        case("light_kappa", weights=ASYMMETRIC),
        *(case("krippendorff_alpha", level=x) for x in ("nominal", "ordinal", "interval", "ratio")),
        case("krippendorff_alpha", 5, 40, level="ordinal"),
        *(case("icc", n_raters, form=form) for form in FORMS for n_raters in (3, 14)),
    ],
)
def test_influences_equal_finite_differences(compute, n_raters, n_categories):
    patterns = simulate_codes(3, 14, n_raters, n_categories, missing=0.25)
    patterns = patterns[~np.isnan(patterns).all(axis=1)]
    data = np.repeat(patterns, COPIES, axis=0)

    def estimate(rows):
        return compute(co.Ratings.from_wide(rows, rows="items"))

    whole, slopes = estimate(data), []
    for i, pattern in enumerate(patterns):
        more, fewer = estimate(np.vstack([data, pattern])), estimate(np.delete(data, i * COPIES, 0))
        if more.n_items > whole.n_items:
            slopes.append((more.value - fewer.value) / 2)
    deviations = np.array(slopes) - np.mean(slopes)
    n, squares, cubes, _ = _core.inference.influence_moments(whole._measurement.fit, False)
    assert n == COPIES * len(slopes)
    # A crowd's influences also allow for the cost of fitting each rater, 1 in 4,000 here.
    tolerance = 2e-3 if compute.func is co.icc and n_raters == 14 else 1e-5
    assert squares == pytest.approx(COPIES * np.sum(deviations**2), rel=tolerance, abs=0)
    scale = COPIES * np.sum(np.abs(deviations) ** 3)
    assert cubes == pytest.approx(COPIES * np.sum(deviations**3), rel=0, abs=2 * tolerance * scale)
