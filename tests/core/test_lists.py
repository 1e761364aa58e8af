"""A list is read as a set only where its order and repeats cannot have mattered."""

import pickle
from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coincide as co
from coincide._columns.lists import why_no_sets
from coincide._columns.values import object_array
from reference import exact

NO_SETS = {
    "one-hot": ([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]], r"\[1, 0, 0\] repeats a member"),
    "flags": ([[True, False], [False, True]] * 2, "2 numbers"),
    "sequences": ([["B", "I", "O"], ["O", "B", "O"]] * 2, r"\['O', 'B', 'O'\] repeats"),
    "boxes": ([[1.5, 2.0, 8.0], [2.0, 1.5, 8.0], [1.0, 2.0, 3.0], [1.0, 2.0, 4.0]], "3 numbers"),
    "rankings": ([["a", "b"], ["b", "a"], ["a", "b"], ["b", "a"]], "as in rankings"),
}


def sliced(lists, kind):
    """In two chunks, each of which starts inside its buffers."""
    return pa.chunked_array([pa.array([lists[0], *p], kind)[1:] for p in (lists[:1], lists[1:])])


def fixed_size(lists):
    return pa.list_(pa.array(lists[0]).type, len(lists[0]))


CONTAINERS = {
    "lists": list,
    "arrays": lambda lists: pd.Series([x and np.array(x) for x in lists]),
    "arrow": lambda lists: sliced(lists, None),
    "arrow fixed": lambda lists: sliced(lists, fixed_size(lists)),
    "pandas arrow": lambda lists: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(lists))),
    "polars": pl.Series,
    "polars fixed": lambda lists: pl.Series(lists).list.to_array(len(lists[0])),
}
IDS = {"item": [1, 1, 2, 2], "rater": list("abab")}
CONSTRUCTORS = {
    "long": lambda make, x: co.Ratings.from_long(IDS | {"label": make(x)}),
    "gold": lambda make, x: co.Ratings.from_long(
        IDS | {"item": range(4), "label": [{1}] * 4, "gold": make(x)}, gold="gold"
    ),
    "ids": lambda make, x: co.Ratings.from_long(IDS | {"item": make(x), "label": [1] * 4}),
    "study": lambda make, x: co.Study.from_long(IDS | {"q": make(x)}, labels=["q"]),
    "pairs": lambda make, x: co.Ratings.from_pairs(
        IDS | {"first": make(x), "second": ["z"] * 4, "winner": ["z"] * 4}
    ),
    # Each rater alone keeps to one order.
    "wide": lambda make, x: co.Ratings.from_wide(
        {"a": make(x[::2]), "b": make(x[1::2])}, rows="items"
    ),
    "two": lambda make, x: co.cohen_kappa(make(x[::2]), make(x[1::2])),
}


@pytest.mark.parametrize(
    ("lists", "reason"),
    [
        *NO_SETS.values(),
        ([[2, 1]], "2 numbers"),
        ([[1, None], [1, 2]], "2 numbers"),
        ([[1.0, np.nan], [1, 2]], "2 numbers"),
        ([[1, 1.0], [2]], "repeats"),
        ([], None),
        ([[]], None),
        ([[2], [1]], None),
        ([[1, 2], [1, 3]], None),
        ([[2, 1], [1]], None),
        ([["b", "a"], ["b", "a"]], None),
        ([["b", "a"], ["a", "b"], ["c", "a"]], None),
        ([[2, 1], ["a", 1]], None),
    ],
)
def test_the_rule(lists, reason):
    found = why_no_sets(iter(lists))
    assert found is None if reason is None else reason.replace("\\", "") in found


@pytest.mark.parametrize("constructor", CONSTRUCTORS)
@pytest.mark.parametrize("container", CONTAINERS)
def test_lists_that_are_no_sets_are_refused(container, constructor):
    for lists, reason in NO_SETS.values():
        with pytest.raises(co.InputError, match=f"{reason}.*pass sets.*tuples or text"):
            CONSTRUCTORS[constructor](CONTAINERS[container], lists)


@pytest.mark.parametrize("container", CONTAINERS)
def test_tags_in_any_order_are_sets(container):
    a = [["x", "y"], ["y", "x"], ["x", "y"], None]  # alone, these would be rankings
    b = [["y", "x"], ["z", "x"], ["x", "y"], ["x", "z"]]
    rows = [[x and frozenset(x) for x in row] for row in zip(a, b, strict=True)]
    make = CONTAINERS[container]
    ratings = co.Ratings.from_wide({"a": make(a), "b": make(b)}, rows="items")
    assert (set(ratings.categories), ratings.n_labels) == ({frozenset("xy"), frozenset("xz")}, 7)
    expected = exact.krippendorff_alpha(rows, "masi").value
    assert co.krippendorff_alpha(ratings, "masi").value == pytest.approx(float(expected))


