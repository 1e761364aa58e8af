"""Leaving out each rater, and the intervals that rest on it."""

import numpy as np
import pytest
from scipy import stats

import coincide as co
from coincide import _core
from reference import exact
from reference.compare import MULTI_RATER
from reference.samples import as_columns, as_rows, simulate_codes, simulate_rows


def wide(rows, **options):
    return co.Ratings.from_wide(rows, rows="items", **options)


def unequal_raters(seed, n_items, n_raters, missing=0.0):
    skill = np.linspace(0.3, 1, n_raters)
    return simulate_codes(seed, n_items, n_raters, 3, missing=missing, skill=skill)


@pytest.mark.parametrize(
    ("name", "option", "n_categories"),
    [
        *[(name, weights, 4) for name in MULTI_RATER for weights in (None, "quadratic")],
        *[
            ("krippendorff_alpha", level, 4)
            for level in ("nominal", "ordinal", "interval", "ratio")
        ],
        ("krippendorff_alpha", "ordinal", 20),
    ],
)
def test_values_without_each_rater_are_exact(name, option, n_categories):
    categories = list(range(1, n_categories + 1))
    rows = simulate_rows(0, 25, 5, categories, missing=0.45)
    keyword = "level" if name == "krippendorff_alpha" else "weights"
    estimate = getattr(co, name)(wide(rows, categories=categories), **{keyword: option})
    without = ([row[:k] + row[k + 1 :] for row in rows] for k in range(5))
    expected = [float(getattr(exact, name)(rest, option, categories).value) for rest in without]
    assert _core.inference.values_without_raters(estimate._measurement.fit) == pytest.approx(
        expected, abs=1e-12
    )


def test_without_the_only_rater_who_varies_alpha_is_undefined():
    rows = [[0.1, 0.1, 0.1, label] for label in (0.3, 0.7, 0.1)]
    values = _core.inference.values_without_raters(
        co.krippendorff_alpha(wide(rows), "interval")._measurement.fit
    )
    assert np.isnan(values).tolist() == [False, False, False, True]


def test_raters_in_batches_when_there_are_very_many_sums():
    codes = simulate_codes(1, 300, 50, 100_000, missing=0.9)
    ratings = wide(codes, categories=np.arange(100_000))
    values = _core.inference.values_without_raters(co.krippendorff_alpha(ratings)._measurement.fit)
    for rater in (0, 49):
        rest = co.krippendorff_alpha(wide(np.delete(codes, rater, axis=1)))
        assert values[rater] == pytest.approx(rest.value, abs=1e-12)


@pytest.mark.parametrize("name", [*MULTI_RATER, "krippendorff_alpha"])
def test_where_raters_dominate_it_is_the_jackknife_interval(name):
    coefficient, codes = getattr(co, name), unequal_raters(2, 4000, 12, missing=0.3)
    without = [coefficient(wide(np.delete(codes, k, axis=1))).value for k in range(12)]
    width = 2 * stats.t(11).ppf(0.975) * np.sqrt(11 * np.var(without))
    for over in ("raters", "both"):
        low, high, _ = coefficient(wide(codes)).confidence_interval(over=over)
        assert high - low == pytest.approx(width, rel=0.02)


def test_equal_raters_add_little_to_the_interval_over_items():
    alpha = co.krippendorff_alpha(wide(simulate_codes(3, 3000, 200, 3, missing=0.985)))
    items, both = (alpha.confidence_interval(over=over) for over in ("items", "both"))
    assert 1 <= (both.high - both.low) / (items.high - items.low) < 1.2


def test_fixed_items_take_away_the_variance_between_them():
    rng = np.random.default_rng(4)
    alpha = co.krippendorff_alpha(
        wide(rng.normal(size=(30, 1)) + rng.normal(size=(30, 40))), "interval"
    )
    raters, both = (alpha.confidence_interval(over=over) for over in ("raters", "both"))
    assert raters.high - raters.low < (both.high - both.low) / 2


def test_copies_within_a_cluster_are_not_taken_for_rater_effects():
    codes = unequal_raters(5, 300, 20, missing=0.7)
    columns = as_columns(as_rows(codes.repeat(4, axis=0)))
    columns["prompt"] = [item // 4 for item in columns["item"]]
    copied = co.fleiss_kappa(co.Ratings.from_long(columns, cluster="prompt"))
    expected = co.fleiss_kappa(wide(codes)).confidence_interval(over="both")
    assert copied.confidence_interval(over="both")[:2] == pytest.approx(expected[:2], abs=0.002)


def test_conger_with_very_many_raters():
    """It follows Fleiss' kappa, from which it then hardly differs."""
    ratings = wide(unequal_raters(6, 5000, 600, missing=0.98))
    conger, fleiss = (f(ratings) for f in (co.conger_kappa, co.fleiss_kappa))
    both = conger.confidence_interval(over="both")
    assert both[:2] == pytest.approx(fleiss.confidence_interval(over="both")[:2], abs=0.002)
    assert both.low < conger.confidence_interval().low - 0.01


def test_dropped_raters_do_not_count():
    codes = unequal_raters(7, 200, 14)
    dropped = co.fleiss_kappa(wide(codes).drop(raters=[0, 1])).confidence_interval(over="both")
    absent = co.fleiss_kappa(wide(codes[:, 2:])).confidence_interval(over="both")
    assert dropped[:2] == pytest.approx(absent[:2], abs=1e-9)


@pytest.mark.parametrize("over", ["raters", "both"])
def test_perfect_agreement_keeps_its_width(over):
    kappa = co.fleiss_kappa(wide([[0] * 10, [1] * 10] * 10))
    assert kappa.confidence_interval(over=over).low < 0.95


@pytest.mark.parametrize(
    ("ratings", "options", "cause"),
    [
        (wide(unequal_raters(8, 30, 9)), {}, "at least 10 raters.*there are 9"),
        (wide(unequal_raters(8, 30, 10)).drop(raters=[0]), {}, "there are 9"),
        (co.Ratings.from_counts([[10, 2], [1, 11]]), {}, "which rater gave each label"),
        (wide(unequal_raters(8, 30, 10)), {"method": "t"}, "leave method out"),
    ],
)
def test_refusals(ratings, options, cause):
    with pytest.raises(co.InputError, match=cause):
        co.fleiss_kappa(ratings).confidence_interval(over="both", **options)


@pytest.mark.parametrize("over", ["raters", "both"])
def test_a_small_panel_leaves_room_for_guessers(over):
    def lowest(estimate):
        return estimate.confidence_interval(over=over).low

    codes = simulate_codes(0, 2000, 20, 4, skill=np.full(20, 0.9))
    ten, guessing = wide(codes[:, :10]), stats.beta.ppf(0.95, 1, 10)
    sound = (1 - guessing) ** 2
    kappa, raw = co.fleiss_kappa(ten), co.percent_agreement(ten)
    assert lowest(kappa) == pytest.approx(sound * kappa.value)
    assert lowest(raw) == pytest.approx(sound * raw.value + (1 - sound) / 4)
    single = sound * co.icc(ten, "A,1").value
    assert lowest(co.icc(ten, "A,k")) == pytest.approx(10 * single / (1 + 9 * single))
    assert lowest(co.fleiss_kappa(wide(codes))) > 0.9 * kappa.value
