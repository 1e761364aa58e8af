"""item_stats, consensus, category_stats and overlap_stats against their definitions."""

from collections import Counter
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import entropy

import coincide as co
from reference import diagnostics as naive
from reference import exact
from reference.datasets import expected_entries


def ratings_of(job, **options):
    return co.Ratings.from_long(naive.columns_of(job), **options)


def test_item_stats(level_and_job):
    level, job = level_and_job
    distance = naive.scaled_distance(job, level)
    table = co.item_stats(ratings_of(job), level)
    assert sorted(table["item"]) == sorted(job)
    for row in table.rows():
        labels = list(job[row["item"]].values())
        apart = [distance(a, b) for a, b in combinations(labels, 2)]
        assert row["n_labels"] == len(labels)
        assert row["agreement"] == pytest.approx(1 - fmean(apart or [np.nan]), nan_ok=True)
        assert row["entropy"] == pytest.approx(entropy(list(Counter(labels).values()), base=2))
        assert row["all_disagree"] == (len(set(labels)) == len(labels) >= 3)


@pytest.mark.parametrize(("min_votes", "min_share"), [(1, 0), (2, 0), (3, 0.6), (1, 2 / 3), (1, 1)])
def test_consensus(level_and_job, min_votes, min_share):
    _, job = level_and_job
    table = co.consensus(ratings_of(job), min_votes=min_votes, min_share=min_share)
    assert len(table) == len(job)
    for row in table.rows():
        counts = Counter(job[row["item"]].values())
        (label, votes), *rest = counts.most_common()
        resolved = all(n < votes for _, n in rest) and votes >= min_votes
        resolved &= votes / counts.total() >= min_share
        assert (row["label"], row["votes"]) == (label if resolved else None, votes)
        assert (row["resolved"], row["n_labels"]) == (resolved, counts.total())


def test_adjudicated_labels_win():
    import pandas as pd

    ratings = co.Ratings.from_wide(
        [list("aab"), list("abc"), list("ccc"), list("aba")], rows="items"
    )
    rulings = {0: "b", 1: "new", 3: None}
    for given in (rulings, pd.Series(rulings)):
        table = co.consensus(ratings, adjudicated=given)
        assert table["label"].tolist() == ["b", "new", "c", "a"]
        assert table["votes"].tolist() == [1, 0, 3, 2]
        assert table["resolved"].all()
        assert table["adjudicated"].tolist() == [True, True, False, False]
        assert "'new'" in table.notes[0]
    assert not co.consensus(ratings, adjudicated={})["adjudicated"].any()
    for bad, message in [
        ({"0": "a"}, "names '0'"),
        ({0: 1}, "not among the categories"),
        (["a"], "must map items"),
        (pd.Series(["a", "b"], [0, 0]), "both 'a' and 'b'"),
    ]:
        with pytest.raises(co.InputError, match=message):
            co.consensus(ratings, adjudicated=bad)


def test_item_rows_carry_their_group():
    rows = {"item": [1] * 4, "rater": list("abab"), "label": [0, 0, 0, 1], "q": list("xxyy")}
    ratings = co.Ratings.from_long(rows, by="q")
    stats = co.item_stats(ratings).rows()
    assert [(r["group"], r["item"], r["agreement"]) for r in stats] == [("x", 1, 1), ("y", 1, 0)]
    assert co.consensus(ratings, adjudicated={("y", 1): 1})["label"].tolist() == [0, 1]
    with pytest.raises(co.InputError, match=r"\(group, item\)"):
        co.consensus(ratings, adjudicated={1: 1})


def test_category_stats(level_and_job):
    level, job = level_and_job
    items = [list(item.values()) for item in job.values()]
    cells = exact.coincidences(items)
    table = co.category_stats(ratings_of(job))
    for row in table.rows():
        label = row["label"]
        marks = [[label in x if level == "masi" else label == x for x in item] for item in items]
        assert row["n_labels"] == sum(map(sum, marks))
        assert row["share"] == pytest.approx(row["n_labels"] / sum(map(len, marks)))
        assert row["kappa"] == pytest.approx(float(exact.fleiss_kappa(marks).value))
        binary = exact.coincidences(marks)
        if not (total := binary[True, True] + binary[True, False]):
            assert np.isnan([row["alpha"], row["specific_agreement"]]).all()
            continue
        assert row["alpha"] == pytest.approx(float(exact.krippendorff_alpha(marks).value))
        assert row["specific_agreement"] == pytest.approx(float(binary[True, True] / total))
        if level != "masi":
            others = {b: n for (a, b), n in cells.items() if a == label != b and n}
            likeliest = min(others, key=lambda b: (-others[b], b), default=None)
            assert row["confused_with"] == likeliest
            assert row["confusion_share"] == pytest.approx(float(others.get(likeliest, 0) / total))


@pytest.mark.parametrize(("view", "key", "entry"), expected_entries("fleiss_category/"))
def test_fleiss_kappa_of_each_category(view, key, entry):
    kappas = {str(r["label"]): r["kappa"] for r in co.category_stats(view.ratings).rows()}
    assert kappas[key.removeprefix("fleiss_category/")] == pytest.approx(entry["value"], abs=1e-9)


def test_an_unused_category_has_a_row():
    ratings = co.Ratings.from_wide([[1, 1], [1, 2]], rows="items", categories=[1, 2, 3])
    unused = co.category_stats(ratings).rows()[2]
    assert (unused["label"], unused["n_labels"], unused["confused_with"]) == (3, 0, None)
    assert np.isnan(unused["alpha"])


def test_overlap_stats():
    job = naive.random_job([0, 1])
    sizes = Counter(min(len(item), 3) for item in job.values())
    table = co.overlap_stats(ratings_of(job))
    assert table["n_items"].tolist() == [sizes[1], sizes[2], sizes[3]]
    assert table["share"] == pytest.approx(table["n_items"] / len(job))
