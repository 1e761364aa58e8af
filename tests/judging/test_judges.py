"""judge_agreement against a naive reference, real data and simulation."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import coincide as co


def naive(frame, judge, judges, exclude=(), credit=lambda a, b: float(a == b)):
    """The table's row, from lists of labels."""
    items = []
    for _, rows in frame.groupby("item"):
        given = dict(zip(rows.rater, rows.label, strict=True))
        humans = [x for rater, x in given.items() if rater not in judges and x not in exclude]
        if judge in given:
            items.append((None if given[judge] in exclude else given[judge], humans))

    def side(pairs_by_item):
        share = [(a, b, 1 / len(pairs)) for pairs in pairs_by_item for a, b in pairs]
        share = pd.DataFrame(share, columns=["a", "b", "p"])
        left, right = (share.groupby(x).p.sum() / len(pairs_by_item) for x in "ab")
        observed = np.mean([np.mean([credit(*pair) for pair in pairs]) for pairs in pairs_by_item])
        chance = sum(p * q * credit(a, b) for a, p in left.items() for b, q in right.items())
        return np.array([observed, (observed - chance) / (1 - chance)])

    def of_judge(items):
        return side([[(own, x) for x in humans] for own, humans in items])

    def of_humans(items):
        return side([list(permutations(humans, 2)) for _, humans in items])

    shared = [(own, humans) for own, humans in items if own is not None and humans]
    paired = [(own, humans) for own, humans in shared if len(humans) > 1]
    row = {"n_items": len(shared), "n_paired": len(paired)}
    row["agreement"], row["kappa"] = of_judge(shared)
    row["human_agreement"], row["human_kappa"] = of_humans([i for i in items if len(i[1]) > 1])
    row["difference"], row["kappa_difference"] = of_judge(paired) - of_humans(paired)
    return row


def assert_equals_naive(frame, judges, exclude=(), weights=None, **reference):
    ratings = co.Ratings.from_long(frame)
    table = co.judge_agreement(ratings, judges=judges, exclude=exclude, weights=weights)
    assert list(table["judge"]) == judges
    for row in table.rows():
        expected = naive(frame, row["judge"], judges, exclude, **reference)
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-12)
        assert row["low"] < row["difference"] < row["high"]
        assert row["kappa_low"] < row["kappa_difference"] < row["kappa_high"]
    return table


def sparse_frame(seed, n_items=80):
    rng = np.random.default_rng(seed)
    truth = rng.integers(4, size=(n_items, 1))
    labels = np.where(rng.random((n_items, 6)) < 0.6, truth, rng.integers(4, size=(n_items, 6)))
    item, rater = np.nonzero(rng.random(labels.shape) < 0.65)
    return pd.DataFrame({"item": item, "rater": rater, "label": labels[item, rater]})


@pytest.mark.parametrize("exclude", [(), (1,)])
@pytest.mark.parametrize("seed", range(3))
def test_every_column_equals_the_reference(seed, exclude):
    frame = sparse_frame(seed)
    assert_equals_naive(frame, [4, 1], exclude)
    assert_equals_naive(frame, [0], exclude, "quadratic", credit=lambda a, b: 1 - (a - b) ** 2 / 9)


@pytest.mark.parametrize(
    ("name", "exclude"), [("mtbench", ()), ("mtbench", ("tie",)), ("pandalm", ("0", "garbage"))]
)
def test_real_judges_equal_the_reference(shared_data, name, exclude):
    frame = pd.read_csv(shared_data / f"real/{name}.csv", dtype=str, keep_default_na=False)
    frame["label"] = frame.label.replace("Tie", "0")
    table = assert_equals_naive(frame, sorted(set(frame.rater[frame.rater_type == "llm"])), exclude)
    if not exclude:  # irrCAC's figures for the three humans
        assert table["human_agreement"] == pytest.approx(0.686, abs=5e-4)
        assert table["human_kappa"] == pytest.approx(0.528, abs=5e-4)


def test_against_one_human_kappa_is_cohens(shared_data):
    ratings = co.Ratings.from_long(pd.read_csv(shared_data / "real/pandalm.csv", dtype=str))
    for (a, b), kappa in {("w1", "w2"): 0.852, ("w1", "w3"): 0.879, ("w2", "w3"): 0.862}.items():
        table = co.judge_agreement(ratings.select(raters=[a, b]), judges=a)
        assert table["kappa"][0] == pytest.approx(kappa, abs=5e-4)
        assert np.isnan([table["human_agreement"], table["low"], table["high"]]).all()
        assert "No item has two human labels" in table.notes[0]


