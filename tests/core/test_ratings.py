"""What `Ratings` makes of missing labels, repeated rows, category order and subsets."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coincide as co
from reference import exact
from reference.compare import MULTI_RATER, TWO_RATER, assert_close, assert_exact
from reference.samples import as_columns, as_floats, simulate_rows

ROWS = simulate_rows(0, 30, 4, [1, 2, 3, 5], missing=0.2)
ORDER = ["low", "mid", "high"]
FIRST = ["low", "mid", "high", "high", "low", "mid"]
SECOND = ["mid", "high", "high", "mid", "low", "mid"]
ORDERED_COLUMNS = {
    "pandas": lambda labels, order: pd.Series(pd.Categorical(labels, order, ordered=True)),
    "polars": lambda labels, order: pl.Series(labels, dtype=pl.Enum(order)),
    "arrow": lambda labels, order: pa.DictionaryArray.from_arrays(
        [order.index(label) for label in labels], order, ordered=True
    ),
}


def wide(rows, **options):
    return co.Ratings.from_wide(rows, rows="items", **options)


def long(*rows, **options):
    return co.Ratings.from_long(pd.DataFrame(rows, columns=["item", "rater", "label"]), **options)


def test_counts_leave_out_items_and_raters_without_labels():
    rows = [[1, 1, None], [None, None, None], [2, None, None], [2, 1, None]]
    for ratings in (wide(rows), co.Ratings.from_long(as_columns(rows, keep_missing=True))):
        assert (ratings.n_items, ratings.n_raters, ratings.n_labels) == (3, 2, 5)
        alpha = co.krippendorff_alpha(ratings)
        assert (alpha.n_items, alpha.n_labels) == (2, 4)
        assert alpha.notes
        for name in (*MULTI_RATER, *TWO_RATER):
            assert_exact(name, ratings, rows)


@pytest.mark.parametrize("marker", [-1, 0, 99, 2.5, "skip"])
def test_further_missing_values(marker):
    marked = [[marker if label is None else label for label in row] for row in ROWS]
    array = np.array(marked, dtype=object if marker == "skip" else None)
    for ratings in (
        wide(marked, missing=[marker]),
        wide(array, missing=[marker, "never used"]),
        wide(array, missing=[marker], categories=[1, 2, 3, 5]),
        co.Ratings.from_long(as_columns(marked), missing=[marker]),
    ):
        assert list(ratings.categories) == [1, 2, 3, 5]
        assert_exact("krippendorff_alpha", ratings, ROWS, "interval")
        assert_exact("gwet_ac", ratings, ROWS)


def test_one_missing_text_is_not_split_into_letters():
    ratings = wide([["N", "N"], ["A", "NA"], ["A", "A"]], missing="NA")
    assert (set(ratings.categories), ratings.n_labels) == ({"A", "N"}, 5)


def test_nan_among_texts_is_missing_but_the_text_nan_is_a_label():
    assert co.cohen_kappa(["a", "b", np.nan, "a"], ["a", "b", "a", "a"]).value == 1
    raters = [["eng", "nan", "nan", "zho"], ["eng", "eng", "zho", "zho"]]
    assert_close(co.krippendorff_alpha(co.Ratings.from_wide(raters, rows="raters")).value, 1 / 3)


def test_repeated_rows_count_once_with_a_note():
    columns = as_columns(ROWS)
    once = co.Ratings.from_long(columns)
    repeated = co.Ratings.from_long({key: column + column[:17] for key, column in columns.items()})
    assert repeated.n_labels == once.n_labels
    assert_exact("conger_kappa", repeated, ROWS)
    notes = set(co.fleiss_kappa(repeated).notes) - set(co.fleiss_kappa(once).notes)
    assert any("17" in note for note in notes)


def test_conflicting_rows_are_refused_with_an_example_and_the_remedies():
    with pytest.raises(co.InputError) as error:
        long(("t1", "w1", "cat"), ("t7", "w9", "cat"), ("t7", "w1", "dog"), ("t7", "w9", "emu"))
    for part in ("t7", "w9", "cat", "emu", "duplicates=", "first", "last", "by="):
        assert part in str(error.value)


@pytest.mark.parametrize("keep", ["first", "last"])
def test_conflicting_rows_resolved_by_position(keep):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        rng.integers([15, 5, 3], size=(200, 3)), columns=["item", "rater", "label"]
    )
    kept = frame.drop_duplicates(["item", "rater"], keep=keep)
    rows = kept.pivot(index="item", columns="rater", values="label").replace({np.nan: None})
    ratings = co.Ratings.from_long(frame, duplicates=keep)
    assert ratings.n_labels == len(kept)
    assert_exact("conger_kappa", ratings, rows.to_numpy().tolist())


@pytest.mark.parametrize(("duplicates", "n_labels"), [("error", 4), ("first", 3), ("last", 3)])
def test_a_row_without_a_label_is_no_conflict_but_can_be_chosen(duplicates, n_labels):
    rows = [(0, 0, None), (0, 0, 1), (0, 0, None), (0, 1, 1), (1, 0, 2), (1, 1, 2)]
    assert long(*rows, duplicates=duplicates).n_labels == n_labels


def test_anonymous_rows_are_never_duplicates():
    columns = {"item": [0, 0, 0, 1, 1], "label": ["a", "a", "b", "b", "b"]}
    ratings = co.Ratings.from_long(columns, rater=None)
    assert_exact("krippendorff_alpha", ratings, [["a", "a", "b"], ["b", "b"]])


@pytest.mark.parametrize("keywords", [{"item": ["item", "part"]}, {"by": "part"}])
def test_items_are_distinct_across_columns(keywords):
    """Joined as text, ("1", "11") and ("11", "1") would be one item."""
    columns = as_columns(ROWS)
    item = np.array(columns["item"])
    columns["item"] = ["1" * (k + 1) for k in item // 5]
    columns["part"] = ["1" * (k + 1) for k in item % 5]
    assert_exact("conger_kappa", co.Ratings.from_long(columns, **keywords), ROWS, pool=True)


def test_clusters_gold_and_time_leave_the_value_alone():
    frame = pd.DataFrame(as_columns(ROWS))
    frame["prompt"] = frame["item"] // 3
    frame["truth"] = np.where(frame["item"] < 5, 2, np.nan)
    frame["when"] = pd.date_range("2024-01-01", periods=len(frame), freq="min")
    ratings = co.Ratings.from_long(frame, cluster="prompt", gold="truth", time="when")
    assert_close(co.gwet_ac(ratings).value, exact.gwet_ac(ROWS).value)


def test_numbers_are_ordered_and_spaced_by_value():
    assert list(wide([[10, 9], [-1, 2.5]]).categories) == [-1, 2.5, 9, 10]
    kappa = co.cohen_kappa([1, 2, 5, 5, 1, 2], [2, 5, 5, 2, 1, 1], weights="quadratic")
    assert_close(kappa.value, 11 / 26)


@pytest.mark.parametrize("library", ORDERED_COLUMNS)
def test_ordered_categorical_carries_its_whole_scale(library):
    build = ORDERED_COLUMNS[library]
    kappa = co.cohen_kappa(build(FIRST, ORDER), build(SECOND, ORDER), weights="quadratic")
    assert_close(kappa.value, 4 / 7)
    order = ["low", "unused", "mid", "high"]
    rows = [list(pair) for pair in zip(FIRST, SECOND, strict=True)]
    columns = as_columns(rows)
    ratings = co.Ratings.from_long({**columns, "label": build(columns["label"], order)})
    assert list(ratings.categories) == order
    assert_exact("gwet_ac", ratings, rows, "linear", order)
    assert_exact("krippendorff_alpha", ratings, rows, "ordinal", order)
    with pytest.raises(co.InputError, match="level"):
        co.krippendorff_alpha(ratings)


def test_declared_order_of_numbers_is_the_order_of_ranks():
    order = [2, 1, 5, 3]
    ratings = wide(ROWS, categories=order)
    assert list(ratings.categories) == order
    for level in ("ordinal", "interval"):
        assert_exact("krippendorff_alpha", ratings, ROWS, level, order)
    for weights in ("linear", "quadratic", "ordinal"):
        assert_exact("gwet_ac", ratings, ROWS, weights, order)


def test_default_level_is_nominal_and_says_so():
    alpha = co.krippendorff_alpha(wide(as_floats(ROWS)))
    assert_close(alpha.value, exact.krippendorff_alpha(ROWS).value)
    assert "nominal" in str(alpha)


def test_labelled_table_is_aligned_by_label():
    a, b = list("aabbb"), list("bbbcc")
    assert_close(co.cohen_kappa(co.Ratings.from_table(pd.crosstab(a, b))).value, -0.25)
    table = pd.DataFrame([[5, 45], [40, 10]], index=["y", "n"], columns=["n", "y"])
    assert_close(co.cohen_kappa(co.Ratings.from_table(table)).value, 0.7)
    not_square = pd.crosstab(list("aabbc"), list("aabbb"))
    assert_exact("cohen_kappa", co.Ratings.from_table(not_square), ["aa", "aa", "bb", "bb", "cb"])


def test_labelled_counts_are_aligned_with_declared_categories():
    counts = pd.DataFrame({"high": [2, 0, 1], "low": [0, 2, 0], "mid": [1, 1, 2]})
    rows = [["high", "high", "mid"], ["low", "low", "mid"], ["high", "mid", "mid"]]
    ratings = co.Ratings.from_counts(counts, categories=ORDER)
    assert_exact("fleiss_kappa", ratings, rows, "linear", ORDER)


@pytest.mark.parametrize("layout", ["long", "wide", "frame"])
def test_subsets_keep_the_categories(layout):
    rows = [[9, 9, 9, 9], *ROWS]
    items, raters = list(range(31)), list(range(4))
    if layout == "frame":
        items, raters = [f"t{k}" for k in items], list("dcba")
        ratings = wide(pd.DataFrame(rows, index=items, columns=raters))
    else:
        ratings = wide(rows) if layout == "wide" else co.Ratings.from_long(as_columns(rows))
    expected = [[row[1], row[3]] for row in rows[5:]]
    for subset in (
        ratings.select(raters=raters[1::2], items=items[5:]),
        ratings.drop(raters=raters[::2], items=items[:5]),
        ratings.drop(items=items[:5]).select(raters=raters[1:]).drop(raters=[raters[2]]),
    ):
        assert (subset.n_raters, list(subset.categories)) == (2, [1, 2, 3, 5, 9])
        for name in ("gwet_ac", "cohen_kappa"):
            assert_exact(name, subset, expected, "linear", [1, 2, 3, 5, 9])
    assert_exact("gwet_ac", ratings, rows)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "int64", "float64"])
def test_ratings_own_their_data(dtype):
    rows = simulate_rows(2, 40, 3, [0, 1, 2])
    array = np.array(rows, dtype=dtype)
    columns = {key: np.array(column, dtype=dtype) for key, column in as_columns(rows).items()}
    counts = np.array([[row.count(label) for label in range(3)] for row in rows], dtype=dtype)
    built = wide(array), co.Ratings.from_long(columns), co.Ratings.from_counts(counts)
    np.testing.assert_array_equal(array, rows)
    for source in (array, counts, *columns.values()):
        source[:] = 0
    for ratings in built:
        assert_exact("fleiss_kappa", ratings, rows)
    for ratings in built[:2]:
        assert_exact("conger_kappa", ratings, rows)
    with pytest.raises(AttributeError):
        built[0].n_items = 3


def test_tallies_add_and_pickle():
    first, second = [[1, 1, 2], [2, 2, None]], [[5, 2, 5], [0, 0, 0], [2, 2, None]]
    total = pickle.loads(pickle.dumps(wide(first).tally())) + wide(second).tally()
    assert_exact("krippendorff_alpha", total, first + second, "ordinal")
    assert_exact("gwet_ac", total, first + second, "linear")


@pytest.mark.parametrize("coefficient", [co.cohen_kappa, co.scott_pi])
def test_two_rater_kappas_take_arguments_as_the_others_do(coefficient):
    a, b = [1, 2, 5, 5, 1, 2], [2, 5, 5, 2, 1, 1]  # equal margins, so Scott's is Cohen's 11/26
    ratings = co.Ratings.from_wide([a, b], rows="raters")
    for estimate in (
        coefficient(ratings, "quadratic"),
        coefficient(ratings=ratings, weights="quadratic"),
        coefficient(a, b, "quadratic"),
    ):
        assert estimate.value == pytest.approx(11 / 26)
        assert f"{estimate:.2f}" == "0.42"


def test_raters_without_a_common_label_are_noted():
    assert "no label in common" in co.cohen_kappa(["Y", "N", "Y"], ["y", "n", "y"]).notes[0]


def test_a_number_selects_the_id_that_spells_it():
    ratings = co.Ratings.from_wide({"1": [0, 1], "02": [0, 1], "3": [1, 1]}, rows="items")
    assert ratings.drop(raters=[3]).raters == ("1", "02")
    with pytest.raises(co.InputError, match="unknown raters 2"):
        ratings.drop(raters=[2])
