"""Simulated raters whose true agreement is known, for the coverage study."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, stats

SHARES = {
    "50/50": [0.5, 0.5],
    "80/20": [0.8, 0.2],
    "95/5": [0.95, 0.05],
    "5 even": [0.2] * 5,
    "5 skewed": [0.6, 0.2, 0.1, 0.06, 0.04],
}


class Copying(NamedTuple):
    """A rater copies the item's true label or else guesses, both by the same shares.

    With a chance of sqrt(agreement) to copy, alpha and kappa are `agreement` at any weights.
    """

    labels: str
    agreement: float

    def draw(self, rng, n_items, n_raters, *, truth=None, skill=None):
        """Items x raters. `skill`, if given, is each label's chance to be a copy."""
        truth = self.guess(rng, (n_items, 1)) if truth is None else truth
        skill = np.sqrt(self.agreement) if skill is None else skill
        shape = n_items, n_raters
        return np.where(rng.random(shape) < skill, truth, self.guess(rng, shape))

    def guess(self, rng, shape):
        return np.searchsorted(np.cumsum(SHARES[self.labels])[:-1], rng.random(shape)).astype(float)

    def pairs(self):
        """The joint distribution of two raters' labels."""
        shares = np.array(SHARES[self.labels])
        return self.agreement * np.diag(shares) + (1 - self.agreement) * np.outer(shares, shares)


class Erring(NamedTuple):
    """A rater gives the true label or else any label, so most uses of a rare one are mistakes."""

    labels: str
    skill: float

    def draw(self, rng, n_items, n_raters):
        truth = Copying(self.labels, 1).guess(rng, (n_items, 1))
        shape = n_items, n_raters
        guesses = rng.integers(len(SHARES[self.labels]), size=shape)
        return np.where(rng.random(shape) < self.skill, truth, guesses)

    def pairs(self):
        shares = np.array(SHARES[self.labels])
        given_truth = self.skill * np.eye(len(shares)) + (1 - self.skill) / len(shares)
        return given_truth.T @ np.diag(shares) @ given_truth


class Scoring(NamedTuple):
    """A normal true score plus normal noise, cut into a scale with these shares unless None."""

    labels: str | None
    correlation: float

    def cuts(self):
        return stats.norm.ppf(np.cumsum(SHARES[self.labels])[:-1])

    def draw(self, rng, n_items, n_raters):
        scores = np.sqrt(self.correlation) * rng.normal(size=(n_items, 1))
        scores = scores + np.sqrt(1 - self.correlation) * rng.normal(size=(n_items, n_raters))
        return scores if self.labels is None else np.searchsorted(self.cuts(), scores).astype(float)

    def pairs(self):
        truths = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)[:, None]
        below = (self.cuts() - np.sqrt(self.correlation) * truths) / np.sqrt(1 - self.correlation)
        given_truth = np.diff(stats.norm.cdf(below), prepend=0, append=1)
        return given_truth.T @ given_truth / len(truths)


class LongTailed(NamedTuple):
    """Continuous scores whose interval alpha is `correlation`.

    "lognormal" ones are exp(spread x a normal score). "lognormal truth" has normal noise on such a
    true score, and "lognormal parts" lognormal noise.
    """

    kind: str
    spread: float
    correlation: float

    labels = None

    def draw(self, rng, n_items, n_raters):
        variance, share = self.spread**2, self.correlation
        if self.kind == "lognormal":
            of_logarithms = Scoring(None, np.log1p(share * np.expm1(variance)) / variance)
            return np.exp(self.spread * of_logarithms.draw(rng, n_items, n_raters))
        truth, noise = rng.normal(size=(n_items, 1)), rng.normal(size=(n_items, n_raters))
        deviation = np.sqrt(np.expm1(variance) * np.exp(variance))
        if self.kind == "lognormal parts":
            noise = np.exp(self.spread * noise) / deviation
        return np.sqrt(share) * np.exp(self.spread * truth) / deviation + np.sqrt(1 - share) * noise


def true_value(name, option, model):
    """A coefficient in the population, from the joint distribution of two labels."""
    if model.labels is None:
        return model.correlation
    pairs = model.pairs()
    shares, q = pairs.sum(axis=0), len(pairs)
    scores = np.cumsum(shares) - shares / 2 if option == "ordinal" else np.arange(q)
    gaps = np.abs(scores[:, None] - scores)
    distances = gaps > 0 if option in (None, "nominal") else gaps if option == "linear" else gaps**2
    weights = 1 - distances / distances.max().astype(float)
    chance = {
        "percent_agreement": 0,
        "brennan_prediger": weights.mean(),
        "gwet_ac": weights.sum() / (q * (q - 1)) * (shares @ (1 - shares)),
    }.get(name, shares @ weights @ shares)
    return float(((pairs * weights).sum() - chance) / (1 - chance))


