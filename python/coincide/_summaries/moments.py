"""The bounded form of a tally: moments of the features in cpp/summaries/score_moments.hpp."""

import math
from collections.abc import Sequence
from enum import IntEnum
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.values import to_list
from coincide._data.contents import Contents
from coincide._data.scale import Categories
from coincide._errors import InputError, listing

Floats = NDArray[np.float64]

_MOST_VALUES = 1000
_MOST_ENTRIES = 16_384


class F(IntEnum):
    """The features."""

    UNIT = 0
    PAIRED_UNIT = 1
    ITEM = 2
    SIZE = 3
    SQUARED_SIZE = 4
    SUM = 5
    BETWEEN = 6
    WITHIN = 7
    VARIANCE = 8
    SINGLE = 9
    SINGLE_SUM = 10
    SINGLE_SQUARE = 11


_POWERS = np.array([0, 0, 0, 0, 0, 1, 2, 2, 2, 0, 1, 2])  # of the score, in each feature
_TRIPLES = tuple(np.array(list(combinations_with_replacement(range(len(F)), 3))).T)


class Moments(NamedTuple):
    """Sums of f[i] f[j] f[k] over items or clusters, for scores taken as (x - origin) / unit."""

    products: Floats
    origin: float
    low: float
    high: float
    clustered: bool

    @property
    def unit(self) -> float:
        return _unit(self.low, self.high)

    @property
    def sums(self) -> Floats:
        """Each feature's total, on the scale of the scores."""
        return np.asarray(self.products[F.UNIT, F.UNIT] * self.unit**_POWERS)

    def totals(self) -> tuple[int, int]:
        """The numbers of items and labels."""
        sums = self.sums
        return round(sums[F.ITEM] + sums[F.SINGLE]), round(sums[F.SIZE] + sums[F.SINGLE])

    def power_sums(self, slopes: Floats) -> tuple[float, float, float]:
        """The sums of y, y^2 and y^3 over the units, where y = slopes . f on the scores' scale."""
        slopes = slopes * self.unit**_POWERS
        once = self.products @ slopes
        twice = once @ slopes
        return float(once[F.UNIT, F.UNIT]), float(twice[F.UNIT]), float(twice @ slopes)

    def tail_sums(self) -> list[tuple[float, float, float]]:
        """The power sums of the spread, disagreement and size, as in cpp/inference/tails.hpp."""
        sums = self.sums
        mean, slopes = sums[F.SUM] / max(sums[F.SIZE], 1), np.zeros((3, len(F)))
        slopes[0, [F.WITHIN, F.BETWEEN, F.SUM, F.SIZE]] = 1, 1, -2 * mean, mean * mean
        slopes[1, [F.WITHIN, F.VARIANCE]] = 1
        slopes[:2] /= self.unit**2
        slopes[2, F.SIZE] = 1
        return list(map(self.power_sums, slopes))

    def _rebased(self, origin: float, unit: float) -> Floats:
        """With d added to each of m deviations, S gains m d, and S^2 / m gains 2 d S + m d^2."""
        d, shift = (self.origin - origin) / unit, np.eye(len(F))
        for m, s, square in (F.SIZE, F.SUM, F.BETWEEN), (F.SINGLE, F.SINGLE_SUM, F.SINGLE_SQUARE):
            shift[s, m], shift[square, s], shift[square, m] = d, 2 * d, d * d
        change, products = shift * (self.unit / unit) ** _POWERS, self.products
        for _ in range(products.ndim):
            products = np.tensordot(products, change, (0, 1))
        return products


def _unit(low: float, high: float) -> float:
    """A power of two near the scores' span, so that their sixth powers stay in range."""
    return math.ldexp(1, math.frexp(high - low)[1])


def to_packed(products: Floats) -> Floats:
    """The distinct products, in the core's order."""
    return np.asarray(products[_TRIPLES])


def from_packed(packed: Floats) -> Floats:
    products = np.empty((len(F),) * 3)
    for axes in permutations(_TRIPLES):
        products[axes] = packed
    return products


def is_continuous(contents: Contents) -> bool:
    """Whether profiles would grow with the items. Once true, it stays true as items are added."""
    scale = contents.categories
    return (
        scale.size > _MOST_VALUES
        and scale.fractional
        and not scale.declared
        and _core.summaries.n_entries(contents.data) > _MOST_ENTRIES
    )


def moments_of(contents: Contents) -> Moments:
    data, scale = contents.data, contents.categories
    if not scale.numeric or data.mirror:
        raise InputError(
            f"a condensed tally holds scores, and the labels {listing(to_list(scale.values))} are "
            "not scores; convert them to numbers, or pass those that are not as missing="
        )
    scores = scale.scores("a condensed tally")
    low, high = float(scores.min()), float(scores.max())
    # Deviations from the median stay small, so a large offset does not cancel the variance away.
    below = np.cumsum(data.labels_per_category())
    origin = float(scores[np.searchsorted(below, below[-1] // 2, side="right")])
    packed = _core.summaries.feature_products(data, (scores - origin) / _unit(low, high))
    return Moments(from_packed(packed), origin, low, high, data.has_clusters)


def add_moments(parts: Sequence[Moments]) -> Moments:
    low, high = min(part.low for part in parts), max(part.high for part in parts)
    Categories(np.array([low, high])).scores("a condensed tally")  # refuses too wide a span
    origin = _mean(parts) if low < high else low
    products = np.sum([part._rebased(origin, _unit(low, high)) for part in parts], axis=0)
    return Moments(products, origin, low, high, parts[0].clustered)


def _mean(parts: Sequence[Moments]) -> float:
    """Of the scores that can be paired, if there are any."""
    sums, first = np.array([part.sums for part in parts]), parts[0].origin
    size, total = (F.SIZE, F.SUM) if sums[:, F.SIZE].any() else (F.SINGLE, F.SINGLE_SUM)
    offsets = np.array([part.origin - first for part in parts])
    return first + float((sums[:, total] + sums[:, size] * offsets).sum() / sums[:, size].sum())
