"""A line on standard error that shows what a long run is doing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 0.5


@contextmanager
def progress(check_ctrl_c: Callable[[], None]) -> Iterator[Callable[[str], None]]:
    """Gives a function to call with each stage. Nothing is shown except on a terminal."""
    stages, done, start = ["Starting"], threading.Event(), time.monotonic()

    def begin(stage: str) -> None:
        check_ctrl_c()
        stages.append(stage)

    def show() -> None:
        width = 0
        while not done.wait(QUIET_SECONDS):
            line = f"{stages[-1]}... {time.monotonic() - start:.0f} s".ljust(width)
            width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if width:
            print(f"\r{' ' * width}\r", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    if sys.stderr is not None and sys.stderr.isatty():
        thread.start()
    try:
        yield begin
        check_ctrl_c()
    finally:
        done.set()
        if thread.is_alive():
            thread.join()
