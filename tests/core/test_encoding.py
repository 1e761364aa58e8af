"""The encoders against dicts, sorted() and numpy, at the sizes where they change their method."""

import itertools
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coincide as co
from coincide._columns.columns import MISSING, Column, encode
from coincide._columns.values import Values
from coincide._data.build import combine

TEXT_FORMS = {
    "list": list,
    "objects": lambda cells: np.array(cells[::-1], object)[::-1],
    "numpy": lambda cells: np.ma.array([c or "" for c in cells], mask=[c is None for c in cells]),
    "arrow": pa.array,
    "polars": pl.Series,
}


def assert_numbered_by_appearance(column, cells):
    values = [value for value in dict.fromkeys(cells) if value is not None]
    code_of = {value: code for code, value in enumerate(values)}
    assert column.values.tolist() == values
    assert column.codes.tolist() == [code_of.get(cell, MISSING) for cell in cells]


def near_twins(letter):
    """Of each length, the texts that differ in one place."""
    return ["a" * n for n in range(41)] + [
        "a" * i + letter + "a" * (n - i - 1) for n in range(41) for i in range(n)
    ]


@pytest.mark.parametrize("form", ["list", "objects", "arrow", "polars"])
@pytest.mark.parametrize("letter", ["b", "\0", "é"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_texts_that_differ_in_one_place(form, letter, shuffled):
    cells = [None, *near_twins(letter)] * 3
    if shuffled:
        random.Random(0).shuffle(cells)
    assert_numbered_by_appearance(encode(TEXT_FORMS[form](cells)), cells)


@pytest.mark.parametrize("form", ["list", "arrow", "polars"])
@pytest.mark.parametrize("pattern", ["{}", "item_{}", "https://a.example/{}/a/long/path"])
@pytest.mark.parametrize("n_values", [3_000, 150_000])
def test_many_ids_with_gaps(form, pattern, n_values):
    ids = np.random.default_rng(0).integers(n_values, size=200_001).tolist()
    cells = [None if i % 97 == 5 else pattern.format(i) for i in ids]
    assert_numbered_by_appearance(encode(TEXT_FORMS[form](cells)), cells)


@pytest.mark.parametrize("late", ["é", "\U0001f600", np.str_("a"), np.str_("é"), "\ud800", 7])
def test_one_late_cell_that_is_not_plain_ascii(late):
    cells = ["a", None, "bb"] * 30_000 + [late, "a"]
    assert_numbered_by_appearance(encode(cells), cells)


def test_numpy_text_keeps_every_character_and_sorts_by_code_point():
    points = [1, 0x7F, 0x80, 0x7FF, 0x800, 0xD800, 0xDFFF, 0xFFFF, 0x10000, 0x10FFFF]
    cells = ["", "a\0b", *map("".join, itertools.product(map(chr, points), repeat=2))][::-1]
    assert_numbered_by_appearance(encode(np.array(cells)), cells)
    ratings = co.Ratings.from_wide(np.array([cells, cells]), rows="raters")
    assert ratings.categories == tuple(sorted(cells))
    raw = [b"", b"a\0b", b"\xff", b"a", b""]
    assert_numbered_by_appearance(encode(np.array(raw)), raw)
    with pytest.raises(co.InputError, match="no character"):
        encode(np.array([0x110000], np.uint32).view("U1"))


@pytest.mark.parametrize("form", TEXT_FORMS)
@pytest.mark.parametrize("n_labels", [255, 256, 400])
def test_raters_whose_texts_only_together_pass_a_byte(form, n_labels):
    names = [f"label {k}" for k in range(n_labels)]
    rng = random.Random(0)
    a = rng.choices([None, *names[:200]], k=40_000)
    b = rng.choices(names[-200:], k=40_000)
    ratings = co.Ratings.from_wide([TEXT_FORMS[form](a), TEXT_FORMS[form](b)], rows="raters")
    assert ratings.categories == tuple(sorted(names))
    assert ratings.n_labels == 80_000 - a.count(None)
    same = [x == y for x, y in zip(a, b, strict=True) if x is not None]
    assert co.percent_agreement(ratings).value == pytest.approx(np.mean(same), rel=1e-12)


def test_numpy_texts_of_different_widths_share_their_labels():
    a, b = np.array(["no", "yes", "no"]), np.array(["no", "maybe", "yes"])
    ratings = co.Ratings.from_wide([a, b], rows="raters")
    assert ratings.categories == ("maybe", "no", "yes")
    assert co.percent_agreement(ratings).value == pytest.approx(1 / 3)


@pytest.mark.parametrize("layout", ["<f2", ">f2", "strided"])
def test_every_half_precision_number(layout):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    column = encode(np.repeat(halves, 2)[::2] if layout == "strided" else halves.astype(layout))
    read = np.append(column.values, np.nan).take(column.codes, mode="clip")
    np.testing.assert_array_equal(read, halves.astype(np.float64))


@pytest.mark.parametrize("late", [True, 2, -32_769, 32_768, 2**62 + 1, 0.5, "x", None])
def test_one_late_cell_settles_the_type_of_nested_lists(late):
    rows = [[bool(i % 2), True, False] for i in range(50_000)]
    rows[-1] = (True, True, late)
    ratings = co.Ratings.from_wide(rows, rows="items")
    assert set(ratings.categories) == {0, 1, late} - {None}
    assert ratings.n_labels == 150_000 - (late is None)
    assert co.percent_agreement(ratings).n_items == 50_000


def test_one_late_short_row():
    with pytest.raises(co.InputError, match="unequal lengths"):
        co.Ratings.from_wide([[1, 2]] * 2_000 + [[1]], rows="items")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_half_points_in_a_frame_of_several_slabs(frame):
    scores = np.random.default_rng(0).integers(7, size=(3, 400_001)) / 2
    gaps = np.arange(400_001) % 7 == 3
    columns = {"a": pa.array(scores[0], mask=gaps), "b": scores[1], "c": scores[2]}
    table = pa.table(columns)
    ratings = co.Ratings.from_wide(
        table.to_pandas() if frame is pd.DataFrame else frame(table), rows="items"
    )
    a, b, c = scores
    agree = np.where(gaps, b == c, np.mean([a == b, a == c, b == c], axis=0))
    assert ratings.categories == (0, 0.5, 1, 1.5, 2, 2.5, 3)
    assert co.percent_agreement(ratings).value == pytest.approx(agree.mean(), rel=1e-12)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict])
