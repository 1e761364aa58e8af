"""Every threaded path gives the same bits on any number of threads.

ThreadSanitizer runs this file, so it imports no frame library.
"""

import numpy as np
import pytest

import coincide as co

N_ITEMS, EACH = 60_000, 5


def labels(n_categories):
    rng = np.random.default_rng(n_categories)
    truth = rng.integers(n_categories, size=(N_ITEMS, 1))
    guesses = rng.integers(n_categories, size=(N_ITEMS, EACH))
    return np.where(rng.random(guesses.shape) < 0.7, truth, guesses)


def crowd(grid, name=lambda ids: ids, pool=201, **roles):
    row = np.random.default_rng(1).permutation(grid.size)
    item = row // EACH
    columns = {"item": name(item), "rater": row * 7 % pool, "label": grid.ravel()[row]}
    columns |= {"time": row, "cluster": item // 3, "by": item % 4, "gold": grid[item, 0]}
    return co.Ratings.from_long(columns, **{role: role for role in roles})


def wide(grid):
    return co.Ratings.from_wide(grid, rows="items")


BUILDERS = {
    "bytes": lambda: wide(np.tile(labels(4), (5, 1))),
    "nested lists": lambda: wide(np.tile(labels(4), (3, 1)).tolist()),
    "many raters": lambda: wide(labels(3).reshape(-1, 40)).drop(raters=1),
    "dense rows": lambda: crowd(labels(4), pool=EACH),
    "many labels": lambda: wide(labels(1500)),
    "scores": lambda: wide(labels(5) + np.random.default_rng(2).random((N_ITEMS, EACH))),
    "integer ids": lambda: crowd(labels(20), time=True, gold=True),
    "sparse ids": lambda: crowd(labels(3), lambda ids: ids * 0x1234567891, cluster=True),
    "text ids": lambda: crowd(labels(3), lambda ids: [f"{i}-{i}-id" for i in ids], by=True),
}


def inference(ratings):
    alpha = co.krippendorff_alpha(ratings, "interval")
    ordinal = co.krippendorff_alpha(ratings, "ordinal")
    estimates = [alpha, ordinal, co.conger_kappa(ratings, "linear"), co.icc(ratings, "A,1")]
    yield [(e.value, e.standard_error, *e.confidence_interval()[:2]) for e in estimates]
    yield [e.bootstrap(6, rng=0).distribution for e in (alpha, ordinal)]
    if len(ratings.categories) <= EACH:
        yield co.light_kappa(ratings).value
    yield co.compare(alpha, ordinal, paired=True).low
    if ratings.n_raters > EACH:
        yield alpha.confidence_interval(over="both").low


def diagnostics(ratings):
    tables = [co.item_stats(ratings, "interval"), co.rater_stats(ratings, "interval")]
    if ratings.n_raters > EACH:
        tables += [co.pairwise_agreement(ratings), co.judge_agreement(ratings, judges=[0])]
    if "time" in ratings._contents.per_label:
        tables.append(co.drift(ratings, window=50_000))
    yield from (table["agreement"] for table in tables)
    if "by" in ratings._contents.per_item:
        yield co.by_group(ratings, co.fleiss_kappa)["low"]
        yield [co.gwet_ac(ratings).value, *co.category_stats(ratings)["alpha"]]
        yield from (tables[1]["alpha_without"], tables[1]["kappa"], tables[2]["kappa"])


@pytest.mark.parametrize("kind", BUILDERS)
def test_same_bits(kind, use_backend):
    results = []
    for n_threads in (1, 3):
        use_backend(co.show_config(mode="dicts")["instruction_set"], n_threads)
        ratings = BUILDERS[kind]()
        results.append([*inference(ratings), *diagnostics(ratings)])
    for serial, threaded in zip(*results, strict=True):
        assert np.isfinite(serial).all()
        np.testing.assert_array_equal(serial, threaded)


def test_same_bits_from_text_and_counts(use_backend):
    grid = np.tile(labels(4), (3, 1))
    words = np.array(["no", "maybe", "yes", "très bien"])[grid]
    counts = np.eye(4)[grid].sum(axis=1)
    values = set()
    for n_threads in (1, 3):
        use_backend(co.show_config(mode="dicts")["instruction_set"], n_threads)
        built = wide(grid), wide(words), wide(words.tolist()), co.Ratings.from_counts(counts)
        values.add(tuple(co.fleiss_kappa(ratings).value for ratings in built))
    (only,) = values
    assert only == pytest.approx([only[0]] * 4, abs=1e-12)
