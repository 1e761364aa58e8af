"""Inputs large enough for threads, blocks and wide codes, against the numpy oracle."""

import math
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

import coincide as co
from reference import exact, vectorised
from reference.compare import assert_close
from reference.samples import simulate_codes, simulate_scores


def check_on_every_backend(on_every_backend, build, item, rater, label, level="ordinal"):
    """Each backend gives the oracle's values, and the same bits as the others."""
    kappas = vectorised.kappa_family(item, rater, label)
    names = ("fleiss_kappa", "conger_kappa")
    expected = [vectorised.alpha(item, label, level), *map(kappas.get, names), len(label)]

    def compute():
        ratings = build()
        alpha = co.krippendorff_alpha(ratings, level)
        others = [getattr(co, name)(ratings).value for name in names]
        return alpha.value, *others, ratings.n_labels, alpha.standard_error

    results = on_every_backend(compute)
    assert len(set(results.values())) == 1, results
    np.testing.assert_allclose(results.popitem()[1][:-1], expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("n_items", "n_raters", "n_categories", "missing", "dtype", "order"),
    [
        (120_001, 5, 5, 0.2, "float64", "F"),
        (120_001, 5, 5, 0, "int64", "C"),
        (300_001, 2, 3, 0, "int8", "F"),
        (5_003, 60, 2, 0.5, "float32", "C"),
        (5_003, 60, 30, 0.95, "float64", "F"),
        (30_001, 5, 100, 0.2, "float64", "F"),
        (9_001, 3, 254, 0.1, "float32", "C"),
        (9_001, 3, 255, 0.1, "float64", "F"),
        (9_001, 3, 256, 0, "uint8", "C"),
        (9_001, 3, 257, 0, "int16", "F"),
        (70_001, 2, 100_000, 0, "int32", "C"),
        (3, 70_000, 4, 0.1, "float64", "C"),
    ],
)
def test_wide(n_items, n_raters, n_categories, missing, dtype, order, on_every_backend):
    codes = simulate_codes(0, n_items, n_raters, n_categories, missing=missing)
    array = codes.astype(dtype, order=order)
    check_on_every_backend(
        on_every_backend,
        lambda: co.Ratings.from_wide(array, rows="items"),
        *vectorised.long_columns(codes),
    )


@pytest.mark.parametrize("surprise", [-1, 7, 255, 256, 2**32 + 1, 2.5, 1 + 2**-40, 1e-300])
def test_one_unusual_label_late_in_the_data(surprise, on_every_backend):
    """A fast path chosen from the first labels must notice a later one that does not fit it."""
    a, b = simulate_codes(1, 300_001, 2, 3).T.astype(type(surprise), order="C")
    b[[170_003, -1]] = surprise
    chance = sum(np.mean(a == label) * np.mean(b == label) for label in range(3))
    expected = (np.mean(a == b) - chance) / (1 - chance)

    def check():
        ratings = co.Ratings.from_wide([a, b], rows="raters")
        assert list(ratings.categories) == sorted([0, 1, 2, surprise])
        assert_close(co.cohen_kappa(a, b).value, expected, tolerance=1e-12)

    on_every_backend(check)


def test_infinity_late_in_the_data(backend):
    array = np.ones((300_001, 2))
    array[250_000, 1] = np.inf
    with pytest.raises(co.InputError, match="inf"):
        co.Ratings.from_wide(array, rows="items")


def crowd(seed, n_items, n_raters, n_categories):
    """Long columns sorted by item, with up to five raters an item from a pool."""
    item, slot, label = vectorised.long_columns(
        simulate_codes(seed, n_items, 5, n_categories, missing=0.3)
    )
    first = np.random.default_rng(seed).integers(n_raters, size=n_items)
    return item, (first[item] + slot) % n_raters, label.astype(np.int64)


