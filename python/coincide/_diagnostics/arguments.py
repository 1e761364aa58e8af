"""What the diagnostics require of their options."""

import numbers

from coincide._errors import InputError


def check_count(option: str, value: object) -> None:
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not (whole and 1 <= int(value) < 2**53):  # type: ignore[call-overload]
        raise InputError(f"{option} must be a whole number from 1 up, not {value!r}")


def check_share(option: str, value: object) -> None:
    if not (isinstance(value, numbers.Real) and 0 <= float(value) <= 1):
        raise InputError(f"{option} must be a number from 0 to 1, not {value!r}")
