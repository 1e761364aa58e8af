"""The same statistics by other libraries, or by hand where none is fast."""

import numpy as np


def evalica_alpha(raters_by_items, level="nominal"):
    import evalica
    import pandas as pd

    return evalica.alpha(pd.DataFrame(raters_by_items, copy=False), level).alpha


def krippendorff_alpha(raters_by_items, level="nominal"):
    import krippendorff

    return krippendorff.alpha(raters_by_items, level_of_measurement=level)


def sklearn_cohen(a, b, weights=None):
    from sklearn.metrics import cohen_kappa_score

    return cohen_kappa_score(a, b, weights=weights)


def sklearn_table(a, b):
    from sklearn.metrics import confusion_matrix

    return confusion_matrix(a, b)


def statsmodels_fleiss(items_by_raters):
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    return fleiss_kappa(aggregate_raters(items_by_raters)[0])


def pingouin_icc(frame):
    """The forms 1,1; A,1; C,1; 1,k; A,k and C,k of a long pandas frame."""
    import pingouin

    return pingouin.intraclass_corr(frame, "item", "rater", "label")["ICC"].tolist()


def polars_alpha(frame):
    """Nominal alpha of a long polars frame. It ignores raters, so it checks for no duplicates."""
    import polars as pl

    count, size = pl.col("len").cast(pl.Float64), pl.col("size")
    cells = frame.lazy().group_by("item", "label").len().collect()
    items = cells.group_by("item").agg(size=count.sum(), squares=(count * count).sum())
    pairable = items.filter(size > 1)
    if len(pairable) < len(items):
        cells = cells.join(pairable, on="item", how="semi")
    within = pairable.select(((size * size - pl.col("squares")) / (size - 1)).sum()).item()
    totals = cells.group_by("label").agg(count.sum())["len"].to_numpy()
    n = totals.sum()
    return 1 - (n - 1) * within / (n * n - totals @ totals)


def numpy_bootstrap(scores, n_resamples):
    """Interval alpha of complete items x raters scores, and its bootstrap standard error."""
    n_items, n_raters = scores.shape
    n = scores.size
    totals, squares = scores.sum(axis=1), np.square(scores).sum(axis=1)
    per_item = np.column_stack([(n_raters * squares - totals**2) / (n_raters - 1), totals, squares])

    def alpha(within, total, square):
        return 1 - (n - 1) * within / (n * square - total**2)

    rng = np.random.default_rng(0)
    replicates = [
        alpha(*np.bincount(rng.integers(n_items, size=n_items), minlength=n_items) @ per_item)
        for _ in range(n_resamples)
    ]
    return alpha(*per_item.sum(axis=0)), np.std(replicates, ddof=1)
