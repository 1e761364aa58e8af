"""The ICC against other software, exact unbalanced references and simulated truth."""

import gc
import math
import re
import weakref
from fractions import Fraction

import numpy as np
import pytest

import coincide as co
from coincide._coefficients.anova import parse_form
from reference.compare import assert_close
from reference.datasets import cases, expected_entries
from reference.samples import as_columns, as_rows, simulate_codes, simulate_scores

FORMS = ("1,1", "A,1", "C,1", "1,k", "A,k", "C,k")


def wide(rows):
    return co.Ratings.from_wide(rows, rows="items")


@pytest.mark.parametrize(("view", "key", "entry"), expected_entries("icc/"))
def test_psych_and_pingouin(view, key, entry):
    estimate = co.icc(view.ratings, key.removeprefix("icc/"))
    assert_close(estimate.value, entry["value"])
    assert_close(estimate.f, entry["F"])
    assert (estimate.df1, estimate.df2) == (entry["df1"], entry["df2"])
    assert estimate.pvalue == pytest.approx(entry["p"], rel=1e-9, abs=1e-300)
    assert estimate.test() == (estimate.f, estimate.pvalue, "f")
    low, high, _ = estimate.confidence_interval(method="f")
    assert_close(low, entry["ci_low"])
    assert_close(high, entry["ci_high"])


@pytest.mark.parametrize(("data", "expected"), cases("ICC"))
def test_cases_reported_against_other_tools(data, expected):
    ratings = wide(data["ratings"])
    for form in [expected["statistic"], *expected.get("aliases", [])]:
        assert_close(co.icc(ratings, form).value, Fraction(expected["exact"]))
    for form, value in expected.get("all_forms", {}).items():
        assert_close(co.icc(ratings, form).value, value)


@pytest.mark.parametrize(
    ("alias", "form"),
    [("ICC1", "1,1"), ("icc3k", "C,k"), ("2,1", "A,1"), (" a, K", "A,k"), ("ICC(1,k)", "1,k")],
)
def test_aliases(alias, form):
    assert str(parse_form(alias)) == form


@pytest.mark.parametrize("form", ["4,1", "A", "2", "A,3", "", None, 2])
def test_unknown_form(form):
    with pytest.raises(co.InputError, match="unknown form"):
        co.icc(wide([[1, 2], [3, 4]]), form)


def fit_exactly(columns, y):
    """The rank of the columns and the residual sum of squares, by Gram-Schmidt in fractions."""
    basis = []

    def project_out(vector):
        vector = np.array([Fraction(x) for x in vector])
        for known in basis:
            vector = vector - known * (vector @ known / (known @ known))
        return vector

    for column in columns:
        if (rest := project_out(column)).any():
            basis.append(rest)
    rest = project_out(y)
    return len(basis), rest @ rest


def exact_forms(rows):
    """Values, F and degrees of freedom, from the reductions in sums of squares."""
    cells = [(i, j, x) for i, row in enumerate(rows) for j, x in enumerate(row) if x is not None]
    item_of, rater_of, y = zip(*cells, strict=True)
    items, raters = ([[int(x == u) for x in ids] for u in set(ids)] for ids in (item_of, rater_of))
    n, sizes = len(y), [sum(column) for column in items]
    (n_items, within), (n_raters, about_raters) = fit_exactly(items, y), fit_exactly(raters, y)
    rank, sse = fit_exactly(items + raters, y)
    mse, msw = sse / (n - rank), within / (n - n_items)
    msb = (fit_exactly([[1] * n], y)[1] - within) / (n_items - 1)
    k0 = (n - Fraction(sum(m * m for m in sizes), n)) / (n_items - 1)
    item = (about_raters - sse - (rank - n_raters) * mse) / (n - n_raters)
    rater = (within - sse - (rank - n_items) * mse) / (n - n_items)
    k = n_items / sum(Fraction(1, m) for m in sizes)
    one_way = msb / msw, n_items - 1, n - n_items
    two_way = (about_raters - sse) / (rank - n_raters) / mse, rank - n_raters, n - rank
    return {
        "1,1": ((msb - msw) / (msb + (k0 - 1) * msw), *one_way),
        "1,k": (1 - msw / msb, *one_way),
        "A,1": (item / (item + rater + mse), *two_way),
        "A,k": (item / (item + (rater + mse) / k), *two_way),
        "C,1": (item / (item + mse), *two_way),
        "C,k": (item / (item + mse / k), *two_way),
    }


def biased_scores(seed, n_items, n_raters, missing):
    scores = simulate_scores(seed, n_items, n_raters, missing=missing)
    return np.round(4 * scores) + np.arange(n_raters) % 3


@pytest.mark.parametrize(
    ("seed", "n_raters", "missing", "teams"),
    [(0, 3, 0, False), (1, 4, 0.3, False), (2, 16, 0.75, False), (3, 6, 0.1, True)],
)
def test_exact_reference(seed, n_raters, missing, teams):
    scores = biased_scores(seed, 14, n_raters, missing)
    if teams:
        scores[:7, :3] = scores[7:, 3:] = np.nan
    rows = as_rows(scores)
    for ratings in (wide(scores), co.Ratings.from_long(as_columns(rows))):
        for form, (value, f, df1, df2) in exact_forms(rows).items():
            estimate = co.icc(ratings, form)
            assert_close(estimate.value, value, form)
            assert_close(estimate.f, f, form)
            assert (estimate.df1, estimate.df2) == (df1, df2)
            assert estimate.n_labels == np.count_nonzero(~np.isnan(scores))
            assert any("every score is used" in note for note in estimate.notes) == (missing > 0)