@pytest.mark.parametrize("n_raters", [2, 150])
def test_a_first_column_of_text_ids(frame, n_raters):
    labels = {f"r{k}": list("yynnyny") for k in range(n_raters)}
    with pytest.raises(co.InputError, match="'name' looks like ids"):
        co.Ratings.from_wide(frame({"name": list("abcdefg")} | labels), rows="items")
    ratings = co.Ratings.from_wide(frame({"name": list("abcdefa")} | labels), rows="items")
    assert ratings.raters == ("name", *labels)


def test_a_polars_frame_with_a_column_of_objects():
    frame = pl.DataFrame({"a": pl.Series([1, 2, 2], dtype=pl.Object), "b": [1, 2, 1]})
    assert co.percent_agreement(co.Ratings.from_wide(frame, rows="items")).value == pytest.approx(
        2 / 3
    )


def test_pandas_without_its_private_column_access():
    frame = pd.DataFrame({"label": [1, 1, 2, 1], "item": list("aabb"), "rater": [0, 1, 0, 1]})

    class Later(pd.DataFrame):
        @property
        def _get_column_array(self):
            raise AttributeError

    assert co.percent_agreement(co.Ratings.from_long(Later(frame))).value == 0.5


@pytest.mark.parametrize(
    "sizes", [(3, 4), (50, 1, 7), (10**6, 5, 5), (2**31, 2**31, 3), (2**31,) * 5]
)
def test_combinations_ascend_and_keep_their_parts(sizes):
    rng = np.random.default_rng(0)
    codes = [rng.choice([0, n // 2, n - 1, MISSING], 500, p=[0.3, 0.3, 0.3, 0.1]) for n in sizes]
    columns = [
        Column(own.astype(np.uint32), Values.positions(size))
        for own, size in zip(codes, sizes, strict=True)
    ]
    rows = [None if MISSING in row else tuple(row) for row in np.transpose(codes).tolist()]
    joint = combine(columns)
    assert joint.dictionary[1] == sorted(set(rows) - {None})[1]
    assert joint.values.tolist() == sorted(set(rows) - {None})
    assert [None if code == MISSING else joint.values[code] for code in joint.codes] == rows


def test_many_rows_of_counts():
    rng = np.random.default_rng(0)
    counts = rng.integers(4, size=(30_001, 7)) * (rng.random((30_001, 1)) < 0.7)
    ratings = co.Ratings.from_counts(np.where(counts, counts, -0.0))
    m = counts.sum(axis=1)
    agree = (counts * (counts - 1)).sum(axis=1)[m > 1] / (m * (m - 1))[m > 1]
    assert (ratings.n_items, ratings.n_labels) == (np.count_nonzero(m), m.sum())
    assert co.percent_agreement(ratings).value == pytest.approx(agree.mean(), rel=1e-12)
    counts[29_000, 1] = -2
    with pytest.raises(co.InputError, match=r"row 29000, column 1 is negative \(-2\)"):
        co.Ratings.from_counts(counts)
    counts[14_000, 6] = -1
    with pytest.raises(co.InputError, match="row 14000, column 6"):
        co.Ratings.from_counts(counts)
