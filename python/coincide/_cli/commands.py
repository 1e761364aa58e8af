"""What each command does."""

import shutil
import sys
from pathlib import Path
from typing import Any

from coincide._cli.output import check_targets, say, write_text
from coincide._cli.progress import progress
from coincide._errors import InputError
from coincide._files.sources import STANDARD_INPUT, expand_paths
from coincide._reporting.result import Report, make_report
from coincide._reporting.sections import verdict

_WIDEST = 120


def run(command: str, options: dict[str, Any]) -> int:
    paths = expand_paths(options.pop("files"))
    output, page = options.pop("output", None), options.pop("html", None)
    check_targets(output, page, paths)
    as_json = options.pop("json", False)
    with progress() as stage:
        report = _saved(paths) if command == "show" else make_report(paths, options, stage)
    if page is not None:
        write_text(report.to_html(), page)
    on_screen = output is None and sys.stdout is not None and sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, _WIDEST) if on_screen else 100
    write_text((report.to_json() if as_json else report.to_text(width)) + "\n", output)
    if report.passed is not False:
        return 0
    if as_json or output is not None:
        say(verdict(report._document))
    return 1


def _saved(paths: list[str]) -> Report:
    if len(paths) > 1:
        raise InputError(f"show takes one report, and {len(paths)} files match.")
    piped = paths[0] == STANDARD_INPUT
    return Report.from_json(sys.stdin.buffer.read() if piped else Path(paths[0]).read_bytes())
