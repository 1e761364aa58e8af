"""How often the ICC's 95% intervals cover the truth: `python bench/coverage_icc.py [samples]`.

Scores are item + rater's bias + noise. A panel keeps its raters from sample to sample, which is
what the default interval claims; a crowd is drawn anew with the items.
"""

import sys
import warnings
from functools import cache
from typing import NamedTuple

import numpy as np

import coincide as co
from harness import markdown_table

FORMS = ("1,1", "A,1", "C,1", "A,k")
SHAPES = ("normal", "skewed", "Likert")
BIAS = 0.3  # the standard deviation of the raters' biases


class Design(NamedTuple):
    n_items: int
    n_scores: int  # an item, before gaps
    item_share: float  # of the variance of item + noise
    gaps: float = 0.0
    crowd: int = 0  # raters; 0 for a panel who see every item

    def __str__(self):
        raters = f"{self.n_scores} of {self.crowd:,}" if self.crowd else self.n_scores
        return f"{self.n_items:,} x {raters}" + (f", {self.gaps:.0%} gaps" if self.gaps else "")


DESIGNS = (
    Design(20, 2, 0.8),
    Design(20, 5, 0.4),
    Design(30, 2, 0.95),
    Design(50, 4, 0.7, gaps=0.25),
    Design(200, 3, 0.2),
    Design(200, 10, 0.9, gaps=0.5),
    Design(1000, 3, 0.6, gaps=0.2),
    Design(300, 4, 0.6, crowd=60),
    Design(1000, 3, 0.6, crowd=1000),
)


def draw(rng, shape, size):
    """Mean 0 and variance 1. The skewed one is a gamma with skewness 1.4."""
    return (
        (rng.gamma(2, size=size) - 2) / np.sqrt(2) if shape == "skewed" else rng.normal(size=size)
    )


def draw_scores(rng, design, shape, biases):
    items = np.sqrt(design.item_share) * draw(rng, shape, (len(biases), 1))
    scores = items + biases + np.sqrt(1 - design.item_share) * draw(rng, shape, biases.shape)
    return np.clip(np.round(3.5 + scores), 1, 5) if shape == "Likert" else scores


def panel_biases(design, n_items):
    steps = np.linspace(-1, 1, design.n_scores)
    return np.tile(BIAS * steps / steps.std(ddof=1), (n_items, 1))


def simulate(rng, design, shape):
    size = design.n_items, design.n_scores
    if design.crowd:
        strides = rng.integers(1, design.crowd // design.n_scores + 1, size)
        raters = (rng.integers(design.crowd, size=(size[0], 1)) + strides.cumsum(1)) % design.crowd
        pool = rng.normal(size=design.crowd)
        biases = (BIAS * pool / pool.std(ddof=1))[raters]
    else:
        raters, biases = np.indices(size)[1], panel_biases(design, design.n_items)
    kept = rng.random(size) >= design.gaps
    labels = draw_scores(rng, design, shape, biases)[kept]
    return co.Ratings.from_long(
        {"item": np.indices(size)[0][kept], "rater": raters[kept], "label": labels}
    )


@cache
def truths(design, shape):
    """From the variances and covariances of a million complete items, without the library."""
    rng, k = np.random.default_rng(0), design.n_scores
    n = 1_000_000
    biases = BIAS * rng.normal(size=(n, k)) if design.crowd else panel_biases(design, n)
    scores = draw_scores(rng, design, shape, biases)
    covariance = np.cov(scores.T)
    item = (covariance.sum() - covariance.trace()) / (k * (k - 1))
    within = scores.var(axis=1, ddof=1).mean()
    residual = covariance.trace() / k - item
    if design.crowd:  # take out the variance of the score that a rater gives on average
        twins = draw_scores(rng, design, shape, biases)
        residual -= np.cov(scores.ravel(), twins.ravel())[0, 1]
    pooled = scores.var() - within  # a one-way analysis takes the biases for noise
    sizes = rng.binomial(k, 1 - design.gaps, n)
    return {
        "1,1": pooled / (pooled + within),
        "A,1": item / (item + within),
        "C,1": item / (item + residual),
        "A,k": item / (item + within * np.mean(1 / sizes[sizes > 0])),
    }


def coverage(design, shape, n_samples, forms=FORMS, methods=("auto", "f")):
    """By form and method, the share of the samples with a defined estimate that are covered."""
    rng, hits = np.random.default_rng(1), {(form, m): [] for form in forms for m in methods}
    with warnings.catch_warnings(action="ignore", category=co.UndefinedAgreementWarning):
        for _ in range(n_samples):
            ratings = simulate(rng, design, shape)
            for form, method in hits:
                if not np.isnan((estimate := co.icc(ratings, form)).value):
                    low, high, _ = estimate.confidence_interval(method=method)
                    hits[form, method].append(low <= truths(design, shape)[form] <= high)
    return {key: np.mean(covered) for key, covered in hits.items()}


def main(n_samples=1000):
    rows = []
    for design in DESIGNS:
        for shape in SHAPES:
            shares = coverage(design, shape, n_samples)
            cells = [shares[form, "auto"] for form in FORMS] + [shares["C,1", "f"]]
            truth = f"{truths(design, shape)['C,1']:.2f}"
            rows.append([design, shape, truth, *(f"{100 * share:.1f}" for share in cells)])
    print(markdown_table(["items x raters", "scores", "true C,1", *FORMS, "C,1 by F"], rows))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
