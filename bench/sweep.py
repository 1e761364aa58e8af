"""Nanoseconds a label for each container and function, at several sizes, on awkward shapes.

python bench/sweep.py                                     # everything
python bench/sweep.py long/polars gwet --sizes 1e5 1e6    # rows whose group/name holds a word
python bench/sweep.py pairs --shapes labels --peers       # the fastest peer beside each cell
python bench/sweep.py long --sizes 1e6 1e7 --memory       # peak bytes a label instead
"""

import argparse
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import warnings
from itertools import product
from pathlib import Path
from typing import NamedTuple

import coincide as co
from harness import best_time, describe_machine, format_number, markdown_table, peak_memory
from sweep_cases import GROUPS
from sweep_shapes import SHAPES, Data

CLIFF = 5
SCALING = 1.3
"""Ten times the data may take thirteen times as long, once past the cache."""
PAST_CACHE = 1_000_000
LONG_ENOUGH = 3
"""Seconds, from which one run is trusted. The first may pay for an import or for cold memory."""
PEER_MODULES = ("evalica", "pingouin", "sklearn.metrics", "statsmodels.stats.inter_rater")
FREE_AT_ONCE = {
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0",
    "MIMALLOC_PURGE_DELAY": "0",
}
"""Otherwise polars and Arrow give pages back during our call, which hides as many of ours."""
LEGEND = f"""\
Nanoseconds or peak bytes a label (a cell, for wide data), building `Ratings` included.
Blank: does not apply.
`!` over {CLIFF}x the median of its row; `^` over {CLIFF}x the median of its column;
`+` over {SCALING}x its cost at the size before, from {PAST_CACHE:,} labels up;
`(n)` the fastest peer on a ready array or polars frame. If that beats us, `+n` is what it takes to
get there from our container, and `<` says that it still does.
`~` too slow to run, so the size before is shown, as it is for a peer that is too slow."""


class Result(NamedTuple):
    nanoseconds: float
    n_labels: int
    peer: float | None = None
    measured: bool = True
    bytes: float | None = None
    unpacking: float = 0

    @property
    def cost(self):
        return self.nanoseconds if self.bytes is None else self.bytes


def seconds_of(work):
    seconds = best_time(work, budget=0, min_runs=1).seconds
    if seconds < LONG_ENOUGH:
        seconds = min(seconds, best_time(work, budget=0.02, min_runs=1 + (seconds < 1)).seconds)
    return seconds


def fastest_peer(cell, known):
    """Nanoseconds a label. `known` keeps each peer's seconds on this data."""
    keys = {(work.func, *work.keywords.items()): work for work in cell.peers}
    known |= {key: seconds_of(work) for key, work in keys.items() if key not in known}
    return min((known[key] * 1e9 / cell.n_labels for key in keys), default=None)


def measure(prepare, data, previous, growth, known_peers, options):
    """A Result, or the text to show. `previous` is the same for `growth` times less data."""

    def too_slow(cost):
        seconds = cost * previous.n_labels * growth / 1e9
        return data.size > PAST_CACHE and seconds > options.patience

    if type(previous) is not Result:
        previous = Result(0, 0)
    if too_slow(previous.nanoseconds):
        return previous._replace(n_labels=previous.n_labels * growth, measured=False)
    if not (cell := prepare(data)):
        return ""
    try:
        if options.memory:
            seconds, peak = best_time(lambda: peak_memory(cell.ours), budget=0, min_runs=1)
            return Result(seconds * 1e9 / cell.n_labels, cell.n_labels, bytes=peak / cell.n_labels)
        ours = seconds_of(cell.ours) * 1e9 / cell.n_labels
    except co.InputError:
        return "refused"
    except subprocess.CalledProcessError as failure:
        if failure.returncode == 2:
            return "refused"
        raise
    peer = previous.peer
    if options.peers and not too_slow(peer or 0):
        peer = fastest_peer(cell, known_peers) or peer
    behind = peer and peer < ours and cell.unpack
    unpacking = seconds_of(cell.unpack) * 1e9 / cell.n_labels if behind else 0
    return Result(ours, cell.n_labels, peer, unpacking=unpacking)


def measure_size(size, rows, shapes, before, growth, options):
    """`{(group, name, shape): result}`. `before` holds the same for the size before."""
    results = {}
    for shape in shapes:
        print(f"{size:,} labels, {shape}".ljust(40), end="\r", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            data = Data(SHAPES[shape], size, Path(folder))
            known_peers = {}
            for group, name in rows:
                key = group, name, shape
                results[key] = measure(
                    GROUPS[group][name], data, before.get(key), growth, known_peers, options
                )
    return results


def describe(key, results, before):
    """One cell of a table, with its marks."""
    result = results[key]
    if isinstance(result, str):
        return result
    timed = {other: r.cost for other, r in results.items() if type(r) is Result}
    row = statistics.median(timed[other] for other in timed if other[:2] == key[:2])
    column = statistics.median(timed[other] for other in timed if other[::2] == key[::2])
    previous = before.get(key)
    marks = {
        "~": not result.measured,
        "!": result.cost > CLIFF * row,
        "^": result.cost > CLIFF * column,
        "+": type(previous) is Result and result.cost > SCALING * previous.cost,
        "<": result.peer is not None and result.peer + result.unpacking < result.nanoseconds,
    }
    parts = "+".join(format_number(part) for part in (result.peer, result.unpacking) if part)
    peer = f" ({parts})" if parts else ""
    return format_number(result.cost) + "".join(filter(marks.get, marks)) + peer


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", default=[""], help=f"groups: {', '.join(GROUPS)}")
    parser.add_argument("--shapes", nargs="+", default=[""], help="words of the shapes' names")
    parser.add_argument("--sizes", nargs="+", type=float, default=[1e2, 1e5, 1e6, 1e7])
    parser.add_argument("--peers", action="store_true", help="time other libraries too (slow)")
    parser.add_argument("--memory", action="store_true", help="not for commands; Linux only")
    parser.add_argument(
        "--patience",
        type=float,
        default=10,
        help="skip cells likely to take more seconds than this",
    )
    options = parser.parse_args()
    if options.memory and "MIMALLOC_PURGE_DELAY" not in os.environ:
        os.execve(sys.executable, sys.orig_argv, os.environ | FREE_AT_ONCE)
    rows = [
        (group, name)
        for group in GROUPS
        for name in GROUPS[group]
        if any(word in f"{group}/{name}" for word in options.words)
    ]
    shapes = [shape for shape in SHAPES if any(word in shape for word in options.shapes)]
    if not rows or not shapes:
        parser.error("no row or no shape has such a name")

    for module in ("scipy.special", *(PEER_MODULES if options.peers else ())):
        importlib.import_module(module)
    warnings.simplefilter("ignore")  # The smallest samples leave some coefficients undefined.
    print(f"{describe_machine()}\n\n{LEGEND}")
    before, size_before = {}, 1
    for size in sorted(map(int, options.sizes)):
        results = measure_size(size, rows, shapes, before, size // size_before, options)
        comparable = before if size_before >= PAST_CACHE else {}
        table = {row: ["/".join(row)] for row in rows}
        for row, shape in product(rows, shapes):
            table[row].append(describe((*row, shape), results, comparable))
        print(" " * 40, end="\r", file=sys.stderr)
        print("\n" + markdown_table([f"{size:,} labels", *shapes], table.values()), flush=True)
        before, size_before = results, size


if __name__ == "__main__":
    main()
