"""What a report says, against the exact reference and counts made here."""

import csv
import json
import pickle
import runpy
import sys
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import coincide as co

STORED = Path(__file__).with_name("schema_1.json")


@pytest.fixture
def rows(example):
    with example.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def by_item(rows):
    items = defaultdict(list)
    for row in rows:
        items[row["item"]].append(row["label"])
    return items


def nominal_alpha(rows):
    items = [labels for labels in by_item(rows).values() if len(labels) > 1]
    counts = Counter(label for labels in items for label in labels)
    n = counts.total()
    observed = sum(
        2 * (a != b) / (len(labels) - 1) for labels in items for a, b in combinations(labels, 2)
    )
    return 1 - (n - 1) * observed / (n * n - sum(count**2 for count in counts.values()))


def test_the_example_is_what_its_script_writes(example, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "again.csv")])
    runpy.run_path(str(example.with_name("simulate_reviews.py")), run_name="__main__")
    assert (tmp_path / "again.csv").read_text() == example.read_text()


def test_headline_and_controls(example, rows):
    found = co.report(example).to_dict()
    ordinary, controls = ([r for r in rows if bool(r["gold"]) == gold] for gold in (False, True))
    assert (found["n_labels"], found["input"]["n_labels"]) == (len(ordinary), len(rows))
    assert found["coefficients"]["krippendorff_alpha"]["value"] == pytest.approx(
        nominal_alpha(ordinary)
    )
    assert found["controls"]["alone"]["value"] == pytest.approx(nominal_alpha(controls))
    assert found["controls"]["pooled"]["value"] == pytest.approx(nominal_alpha(rows))
    right = np.mean([row["label"] == row["gold"] for row in controls])
    assert found["controls"]["gold_accuracy"] == pytest.approx(right)
    shares = {row["label"]: row["n_labels"] for row in found["labels"]}
    assert shares == Counter(row["label"] for row in ordinary)


def test_the_planted_faults_are_found(example, rows):
    found = co.report(example).to_dict()
    worst = found["raters"]["weakest"][0]
    assert (worst["rater"], worst["flagged"], found["raters"]["n_flagged"]) == ("rater-17", True, 1)
    others = [row for row in rows if row["annotator"] != "rater-17" and not row["gold"]]
    assert worst["alpha_without"] == pytest.approx(nominal_alpha(others))
    assert [row["rater"] for row in found["drift"]["raters"]] == ["rater-04"]


def test_disputed_items_and_confusions(example, rows):
    found = co.report(example).to_dict()
    items = by_item(row for row in rows if not row["gold"])
    agreement = {i: np.mean([a == b for a, b in combinations(v, 2)]) for i, v in items.items()}
    disputed = found["items"]["disputed"]
    assert [agreement[row["item"]] for row in disputed] == sorted(agreement.values())[:10]
    for row in disputed:
        assert {v["label"]: v["votes"] for v in row["votes"]} == Counter(items[row["item"]])
    assert found["items"]["n_disputed"] == sum(value < 1 for value in agreement.values())
    pairs = Counter(
        frozenset(p) for v in items.values() for p in combinations(v, 2) if p[0] != p[1]
    )
    shares = {frozenset(row["labels"]): row["share"] for row in found["confusions"]}
    assert shares == pytest.approx({pair: n / pairs.total() for pair, n in pairs.items()})


def test_a_judge_does_not_move_the_headline(write):
    people = [(i, r, "ab"[(i + (i % 5 == 0 and r == "x")) % 2]) for i in range(30) for r in "xy"]
    judge = [(i, 4, "garbage" if i % 7 == 0 else "a") for i in range(35)]
    alone = co.report(write(people)).to_dict()
    judged = co.report(write(people + judge), judges=4).to_dict()
    for key in ("n_items", "n_raters", "n_labels", "n_categories", "coefficients", "labels"):
        assert judged[key] == alone[key]
    assert judged["judges"]["rows"][0]["n_items"] == 30


def test_a_group_with_gold_throughout_is_still_reported(write):
    rows = [(i, r, (i + (i == 3 and r == "x")) % 2, q, i % 2 if q == "key" or i < 2 else "")
            for i in range(12) for r in "xy" for q in ("key", "open")]  # fmt: skip
    found = co.report(write(rows, ("item", "rater", "label", "q", "gold")), by="q").to_dict()
    assert {row["group"]: row["n_items"] for row in found["groups"]["rows"]} == {
        "key": 12,
        "open": 10,
    }


def test_scores_are_binned():
    scores = np.random.default_rng(0).normal(size=(200, 1)) + np.random.default_rng(1).random(
        (200, 3)
    )
    ratings = co.Ratings.from_wide(scores, rows="items")
    with pytest.raises(co.InputError, match="--level interval"):
        co.report(ratings)
    found = co.report(ratings, level="interval").to_dict()
    assert found["coefficients"]["icc"]["value"] == co.icc(ratings, "A,1").value
    assert "gwet_ac" not in found["coefficients"]
    assert sum(row["n_labels"] for row in found["labels"]) == scores.size
    for row in found["labels"]:
        low, high = map(float, row["label"].split(" to <"))
        assert row["n_labels"] == np.count_nonzero((low <= scores) & (scores < high))


