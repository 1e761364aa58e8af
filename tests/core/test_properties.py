"""On seeded random ratings, every coefficient equals the exact reference."""

import itertools

import numpy as np
import pytest

import coincide as co
from reference import exact, vectorised
from reference.compare import MULTI_RATER, POOLED, TWO_RATER, assert_close, assert_exact
from reference.distances import WEIGHT_FAMILIES, agreement_weights
from reference.samples import as_columns, as_floats, as_rows, simulate_rows, simulate_scores

NUMERIC_LEVELS = ("nominal", "ordinal", "interval", "ratio", "polar")
SCALES = ([0, 1], [1, 2, 3, 4, 5], [0, 1, 4, 9, 200], [0.25, 0.5, 1.75, 3.0], [3, 10**6, 10**7])


def wide(rows, **options):
    return co.Ratings.from_wide(rows, rows="items", **options)


def random_rows(seed, n_raters=None):
    rng = np.random.default_rng(seed)
    n_items, drawn_raters = rng.integers(4, 25), rng.integers(2, 7)
    scale = SCALES[seed % len(SCALES)]
    missing = rng.choice([0, 0.15, 0.4])
    return simulate_rows(seed, n_items, n_raters or drawn_raters, scale, missing=missing), scale


@pytest.mark.parametrize("weights", [None, *WEIGHT_FAMILIES])
@pytest.mark.parametrize("name", [*MULTI_RATER, *TWO_RATER])
def test_kappa_family(name, weights):
    for seed in range(10):
        rows, scale = random_rows(seed, 2 if name in TWO_RATER else None)
        categories = sorted([*scale, 7]) if seed % 2 else None
        assert_exact(name, wide(rows, categories=categories), rows, weights, categories)


@pytest.mark.parametrize("level", NUMERIC_LEVELS)
def test_alpha(level):
    for seed in range(30):
        rows, scale = random_rows(seed)
        categories = sorted([*scale, 7]) if seed % 2 else None
        ratings = wide(rows, categories=categories)
        assert_exact("krippendorff_alpha", ratings, rows, level, categories)


@pytest.mark.parametrize(
    ("level", "scale"),
    [
        ("polar", {}),
        ("polar", {"endpoints": (-3, 3)}),
        ("polar", {"endpoints": (-10, 4.5)}),
        ("circular", {"period": 7}),
        ("circular", {"period": 360}),
        ("circular", {"period": 2.5}),
        ("interval", {}),
        ("ordinal", {}),
    ],
)
def test_alpha_on_signed_scores(level, scale):
    for seed in range(4):
        rows = simulate_rows(seed, 20, 4, [-3, -1, 0, 0.5, 3], missing=0.3)
        assert_exact("krippendorff_alpha", wide(rows), rows, level, **scale)


def test_circular_period_comes_from_declared_categories():
    months = list(range(1, 13))
    rows = simulate_rows(0, 30, 3, [1, 2, 6, 11], missing=0.2)
    assert_exact("krippendorff_alpha", wide(rows, categories=months), rows, "circular", months)


@pytest.mark.parametrize("level", ["ordinal", "interval", "ratio", "polar"])
def test_alpha_on_continuous_scores(level):
    rows = as_rows(np.round(np.exp(simulate_scores(1, 10, 3, missing=0.2)) * 64) / 64)
    assert_exact("krippendorff_alpha", wide(rows), rows, level)


@pytest.mark.parametrize("container", [frozenset, set, sorted, lambda s: sorted(s)[::-1]])
@pytest.mark.parametrize("level", ["masi", "jaccard", "nominal"])
def test_alpha_on_sets(level, container):
    labels = [frozenset(text) for text in ("", "a", "b", "ab", "bc", "abc", "cd", "abcd")]
    rows = simulate_rows(3, 25, 4, labels, missing=0.25)
    given = [[label if label is None else container(label) for label in row] for row in rows]
    for ratings in (wide(given), co.Ratings.from_long(as_columns(given))):
        assert_exact("krippendorff_alpha", ratings, rows, level)


def test_distance_function_sees_labels_and_each_pair_once():
    rows = simulate_rows(4, 60, 3, ["a", "bb", "cccc", "ddddddd"], missing=0.2)
    calls = []

    def distance(a, b):
        calls.append(frozenset([a, b]))
        return abs(len(a) - len(b)) ** 1.5

    alpha = co.krippendorff_alpha(wide(rows), distance)
    alpha.confidence_interval()
    alpha.bootstrap(50, rng=0)
    assert len(calls) == len(set(calls))
    assert_exact("krippendorff_alpha", wide(rows), rows, distance)


