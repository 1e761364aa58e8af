"""Who is flagged, by simulation. bench/flag_rates.py has more settings."""

import numpy as np
import pytest
from scipy.stats import false_discovery_control

import coincide as co
from coincide._diagnostics.evidence import adjusted
from reference.crowds import clustered_crowd, crowd

TWO, SKEWED = (0.5, 0.5), (0.95, 0.05)


def flags(skills, gold=None, **options):
    return co.rater_stats(co.Ratings.from_long(crowd(skills, **options), gold=gold))["flagged"]


def drift_flags(skills, gold=None, **options):
    ratings = co.Ratings.from_long(crowd(skills, each=100, **options), gold=gold, time="time")
    table = co.drift(ratings, window=1)
    return np.isin(np.arange(len(skills)), table["rater"][table["flagged"]])


def falling(n_steady, n_falling):
    skills = np.full((n_steady + n_falling, 8), 0.85)
    skills[n_steady:, 4:] = 0.6
    return skills


@pytest.mark.parametrize("gold", [None, "truth"])
@pytest.mark.parametrize("honest", [np.full(2000, 0.7), np.linspace(0.5, 0.95, 2000)])
@pytest.mark.parametrize("options", [{}, {"shares": TWO, "per_item": 3}, {"shares": SKEWED}])
def test_clickers_are_flagged_and_honest_workers_are_not(gold, honest, options):
    flagged = flags(np.append(honest, np.zeros(100)), gold, **options)
    assert flagged[2000:].mean() >= 0.95
    assert flagged[:2000].mean() <= 0.01


@pytest.mark.parametrize("n_honest", [2, 4])
def test_few_raters(n_honest):
    for seed in range(20):
        flagged = flags([0.7] * n_honest + [0], per_item=n_honest + 1, seed=seed)
        assert flagged.tolist() == [False] * n_honest + [True]


@pytest.mark.parametrize("shares", [TWO, SKEWED])
@pytest.mark.parametrize("each", [12, 60])
def test_an_honest_job_rarely_has_any_flag(shares, each):
    options = {"each": each, "shares": shares, "per_item": 3}
    assert np.mean([flags([0.8] * 90, seed=seed, **options).any() for seed in range(200)]) <= 0.08


def test_three_bad_labels_condemn_nobody():
    grid = np.tile(np.arange(1000.0) % 5, (6, 1))
    grid[5, :3], grid[5, 3:] = 4, np.nan
    table = co.rater_stats(co.Ratings.from_wide(grid, rows="raters"))
    assert table["agreement"][5] == 0
    assert not table["flagged"].any()
    assert "could not be tested, and so are not flagged: 1." in table.notes[-1]


def test_always_giving_the_usual_label_is_flagged():
    columns = crowd([0.7] * 49 + [0], each=500, shares=SKEWED, clicks=(1, 0))
    table = co.rater_stats(co.Ratings.from_long(columns))
    assert table["agreement"][49] > table["agreement"][:49].mean() - 0.01
    assert table["rater"][table["flagged"]].tolist() == [49]
    assert "always gives the same label" in table["reason"][49]


@pytest.mark.parametrize("skill_on_hard_items", [0.05, 0.4])
def test_a_team_with_harder_items_is_not_flagged(skill_on_hard_items):
    easy, hard = crowd([0.9] * 100), crowd([skill_on_hard_items] * 20)
    hard["rater"] += 100
    hard["item"] += 10**6
    ratings = co.Ratings.from_long({name: np.append(easy[name], hard[name]) for name in easy})
    assert not co.rater_stats(ratings)["flagged"].any()


def test_dropping_the_flagged_restores_alpha():
    ratings = co.Ratings.from_long(crowd([0.8] * 80 + [0] * 20))
    table = co.rater_stats(ratings)
    rest = ratings.drop(raters=table["rater"][table["flagged"]])
    assert rest.n_raters == 80
    assert co.krippendorff_alpha(rest).value == pytest.approx(0.8**2, abs=0.02)
    assert not co.rater_stats(rest)["flagged"].any()


@pytest.mark.parametrize(
    ("gold", "options"),
    [("truth", {"per_item": 1, "shares": TWO}), ("truth", {"per_item": 1}), (None, {})],
)
def test_falls_are_flagged_and_steady_raters_are_not(gold, options):
    flagged = drift_flags(falling(900, 100), gold, **options)
    assert flagged[900:].mean() >= 0.9
    assert flagged[:900].mean() <= 0.05


def test_a_co_raters_fall_is_not_held_against_the_others():
    flagged = np.mean([drift_flags(falling(2, 1), per_item=3, seed=s) for s in range(100)], axis=0)
    assert flagged[2] >= 0.9
    assert flagged[:2].mean() <= 0.05


