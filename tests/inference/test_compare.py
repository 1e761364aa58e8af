"""The difference between two estimates."""

import numpy as np
import pytest
from scipy import stats

import coincide as co
from reference.samples import as_columns, as_rows, simulate_codes

CODES = simulate_codes(0, 600, 4, 3, skill=np.array([0.8, 0.8, 0.7, 0.6]))


def wide(rows):
    return co.Ratings.from_wide(rows, rows="items")


def named(codes, *, first=0, seed=0, cluster_size=None, **extra):
    """Shuffled long ratings whose items are "q<first>" and on."""
    columns = as_columns(as_rows(codes), seed=seed)
    numbers = [first + item for item in columns["item"]]
    columns["item"] = [f"q{number}" for number in numbers]
    if cluster_size:
        columns["prompt"] = [f"p{number // cluster_size}" for number in numbers]
    return co.Ratings.from_long(columns, cluster="prompt" if cluster_size else None, **extra)


def paired(a, b):
    return co.compare(co.fleiss_kappa(a), co.fleiss_kappa(b), paired=True)


def test_paired_percent_agreement_is_the_paired_t_test():
    first, second = ((CODES[:, 0] == CODES[:, k]).astype(float) for k in (1, 3))
    a, b = (co.percent_agreement(wide(CODES[:, [0, k]])) for k in (1, 3))
    found, expected = co.compare(a, b, paired=True), stats.ttest_rel(first, second)
    assert found.value == pytest.approx(np.mean(first - second))
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), abs=0.002)
    assert stats.norm.isf(found.pvalue / 2) == pytest.approx(expected.statistic, rel=0.05)


def test_independent_is_the_z_test_on_ample_data():
    a, b = co.fleiss_kappa(wide(CODES[:300, :3])), co.fleiss_kappa(wide(CODES[300:, 1:]))
    law = stats.norm(a.value - b.value, np.hypot(a.standard_error, b.standard_error))
    found = co.compare(a, b, paired=False, confidence_level=0.9)
    assert (found.low, found.high) == pytest.approx(law.interval(0.9), abs=0.002)
    assert found.pvalue == pytest.approx(2 * law.cdf(0), rel=0.15)


def test_paired_matches_a_naive_bootstrap_with_partial_overlap_and_two_coefficients():
    left, right = CODES[:, :2].copy(), CODES[:, :3].copy()
    left[500:], right[:100] = np.nan, np.nan
    rng = np.random.default_rng(0)
    naive = [
        co.cohen_kappa(wide(left[rows])).value - co.krippendorff_alpha(wide(right[rows])).value
        for rows in rng.integers(600, size=(2000, 600))
    ]
    a = co.cohen_kappa(named(left[:500]))
    b = co.krippendorff_alpha(named(right[100:], first=100, seed=1))
    found = co.compare(a, b, paired=True)
    assert (found.low, found.high) == pytest.approx(np.quantile(naive, [0.025, 0.975]), abs=0.005)


def test_items_are_matched_by_id_in_any_order():
    by_position = paired(wide(CODES[:, :3]), wide(CODES[:, 1:]))
    assert paired(named(CODES[:, :3]), named(CODES[:, 1:], seed=1)) == by_position
    ratings = named(CODES)
    assert paired(ratings.drop(raters=[3]), ratings.drop(raters=[0])) == by_position


def test_items_with_one_id_in_several_groups_stay_apart():
    def grouped(codes, seed):
        columns = as_columns(as_rows(codes), seed=seed)
        columns["batch"], columns["item"] = np.divmod(columns["item"], 3)
        return co.Ratings.from_long(columns, by="batch")

    def paired(*both):
        return co.compare(*(co.krippendorff_alpha(r, pool=True) for r in both), paired=True)

    expected = paired(wide(CODES[:, :3]), wide(CODES[:, 1:]))
    assert paired(grouped(CODES[:, :3], 0), grouped(CODES[:, 1:], 1)) == expected


@pytest.mark.parametrize("sizes", [(5, 5), (5, None), (None, 5)])
def test_clusters_of_copies_say_no_more_than_their_items(sizes):
    sides = CODES[:300, :3], CODES[:300, 1:]
    copied = (
        named(side.repeat(5, axis=0), seed=seed, cluster_size=size)
        for seed, (side, size) in enumerate(zip(sides, sizes, strict=True))
    )
    assert paired(*copied)[:3] == pytest.approx(paired(*map(wide, sides))[:3], abs=0.003)


@pytest.mark.parametrize("is_paired", [True, False])
@pytest.mark.parametrize("n_items", [25, 600])
def test_symmetry_and_the_p_value_agrees_with_the_interval(n_items, is_paired):
    a, b = (co.fleiss_kappa(wide(CODES[:n_items, columns])) for columns in ([0, 1, 2], [0, 1, 3]))
    found, reverse = co.compare(a, b, paired=is_paired), co.compare(b, a, paired=is_paired)
    assert (-reverse.high, -reverse.low, reverse.pvalue) == pytest.approx(found[1:4])
    for factor, excluded in ((1.05, True), (0.95, False)):
        at = co.compare(a, b, paired=is_paired, confidence_level=1 - found.pvalue * factor)
        assert (at.low > 0 or at.high < 0) == excluded


@pytest.mark.parametrize("is_paired", [True, False])
def test_two_perfect_samples_may_still_differ(is_paired):
    kappa = co.fleiss_kappa(wide([[0, 0], [1, 1]] * 15))
    found = co.compare(kappa, kappa, paired=is_paired)
    assert found.low < -0.1 < 0.1 < found.high
    assert found.pvalue == 1
    assert "difference = 0.000, 95% CI [-0." in str(found)


@pytest.mark.parametrize("is_paired", [True, False])
def test_an_undefined_estimate_gives_an_undefined_difference(is_paired):
    with pytest.warns(co.UndefinedAgreementWarning):
        undefined = co.fleiss_kappa(wide([[0, 0]] * 5))
    assert np.isnan(co.compare(undefined, co.fleiss_kappa(wide(CODES)), paired=is_paired)[:4]).all()


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        (named(CODES[:9]), named(CODES[:9], first=9), "no item id in common"),
        (named(CODES[:9]), wide(CODES[:9]), "no item id in common"),
        (named(CODES[:9], cluster_size=2), named(CODES[:9], cluster_size=3), "same clusters"),
        (co.Ratings.from_table([[4, 1], [1, 4]]), wide(CODES), "tables and tallies"),
        (wide(CODES).tally(), wide(CODES), "tables and tallies"),
    ],
)
def test_what_cannot_be_paired(a, b, cause):
    with pytest.raises(co.InputError, match=cause):
        paired(a, b)


def test_bad_arguments():
    kappa = co.fleiss_kappa(wide(CODES))
    with pytest.raises(TypeError, match="two estimates"):
        co.compare(kappa, 0.5, paired=False)
    with pytest.raises(co.InputError, match="paired must be"):
        co.compare(kappa, kappa, paired="no")
