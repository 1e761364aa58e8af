"""What coincide raises and warns with, and how messages name values and options."""

import re
import shlex
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)
_LIST_FLAGS = (
    "item",
    "label",
    "rater_columns",
    "categories",
    "missing",
    "unnest",
    "responses",
)  # split at commas


def public(cls: _Class) -> _Class:
    """Pickles name a class by its module, so that name must outlast any reorganisation."""
    cls.__module__ = "coincide"
    return cls


@public
class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the remedy."""


class NoLabelsError(InputError):
    """No row has a label, which is no fault in one part of larger data."""


class GoldError(InputError):
    """The gold column cannot be one."""


class Doubt(InputError):
    """The data can be read in several ways. Each of the `answers` is options that settle it."""

    def __init__(self, message: str, answers: Iterable[Mapping[str, Any]] = ()) -> None:
        super().__init__(message)
        self.answers = list(answers)


class ConflictError(Doubt):
    """A rater gave one item two labels."""


class CellError(Doubt):
    """A cell that cannot be read as it stands. Whoever knows the rows adds the place."""

    def __init__(self, message: str, cell: str = "", *answers: Mapping[str, Any]) -> None:
        super().__init__(message, answers)
        self.cell = cell


@public
class UndefinedAgreementWarning(RuntimeWarning):
    """A coefficient has no value on this data. The estimate's ``notes`` say why."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first few values, as Python writes them."""
    shown = [repr(value)[:80] for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def listed(values: Iterable[object], most: int = 12) -> str:
    """The same for the cells of a file, which are all text."""
    texts = (text if len(text) <= 78 else text[:75] + "..." for text in map(str, values))
    return listing(texts, most)


def option(name: str, value: object = ...) -> str:
    """An option as both the keyword and the flag, such as ``label='a' (--label a)``."""
    if value is ...:
        return f"{name}= ({flags(name, True)[0]})"
    words = (repr(word)[1:-1] if not word.isprintable() else word for word in flags(name, value))
    return f"{name}={value!r} ({shlex.join(words)})"


def flags(name: str, value: object) -> list[str]:
    """A keyword as words of the command."""
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    if isinstance(value, Mapping):
        own = "level" if name == "levels" else name
        return [word for pair in value.items() for word in flags(own, "=".join(pair))]
    texts = list(map(str, value)) if isinstance(value, list | tuple) else [str(value)]
    if name in _LIST_FLAGS or name == "level":
        texts = ['"' + t.replace('"', '""') + '"' if re.search('[,"]|^ ', t) else t for t in texts]
    text = ",".join(texts)
    return [f"--{flag}={text}"] if text.startswith("-") else [f"--{flag}", text]


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"unknown {option} {value!r}; use one of {listing(choices, 20)}")


@contextmanager
def about(question: object) -> Iterator[None]:
    """Name the question, if there is one, in what is raised."""
    try:
        yield
    except InputError as error:
        if question is not None:
            error.args = (f"question {question!r}: {error}",)
            if isinstance(error, Doubt):  # a level is that question's alone
                error.answers = [
                    {"levels": {str(question): each["level"]}} if [*each] == ["level"] else each
                    for each in error.answers
                ]
        raise


def warn_undefined(message: str) -> None:
    """Warn at the user's own line, however deep the call."""
    level, frame = 1, sys._getframe()  # noqa: SLF001
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("coincide."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, UndefinedAgreementWarning, stacklevel=level)