ID_STYLES = {
    "dense": lambda ids: ids,
    "sparse": lambda ids: ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15),
    "short text": lambda ids: pl.Series(ids).cast(pl.String),
    "long text": lambda ids: "https://example.org/tasks/" + pl.Series(ids).cast(pl.String),
}


@pytest.mark.parametrize(
    ("style", "shuffled", "n_raters", "n_categories"),
    [
        ("dense", False, 5, 5),
        ("dense", True, 20_000, 5),
        ("dense", True, 70_000, 300),
        ("sparse", False, 300, 2),
        ("sparse", True, 20_000, 5),
        ("short text", True, 50, 5),
        ("long text", True, 20_000, 5),
    ],
)
def test_long(style, shuffled, n_raters, n_categories, on_every_backend):
    columns = np.array(crowd(2, 80_000, n_raters, n_categories))
    if shuffled:
        columns = np.random.default_rng(2).permutation(columns, axis=1)
    item, rater, label = columns
    data = {"item": ID_STYLES[style](item), "rater": ID_STYLES[style](rater), "label": label}
    check_on_every_backend(on_every_backend, lambda: co.Ratings.from_long(data), *columns)


def test_one_huge_item_among_small_ones(on_every_backend):
    huge = np.array([np.full(70_000, 123_456), np.arange(70_000), np.arange(70_000) % 50 == 0])
    columns = np.random.default_rng(3).permutation(
        np.hstack([crowd(3, 2_000, 99, 3), huge]), axis=1
    )
    data = dict(zip(("item", "rater", "label"), columns, strict=True))
    check_on_every_backend(on_every_backend, lambda: co.Ratings.from_long(data), *columns)


@pytest.mark.parametrize("keep", ["first", "last"])
def test_many_conflicting_rows(keep, on_every_backend):
    rng = np.random.default_rng(4)
    item = np.where(rng.random(300_000) < 0.05, 7, rng.integers(30_000, size=300_000))
    rater = np.where(
        item == 7, rng.integers(5_000, size=len(item)), rng.integers(9, size=len(item))
    )
    label = (item + (rng.random(len(item)) < 0.3)) % 4
    frame = pl.DataFrame({"item": item, "rater": rater, "label": label})
    kept = frame.unique(["item", "rater"], keep=keep).to_numpy().T
    check_on_every_backend(
        on_every_backend, lambda: co.Ratings.from_long(frame, duplicates=keep), *kept
    )


def test_one_conflict_between_the_first_and_last_rows(on_every_backend):
    columns = np.array(crowd(5, 80_000, 20_000, 5))
    columns = np.hstack([columns, columns[:, :1] + [[0], [0], [1]]])
    data = dict(zip(("item", "rater", "label"), columns, strict=True))

    def check():
        with pytest.raises(co.InputError, match="duplicates="):
            co.Ratings.from_long(data)

    on_every_backend(check)


@pytest.mark.parametrize("level", ["interval", "ordinal"])
def test_continuous_scores(level, on_every_backend):
    scores = simulate_scores(6, 50_000, 3, missing=0.1)
    item, _, label = vectorised.long_columns(scores)
    values = on_every_backend(
        lambda: co.krippendorff_alpha(co.Ratings.from_wide(scores, rows="items"), level).value
    )
    assert len(set(values.values())) == 1, values
    assert_close(values.popitem()[1], vectorised.alpha(item, label, level))


def test_many_text_labels_in_lists():
    codes = simulate_codes(7, 60_000, 2, 70_000)
    a, b = ([f"class {code}" for code in column] for column in codes.T.tolist())
    expected = vectorised.kappa_family(*vectorised.long_columns(codes))
    assert_close(co.cohen_kappa(a, b).value, expected["conger_kappa"])
    assert_close(co.scott_pi(a, b).value, expected["fleiss_kappa"])


