"""Times -> consecutive windows of one width."""

import datetime
import math
import numbers
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide._columns.times import as_dates
from coincide._core.diagnostics import Windows
from coincide._errors import InputError

Width = str | float | datetime.timedelta | np.timedelta64

_DAY = 86_400_000_000  # in microseconds, as all lengths here
_UNITS = {"s": 10**6, "min": 60 * 10**6, "h": _DAY // 24, "d": _DAY, "w": 7 * _DAY}
_MOST_WINDOWS = 2**53


class Timeline(NamedTuple):
    windows: Windows
    starts: NDArray[Any]  # by window
    n_unknown: int  # labels without a time


def timeline(times: NDArray[Any], width: Width) -> Timeline:
    """Windows start at the earliest number, or at midnight before the earliest moment."""
    if not isinstance(width, numbers.Real) or isinstance(width, np.timedelta64):
        times = as_dates(times)
    unknown = np.isnan(times)
    n_unknown = int(np.count_nonzero(unknown))
    if n_unknown == len(times):
        raise InputError("no label has a time; fill in the time column")
    known = times[~unknown] if n_unknown else times
    if times.dtype.kind == "M":
        step = _microseconds(width)
        origin = int(known.view(np.int64).min()) // _DAY * _DAY
        windows = Windows.of_ticks(times.view(np.int64), origin, step)
        starts = (origin + step * windows.positions().astype(np.int64)).view(times.dtype)
        return Timeline(windows, starts, n_unknown)

    if not isinstance(width, numbers.Real) or isinstance(width, np.timedelta64):
        raise InputError(
            f"the times are numbers, so window must be a number in their unit, not {width!r}; or "
            "convert the time column to datetimes"
        )
    first, length = float(known.min()), float(width)
    if not 0 < length < math.inf or not (float(known.max()) - first) / length < _MOST_WINDOWS:
        raise InputError(f"window must be a positive length that suits the times, not {width!r}")
    windows = Windows.of_numbers(times, first, length)
    positions = windows.positions()
    starts = first + length * positions[positions <= _MOST_WINDOWS]
    if first.is_integer() and length.is_integer() and np.abs(starts).max() < 2**53:
        starts = starts.astype(np.int64)
    return Timeline(windows, starts, n_unknown)


def _microseconds(width: Width) -> int:
    length = 0.0
    if isinstance(width, str):
        if match := re.fullmatch(r"(\d+(?:\.\d+)?)? ?(s|min|h|d|w)", width.strip().lower()):
            length = float(match[1] or 1) * _UNITS[match[2]]
    elif isinstance(width, datetime.timedelta):
        length = width / datetime.timedelta(microseconds=1)
    elif isinstance(width, np.timedelta64) and np.datetime_data(width.dtype)[0] not in (
        "generic",
        "M",
        "Y",
    ):
        length = float(width / np.timedelta64(1, "us"))
    if not 1 <= length < 2**62:
        raise InputError(
            "the times are dates, so window must be a positive timedelta or a length in s, min, h, "
            f"d or w, such as '7d' or '12h'; got {width!r}"
        )
    return round(length)
