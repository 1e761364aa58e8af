"""Threads and instruction set."""

import operator
import os
import sys
from typing import Any, Literal, overload

import numpy as np

from coincide import _core
from coincide._errors import InputError, check_choice

_MAX_THREADS = 1024


def set_num_threads(n: int | None) -> None:
    """Set how many threads the core may use. No result depends on it.

    Parameters
    ----------
    n : int or None
        From 1 to 1,024. None restores the default: the CPUs this process may run on, capped by
        ``OMP_NUM_THREADS``.
    """
    count = _default_num_threads() if n is None else operator.index(n)
    if not 1 <= count <= _MAX_THREADS:
        raise InputError(f"the number of threads must be from 1 to {_MAX_THREADS:,}, not {n}")
    _core.platform.set_num_threads(count)


def get_num_threads() -> int:
    """Return how many threads the core may use."""
    return _core.platform.num_threads()


def _default_num_threads() -> int:
    cpus = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cpus, _MAX_THREADS, (asked.isdecimal() and int(asked)) or cpus)


@overload
def show_config(mode: Literal["stdout"] = "stdout") -> None: ...
@overload
def show_config(mode: Literal["dicts"]) -> dict[str, Any]: ...
def show_config(mode: str = "stdout") -> dict[str, Any] | None:
    """Print the version, compiler, instruction set and threads, or with ``"dicts"`` return them."""
    check_choice("mode", mode, ("stdout", "dicts"))
    config = {
        "version": _core.__version__,
        "python": sys.version.split()[0],
        "numpy": np.__version__,
        "compiler": _core.platform.compiler,
        "instruction_set": _core.platform.instruction_set(),
        "instruction_sets": _core.platform.instruction_sets(),
        "threads": _core.platform.num_threads(),
    }
    if mode == "dicts":
        return config
    for name, value in config.items():
        print(f"{name}: {', '.join(value) if isinstance(value, list) else value}")
    return None


def apply_environment() -> None:
    set_num_threads(None)
    if name := os.environ.get("COINCIDE_INSTRUCTION_SET"):
        _core.platform.use_instruction_set(name)