def test_flags_mark_the_windows_of_the_fall_and_never_a_rise():
    skills = [[0.9] * 3 + [0.3] * 3, [0.9, 0.9, 0.2, 0.9, 0.9, 0.9], [0.3] * 3 + [0.9] * 3]
    ratings = co.Ratings.from_long(crowd(skills, per_item=1), gold="truth", time="time")
    table = co.drift(ratings, window=1)
    assert table["flagged"].reshape(3, 6).tolist() == [
        [0, 0, 0, 1, 1, 1],
        [0, 0, 1, 0, 0, 0],
        [0] * 6,
    ]
    assert table["fall"][table["flagged"]] == pytest.approx([0.6, 0.6, 0.6, 0.7], abs=0.08)


def test_the_pool_allows_for_labels_of_one_item_moving_together():
    def flagged(skills, seed):
        ratings = co.Ratings.from_long(crowd(skills, each=40, per_item=9, seed=seed), time="time")
        return co.drift(ratings, window=1, per_rater=False, min_fall=0)["flagged"].any()

    assert np.mean([flagged(falling(9, 0), seed) for seed in range(200)]) <= 0.08
    assert all(flagged(falling(0, 9), seed) for seed in range(20))


def test_adjustment_is_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(50) ** 3
    result = adjusted(np.append(np.nan, p_values))
    assert np.isnan(result[0])
    assert result[1:] == pytest.approx(false_discovery_control(p_values))


def prompts(skills, cluster, gold=None, **options):
    columns = clustered_crowd(skills, **options)
    return co.Ratings.from_long(columns, cluster=cluster, gold=gold, time="time")


@pytest.mark.parametrize("gold", [None, "truth"])
def test_a_few_misread_prompts_flag_nobody(gold):
    named, ignored = (
        co.rater_stats(prompts(np.full(600, 0.7), cluster, gold, each=5, size=20))["flagged"]
        for cluster in ("prompt", None)
    )
    assert named.mean() < 0.005 < 0.03 < ignored.mean()
    skills = np.append(np.full(570, 0.7), np.zeros(30))
    flagged = co.rater_stats(prompts(skills, "prompt", gold, each=40, size=5))["flagged"]
    assert flagged[570:].mean() > 0.95 > 0.005 > flagged[:570].mean()


def test_gold_intervals_cover_with_clusters():
    table = co.rater_stats(prompts(np.full(600, 0.7), "prompt", "truth", each=20, size=20))
    for figure, truth in ("accuracy", 0.85), ("kappa", 0.7):
        covered = (table[f"gold_{figure}_low"] <= truth) & (truth <= table[f"gold_{figure}_high"])
        assert 0.92 < covered.mean() < 0.99


@pytest.mark.parametrize("gold", [None, "truth"])
def test_misread_prompts_are_no_drift(gold):
    def fallen(skills, cluster, **options):
        table = co.drift(prompts(skills, cluster, gold, **options), window=1)
        return np.isin(np.arange(len(skills)), table["rater"][table["flagged"]])

    named, ignored = (fallen(falling(150, 0), c, each=5, size=20) for c in ("prompt", None))
    assert named.mean() < 0.01 < 0.3 < ignored.mean()
    flagged = fallen(falling(135, 15), "prompt", each=100, size=3)
    assert flagged[135:].mean() > 0.8 > 0.03 > flagged[:135].mean()


def test_the_pool_does_not_drift_with_its_prompts():
    def falls(cluster, seed):
        ratings = prompts(np.full((3, 8), 0.7), cluster, each=4, size=30, seed=seed)
        return co.drift(ratings, window=1, per_rater=False)["flagged"].any()

    named, ignored = (np.mean([falls(c, seed) for seed in range(100)]) for c in ("prompt", None))
    assert named <= 0.05 < 0.4 < ignored


def test_clusters_that_span_the_windows_hide_no_fall():
    rng = np.random.default_rng(0)
    item = np.arange(4000)
    topic, week, truth = item % 4, item // 500, rng.integers(2, size=4000)
    wrong = rng.random(4000) < 0.1 * topic + 0.1 * (week >= 4)
    rows = {"item": item, "rater": 0 * item, "label": truth ^ wrong, "gold": truth}
    rows |= {"topic": topic, "week": week}
    ratings = co.Ratings.from_long(rows, gold="gold", cluster="topic", time="week")
    assert co.drift(ratings, window=1)["flagged"].tolist() == [False] * 4 + [True] * 4


@pytest.mark.parametrize("gold", [None, "truth"])
def test_knowing_which_question_was_asked_is_no_skill(gold):
    columns = crowd(np.append(np.full(95, 0.7), np.zeros(5)), shares=TWO, each=400)
    question = columns["item"] % 4
    columns |= {name: columns[name] + 2 * question for name in ("label", "truth")}
    table = co.rater_stats(co.Ratings.from_long(columns | {"q": question}, by="q", gold=gold))
    assert np.flatnonzero(table["flagged"]).tolist() == list(range(95, 100))
    assert table["kappa"][95:].mean() == pytest.approx(0, abs=0.05)
    assert table["kappa"][:95].mean() == pytest.approx(0.7 * 0.7 * 95 / 99, abs=0.02)
