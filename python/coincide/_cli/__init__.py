"""The `coincide` command."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from coincide._cli.output import say

BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports it


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status: 0, 1 for a failed gate, or 2 for bad input."""
    if arguments is None:  # the process is the command's own
        # The report has no large matrix products, and idle BLAS threads spin on the cores it needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        atexit.register(gc.freeze)  # spares the collections at shutdown
    try:
        with _heeding_ctrl_c() as check:
            from coincide._cli import commands  # here, so that Ctrl-C during imports is quiet too

            status = commands.run(sys.argv[1:] if arguments is None else arguments, check)
            return BAD_INPUT if status is None else status
    except SystemExit as stop:  # argparse's, after its help or its complaint
        return int(stop.code or 0)
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    except MemoryError:
        say("error: out of memory. Parquet files can be reported on within --memory-limit.")
    except (ValueError, OSError) as error:
        say(f"error: {error}")
    except Exception:
        # Python's own status for this would be 1, which a pipeline would take for a failed gate.
        sys.excepthook(*sys.exc_info())
        say("error: this is a fault in coincide; please report it with the lines above.")
    return BAD_INPUT


@contextmanager
def _heeding_ctrl_c() -> Iterator[Callable[[], None]]:
    """DuckDB may swallow the interrupt or turn it into an error. The function raises it again."""
    pressed = threading.Event()

    def check() -> None:
        if pressed.is_set():
            raise KeyboardInterrupt

    def handle(*_: object) -> None:
        pressed.set()
        check()

    is_ours = threading.current_thread() is threading.main_thread()
    if is_ours := is_ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, handle)
    try:
        yield check
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        check()
