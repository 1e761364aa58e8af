"""Each drop-in adapter beside its original, on 100 items and on a million labels.

    python bench/compat.py [--size small|large] [name ...]

A name selects the cases that start with it. The answers are asserted equal.
"""

import argparse
import importlib
import warnings

import numpy as np
import pandas as pd

from harness import best_time, describe_machine, format_number, format_seconds, markdown_table
from workloads import long_columns, text_list, wide_labels, wide_scores

MODULES = {
    "sklearn": "sklearn.metrics",
    "krippendorff": "krippendorff",
    "statsmodels": "statsmodels.stats.inter_rater",
    "nltk": "nltk.metrics.agreement",
    "crowdkit": "crowdkit.metrics.data",
    "pingouin": "pingouin",
}


def cohen(n, convert=np.asarray, weighted=False, **options):
    a, b = map(convert, wide_labels(n, 2).T.copy())
    if weighted:
        options["sample_weight"] = np.random.default_rng(0).random(n)
    return lambda library: library.cohen_kappa_score(a, b, **options)


def alpha(n, level, **options):
    data = wide_labels(n, 5, missing=0.2).T.copy()
    return lambda library: library.alpha(data, level_of_measurement=level, **options)


def fleiss(n):
    data = wide_labels(n, 5)
    return lambda library: library.fleiss_kappa(library.aggregate_raters(data)[0])


def fleiss_alone(n):
    counts = (wide_labels(n, 5)[:, :, None] == np.arange(5)).sum(1)
    return lambda library: library.fleiss_kappa(counts)


def cohen_from_table(n):
    data = wide_labels(n, 2)
    return lambda library: library.cohens_kappa(library.to_table(data)[0]).z_value


def annotation_task(n, method, convert=int):
    columns = long_columns(wide_labels(n, 5))
    rows = list(
        zip(
            *(map(convert, columns[name].tolist()) for name in ("rater", "item", "label")),
            strict=True,
        )
    )
    return lambda library: getattr(library.AnnotationTask(rows), method)()


def crowd_alpha(n):
    frame = pd.DataFrame(long_columns(wide_labels(n, 5), pool=max(n // 100, 5)))
    frame.columns = ["task", "worker", "label"]
    return lambda library: library.alpha_krippendorff(frame)


def icc(n, scores):
    frame = pd.DataFrame(long_columns(scores(n, 5)))
    return lambda library: library.intraclass_corr(frame, "item", "rater", "label")["ICC"]


# name, items in the large case, its target (None if it has none), the work on n items
CASES = [
    ("sklearn", 1_000_000, 80, cohen),
    ("sklearn, quadratic", 1_000_000, 80, lambda n: cohen(n, weights="quadratic")),
    ("sklearn, labels", 500_000, None, lambda n: cohen(n, labels=[3, 1, 0])),
    ("sklearn, sample_weight", 1_000_000, None, lambda n: cohen(n, weighted=True)),
    ("sklearn, lists of str", 500_000, None, lambda n: cohen(n, text_list)),
    ("krippendorff, nominal", 400_000, 80, lambda n: alpha(n, "nominal")),
    ("krippendorff, interval", 400_000, 80, lambda n: alpha(n, "interval")),
    (
        "krippendorff, value_domain",
        400_000,
        80,
        lambda n: alpha(n, "ordinal", value_domain=range(5)),
    ),
    ("statsmodels, aggregate_raters + fleiss_kappa", 200_000, 50, fleiss),
    ("statsmodels, fleiss_kappa alone", 200_000, None, fleiss_alone),
    ("statsmodels, to_table + cohens_kappa", 500_000, None, cohen_from_table),
    ("nltk, alpha", 200_000, 20, lambda n: annotation_task(n, "alpha")),
    ("nltk, alpha, text", 200_000, 20, lambda n: annotation_task(n, "alpha", "id{}".format)),
    ("nltk, pi", 200_000, 20, lambda n: annotation_task(n, "pi")),
    ("crowdkit", 200_000, 20, crowd_alpha),
    ("pingouin, 5-point scale", 200_000, 10, lambda n: icc(n, wide_labels)),
    ("pingouin, continuous", 200_000, 10, lambda n: icc(n, wide_scores)),
]


def compare(name, n_items, target, prepare):
    library, work = name.partition(",")[0], prepare(n_items)
    peer, adapter = map(importlib.import_module, (MODULES[library], f"coincide.compat.{library}"))
    slow = n_items > 100 and library in ("nltk", "crowdkit")
    theirs = best_time(lambda: work(peer), budget=0.1, min_runs=1 if slow else 2)
    ours = best_time(lambda: work(adapter), budget=0.1)
    np.testing.assert_allclose(ours.result, theirs.result, rtol=1e-9)
    ratio = theirs.seconds / ours.seconds
    verdict = "" if target is None else f"{target}x" + ("" if ratio >= target else " MISSED")
    times = map(format_seconds, (theirs.seconds, ours.seconds))
    return name, f"{n_items:,}", *times, f"{format_number(ratio)}x", verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--size", choices=["small", "large"])
    options = parser.parse_args()
    warnings.simplefilter("ignore", DeprecationWarning)
    cases = [case for case in CASES if case[0].startswith(tuple(options.names) or "")]
    small = [(name, 100, 1, prepare) for name, _, _, prepare in cases]
    chosen = {"small": small, "large": cases, None: small + cases}[options.size]
    header = "case", "items", "original", "coincide", "ratio", "target"
    print(describe_machine(), markdown_table(header, [compare(*c) for c in chosen]), sep="\n\n")


if __name__ == "__main__":
    main()
