"""Tables reach any Arrow library, and ratings give their rows back."""

import datetime
import gc

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import coincide as co

DAY = datetime.datetime(2024, 3, 1)
CELLS = {
    "text": (np.array(["é", None, ""], object), ["é", None, ""]),
    "fixed": (np.array(["a", "bc", "a"]), ["a", "bc", "a"]),
    "count": (np.arange(6)[::2], [0, 2, 4]),
    "share": (np.array([0.5, np.nan, 1], ">f8"), [0.5, None, 1]),
    "flag": (np.array([True, False, True]), [True, False, True]),
    "day": (np.array([DAY, "NaT", DAY], "M8[D]"), [DAY, None, DAY]),
    "gaps": (np.array([1, None, 3], object), [1, None, 3]),
    "mixed": (np.array([1, "n/a", None], object), ["1", "n/a", None]),
    "sets": (np.array([frozenset("ba"), frozenset(), None]), [["a", "b"], [], None]),
    "none": (np.full(3, None), [None] * 3),
}
READERS = {
    "pyarrow": lambda table: pa.table(table).to_pydict(),
    "polars": lambda table: pl.DataFrame(table).to_dict(as_series=False),
    "duckdb": lambda table: pa.table(duckdb.from_arrow(table)).to_pydict(),
}


@pytest.mark.parametrize("reader", READERS)
def test_every_kind_of_cell(reader):
    table = co.Table({name: cells for name, (cells, _) in CELLS.items()})
    assert READERS[reader](table) == {name: cells for name, (_, cells) in CELLS.items()}


def test_an_export_outlives_its_table_and_may_be_empty():
    exported = pa.table(co.Table({"x": np.arange(10**5) * 2}))
    gc.collect()
    exported.validate(full=True)
    assert exported["x"][-1].as_py() == 199_998
    assert pa.table(co.Table({name: cells[:0] for name, (cells, _) in CELLS.items()})).num_rows == 0


def test_the_consensus_on_pairs_goes_to_parquet(tmp_path):
    rows = {"item": [7, 7, 8], "rater": list("aba"), "first": list("xyx"), "second": list("yxz")}
    table = co.consensus(co.Ratings.from_pairs(rows | {"winner": ["y", "y", "tie"]}))
    pq.write_table(pa.table(table), tmp_path / "arrow")
    table.to_pandas().to_parquet(tmp_path / "pandas")
    table.to_polars().write_parquet(tmp_path / "polars")
    for path in tmp_path.iterdir():
        written = pq.read_table(path).to_pydict()
        assert list(written.values())[:3] == [[7, 8], ["x", "x"], ["y", "z"]]
        assert written["label"] == ["latter", "tie"]


def test_to_long_gives_the_rows_back():
    item, rater = np.divmod(np.random.default_rng(0).permutation(24), 3)
    frame = pd.DataFrame({"item": item % 4, "rater": np.array(list("abc"))[rater]})
    frame["label"] = np.array(["no", "yes", None])[(item * rater) % 3]
    frame["group"], frame["cluster"] = item // 4, item % 2
    frame["gold"] = np.where(item < 2, "no", None)
    frame["time"] = np.datetime64("2025-01-01", "us") + np.arange(24)
    roles = {"by": "group", "cluster": "cluster", "gold": "gold", "time": "time"}
    back = co.Ratings.from_long(frame, **roles).to_long().to_pandas()
    expected = frame.dropna(subset="label").sort_values("time", ignore_index=True)
    back = back.sort_values("time", ignore_index=True)[list(frame)]
    pd.testing.assert_frame_equal(back, expected, check_dtype=False)


@pytest.mark.parametrize(
    "ratings",
    [
        co.Ratings.from_table([[4, 1], [2, 3]]),
        co.Ratings.from_counts([[3, 0], [0, 0], [1, 2], [0, 2]]),
        co.Ratings.from_wide([[1, 2, 2], [1, None, 1], [2, 2, 1]], rows="items").drop(raters=0),
        co.Ratings.from_wide([[{"a"}, {"a", "b"}], [{"b"}, {"b"}]], rows="items"),
    ],
    ids=["table", "counts", "subset", "sets"],
)
def test_to_long_of_other_layouts_gives_the_same_alpha(ratings):
    rows = ratings.to_long()
    again = co.Ratings.from_long(pa.table(rows), rater="rater" if "rater" in rows.columns else None)
    assert len(rows) == ratings.n_labels
    assert co.krippendorff_alpha(again).value == pytest.approx(co.krippendorff_alpha(ratings).value)
