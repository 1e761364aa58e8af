"""What the default interval costs, beside alpha's value on the same data.

python bench/intervals.py
"""

import numpy as np

import coincide as co
from harness import best_time, describe_machine, format_seconds, markdown_table
from workloads import long_columns, wide_labels, wide_scores

POOLED = [co.percent_agreement, co.fleiss_kappa, co.brennan_prediger, co.gwet_ac]


def rows_for(title, read, jobs, level="nominal"):
    """Each job is a coefficient and an `over`. Times run from the user's container."""
    base = best_time(lambda: co.krippendorff_alpha(read(), level).value, budget=0.1).seconds
    for coefficient, over in jobs:
        options = {"level": level} if coefficient is co.krippendorff_alpha else {}

        def work(coefficient=coefficient, over=over, options=options):
            return coefficient(read(), **options).confidence_interval(over=over)

        seconds, interval = best_time(work, budget=0.1)
        times = format_seconds(base), format_seconds(seconds), f"{seconds / base:.1f}x"
        yield title, coefficient.__name__, over, interval.method, *times


def wide(array):
    return lambda: co.Ratings.from_wide(array, rows="items")


def all_rows():
    alpha = [(co.krippendorff_alpha, "items")]
    pooled = alpha + [(coefficient, "items") for coefficient in POOLED]
    yield from rows_for("2M x 5, 20% gaps", wide(wide_labels(2_000_000, 5, missing=0.2)), pooled)
    crowd = long_columns(wide_labels(2_000_000, 5), pool=20_000)
    jobs = [
        (f, over) for f in (co.krippendorff_alpha, co.conger_kappa) for over in ("items", "both")
    ]
    yield from rows_for("10M long rows, 20k raters", lambda: co.Ratings.from_long(crowd), jobs)
    yield from rows_for("1M distinct scores", wide(wide_scores(333_334, 3)), alpha, "interval")
    yield from rows_for("100k classes", wide(wide_labels(300_000, 3, 100_000)), alpha)
    agreeing = np.repeat(np.arange(100_000)[:, None], 3, axis=1)
    yield from rows_for("100k classes, no disagreement", wide(agreeing), alpha)
    yield from rows_for("30 x 2", wide(wide_labels(30, 2, 2)), alpha)
    yield from rows_for("100 x 5", wide(wide_labels(100, 5)), alpha)


if __name__ == "__main__":
    print(describe_machine())
    header = ["data", "coefficient", "over", "method", "alpha alone", "with interval", "ratio"]
    print(markdown_table(header, all_rows()))
