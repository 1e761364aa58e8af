"""Continuous scores in bounded space."""

import pickle

import numpy as np
import pandas as pd
import pytest

import coincide as co
from reference.compare import assert_exact
from reference.samples import as_rows, simulate_scores

COEFFICIENTS = [
    (co.krippendorff_alpha, "interval", "t"),
    (co.icc, "1,1", "f"),
    (co.icc, "1,k", "f"),
]


def wide(scores):
    return co.Ratings.from_wide(scores, rows="items")


def assert_alike(tally, whole, tolerance=1e-11, textbook=True):
    assert tally.condensed
    assert (tally.n_items, tally.n_labels) == (whole.n_items, whole.n_labels)
    for coefficient, option, method in COEFFICIENTS:
        ours, theirs = coefficient(tally, option), coefficient(whole, option)
        for name in ("value", "observed", "expected", "standard_error"):
            assert getattr(ours, name) == pytest.approx(getattr(theirs, name), rel=tolerance, abs=0)
        assert (ours.n_items, ours.n_labels) == (theirs.n_items, theirs.n_labels)
        assert ours.notes == theirs.notes
        if textbook or method == "t":
            expected = theirs.confidence_interval(method=method)[:2]
            assert ours.confidence_interval(method=method)[:2] == pytest.approx(
                expected, rel=tolerance
            )


@pytest.mark.parametrize("seed", range(3))
def test_alpha_is_the_exact_value(seed):
    rows = as_rows(simulate_scores(seed, 15, 4, missing=0.4))
    total = wide(rows[:6]).tally().condense() + wide(rows[6:]).tally()
    assert_exact("krippendorff_alpha", total, rows, "interval")


@pytest.mark.parametrize("missing", [0, 0.3])
def test_shards_give_the_whole_in_bounded_space(missing):
    scores = simulate_scores(0, 30_000, 3, missing=missing)
    scores = scores[np.argsort(scores[:, 0])]  # so that the shards' means differ
    tallies = [wide(shard).tally() for shard in np.split(scores, [20, 3000, 15_000])]
    assert [tally.condensed for tally in tallies] == [False, False, True, True]
    stored = pickle.dumps(sum(tallies))
    assert len(stored) < 4000
    assert_alike(pickle.loads(stored), wide(scores))
    for coefficient, option, _ in COEFFICIENTS:
        ours, theirs = (coefficient(r, option) for r in (sum(tallies), wide(scores)))
        expected = theirs.confidence_interval()[:2]
        assert ours.confidence_interval()[:2] == pytest.approx(expected, abs=1e-10)


def test_small_tallies_condense_as_they_add_up():
    scores = simulate_scores(1, 8000, 3)
    assert_alike(sum(wide(shard).tally() for shard in np.split(scores, 8)), wide(scores))


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-55, 0), (1e55, 0)])
def test_any_scale_and_offset(scale, offset):
    scores = simulate_scores(2, 300, 3, missing=0.2) * scale + offset
    scores[:2] = scores[2, 1]
    total = sum(wide(shard).tally().condense() for shard in np.split(scores, [2, 100]))
    assert_alike(total, wide(scores), 1e-9)


def test_clusters():
    scores = simulate_scores(3, 900, 3, missing=0.4)
    frame = pd.DataFrame(scores).melt(ignore_index=False, var_name="rater", value_name="label")
    frame = frame.reset_index(names="item")
    frame["prompt"] = np.where(frame.item < 700, frame.item // 20, frame.item)
    frame["label"] += frame.prompt % 4
    parts = (
        co.Ratings.from_long(rows, cluster="prompt") for _, rows in frame.groupby(frame.prompt % 3)
    )
    total = sum(part.tally().condense() for part in parts)
    assert_alike(total, co.Ratings.from_long(frame, cluster="prompt"), textbook=False)
    whole = co.Ratings.from_long(frame, cluster="prompt")
    ours, theirs = (co.icc(r, "1,1").confidence_interval() for r in (total, whole))
    assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=0.25)


def test_the_f_test():
    whole = wide(simulate_scores(4, 12, 3, missing=0.2))
    ours, theirs = co.icc(whole.tally().condense(), "1,1"), co.icc(whole, "1,1")
    assert (ours.df1, ours.df2) == (theirs.df1, theirs.df2)
    assert (ours.f, ours.pvalue) == pytest.approx((theirs.f, theirs.pvalue), rel=1e-10)


@pytest.mark.parametrize("scores", [[[0.1, 0.1], [0.1, 0.1]], [[0.1, None], [None, 0.7]]])
def test_undefined_values_say_why(scores):
    for coefficient, option, _ in COEFFICIENTS:
        with pytest.warns(co.UndefinedAgreementWarning):
            ours, theirs = (
                coefficient(r, option) for r in (wide(scores).tally().condense(), wide(scores))
            )
        assert np.isnan([ours.value, ours.standard_error, *ours.confidence_interval()[:2]]).all()
        assert ours.notes == theirs.notes


def test_perfect_agreement_leaves_room_for_doubt():
    scores = np.repeat(simulate_scores(5, 200, 1), 2, axis=1)
    alpha = co.krippendorff_alpha(wide(scores).tally().condense(), "interval")
    assert 0.9 < alpha.confidence_interval().low < 0.999 < alpha.value == 1


def test_only_continuous_scores_condense_unasked():
    scores = simulate_scores(6, 30_000, 8)
    assert not wide(scores.round(1)).tally().condensed
    assert not wide((scores * 1e4).round()).tally().condensed


def test_everything_else_is_refused():
    tally = wide(simulate_scores(7, 50, 3)).tally().condense()
    alpha = co.krippendorff_alpha(tally, "interval")
    for attempt in [
        lambda: co.krippendorff_alpha(tally),
        lambda: co.krippendorff_alpha(tally, "ordinal"),
        lambda: co.krippendorff_alpha(tally, "interval", period=3),
        lambda: co.fleiss_kappa(tally, "quadratic"),
        lambda: co.icc(tally, "A,1"),
        lambda: co.coincidence_matrix(tally),
        lambda: tally.categories,
        lambda: tally + wide([["a", "b"]]).tally(),
        alpha.bootstrap,
        co.icc(tally, "1,1").bootstrap,
    ]:
        with pytest.raises(co.InputError, match="condensed"):
            attempt()
    with pytest.raises(co.InputError, match="rater"):
        alpha.confidence_interval(over="both")
    with pytest.raises(co.InputError, match="item"):
        co.compare(alpha, alpha, paired=True)
