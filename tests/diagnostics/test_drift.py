"""The windows of drift, and what is measured in them."""

import datetime

import numpy as np
import pytest

import coincide as co
from reference import diagnostics as naive


def day_of(item, rater=None):
    return 3 + int(item[1:]) * 7 % 25


def timed(job, time=day_of, gold=None):
    columns = naive.columns_of(job, time=time, gold=lambda item, _: (gold or {}).get(item))
    return co.Ratings.from_long(columns, time="time", gold="gold")


@pytest.mark.parametrize("per_rater", [True, False])
@pytest.mark.parametrize("against", ["gold", "co-raters"])
def test_every_column(level_and_job, against, per_rater):
    level, job = level_and_job
    gold = {item: next(iter(job[item].values())) for item in list(job)[::2]}
    ratings, distance = timed(job, gold=gold), naive.scaled_distance(job, level)
    table = co.drift(ratings, window=10, level=level, against=against, per_rater=per_rater)
    assert set(table["window"]) == {3, 13, 23}
    assert table["n_labels"].sum() == ratings.n_labels
    for row in table.rows():
        inside = {item for item in job if 0 <= day_of(item) - row["window"] < 10}.__contains__
        raters = [row["rater"]] if per_rater else ratings.raters
        compared = []
        for rater in raters:
            if against == "gold":
                compared += naive.with_gold(job, rater, gold, inside)
            else:
                compared += naive.with_co_raters(job, rater, inside)
        assert row["n_labels"] == sum(r in job[i] for i in filter(inside, job) for r in raters)
        assert (row["against"], row["n_compared"]) == (against, len(compared))
        expected = naive.agreement_and_kappa(compared, distance)
        assert (row["agreement"], row["kappa"]) == pytest.approx(expected, abs=1e-8, nan_ok=True)


def test_raters_without_gold_over_time_are_compared_with_co_raters():
    job = {f"i{k}": {"a": k % 2, "b": k % 2, "c": 0} for k in range(20)}
    del job["i2"]["b"], job["i2"]["c"], job["i0"]["c"]
    table = co.drift(timed(job, gold={"i0": 0, "i2": 1}), window=13)
    assert table["against"].tolist() == ["gold"] * 2 + ["co-raters"] * 4
    assert table["agreement"][:2].tolist() == [1, 0]
    assert (table["n_compared"][2:] == table["n_labels"][2:]).all()


@pytest.mark.parametrize(
    "window", ["7d", "1w", "168h", "7D", datetime.timedelta(days=7), np.timedelta64(7, "D")]
)
def test_dates_start_at_midnight(window):
    times = ["2024-03-01T15:00", "2024-03-07T23:59:59", "2024-03-08T00:00", None, "2024-03-25"]
    job = {k: {"a": k % 2, "b": 1} for k in range(5)}
    table = co.drift(timed(job, lambda item, _: times[item]), window=window, per_rater=False)
    assert np.datetime_as_string(table["window"], "auto").tolist() == [
        "2024-03-01",
        "2024-03-08",
        "2024-03-22",
    ]
    assert table["n_labels"].tolist() == [4, 2, 2]
    assert "without a time are in no window: 2." in table.notes[-1]


def test_fractional_widths_and_missing_numbers():
    job = {k: {"a": k % 2, "b": 1} for k in range(11)}
    table = co.drift(timed(job, lambda item, _: item / 10 if item < 10 else None), window=0.1)
    assert table["n_labels"].tolist() == [1] * 20


def test_far_more_windows_than_labels():
    job = {k: {f"r{k % 50}": k % 2, "all": 1} for k in range(150)}
    table = co.drift(timed(job, lambda item, _: -item * 10**9), window=1)
    assert table["window"][table["rater"] == "r7"].tolist() == [-107e9, -57e9, -7e9]


def test_times_follow_a_subset():
    job = naive.random_job(list("abc"))
    rest = {i: {r: x for r, x in labels.items() if r != "r2"} for i, labels in job.items()}
    dropped = co.drift(timed(job).drop(raters="r2"), window=10)
    np.testing.assert_equal(dropped.rows(), co.drift(timed(rest), window=10).rows())


@pytest.mark.parametrize(
    "window", ["7d", 0, -1, np.nan, np.inf, 1e-300, None, np.timedelta64(1, "D")]
)
def test_bad_windows_for_numbers(window):
    with pytest.raises(co.InputError, match="window must be"):
        co.drift(timed(naive.random_job([0, 1])), window=window)


@pytest.mark.parametrize("window", [7, "0d", "1m", "soon", np.timedelta64(1, "M"), "9" * 30 + "d"])
def test_bad_windows_for_dates(window):
    with pytest.raises(co.InputError, match="such as '7d'"):
        co.drift(timed(naive.random_job([0, 1]), lambda *_: "2024-01-01"), window=window)


def test_missing_columns_are_named():
    job = naive.random_job([0, 1])
    with pytest.raises(co.InputError, match="time="):
        co.drift(co.Ratings.from_long(naive.columns_of(job)), window=1)
    with pytest.raises(co.InputError, match="gold="):
        co.drift(timed(job), window=1, against="gold")
    with pytest.raises(co.InputError, match="no label has a time"):
        co.drift(timed(job, lambda *_: np.nan), window=1)


def test_anonymous_raters_have_a_pool():
    job = naive.random_job([0, 1])
    anonymous = co.Ratings.from_long(naive.columns_of(job, time=day_of), rater=None, time="time")
    pools = [co.drift(r, window=10, per_rater=False).rows() for r in (anonymous, timed(job))]
    np.testing.assert_equal(*pools)
    with pytest.raises(co.InputError, match="per_rater"):
        co.drift(anonymous, window=10)
