"""What coincide raises and warns with."""

import sys
import warnings
from collections.abc import Collection, Iterable
from itertools import islice


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the remedy."""


class UndefinedAgreementWarning(RuntimeWarning):
    """A coefficient has no value on this data. The estimate's ``notes`` say why."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first few values, as a message shows them."""
    shown = [repr(value)[:80] for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"unknown {option} {value!r}; use one of {listing(choices, 20)}")


def warn_undefined(message: str) -> None:
    """Warn at the user's own line, however deep the call."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("coincide."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, UndefinedAgreementWarning, stacklevel=level)