def test_many_classes_need_no_square_matrix():
    labels = np.repeat(np.arange(100_000), 2).reshape(-1, 2)
    labels[:50] = 7, 8
    found = co.report(co.Ratings.from_wide(labels, rows="items")).to_dict()
    assert found["confusions"] == [{"labels": [7, 8], "share": 1.0}]


def test_clusters_widen_the_interval(write):
    rows = [(i, r, (i + (i < 40 and r == "x")) % 2, i // 10) for i in range(200) for r in "xy"]
    path = write(rows, ("item", "rater", "label", "prompt"))
    plain, clustered = (co.report(path, cluster=c).to_dict() for c in (None, "prompt"))
    assert (plain["resampled"], clustered["resampled"]) == ("items", "clusters")
    lows = [each["coefficients"]["krippendorff_alpha"]["low"] for each in (plain, clustered)]
    assert lows[1] < lows[0] - 0.1


def test_a_run_repeats_from_its_options(example):
    first = co.report(
        example, bootstrap=500, seed=3, categories=["negative", "neutral", "positive"]
    )
    found = first.to_dict()
    assert (found["seed"], found["version"]) == (3, co.__version__)
    assert co.report(found["input"]["files"], **found["options"]).to_json() == first.to_json()
    other = co.report(example, **found["options"] | {"seed": 4}).to_dict()
    assert (
        other["coefficients"]["fleiss_kappa"]["low"] != found["coefficients"]["fleiss_kappa"]["low"]
    )


@pytest.mark.parametrize(
    "ratings",
    [
        co.Ratings.from_table([[45, 5], [10, 40]]),
        co.Ratings.from_counts([[3, 0], [1, 2]]),
        co.Ratings.from_wide([[1, 2], [2, 2], [1, 1]], rows="items").tally(),
        co.Ratings.from_wide([[1, 1], [1, 1]], rows="items"),
        co.Ratings.from_wide([[1, None], [None, 2]], rows="items"),
        co.Ratings.from_wide([[1]], rows="items"),
        co.Ratings.from_wide([[{"a"}, {"a", "b"}], [set(), set()]], rows="items"),
    ],
    ids=["table", "counts", "tally", "constant", "no overlap", "one label", "sets"],
)
def test_any_ratings_give_a_report_that_survives_saving(ratings):
    report = co.report(ratings)
    assert report.to_dict()["n_labels"] == ratings.n_labels
    for again in (co.Report.from_json(report.to_json()), pickle.loads(pickle.dumps(report))):
        assert (again.to_text(), again.to_html()) == (report.to_text(), report.to_html())


def keys_of(value, path=""):
    if isinstance(value, list):
        return {key for each in value for key in keys_of(each, path + "[]")}
    if isinstance(value, dict):
        return {key for name, each in value.items() for key in keys_of(each, f"{path}.{name}")}
    return {path}


def test_a_stored_schema_1_report_opens(run, tmp_path):
    """Never regenerate the stored file: it stands for the reports that users have kept."""
    stored = json.loads(STORED.read_bytes())
    status, out, _ = run("show", STORED, "--html", tmp_path / "page.html")
    assert status == 1  # its gate failed
    alpha = f"{stored['coefficients']['krippendorff_alpha']['value']:.3f}"
    for text in (out, (tmp_path / "page.html").read_text()):
        for part in (alpha, "Groups", "Judges", "Controls", "Weakest raters", "Drift", "FAILED"):
            assert part in text


def test_schema_1_loses_no_key(rows, write):
    stored = json.loads(STORED.read_bytes())
    path = write([[*row.values(), int(row["item"][-1]) // 5] for row in rows], [*rows[0], "batch"])
    assert keys_of(stored) <= keys_of(co.report(path, **stored["options"]).to_dict())


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"schema": 99}', "Upgrade"), ('{"schema": 1}', "not a whole"), ("[1", "not a whole")],
)
def test_other_json_is_refused(text, message):
    with pytest.raises(co.InputError, match=message):
        co.Report.from_json(text)


def test_preferences_do_not_depend_on_the_responses_names():
    def found(x, y):
        winners = [x, x, x, "tie", y, x, x, x]
        rows = {"i": [1, 1, 2, 2, 3, 3, 4, 4], "r": list("ab" * 4), "w": winners}
        rows |= {"one": [x] * 8, "two": [y] * 8}
        pairs = co.Ratings.from_pairs(
            rows, item="i", rater="r", first="one", second="two", winner="w"
        )
        report = co.report(pairs).to_dict()
        return [row["share"] for row in report["labels"]], report["coincidence"]

    assert found("m", "n") == found("n", "m")
    assert sorted(found("m", "n")[0]) == [1 / 8, 7 / 16, 7 / 16]


@pytest.mark.parametrize(("scales", "warned"), [(("ab", "xy"), True), (("ab", "ab"), False)])
def test_a_value_that_pooling_lifts_is_explained(write, scales, warned):
    rows = [
        (i, r, scale[(i + (i % 5 == 0 and r == "x")) % 2], q)
        for q, scale in enumerate(scales)
        for i in range(20)
        for r in "xy"
    ]
    text = co.report(write(rows, ("item", "rater", "label", "q")), by="q", pool=True).to_text()
    assert ("above every group's" in text) == warned
