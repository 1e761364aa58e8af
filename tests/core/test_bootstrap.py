"""The bootstrap has the distribution of resampling items, and one seed gives one result.

Each statistical test is seeded and rejects at 1e-4 or less.
"""

import math
from collections import Counter
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import stats

import coincide as co
from coincide import _core
from reference import exact, vectorised
from reference.compare import MULTI_RATER, TWO_RATER
from reference.samples import as_columns, as_floats, simulate_codes, simulate_rows, simulate_scores

SIGNIFICANCE = 1e-4
UNDEFINED = 99.0  # Stands for NaN among values that are sorted.


def wide(rows, **options):
    return co.Ratings.from_wide(rows, rows="items", **options)


def replicates(estimate, n_resamples, rng=0):
    return estimate.bootstrap(n_resamples, method="percentile", rng=rng).distribution


def assert_frequencies(observed, expected):
    """Pearson's test, with the cells that expect under five pooled into the largest."""
    observed, expected = np.array(observed, float), np.array(expected, float)
    rare, largest = expected < 5, np.argmax(expected)
    observed[largest] += observed[rare].sum()
    expected[largest] += expected[rare].sum()
    assert stats.chisquare(observed[~rare], expected[~rare]).pvalue > SIGNIFICANCE


@pytest.mark.parametrize(
    ("n", "p"),
    [
        *[(n, p) for n in (1, 7, 20, 61, 1000) for p in (0.01, 0.3, 0.5, 0.97)],
        *[(10**6, p) for p in (1e-6, 9.9e-6, 1.01e-5, 3e-5, 0.2, 1 - 2e-5)],
        *[(2**40, p) for p in (1e-12, 1e-10, 0.5)],
    ],
)
def test_binomial_sampler(n, p):
    draws = _core.inference.draw_binomial(n, p, 100_000, 1).astype(np.int64)
    assert 0 <= draws.min() <= draws.max() <= n
    law = stats.binom(n, p)
    quantiles = stats.norm.cdf(np.linspace(-3.5, 3.5, 41))
    edges = np.setdiff1d(law.ppf(quantiles), [n])
    observed = np.bincount(np.searchsorted(edges, draws), minlength=len(edges) + 1)
    assert_frequencies(observed, len(draws) * np.diff([0, *law.cdf(edges), 1]))
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 4.5 / math.sqrt(len(draws))


@pytest.mark.parametrize(("n", "p", "only"), [(0, 0.5, 0), (9, 0.0, 0), (9, 1.0, 9)])
def test_degenerate_binomials(n, p, only):
    assert set(_core.inference.draw_binomial(n, p, 50, 0).tolist()) == {only}


def enumerated_bootstrap(rows, compute):
    """The exact probability of each value over all resamples."""
    n, law = len(rows), Counter()
    for chosen in combinations_with_replacement(range(n), n):
        ways = math.factorial(n) / math.prod(map(math.factorial, Counter(chosen).values()))
        try:
            value = float(compute([rows[k] for k in chosen]).value)
        except ZeroDivisionError:
            value = UNDEFINED
        law[value] += ways / n**n
    return law


@pytest.mark.parametrize(
    ("name", "option"),
    [
        *[(name, weights) for name in MULTI_RATER + TWO_RATER for weights in (None, "linear")],
        *[("krippendorff_alpha", level) for level in ("nominal", "ordinal", "interval", "ratio")],
        ("krippendorff_alpha", "polar"),
        ("fleiss_kappa", "quadratic"),
        ("cohen_kappa", "quadratic"),
    ],
)
@pytest.mark.parametrize(
    "categories",
    [[1, 2, 4, 9], [0.1, 0.3, 0.7, 1.1], [1, 2, 4, 999_999_999], [0.1, 0.3, 1e4 + 0.1, 1e4 + 0.4]],
    ids=["whole", "inexact", "outlier", "two clumps"],
)
def test_replicates_follow_the_enumerated_bootstrap(name, option, categories):
    """Categories stay fixed, ordinal alpha re-ranks, and alpha and Cohen skip lone labels.

    A resample without the outlier must not be lost in the rounding of sums centred with it.
    """
    a, b, c, d = categories
    rows = [[a, a, a], [a, b, c], [c, c, None], [d, c, d], [b, None, None]]
    if name in TWO_RATER:
        rows = [row[:2] for row in rows]
    used = rows if name in MULTI_RATER else rows[:-1]
    law = enumerated_bootstrap(used, lambda rows: getattr(exact, name)(rows, option, categories))
    keyword = "level" if name == "krippendorff_alpha" else "weights"
    estimate = getattr(co, name)(wide(rows), **{keyword: option})
    result = estimate.bootstrap(20_000, method="percentile", rng=1)
    assert result.n_undefined == np.isnan(result.distribution).sum()

    values = np.array(sorted(law))
    drawn = np.where(np.isnan(result.distribution), UNDEFINED, result.distribution)
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, drawn)
    np.testing.assert_allclose(drawn, values[nearest], rtol=0, atol=1e-6)
    cell = np.cumsum(np.diff(values, prepend=values[0]) > 1e-5)  # Near-equal values share one.
    expected = np.bincount(cell, [20_000 * law[value] for value in values])
    assert_frequencies(np.bincount(cell[nearest], minlength=len(expected)), expected)


