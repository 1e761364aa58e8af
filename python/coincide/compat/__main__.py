"""Run a script or a module, unchanged, with the peers patched."""

import runpy
import sys
from pathlib import Path

from coincide.compat import patch

USAGE = "usage: python -m coincide.compat (script.py | -m module) [argument ...]"


def main(arguments: list[str]) -> int:
    match arguments:
        case ["-h" | "--help", *_]:
            print(f"{USAGE}\n\n{__doc__}")
        case ["-m", module, *_]:
            sys.argv = arguments[1:]
            patch()
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_] if Path(script).exists():
            sys.argv = arguments
            if not sys.flags.safe_path:  # as `python script.py` does
                sys.path[0] = str(Path(script).resolve().parent)
            patch()
            runpy.run_path(script, run_name="__main__")
        case _:
            problem = f"there is no file {arguments[0]!r}" if arguments else "name a script"
            print(f"{USAGE}\nerror: {problem}", file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
