"""Data on both sides of each choice that the core makes from a sample or a size."""

from itertools import combinations

import numpy as np
import pytest

import coincide as co
from reference import vectorised
from reference.compare import assert_close
from reference.samples import simulate_codes

SPREADS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "one for each exponent": lambda rng, n: 2.0 ** rng.integers(-300, 300, n) * (1 + rng.random(n)),
    "tight clumps": lambda rng, n: rng.integers(3, size=n) + rng.integers(n, size=n) * 2.0**-50,
    "mostly one value": lambda rng, n: np.where(rng.random(n) < 0.6, 0.5, rng.random(n)),
    "single precision": lambda rng, n: rng.random(n, np.float32).astype(float),
    "all of int64": lambda rng, n: rng.integers(-(2**63), 2**63, n),
    "multiples of 2**30": lambda rng, n: rng.integers(-n, n, n) << 30,
}


@pytest.mark.parametrize("n_labels", [22, 600, 28_000, 28_002, 150_000])
@pytest.mark.parametrize("spread", SPREADS)
def test_labels_are_put_in_order(spread, n_labels):
    labels = SPREADS[spread](np.random.default_rng(0), n_labels)
    values, ranks = np.unique(labels, return_inverse=True)
    ratings = co.Ratings.from_wide(labels.reshape(-1, 2), rows="items")
    assert list(ratings.categories) == values.tolist()
    expected = vectorised.alpha(np.arange(n_labels) // 2, ranks, "ordinal")
    assert_close(co.krippendorff_alpha(ratings, "ordinal").value, expected, tolerance=1e-11)


@pytest.mark.parametrize(
    ("dtype", "first", "stray"),
    [
        ("int64", 0, -1),
        ("int64", 1, 70_000),
        ("int64", 1_000_000, 990_000),
        ("int64", 0, 2**32),
        ("int64", 2**63 - 40_000, 2**63 - 1),
        ("int64", -(2**63) + 9_000, -(2**63)),
        ("uint64", 2**64 - 30_001, 2**64 - 1),
        ("uint64", 2**64 - 30_000, 0),
    ],
)
def test_one_id_outside_the_range_of_the_others(dtype, first, stray, backend):
    item, rater, label = vectorised.long_columns(simulate_codes(0, 30_000, 4, 3))
    ids = item.astype(dtype) + np.array(first, dtype)
    ids[item == 12_345] = stray
    ratings = co.Ratings.from_long({"item": ids, "rater": rater, "label": label})
    assert co.item_stats(ratings)["item"].tolist() == np.unique(ids).tolist()
    assert_close(co.krippendorff_alpha(ratings).value, vectorised.alpha(item, label))


@pytest.mark.parametrize(
    ("n_items", "n_raters", "n_categories", "missing"),
    [(40_000, 5, 5_000, 0), (9_000, 12, 100, 0.02), (3_000, 41, 30, 0.1), (200, 4_501, 5, 0.01)],
)
@pytest.mark.parametrize("order", "CF")
def test_profiles_too_long_for_a_key(n_items, n_raters, n_categories, missing, order):
    codes = simulate_codes(1, n_items, n_raters, n_categories, missing=missing, skill=0.95)
    codes[1::7] = np.nan
    item, _, label = vectorised.long_columns(codes)
    estimates = [
        co.krippendorff_alpha(co.Ratings.from_wide(rows.copy(order), rows="items"), "interval")
        for rows in (codes, np.random.default_rng(1).permutation(codes))
    ]
    assert_close(estimates[0].value, vectorised.alpha(item, label, "interval"))
    assert estimates[0].n_items == len(np.unique(item))
    first, second = (estimate.bootstrap(3, rng=0).distribution for estimate in estimates)
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("stray", [4, 300, 0.5])
@pytest.mark.parametrize("columns", [slice(1, 4), slice(None, None, -2)], ids=str)
@pytest.mark.parametrize(("n_items", "n_raters"), [(150_001, 5), (601, 500)])
def test_some_columns_of_a_large_array(n_items, n_raters, columns, stray):
    codes = simulate_codes(5, n_items, n_raters, 4, missing=0.1)[:, columns]
    codes[-1, -1] = stray
    item, _, label = vectorised.long_columns(codes)
    estimate = co.krippendorff_alpha(co.Ratings.from_wide(codes, rows="items"), "interval")
    assert_close(estimate.value, vectorised.alpha(item, label, "interval"))


@pytest.mark.parametrize("n_items", [639, 640, 5_100])
@pytest.mark.parametrize(("level", "weights"), [("nominal", None), ("interval", "quadratic")])
def test_raters_who_share_most_items(level, weights, n_items, backend):
    codes = simulate_codes(2, n_items, 9, 3, missing=0.1)
    codes[:40] = codes[0]
    codes[:300, 7] = codes[300:, 8] = np.nan
    gaps = np.subtract.outer(range(3), range(3))
    distances = gaps**2 if weights else gaps != 0
    expected = {}
    for a, b in combinations(range(9), 2):
        shared = codes[~np.isnan(codes[:, a] + codes[:, b])].astype(object)
        table = np.zeros((3, 3))
        np.add.at(table, (shared[:, a].astype(int), shared[:, b].astype(int)), 1)
        if len(shared):
            by_chance = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(shared)
            kappa = 1 - (distances * table).sum() / (distances * by_chance).sum()
            expected[a, b] = len(shared), kappa

    ratings = co.Ratings.from_wide(codes, rows="items")
    pairs = co.pairwise_agreement(ratings, level, min_overlap=1)
    assert list(zip(pairs["rater_a"], pairs["rater_b"], strict=True)) == list(expected)
    n_shared, kappas = np.transpose(list(expected.values()))
    np.testing.assert_array_equal(pairs["n_items"], n_shared)
    np.testing.assert_allclose(pairs["kappa"], kappas, rtol=0, atol=1e-12)
    assert_close(co.light_kappa(ratings, weights).value, kappas.mean(), tolerance=1e-12)


def test_ratings_keep_their_labels_while_others_come_and_go():
    rng = np.random.default_rng(3)
    kept = []
    for n_items in rng.integers(1_000_000, 4_000_000, size=12):
        labels = rng.integers(3, size=(2, n_items), dtype=np.uint8)
        kept.append((co.Ratings.from_wide(labels, rows="raters"), np.mean(labels[0] == labels[1])))
        if len(kept) > 4:
            del kept[rng.integers(len(kept))]
    for ratings, expected in kept:
        assert_close(co.percent_agreement(ratings).value, expected, tolerance=1e-12)


@pytest.mark.parametrize("repeated", [None, "label", "conflict"])
@pytest.mark.parametrize("missing", [0.1, 0.75])
def test_long_rows_that_fill_most_of_a_grid(missing, repeated, on_every_backend):
    columns = np.array(vectorised.long_columns(simulate_codes(4, 60_000, 7, 4, missing=missing)))
    columns = np.random.default_rng(4).permutation(columns, axis=1)
    expected = vectorised.kappa_family(*columns)["conger_kappa"]
    extra = [columns[:, 1] * [1, 1, np.nan]]  # a row without a label repeats nothing
    if repeated:
        extra.append(columns[:, 0] + [0, 0, repeated == "conflict"])
    data = dict(zip(("item", "rater", "label"), np.column_stack([columns, *extra]), strict=True))

    def check():
        if repeated == "conflict":
            with pytest.raises(co.InputError, match="1 conflicting duplicate"):
                co.Ratings.from_long(data)
            return
        ratings = co.Ratings.from_long(data)
        assert ratings.n_labels == columns.shape[1]
        assert any("1 rows repeat" in note for note in ratings.notes) == bool(repeated)
        assert_close(co.conger_kappa(ratings).value, expected)

    on_every_backend(check)
