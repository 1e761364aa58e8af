"""The default interval: its agreement with known ones, and what it promises on any data."""

import numpy as np
import pytest
from scipy import optimize, stats

import coincide as co
from reference.compare import MULTI_RATER, TWO_RATER
from reference.samples import as_columns, as_rows, simulate_codes, simulate_scores

NAMES = [*MULTI_RATER, *TWO_RATER, "krippendorff_alpha"]


def wide(rows, **options):
    return co.Ratings.from_wide(rows, rows="items", **options)


def mid_p_interval(successes, n):
    def excess(p, tail):
        return stats.binom.sf(successes, n, p) + stats.binom.pmf(successes, n, p) / 2 - tail

    low = optimize.brentq(excess, 0, 1, (0.025,))
    return low, 1 if successes == n else optimize.brentq(excess, 0, 1, (0.975,))


@pytest.mark.parametrize(
    ("n", "disagreements"), [(30, 0), (30, 3), (100, 50), (10**6, 0), (10**6, 8)]
)
def test_percent_agreement_is_close_to_the_mid_p_interval(n, disagreements):
    table = [[n - disagreements - 5, disagreements], [0, 5]]
    low, high, method = co.percent_agreement(co.Ratings.from_table(table)).confidence_interval()
    expected = mid_p_interval(n - disagreements, n)
    assert method == "dirichlet"
    assert (low, high) == pytest.approx(expected, abs=0.1 * (expected[1] - expected[0]))


@pytest.mark.parametrize("level", [0.5, 0.9, 0.99, 0.9999])
@pytest.mark.parametrize("name", NAMES)
def test_ample_data_gives_the_textbook_interval(name, level):
    estimate = getattr(co, name)(wide(simulate_codes(0, 20_000, 2, 4)))
    default, t = (estimate.confidence_interval(level, method=m) for m in ("auto", "t"))
    assert default.method == "moments"
    assert default[:2] == pytest.approx(t[:2], abs=0.01 * (t.high - t.low))


def test_lone_labels_do_not_widen_it():
    """Gwet's variance grows with them, though percent agreement ignores them."""
    pairs = simulate_codes(1, 2000, 2, 3)
    padded = np.vstack([pairs, [[0, np.nan]] * 20_000])
    plain, lone = (co.percent_agreement(wide(x)).confidence_interval() for x in (pairs, padded))
    assert lone[:2] == pytest.approx(plain[:2], abs=1e-9)


def test_a_rare_label_never_agreed_on_leaves_room_for_agreement():
    """Kappa 0.015 expects two agreements on it here, so seeing none cannot rule that out."""
    kappa = co.cohen_kappa(co.Ratings.from_table([[99_800, 100], [100, 0]]))
    assert kappa.confidence_interval(method="t").high < 0
    assert 0.015 < kappa.confidence_interval().high < 0.04


THIN = {
    "one item": [[0, 1]],
    "two agreeing items": [[0, 0], [1, 1]],
    "perfect": [[0, 0], [1, 1], [2, 2]] * 10,
    "one rare item": [[0, 0]] * 99 + [[1, 1]],
    "one disagreement": [[0, 0]] * 29 + [[0, 1]],
    "always opposed": [[0, 1], [1, 0]] * 10,
    "constant and opposed": [[0, 1]] * 20,
    "one rater constant": [[0, 0], [0, 1]] * 200,
    "extremes of a scale": [[0, 4], [4, 0], [1, 3]] * 3,
}


@pytest.mark.parametrize("case", THIN)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_never_empty_and_never_out_of_range(name, weighted, case):
    option = {"level": "interval"} if name == "krippendorff_alpha" else {"weights": "quadratic"}
    estimate = getattr(co, name)(wide(THIN[case]), **(option if weighted else {}))
    lowest = 0 if name == "percent_agreement" else -1
    if weighted and name in ("brennan_prediger", "gwet_ac"):
        scale = np.unique(THIN[case])
        lowest = 1 - np.ptp(scale) ** 2 / (2 * scale.var())
    for interval in (estimate.confidence_interval(), estimate.bootstrap(199, rng=0)):
        assert lowest - 1e-12 <= interval.low <= estimate.value <= interval.high <= 1
        assert interval.high - interval.low > 0.005


def test_brennan_prediger_stays_above_its_own_floor():
    estimate = co.brennan_prediger(wide([[0, 1], [1, 2], [2, 3], [3, 4], [4, 4]]))
    assert estimate.confidence_interval(0.999).low == pytest.approx(-1 / 4)


