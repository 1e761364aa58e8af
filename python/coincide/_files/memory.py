"""Memory limits: reading one, finding the machine's, and sharing it out."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from coincide._errors import InputError

SMALLEST_LIMIT = 500_000_000
_INTERPRETER = 200_000_000  # with numpy, scipy and DuckDB loaded
_UNKNOWN_MACHINE = 8_000_000_000
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Budget(NamedTuple):
    """Bytes for each use."""

    limit: int
    database: int
    rows: int
    results: int

    @classmethod
    def of(cls, limit: int | None) -> "Budget":
        limit = max(machine_memory() // 2, SMALLEST_LIMIT) if limit is None else limit
        if limit < SMALLEST_LIMIT:
            raise InputError(
                f"A memory limit of {limit:,} bytes is too small; give 500MB or more, as in "
                "--memory-limit 2GB."
            )
        tenth = (limit - _INTERPRETER) // 10
        return cls(limit, database=5 * tenth, rows=4 * tenth, results=tenth)

    def exceeded(self, cause: str, remedy: str = "") -> InputError:
        size = f"{self.limit / 1e6:,.0f} MB"
        return InputError(f"{cause} for a memory limit of {size}. Raise --memory-limit{remedy}.")


def parse_size(text: str) -> int:
    """The bytes in a size such as "2GB", "1.5G" or "500 MiB"."""
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([kmgt])(i?)b?", text.strip().lower())
    if not match:
        raise InputError(f"{text!r} is not a size; write it with a unit, as in 2GB or 500MiB.")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** (1 + "kmgt".index(match[2])))


def machine_memory() -> int:
    """The memory of this machine, or of the container if that has less."""
    if sys.platform == "win32":
        return _UNKNOWN_MACHINE
    stated = (path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if path.exists())
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([physical, *(int(text) for text in stated if text.isdecimal())])
