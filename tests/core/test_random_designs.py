"""Designs, types, layouts and backends drawn at random together, to catch their interactions."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import coincide as co
from coincide import _core
from reference import vectorised
from reference.compare import assert_close
from reference.containers import LAYOUTS
from reference.samples import simulate_codes

N_DESIGNS = 120


def pick(rng, options):
    return list(options)[rng.integers(len(options))]


def random_labels(rng):
    """Items x raters, on a scale that may be offset, spaced out or fractional."""
    n_raters = pick(rng, [2, 2, 3, 4, 5, 6, 9, 12, 17, 31, 64, 300])
    n_items = 12 + int(np.exp(rng.uniform(0, np.log(150_000 / n_raters))))
    n_categories = pick(rng, [2, 3, 5, 7, 11, 16, 40, 127, 253, 254, 255, 256, 1000, 40_000])
    missing, skill = pick(rng, [0, 0, 0.01, 0.3]), pick(rng, [0.3, 0.99])
    codes = simulate_codes(rng, n_items, n_raters, n_categories, missing=missing, skill=skill)
    codes[:2, :2] = [[0, 1], [1, 1]]
    if rng.random() < 0.3:  # The range of labels then grows as the data is read.
        codes = codes[np.argsort(np.nan_to_num(codes[:, 0]))[:: pick(rng, [1, -1])]]
    return codes * pick(rng, [1, 1, 1, -1, 10, 0.5]) + pick(rng, [0, 0, 1, -3, 200, -128, 2**31])


def in_random_type(rng, labels):
    """The labels in a type that holds them exactly, masked if it has no NaN."""
    absent = np.isnan(labels)
    filled = np.where(absent, np.nanmax(labels), labels)
    with np.errstate(all="ignore"):
        types = [t for t in "bhiqBHIQefd" if np.array_equal(filled.astype(t), filled)]
    dtype, arrange = np.dtype(pick(rng, types)), pick(rng, LAYOUTS.values())
    if dtype.kind == "f":
        return arrange(labels.astype(dtype))
    array = arrange(filled.astype(dtype))
    return np.ma.array(array, mask=pick(rng, LAYOUTS.values())(absent)) if absent.any() else array


def random_ids(rng, ids):
    style = pick(rng, ["dense", "offset", "strided", "sparse", "text", "category"])
    if style == "text":
        return "x" * int(rng.integers(40)) + pl.Series(ids).cast(pl.String)
    if style == "category":
        return pd.Categorical(ids)
    factor = {"strided": int(rng.integers(2, 50)), "sparse": 2**40 + 1}.get(style, 1)
    return ids * factor + (style != "dense") * int(rng.integers(-(10**6), 10**6))


def random_ratings(rng, labels):
    layout = pick(rng, ["items", "raters", "long", "long"])
    if layout != "long":
        array = in_random_type(rng, labels if layout == "items" else labels.T)
        return co.Ratings.from_wide(array, rows=layout)
    cells = np.arange(labels.size)
    cells = np.concatenate([cells, rng.choice(cells, pick(rng, [0, 0, 1, labels.size // 3]))])
    by_rater = np.argsort(cells % labels.shape[1], kind="stable")
    cells = pick(rng, [cells, np.sort(cells), cells[by_rater], rng.permutation(cells)])
    item, rater = (random_ids(rng, ids) for ids in np.divmod(cells, labels.shape[1]))
    label = in_random_type(rng, labels.ravel()[cells])
    return co.Ratings.from_long({"item": item, "rater": rater, "label": label})


@pytest.mark.parametrize("seed", range(N_DESIGNS))
def test_random_design(seed, use_backend):
    rng = np.random.default_rng(seed)
    use_backend(pick(rng, _core.platform.instruction_sets()), pick(rng, [1, 2, 3]))
    labels = random_labels(rng)
    ratings = random_ratings(rng, labels)
    item, rater, label = vectorised.long_columns(labels)
    assert (ratings.n_items, ratings.n_labels) == (len(np.unique(item)), len(label))
    np.testing.assert_array_equal(ratings.categories, np.unique(label))
    for level in ("nominal", "ordinal", "interval"):
        expected = vectorised.alpha(item, label, level)
        assert_close(co.krippendorff_alpha(ratings, level).value, expected, level)
    for name, expected in vectorised.kappa_family(item, rater, label).items():
        assert_close(getattr(co, name)(ratings).value, expected, name)
