"""Weight families (Gwet 2014) and alpha's difference functions (Krippendorff 2011).

Square roots and sines are rounded to a double once; the rest is exact.
"""

import math
from fractions import Fraction
from numbers import Real

WEIGHT_FAMILIES = ("linear", "quadratic", "ordinal", "radical", "ratio", "circular", "bipolar")


def nominal(a, b):
    return Fraction(a != b)


def interval(a, b):
    return (a - b) ** 2


def ratio(a, b):
    return Fraction(0) if a == b else ((a - b) / (a + b)) ** 2


def polar(low, high):
    def distance(a, b):
        return Fraction(0) if a == b else (a - b) ** 2 / ((a + b - 2 * low) * (2 * high - a - b))

    return distance


def circular(period):
    return lambda a, b: Fraction(math.sin(math.pi * ((a - b) % period / period)) ** 2)


def jaccard(a, b):
    return Fraction(0) if a == b else 1 - Fraction(len(a & b), len(a | b))


def masi(a, b):
    """Passonneau (2006): Jaccard's index, scaled by 2/3 for a subset and 1/3 for an overlap."""
    if a == b:
        return Fraction(0)
    monotonicity = Fraction(2, 3) if a <= b or b <= a else Fraction(1, 3)
    return 1 - monotonicity * (1 - jaccard(a, b))


def scores_of(categories):
    """Numbers carry their values; other labels are scored 1, 2, ... in order."""
    numeric = all(isinstance(label, Real) for label in categories)
    return {label: Fraction(label if numeric else k) for k, label in enumerate(categories, 1)}


def agreement_weights(family, categories):
    """`{(a, b): weight}`: 1 for equal labels and 0 for the two that are furthest apart."""
    if not isinstance(family, str | None):
        return {
            (a, b): Fraction(weight)
            for a, row in zip(categories, family, strict=True)
            for b, weight in zip(categories, row, strict=True)
        }
    score = scores_of(categories)
    if family == "ordinal":
        score = {label: Fraction(k) for k, label in enumerate(categories)}
    low, high = min(score.values()), max(score.values())
    distance = {
        None: nominal,
        "linear": lambda a, b: abs(a - b),
        "quadratic": interval,
        "ordinal": lambda a, b: abs(a - b) * (abs(a - b) + 1) / 2,
        "radical": lambda a, b: Fraction(math.sqrt(abs(a - b))),
        "ratio": ratio,
        "circular": circular(high - low + 1),
        "bipolar": polar(low, high),
    }[family]
    distances = {(a, b): distance(score[a], score[b]) for a in categories for b in categories}
    largest = max(distances.values()) or 1
    return {pair: 1 - value / largest for pair, value in distances.items()}


def level_distance(level, categories, totals, *, endpoints=None, period=None):
    """Alpha's squared difference of two labels. `totals` counts each label's pairable uses."""
    if callable(level):
        return lambda a, b: Fraction(level(a, b))
    if level in ("nominal", "masi", "jaccard"):
        return {"nominal": nominal, "masi": masi, "jaccard": jaccard}[level]
    if level == "ordinal":

        def ordinal(a, b):
            first, last = sorted((categories.index(a), categories.index(b)))
            between = sum(totals[label] for label in categories[first : last + 1])
            return (between - Fraction(totals[a] + totals[b], 2)) ** 2

        return ordinal
    score = scores_of(categories)
    low, high = map(Fraction, endpoints or (min(score.values()), max(score.values())))
    distance = {
        "interval": interval,
        "ratio": ratio,
        "polar": polar(low, high),
        "circular": circular(Fraction(period or high - low + 1)),
    }[level]
    return lambda a, b: distance(score[a], score[b])
