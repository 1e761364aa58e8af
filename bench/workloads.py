"""Simulated ratings: each item has a true label, which a rater gives with probability 0.7.

Otherwise the rater draws a label at random, uniformly unless the workload is skewed.
"""

import numpy as np

ACCURACY = 0.7
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # Odd, so multiplying by it keeps ids distinct.


def wide_labels(n_items, n_raters, n_categories=5, *, missing=0.0, skewed=False, seed=0):
    """Items x raters: int64, or float64 with NaN if any labels are to be missing.

    Skewed labels are 0 nineteen times in twenty.
    """
    rng = np.random.default_rng(seed)

    def draw(*shape):
        if skewed:
            return (rng.random(shape) < 0.05) * rng.integers(1, n_categories, size=shape)
        return rng.integers(n_categories, size=shape)

    shape = n_items, n_raters
    labels = np.where(rng.random(shape, np.float32) < ACCURACY, draw(n_items, 1), draw(*shape))
    return np.where(rng.random(shape, np.float32) < missing, np.nan, labels) if missing else labels


def wide_scores(n_items, n_raters, *, seed=0):
    """Items x raters of continuous scores: a true score plus noise."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_items, 1)) + 0.65 * rng.normal(size=(n_items, n_raters))


def long_columns(wide, *, pool=None, shuffled=True, seed=0):
    """Item, rater and label columns. With `pool`, each item's raters come from that many."""
    rng = np.random.default_rng(seed)
    n_items, per_item = wide.shape
    cells = np.flatnonzero(~np.isnan(wide))
    if shuffled:
        rng.shuffle(cells)
    item, rater = np.divmod(cells, per_item)
    if pool:
        first = rng.integers(pool, size=(n_items, 1))
        step = rng.integers(1, pool // per_item + 1, size=(n_items, 1))
        rater = ((first + step * np.arange(per_item)) % pool).ravel()[cells]
    return {"item": item, "rater": rater, "label": wide.ravel()[cells]}


def sparse_ids(ids):
    """The same ids spread over all of int64."""
    return (ids.astype(np.uint64) * _SCRAMBLE).view(np.int64)


def text_ids(ids, prefix):
    """A polars Series of `prefix` and the number."""
    import polars as pl

    return prefix + pl.Series(ids).cast(pl.String)


def uuid_ids(ids, *, seed=0):
    """A polars Series with a random UUID for each id."""
    import polars as pl

    digits = np.frombuffer(b"0123456789abcdef", np.uint8)
    texts = digits[np.random.default_rng(seed).integers(16, size=(ids.max() + 1, 36), dtype="u1")]
    texts[:, [8, 13, 18, 23]] = ord("-")
    # Through Arrow's flat layout, so that rows do not share their bytes as a gather leaves them.
    return pl.Series(pl.Series(texts.view("S36").ravel()).cast(pl.String).gather(ids).to_arrow())


def text_frame(columns):
    """A polars frame of long columns, with ids and labels as text."""
    import polars as pl

    return pl.DataFrame({name: text_ids(ids, f"{name}_") for name, ids in columns.items()})


def text_array(labels):
    """A numpy array of str."""
    return np.array([f"label_{k}" for k in range(labels.max() + 1)])[labels]


def text_list(labels):
    """A list in which every str is an object of its own, as a parser leaves them."""
    return text_array(labels).tolist()
