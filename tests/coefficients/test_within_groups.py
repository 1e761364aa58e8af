"""With by=, knowing an item's group earns nothing."""

import pickle

import numpy as np
import pandas as pd
import pytest

import coincide as co
from reference import grouped
from reference.compare import assert_close
from reference.distances import WEIGHT_FAMILIES
from reference.samples import simulate_codes, simulate_rows

CHANCE_CORRECTED = {
    "alpha": co.krippendorff_alpha,
    "ordinal": lambda r, **pool: co.krippendorff_alpha(r, "ordinal", **pool),
    "fleiss": co.fleiss_kappa,
    "conger": co.conger_kappa,
    "light": co.light_kappa,
    "ac1": co.gwet_ac,
    "brennan": co.brennan_prediger,
    "cohen": lambda r, **pool: co.cohen_kappa(r.select(raters=[0, 1]), **pool),
    "scott": lambda r, **pool: co.scott_pi(r.select(raters=[0, 1]), **pool),
    "icc 1,1": lambda r, **pool: co.icc(r, "1,1", **pool),
    "icc A,1": lambda r, **pool: co.icc(r, "A,1", **pool),
    "icc C,k": lambda r, **pool: co.icc(r, "C,k", **pool),
}


def frame_of(groups):
    cells = [
        (g, i, r, label)
        for g, rows in enumerate(groups)
        for i, row in enumerate(rows)
        for r, label in enumerate(row)
    ]
    frame = pd.DataFrame(cells, columns=["group", "item", "rater", "label"])
    return frame.sample(frac=1, random_state=0)


