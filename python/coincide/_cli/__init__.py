"""The `coincide` command."""

import sys
from collections.abc import Sequence

from coincide._cli import commands
from coincide._cli.arguments import parse
from coincide._cli.output import say

BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports it


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status: 0, 1 for a failed gate, or 2 for bad input."""
    try:
        command, options = parse(arguments)
        return commands.run(command, options)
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
