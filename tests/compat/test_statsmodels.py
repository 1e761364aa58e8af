import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats import inter_rater

from coincide.compat import statsmodels as adapter

M = [[1, 1, np.nan], [2, np.nan, 2], [np.nan, 1, 1], [2, 2, np.nan]]


@pytest.fixture
def check(same):
    def run(name, *args, raises=None, handed_back=False, **options):
        def call(library):
            return getattr(library, name)(*args, **options)

        same(call, adapter, inter_rater, raises=raises, handed_back=handed_back)

    return run


@pytest.mark.parametrize("seed", range(8))
def test_tables_from_labels(check, simulate, seed):
    wide = simulate(seed, 2 + seed % 2)
    text = wide.astype(str)
    forms = wide.tolist(), np.asfortranarray(wide), wide.astype("u1"), wide / 4, wide * 1000
    for data in (*forms, wide > 9, text, text.tolist(), pd.DataFrame(text), pd.DataFrame(wide)):
        check("aggregate_raters", data)
        check("to_table", data)
    check("aggregate_raters", wide, n_cat=32)
    for bins in (31, [0, 5, 12.5, 30], np.unique(wide)[1:], (0, 10, 10, 20)):
        check("to_table", wide, bins)


def test_large_tables(check, simulate):
    wide = simulate(0, 2, 150_000)
    check("to_table", wide)
    check("aggregate_raters", wide[:40_000])
    check("aggregate_raters", np.arange(900).reshape(300, 3))
    check("aggregate_raters", [])


@pytest.mark.parametrize("method", ["fleiss", "randolph", "unif"])
@pytest.mark.parametrize(("n_items", "n_categories"), [(30, 2), (50, 5), (40_000, 9), (20, 70)])
@pytest.mark.parametrize("n_raters", [2, 7, 200, 70_000])
def test_fleiss_kappa(check, method, n_items, n_categories, n_raters):
    rng = np.random.default_rng(n_raters)
    counts = rng.multinomial(n_raters, rng.dirichlet(np.ones(n_categories), n_items))
    for table in (counts, counts * 1.0, pd.DataFrame(counts.astype(np.uint32))):
        check("fleiss_kappa", table, method)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"wt": "linear"},
        {"wt": "fc"},
        {"weights": [0, 1, 1, 5]},
        {"weights": [5, 2, 1, 0], "wt": "ca"},
        {"weights": [1, 2, 4, 8], "wt": "quadratic"},
        {"weights": [0, 1, 4, 4], "wt": "toeplitz"},
        {"weights": np.arange(16).reshape(4, 4) % 5 / 4},
        {"weights": (np.eye(4) + 1) / 2},
    ],
)
def test_cohens_kappa(check, seed, options):
    rng = np.random.default_rng(seed)
    table = rng.integers(9, size=(4, 4)) + np.diag(rng.integers(30, size=4))
    table = [table, table * rng.random((4, 4)), pd.DataFrame(table)][seed]
    check("cohens_kappa", table, return_results=False, **options)
    ours, theirs = (library.cohens_kappa(table, **options) for library in (adapter, inter_rater))
    assert type(ours) is type(theirs)
    assert list(ours) == list(theirs)
    assert str(ours) == str(adapter.KappaResults(ours)) == str(theirs)
    for name, expected in theirs.items():
        found = getattr(ours, name)
        assert type(found) is type(expected)
        if name.startswith("distribution"):
            found, expected = found.ppf([0.1, 0.8]), expected.ppf([0.1, 0.8])
        if not isinstance(expected, str | None):
            expected = pytest.approx(expected, rel=1e-12, abs=1e-12)
        assert found == expected, name


def test_undefined(check):
    check("fleiss_kappa", [[3, 0], [3, 0]])
    check("fleiss_kappa", [[1, 0], [0, 1]])
    check("cohens_kappa", [[3, 0], [0, 0]], return_results=False)


@pytest.mark.parametrize("wt", [None, "linear", "quadratic"])
def test_a_rater_who_never_varies_has_no_z(wt):
    with pytest.warns(RuntimeWarning):
        result = adapter.cohens_kappa([[0, 0, 0], [1, 3, 7], [0, 0, 0]], wt=wt)
    assert result.var_kappa == result.var_kappa0 == 0
    assert np.isnan(result.z_value)


def test_fractional_counts_go_to_the_original(check):
    check("fleiss_kappa", [[2.5, 0.5], [1, 2]], handed_back=True)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("fleiss_kappa", ([[2, 1], [1, 1]],)),
        ("fleiss_kappa", ([[2, np.nan], [1, 1]],)),
        ("fleiss_kappa", ([1, 2],)),
        ("fleiss_kappa", ([[2, 0], [1, 1]], "other")),
        ("cohens_kappa", ([[0, 0], [0, 0]],)),
        ("cohens_kappa", ([[1, np.nan], [0, 1]],)),
        ("cohens_kappa", ([[1, 2, 3], [4, 5, 6]],)),
        ("cohens_kappa", (np.eye(2), np.eye(3))),
        ("cohens_kappa", (np.eye(2), None, True, "cubic")),
        ("aggregate_raters", ([[1, 2], [1]],)),
        ("aggregate_raters", ([[1, 2], [1, 1]], 2)),
        ("aggregate_raters", ([[-1, 0], [1, 1]], 2)),
        ("aggregate_raters", (np.array([[0.5, 0], [1, 1]]), 2)),
        ("to_table", ([1, 2],)),
        ("to_table", ([[1, 2]], [3, 1, 0])),
    ],
)
def test_errors(check, name, args):
    check(name, *args, raises=Exception)


@pytest.mark.parametrize(
    "data", [M, np.ma.masked_invalid(M), [[x if x != x else str(x) for x in row] for row in M]]
)
def test_a_gap_is_never_a_category(data):
    counts, categories = adapter.aggregate_raters(data)
    assert counts.tolist() == [[2, 0], [0, 2], [2, 0], [0, 2]]
    assert list(map(float, categories)) == [1, 2]
    assert adapter.fleiss_kappa(counts) == 1
    pair = data[:, :2] if isinstance(data, np.ndarray) else [row[:2] for row in data]
    assert adapter.to_table(pair)[0].tolist() == [[1, 0], [0, 1]]


def test_refusals():
    with pytest.raises(ValueError, match="from 0 to 1"):
        adapter.to_table([[1, 1], [2, 2], [1, 2]], bins=2)
    with pytest.raises(ValueError, match="do not line up"):
        adapter.cohens_kappa(pd.crosstab(pd.Series(list("aabbb")), pd.Series(list("bbbcc"))))
    with pytest.raises(ValueError, match="negative"):
        adapter.fleiss_kappa([[4, -1], [1, 2]])
    with pytest.raises(ValueError, match="cells"):
        adapter.to_table(np.arange(400).reshape(10, 40))


def test_each_result_has_normal_distributions_of_its_own():
    first, second = (
        adapter.cohens_kappa(table) for table in ([[45, 5], [10, 40]], [[9, 5], [4, 8]])
    )
    first.distribution_kappa.random_state = 1
    second.distribution_kappa.random_state = 2
    for result, seed in ((first, 1), (second, 2)):
        made, expected = result.distribution_kappa, stats.norm(result.kappa, result.std_kappa)
        assert made.rvs(3).tolist() == expected.rvs(3, random_state=seed).tolist()
        assert pickle.loads(pickle.dumps(made)).interval(0.9) == expected.interval(0.9)
        assert (type(made), made.stats()) == (type(expected), expected.stats())
