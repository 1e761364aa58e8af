"""Every diagnostic works on every kind of ratings, or says why it cannot."""

import numpy as np
import pytest

import coincide as co
from reference import diagnostics as naive

BY_RATER = [co.rater_stats, co.pairwise_agreement]
BY_ITEM = [co.item_stats, co.consensus]
BY_PROFILE = [co.category_stats, co.overlap_stats]

pytestmark = pytest.mark.filterwarnings("error")

GRID = np.random.default_rng(0).integers(1, 4, size=(50, 2))
WIDE = co.Ratings.from_wide(GRID, rows="items")


def reduced(kind):
    if kind == "anonymous":
        rows = {"item": np.arange(100) // 2, "label": GRID.ravel()}
        return co.Ratings.from_long(rows, rater=None)
    if kind == "counts":
        return co.Ratings.from_counts((GRID[:, :, None] == [1, 2, 3]).sum(axis=1))
    if kind == "table":
        return co.Ratings.from_table(np.histogram2d(*GRID.T, bins=3)[0])
    return WIDE.tally()


@pytest.mark.parametrize("kind", ["anonymous", "counts", "table", "tally"])
@pytest.mark.parametrize("diagnose", BY_RATER + BY_ITEM + BY_PROFILE)
def test_less_than_full_ratings(kind, diagnose):
    if diagnose in BY_RATER or (diagnose in BY_ITEM and kind in ("table", "tally")):
        with pytest.raises(co.InputError, match=f"{diagnose.__name__} needs .*from_long"):
            diagnose(reduced(kind))
    else:
        np.testing.assert_equal(diagnose(reduced(kind)).rows(), diagnose(WIDE).rows())


@pytest.mark.parametrize("diagnose", [*BY_RATER, co.item_stats])
def test_scores_need_a_level(diagnose):
    with pytest.raises(co.InputError, match="say how to compare them"):
        diagnose(co.Ratings.from_wide(GRID + 0.5, rows="items"))
    with pytest.raises(co.InputError, match="needs an order"):
        diagnose(co.Ratings.from_wide(GRID.astype(str), rows="items"), "ordinal")
    with pytest.raises(co.InputError, match="unknown level"):
        diagnose(WIDE, "likert")


def test_circular_and_custom_levels():
    hours = co.Ratings.from_wide([[23, 1], [0, 12], [6, 6]], rows="items")
    around = co.item_stats(hours, "circular", period=24)["agreement"]
    assert around == pytest.approx([np.cos(np.pi / 12) ** 2, 0, 1])
    apart = co.item_stats(hours, lambda a, b: abs(a - b))["agreement"]
    assert apart == pytest.approx([1 / 23, 11 / 23, 1])


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
@pytest.mark.parametrize(
    "job",
    [
        {0: {"a": 1}},
        {k: {"a": k % 2} for k in range(30)},
        {k: {"a": 1, "b": 1, "c": 1} for k in range(30)},
        {k: {"a": k % 2, "b": k % 2, "c": k % 2} for k in range(30)},
        {0: {f"r{k}": k for k in range(100)}},
    ],
    ids=["one label", "one rater", "one category", "perfect", "one item"],
)
def test_degenerate_jobs_flag_nobody_and_warn_of_nothing(job, level):
    columns = naive.columns_of(job, time=lambda item, _: item, gold=lambda *_: 1)
    whole = co.Ratings.from_long(columns, time="time", gold="gold")
    for ratings in (whole, whole.drop(items=list(job))):
        assert not co.rater_stats(ratings, level)["flagged"].any()
        tables = [diagnose(ratings, level) for diagnose in (*BY_RATER, co.item_stats)]
        tables += [diagnose(ratings) for diagnose in (co.consensus, *BY_PROFILE)]
        assert all(repr(table) for table in tables)
    for per_rater in (True, False):
        assert not co.drift(whole, window=10, level=level, per_rater=per_rater)["flagged"].any()


MIRROR = {"former": "latter", "tie": "tie", "latter": "former"}


def half_of(item, rater=None):
    return int(item[1:]) % 2


def preferences(job, swapped=(), **options):
    def winner(item, rater):
        label = job[item][rater]
        return {"former": "x", "latter": "y", "tie": "tie"}[
            MIRROR[label] if item in swapped else label
        ]

    columns = naive.columns_of(
        job, first=lambda *_: "x", second=lambda *_: "y", winner=winner, half=half_of
    )
    roles = {name: name for name in ("item", "rater", "first", "second", "winner")}
    return co.Ratings.from_pairs(columns, **roles, **options)


def test_groups_of_preferences():
    job = naive.random_job(["former", "former", "former", "tie", "latter"])
    table = co.by_group(preferences(job, by="half"), co.fleiss_kappa)
    for row in table.rows():
        own = {item: labels for item, labels in job.items() if half_of(item) == row["group"]}
        expected = co.fleiss_kappa(preferences(own))
        assert row["value"] == pytest.approx(expected.value)
        assert (row["low"], row["high"]) == pytest.approx(expected.confidence_interval()[:2])
    assert len(table) == 2


def test_a_level_that_favours_one_side_is_refused():
    ratings = preferences(naive.random_job(list(MIRROR)))
    for level in ("ratio", lambda a, b: (a != b) * (1 + ("former" in (a, b)))):
        with pytest.raises(co.InputError, match="swap sides"):
            co.rater_stats(ratings, level)
    even = co.rater_stats(ratings, lambda a, b: a != b)
    assert even["kappa"] == pytest.approx(co.rater_stats(ratings)["kappa"])


def test_chance_is_symmetrised_for_preferences():
    job = naive.random_job(["former", "former", "former", "tie", "latter"])
    distance = naive.scaled_distance(job, "nominal")
    for row in co.rater_stats(preferences(job)).rows():
        expected = naive.agreement_and_kappa(
            naive.with_co_raters(job, row["rater"]), distance, MIRROR
        )
        assert (row["agreement"], row["kappa"]) == pytest.approx(expected)


@pytest.mark.parametrize("diagnose", [*BY_RATER, co.category_stats, co.item_stats])
def test_nothing_depends_on_the_names_of_responses(diagnose):
    import pandas as pd

    job = naive.random_job(["former", "former", "former", "tie", "latter"])
    frames = [diagnose(preferences(job, swapped)).to_pandas() for swapped in ((), list(job)[::3])]
    pd.testing.assert_frame_equal(*frames)
