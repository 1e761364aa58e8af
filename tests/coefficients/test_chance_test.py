"""Tests against chance: other software's statistics, and the false-positive rate."""

import math

import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

import coincide as co
from reference.compare import assert_close
from reference.datasets import FUNCTION_NAMES, expected_entries
from reference.samples import as_columns, simulate_codes, simulate_rows


def null_variance(estimate):
    return (estimate.value / estimate.test().statistic) ** 2


def having(field, parameters):
    return [p for p in parameters if p.values[2] is None or field in p.values[2]]


@pytest.mark.parametrize(("view", "key", "entry"), having("se_null", expected_entries("cohen")))
def test_cohen(view, key, entry):
    name, *options = key.split("/")
    if name == "cohen_pair":
        estimate = co.cohen_kappa(view.ratings.select(raters=options))
    else:
        weights = None if options == ["identity"] else options[0]
        estimate = co.cohen_kappa(view.ratings, weights=weights)
    assert_close(math.sqrt(null_variance(estimate)), entry["se_null"])
    assert_close(estimate.test().statistic, entry["z_null"])


@pytest.mark.parametrize(("view", "key", "entry"), having("z_null", expected_entries("fleiss")))
def test_fleiss(view, key, entry):
    ratings, category = view.ratings, key.partition("/")[2]
    if category:
        ratings = co.Ratings.from_wide(np.array(view.rows) == int(category), rows="items")
    assert_close(co.fleiss_kappa(ratings).test().statistic, entry["z_null"])


@pytest.mark.parametrize(
    ("view", "key", "entry"),
    having(
        "p_one_sided", expected_entries(*(f"cac_raw/{name}/identity" for name in FUNCTION_NAMES))
    ),
)
def test_irrcac(view, key, entry):
    estimate = getattr(co, FUNCTION_NAMES[key.split("/")[1]])(view.ratings)
    assert_close(estimate.test(method="t").pvalue, entry["p_one_sided"])


def test_alternatives_and_an_asymmetric_matrix():
    table, weights = np.array([[9, 4, 2], [5, 7, 6], [3, 4, 6]]), [[0, 1, 4], [2, 0, 1], [3, 5, 0]]
    ratings = co.Ratings.from_table(table, categories=[1, 2, 3])
    estimate, p = co.cohen_kappa(ratings, weights=weights), table / table.sum()
    independent = np.outer(p.sum(1), p.sum(0))
    by_row, by_column = weights @ p.sum(0), p.sum(1) @ weights
    expected = (independent * weights).sum()
    squares = (independent * (weights - by_row[:, None] - by_column) ** 2).sum()
    assert_close(null_variance(estimate), (squares - expected**2) / expected**2 / table.sum())

    plain, peer = co.cohen_kappa(ratings), cohens_kappa(table)
    assert_close(plain.test().pvalue, peer.pvalue_one_sided)
    assert_close(plain.test(alternative="less").pvalue, 1 - peer.pvalue_one_sided)
    assert_close(plain.test(alternative="two-sided").pvalue, peer.pvalue_two_sided)
    with pytest.raises(co.InputError, match="alternative"):
        plain.test(alternative="both")


@pytest.mark.parametrize("weights", [None, "linear"])
def test_fleiss_z_is_standard_with_unequal_sizes(weights):
    statistics = []
    for seed in range(600):
        codes = simulate_codes(seed, 100, 6, 3, skill=0)
        codes[:50, 2:] = np.nan
        estimate = co.fleiss_kappa(co.Ratings.from_wide(codes, rows="items"), weights)
        statistics.append(estimate.test().statistic)
    assert 0.92 < np.std(statistics) < 1.08


def test_copies_within_clusters_are_no_evidence():
    rejected = []
    for seed in range(300):
        rows = [row for row in simulate_rows(seed, 40, 2, "ab", skill=0) for _ in range(5)]
        columns = as_columns(rows)
        columns["prompt"] = [item // 5 for item in columns["item"]]
        estimate = co.cohen_kappa(co.Ratings.from_long(columns, cluster="prompt"))
        rejected.append(estimate.test().pvalue < 0.05)
    assert 0.02 < np.mean(rejected) < 0.09


def test_without_variance():
    assert co.scott_pi([1, 2, 1], [1, 2, 1]).test() == (3, 1 / 8, "sign")
    assert co.cohen_kappa([1, 1, 1], [1, 2, 3]).test().pvalue == 1
    with pytest.warns(co.UndefinedAgreementWarning):
        assert math.isnan(co.cohen_kappa([1, 1], [1, 1]).test().pvalue)


@pytest.mark.parametrize("coefficient", [co.percent_agreement, co.gwet_ac, co.brennan_prediger])
def test_guessing_a_common_label_does_not_beat_chance(coefficient):
    independent = coefficient(co.Ratings.from_table([[810, 90], [90, 10]]))
    assert independent.test().pvalue == pytest.approx(0.5)
    assert independent.test(method="t").pvalue < 1e-9
    # Kappa is 0.4, and its variance under chance 1 / 100.
    assert coefficient(
        co.Ratings.from_table([[35, 15], [15, 35]])
    ).test().statistic == pytest.approx(4)
