"""When a file can be read in several ways: one command for each, with every doubt settled."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from coincide._cli.arguments import parse
from coincide._errors import Doubt, InputError, flags

_MOST_COMMANDS = 12
_SECONDS = 20  # for trying commands out; any that are left are offered untried
_ADDING = ("missing", "levels")  # a flag of the user's own does not settle these


def ask(
    arguments: Sequence[str], doubt: Doubt, attempt: Callable[[str, dict[str, Any]], object] | None
) -> tuple[list[str], list[str]]:
    """The problems and the commands. `attempt` runs one silently, unless a pipe is read."""
    problems, deadline = {str(doubt): None}, time.monotonic() + _SECONDS

    def settled(given: list[str], doubt: Doubt) -> Iterator[list[str]]:
        for answer in doubt.answers:
            if not (more := _new_flags(answer, parse(given)[1])):
                continue
            command = [given[0], *_before_files_end(given[1:], more)]
            try:
                if attempt and time.monotonic() < deadline:
                    attempt(*parse(command))
                yield command
            except Doubt as further:
                problems.setdefault(str(further))
                yield from settled(command, further)
            except InputError as error:
                failures.setdefault(str(error))

    failures: dict[str, None] = {}
    commands = list(islice(settled(list(arguments), doubt), _MOST_COMMANDS))
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    said = [*problems][:6] + [*failures][: 0 if commands else 2]
    return said, [f"coincide {join(command)}" for command in commands]


def _new_flags(answer: Mapping[str, Any], given: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in answer.items():
        if name == "item" and name in given:
            value = value[len(given[name]) :]
        elif name in given and (name not in _ADDING or all(x in given[name] for x in value)):
            continue
        words += flags(name, value) if value != [] else []
    return words


def _before_files_end(words: list[str], more: list[str]) -> list[str]:
    """After "--", every word is a file."""
    at = words.index("--") if "--" in words else len(words)
    return words[:at] + more + words[at:]
