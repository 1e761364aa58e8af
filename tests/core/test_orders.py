"""Ordered categories that differ between the parts of the data."""

from itertools import permutations

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import coincide as co
import coincide.dask
from coincide._columns.orders import merged_order

SCALE = ("low", "mid", "high")
DETERMINED = [
    [["low", "high"], ["low", "mid", "high"]],
    [["mid", "high"], ["low", "mid"]],
    [["low", "high"], ["mid", "high"], ["low", "mid"]],
]
UNDETERMINED = [
    [["low", "high"], ["low", "mid"]],
    [["low", "mid", "high"], ["low", "high", "mid"]],
    [["low", "mid"], ["high"]],
]


def cells(order):
    return [order[0], order[-1], order[0], order[len(order) // 2]]


def categorical(order):
    return pd.Categorical(cells(order), order, ordered=True)


def chunked(orders):
    return pa.chunked_array([pa.array(categorical(order)) for order in orders])


def parts(orders):
    """Each part is one rater."""
    return [
        pd.DataFrame({"item": range(4), "rater": rater, "label": categorical(order)})
        for rater, order in enumerate(orders)
    ]


def table(orders):
    return pa.concat_tables(map(pa.table, parts(orders)))


def on_dask(frames, **options):
    frame = dd.from_delayed(list(map(dask.delayed, frames)), meta=frames[0][:0], verify_meta=False)
    with dask.config.set(scheduler="synchronous"):
        return coincide.dask.tally(frame, **options)


ROUTES = {
    "arrow": lambda orders, **options: co.Ratings.from_long(table(orders), **options),
    "pandas arrow": lambda orders, **options: co.Ratings.from_long(
        table(orders).to_pandas(types_mapper=pd.ArrowDtype), **options
    ),
    "study": lambda orders, **options: co.Study.from_long(
        table(orders), labels=["label"], **options
    )["label"],
    "columns": lambda orders, **options: co.Ratings.from_wide(
        dict(enumerate(map(categorical, orders))), rows="items", **options
    ),
    "dask": lambda orders, **options: on_dask(parts(orders), **options),
    "dask arrow": lambda orders, **options: on_dask(
        [pa.table(p).to_pandas(types_mapper=pd.ArrowDtype) for p in parts(orders)], **options
    ),
}


def assert_on_the_scale(ratings, orders):
    plain = co.Ratings.from_wide(list(map(cells, orders)), rows="raters", categories=SCALE)
    assert ratings.categories == SCALE
    expected = co.krippendorff_alpha(plain, "interval").value
    assert co.krippendorff_alpha(ratings, "interval").value == pytest.approx(expected)
    with pytest.raises(co.InputError, match="an ordered categorical"):
        co.krippendorff_alpha(ratings)


@pytest.mark.parametrize("orders", DETERMINED)
@pytest.mark.parametrize("route", ROUTES)
def test_orders_that_determine_one_are_merged(route, orders):
    assert_on_the_scale(ROUTES[route](orders), orders)


@pytest.mark.parametrize("orders", UNDETERMINED)
@pytest.mark.parametrize("route", ROUTES)
def test_other_orders_need_categories(route, orders):
    with pytest.raises(co.InputError, match=r"determine no one order.*categories="):
        ROUTES[route](orders)
    assert_on_the_scale(ROUTES[route](orders, categories=SCALE), orders)


def test_the_merge_is_the_only_permutation_that_fits():
    rng = np.random.default_rng(0)
    for _ in range(300):
        orders = [rng.permutation(4)[: rng.integers(5)].tolist() for _ in range(rng.integers(4))]
        fitting = [
            list(scale)
            for scale in permutations({x for order in orders for x in order})
            if all([x for x in scale if x in order] == order for order in orders)
        ]
        assert merged_order(orders) == (fitting[0] if len(fitting) == 1 else None)


def test_chunks_in_a_grid():
    column = chunked(DETERMINED[0])
    assert co.contingency_table(column, column)[1] == SCALE
    column = chunked(UNDETERMINED[0])
    with pytest.raises(co.InputError, match="chunks' ordered categories differ"):
        co.cohen_kappa(column, column)
    assert co.cohen_kappa(column, column, categories=SCALE, weights="linear").value == 1


def test_ids_need_no_order_but_ranks_do():
    column = chunked(UNDETERMINED[0])
    rows = {"item": column, "rater": range(8), "label": [1] * 8}
    assert co.Ratings.from_long(rows).n_items == 3
    with pytest.raises(co.InputError, match=r"chunks' ordered categories differ.*ordered type$"):
        co.Ratings.from_rankings(
            {"item": [1] * 8, "rater": [1] * 8, "response": range(8), "rank": column}
        )


def test_questions_keep_the_orders_of_their_own_chunks():
    asked = pa.array(["how"] * 8 + ["whether"] * 4)
    rows = table([*DETERMINED[0], ["yes", "no"]]).append_column("asked", asked)
    study = co.Study.from_long(rows, question="asked")
    assert (study["how"].categories, study["whether"].categories) == (SCALE, ("yes", "no"))
    rows = table([*UNDETERMINED[0], ["yes", "no"]]).append_column("asked", asked)
    with pytest.raises(co.InputError, match="question 'how': the chunks' ordered"):
        co.Study.from_long(rows, question="asked")


def test_parquet_files_on_dask(tmp_path):
    for number, part in enumerate(parts(DETERMINED[0])):
        part.assign(unused=0.5).to_parquet(tmp_path / f"{number}.parquet")
    with dask.config.set(scheduler="synchronous"):
        assert_on_the_scale(coincide.dask.tally(dd.read_parquet(tmp_path)), DETERMINED[0])
        assert (
            coincide.dask.tally(dd.read_parquet(tmp_path), missing="mid").categories == SCALE[::2]
        )


def test_tallies_must_have_one_scale():
    tallies = [co.Ratings.from_long(part).tally() for part in parts(DETERMINED[0])]
    with pytest.raises(co.InputError, match="different scales"):
        co.Tally.combine(tallies, assume_disjoint=True)