@pytest.mark.parametrize("n_raters", [4, 30])
def test_consistency_ignores_any_bias_even_with_gaps(n_raters):
    scores = simulate_scores(0, 200, n_raters, missing=0.5)
    shifted = scores + 1000 * np.arange(n_raters)
    assert_close(co.icc(wide(shifted), "C,1").value, co.icc(wide(scores), "C,1").value)


def test_a_sparse_crowd_recovers_the_truth():
    rng, n_items, n_raters = np.random.default_rng(0), 50_000, 20_000
    item = np.repeat(np.arange(n_items), 3)
    rater = rng.integers(1, n_raters // 3, (n_items, 3)).cumsum(axis=1)
    rater = ((rater + rng.integers(n_raters, size=(n_items, 1))) % n_raters).ravel()
    label = 2 * rng.normal(size=n_items)[item] + rng.normal(size=n_raters)[rater]
    label += rng.normal(size=len(item))
    ratings = co.Ratings.from_long({"item": item, "rater": rater, "label": label})
    for form, truth in zip(FORMS, [4 / 6, 4 / 6, 4 / 5, 12 / 14, 12 / 14, 12 / 13], strict=True):
        assert_close(co.icc(ratings, form).value, truth, form, tolerance=0.008)
    estimate = co.icc(ratings, "C,1")
    assert_close(estimate.bootstrap(200, rng=0).distribution.mean(), estimate.value, tolerance=1e-3)


def test_past_the_pole():
    ratings = wide([[1, 5], [5, 2], [3, 3], [2, 4]])
    with pytest.warns(co.UndefinedAgreementWarning, match="pole"):
        estimate = co.icc(ratings, "A,k")
    assert np.isnan([estimate.value, *estimate.confidence_interval(method="f")[:2]]).all()
    assert_close(estimate._table.value(parse_form("A,k")), Fraction(104, 17))


def test_a_limit_past_the_pole_is_unbounded():
    estimate = co.icc(wide([[1, 3], [4, 2], [3, 5], [2, 2]]), "A,k")
    low, high, _ = estimate.confidence_interval(method="f")
    assert low == -math.inf
    assert estimate.value < high < 1


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("missing", [0, 0.3])
def test_no_rounding_noise(form, missing):
    scores = biased_scores(0, 40, 5, missing)
    moved = co.icc(wide(scores + 1e9), form)
    assert_close(moved.value, co.icc(wide(scores), form).value)
    assert_close(moved.standard_error, co.icc(wide(scores), form).standard_error)
    with pytest.warns(co.UndefinedAgreementWarning, match="do not vary"):
        assert math.isnan(co.icc(wide(0 * scores + 0.1), form).value)
    perfect = co.icc(wide(0 * scores + 0.1 * np.arange(40)[:, None]), form)
    assert (perfect.value, perfect.f, perfect.pvalue) == (1, math.inf, 0)
    assert perfect.confidence_interval(method="f")[:2] == (1, 1)
    assert 0 < perfect.confidence_interval().low < 0.9999


@pytest.mark.parametrize(
    ("rows", "form", "reason"),
    [
        ([[1, 2, 3]], "1,1", "only one item"),
        ([[1, 2, 3]], "A,1", "only one item"),
        ([[1, None], [None, 2]], "1,1", "no item was rated twice"),
        ([[1], [2]], "C,1", "no item was rated twice"),
        ([[1, 2, None], [None, 4, 6]], "A,1", "one-way form"),
        ([[0.1, 0.7]] * 3, "C,1", "each rater's scores do not vary"),
        ([[0.1, 0.7], [0.7, 0.1], [0.3, 0.5]], "1,k", "pole"),
    ],
)
def test_undefined(rows, form, reason):
    with pytest.warns(co.UndefinedAgreementWarning, match=re.escape(reason)):
        estimate = co.icc(wide(rows), form)
    assert math.isnan(estimate.value)
    assert reason in repr(estimate)


def test_one_way_forms_need_no_raters():
    codes = simulate_codes(0, 50, 4, 5, missing=0.2)
    counts = co.Ratings.from_counts((codes[..., None] == np.arange(5)).sum(1), categories=range(5))
    for source in (counts, wide(codes).tally()):
        assert_close(co.icc(source, "1,k").value, exact_forms(as_rows(codes))["1,k"][0])
        with pytest.raises(co.InputError, match="one-way form"):
            co.icc(source, "A,1")


def test_text_needs_an_order():
    with pytest.raises(co.InputError, match="needs an order"):
        co.icc(wide([["low", "high"], ["low", "low"]]), "1,1")


def test_clusters_replace_the_f_test():
    scores = simulate_scores(0, 30, 3)
    columns = as_columns(as_rows(np.repeat(scores, 5, axis=0)))
    columns["prompt"] = [item // 5 for item in columns["item"]]
    copies = co.icc(co.Ratings.from_long(columns, cluster="prompt"), "C,1")
    assert_close(copies.standard_error, co.icc(wide(scores), "C,1").standard_error)
    assert copies.test().method == "t"
    with pytest.raises(co.InputError, match="clusters"):
        copies.confidence_interval(method="f")


def test_the_shared_analysis_dies_with_the_ratings():
    ratings = wide(simulate_scores(0, 10, 3))
    fit = weakref.ref(co.icc(ratings, "A,1")._measurement.fit)
    assert fit() is not None
    del ratings
    gc.collect()
    assert fit() is None


def test_same_bits_on_every_backend(on_every_backend):
    scores = simulate_scores(0, 10_000, 14, missing=0.7)
    results = on_every_backend(lambda: [co.icc(wide(scores), form).value for form in FORMS])
    assert len({tuple(values) for values in results.values()}) == 1
