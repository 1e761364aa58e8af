"""rater_stats and pairwise_agreement against their definitions."""

from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import binomtest

import coincide as co
from reference import diagnostics as naive
from reference.crowds import crowd


def close(expected):
    return pytest.approx(expected, abs=1e-8, nan_ok=True)


def ratings_of(job, gold=None, **options):
    if gold is None:
        return co.Ratings.from_long(naive.columns_of(job), **options)
    columns = naive.columns_of(job, gold=lambda item, _: gold.get(item))
    return co.Ratings.from_long(columns, gold="gold", **options)


def test_every_column(level_and_job):
    level, job = level_and_job
    labels = [next(iter(item.values())) for item in job.values()]
    gold = {item: labels[k if k % 3 else k // 2] for k, item in enumerate(job) if k % 4}
    ratings, distance = ratings_of(job, gold), naive.scaled_distance(job, level)
    table = co.rater_stats(ratings, level)
    assert tuple(table["rater"]) == ratings.raters
    for row in table.rows():
        rater = row["rater"]
        peers, golds = naive.with_co_raters(job, rater), naive.with_gold(job, rater, gold)
        assert row["n_labels"] == sum(rater in item for item in job.values())
        assert (row["n_compared"], row["n_gold"]) == (len(peers), len(golds))
        assert (row["agreement"], row["kappa"]) == close(naive.agreement_and_kappa(peers, distance))
        assert (row["gold_accuracy"], row["gold_kappa"]) == close(
            naive.agreement_and_kappa(golds, distance)
        )
        assert row["gold_kappa_low"] <= row["gold_kappa"] <= row["gold_kappa_high"]
        without = co.krippendorff_alpha(ratings.drop(raters=rater), level)
        assert row["alpha_without"] == close(without.value)
        scored = level in ("ordinal", "interval", "ratio")
        bias = fmean(label - fmean(others) for label, others in peers) if scored else np.nan
        assert row["score_bias"] == close(bias)
        if level in ("ordinal", "interval") and len(ratings.categories) > 32:
            assert row["favoured_label"] is None
        else:
            excess = naive.excess_shares(peers)
            assert row["label_bias"] == close(max(excess.values()))
            assert row["label_bias"] == close(excess[row["favoured_label"]])


@pytest.mark.parametrize("min_overlap", [1, 2, 9])
def test_pairs(level_and_job, min_overlap):
    level, job = level_and_job
    ratings, distance = ratings_of(job), naive.scaled_distance(job, level)
    expected = []
    for a, b in combinations(ratings.raters, 2):
        shared = [(item[a], [item[b]]) for item in job.values() if a in item and b in item]
        if len(shared) >= min_overlap:
            expected.append((a, b, len(shared), *naive.agreement_and_kappa(shared, distance)))
    rows = co.pairwise_agreement(ratings, level, min_overlap=min_overlap).rows()
    assert [tuple(row.values()) for row in rows] == [close(row) for row in expected]


@pytest.mark.parametrize("min_overlap", [1, 2, 3])
def test_pairs_with_an_item_that_most_raters_labelled(min_overlap):
    rng = np.random.default_rng(1)
    grid = np.where(rng.random((300, 300)) < 0.012, rng.integers(3, size=(300, 300)), np.nan)
    grid[100, :280] = rng.integers(3, size=280)
    given = (~np.isnan(grid)).astype(int)
    shared = given.T @ given
    same = sum((grid == k).T.astype(int) @ (grid == k) for k in range(3))
    a, b = np.nonzero(np.triu(shared, 1) >= min_overlap)
    table = co.pairwise_agreement(co.Ratings.from_wide(grid, rows="items"), min_overlap=min_overlap)
    assert (table["rater_a"].tolist(), table["rater_b"].tolist()) == (a.tolist(), b.tolist())
    assert table["n_items"].tolist() == shared[a, b].tolist()
    assert table["agreement"] == close(same[a, b] / shared[a, b])


def test_pandalm_pairs(shared_data):
    import pandas as pd

    frame = pd.read_csv(shared_data / "real/pandalm.csv").query("rater_type == 'human'")
    kappas = co.pairwise_agreement(co.Ratings.from_long(frame))["kappa"]
    assert kappas.round(3).tolist() == [0.852, 0.879, 0.862]


def test_two_raters_get_cohens_kappa():
    from sklearn.metrics import cohen_kappa_score

    a, b = np.random.default_rng(0).integers(4, size=(2, 60))
    ratings = co.Ratings.from_wide([a, b], rows="raters")
    for level, weights in [("nominal", None), ("interval", "quadratic")]:
        expected = cohen_kappa_score(a, b, weights=weights)
        assert co.rater_stats(ratings, level)["kappa"] == close([expected] * 2)
        assert co.pairwise_agreement(ratings, level)["kappa"] == close([expected])


def test_gold_accuracy_has_wilsons_interval():
    ratings = co.Ratings.from_long(crowd([0, 0.5, 1], each=30, per_item=1), gold="truth")
    for row in co.rater_stats(ratings, confidence_level=0.9).rows():
        wilson = binomtest(round(30 * row["gold_accuracy"]), 30).proportion_ci(0.9, "wilson")
        assert (row["gold_accuracy_low"], row["gold_accuracy_high"]) == close(tuple(wilson))


@pytest.mark.parametrize("level", ["nominal", "interval"])
@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.85, 0.15), (0.2,) * 5, (0.02,) * 50])
@pytest.mark.parametrize(("kappa", "n"), [(0.3, 30), (0.9, 30), (0.7, 200)])
def test_gold_kappa_interval_covers(level, shares, kappa, n):
    columns = crowd([kappa] * 2000, each=n, per_item=1, shares=shares)
    table = co.rater_stats(co.Ratings.from_long(columns, gold="truth"), level)
    missed = (table["gold_kappa_low"] > kappa) | (table["gold_kappa_high"] < kappa)
    assert 0.01 < missed.mean() < 0.08