def test_ordinal_alpha_standard_error_is_near_the_jackknife():
    scores = as_floats(simulate_rows(5, 300, 3, [0, 0, 0, 1, 2, 3, 3], missing=0.1))
    item, _, label = vectorised.long_columns(scores)
    without = [vectorised.alpha(item[item != i], label[item != i], "ordinal") for i in range(300)]
    jackknife = np.sqrt(299 * np.var(without))
    alpha = co.krippendorff_alpha(wide(scores), "ordinal")
    assert alpha.standard_error == pytest.approx(jackknife, rel=0.03)


@pytest.mark.parametrize("name", [*MULTI_RATER, *TWO_RATER])
def test_weight_matrix_of_agreement_or_disagreement(name):
    categories = ["x", "b", "k"]
    agreement = [[1, 0.25, 0], [0.25, 1, 0.875], [0, 0.875, 1]]
    rows = simulate_rows(6, 30, 2 if name in TWO_RATER else 4, categories, missing=0.15)
    ratings = wide(rows, categories=categories)
    assert_exact(name, ratings, rows, agreement, categories)
    expected = getattr(exact, name)(rows, agreement, categories).value
    for unit in (1, 8):
        estimate = getattr(co, name)(ratings, weights=unit * (1 - np.array(agreement)))
        assert_close(estimate.value, expected, f"disagreement weights up to {unit}")


@pytest.mark.parametrize("weights", WEIGHT_FAMILIES)
def test_ordered_text_is_scored_by_position(weights):
    categories = ["none", "low", "mid", "high", "all"]
    rows = simulate_rows(7, 30, 2, ["none", "low", "high", "all"], missing=0.1)
    for name in ("cohen_kappa", "gwet_ac"):
        assert_exact(name, wide(rows, categories=categories), rows, weights, categories)


@pytest.mark.parametrize("n_categories", [2, 3, 4, 5, 8, 9, 16, 17, 33])
@pytest.mark.parametrize("n_raters", [2, 3, 5, 7, 8, 15, 16, 33, 60])
def test_raters_by_categories_on_every_backend(n_raters, n_categories, on_every_backend):
    """The first item is unanimous, which fills any counter packed too tightly."""
    rows = simulate_rows(n_raters, 70, n_raters, range(n_categories), missing=0.2)
    rows[0] = [n_categories - 1] * n_raters
    by_item = as_floats(rows)
    item, rater, label = vectorised.long_columns(by_item)
    expected = vectorised.alpha(item, label, "ordinal")
    kappas = vectorised.kappa_family(item, rater, label)

    def check():
        for array in (by_item, np.asfortranarray(by_item)):
            ratings = wide(array)
            assert_close(co.krippendorff_alpha(ratings, "ordinal").value, expected)
            for name in ("fleiss_kappa", "conger_kappa"):
                assert_close(getattr(co, name)(ratings).value, kappas[name], name)

    on_every_backend(check)


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "int32", "int16", "uint8"])
def test_lengths_around_the_vector_widths(dtype, on_every_backend):
    pairs = np.array(simulate_rows(8, 258, 2, [0, 1, 2, 5]), dtype=dtype)
    lengths = [n + step for n in (8, 16, 32, 64, 128, 256) for step in (-1, 0, 1)]
    expected = [float(exact.cohen_kappa(pairs[:n].tolist()).value) for n in lengths] * 2
    a, b = pairs.T.copy()

    def compute():
        from_sequences = [co.cohen_kappa(a[:n], b[:n]).value for n in lengths]
        return from_sequences + [co.cohen_kappa(wide(pairs[:n])).value for n in lengths]

    for backend, values in on_every_backend(compute).items():
        np.testing.assert_allclose(values, expected, atol=1e-12, err_msg=str(backend))


@pytest.mark.parametrize("seed", range(6))
def test_order_of_rows_raters_and_items_is_irrelevant(seed):
    rows = simulate_rows(seed, 30, 5, [1, 2, 3, 7], missing=0.3)
    rng = np.random.default_rng(seed)
    shuffled = as_floats(rows)[rng.permutation(30)][:, rng.permutation(5)]
    long = co.Ratings.from_long(as_columns(as_rows(shuffled), seed=seed))
    for ratings in (wide(shuffled), co.Ratings.from_wide(shuffled.T, rows="raters"), long):
        assert_exact("krippendorff_alpha", ratings, rows, "ordinal")
        assert_exact("conger_kappa", ratings, rows, "linear")
        assert_exact("gwet_ac", ratings, rows)


