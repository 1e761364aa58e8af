"""Time and peak memory for Parquet too large to hold: through the command, and through Dask.

    python bench/large.py [--labels 200e6] [--text] [--folder DIR] [--only command|dask|none]

The labels are simulated, five an item, each of an item's in another file and in random order. They
are written once to the folder (1 GB for 200M), which is temporary unless one is named.
"""

import argparse
import json
import logging
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import coincide as co
from harness import describe_machine, format_seconds, markdown_table
from workloads import text_frame, wide_labels

PER_ITEM, POOL, MOST_ROWS_A_FILE = 5, 20_000, 4_000_000
LIMIT = 2_000_000_000
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def write_files(folder, n_labels, text):
    """Also writes alpha as computed from the wide blocks, which needs no shuffle."""
    import polars as pl

    n_blocks = math.ceil(n_labels / PER_ITEM / MOST_ROWS_A_FILE)
    n_items, tallies = n_labels // PER_ITEM // n_blocks, []
    folder.mkdir(parents=True, exist_ok=True)
    for block in range(n_blocks):
        rng, labels = np.random.default_rng([1, block]), wide_labels(n_items, PER_ITEM, seed=block)
        tallies.append(co.Ratings.from_wide(labels, rows="items").tally())
        for slot in range(PER_ITEM):
            order = rng.permutation(n_items)
            columns = {
                "item": block * n_items + order,
                "rater": rng.integers(POOL // PER_ITEM, size=n_items) * PER_ITEM + slot,
                "label": labels[order, slot],
            }
            frame = text_frame(columns) if text else pl.DataFrame(columns)
            frame.write_parquet(folder / f"{slot}-{block:04}.parquet", row_group_size=1_000_000)
    (folder / "_alpha").write_text(repr(co.krippendorff_alpha(sum(tallies)).value))


def through_command(folder):
    command = [sys.executable, "-m", "coincide", "report", folder, "--json"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, f"--memory-limit={LIMIT // 10**6}MB"], stdout=subprocess.PIPE
    ) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    alpha = json.loads(output)["coefficients"]["krippendorff_alpha"]["value"]
    return alpha, time.perf_counter() - start, usage.ru_maxrss * RSS_UNIT


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT


def through_dask(folder):
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    import coincide.dask

    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=LIMIT,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.ERROR,
    )
    with cluster, Client(cluster) as client:
        workers = set(client.run(os.getpid).values())
        start = time.perf_counter()
        alpha = co.krippendorff_alpha(coincide.dask.tally(dd.read_parquet(folder)))
        alpha.confidence_interval()
        seconds = time.perf_counter() - start
        assert set(client.run(os.getpid).values()) == workers, "a worker was restarted"
        return alpha.value, seconds, max(peak_memory(), *client.run(peak_memory).values())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--labels", type=float, default=200e6)
    parser.add_argument("--text", action="store_true", help="ids and labels as text")
    parser.add_argument("--folder", type=Path, help="where to keep the files for another run")
    parser.add_argument("--only", choices=["command", "dask", "none"])
    options = parser.parse_args()
    n_labels, rows, within_limit = int(options.labels), [], True
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)) / f"{n_labels}{'-text' * options.text}"
        if not (folder / "_alpha").exists():
            # In a process of its own: a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(write_files, folder, n_labels, options.text).result()
        expected = float((folder / "_alpha").read_text())
        for name, run in ("command", through_command), ("dask", through_dask):
            if options.only in (None, name):
                alpha, seconds, peak = run(folder)
                assert abs(alpha - expected) < 1e-12, f"{name}: {alpha} is not {expected}"
                within_limit &= peak < LIMIT
                rate = f"{n_labels / seconds / 1e6:.1f}M"
                rows.append([name, format_seconds(seconds), rate, f"{peak / 1e6:,.0f} MB"])
    print(describe_machine(), f"{n_labels:,} labels", sep="\n")
    print(markdown_table(["through", "time", "labels a second", "largest process"], rows))
    sys.exit(0 if within_limit else "a process used more than 2 GB")


if __name__ == "__main__":
    main()
