"""Peak memory above the input, and import time, each measured in a fresh process. Linux only.

python bench/memory.py            # every case
python bench/memory.py long       # the cases whose name holds a word
"""

import argparse
import multiprocessing
import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple

import speed
import workloads
from harness import describe_machine, format_number, format_seconds, markdown_table, peak_memory

IMPORT_TARGET = 0.030


class Case(NamedTuple):
    prepare: Callable[[int], Callable]
    """From a number of items to the job."""
    n_items: int
    labels_per_item: int
    target: int | None = None
    """Bytes a cell of wide data, or a row of long data."""


def speed_row(number, labels_per_item, target=None):
    row = speed.ROWS[number]
    return Case(lambda n_items: row.prepare(n_items).ours, row.n_items, labels_per_item, target)


def resampling(simulate, level, n_resamples):
    def prepare(n_items):
        data = simulate(n_items, 3)
        return lambda: speed.alpha_of_wide(data, level, "items").bootstrap(n_resamples, rng=0)

    return Case(prepare, 333_334, 3)


def many_classes(n_items, n_raters):
    return workloads.wide_labels(n_items, n_raters, 100_000)


CASES = {
    "wide: alpha, float64 with NaN": speed_row(1, 5, 3),
    "wide: Cohen, int64": speed_row(2, 2, 3),
    "wide: Fleiss, int64": speed_row(3, 5, 3),
    "wide: alpha with 9,999 resamples": speed_row(4, 5, 3),
    "long: alpha, integer ids": speed_row(6, 5, 32),
    "long: alpha, text ids and labels": speed_row(7, 5, 32),
    "scores: interval alpha, 200 resamples": resampling(workloads.wide_scores, "interval", 200),
    "scores: interval alpha, 2,000 resamples": resampling(workloads.wide_scores, "interval", 2000),
    "scores: ordinal alpha, 20 resamples": resampling(workloads.wide_scores, "ordinal", 20),
    "scores: ordinal alpha, 200 resamples": resampling(workloads.wide_scores, "ordinal", 200),
    "100,000 classes: alpha, 20 resamples": resampling(many_classes, "nominal", 20),
    "100,000 classes: alpha, 200 resamples": resampling(many_classes, "nominal", 200),
}


def peak_above_input(name, n_items):
    CASES[name].prepare(100)()  # Lazy imports are no part of the cost.
    return peak_memory(CASES[name].prepare(n_items))


def in_fresh_process(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def measure(name, scale):
    case = CASES[name]
    n_items = round(case.n_items * scale)
    peak, of_a_tenth = (in_fresh_process(peak_above_input, name, n_items // k) for k in (1, 10))
    n_labels = n_items * case.labels_per_item
    verdict = "" if not case.target else "met" if peak <= case.target * n_labels else "MISSED"
    growth = f"{format_number(peak / of_a_tenth)}x" if of_a_tenth > 1e6 else ""
    sizes = format_number(peak / 1e6), format_number(peak / n_labels)
    return [name, f"{n_labels:,}", *sizes, case.target or "", verdict, growth]


def import_seconds():
    script = (
        "import numpy; from time import perf_counter as now; "
        "start = now(); import coincide; print(now() - start)"
    )
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(7))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", default=[""], help='of case names, or "import"')
    parser.add_argument("--scale", type=float, default=1, help="multiply the number of items")
    options = parser.parse_args()

    print(describe_machine())
    names = [name for name in CASES if any(word in name for word in options.words)]
    if names:
        header = ["work", "labels", "peak MB", "bytes a label", "target", "", "against a tenth"]
        print("\n" + markdown_table(header, [measure(name, options.scale) for name in names]))
    if any(word in "import" for word in options.words):
        seconds = import_seconds()
        print(
            f"\n`import coincide` after numpy: {format_seconds(seconds)}, target "
            f"{format_seconds(IMPORT_TARGET)}, {'met' if seconds < IMPORT_TARGET else 'MISSED'}"
        )


if __name__ == "__main__":
    main()