def with_agreement(kind, labels, agreement):
    """The model of this kind whose interval alpha is `agreement`."""
    if kind is Copying or labels is None:
        return kind(labels, agreement)

    def excess(parameter):
        return true_value("krippendorff_alpha", "interval", kind(labels, parameter)) - agreement

    return kind(labels, round(optimize.brentq(excess, 0.01, 0.99999), 6))


def expected_rare_events(model, n_items, per_item):
    """The fewer of the items expected to hold a disagreement and to be of a minority label."""
    if model.labels is None:
        return n_items
    sample = np.ptp(model.draw(np.random.default_rng(0), 20_000, per_item), axis=1)
    return n_items * min(np.mean(sample > 0), 1 - max(SHARES[model.labels]))


def with_gaps(rng, wide, share):
    return np.where(rng.random(wide.shape) < share, np.nan, wide)


def long_columns(wide, *, raters=None, clusters=None):
    """`raters` has a rater for each cell, and `clusters` a cluster for each item."""
    item, column = np.divmod(np.arange(wide.size), wide.shape[1])
    columns = {"item": item, "rater": column if raters is None else raters.ravel()}
    if clusters is not None:
        columns["cluster"] = clusters[item]
    return columns | {"label": wide.ravel()}


class Prompts(NamedTuple):
    """Clusters whose items share nothing, a difficulty, or a difficulty and a true label."""

    n_clusters: int
    size: int  # on average, if uneven
    sharing: str
    uneven: bool = False

    def draw(self, rng, model):
        """Each item's cluster, and the keywords for `model.draw`."""
        n = self.n_clusters
        sizes = rng.geometric(1 / self.size, n) if self.uneven else self.size
        clusters = np.repeat(np.arange(n), sizes)
        if self.sharing == "nothing":
            return clusters, {"truth": model.guess(rng, (len(clusters), 1))}
        mean = (np.sqrt(1 + 24 * model.agreement) - 1) / 4  # so that skill^2 averages `agreement`
        skill = rng.beta(2 * mean, 2 * (1 - mean), (n, 1))[clusters]
        owner = clusters if self.sharing == "label too" else np.arange(len(clusters))
        return clusters, {"truth": model.guess(rng, (owner[-1] + 1, 1))[owner], "skill": skill}


class Pool(NamedTuple):
    """Raters drawn from a pool, a few of whom label each item. The pool's alpha is 0.49."""

    skills: str
    n_raters: int
    per_item: int
    uneven: bool = False  # the busiest raters do many times the work of the idlest

    AGREEMENT = 0.49

    def assign(self, rng, n_items):
        """Different raters for each item."""
        if self.per_item == self.n_raters:
            return np.tile(np.arange(self.n_raters), (n_items, 1))
        load = rng.exponential(size=self.n_raters) + 0.1 if self.uneven else np.ones(self.n_raters)
        queue = np.repeat(np.arange(self.n_raters), np.ceil(20 * load).astype(int))
        chosen = np.empty((n_items, self.per_item), int)
        for place in range(self.per_item):
            todo = np.arange(n_items)
            while len(todo):
                chosen[todo, place] = queue[rng.integers(len(queue), size=len(todo))]
                todo = todo[(chosen[todo, :place] == chosen[todo, place, None]).any(axis=1)]
        return chosen

    def draw(self, rng, n_items, *, same_items=False):
        """Long columns. `same_items` keeps the true labels from one sample to the next."""
        raters, n = self.assign(rng, n_items), self.n_raters
        if self.skills == "offsets":  # scores, on which each rater is lenient or harsh
            truth = (
                stats.norm.ppf((np.arange(n_items) + 0.5) / n_items)
                if same_items
                else rng.normal(size=n_items)
            )
            errors = 0.4 * rng.normal(size=n)[raters] + np.sqrt(0.35) * rng.normal(
                size=raters.shape
            )
            return long_columns(0.7 * truth[:, None] + errors, raters=raters)
        skill = {
            "equal": np.full(n, 0.7),
            "unequal": rng.uniform(0.4, 1, n),
            "spammers": np.where(rng.random(n) < 0.2, 0.1, 0.85),
        }[self.skills]
        truth = np.arange(n_items)[:, None] % 5 if same_items else None
        model = Copying("5 even", self.AGREEMENT)
        wide = model.draw(rng, n_items, self.per_item, truth=truth, skill=skill[raters])
        return long_columns(wide, raters=raters)
