"""Each diagnostic on 10M labels from 20,000 raters, beside the time to build the Ratings.

Usage: python bench/diagnostics.py [WORD ...] [--scale 0.1] [--categories 20] [--crowded]

Every run gets fresh Ratings, so nothing that an earlier call derived from them is reused.
"""

import argparse
import time

import numpy as np

import coincide as co
from harness import best_time, describe_machine, format_seconds, markdown_table
from workloads import long_columns, wide_labels

N_ITEMS, PER_ITEM, N_RATERS = 2_000_000, 5, 20_000
N_DAYS = 56

# Name: (the Ratings' optional columns, the call, the target in builds)
CASES = {
    "rater_stats": ({}, co.rater_stats, 3),
    "rater_stats, 10% gold": ({"gold": "gold"}, co.rater_stats, 3),
    "pairwise_agreement": ({}, co.pairwise_agreement, 10),
    "category_stats": ({}, co.category_stats, 3),
    "item_stats": ({}, co.item_stats, 3),
    "consensus": ({}, co.consensus, 3),
    "overlap_stats": ({}, co.overlap_stats, 3),
    "drift, co-raters": ({"time": "day"}, lambda r: co.drift(r, window=7), 3),
    "drift, 10% gold": ({"time": "day", "gold": "gold"}, lambda r: co.drift(r, window=7), 3),
    "drift, pool": ({"time": "day"}, lambda r: co.drift(r, window=7, per_rater=False), 3),
    "by_group, 20 groups": ({"by": "language"}, lambda r: co.by_group(r, "krippendorff_alpha"), 3),
    "by_group, 2,000 groups": ({"by": "batch"}, lambda r: co.by_group(r, "krippendorff_alpha"), 3),
    "drop, 100 raters": ({}, lambda r: r.drop(raters=np.arange(100)), 3),
}


def make_columns(n_items, n_categories, crowded):
    wide = wide_labels(n_items, PER_ITEM + 1, n_categories)
    columns = long_columns(wide[:, :PER_ITEM], pool=N_RATERS)
    if crowded:
        extra = {"item": np.full(5000, n_items), "rater": np.arange(5000), "label": wide[:5000, 0]}
        columns = {name: np.append(column, extra[name]) for name, column in columns.items()}
    item = columns["item"]
    gold = np.append(np.where(np.arange(n_items) % 10 == 0, wide[:, PER_ITEM], np.nan), np.nan)
    day = item * N_DAYS // (n_items + 1)
    return {**columns, "gold": gold[item], "day": day, "language": item % 20, "batch": item % 2000}


def time_on_fresh(build, call, runs=3):
    seconds = []
    for _ in range(runs):
        ratings = build()
        start = time.perf_counter()
        result = call(ratings)
        if isinstance(result, co.Table):
            for name in result:  # Some columns are made only when they are read.
                result[name]
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases whose name has one of these")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--categories", type=int, default=5)
    parser.add_argument("--crowded", action="store_true", help="add an item with 5,000 raters")
    arguments = parser.parse_args()
    columns = make_columns(int(N_ITEMS * arguments.scale), arguments.categories, arguments.crowded)
    baseline = best_time(lambda: co.Ratings.from_long(columns), budget=2).seconds

    rows = []
    for name, (roles, call, target) in CASES.items():
        if arguments.words and not any(word in name for word in arguments.words):
            continue
        seconds = time_on_fresh(lambda roles=roles: co.Ratings.from_long(columns, **roles), call)
        ratio = seconds / baseline
        verdict = "met" if ratio < target else "MISSED"
        rows.append([name, format_seconds(seconds), f"{ratio:.2f}x", f"{target}x", verdict])
    print(describe_machine())
    print(f"Building the Ratings from item, rater and label: {format_seconds(baseline)}\n")
    print(markdown_table(["diagnostic", "time", "builds", "target", ""], rows))


if __name__ == "__main__":
    main()
