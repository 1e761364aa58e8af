"""Unweighted coefficients and alpha in numpy, on long columns with no gaps or repeats.

Everything is sparse, so millions of rows with as many distinct labels are fine.
"""

import numpy as np
from scipy import sparse


def _codes(column):
    return np.unique(column, return_inverse=True)[1]


def _counts(group, label):
    """A sparse matrix of groups x labels."""
    return sparse.csr_array((np.ones(len(label)), (_codes(group), _codes(label))))


def long_columns(wide):
    """(item, rater, label) of an items x raters array in which NaN is missing."""
    item, rater = np.nonzero(~np.isnan(wide))
    return item, rater, wide[item, rater]


def alpha(item, label, level="nominal"):
    """Alpha at the nominal, ordinal or interval level."""
    item = _codes(item)
    pairable = np.bincount(item)[item] > 1
    item, label = _codes(item[pairable]), np.asarray(label)[pairable]
    sizes, n = np.bincount(item).astype(float), float(len(item))
    if level == "nominal":
        counts = _counts(item, label)
        within = sizes**2 - counts.power(2).sum(axis=1)
        overall = n**2 - np.sum(counts.sum(axis=0) ** 2)
    else:
        if level == "ordinal":
            _, codes, totals = np.unique(label, return_inverse=True, return_counts=True)
            label = (np.cumsum(totals) - totals / 2)[codes]
        score = label - np.mean(label, dtype=float)
        within = sizes * np.bincount(item, (score - (np.bincount(item, score) / sizes)[item]) ** 2)
        overall = n * np.sum((score - score.mean()) ** 2)
    return 1 - (n - 1) * np.sum(within / (sizes - 1)) / overall


def kappa_family(item, rater, label):
    """The unweighted multi-rater coefficients, keyed by the library's function names."""
    counts, by_rater = _counts(item, label), _counts(rater, label)
    sizes, n_categories = counts.sum(axis=1), counts.shape[1]
    agreeing = counts.power(2).sum(axis=1) - sizes
    observed = np.mean(agreeing[sizes > 1] / (sizes * (sizes - 1))[sizes > 1])
    shares = (1 / sizes) @ counts / len(sizes)
    own = sparse.diags_array(1 / by_rater.sum(axis=1)) @ by_rater
    n_pairs = own.shape[0] * (own.shape[0] - 1)
    chances = {
        "percent_agreement": 0,
        "brennan_prediger": 1 / n_categories,
        "fleiss_kappa": shares @ shares,
        "gwet_ac": shares @ (1 - shares) / (n_categories - 1),
        "conger_kappa": (np.sum(own.sum(axis=0) ** 2) - own.power(2).sum()) / n_pairs,
    }
    return {name: (observed - chance) / (1 - chance) for name, chance in chances.items()}


def alpha_by_distance(item, label, distance):
    """Alpha for `distance(a, b)` on arrays. This one is quadratic in the distinct labels."""
    item = _codes(item)
    pairable = np.bincount(item)[item] > 1
    counts, values = _counts(item[pairable], label[pairable]), np.unique(label[pairable])
    with np.errstate(invalid="ignore"):
        distances = distance(values[:, None], values)
    np.fill_diagonal(distances, 0)
    totals = counts.sum(axis=0)
    coincidences = counts.T @ sparse.diags_array(1 / (counts.sum(axis=1) - 1)) @ counts
    return 1 - (totals.sum() - 1) * (coincidences * distances).sum() / (totals @ distances @ totals)
