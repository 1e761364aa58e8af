import numpy as np
import pandas as pd
import pingouin
import pytest

from coincide.compat import pingouin as adapter

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

SCORES = [[1, 2, 2], [3, 3, 4], [5, 4, 6], [2, 2, 1]]


def long(wide):
    item, rater = np.indices(np.shape(wide))
    columns = {"item": item.ravel(), "rater": rater.ravel(), "score": np.ravel(wide)}
    return pd.DataFrame(columns).sample(frac=1, random_state=0)


def icc(library, frame, **options):
    return library.intraclass_corr(frame, "item", "rater", "score", **options)


@pytest.fixture
def check(same):
    def run(frame, handed_back=False, **options):
        def call(library):
            table = icc(library, frame, **options)
            layout = repr(
                (table.dtypes, table.index, table.columns, table.Type, type(table.CI95[0]))
            )
            return layout, table.iloc[:, 1:6].to_numpy(), np.stack(table.CI95)

        same(call, adapter, pingouin, handed_back=handed_back)

    return run


@pytest.mark.parametrize("seed", range(6))
def test_table(check, simulate, seed, monkeypatch):
    frame = long(simulate(seed))
    check(frame)
    monkeypatch.delitem(pingouin.options, "round.column.CI95")  # to compare the limits in full
    noise = np.random.default_rng(seed).normal(size=len(frame))
    check(frame.assign(score=frame.score + noise + frame.rater))
    check(frame.astype({"item": str, "rater": "category", "score": "Int64"}))


@pytest.mark.parametrize("seed", range(3))
def test_gaps(check, simulate, seed):
    frame = long(simulate(seed, missing=0.1))
    check(frame, nan_policy="omit")
    check(frame.dropna(), nan_policy="omit")
    whole = long(simulate(seed, 4))
    check(whole.assign(score=whole.score.where((whole.item > 0) & (whole.rater > 0))))


def test_rounding_options(check, monkeypatch):
    monkeypatch.setitem(pingouin.options, "round", 3)
    monkeypatch.setitem(pingouin.options, "round.column.F", 1)
    check(long(SCORES))
    monkeypatch.setitem(pingouin.options, "round.row.1", 1)
    check(long(SCORES), handed_back=True)


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        ({}, {}),
        (long(SCORES).drop(columns="rater"), {}),
        (long(SCORES), {"nan_policy": "other"}),
        (long(SCORES)[1:], {}),
        (long(SCORES)[:0], {}),
        (long([[1, 2], [3, 5]]), {}),
        (long([[1, 2], [3, 5], [4, np.nan]]), {"nan_policy": "omit"}),
        (long(SCORES).astype({"score": str}), {}),
        (long(SCORES).astype({"score": object}), {}),
    ],
)
def test_errors(same, frame, options):
    same(lambda library: icc(library, frame, **options), adapter, pingouin, raises=Exception)


def test_repeated_rows(check):
    frame = long(SCORES)
    check(pd.concat([frame, frame[:3]]))
    with pytest.raises(ValueError, match="conflicting"):
        icc(adapter, pd.concat([frame, frame[:1].assign(score=9)]))


def test_the_pole_is_undefined():
    frame = long([[1, 5], [5, 2], [3, 3], [2, 4]])
    with pytest.warns(RuntimeWarning, match="pole"):
        ours = icc(adapter, frame).ICC
    assert ours.isna().tolist() == [False] * 4 + [True, False]
    assert ours.drop(4).tolist() == pytest.approx(icc(pingouin, frame).ICC.drop(4).tolist())


def test_perfect_agreement_has_limits():
    table = icc(adapter, long([[1, 1], [2, 2], [3, 3]]))
    assert np.stack(table.CI95).tolist() == [[1, 1]] * 6


def test_no_variance_is_undefined():
    with pytest.warns(RuntimeWarning):
        assert icc(adapter, long(np.full((4, 3), 0.1))).ICC.isna().all()
