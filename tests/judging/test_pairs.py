"""Ratings.from_pairs and from_rankings."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest

import coincide as co

GRADES = ["A>>B", "A>B", "A=B", "B>A", "B>>A"]
WEIGHTED = ["percent_agreement", "fleiss_kappa", "conger_kappa", "brennan_prediger", "gwet_ac"]


def simulate(seed, n_prompts=30, raters="abc", both_orders=0.2):
    """Graded preferences among three responses a prompt; "x" tends to win, and so does first."""
    rng, rows = np.random.default_rng(seed), []
    for prompt in range(n_prompts):
        quality = dict(zip("xyz", rng.normal([1, 0, 0]), strict=True))
        for rater, pair in ((r, p) for r in raters for p in combinations("xyz", 2)):
            orders = [pair, pair[::-1]][:: rng.choice([1, -1])]
            for first, second in orders[: 1 + (rng.random() < both_orders)]:
                grade = int(np.clip(quality[second] - quality[first] + rng.normal(-0.3), -2, 2))
                winner = "tie" if grade == 0 else first if grade < 0 else second
                rows.append((prompt, rater, first, second, winner, GRADES[grade + 2], abs(grade)))
    names = ["item", "rater", "first", "second", "winner", "grade", "size"]
    return pd.DataFrame(rows, columns=names)


def naive_grades(frame):
    """(item id, rater) -> the grade in favour of the latter response."""
    seen = defaultdict(list)
    for row in frame.itertuples():
        grade = (GRADES.index(row.grade) - 2) * (1 if row.first < row.second else -1)
        seen[(row.item, *sorted([row.first, row.second])), row.rater].append(grade)
    return {key: min(g, key=abs) if min(g) * max(g) > 0 else 0 for key, g in seen.items()}


def labels_of(ratings):
    found = {}
    for rater in ratings.raters:
        table = co.consensus(ratings.select(raters=rater), min_votes=1)
        found |= {(row["item"], rater): row["label"] for row in table.rows()}
    return found


def pairs(*rows, **options):
    names = ["item", "rater", "first", "second", "winner"]
    return co.Ratings.from_pairs(dict(zip(names, zip(*rows, strict=True), strict=True)), **options)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas])
def test_labels_say_which_response_won(container):
    frame = simulate(0)
    grades = naive_grades(frame)
    plain = {key: ["former", "tie", "latter"][np.sign(g) + 1] for key, g in grades.items()}
    graded = {key: f"{plain[key]} by {abs(g)}" if g else "tie" for key, g in grades.items()}
    data = container(frame)
    assert labels_of(co.Ratings.from_pairs(data)) == plain
    assert labels_of(co.Ratings.from_pairs(data, winner="grade", positional=GRADES)) == graded
    assert labels_of(co.Ratings.from_pairs(data, strength="size")) == graded


def everything(ratings):
    estimates = [getattr(co, name)(ratings, w) for name in WEIGHTED for w in (None, "quadratic")]
    estimates += [co.krippendorff_alpha(ratings, x) for x in ("nominal", "ordinal", "interval")]
    estimates += [co.krippendorff_alpha(ratings.tally(), "interval")]
    two = ratings.select(raters=["a", "b"])
    estimates += [co.cohen_kappa(two), co.scott_pi(two), co.cohen_kappa(two, weights="linear")]
    judged = co.judge_agreement(ratings, judges="c")
    ceiling = co.noise_ceiling(ratings)
    return {
        "values": [e.value for e in estimates] + [ceiling.low, ceiling.high],
        "errors": [e.standard_error for e in estimates],
        "judge": [judged[name][0] for name in judged.columns[1:]],
        "raters": co.rater_stats(ratings)["kappa"],
        "pairwise": co.pairwise_agreement(ratings)["kappa"],
        "bootstraps": [e.bootstrap(99, rng=0).low for e in estimates],
        "intervals": [limit for e in estimates for limit in e.confidence_interval()[:2]],
    }


@pytest.mark.parametrize("cluster", [True, None])
@pytest.mark.parametrize("n_prompts", [8, 60])
def test_nothing_depends_on_names_or_order_shown(n_prompts, cluster):
    frame, rng = simulate(1, n_prompts, both_orders=0), np.random.default_rng(2)
    changed, swap = frame.copy(), rng.random(len(frame)) < 0.5
    changed.loc[swap, ["first", "second"]] = frame.loc[swap, ["second", "first"]].to_numpy()
    changed.loc[swap, "grade"] = frame.grade[swap].map(dict(zip(GRADES, GRADES[::-1], strict=True)))
    names = {(p, old): rng.integers(10**9) for p in range(n_prompts) for old in "xyz"}
    for side in ("first", "second"):
        changed[side] = [names[key] for key in zip(changed.item, changed[side], strict=True)]
    before, after = (
        everything(co.Ratings.from_pairs(f, winner="grade", positional=GRADES, cluster=cluster))
        for f in (frame, changed.sample(frac=1, random_state=0))
    )
    for name in before:
        assert after[name] == pytest.approx(before[name], abs=1e-9), name


def test_chosen_rejected_data_gives_the_same_kappa():
    frame = simulate(3, both_orders=0).query("winner != 'tie'")
    loser = frame["second"].where(frame.winner == frame["first"], frame["first"])
    stored = frame.assign(chosen=frame.winner, rejected=loser)
    shown = co.Ratings.from_pairs(frame)
    assert shown.categories == ("former", "latter")
    for winner in ("chosen", "winner"):
        ratings = co.Ratings.from_pairs(stored, first="chosen", second="rejected", winner=winner)
        kappa = co.fleiss_kappa(ratings)
        assert kappa.expected == pytest.approx(0.5)
        assert kappa.value == pytest.approx(2 * co.percent_agreement(shown).value - 1)
        with pytest.raises(co.InputError, match="order shown"):
            co.position_bias(ratings)


def test_a_swap_test_is_one_label_and_a_flip_a_tie():
    ratings = pairs(
        (1, "a", "x", "y", "x"),
        (1, "a", "y", "x", "y"),
        (2, "a", "x", "y", "y"),
        (2, "a", "y", "x", "y"),
    )
    assert labels_of(ratings) == {((1, "x", "y"), "a"): "tie", ((2, "x", "y"), "a"): "latter"}
    assert "both orders: 2. Flips, which count as ties: 1." in ratings.notes[0]


def test_the_same_order_twice_is_a_duplicate():
    rows = (1, "a", "y", "x", "x"), (1, "a", "y", "x", "y")
    with pytest.raises(co.InputError, match=r"'a' judged \(1, 'x', 'y'\) twice"):
        pairs(*rows)
    assert [*labels_of(pairs(*rows, duplicates="last")).values()] == ["latter"]
    assert "count once" in pairs(rows[0], rows[0]).notes[0]


def test_prompts_are_the_default_clusters():
    frame = simulate(4)
    errors = [
        co.fleiss_kappa(co.Ratings.from_pairs(frame, **options)).standard_error
        for options in ({}, {"cluster": "item"}, {"cluster": None})
    ]
    assert errors[0] == errors[1] != errors[2]


def test_anonymous_raters_ties_and_missing_winners():
    winners = ["model_a", "model_b", "tie (bothbad)", None, "skip"]
    rows = [(1, "a", "y", "x", winner) for winner in winners]
    options = {"positional": ["model_a", "model_b"], "tie": ["tie", "tie (bothbad)"]}
    ratings = pairs(*rows, rater=None, missing="skip", **options)
    assert (ratings.n_raters, ratings.n_labels) == (None, 3)
    assert co.percent_agreement(ratings).value == 0


def test_numeric_responses_match_winners_read_as_text():
    ratings = pairs((1, "a", 7, 10, "10"), (1, "b", 10, 7, "tie"))
    assert labels_of(ratings) == {((1, 7, 10), "a"): "latter", ((1, 7, 10), "b"): "tie"}


def test_gold_groups_and_times_follow_the_pair():
    frame = simulate(5, both_orders=0).assign(gold=lambda f: f[["first", "second"]].min(axis=1))
    frame = frame.assign(batch=frame.item % 2, day=frame.item // 10)
    ratings = co.Ratings.from_pairs(frame, gold="gold", by="batch", time="day")
    right = (frame.winner == frame.gold).groupby(frame.rater).mean()
    assert co.rater_stats(ratings)["gold_accuracy"] == pytest.approx(right.to_numpy())
    by_day = (frame.winner == frame.gold).groupby(frame.day).mean()
    assert co.drift(ratings, window=1, per_rater=False)["agreement"] == pytest.approx(by_day.values)
    assert co.item_stats(ratings)["group"].sum() == 45


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        (("x", "y", "model_a"), {}, "pass positional="),
        (("x", "x", "x"), {}, "with itself"),
        (("x", None, "x"), {}, "missing .null. id"),
        (("x", "tie", "tie"), {}, "both a response and the value for a tie"),
        (("x", "y", None), {}, "every label is missing"),
        (("x", "y", "C"), {"positional": ["A", "B"]}, "not in positional"),
        (("x", "y", "A"), {"positional": ["A", "B", "tie"]}, "not in the middle"),
        (("x", "y", "A"), {"positional": "AB"}, "must list"),
        (("x", "y", "x"), {"strength": "first"}, "whole numbers"),
        (("x", "y", "x"), {"second": "first"}, "different columns"),
    ],
)
def test_bad_pairs_are_refused(row, options, message):
    with pytest.raises(co.InputError, match=message):
        pairs((1, "a", *row), **options)


@pytest.mark.parametrize("higher_is_better", [False, True])
def test_rankings_expand_to_pairs(higher_is_better):
    rng = np.random.default_rng(6)
    rows = [(p, r, x, rng.integers(1, 5)) for p in range(20) for r in "ab" for x in "wxyz"]
    frame = pd.DataFrame(rows, columns=["item", "rater", "response", "rank"])
    frame = frame.sample(frac=0.7, random_state=0)
    expected, sign = {}, -1 if higher_is_better else 1
    for (prompt, rater), ranking in frame.groupby(["item", "rater"]):
        ranks = sorted(zip(ranking.response, ranking["rank"], strict=True))
        for (x, a), (y, b) in combinations(ranks, 2):
            expected[(prompt, x, y), rater] = ["former", "tie", "latter"][sign * np.sign(a - b) + 1]
    ratings = co.Ratings.from_rankings(frame, higher_is_better=higher_is_better)
    assert labels_of(ratings) == expected
    alone = (frame.groupby(["item", "rater"]).size() == 1).sum()
    assert ratings.notes == (f"Rankings of only one response are left out: {alone}.",)


@pytest.mark.parametrize(
    ("responses", "ranks", "message"),
    [
        ("xx", [1, 2], "two ranks"),
        ("xy", ["1", "10"], "must be numbers"),
        ("xy", [1, None], "no rater ranked two"),
        (range(15_000), range(15_000), "over the limit"),
    ],
)
def test_bad_rankings_are_refused(responses, ranks, message):
    rows = {"item": [1] * len(ranks), "rater": ["a"] * len(ranks)}
    with pytest.raises(co.InputError, match=message):
        co.Ratings.from_rankings(rows | {"response": list(responses), "rank": list(ranks)})


@pytest.mark.parametrize("n_prompts", [30, 3000])
def test_position_bias_equals_a_naive_count(n_prompts):
    frame = simulate(7, n_prompts).query("rater != 'c' or item % 2 == 0")
    table = co.position_bias(co.Ratings.from_pairs(frame).drop(raters="a"))
    assert list(table["rater"]) == ["b", "c"]
    for row in table.rows():
        own = frame[frame.rater == row["rater"]]
        decided = own[own.winner != "tie"]
        pair = np.sort(own[["first", "second"]].to_numpy(), axis=1)
        verdicts = own.groupby([own.item, pair[:, 0], pair[:, 1]]).winner
        tests, flips = (verdicts.size() == 2).sum(), (verdicts.nunique() == 2).sum()
        assert (row["n_choices"], row["n_swap_tests"], row["n_flips"]) == (
            len(decided),
            tests,
            flips,
        )
        assert row["flip_rate"] == pytest.approx(flips / tests)
        chose_first = decided.winner == decided["first"]
        assert row["first_share"] == pytest.approx(chose_first.mean())
        if n_prompts > 1000:
            by_prompt = (chose_first - chose_first.mean()).groupby(decided.item).sum()
            error = np.sqrt((by_prompt**2).sum()) / len(decided)
            assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * error, rel=0.01)


def test_a_judge_that_always_picks_the_first_has_an_interval():
    row = co.position_bias(pairs(*((i, "a", "x", "y", "x") for i in range(400)))).rows()[0]
    assert (row["first_share"], row["high"]) == (1, 1)
    assert row["low"] == pytest.approx(400 / (400 + 1.96**2), abs=1e-4)  # Wilson's limit


@pytest.mark.parametrize("name", [int, str])
@pytest.mark.parametrize("stray", [1, 15, 99])
def test_a_winner_beside_the_responses_ids(name, stray):
    rows = {"item": [1, 1], "rater": ["a", "b"]}
    rows |= {"first": [name(10), name(20)], "second": [name(20), name(10)]}
    agreed = co.Ratings.from_pairs(rows | {"winner": [name(20), name(20)]})
    assert co.consensus(agreed)["label"].tolist() == ["latter"]
    with pytest.raises(co.InputError, match=f"holds {name(stray)!r} on row 1"):
        co.Ratings.from_pairs(rows | {"winner": [name(20), name(stray)]})
