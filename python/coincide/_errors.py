"""What coincide raises and warns with, and how messages name values and options."""

import shlex
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)
_LIST_FLAGS = ("item", "label", "rater_columns", "categories", "missing")  # split at commas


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


class CellError(InputError):
    """A cell that cannot be read as it stands. Whoever knows the rows adds the place."""

    def __init__(self, message: str, cell: str = "") -> None:
        super().__init__(message)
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
    flag = "--" + name.replace("_", "-")
    if value is ...:
        return f"{name}= ({flag})"
    if value is True:
        return f"{name}=True ({flag})"
    text = repr(str(value))[1:-1]
    if name in _LIST_FLAGS and "," in text:
        text = '"' + text.replace('"', '""') + '"'
    return f"{name}={value!r} ({flag} {shlex.quote(text)})"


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
        raise


def warn_undefined(message: str) -> None:
    """Warn at the user's own line, however deep the call."""
    level, frame = 1, sys._getframe()  # noqa: SLF001
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("coincide."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, UndefinedAgreementWarning, stacklevel=level)