def in_groups(grid, group, **roles):
    item, rater = np.divmod(np.arange(grid.size), grid.shape[1])
    columns = {"item": item, "rater": rater, "label": grid.ravel(), "group": group[item]}
    columns |= {"time": np.random.default_rng(0).permutation(grid.size), "prompt": item // 4}
    return co.Ratings.from_long(columns, by="group", **roles)


def uneven(seed, n_raters):
    """Groups of 1 to 14 items with gaps, each leaning to other labels."""
    leanings = [[1, 2, 4, 7], [1, 1, 1, 2, 4, 7], [7, 7, 4, 2, 1], [1, 2, 4, 7], [4, 4, 1, 2, 7]]
    groups = [
        simulate_rows([seed, g], n, n_raters, leanings[g], missing=0.2)
        for g, n in enumerate([14, 9, 2, 12, 3])
    ]
    return [*groups, [[1] + [2] * (n_raters - 1)]] if seed else groups[:2]


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio"])
def test_alpha_is_exact(level, seed):
    groups = uneven(seed, 4)
    ratings = co.Ratings.from_long(frame_of(groups), by="group")
    expected = grouped.krippendorff_alpha(groups, level)
    assert_close(co.krippendorff_alpha(ratings, level).value, expected)
    assert_close(co.krippendorff_alpha(ratings.tally(), level).value, expected)


@pytest.mark.parametrize("weights", [None, *WEIGHT_FAMILIES])
@pytest.mark.parametrize(
    "name",
    [
        *("fleiss_kappa", "conger_kappa", "light_kappa", "gwet_ac", "brennan_prediger"),
        *("cohen_kappa", "scott_pi"),
    ],
)
def test_the_kappas_are_exact(name, weights):
    groups = uneven(1, 2 if name in ("cohen_kappa", "scott_pi") else 4)
    ratings = co.Ratings.from_long(frame_of(groups), by="group")
    assert_close(getattr(co, name)(ratings, weights).value, getattr(grouped, name)(groups, weights))


def test_the_icc_is_that_of_a_nested_anova():
    n_groups, n, k = 3, 8, 4
    scores = np.random.default_rng(0).normal(size=(n_groups, n, k))
    scores += (
        np.random.default_rng(1).normal(size=(n_groups, n, 1)) + 5 * np.arange(3)[:, None, None]
    )
    group, item, rater = (scores.mean(axes, keepdims=True) for axes in ((1, 2), 2, 1))
    items = k * ((item - group) ** 2).sum() / (n_groups * (n - 1))
    within = ((scores - item) ** 2).sum() / (n_groups * n * (k - 1))
    error = ((scores - item - rater + group) ** 2).sum() / (n_groups * (n - 1) * (k - 1))
    ratings = in_groups(scores.reshape(-1, k), np.arange(n_groups * n) // n)
    assert_close(co.icc(ratings, "1,1").value, (items - within) / (items + (k - 1) * within))
    assert_close(co.icc(ratings, "C,1").value, (items - error) / (items + (k - 1) * error))
    assert_close(co.icc(ratings, "C,k").value, 1 - error / items)


@pytest.mark.parametrize("name", CHANCE_CORRECTED)
def test_pooling_or_one_group_gives_the_plain_value(name):
    grid, measure = simulate_codes(0, 60, 3, 4, missing=0.1), CHANCE_CORRECTED[name]
    plain = measure(co.Ratings.from_wide(grid, rows="items"))
    pooled = measure(in_groups(grid, np.arange(60) % 4), pool=True)
    for same in pooled, measure(in_groups(grid, np.zeros(60))):
        assert same.value == pytest.approx(plain.value)
        assert same.confidence_interval()[:2] == pytest.approx(plain.confidence_interval()[:2])


@pytest.fixture(scope="module")
def guesses():
    """Two yes/no questions, answered yes at random 95% and 5% of the time."""
    question = np.arange(6000) % 2
    yes = np.random.default_rng(0).random((6000, 3)) < np.where(question, 0.95, 0.05)[:, None]
    return in_groups(yes.astype(int), question, time="time")


@pytest.mark.parametrize("name", CHANCE_CORRECTED)
def test_guessing_scores_nothing(guesses, name):
    estimate = CHANCE_CORRECTED[name](guesses)
    assert abs(estimate.value) < 0.1
    assert estimate.test().pvalue > 0.01
    assert abs(estimate.bootstrap(199, rng=0).low) < 0.15
    assert CHANCE_CORRECTED[name](guesses, pool=True).value > 0.75


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (co.rater_stats, "kappa"),
        (co.rater_stats, "alpha_without"),
        (co.pairwise_agreement, "kappa"),
        (co.category_stats, "alpha"),
        (lambda r, **pool: co.drift(r, window=6000, **pool), "kappa"),
        (lambda r, **pool: co.judge_agreement(r, judges=[0], **pool), "kappa"),
    ],
)
def test_guessing_scores_nothing_in_any_table(guesses, table, column):
    assert np.abs(table(guesses)[column]).max() < 0.1
    assert table(guesses, pool=True)[column].min() > 0.75


def test_guessing_fails_the_gate(guesses):
    report = co.report(guesses, fail_under=0.1).to_dict()
    assert (report["gate"]["passed"], report["gate"]["low"] < 0.1) == (False, True)
    assert (
        co.report(guesses, pool=True).to_dict()["coefficients"]["krippendorff_alpha"]["low"] > 0.7
    )


