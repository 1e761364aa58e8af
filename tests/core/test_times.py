"""Every way of writing a time gives the same moment."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coincide as co

TEXTS = ["2024-03-01T12:00:00", "2024-03-02T00:00:01", None, "1969-12-31T23:59:59"]
MOMENTS = [text and datetime.datetime.fromisoformat(text) for text in TEXTS]
ROWS = {"item": [1, 1, 2, 2], "rater": list("abab"), "label": [0, 1, 1, 1]}
FORMS = {
    "text": TEXTS,
    "text with a zone": ["2024-03-01T13:00+01:00", "2024-03-02T00:00:01Z", "", TEXTS[3]],
    "datetimes": MOMENTS,
    "numpy": np.array(TEXTS, "datetime64[s]"),
    "pandas with a zone": pd.Series(MOMENTS).dt.tz_localize("UTC").dt.tz_convert("Etc/GMT+5"),
    "polars": pl.Series(MOMENTS),
    **{f"arrow {unit}": pa.array(MOMENTS, pa.timestamp(unit)) for unit in ("s", "ms", "us", "ns")},
}


def read(times):
    return co.Ratings.from_long(ROWS | {"time": times}, time="time")._contents.per_label["time"]


@pytest.mark.parametrize("form", FORMS)
def test_forms_agree(form):
    assert read(FORMS[form]).tolist() == MOMENTS


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ([1, 2, 3], "unequal lengths"),
        ([1, 2, 3, np.inf], "infinity"),
        (["1/2/2024"] * 4, "unambiguous date"),
    ],
)
def test_bad_times_are_refused(times, cause):
    with pytest.raises(co.InputError, match=cause):
        read(times)