def test_a_contingency_table_keeps_its_weights():
    ratings = co.Ratings.from_table([[45, 5], [10, 40]])
    row = co.judge_agreement(ratings, judges=ratings.raters[0]).rows()[0]
    assert (row["n_items"], row["agreement"], row["kappa"]) == pytest.approx((100, 0.85, 0.7))


def test_a_large_sample_has_the_width_of_the_cluster_jackknife():
    frame = sparse_frame(0, 2400).merge(pd.DataFrame({"copy": [0, 1]}), how="cross")
    frame = frame.assign(prompt=frame.item // 3, item=2 * frame.item + frame["copy"])
    ratings = co.Ratings.from_long(frame, cluster="prompt")
    row = co.judge_agreement(ratings, judges=0).rows()[0]
    without = [
        co.judge_agreement(ratings.drop(items=items.unique()), judges=0)
        for _, items in frame.groupby("prompt").item
    ]
    for prefix in ("", "kappa_"):
        error = np.std([t[f"{prefix}difference"] for t in without]) * np.sqrt(len(without) - 1)
        assert row[f"{prefix}high"] - row[f"{prefix}low"] == pytest.approx(3.92 * error, rel=0.04)


@pytest.mark.parametrize(
    ("n_prompts", "per_prompt", "n_humans", "human", "judge", "prevalence"),
    [
        (20, 1, 2, 0.95, 0.95, 0.5),
        (50, 1, 3, 0.98, 0.9, 0.5),
        (100, 1, 3, 0.95, 0.85, 0.1),
        (200, 1, 2, 0.8, 0.9, 0.5),
        (12, 10, 3, 0.85, 0.75, 0.5),
        (60, 6, 2, 0.9, 0.8, 0.3),
    ],
)
def test_the_intervals_cover(n_prompts, per_prompt, n_humans, human, judge, prevalence):
    """Binary labels with these accuracies; the judge's varies widely between prompts."""
    rng, n, runs = np.random.default_rng(0), n_prompts * per_prompt, 600
    h, j = (prevalence * a + (1 - prevalence) * (1 - a) for a in (human, judge))
    misses = human + judge - 2 * human * judge, 2 * human * (1 - human)
    truths = {
        "": misses[1] - misses[0],
        "kappa_": misses[1] / (2 * h * (1 - h)) - misses[0] / (h + j - 2 * h * j),
    }
    item, rater = np.divmod(np.arange(n * (n_humans + 1)), n_humans + 1)
    covered = dict.fromkeys(truths, 0)
    for _ in range(runs):
        skill = rng.beta(2 * judge, 2 * (1 - judge), n_prompts)[item // per_prompt]
        wrong = rng.random(len(item)) > np.where(rater == 0, skill, human)
        label = (rng.random(n) < prevalence)[item] ^ wrong
        columns = {"item": item, "rater": rater, "label": label, "prompt": item // per_prompt}
        table = co.judge_agreement(co.Ratings.from_long(columns, cluster="prompt"), judges=0)
        for prefix, truth in truths.items():
            covered[prefix] += table[f"{prefix}low"][0] <= truth <= table[f"{prefix}high"][0]
    assert min(covered.values()) / runs >= 0.93


@pytest.mark.parametrize("n_items", [1, 2, 30, 3000])
def test_perfect_agreement_has_width(n_items):
    ratings = co.Ratings.from_wide([[i % 2] * 3 for i in range(n_items)], rows="items")
    row = co.judge_agreement(ratings, judges=0).rows()[0]
    assert max(-1, -5 / n_items) <= row["low"] < 0 == row["difference"] < row["high"] <= 0.5


def test_one_result_on_every_backend(on_every_backend):
    frame = sparse_frame(0, 30_000).assign(prompt=lambda f: f.item // 7)

    def compute():
        return co.judge_agreement(
            co.Ratings.from_long(frame, cluster="prompt"), judges=[0, 1]
        ).rows()

    first, *others = on_every_backend(compute).values()
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judges": "gpt"}, "unknown judges 'gpt'"),
        ({"judges": []}, "judges is empty"),
        ({"judges": range(6)}, "every rater is a judge"),
        ({"judges": 0, "exclude": ["Tie"]}, "not a label"),
        ({"judges": 0, "confidence_level": 95}, "between 0 and 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(co.InputError, match=message):
        co.judge_agreement(co.Ratings.from_long(sparse_frame(0)), **options)


def test_anonymous_raters_are_refused():
    with pytest.raises(co.InputError, match="who gave each label"):
        co.judge_agreement(co.Ratings.from_counts([[1, 2]]), judges=0)
