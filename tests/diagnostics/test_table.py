import pickle

import numpy as np
import pytest

import coincide as co

TABLE = co.Table(
    {
        "rater": np.array(["<script>&", "b\x1b[2J\n", None], object),
        "kappa": np.array([0.5, np.nan, 0.75]),
        "gold": np.full(3, np.nan),
        "day": np.array(["2024-03-01"] * 3, "datetime64[us]"),
    },
    ("A <b>note</b>.",),
)


def test_text():
    assert repr(TABLE).splitlines() == [
        "rater       kappa  day",
        "<script>&   0.500  2024-03-01",
        r"b\x1b[2J\n         2024-03-01",
        "            0.750  2024-03-01",
        "A <b>note</b>.",
    ]


def test_html_escapes_names_cells_and_notes():
    page = TABLE._repr_html_() + co.Table({"<i>": np.arange(1)})._repr_html_()
    assert "<td>&lt;script&gt;&amp;</td><td>0.500</td>" in page
    assert not any(tag in page for tag in ("<script", "<b>", "<i>"))


def test_a_column_that_is_blank_only_at_first_is_shown():
    lines = repr(co.Table({"late": np.append(np.full(1020, np.nan), 1)})).splitlines()
    assert (lines[0], lines[-1]) == ("late", "... and 1,001 more rows")


def test_sorting_puts_gaps_last():
    np.testing.assert_equal(TABLE.sort("kappa", descending=True)["kappa"], [0.75, 0.5, np.nan])
    for descending, kappas in [(False, [0.5, np.nan, 0.75]), (True, [np.nan, 0.5, 0.75])]:
        np.testing.assert_equal(TABLE.sort("rater", descending=descending)["kappa"], kappas)


def test_an_unknown_column_lists_the_others():
    with pytest.raises(KeyError, match="'kappa'"):
        TABLE["alpha"]


@pytest.mark.parametrize("labels", [[1, 2], ["x", "y"], [True, False], [{"x"}, {"x", "y"}]])
@pytest.mark.parametrize(
    "diagnose",
    [co.rater_stats, co.pairwise_agreement, co.category_stats, co.item_stats, co.consensus],
)
def test_results_convert_and_pickle(labels, diagnose):
    x, y = labels
    rows = {"item": [0, 0, 1, 1, 2, 2], "rater": list("ababab"), "label": [x, y, x, x, y, y]}
    table = diagnose(co.Ratings.from_long(rows))
    for frame in (table.to_pandas(), table.to_polars()):
        assert (tuple(frame.columns), len(frame)) == (table.columns, len(table))
    np.testing.assert_equal(pickle.loads(pickle.dumps(table)).rows(), table.rows())
