"""Light's kappa, and the indices that explain two raters' kappa."""

from itertools import combinations

import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

import coincide as co
from reference import exact
from reference.compare import assert_close
from reference.datasets import expected_entries
from reference.samples import as_columns, simulate_rows


@pytest.mark.parametrize(("view", "key", "entry"), expected_entries("light"))
def test_light_equals_irr(view, key, entry):
    assert_close(co.light_kappa(view.ratings).value, entry["value"])


@pytest.mark.parametrize("weights", [None, "linear", "quadratic", "ratio"])
@pytest.mark.parametrize(("n_raters", "missing"), [(2, 0.1), (4, 0), (12, 0.75)])
def test_light_is_the_mean_of_the_defined_pairs(weights, n_raters, missing):
    labels = [1, 2, 5]
    rows = simulate_rows(0, 30, n_raters, labels, missing=missing)
    kappas = []
    for a, b in combinations(range(n_raters), 2):
        shared = [[row[a], row[b]] for row in rows if None not in (row[a], row[b])]
        if len({label for pair in shared for label in pair}) > 1:
            kappas.append(exact.cohen_kappa(shared, weights, labels).value)
    estimate = co.light_kappa(co.Ratings.from_long(as_columns(rows)), weights)
    assert_close(estimate.value, sum(kappas) / len(kappas))
    assert (f"mean over {len(kappas)} of 66" in " ".join(estimate.notes)) == (n_raters == 12)


def test_light_without_a_defined_pair():
    ratings = co.Ratings.from_wide([[1, 1, None, None], [None, None, 2, 2]], rows="items")
    with pytest.warns(co.UndefinedAgreementWarning, match="each pair"):
        assert np.isnan(co.light_kappa(ratings).value)


@pytest.mark.parametrize(("n_raters", "limit"), [(1100, "500000 pairs"), (40_000, "of labels")])
def test_light_refuses_too_many_pairs(n_raters, limit):
    ratings = co.Ratings.from_wide(np.arange(n_raters)[None] % 2, rows="items")
    with pytest.raises(co.InputError, match=f"{limit}.*conger_kappa"):
        co.light_kappa(ratings)


@pytest.mark.parametrize("table", [[[40, 9], [6, 45]], [[80, 10], [5, 5]], [[25, 35], [5, 35]]])
def test_indices_of_a_two_by_two_table(table):
    (a, b), (c, d) = table
    prevalence, bias, pabak, _, kappa = co.kappa_indices(co.Ratings.from_table(table))
    assert_close(prevalence, abs(a - d) / 100)
    assert_close(bias, abs(b - c) / 100)
    assert_close(pabak, 2 * (a + d) / 100 - 1)
    # The identity of Byrt, Bishop and Carlin (1993).
    assert_close(kappa, (pabak - prevalence**2 + bias**2) / (1 - prevalence**2 + bias**2))


def test_maximum_kappa_equals_statsmodels():
    table = np.random.default_rng(0).integers(20, size=(4, 4))
    first, second = np.repeat(np.indices((4, 4)).reshape(2, -1), table.ravel(), axis=1)
    assert_close(co.kappa_indices(first, second).maximum_kappa, cohens_kappa(table).kappa_max)


def test_indices_of_one_category():
    with pytest.warns(co.UndefinedAgreementWarning, match="one category"):
        indices = co.kappa_indices(["y", "y"], ["y", "y"], categories=["n", "y"])
    assert indices[:3] == (1, 0, 1)
    assert np.isnan(indices[3:]).all()