@pytest.mark.parametrize("n", [10**4, 10**9, 10**14])
@pytest.mark.parametrize("name", NAMES)
def test_huge_perfect_samples_follow_the_rule_of_three(name, n):
    low, high, _ = getattr(co, name)(co.Ratings.from_table([[n, 0], [0, n]])).confidence_interval()
    disagreement = (1 - low) * (1 if name == "percent_agreement" else 0.5)
    assert high == 1
    assert 2.4 < disagreement * 2 * n < 3.7


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_perfect_agreement_on_very_many_labels(level):
    n = 60_000
    alpha = co.krippendorff_alpha(wide(np.arange(n)[:, None].repeat(2, axis=1)), level)
    low, high, _ = alpha.confidence_interval()
    assert high == 1
    assert 2 < (1 - low) * n < 12


def test_percent_agreement_on_one_category():
    low, high, _ = co.percent_agreement(wide([["a", "a"]] * 100)).confidence_interval()
    assert (low, high) == pytest.approx(mid_p_interval(100, 100), abs=0.005)


@pytest.mark.parametrize("n_items", [8, 60, 3000])
def test_intervals_grow_with_the_level(n_items):
    alpha = co.krippendorff_alpha(wide(simulate_codes(2, n_items, 3, 3)), "nominal")
    levels = [0.01, 0.5, 0.8, 0.95, 0.99, 0.999, 0.99999, 1 - 1e-16]
    lows, highs, _ = zip(*map(alpha.confidence_interval, levels), strict=True)
    assert [*lows[::-1], *highs] == sorted([*lows, *highs])
    assert np.all(np.diff(np.subtract(highs, lows)[:5]) > 0)


def test_row_order_layout_and_tallying_change_nothing():
    codes = simulate_codes(3, 80, 4, 3, missing=0.2)
    variants = [wide(codes), wide(codes[::-1, ::-1]), wide(codes).tally()]
    variants.append(co.Ratings.from_long(as_columns(as_rows(codes))))
    assert len({co.krippendorff_alpha(r, "ordinal").confidence_interval() for r in variants}) == 1


@pytest.mark.parametrize(
    ("data", "level"),
    [
        (simulate_codes(4, 40, 10, 3, missing=0.2), "nominal"),
        (simulate_scores(4, 60, 10, missing=0.6), "ordinal"),
        (simulate_scores(4, 20_000, 10, missing=0.7), "interval"),
    ],
)
def test_same_bits_on_every_backend(data, level, on_every_backend):
    def compute():
        alpha = co.krippendorff_alpha(wide(data), level)
        fewer = co.krippendorff_alpha(wide(data[:, 1:]), level)
        intervals = (alpha.confidence_interval(over=over) for over in ("items", "both"))
        return *intervals, co.compare(alpha, fewer, paired=True)

    assert len(set(on_every_backend(compute).values())) == 1


def in_clusters(codes, copies):
    columns = as_columns(as_rows(codes.repeat(copies, axis=0)))
    columns["prompt"] = [item // copies for item in columns["item"]]
    return co.Ratings.from_long(columns, cluster="prompt")


@pytest.mark.parametrize("skill", [0.7, 1])
@pytest.mark.parametrize("coefficient", [co.fleiss_kappa, co.conger_kappa])
def test_a_cluster_of_copies_says_no_more_than_one_item(coefficient, skill):
    codes = simulate_codes(5, 40, 3, 2, skill=skill)
    single = coefficient(wide(codes)).confidence_interval()
    copied = coefficient(in_clusters(codes, 10))
    for interval in (copied.confidence_interval(), copied.bootstrap(199, rng=0)):
        assert interval[:2] == pytest.approx(single[:2], abs=0.08 * (single.high - single.low))


def test_one_cluster_says_nothing():
    columns = as_columns(as_rows(simulate_codes(6, 50, 2, 2)))
    ratings = co.Ratings.from_long(columns | {"prompt": [0] * 100}, cluster="prompt")
    assert co.fleiss_kappa(ratings).confidence_interval()[:2] == (-1, 1)


def test_bootstrap_is_bca_unless_the_data_is_thin():
    ample = co.fleiss_kappa(wide(simulate_codes(7, 500, 3, 3)))
    assert ample.bootstrap(999, rng=0)[:3] == ample.bootstrap(999, method="bca", rng=0)[:3]
    thin = co.cohen_kappa(co.Ratings.from_table([[4990, 3], [2, 5]]))
    assert thin.bootstrap(999, rng=0)[:3] == thin.confidence_interval()
