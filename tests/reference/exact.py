"""The coefficients and their linearised variances, term by term in rational arithmetic.

The kappa family follows Gwet (2014) and alpha follows Krippendorff (2011). Function names match
the library's. An undefined coefficient raises ZeroDivisionError.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import permutations
from typing import NamedTuple

from .distances import agreement_weights, level_distance


class Exact(NamedTuple):
    value: Fraction
    observed: Fraction
    expected: Fraction
    influences: list
    """Each item's term in the linearised coefficient, centred on zero."""
    from_table: bool = False

    @property
    def standard_error(self):
        """Gwet divides the squares by n (n - 1) for raw ratings and by n n for a table."""
        n = len(self.influences)
        squares = math.fsum(float(term) ** 2 for term in self.influences)
        return math.sqrt(squares / (n * (n if self.from_table else n - 1)))


def given(row):
    return [label for label in row if label is not None]


def categories_of(rows):
    labels = {label for row in rows for label in given(row)}
    return sorted(labels, key=lambda label: sorted(label) if type(label) is frozenset else label)


def mean(values):
    values = list(values)
    return sum(values, Fraction(0)) / len(values)


def _pair_sum(labels, score):
    """The sum of `score(a, b)` over ordered pairs of different positions in `labels`."""
    counts = Counter(labels).items()
    return sum(m * (n - (a == b)) * score(a, b) for a, m in counts for b, n in counts)


def _chance_corrected(rows, weights, item_chances):
    """(observed - expected) / (1 - expected), where expected is the mean of `item_chances`."""
    agreements = [
        _pair_sum(labels, lambda a, b: weights[a, b]) / math.perm(len(labels), 2)
        if len(labels) > 1
        else None
        for labels in map(given, rows)
    ]
    observed, expected = mean(given(agreements)), mean(item_chances)
    value = (observed - expected) / (1 - expected)
    share_pairable = Fraction(len(given(agreements)), len(rows))
    influences = []
    for agreement, chance in zip(agreements, item_chances, strict=True):
        excess = 0 if agreement is None else (agreement - expected) / share_pairable
        influences.append((excess - 2 * (1 - value) * (chance - expected)) / (1 - expected) - value)
    return Exact(value, observed, expected, influences)


def _prepared(rows, weights, categories):
    """The items that have a label, and the weight of each pair of categories."""
    rows = [row for row in rows if given(row)]
    return rows, agreement_weights(weights, categories or categories_of(rows))


def _mean_shares(rows):
    """Each label's share of an item's labels, averaged over items."""
    shares = Counter()
    for labels in map(given, rows):
        for label, count in Counter(labels).items():
            shares[label] += Fraction(count, len(labels) * len(rows))
    return shares


def percent_agreement(rows, weights=None, categories=None):
    rows, weights = _prepared(rows, weights, categories)
    return _chance_corrected(rows, weights, [0] * len(rows))


def brennan_prediger(rows, weights=None, categories=None):
    rows, weights = _prepared(rows, weights, categories)
    return _chance_corrected(rows, weights, [mean(weights.values())] * len(rows))


def fleiss_kappa(rows, weights=None, categories=None):
    rows, weights = _prepared(rows, weights, categories)
    shares = _mean_shares(rows)
    chance = {a: sum(weights[a, b] * shares[b] for b in shares) for a in shares}
    return _chance_corrected(rows, weights, [mean(map(chance.get, given(row))) for row in rows])


def gwet_ac(rows, weights=None, categories=None):
    rows, weights = _prepared(rows, weights, categories)
    shares = _mean_shares(rows)
    scale = sum(weights.values()) / math.perm(math.isqrt(len(weights)), 2)
    chances = [scale * mean(1 - shares[label] for label in given(row)) for row in rows]
    return _chance_corrected(rows, weights, chances)


def conger_kappa(rows, weights=None, categories=None):
    """Chance agreement is the mean, over pairs of raters, of that between their own shares."""
    rows, weights = _prepared(rows, weights, categories)
    columns = [column for column in zip(*rows, strict=True) if given(column)]
    shares = [_mean_shares([given(column)]) for column in columns]
    everyone = sum(shares, Counter())
    chances = [0] * len(rows)
    for column, own in zip(columns, shares, strict=True):
        with_others = {
            a: sum(weights[a, b] * (everyone[b] - own[b]) for b in everyone) for a in own
        }
        usual = sum(own[a] * with_others[a] for a in own)
        sparsity = Fraction(len(rows), len(given(column)))
        for item, label in enumerate(column):
            deviation = 0 if label is None else sparsity * (with_others[label] - usual)
            chances[item] += (usual + deviation) / math.perm(len(columns), 2)
    return _chance_corrected(rows, weights, chances)


def _on_complete_pairs(coefficient, rows, weights, categories):
    pairs = [row for row in rows if len(given(row)) == 2]
    return coefficient(pairs, weights, categories or categories_of(rows))._replace(from_table=True)


def cohen_kappa(rows, weights=None, categories=None):
    return _on_complete_pairs(conger_kappa, rows, weights, categories)


def scott_pi(rows, weights=None, categories=None):
    return _on_complete_pairs(fleiss_kappa, rows, weights, categories)


def coincidences(rows):
    """`{(a, b): weight}`: each ordered pair within an item of m labels counts 1 / (m - 1)."""
    matrix = Counter()
    for labels in map(given, rows):
        for pair in permutations(labels, 2):
            matrix[pair] += Fraction(1, len(labels) - 1)
    return matrix


def krippendorff_alpha(rows, level="nominal", categories=None, **scale):
    """1 - observed / expected disagreement. The influences hold the distances fixed."""
    items = [labels for labels in map(given, rows) if len(labels) > 1]
    totals = Counter(label for labels in items for label in labels)
    distance = cache(level_distance(level, categories or categories_of(rows), totals, **scale))
    n_labels = totals.total()
    within = [_pair_sum(labels, distance) / (len(labels) - 1) for labels in items]
    to_all = {a: sum(distance(a, b) * totals[b] for b in totals) / n_labels for a in totals}
    observed = sum(within, Fraction(0)) / n_labels
    with_replacement = sum(totals[a] * to_all[a] for a in totals) / n_labels
    expected = with_replacement * n_labels / (n_labels - 1)

    # Gwet linearises alpha without its small-sample factor n / (n - 1).
    mean_size = Fraction(n_labels, len(items))
    influences = []
    for labels, disagreement in zip(items, within, strict=True):
        of_observed = disagreement - observed * len(labels)
        of_expected = 2 * sum(to_all[a] - with_replacement for a in labels)
        of_ratio = (of_observed - observed / with_replacement * of_expected) / with_replacement
        influences.append(-of_ratio / mean_size)
    return Exact(1 - observed / expected, observed, expected, influences)
