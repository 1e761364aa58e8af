"""Every polars type, both by the installed release's route and by that of the oldest."""

import datetime
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

import coincide as co
from coincide._columns import containers

DAYS = [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)]
MIDNIGHTS = [datetime.datetime(2020, 1, day) for day in (1, 2)]
SETS = [frozenset("a"), frozenset("b")]
# The type, two values, and the categories that they give.
TYPES = {
    "categorical": (pl.Categorical, ["a", "b"], ["a", "b"]),
    "enum": (pl.Enum(["b", "unused", "a"]), ["a", "b"], ["b", "unused", "a"]),
    "date": (pl.Date, DAYS, np.array(DAYS, "M8[D]")),
    "datetime": (pl.Datetime("ms"), MIDNIGHTS, np.array(DAYS, "M8[D]")),
    "zoned": (pl.Datetime("ns", "UTC"), MIDNIGHTS, np.array(DAYS, "M8[D]")),
    "duration": (pl.Duration, [datetime.timedelta(n) for n in (1, 2)], np.array([1, 2], "m8[D]")),
    "time": (pl.Time, [datetime.time(1), datetime.time(2)], np.array([1, 2], "m8[h]")),
    "decimal": (pl.Decimal(5, 1), [Decimal("1.5"), Decimal("2.5")], [1.5, 2.5]),
    "large": (pl.Int64, [2**60, 2**60 + 1], [2**60, 2**60 + 1]),
    "float": (pl.Float32, [0.5, 1.5], [0.5, 1.5]),
    "boolean": (pl.Boolean, [False, True], [False, True]),
    "list": (pl.List(pl.String), [["a"], ["b"]], SETS),
    "list of categories": (pl.List(pl.Categorical), [["a"], ["b"]], SETS),
    "array": (pl.Array(pl.String, 1), [["a"], ["b"]], SETS),
}


@pytest.fixture(params=["installed", "oldest"], autouse=True)
def _release(request, monkeypatch):
    if request.param == "oldest":
        monkeypatch.setattr(pl, "__version__", "1.0.0")
        for holder in pl.Series, pl.DataFrame:
            monkeypatch.delattr(holder, "__arrow_c_stream__", raising=False)
    containers.polars_misexports.cache_clear()
    yield
    containers.polars_misexports.cache_clear()


@pytest.mark.parametrize("name", TYPES)
def test_labels_of_each_type(name):
    dtype, (x, y), categories = TYPES[name]
    labels = pl.Series([y, x, x, y, y, x, y, y, None], dtype=dtype)[1:]
    long = pl.DataFrame({"item": np.arange(8) // 2, "rater": [0, 1] * 4, "label": labels})
    wide = pl.DataFrame({"a": labels.gather_every(2), "b": labels[1:].gather_every(2)})
    for ratings in (
        co.Ratings.from_long(long),
        co.Ratings.from_long(long.lazy()),
        co.Ratings.from_wide(wide, rows="items"),
    ):
        assert (list(ratings.categories), ratings.n_labels) == (list(categories), 7)
        assert co.cohen_kappa(ratings).value == pytest.approx(0.4)


@pytest.mark.parametrize("name", ["categorical", "enum", "date"])
def test_ids_and_times(name):
    dtype, ids, _ = TYPES[name]
    frame = pl.DataFrame({"item": pl.Series(ids, dtype=dtype), "label": [1, 2], "when": DAYS})
    found = co.Ratings.from_long(frame, rater=None, time="when").to_long()
    times = dict(zip(map(str, found["item"]), found["time"].tolist(), strict=True))
    assert times == dict(zip(map(str, ids), MIDNIGHTS, strict=True))
