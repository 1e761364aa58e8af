"""Seeded ratings: each item has a true label, which a rater gives or else guesses."""

import numpy as np


def simulate_codes(seed, n_items, n_raters, n_categories, *, missing=0.0, skill=0.6):
    """An items x raters float array of 0 .. n_categories - 1, with NaN for no label."""
    rng = np.random.default_rng(seed)
    shape = n_items, n_raters
    truth = rng.integers(n_categories, size=(n_items, 1))
    codes = np.where(rng.random(shape) < skill, truth, rng.integers(n_categories, size=shape))
    return np.where(rng.random(shape) < missing, np.nan, codes)


def simulate_rows(seed, n_items, n_raters, labels, **options):
    """The same as nested lists of `labels` and None."""
    codes = simulate_codes(seed, n_items, n_raters, len(labels), **options)
    return [[None if np.isnan(code) else labels[int(code)] for code in row] for row in codes]


def simulate_scores(seed, n_items, n_raters, *, missing=0.0):
    """An items x raters array of continuous scores, all distinct."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(n_items, 1)) + 0.7 * rng.normal(size=(n_items, n_raters))
    return np.where(rng.random(scores.shape) < missing, np.nan, scores)


def as_floats(rows):
    return np.array(rows, dtype=float)


def as_rows(floats):
    return [[None if np.isnan(label) else label for label in row] for row in floats.tolist()]


def as_columns(rows, *, seed=0, keep_missing=False):
    """Long columns as lists, in shuffled order."""
    cells = [
        (item, rater, label)
        for item, row in enumerate(rows)
        for rater, label in enumerate(row)
        if keep_missing or label is not None
    ]
    np.random.default_rng(seed).shuffle(cells)
    columns = map(list, zip(*cells, strict=True))
    return dict(zip(("item", "rater", "label"), columns, strict=True))