@pytest.mark.parametrize("seed", range(5))
def test_counts_anonymous_rows_and_tallies_equal_raw_ratings(seed):
    rows, scale = random_rows(seed)
    counts = [[row.count(label) for label in scale] for row in rows]
    for ratings in (
        co.Ratings.from_counts(counts, categories=scale),
        co.Ratings.from_long(as_columns(rows), rater=None, categories=scale),
        wide(rows, categories=scale).tally(),
    ):
        for name, weights in itertools.product(POOLED, (None, "linear")):
            assert_exact(name, ratings, rows, weights, scale)
        for level in NUMERIC_LEVELS:
            assert_exact("krippendorff_alpha", ratings, rows, level, scale)


@pytest.mark.parametrize("seed", range(5))
def test_table_equals_raw_pairs(seed):
    scale = SCALES[seed]
    rows = simulate_rows(seed, 30, 2, scale)
    table = [[rows.count([a, b]) for b in scale] for a in scale]
    ratings = co.Ratings.from_table(table, categories=scale)
    for name, weights in itertools.product((*MULTI_RATER, *TWO_RATER), (None, "quadratic")):
        assert_exact(name, ratings, rows, weights, scale, from_table=True)
    for level in NUMERIC_LEVELS:
        assert_exact("krippendorff_alpha", ratings, rows, level, scale, from_table=True)


@pytest.mark.parametrize("name", [*MULTI_RATER, *TWO_RATER, "krippendorff_alpha"])
def test_every_tiny_design(name):
    """All two-item designs of two raters and two labels, most of them degenerate."""
    for cells in itertools.product([None, 0, 1], repeat=4):
        rows = [list(cells[:2]), list(cells[2:])]
        if all(exact.given(column) for column in zip(*rows, strict=True)):
            assert_exact(name, wide(rows, categories=[0, 1]), rows, None, [0, 1])


@pytest.mark.parametrize("family", ["linear", "quadratic", "ordinal", "radical"])
def test_named_weights_equal_their_matrix_on_many_categories(family):
    categories = [k * k for k in range(40)]
    ratings = wide(simulate_rows(9, 200, 3, categories, missing=0.2), categories=categories)
    weights = agreement_weights(family, categories)
    matrix = [[float(weights[a, b]) for b in categories] for a in categories]
    for name in MULTI_RATER:
        named, spelt = (getattr(co, name)(ratings, weights=w) for w in (family, matrix))
        assert_close(named.value, spelt.value, name)
        assert_close(named.standard_error, spelt.standard_error, name)


@pytest.mark.parametrize("seed", range(5))
def test_coincidence_matrix(seed):
    rows, _ = random_rows(seed)
    matrix, categories = co.coincidence_matrix(wide(rows))
    assert list(categories) == exact.categories_of(rows)
    cells = exact.coincidences(rows)
    expected = [[float(cells[a, b]) for b in categories] for a in categories]
    np.testing.assert_allclose(matrix, expected, atol=1e-12)


def test_contingency_table_counts_complete_pairs_with_the_first_rater_down():
    table = co.contingency_table(["a", "a", "b", None, "b", "a"], ["b", "b", "b", "a", "c", None])
    assert list(table.categories) == ["a", "b", "c"]
    np.testing.assert_array_equal(table.matrix, [[0, 2, 0], [0, 1, 1], [0, 0, 0]])


@pytest.mark.parametrize("far", [10**6, 999_999_999, -(10**12)])
def test_a_distant_label_that_is_not_in_play_costs_no_precision(far):
    """It is declared but unused, given to a lone item, or on an item that was dropped."""
    rows = simulate_rows(12, 30, 2, [0.1, 0.3, 0.7], missing=0.1)
    categories = sorted([0.1, 0.3, 0.7, far])
    lone = [*rows, [far, None]]
    for ratings, used in [
        (wide(rows, categories=categories), rows),
        (wide(lone), lone),
        (wide([*rows, [far, far]]).drop(items=[30]), rows),
    ]:
        assert_exact("krippendorff_alpha", ratings, used, "interval", categories)
        for name, weights in itertools.product(TWO_RATER, ("linear", "quadratic")):
            assert_exact(name, ratings, used, weights, categories)
