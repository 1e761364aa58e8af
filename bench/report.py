"""From a CSV file to the full report, beside DuckDB loading the same three columns.

    python bench/report.py [--rows N] [--folder DIR]

Each timing is a new process. With --folder the files are kept there, and used again.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import describe_machine, format_seconds, markdown_table

LOAD = """
import sys, time, duckdb
start = time.perf_counter()
connection = duckdb.connect()
connection.execute("SET enable_progress_bar = false")
connection.read_csv(sys.argv[1]).select("item, rater, label").create("labels")
print(time.perf_counter() - start)
"""
MAKE = """
import sys, workloads as w
rows = int(sys.argv[2])
columns = w.long_columns(w.wide_labels(rows // 5, 5), pool=max(rows // 500, 10))
w.text_frame(columns).write_csv(sys.argv[1])
"""


def run(*arguments):
    """A Python process's seconds, peak bytes and output."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, peak, output


def simulated(folder, rows):
    """Made in a process of its own, since a child's peak memory starts from its parent's."""
    path = folder.absolute() / f"labels_{rows}.csv"
    if not path.exists():
        command = [sys.executable, "-c", MAKE, path, str(rows)]
        subprocess.run(command, cwd=Path(__file__).parent, check=True)
    return path


def measure(folder, rows, repeats):
    path, page = simulated(folder, rows), folder / "report.html"
    loads, reports = [], []
    for _ in range(repeats):
        loads.append(run("-c", LOAD, path))
        reports.append(run("-m", "coincide", "report", path, "--json", "--html", page))
    seconds, _, output = min(reports)
    assert json.loads(output)["n_labels"] == rows
    process, statement = min(loads)[0], min(float(each[2]) for each in loads)
    return [
        f"{rows:,}",
        format_seconds(seconds),
        f"{format_seconds(process)} ({seconds / process:.2f}x)",
        f"{format_seconds(statement)} ({seconds / statement:.2f}x)",
        f"{max(each[1] for each in reports) / 1e6:,.0f} MB",
        f"{page.stat().st_size / 1e3:,.0f} kB",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        rows = [measure(folder, n, options.repeats) for n in (1000, options.rows)]
    header = ["rows", "report", "DuckDB's process", "its load alone", "peak memory", "page"]
    print(describe_machine(), markdown_table(header, rows), sep="\n\n")


if __name__ == "__main__":
    main()
