"""What the diagnostics require of their ratings and options."""

import numbers

from coincide._columns.values import Values
from coincide._data.contents import Contents
from coincide._errors import InputError


def item_ids(contents: Contents, purpose: str) -> Values:
    if contents.item_ids is None:
        raise InputError(
            f"{purpose} needs the single items, which a contingency table or a tally does not "
            "hold; build the ratings with from_long or from_wide"
        )
    return contents.item_ids


def rater_ids(contents: Contents, purpose: str) -> Values:
    item_ids(contents, purpose)
    if contents.rater_ids is None:
        raise InputError(
            f"{purpose} needs to know which rater gave each label; build the ratings with "
            "from_wide, or with from_long and a rater column"
        )
    return contents.rater_ids


def check_count(option: str, value: object) -> None:
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not (whole and 1 <= int(value) < 2**53):  # type: ignore[call-overload]
        raise InputError(f"{option} must be a whole number from 1 up, not {value!r}")


def check_share(option: str, value: object) -> None:
    if not (isinstance(value, numbers.Real) and 0 <= float(value) <= 1):
        raise InputError(f"{option} must be a number from 0 to 1, not {value!r}")
