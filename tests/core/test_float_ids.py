"""Floats too large to tell neighbouring ids apart are refused."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coincide as co
import coincide.dask

CONTAINERS = {
    "numpy": lambda ids: ids,
    "negative": lambda ids: -ids,
    "masked": np.ma.MaskedArray,
    "scalars": list,
    "beside text": lambda ids: ["x", *ids[1:]],
    "arrow": pa.array,
    "arrow dictionary": lambda ids: pa.DictionaryArray.from_arrays([0, 1], [*ids, ids[0] / 2]),
    "pandas": pd.Series,
    "polars": pl.Series,
}
ROWS = {"item": [1, 2], "rater": ["a", "b"], "label": [1, 2]}
PAIRS = ROWS | {"first": [1, 1], "second": [2, 2], "winner": [1, 2]}
BIG = np.array([2**53, 2**53 + 1], float)


@pytest.mark.parametrize(("dtype", "bits"), [("f8", 53), ("f4", 24), ("f2", 11)])
@pytest.mark.parametrize("container", CONTAINERS)
def test_the_limit_of_each_type(container, dtype, bits):
    make = CONTAINERS[container]
    if (container, dtype) == ("polars", "f2") and not hasattr(pl, "Float16"):
        pytest.skip("this polars widens them")
    below, past = (np.array([2**bits + k, 2**bits + k + 1]).astype(dtype) for k in (-2, 0))
    assert co.Ratings.from_long(ROWS | {"item": make(below)}).n_items == 2
    with pytest.raises(co.InputError, match=rf"'item' has ids of 2\*\*{bits} or more.*Int64"):
        co.Ratings.from_long(ROWS | {"item": make(past)})


@pytest.mark.parametrize(
    ("build", "rows", "roles", "options"),
    [
        (co.Ratings.from_long, ROWS, "item rater cluster by", {}),
        (co.Ratings.from_pairs, PAIRS, "item rater cluster by first second winner gold", {}),
        (co.Ratings.from_rankings, ROWS, "response", {"rank": "label"}),
        (co.Study.from_long, ROWS, "item rater cluster by", {"labels": ["label"]}),
        (co.Study.from_long, ROWS, "item rater cluster by question", {"question": "label2"}),
    ],
)
def test_every_role(build, rows, roles, options):
    frame = pd.DataFrame(rows | {"big": BIG, "label2": "q"})
    for role in roles.split():
        with pytest.raises(co.InputError, match="'big' has ids of"):
            build(frame, **options | {role: "big"})


def test_part_of_a_compound_id():
    with pytest.raises(co.InputError, match="'big' has ids of"):
        co.Ratings.from_long(ROWS | {"big": BIG.tolist()}, item=["item", "big"])


def test_large_scores_and_exact_integers_are_kept():
    rows = ROWS | {"item": [2**60 + 1, 0.5], "label": BIG * [1, 2], "gold": BIG}
    assert co.Ratings.from_long(rows, gold="gold").to_long()["item"].tolist() == [2**60 + 1, 0.5]


@pytest.mark.parametrize("role", ["item", "rater"])
def test_a_narrow_partition_among_wide_ones(role):
    parts = [pd.DataFrame(ROWS | {role: np.full(2, 2**24 + 1, kind)}) for kind in ("f8", "f4")]
    frame = dd.from_delayed(list(map(dask.delayed, parts)), meta=parts[0][:0], verify_meta=False)
    with (
        dask.config.set(scheduler="synchronous"),
        pytest.raises(co.InputError, match=rf"partition 1: column '{role}' has ids of 2\*\*24"),
    ):
        coincide.dask.tally(frame)