@pytest.mark.parametrize("make", [list, pa.array])
def test_a_column_is_judged_as_all_its_lists_would_be(make):
    """The encoders show the rule only a few of them."""
    rng = np.random.default_rng(0)
    for members in [[1, 2, 3], list("abc")] * 200:
        pool = [list(p) for n in rng.choice(4, 2).tolist() for p in permutations(members, n)]
        lists = [pool[i] for i in rng.integers(len(pool), size=4)]
        columns = IDS | {"label": make(lists)}
        if why_no_sets(lists):
            with pytest.raises(co.InputError, match="lists in column 'label' cannot"):
                co.Ratings.from_long(columns)
        else:
            found = co.Ratings.from_long(columns).to_long()["label"]
            assert list(found) == list(map(frozenset, lists))


@pytest.mark.parametrize("name", NO_SETS)
def test_the_remedies_work(name):
    lists = NO_SETS[name][0]
    for convert in set, frozenset, lambda x: sorted(set(x)):
        ratings = co.Ratings.from_long(IDS | {"label": list(map(convert, lists))})
        assert set(ratings.categories) == set(map(frozenset, lists))
    tuples = list(map(tuple, lists))
    rows = [tuples[:2], tuples[2:]]
    expected = float(exact.krippendorff_alpha([list(map(str, row)) for row in rows]).value)
    for ratings in (
        co.Ratings.from_long(IDS | {"label": tuples}),
        co.Ratings.from_long(pd.DataFrame(IDS | {"label": tuples}), categories=list(set(tuples))),
        co.Ratings.from_wide(rows, rows="items"),
        pickle.loads(pickle.dumps(co.Ratings.from_wide(pd.DataFrame(rows), rows="items").tally())),
    ):
        assert set(ratings.categories) == set(tuples)
        assert co.krippendorff_alpha(ratings).value == pytest.approx(expected)
        found = co.report(ratings).to_dict()["coefficients"]["krippendorff_alpha"]
        assert found["value"] == pytest.approx(expected)


def test_tuples_with_a_gap_are_equal():
    a, b = ([tuple(row) for row in np.array([[1, np.nan], [np.nan, 1]])] for _ in "ab")
    assert co.cohen_kappa(a, b).value == 1


def test_sets_and_tuples_beside_lists_are_not_judged():
    ratings = co.Ratings.from_long(IDS | {"label": [[1, 2], (2, 1), (1, 2), {2, 1}]})
    assert set(ratings.categories) == {frozenset({1, 2}), (1, 2), (2, 1)}


def test_grids_of_lists():
    rows = [[["a", "b"], ["a", "b"]], [["b", "a"], ["b", "a"]]]
    for grid in rows, np.stack(list(map(object_array, rows))), list(map(pa.array, rows)):
        with pytest.raises(co.InputError, match="as in rankings"):
            co.Ratings.from_wide(grid, rows="items")
    boxes = [[[i, 0], [0, i]] for i in range(1, 300)]  # too many for a byte each
    with pytest.raises(co.InputError, match="2 numbers"):
        co.Ratings.from_wide(boxes, rows="items")


def test_lists_within_arrow_lists():
    boxes = pa.array([[[1, 2]], [[2, 1]], [[1, 2], [3, 4]], []])
    with pytest.raises(co.InputError, match="2 numbers"):
        co.Ratings.from_long(IDS | {"label": boxes})


@pytest.mark.parametrize("make", [list, pa.array])
def test_each_question_is_judged_alone(make):
    answers = [["x"], ["y", "x"], ["a", "b"], ["b", "a"]]
    columns = IDS | {"asked": ["tags", "tags", "order", "order"], "label": make(answers)}
    with pytest.raises(co.InputError, match=r"question 'order'.*as in rankings"):
        co.Study.from_long(columns, question="asked")


@pytest.mark.parametrize("option", ["categories", "missing"])
def test_a_list_with_a_repeat_is_no_option_either(option):
    with pytest.raises(co.InputError, match="repeats a member"):
        co.Ratings.from_long(IDS | {"label": [(0, 0), (0, 1)] * 2}, **{option: [[0, 0]]})
