"""The time at which each label was given."""

import datetime
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._errors import InputError
from coincide._inputs.columns import Column


def to_times(column: Column, name: Hashable) -> NDArray[Any]:
    """float64 for numbers, else datetime64[us] in UTC; NaN or NaT where the time is missing."""
    values = column.values
    if values.dtype.kind in "iuf":
        times = np.append(values.astype(np.float64), np.nan)
        if np.isinf(times).any():
            raise InputError(f"time column {name!r} holds an infinity; use NaN for an unknown time")
    else:
        moments = values if values.dtype.kind == "M" else [_moment(v, name) for v in values]
        times = np.append(np.asarray(moments, "datetime64[us]"), np.datetime64("NaT", "us"))
    return times[np.minimum(column.codes, len(values))]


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
