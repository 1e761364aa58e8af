"""Time the headline jobs beside other libraries, from the user's container to the number.

python bench/speed.py              # every row
python bench/speed.py 1 6 --ours   # two rows, without the other libraries
"""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import coincide as co
import peers
import workloads
from harness import best_time, describe_machine, format_number, format_seconds, markdown_table

ICC_FORMS = ("1,1", "A,1", "C,1", "1,k", "A,k", "C,k")


class Job(NamedTuple):
    """Two ways to the same answer, and how far apart the answers may be."""

    ours: Callable
    theirs: Callable
    tolerance: object = 1e-9


def alpha_of_wide(data, level=None, rows="raters"):
    return co.krippendorff_alpha(co.Ratings.from_wide(data, rows=rows), level)


def raters_by_items(n_items, n_categories=5):
    return workloads.wide_labels(n_items, 5, n_categories, missing=0.2).T.copy()


def wide_alpha(n_items, n_categories=5, peer=peers.evalica_alpha):
    data = raters_by_items(n_items, n_categories)
    return Job(lambda: alpha_of_wide(data).value, lambda: peer(data))


def cohen(n_pairs, container=np.ascontiguousarray):
    a, b = map(container, workloads.wide_labels(n_pairs, 2).T)
    return Job(lambda: co.cohen_kappa(a, b).value, lambda: peers.sklearn_cohen(a, b))


def fleiss(n_items):
    data = workloads.wide_labels(n_items, 5)
    return Job(
        lambda: co.fleiss_kappa(co.Ratings.from_wide(data, rows="items")).value,
        lambda: peers.statsmodels_fleiss(data),
    )


def bca_interval(n_items):
    data = raters_by_items(n_items)

    def ours():
        alpha = alpha_of_wide(data)
        interval = alpha.bootstrap(9999, method="bca", rng=0)
        assert interval.low < alpha.value < interval.high
        return alpha.value

    return Job(ours, lambda: peers.evalica_alpha(data))


def continuous_bootstrap(n_items):
    scores = workloads.wide_scores(n_items, 3)

    def ours():
        alpha = alpha_of_wide(scores, "interval", rows="items")
        return alpha.value, alpha.bootstrap(1000, rng=0).standard_error

    # Two standard errors from 1,000 resamples each differ by 3% on average.
    tolerance = np.array([1e-9, 0.13 * ours()[1]])
    return Job(ours, lambda: peers.numpy_bootstrap(scores, 1000), tolerance)


def long_alpha(n_items, text=False):
    import polars as pl

    columns = workloads.long_columns(workloads.wide_labels(n_items, 5), pool=20_000)
    frame = workloads.text_frame(columns) if text else pl.DataFrame(columns)
    return Job(
        lambda: co.krippendorff_alpha(co.Ratings.from_long(frame)).value,
        lambda: peers.polars_alpha(frame),
    )


def six_iccs(n_items):
    import pandas as pd

    frame = pd.DataFrame(workloads.long_columns(workloads.wide_labels(n_items, 5), shuffled=False))

    def ours():
        ratings = co.Ratings.from_long(frame)
        return [co.icc(ratings, form).value for form in ICC_FORMS]

    return Job(ours, lambda: peers.pingouin_icc(frame))


class Row(NamedTuple):
    work: str
    peer: str
    target: int
    moonshot: int
    n_items: int
    prepare: Callable[[int], Job]


# fmt: off
ROWS = dict(enumerate([
    Row("alpha, 5 x 2M float64, 20% NaN", "evalica", 60, 120, 2_000_000, wide_alpha),
    Row("Cohen, 5M int64 pairs", "scikit-learn", 100, 170, 5_000_000, cohen),
    Row("Fleiss, 2M x 5 int64", "statsmodels", 250, 500, 2_000_000, fleiss),
    Row("row 1 with a 9,999-resample BCa interval", "evalica, no interval", 3, 8, 2_000_000,
        bca_interval),
    Row("1,000 resamples, 200k x 3 scores", "numpy by hand", 15, 40, 200_000, continuous_bootstrap),
    Row("alpha, 10M shuffled rows, 20k raters", "polars by hand", 8, 20, 2_000_000, long_alpha),
    Row("row 6 with text ids and labels", "polars by hand", 3, 6, 2_000_000,
        lambda n: long_alpha(n, text=True)),
    Row("Cohen, 500k pairs in lists of str", "scikit-learn", 40, 100, 500_000,
        lambda n: cohen(n, workloads.text_list)),
    Row("alpha, 5 x 100", "krippendorff", 2, 5, 100,
        lambda n: wide_alpha(n, peer=peers.krippendorff_alpha)),
    Row("alpha, 5 x 20k, 100 labels", "evalica", 15, 50, 20_000, lambda n: wide_alpha(n, 100)),
    Row("six ICC forms, 20k x 5, long pandas", "pingouin", 15, 40, 20_000, six_iccs),
], start=1))
# fmt: on


def measure(row, scale, only_ours):
    """The cells of one row of the table, after its name."""
    job = row.prepare(max(100, round(row.n_items * scale)))
    ours = best_time(job.ours)
    if only_ours:
        return [format_seconds(ours.seconds)]
    theirs = best_time(job.theirs)
    if not np.all(np.abs(np.subtract(ours.result, theirs.result)) <= job.tolerance):
        raise AssertionError(f"{row.work}: we give {ours.result}, {row.peer} {theirs.result}")
    ratio = theirs.seconds / ours.seconds
    reached = "moonshot" if ratio >= row.moonshot else "target" if ratio >= row.target else "MISSED"
    times = format_seconds(ours.seconds), row.peer, format_seconds(theirs.seconds)
    return [*times, f"{format_number(ratio)}x", f"{row.target}x", f"{row.moonshot}x", reached]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", type=int, help=f"1 to {len(ROWS)}; default: all")
    parser.add_argument("--ours", action="store_true", help="time coincide alone")
    parser.add_argument("--scale", type=float, default=1, help="multiply the number of items")
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"there is no row {min(unknown)}")

    header = ["#", "work", "coincide"]
    if not options.ours:
        header += ["beside", "it takes", "ratio", "target", "moonshot", "reached"]
    rows = [
        [number, ROWS[number].work, *measure(ROWS[number], options.scale, options.ours)]
        for number in options.rows or ROWS
    ]
    print(describe_machine() + ("" if options.scale == 1 else f"; sizes x {options.scale}"))
    print("\n" + markdown_table(header, rows))


if __name__ == "__main__":
    main()