@pytest.mark.parametrize(
    "scores", [simulate_scores(8, 5_000, 3, missing=0.1), simulate_codes(8, 5_000, 3, 5)]
)
@pytest.mark.parametrize(("scale", "shift"), [(1, 1e9), (1, -1e9), (1e-55, 0), (1e55, 0)])
def test_interval_alpha_ignores_origin_and_unit(scores, scale, shift):
    plain, moved = (
        co.krippendorff_alpha(co.Ratings.from_wide(data, rows="items"), "interval")
        for data in (scores, scores * scale + shift)
    )
    assert_close(moved.value, plain.value, tolerance=1e-6)
    assert_close(moved.standard_error, plain.standard_error, tolerance=1e-6)
    assert_close(moved.bootstrap(200, rng=0).low, plain.bootstrap(200, rng=0).low, tolerance=5e-3)


def test_table_counts_past_32_bits():
    unit = 2**33 + 1
    ratings = co.Ratings.from_table(np.array([[45, 5], [10, 40]]) * unit)
    assert (ratings.n_items, ratings.n_labels) == (100 * unit, 200 * unit)
    kappa = co.cohen_kappa(ratings)
    assert_close(kappa.value, 0.7, tolerance=1e-14)
    small = exact.cohen_kappa([[0, 0]] * 45 + [[0, 1]] * 5 + [[1, 0]] * 10 + [[1, 1]] * 40)
    assert kappa.standard_error == pytest.approx(small.standard_error / math.sqrt(unit))
    assert kappa.bootstrap(2000, rng=0).standard_error == pytest.approx(kappa.standard_error, 0.1)
    matrix = co.coincidence_matrix(ratings).matrix
    np.testing.assert_array_equal(matrix, np.array([[90, 15], [15, 80]]) * unit)


def test_one_disagreement_in_a_trillion_is_not_lost():
    n = 10**12
    kappa = co.cohen_kappa(co.Ratings.from_table([[n, 1], [1, 1]]))
    assert_close(kappa.value, Fraction(n - 1, 2 * (n + 1)))


def test_label_counts_past_32_bits():
    counts = [[5 * 2**32, 2**32 + 3], [7, 2**34], [2**32, 2**32]]
    first, second = map(sum, zip(*counts, strict=True))
    within = sum(Fraction(a * b, a + b - 1) for a, b in counts)
    ratings = co.Ratings.from_counts(counts)
    assert ratings.n_labels == first + second
    expected = 1 - (first + second - 1) * within / (first * second)
    assert_close(co.krippendorff_alpha(ratings).value, expected, tolerance=1e-13)


@pytest.mark.parametrize("n_raters", [3, 40])
@pytest.mark.parametrize("n_categories", [60, 1_100])
@pytest.mark.parametrize(
    ("level", "scale", "distance"),
    [
        ("ratio", {}, lambda a, b: ((a - b) / (a + b)) ** 2),
        ("polar", {"endpoints": (0, 2e3)}, lambda a, b: (a - b) ** 2 / (a + b) / (4e3 - a - b)),
        ("circular", {"period": 360}, lambda a, b: np.sin(np.pi * (a - b) / 360) ** 2),
    ],
    ids=["ratio", "polar", "circular"],
)
def test_other_levels_on_many_values(level, scale, distance, n_categories, n_raters):
    codes = simulate_codes(9, 12_000 // n_raters, n_raters, n_categories, missing=0.2)
    item, _, label = vectorised.long_columns(codes)
    alpha = co.krippendorff_alpha(co.Ratings.from_wide(codes, rows="items"), level, **scale)
    assert_close(alpha.value, vectorised.alpha_by_distance(item, label, distance))


def test_quadratic_level_is_refused_past_its_limit():
    ratings = co.Ratings.from_wide(np.exp(simulate_scores(10, 100_000, 2)), rows="items")
    with pytest.raises(co.InputError, match=r"limited to .*200,?000"):
        co.krippendorff_alpha(ratings, lambda a, b: abs(a - b))
    with pytest.raises(co.InputError, match=r"limited to .*200,?000"):
        co.coincidence_matrix(ratings)
