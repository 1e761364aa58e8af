"""Chance within groups, by listing every pair of labels, in rational arithmetic.

`groups` is a list of grids. Function names match the library's.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

from . import exact
from .distances import agreement_weights, level_distance
from .exact import categories_of, given, mean


def _compared(groups):
    """The items with two labels, in the groups with two such items."""
    groups = [[row for row in rows if len(given(row)) > 1] for rows in groups]
    return [rows for rows in groups if len(rows) > 1]


def _everything(groups):
    return [row for rows in groups for row in rows]


def _disagreements(groups, distance, by_label=False, same_rater=True):
    """Do and De. An item counts once, or once for each of its labels."""
    observed = expected = 0
    for rows in groups:
        weight = [len(given(row)) if by_label else 1 for row in rows]
        votes = [
            (item, rater, label, Fraction(weight[item], len(given(row))))
            for item, row in enumerate(rows)
            for rater, label in enumerate(row)
            if label is not None
        ]
        pairs = [
            (m * n, distance(a, b))
            for (i, r, a, m), (j, s, b, n) in permutations(votes, 2)
            if i != j and (same_rater or r != s)
        ]
        expected += sum(weight) * sum(w * d for w, d in pairs) / sum(w for w, _ in pairs)
        for own, row in zip(weight, rows, strict=True):
            observed += own * mean(distance(a, b) for a, b in permutations(given(row), 2))
    return observed, expected


def _value(*arguments, **options):
    observed, expected = _disagreements(*arguments, **options)
    return 1 - observed / expected


def _weighted(groups, weights):
    table = agreement_weights(weights, categories_of(_everything(groups)))
    return lambda a, b: 1 - table[a, b]


def krippendorff_alpha(groups, level):
    compared = _compared(groups)
    totals = Counter(label for row in _everything(compared) for label in given(row))
    distance = level_distance(level, categories_of(_everything(groups)), totals)
    return _value(compared, distance, by_label=True)


def fleiss_kappa(groups, weights):
    return _value(_compared(groups), _weighted(groups, weights))


def conger_kappa(groups, weights):
    return _value(_compared(groups), _weighted(groups, weights), same_rater=False)


scott_pi, cohen_kappa = fleiss_kappa, conger_kappa


def light_kappa(groups, weights):
    distance, kappas = _weighted(groups, weights), []
    for a, b in combinations(range(len(groups[0][0])), 2):
        pairs = _compared([[(row[a], row[b]) for row in rows] for rows in groups])
        kappas.append(_value(pairs, distance, same_rater=False))
    return mean(kappas)


def _discounted(coefficient, groups, weights):
    compared, distance = _compared(groups), _weighted(groups, weights)
    rows = _everything(compared)
    pooled = coefficient(rows, weights, categories_of(_everything(groups))).value
    across, within = (_disagreements(each, distance)[1] for each in ([rows], compared))
    return 1 - (1 - pooled) * across / within


def gwet_ac(groups, weights):
    return _discounted(exact.gwet_ac, groups, weights)


def brennan_prediger(groups, weights):
    return _discounted(exact.brennan_prediger, groups, weights)
