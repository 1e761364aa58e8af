"""Timing, memory and Markdown tables, shared by the benchmark scripts."""

import ctypes
import gc
import math
import os
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple


class Timing(NamedTuple):
    seconds: float
    result: Any


def best_time(work: Callable[[], Any], *, budget: float = 0.3, min_runs: int = 3) -> Timing:
    """The fastest of several calls of `work`, and what it returned.

    It is called at least `min_runs` times, and again until `budget` seconds are spent.
    """
    best, runs = math.inf, 0
    deadline = time.perf_counter() + budget
    gc.disable()
    try:
        while runs < min_runs or time.perf_counter() < deadline:
            result = None  # Freed here, so that the next call is not charged for it.
            start = time.perf_counter()
            result = work()
            best = min(best, time.perf_counter() - start)
            runs += 1
    finally:
        gc.enable()
    return Timing(best, result)


def peak_memory(work: Callable[[], Any]) -> int:
    """The most bytes that `work` has resident beyond what was there before. Linux only."""
    import numpy as np

    import coincide as co

    def resident_peak() -> int:
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    # Freed pages would be reused uncounted, so the core's are taken and malloc's returned.
    ballast = co.Ratings.from_wide(np.zeros((2, 1 << 25), np.uint8), rows="raters")
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident_peak()
    work()
    peak = resident_peak()
    del ballast
    return peak - before


def format_seconds(seconds: float) -> str:
    """Three significant digits in a unit that suits them."""
    if seconds >= 0.9995:
        return f"{seconds:.3g} s"
    if seconds >= 0.9995e-3:
        return f"{seconds * 1e3:.3g} ms"
    return f"{seconds * 1e6:.3g} us"


def format_number(value: float) -> str:
    """Two or three significant digits, never an exponent."""
    return f"{value:,.{0 if abs(value) >= 99.5 else 1 if abs(value) >= 0.995 else 2}f}"


def markdown_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table whose columns line up in a terminal too."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def describe_machine() -> str:
    """One line to print above a table of timings."""
    import coincide as co

    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"{co.get_num_threads()} threads, {co.show_config(mode='dicts')['instruction_set']}, "
        f"Python {platform.python_version()}, coincide {co.__version__}"
    )
