"""What each command does."""

import shutil
import sys
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from coincide._cli.arguments import parse
from coincide._cli.asking import ask
from coincide._cli.output import check_targets, say, write_text
from coincide._cli.progress import progress
from coincide._cli.tables import format_of, write_table
from coincide._diagnostics import consensus, item_stats
from coincide._errors import Doubt, InputError, about
from coincide._files.formats.sources import STANDARD_INPUT, expand_paths
from coincide._files.loading import Question, load
from coincide._files.options import ReadOptions
from coincide._reporting.analysis import Progress
from coincide._reporting.findings import rater_table, summed_rater_table
from coincide._reporting.headline import split
from coincide._reporting.opening import provenance, verdict
from coincide._reporting.result import Report, make_report
from coincide._reporting.settings import Settings
from coincide._table import Table, stacked

TABLES = ("raters", "items", "consensus")
_WIDEST = 120


def run(arguments: Sequence[str], check_ctrl_c: Callable[[], None]) -> int | None:
    """The exit status, or None if the command had to ask."""
    command, options = parse(arguments)
    can_repeat = all(Path(name).is_file() for name in expand_paths(options["files"]))
    try:
        return _run(command, options, check_ctrl_c)
    except Doubt as doubt:
        attempt = partial(_attempt, stage=lambda _: check_ctrl_c()) if can_repeat else None
        problems, commands = ask(arguments, doubt, attempt)
    for problem in problems:
        say(f"error: {problem}")
    if commands:
        say("run " + ("the one of these that is right:" if commands[1:] else "this:"), *commands)
    return None


def _attempt(command: str, options: dict[str, Any], stage: Progress) -> object:
    paths = expand_paths(options["files"])
    options = {
        k: v
        for k, v in options.items()
        if k not in ("files", "output", "html", "json", "bootstrap")
    }
    return (
        _table(command, paths, options, stage)
        if command in TABLES
        else make_report(paths, options, stage)
    )


def _run(command: str, options: dict[str, Any], check_ctrl_c: Callable[[], None]) -> int:
    paths = expand_paths(options.pop("files"))
    output, page = options.pop("output", None), options.pop("html", None)
    check_targets(output, page, paths)
    if command in TABLES:
        format_of(output)
        with progress(check_ctrl_c) as stage:
            table = _table(command, paths, options, stage)
        write_table(table, output)
        return 0

    as_json = options.pop("json", False)
    with progress(check_ctrl_c) as stage:
        report = _saved(paths) if command == "show" else make_report(paths, options, stage)
    if page is not None:
        write_text(report.to_html(), page)
    on_screen = output is None and sys.stdout is not None and sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, _WIDEST) if on_screen else 100
    write_text((report.to_json() if as_json else report.to_text(width)) + "\n", output)
    if report.passed is not False:
        return 0
    if as_json or output is not None:
        say(verdict(report.to_dict()))
    return 1


def _table(command: str, paths: list[str], options: dict[str, Any], stage: Progress) -> Table:
    """Its notes tell how the files were read."""
    votes = {name: options.pop(name) for name in ("min_votes", "min_share") if name in options}
    settings, reading = Settings.among(options)
    stage("Reading")
    loaded = load(paths, ReadOptions.of(reading | {"level": settings.level}))
    settings.check_against(loaded.questions)
    if command == "raters" and not all(own.raters for own in loaded.questions.values()):
        raise InputError(
            "The labels are anonymous here. If a column names the raters, pass --rater."
        )
    stage("Counting")

    def of_question(question: Hashable, own: Question) -> Table:
        chosen = settings.of_question(question, own)
        with about(question):
            parts = split(own.contents, chosen)
            if command == "consensus":
                return consensus(parts.people, **votes)
            parts.people.scale.checked_level(chosen.level, None, chosen.period)
            if command == "raters":
                return rater_table(parts, chosen)
            return item_stats(parts.people, chosen.level, period=chosen.period)

    table: Table | None
    if None in loaded.questions:
        table = of_question(None, loaded.questions[None])
    elif command != "raters" or (table := summed_rater_table(loaded, settings)) is None:
        table = stacked({q: of_question(q, own) for q, own in loaded.questions.items()}, "question")
    notes = dict.fromkeys(each for own in loaded.questions.values() for each in own.contents.notes)
    source = {
        "kind": loaded.kind,
        "columns": loaded.columns,
        "left_out": loaded.left_out,
        "unused": loaded.unused,
    }
    table.notes = (*provenance(source), *notes, *table.notes)
    return table


def _saved(paths: list[str]) -> Report:
    if len(paths) > 1:
        raise InputError(f"show takes one report, and {len(paths)} files match.")
    piped = paths[0] == STANDARD_INPUT
    return Report.from_json(sys.stdin.buffer.read() if piped else Path(paths[0]).read_bytes())
