"""Values, standard errors and t intervals equal those of other software and of the literature."""

from fractions import Fraction

import numpy as np
import pytest

import coincide as co
from reference.compare import assert_close
from reference.datasets import FUNCTION_NAMES, cases, expected_entries, views
from reference.distances import agreement_weights
from reference.exact import categories_of

LEVEL_OF_WEIGHTS = {
    "identity": "nominal",
    "quadratic": "interval",
    "ratio": "ratio",
    "bipolar": "polar",
    "circular": "circular",
}


def alpha_of(view, level):
    if level != "circular":
        return co.krippendorff_alpha(view.ratings, level)
    categories = categories_of(view.rows)
    return co.krippendorff_alpha(view.ratings, level, period=categories[-1] - categories[0] + 1)


def weighted_alpha_of(view, family):
    if family in LEVEL_OF_WEIGHTS:
        return alpha_of(view, LEVEL_OF_WEIGHTS[family])
    weights = agreement_weights(family, categories_of(view.rows))
    return co.krippendorff_alpha(view.ratings, lambda a, b: float(1 - weights[a, b]))


def weights_named(family):
    return None if family == "identity" else family


@pytest.mark.parametrize(("view", "key", "entry"), expected_entries("alpha/"))
def test_alpha(view, key, entry):
    assert_close(alpha_of(view, key.removeprefix("alpha/")).value, entry["value"])


@pytest.mark.parametrize(("view", "key", "entry"), expected_entries("cac_"))
def test_irrcac(view, key, entry):
    function, coefficient, family = key.split("/")
    if coefficient == "krippendorff":
        estimate = weighted_alpha_of(view, family)
    else:
        ratings = view.ratings
        if function == "cac_counts" and view.layout == "long":
            counts = view.frame.groupby(["item", "label"]).size().unstack(fill_value=0)
            ratings = co.Ratings.from_counts(counts)
        compute = getattr(co, FUNCTION_NAMES[coefficient])
        estimate = compute(ratings, weights=weights_named(family))
        assert_close(estimate.observed, entry["pa"], "observed")
        if coefficient not in ("percent", "scott"):  # Python irrCAC prints 0 for Scott's.
            assert_close(estimate.expected, entry["pe"], "expected")
    assert_close(estimate.value, entry["value"], "value")
    if (function, coefficient) == ("cac_counts", "krippendorff"):
        return  # irrCAC's variance for counts contradicts its own for the same raw ratings.
    assert_close(estimate.standard_error, entry["se"], "standard error")
    interval = estimate.confidence_interval(method="t")
    assert_close(interval.low, entry["ci_low"], "low")
    assert_close(interval.high, entry["ci_high"], "high")


@pytest.mark.parametrize(("view", "key", "entry"), expected_entries("fleiss", "conger"))
def test_fleiss_and_conger(view, key, entry):
    name, _, category = key.partition("_category/")
    ratings = view.ratings
    if category:
        ratings = co.Ratings.from_wide(np.array(view.rows) == int(category), rows="items")
    assert_close(getattr(co, FUNCTION_NAMES[name])(ratings).value, entry["value"])


@pytest.mark.parametrize(("view", "key", "entry"), expected_entries("cohen/"))
def test_cohen_from_table_and_from_labels(view, key, entry):
    weights = weights_named(key.removeprefix("cohen/"))
    for arguments in ([view.ratings], np.array(view.rows).T):
        estimate = co.cohen_kappa(*arguments, weights=weights)
        assert_close(estimate.value, entry["value"], "value")
        assert_close(estimate.standard_error, entry["se"], "standard error")


@pytest.mark.parametrize(("view", "key", "entry"), expected_entries("cohen_pair/"))
def test_cohen_for_two_of_several_raters(view, key, entry):
    estimate = co.cohen_kappa(view.ratings.select(raters=key.split("/")[1:]))
    assert_close(estimate.value, entry["value"], "value")
    assert_close(estimate.standard_error, entry["se"], "standard error")
    assert estimate.n_items == entry["n"]


