"""Scores of which a few are far from the rest. test_coverage.py has their coverage."""

import numpy as np
import pytest

import coincide as co


def wide(scores):
    return co.Ratings.from_wide(scores, rows="items")


def normal(seed, n_items):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_items, 1)) + 0.7 * rng.normal(size=(n_items, 3))


def limits(ratings):
    return co.krippendorff_alpha(ratings, "interval").confidence_interval()[:2]


@pytest.mark.parametrize("cluster", [None, "prompt"])
def test_groups_and_condensed_tallies_get_the_same_allowance(cluster):
    item, rater = np.divmod(np.arange(18_000), 3)
    scores = np.exp(normal(0, 6000)).ravel()
    rows = {"item": item, "rater": rater, "label": scores, "prompt": item // 2, "batch": 0 * item}
    ratings = co.Ratings.from_long(rows, cluster=cluster, by="batch")
    (group,) = co.by_group(ratings, "krippendorff_alpha", level="interval").rows()
    assert (group["low"], group["high"]) == pytest.approx(limits(ratings))
    assert limits(ratings.tally()) == pytest.approx(limits(ratings), abs=0.005)
    textbook = co.krippendorff_alpha(ratings, "interval").confidence_interval(method="t")
    assert np.ptp(limits(ratings)) > 1.2 * (textbook.high - textbook.low)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_the_allowance_does_not_depend_on_the_unit(unit):
    scores = np.exp(normal(1, 300))
    assert limits(wide(scores * unit)) == pytest.approx(limits(wide(scores)))


def test_the_allowance_vanishes_on_ample_skewed_scores():
    alpha = co.krippendorff_alpha(wide(normal(2, 50_000) ** 2), "interval")
    textbook = alpha.confidence_interval(method="t")
    assert alpha.confidence_interval()[:2] == pytest.approx(textbook[:2], abs=0.001)


@pytest.mark.parametrize("form", ["1,1", "A,1", "C,1"])
def test_resamples_without_a_far_score_keep_their_digits(form):
    """They are the same whether that score is 1e4 or 1e10, and the others are near 1."""

    def resamples(far):
        scores = normal(3, 30)
        scores[0] += far
        return co.icc(wide(scores), form).bootstrap(200, rng=0).distribution

    near = resamples(1e4)
    assert (near < 0.95).sum() > 50
    np.testing.assert_allclose(resamples(1e10), near, atol=1e-4)