def test_gold_answers_that_no_rater_gave():
    job = naive.random_job([1, 2, 3])
    gold = dict(zip(job, [1, 2.5, 3, 7] * 5, strict=False))
    for level in ("nominal", "interval"):
        table = co.rater_stats(ratings_of(job, gold), level)
        distance = naive.scaled_distance(job, level, gold.values())
        for row in table.rows():
            expected = naive.agreement_and_kappa(naive.with_gold(job, row["rater"], gold), distance)
            assert (row["gold_accuracy"], row["gold_kappa"]) == close(expected)
        assert any("No rater gave" in note for note in table.notes) == (level == "nominal")


def test_gold_off_an_ordered_scale_is_refused():
    ratings = ratings_of(naive.random_job(["lo", "hi"]), {"i0": "mid"}, categories=["lo", "hi"])
    with pytest.raises(co.InputError, match=r"'mid'.*no place"):
        co.rater_stats(ratings, "ordinal")


def test_alpha_without_on_a_long_ordinal_scale():
    ratings = co.Ratings.from_long(crowd([0.7] * 2000, each=20, shares=(0.01,) * 100))
    table = co.rater_stats(ratings, "ordinal")
    for row in (0, 777):
        expected = co.krippendorff_alpha(ratings.drop(raters=table["rater"][row]), "ordinal")
        assert table["alpha_without"][row] == pytest.approx(expected.value, abs=1e-12)


def test_alpha_without_is_left_out_where_it_would_be_quadratic():
    columns = crowd([0.7] * 20_000, each=5, shares=(0.0005,) * 2000)
    table = co.rater_stats(co.Ratings.from_long(columns), "ordinal")
    assert np.isnan(table["alpha_without"]).all()
    assert "alpha_without is left empty" in table.notes[0]
    assert np.nanmedian(table["agreement"]) > 0.5


def test_results_do_not_depend_on_threads(on_every_backend):
    columns = crowd(np.linspace(0, 1, 300)[:, None] * [1, 0.8], each=300)

    def compute():
        ratings = co.Ratings.from_long(columns, time="time", gold="truth")
        tables = co.rater_stats(ratings), co.pairwise_agreement(ratings)
        tables += (co.drift(ratings, window=1, against="co-raters"),)
        return [t[name].tobytes() for t in tables for name in t if t[name].dtype != object]

    first, *rest = on_every_backend(compute).values()
    assert all(other == first for other in rest)
