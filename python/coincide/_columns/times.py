"""The time at which each label was given."""

import datetime
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import Column, encode
from coincide._columns.containers import as_numeric, unwrap
from coincide._core.encode import ArrowColumn
from coincide._errors import InputError

_MICROSECONDS = {"s": 1e6, "m": 1e3, "u": 1.0, "n": 1e-3}  # in a tick of each Arrow unit


def to_times(data: Any, name: Hashable) -> NDArray[Any]:
    """float64 for numbers, else datetime64[us] in UTC; NaN or NaT where the time is missing."""
    if not isinstance(data, Column):  # nearly all times differ, so encoding them is a last resort
        data = unwrap(data)
        if type(data) is np.ndarray and data.dtype.kind == "M":
            return data.astype("datetime64[us]")
        if (numbers := as_numeric(data)) is not None:
            return _finite(numbers.to_floats(), name)
        if (
            isinstance(data, ArrowColumn)
            and data.format.startswith("ts")
            and (ticks := data.numbers())
        ):
            return (
                (ticks.to_floats() * _MICROSECONDS[data.format[2]]).round().astype("datetime64[us]")
            )
    column = encode(data)
    values = column.values
    if values.dtype.kind in "iuf":
        times = _finite(np.append(values.astype(np.float64), np.nan), name)
    else:
        moments = values if values.dtype.kind == "M" else [_moment(v, name) for v in values]
        times = np.append(np.asarray(moments, "datetime64[us]"), np.datetime64("NaT", "us"))
    return times[np.minimum(column.codes, len(values))]


def _finite(times: NDArray[np.float64], name: Hashable) -> NDArray[np.float64]:
    if np.isinf(times).any():
        raise InputError(f"time column {name!r} holds an infinity; use NaN for an unknown time")
    return times


def _moment(value: Any, name: Hashable) -> Any:
    try:
        moment = datetime.datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        moment = None
    if isinstance(moment, datetime.datetime) and moment.tzinfo is not None:
        return moment.astimezone(datetime.UTC).replace(tzinfo=None)
    if isinstance(moment, datetime.date | np.datetime64) or value == "":
        return moment
    raise InputError(
        f"time column {name!r} holds {value!r}, which is not a number, a date or ISO 8601 text "
        "such as '2024-03-01T12:00'; convert the column to datetimes"
    )
