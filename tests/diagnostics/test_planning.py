"""items_needed, against a published variance and by simulation."""

import math

import numpy as np
import pytest
from scipy.stats import norm

import coincide as co
from reference.crowds import crowd


def simulated(n_items, agreement, per_item, shares, seed):
    skills = [math.sqrt(agreement)] * per_item
    columns = crowd(skills, each=n_items, per_item=per_item, shares=shares, seed=seed)
    return co.krippendorff_alpha(co.Ratings.from_long(columns))


def mean_width(*design):
    return np.mean([np.ptp(simulated(*design, s).confidence_interval()[:2]) for s in range(30)])


@pytest.mark.parametrize("kappa", [0, 0.4, 0.9])
@pytest.mark.parametrize("p", [0.5, 0.1])
def test_two_raters_and_two_labels(kappa, p):
    # The variance of the intraclass kappa (Bloch and Kraemer 1989).
    variance = (1 - kappa) * (
        (1 - kappa) * (1 - 2 * kappa) + kappa * (2 - kappa) / (2 * p * (1 - p))
    )
    expected = math.ceil(variance * (2 * norm.ppf(0.95) / 0.05) ** 2)
    assert (
        co.items_needed(0.05, agreement=kappa, shares=[p, 1 - p], confidence_level=0.9) == expected
    )


@pytest.mark.parametrize(
    ("width", "agreement", "per_item", "shares"),
    [
        (0.1, 0.7, 2, (0.5, 0.5)),
        (0.1, 0.5, 5, (0.2,) * 5),
        (0.2, 0.8, 3, (0.9, 0.1)),
        (0.2, 0.3, 8, (0.6, 0.3, 0.1)),
    ],
)
def test_the_interval_is_as_wide_as_planned(width, agreement, per_item, shares):
    n = co.items_needed(width, agreement=agreement, labels_per_item=per_item, shares=shares)
    assert mean_width(n, agreement, per_item, shares) == pytest.approx(width, rel=0.1)


def test_from_a_pilot():
    design = 0.6, 3, (0.5, 0.3, 0.2)
    n = co.items_needed(0.06, pilot=simulated(200, *design, seed=99))
    assert mean_width(n, *design) == pytest.approx(0.06, rel=0.1)


@pytest.mark.parametrize(
    "options",
    [
        {"width": 0},
        {"width": np.nan},
        {"agreement": 1},
        {"labels_per_item": 1},
        {"labels_per_item": 2.5},
        {"shares": 1},
        {"shares": 10**12},
        {"shares": [1, 0]},
        {"shares": "ab"},
        {"confidence_level": 95},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(co.InputError, match=next(iter(options))):
        co.items_needed(**{"width": 0.1, **options})


def test_a_pilot_without_disagreement_is_refused():
    with pytest.raises(co.InputError, match="does not vary"):
        co.items_needed(0.1, pilot=co.cohen_kappa([0, 1] * 9, [0, 1] * 9))
