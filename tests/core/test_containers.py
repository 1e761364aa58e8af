"""The same labels give the same result in every container, type and memory layout."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coincide as co
from reference import exact
from reference.compare import assert_close
from reference.containers import (
    BOOL_COLUMNS,
    FLOAT_TYPES,
    INTEGER_TYPES,
    LAYOUTS,
    NUMBER_COLUMNS,
    TABLES,
    TEXT_COLUMNS,
    masked,
)
from reference.samples import as_columns, simulate_rows

NUMBERS = [0, 1, 2, 5, 100]
# Arrow keeps up to 12 bytes inline, and Python has three widths of character.
TEXTS = ["None", "nan", "NA", "é", "否", "🙂", "twelve bytes", "twelve bytes!", "twelve bytes?"]


class Sample:
    """Rows with their exact coefficients, worked out once for many containers."""

    def __init__(self, labels, n_raters, missing=0.2):
        self.rows = simulate_rows(11, 75, n_raters, labels, missing=missing)
        self.columns = [list(column) for column in zip(*self.rows, strict=True)]
        self.level = "nominal" if isinstance(labels[0], str | bytes | bool) else "interval"
        self.alpha = exact.krippendorff_alpha(self.rows, self.level).value
        self.conger = exact.conger_kappa(self.rows).value
        self.categories = set(exact.categories_of(self.rows))

    def check(self, ratings):
        assert ratings.n_labels == sum(len(exact.given(row)) for row in self.rows)
        assert set(ratings.categories) == self.categories
        assert_close(co.krippendorff_alpha(ratings, self.level).value, self.alpha, "alpha")
        assert_close(co.conger_kappa(ratings).value, self.conger, "Conger")


SAMPLES = {
    "numbers": Sample(NUMBERS, 3),
    "texts": Sample(TEXTS, 3),
    "bools": Sample([False, True], 3),
}
COMPLETE = Sample(NUMBERS, 3, missing=0)
COLUMNS = [
    pytest.param(SAMPLES[kind], build, id=f"{kind}-{name}")
    for kind, builders in zip(SAMPLES, (NUMBER_COLUMNS, TEXT_COLUMNS, BOOL_COLUMNS), strict=True)
    for name, build in builders.items()
]


@pytest.mark.parametrize(("sample", "build"), COLUMNS)
def test_label_column(sample, build):
    columns = as_columns(sample.rows, keep_missing=True)
    sample.check(co.Ratings.from_long({**columns, "label": build(columns["label"])}))


@pytest.mark.parametrize(("sample", "build"), COLUMNS)
def test_two_sequences(sample, build):
    a, b, _ = sample.columns
    expected = exact.cohen_kappa([row[:2] for row in sample.rows]).value
    assert_close(co.cohen_kappa(build(a), build(b)).value, expected, "both")
    assert_close(co.cohen_kappa(a, build(b)).value, expected, "beside a list")


@pytest.mark.parametrize(
    ("build", "name_of"),
    [pytest.param(build, int, id=f"numbers-{name}") for name, build in NUMBER_COLUMNS.items()]
    + [
        pytest.param(build, "a long common prefix {}".format, id=f"texts-{name}")
        for name, build in TEXT_COLUMNS.items()
    ],
)
def test_id_columns(build, name_of):
    columns = as_columns(SAMPLES["numbers"].rows)
    ids = {key: build([name_of(value) for value in columns[key]]) for key in ("item", "rater")}
    SAMPLES["numbers"].check(co.Ratings.from_long({**columns, **ids}))


@pytest.mark.parametrize(
    "convert",
    [
        pytest.param(lambda ids: ids - 40, id="negative"),
        pytest.param(lambda ids: ids + (2**63 - 100), id="near the largest int64"),
        pytest.param(lambda ids: (ids - 37) * (2**63 // 38), id="across all of int64"),
        pytest.param(lambda ids: ids << 40, id="equal low bits"),
        pytest.param(lambda ids: ~ids.astype(np.uint64), id="near the largest uint64"),
        pytest.param(lambda ids: [2**70 + int(i) for i in ids], id="beyond 64 bits"),
        pytest.param(lambda ids: [2**60 + int(i) for i in ids], id="beyond a double"),
        pytest.param(lambda ids: ids / 8, id="fractional"),
        pytest.param(lambda ids: ["0" * int(i) + "7" for i in ids], id="leading zeros"),
        pytest.param(lambda ids: ["a" + "\0" * int(i) for i in ids], id="trailing NULs"),
        pytest.param(lambda ids: [int(i) if i % 2 else f"t{i}" for i in ids], id="mixed"),
        pytest.param(lambda ids: ids.astype("S"), id="bytes"),
        pytest.param(lambda ids: [("page", int(i)) for i in ids], id="tuples"),
        pytest.param(lambda ids: ids.astype("datetime64[D]"), id="numpy dates"),
        pytest.param(
            lambda ids: pl.Series([datetime.date.fromordinal(700_000 + i) for i in ids]),
            id="polars dates",
        ),
    ],
)
def test_distinct_ids_stay_distinct(convert):
    columns = as_columns(SAMPLES["numbers"].rows)
    ids = {key: convert(np.array(columns[key])) for key in ("item", "rater")}
    SAMPLES["numbers"].check(co.Ratings.from_long({**columns, **ids}))


@pytest.mark.parametrize("kind", ["numbers", "texts"])
@pytest.mark.parametrize("table", TABLES)
def test_long_frames(table, kind):
    columns = as_columns(SAMPLES[kind].rows, keep_missing=True)
    renamed = {
        "ignored": [1.5] * len(columns["item"]),
        "answer": columns["label"],
        "worker": [f"w{rater}" for rater in columns["rater"]],
        "task": columns["item"],
    }
    frame = TABLES[table](renamed)
    SAMPLES[kind].check(co.Ratings.from_long(frame, item="task", rater="worker", label="answer"))


def test_duckdb_relation():
    duckdb = pytest.importorskip("duckdb")
    table = pa.table(as_columns(SAMPLES["texts"].rows, keep_missing=True))
    SAMPLES["texts"].check(co.Ratings.from_long(duckdb.from_arrow(table)))


@pytest.mark.parametrize("rows", ["items", "raters"])
@pytest.mark.parametrize("kind", ["numbers", "texts"])
@pytest.mark.parametrize("table", [name for name in TABLES if name != "dict"])
def test_wide_frames(table, kind, rows):
    sample = SAMPLES[kind]
    columns = sample.columns if rows == "items" else filter(exact.given, sample.rows)
    frame = TABLES[table]({f"c{k}": column for k, column in enumerate(columns)})
    sample.check(co.Ratings.from_wide(frame, rows=rows))


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize(
    ("labels", "dtypes"),
    [
        (NUMBERS, [pl.Float64]),
        (NUMBERS, [pl.Int64, pl.Float64, pl.UInt8]),
        ([2**60, 2**60 + 1, 2**60 + 2], [pl.Int64]),
    ],
)
def test_short_polars_frames_with_many_columns(labels, dtypes, missing):
    rows = simulate_rows(5, 120, 4, labels, missing=missing)
    frame = pl.DataFrame(
        pl.Series(f"c{k}", row, dtypes[k % len(dtypes)]) for k, row in enumerate(rows)
    )
    ratings = co.Ratings.from_wide(frame, rows="raters")
    assert list(ratings.categories) == labels
    assert_close(co.conger_kappa(ratings).value, exact.conger_kappa(rows).value)
    with_labels = [f"c{k}" for k, row in enumerate(rows) if exact.given(row)]
    assert list(co.Ratings.from_wide(frame, rows="items").raters) == with_labels
    with pytest.raises(co.InputError, match="looks like ids"):
        co.Ratings.from_wide(frame.insert_column(0, pl.Series("id", range(4))), rows="items")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [*INTEGER_TYPES, *FLOAT_TYPES, "object"])
def test_numpy_types_and_layouts(dtype, layout):
    sample = COMPLETE if dtype in INTEGER_TYPES else SAMPLES["numbers"]
    arrange, array = LAYOUTS[layout], np.array(sample.rows, dtype=dtype)
    sample.check(co.Ratings.from_wide(arrange(array), rows="items"))
    sample.check(co.Ratings.from_wide(arrange(array.T), rows="raters"))
    item, rater = np.indices(array.shape).reshape(2, -1).astype(dtype)
    columns = {"item": item, "rater": rater, "label": array.ravel()}
    sample.check(co.Ratings.from_long({key: arrange(value) for key, value in columns.items()}))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("labels", [TEXTS, [b"a", b"ab", b"b"], [False, True]], ids=str)
def test_numpy_text_and_bool_layouts(labels, layout):
    sample = Sample(labels, 3, missing=0)
    sample.check(co.Ratings.from_wide(LAYOUTS[layout](np.array(sample.rows)), rows="items"))


@pytest.mark.parametrize("kind", SAMPLES)
def test_wide_masked_arrays_and_nested_sequences(kind):
    sample = SAMPLES[kind]
    for data in (masked(sample.rows, None), sample.rows, tuple(map(tuple, sample.rows))):
        sample.check(co.Ratings.from_wide(data, rows="items"))
    for data in (masked(sample.rows, None).T, [masked(c, None) for c in sample.columns]):
        sample.check(co.Ratings.from_wide(data, rows="raters"))


def test_broadcast_array():
    array = np.broadcast_to(np.array([1, 2, 2, 3])[:, None], (4, 5))
    assert co.fleiss_kappa(co.Ratings.from_wide(array, rows="items")).value == pytest.approx(1)


@pytest.mark.parametrize("dtype", INTEGER_TYPES)
def test_extreme_integers_neither_wrap_nor_merge(dtype, on_every_backend):
    limits = np.iinfo(dtype)
    sample = Sample([limits.min, limits.min + 1, limits.max - 1, limits.max], 3, missing=0)
    array = np.array(sample.rows, dtype=dtype)
    on_every_backend(lambda: sample.check(co.Ratings.from_wide(array, rows="items")))


def test_negative_zero_is_zero_and_any_nan_is_missing(backend):
    odd_nans = np.array([0xFFF8_0000_0000_0001, 0x7FF0_0000_0000_0001], np.uint64).view(float)
    a, b = np.tile([0.0, 1, -0.0, 1, 0, 1], 20), np.tile([-0.0, 1, 0.0, 1, *odd_nans], 20)
    for offset in (1, 0.5):
        kappa = co.cohen_kappa(np.where(a == 1, offset, a), np.where(b == 1, offset, b))
        assert (kappa.value, kappa.n_items) == (1, 80)


def test_columns_of_different_types_share_their_labels():
    a, b, c = COMPLETE.columns
    frame = pd.DataFrame({"a": np.uint8(a), "b": np.float32(b), "c": pd.Categorical(c)})
    COMPLETE.check(co.Ratings.from_wide(frame, rows="items"))


def test_unused_dictionary_entries_are_not_items_or_raters():
    sample = SAMPLES["numbers"]
    frame = pd.DataFrame(as_columns(sample.rows))
    frame["item"] = pd.Categorical(frame["item"], range(200))
    frame["rater"] = pd.Categorical(frame["rater"], [9, 2, 1, 0])
    ratings = co.Ratings.from_long(frame)
    assert (ratings.n_items, ratings.n_raters) == (frame["item"].nunique(), 3)
    sample.check(ratings)


@pytest.mark.parametrize("dtype", [*INTEGER_TYPES, *FLOAT_TYPES, "object"])
def test_counts_and_tables_of_any_type(dtype):
    for arrange in LAYOUTS.values():
        counts = arrange(np.array([[20, 0], [0, 20], [15, 5]], dtype=dtype))
        rows = [[0] * 20, [1] * 20, [0] * 15 + [1] * 5]
        alpha = co.krippendorff_alpha(co.Ratings.from_counts(counts))
        assert_close(alpha.value, exact.krippendorff_alpha(rows).value)
        table = arrange(np.array([[90, 10], [20, 80]], dtype=dtype))
        assert_close(co.cohen_kappa(co.Ratings.from_table(table)).value, 0.7)


@pytest.mark.parametrize("table", ["pandas", "pandas nullable", "polars", "arrow chunked"])
def test_counts_frame_names_its_categories(table):
    ratings = co.Ratings.from_counts(TABLES[table]({"yes": [3, 0, 1], "no": [0, 3, 1]}))
    assert set(ratings.categories) == {"yes", "no"}
    expected = exact.fleiss_kappa([[1, 1, 1], [0, 0, 0], [1, 0]]).value
    assert_close(co.fleiss_kappa(ratings).value, expected)


def test_arrow_buffers_need_no_alignment():
    """Unpickled tables have such buffers. UndefinedBehaviorSanitizer sees a careless read."""
    aligned = pa.array(["no", "yes", "no", "yes"], pa.large_string())
    shifted = [b and pa.py_buffer(b"." + b.to_pybytes()).slice(1) for b in aligned.buffers()]
    column = pa.Array.from_buffers(aligned.type, len(aligned), shifted)
    assert co.cohen_kappa(column, ["no", "yes", "yes", "yes"]).value == 0.5
