"""The diagnostics by their definitions, one label at a time.

A job is `{item: {rater: label}}`. A comparison is a label and the list it is set against.
"""

import math
import random
from collections import Counter
from statistics import fmean

from reference.distances import level_distance

NAN = math.nan


def random_job(labels, *, n_items=40, n_raters=7, seed=0):
    """Items with one to five labels, which tend to agree."""
    rng = random.Random(seed)
    job = {}
    for item in range(n_items):
        truth = rng.choice(labels)
        raters = rng.sample(range(n_raters), rng.randint(1, min(5, n_raters)))
        job[f"i{item}"] = {
            f"r{rater}": truth if rng.random() < 0.5 else rng.choice(labels) for rater in raters
        }
    return job


def columns_of(job, **extra):
    """Long columns. Each extra one is given as a function of item and rater."""
    cells = [(item, rater) for item, labels in job.items() for rater in labels]
    makers = {"item": lambda i, r: i, "rater": lambda i, r: r, "label": lambda i, r: job[i][r]}
    return {name: [make(*cell) for cell in cells] for name, make in (makers | extra).items()}


def scaled_distance(job, level, more=()):
    """The level's distance, as a share of the largest on the scale."""
    labels = {label for item in job.values() for label in item.values()} | set(more)
    scale = list(labels) if level in ("nominal", "masi", "jaccard") else sorted(labels)
    pairable = Counter(x for item in job.values() if len(item) > 1 for x in item.values())
    distance = level_distance(level, scale, pairable)
    table = {(a, b): float(distance(a, b)) for a in scale for b in scale}
    largest = 1 if level in ("masi", "jaccard") else max(table.values())
    return lambda a, b: table[a, b] / largest


def with_co_raters(job, rater, keep=lambda item: True):
    return [
        (labels[rater], [label for other, label in labels.items() if other != rater])
        for item, labels in job.items()
        if rater in labels and len(labels) > 1 and keep(item)
    ]


def with_gold(job, rater, gold, keep=lambda item: True):
    return [(job[i][rater], [gold[i]]) for i in job if rater in job[i] and i in gold and keep(i)]


def agreement_and_kappa(comparisons, distance, mirror=None):
    """Chance sets every label against every comparison's list, with preferences both ways round."""
    if not comparisons:
        return NAN, NAN

    def apart(label, others):
        return fmean(distance(label, other) for other in others)

    own = [label for label, _ in comparisons]
    lists = [others for _, others in comparisons]
    if mirror:
        own += [mirror[label] for label in own]
        lists += [[mirror[label] for label in others] for others in lists]
    observed = fmean(apart(*comparison) for comparison in comparisons)
    expected = fmean(apart(label, others) for label in own for others in lists)
    return 1 - observed, 1 - observed / expected if expected else NAN


def excess_shares(comparisons):
    """For each label given, its share less its share in the lists."""
    return {
        x: fmean((label == x) - others.count(x) / len(others) for label, others in comparisons)
        for x, _ in comparisons
    }