@pytest.mark.parametrize("n_items", [3, 50, 100_000])
def test_multinomial_over_profiles(n_items):
    """The number of agreeing items in a resample is binomial."""
    n_agreeing = 2 * n_items // 3
    table = [[n_agreeing // 2, n_items - n_agreeing], [0, n_agreeing - n_agreeing // 2]]
    drawn = replicates(co.percent_agreement(co.Ratings.from_table(table)), 20_000) * n_items
    np.testing.assert_allclose(drawn, np.round(drawn), atol=1e-6)
    assert_binomial(np.round(drawn), n_items, n_agreeing / n_items)


def test_common_and_rare_profiles_are_drawn_together():
    """Only the 300 rare profiles disagree; the others are ten common ones."""
    common = np.repeat(np.arange(10), 2 ** np.arange(1, 11))
    rare = 10 + 2 * np.arange(300)
    pairs = np.column_stack([np.r_[common, rare], np.r_[common, rare + 1]])
    drawn = (1 - replicates(co.percent_agreement(wide(pairs)), 5000)) * len(pairs)
    assert_binomial(np.round(drawn), len(pairs), 300 / len(pairs))


def assert_binomial(draws, n, p):
    """Spreading each draw over its step of the distribution function makes it uniform."""
    law = stats.binom(n, p)
    uniform = law.cdf(draws - 1) + np.random.default_rng(0).random(len(draws)) * law.pmf(draws)
    assert stats.kstest(uniform, "uniform").pvalue > SIGNIFICANCE


@pytest.mark.parametrize("n_items", [37, 1_025, 20_001])
@pytest.mark.parametrize("marked", [slice(1), slice(-1, None), slice(0, None, 2), slice(-20)])
def test_direct_draws_reach_every_item_equally(n_items, marked):
    """No two items share a profile, and the marked ones are those on which the raters agree."""
    a = 2 * np.arange(n_items)
    b = a + 1
    b[marked] = a[marked]
    drawn = replicates(co.percent_agreement(wide(np.column_stack([a, b]))), 1000) * n_items
    assert_binomial(np.round(drawn), n_items, np.mean(a == b))


@pytest.mark.parametrize(
    ("level", "data"),
    [
        ("nominal", simulate_codes(0, 400, 3, 2, missing=0.1)),
        ("nominal", simulate_codes(1, 150, 3, 300)),
        ("ordinal", simulate_codes(2, 300, 4, 5, missing=0.3)),
        ("ordinal", simulate_scores(3, 100, 3, missing=0.2)),
        ("interval", np.exp(simulate_scores(4, 200, 3, missing=0.2))),
    ],
)
def test_replicates_match_a_naive_item_bootstrap(level, data):
    pairable = data[np.sum(~np.isnan(data), axis=1) > 1]
    rng = np.random.default_rng(0)
    naive = []
    for _ in range(600):
        item, _, label = vectorised.long_columns(rng.choice(pairable, len(pairable)))
        naive.append(vectorised.alpha(item, label, level))
    ours = replicates(co.krippendorff_alpha(wide(data), level), 5000)
    assert stats.ks_2samp(ours, naive).pvalue > SIGNIFICANCE
    assert np.std(ours) == pytest.approx(np.std(naive), rel=0.12)


def test_percentile_and_basic_intervals_are_the_textbook_ones():
    alpha = co.krippendorff_alpha(wide(simulate_scores(5, 60, 3)), "interval")
    percentile, basic = (
        alpha.bootstrap(999, method=method, confidence_level=0.9, rng=3)
        for method in ("percentile", "basic")
    )
    low, high = np.quantile(percentile.distribution, [0.05, 0.95])
    assert (percentile.method, basic.method) == ("percentile", "basic")
    assert (percentile.low, percentile.high) == pytest.approx((low, high))
    assert (basic.low, basic.high) == pytest.approx((2 * alpha.value - high, 2 * alpha.value - low))
    assert percentile.standard_error == pytest.approx(np.std(percentile.distribution, ddof=1))


def efron_interval(value, distribution, acceleration):
    """The 95% BCa interval of Efron (1987). Ties with the estimate count as half below it."""
    drawn = distribution[~np.isnan(distribution)]
    bias = stats.norm.ppf(np.mean(np.sign(np.round(value - drawn, 11)) + 1) / 2)
    shifted = bias + stats.norm.ppf([0.025, 0.975])
    return np.quantile(drawn, stats.norm.cdf(bias + shifted / (1 - acceleration * shifted)))


@pytest.mark.parametrize(
    ("name", "option", "n_raters"),
    [
        ("krippendorff_alpha", "nominal", 3),
        ("krippendorff_alpha", "ordinal", 3),
        ("krippendorff_alpha", "interval", 3),
        ("fleiss_kappa", None, 3),
        ("cohen_kappa", "quadratic", 2),
    ],
)
def test_bca_interval_has_the_jackknife_acceleration(name, option, n_raters):
    rows = simulate_rows(6, 45, n_raters, [1, 1, 1, 2, 3, 6], skill=0.93)
    keyword = "level" if name == "krippendorff_alpha" else "weights"
    estimate = getattr(co, name)(wide(rows), **{keyword: option})
    result = estimate.bootstrap(9999, method="bca", rng=0)
    compute, categories = getattr(exact, name), exact.categories_of(rows)
    without = [compute(rows[:k] + rows[k + 1 :], option, categories).value for k in range(45)]
    deviations = np.mean(as_floats(without)) - as_floats(without)
    acceleration = np.sum(deviations**3) / (6 * np.sum(deviations**2) ** 1.5)
    assert abs(acceleration) > 0.02
    assert result.method == "bca"
    expected = efron_interval(estimate.value, result.distribution, acceleration)
    assert [result.low, result.high] == pytest.approx(expected, abs=1e-9)


def test_bca_interval_on_too_many_items_for_a_jackknife():
    """Influence values stand in for it. Heavy tails keep the acceleration far from zero."""
    scores = np.exp(1.2 * simulate_scores(1, 12_000, 2))
    alpha = co.krippendorff_alpha(wide(scores), "interval")
    result = alpha.bootstrap(1999, method="bca", rng=0)
    within, total, square = np.diff(scores)[:, 0] ** 2, scores.sum(1), np.square(scores).sum(1)
    variance = scores.var()
    of_variance = square - 2 * scores.mean() * total
    influence = within.mean() / (2 * variance) * of_variance - within
    expected, unaccelerated = (
        efron_interval(alpha.value, result.distribution, acceleration)
        for acceleration in (stats.skew(influence) / (6 * math.sqrt(len(scores))), 0)
    )
    assert np.abs(expected - unaccelerated).max() > 1e-3
    assert [result.low, result.high] == pytest.approx(expected, abs=1e-5)


def test_undefined_replicates_are_counted_and_left_out():
    alpha = co.krippendorff_alpha(wide([[0, 0]] * 18 + [[1, 1], [0, 1]]))
    result = alpha.bootstrap(5000, method="percentile", rng=0)
    assert len(result.distribution) == 5000
    assert stats.binomtest(result.n_undefined, 5000, 0.9**20).pvalue > SIGNIFICANCE
    expected = np.nanquantile(result.distribution, [0.025, 0.975])
    assert [result.low, result.high] == pytest.approx(expected)
    assert str(result.n_undefined) in str(result).replace(",", "")


SEEDED = {
    "profiles": (simulate_codes(7, 20_000, 5, 5, missing=0.2), "nominal", 999),
    "few items": (simulate_codes(7, 25, 3, 3, missing=0.2), "ordinal", 999),
    "scores": (simulate_scores(7, 20_001, 3), "interval", 150),
    "ranked scores": (simulate_scores(7, 3_001, 3), "ordinal", 100),
    "many classes": (simulate_codes(7, 5_001, 3, 2_000), "nominal", 100),
}


@pytest.mark.parametrize("method", ["auto", "bca"])
@pytest.mark.parametrize("case", SEEDED)
def test_one_seed_gives_the_same_bits_on_every_backend(case, method, on_every_backend):
    data, level, n_resamples = SEEDED[case]

    def compute():
        alpha = co.krippendorff_alpha(wide(data), level)
        result = alpha.bootstrap(n_resamples, method=method, rng=42)
        return result.distribution.tobytes(), result.low, result.high

    assert len(set(on_every_backend(compute).values())) == 1


@pytest.mark.parametrize("labels", [[1, 2, 3], ["b", "c", "a"], [k / 8 for k in range(400)]])
def test_one_seed_gives_the_same_bits_in_any_row_order_and_layout(labels):
    rows = simulate_rows(8, 200, 4, labels, missing=0.2)
    level = "interval" if len(labels) > 3 else "nominal"
    variants = [wide(rows), wide([row[::-1] for row in rows[::-1]])]
    variants += [co.Ratings.from_long(as_columns(rows, seed=seed)) for seed in (0, 1)]
    first, *others = (replicates(co.krippendorff_alpha(r, level), 200) for r in variants)
    for other in others:
        np.testing.assert_array_equal(other, first)


def test_seeds_and_generators():
    alpha = co.krippendorff_alpha(wide(simulate_scores(9, 50, 3)), "interval")
    assert not set(replicates(alpha, 200, rng=0)) & set(replicates(alpha, 200, rng=1))
    assert not set(replicates(alpha, 200, rng=None)) & set(replicates(alpha, 200, rng=None))
    generator = np.random.default_rng(5)
    first, second = (replicates(alpha, 200, rng=generator) for _ in range(2))
    assert len({*first, *second}) == 400
    np.testing.assert_array_equal(replicates(alpha, 200, rng=np.random.default_rng(5)), first)