@pytest.mark.usefixtures("shared_data")
def test_counts_of_real_data():
    for view in views().values():
        if view.shape and not view.shape.get("repeat_item_rater_rows"):
            ratings, shape = view.ratings, view.shape
            assert (ratings.n_labels, ratings.n_items) == (shape["ratings"], shape["items"]), view
            assert len(ratings.categories) == shape["distinct_labels"], view
            assert "raters" not in shape or ratings.n_raters == shape["raters"], view


@pytest.mark.parametrize("keep", ["first", "last"])
@pytest.mark.usefixtures("shared_data")
def test_conflicting_rows_of_real_data(keep):
    frame = views()["convabuse", "file"].frame
    with pytest.raises(co.InputError, match="duplicates="):
        co.Ratings.from_long(frame)
    expected = views()["convabuse", f"{keep} row per item+rater"].values["alpha/ordinal"]["value"]
    ratings = co.Ratings.from_long(frame, duplicates=keep)
    assert_close(co.krippendorff_alpha(ratings, "ordinal").value, expected)


@pytest.mark.parametrize("keywords", [{"item": ["item", "aspect"]}, {"by": "aspect"}])
@pytest.mark.usefixtures("shared_data")
def test_questions_pooled_from_real_data(keywords):
    frame = views()["summeval", "humans, aspects pooled (item = item+aspect)"]
    expected = frame.values["alpha/interval"]["value"]
    frame = frame.frame.assign(item=frame.frame["item"].str.split().str[0])
    ratings = co.Ratings.from_long(frame, **keywords)
    assert ratings.n_items == 6400
    assert_close(co.krippendorff_alpha(ratings, "interval", pool=True).value, expected)


STATISTICS = {
    "cohen_kappa": co.cohen_kappa,
    "cohen_kappa_quadratic": lambda ratings: co.cohen_kappa(ratings, weights="quadratic"),
    "fleiss_kappa": co.fleiss_kappa,
    "gwet_ac1": co.gwet_ac,
    "percent_agreement": co.percent_agreement,
    "alpha_nominal": co.krippendorff_alpha,
    "alpha_interval": lambda ratings: co.krippendorff_alpha(ratings, "interval"),
    "alpha_masi": lambda ratings: co.krippendorff_alpha(ratings, "masi"),
}


@pytest.mark.parametrize(("data", "expected"), cases(*STATISTICS))
def test_cases_reported_against_other_tools(data, expected):
    if "rows" in data:
        columns = map(list, zip(*data["rows"], strict=True))
        ratings = co.Ratings.from_long(dict(zip(("rater", "item", "label"), columns, strict=True)))
    else:
        categories = data.get("categories")
        ratings = co.Ratings.from_wide(data["ratings"], rows="items", categories=categories)
    for name in STATISTICS.keys() & expected.keys():
        assert_close(STATISTICS[name](ratings).value, expected[name], name)
    compute = STATISTICS[expected["statistic"]]
    if expected["value"] is None:
        with pytest.warns(co.UndefinedAgreementWarning):
            assert np.isnan(compute(ratings).value)
        return
    estimate = compute(ratings)
    assert_close(estimate.value, Fraction(expected["exact"]))
    if "se" in expected:
        assert_close(estimate.standard_error, expected["se"])
        interval = estimate.confidence_interval(method="t")
        assert [interval.low, interval.high] == pytest.approx(expected["ci95_t"], abs=1e-9)


def test_ordinal_alpha_from_plain_lists():
    raters = [[1, 2, 3, 3, 2, 1, 4, 1], [1, 2, 3, 3, 2, 2, 4, 1], [None, 2, 3, 4, 2, 1, 4, 1]]
    alpha = co.krippendorff_alpha(co.Ratings.from_wide(raters, rows="raters"), level="ordinal")
    assert_close(float(alpha), Fraction(40239, 43286), tolerance=1e-14)


@pytest.mark.parametrize(
    ("table", "kappa"), [([[45, 5], [10, 40]], 0.7), ([[1, 4], [4, 91]], 3 / 19)]
)
def test_cohen_from_small_tables(table, kappa):
    assert_close(co.cohen_kappa(co.Ratings.from_table(table)).value, kappa, tolerance=1e-14)
