"""Time the judge and preference functions beside building Ratings from integer ids.

Each run gets new Ratings, so that none profits from the profiles that another left behind.

    python bench/judging.py [--labels 10000000] [--crowded] [--pairs]
"""

import argparse
import operator
import time
from functools import partial

import numpy as np

import coincide as co
from harness import best_time, describe_machine, format_seconds, markdown_table
from workloads import long_columns, wide_labels

N_RATERS, PER_ITEM, CROWD = 20_000, 5, 5_000


def make_labels(n_labels, crowded):
    """Two raters are judges, who between them label every item."""
    columns = long_columns(wide_labels(n_labels // PER_ITEM, PER_ITEM), pool=N_RATERS - 2)
    one_row = np.empty(n_labels // PER_ITEM, np.int64)
    one_row[columns["item"]] = np.arange(len(columns["item"]))
    columns["rater"][one_row] = N_RATERS - 1 - columns["item"][one_row] % 2
    if crowded:
        crowd = np.append(np.arange(CROWD - 1), N_RATERS - 1)
        extra = {"item": np.full(CROWD, len(one_row)), "rater": crowd, "label": crowd % 5}
        columns = {name: np.append(values, extra[name]) for name, values in columns.items()}
    return columns


def as_pairs(columns):
    """The same rows as preferences: four pairs a prompt, shown in a random order."""
    prompt, other = np.divmod(columns["item"], 4)
    other += 1
    first = other * np.random.default_rng(0).integers(2, size=len(other))
    sides = {"first": first, "second": other - first, "winner": other * (columns["label"] % 2)}
    return {"item": prompt, "rater": columns["rater"], **sides}


def first_call(build, function, runs=3):
    seconds = []
    for _ in range(runs):
        ratings = build()
        start = time.perf_counter()
        function(ratings)
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--labels", type=int, default=10_000_000)
    parser.add_argument("--crowded", action="store_true", help="add an item with 5,000 raters")
    parser.add_argument("--pairs", action="store_true", help="read the rows with from_pairs")
    options = parser.parse_args()

    columns = make_labels(options.labels, options.crowded)
    build = partial(co.Ratings.from_long, columns)
    times = {"from_long": best_time(build).seconds}
    functions = {
        "judge_agreement": partial(co.judge_agreement, judges=[N_RATERS - 1, N_RATERS - 2]),
        "noise_ceiling": co.noise_ceiling,
        "held_out_score": partial(co.held_out_score, metric=operator.eq),
    }
    if options.pairs:
        build = partial(co.Ratings.from_pairs, as_pairs(columns))
        times["from_pairs"] = best_time(build, min_runs=2).seconds
        functions["position_bias"] = co.position_bias
    for name, function in functions.items():
        times[name] = first_call(build, function, runs=2 if options.pairs else 3)
    rows = [(name, format_seconds(t), f"{t / times['from_long']:.2f}") for name, t in times.items()]
    print(describe_machine())
    print(markdown_table(["function", "time", "x from_long"], rows))


if __name__ == "__main__":
    main()