@pytest.mark.parametrize("name", CHANCE_CORRECTED)
def test_batches_of_five_keep_the_value(name):
    ratings = in_groups(simulate_codes(3, 5000, 3, 4, skill=0.75), np.arange(5000) // 5)
    measure = CHANCE_CORRECTED[name]
    assert measure(ratings).value == pytest.approx(measure(ratings, pool=True).value, abs=0.02)


def test_batches_of_five_keep_the_raters_kappas():
    ratings = in_groups(simulate_codes(3, 5000, 3, 4, skill=0.75), np.arange(5000) // 5)
    for table in co.rater_stats, co.pairwise_agreement:
        assert table(ratings)["kappa"] == pytest.approx(
            table(ratings, pool=True)["kappa"], abs=0.02
        )


@pytest.mark.parametrize("name", ["alpha", "conger", "icc 1,1"])
@pytest.mark.parametrize(("n_items", "size"), [(60, 30), (200, 5), (600, 2), (1500, 500)])
def test_intervals_cover(name, n_items, size):
    """A rater gives the true label or a draw from the group's shares, so the value is skill^2."""
    rng, group, skill = np.random.default_rng(size), np.arange(n_items) // size, 0.8
    share = np.where(group % 2, 0.8, 0.3)[:, None]
    limits = []
    for _ in range(200):
        draws = (rng.random((n_items, 4)) < share).astype(int)
        grid = np.where(rng.random((n_items, 3)) < skill, draws[:, :1], draws[:, 1:])
        limits.append(CHANCE_CORRECTED[name](in_groups(grid, group)).confidence_interval()[:2])
    low, high = np.transpose(limits)
    assert 0.91 <= np.mean((low <= skill**2) & (skill**2 <= high)) <= 0.995


@pytest.mark.parametrize("level", ["nominal", "interval"])
def test_alpha_without_a_rater_is_alpha_of_the_rest(level):
    groups = uneven(2, 4)
    table = co.rater_stats(co.Ratings.from_long(frame_of(groups), by="group"), level)
    for row in table.rows():
        r = row["rater"]
        rest = [[labels[:r] + labels[r + 1 :] for labels in rows] for rows in groups]
        assert_close(row["alpha_without"], grouped.krippendorff_alpha(rest, level))


def test_copies_in_a_cluster_add_no_certainty():
    grid = simulate_codes(0, 100, 3, 3)
    once = in_groups(grid, np.arange(100) % 2)
    copied = in_groups(np.repeat(grid, 4, axis=0), np.arange(400) // 4 % 2, cluster="prompt")
    errors = [co.krippendorff_alpha(each).standard_error for each in (once, copied)]
    assert errors[1] == pytest.approx(errors[0], rel=0.05)


def test_preferences_in_groups_do_not_depend_on_the_responses_names():
    rng, (item, rater) = np.random.default_rng(0), np.divmod(np.arange(300), 3)
    choice = simulate_codes(0, 100, 3, 3).astype(int).ravel()
    values = []
    for flipped in np.zeros(100, bool), rng.random(100) < 0.5:
        first, second = np.where(flipped[item], "y", "x"), np.where(flipped[item], "x", "y")
        rows = {"item": item, "rater": rater, "first": first, "second": second, "g": item % 3}
        rows["winner"] = np.choose(choice, [first, second, "tie"])
        pairs = co.Ratings.from_pairs(rows, by="g")
        values.append([CHANCE_CORRECTED[n](pairs).value for n in ("alpha", "conger", "light")])
        values[-1] += co.rater_stats(pairs)["kappa"].tolist()
    assert values[0] == pytest.approx(values[1])


def test_a_group_for_each_item_is_explained():
    ratings = in_groups(simulate_codes(0, 9, 3, 3), np.arange(9))
    with pytest.warns(co.UndefinedAgreementWarning, match="pool=True"):
        assert np.isnan(co.krippendorff_alpha(ratings).value)


def test_tallies_keep_their_groups():
    groups = uneven(1, 4)
    frame = frame_of(groups)
    parts = [co.Ratings.from_long(part, by="group") for _, part in frame.groupby(frame.item % 3)]
    total = pickle.loads(pickle.dumps(sum(part.tally() for part in parts)))
    assert_close(co.fleiss_kappa(total).value, grouped.fleiss_kappa(groups, None))
    pooled = co.fleiss_kappa(co.Ratings.from_long(frame, item=["group", "item"])).value
    assert_close(co.fleiss_kappa(total, pool=True).value, pooled)
    assert_close(co.fleiss_kappa(sum(part.tally(pool=True) for part in parts)).value, pooled)
    with pytest.raises(co.InputError, match="pool=True"):
        parts[0].tally() + parts[1].tally(pool=True)
    with pytest.raises(co.InputError, match="pool=True"):
        co.krippendorff_alpha(total.condense(), "interval")
