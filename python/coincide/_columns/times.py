"""The time at which each label was given, from a frame or a file.

Numbers stay numbers. Text other than ISO 8601 is split into its date and its time of day, each of
which has few distinct values to parse.
"""

import re
from collections.abc import Hashable
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import Column, by_row, encode
from coincide._columns.containers import as_numeric, unwrap
from coincide._columns.values import is_missing_marker
from coincide._core.encode import ArrowColumn
from coincide._errors import CellError, InputError, listed, option

_MICROSECONDS = {"s": 1e6, "m": 1e3, "u": 1.0, "n": 1e-3}  # in a tick of each Arrow unit
CLOCK = (
    r"(?i)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?: ?([AP])M)?"
    r"(?: ?(?:(Z|UTC|GMT|PST|PDT)|([+-])(\d\d):?(\d\d)?))?"
)
_ZONE_HOURS = {"PST": -8, "PDT": -7}  # MTurk writes Pacific time
_PLAIN_DATES = (
    *("%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y"),
    *("%b %d %Y", "%B %d %Y", "%a %b %d %Y", "%a %d %b %Y"),
)
_ORDERED_DATES = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}
# Seconds since 1970 in plausible years; a smaller number is a position, or a duration.
_EPOCH_SECONDS = (4e8, 4e9)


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
        moments = values if values.dtype.kind == "M" else _moments(values.tolist(), name)
        times = np.append(np.asarray(moments, "datetime64[us]"), np.datetime64("NaT", "us"))
    return times[np.minimum(column.codes, len(values))]


def as_dates(times: NDArray[Any]) -> NDArray[Any]:
    """Numbers that can only be Unix times, as datetime64; any other times as they are."""
    if times.dtype.kind == "M" or np.isnan(times).all():
        return times
    low, high = np.nanmin(times), np.nanmax(times)
    for per_second in (1, 1e3, 1e6, 1e9):
        if _EPOCH_SECONDS[0] < low / per_second and high / per_second < _EPOCH_SECONDS[1]:
            times = (times * (1e6 / per_second)).astype("datetime64[us]")
            break
    return times


def written_times(dates: Column, clocks: Column, order: str | None) -> NDArray[Any]:
    """By row, from text that `CLOCK` has split."""
    days = by_row(dates, _days(dates.values.tolist(), order), np.nan)
    seconds = by_row(clocks, [_seconds(clock) for clock in clocks.values.tolist()], np.nan)
    microseconds: NDArray[Any] = days * 1e6 + np.rint(seconds * 1e6)
    return microseconds.astype("datetime64[us]")


def _finite(times: NDArray[np.float64], name: Hashable) -> NDArray[np.float64]:
    if np.isinf(times).any():
        raise InputError(f"time column {name!r} holds an infinity; use NaN for an unknown time")
    return times


def _moments(values: list[Any], name: Hashable) -> NDArray[Any]:
    moments = np.array(list(map(_moment, values)), "datetime64[us]")
    texts = [str(values[place]) for place in np.flatnonzero(np.isnat(moments))]
    dates = encode([re.sub(CLOCK, "", text, count=1) for text in texts])
    clocks = encode([found[0] if (found := re.search(CLOCK, text)) else "" for text in texts])
    try:
        moments[np.isnat(moments)] = written_times(dates, clocks, None)
    except CellError as error:
        raise InputError(
            f"time column {name!r} holds {error.cell.strip()!r}, which is not a number or an "
            "unambiguous date such as '2024-03-01T12:00'; convert the column to datetimes"
        ) from None
    return moments


def _moment(value: Any) -> Any:
    with suppress(ValueError):
        value = datetime.fromisoformat(value) if isinstance(value, str) else value
    if isinstance(value, datetime) and value.tzinfo is not None:
        return value.astimezone(UTC).replace(tzinfo=None)
    return value if isinstance(value, date | np.datetime64) else None


def _days(texts: list[str], order: str | None) -> list[float]:
    """Each date's midnight in seconds since 1970, under the one order that fits them all."""
    readings: dict[str, list[float]] = {each: [] for each in ([order] if order else _ORDERED_DATES)}
    for text in texts:
        blank = not text.strip() or is_missing_marker(text.strip())
        for each in list(readings):
            if (day := np.nan if blank else _midnight(text, each)) is None:
                del readings[each]
            else:
                readings[each].append(day)
        if not readings:
            raise CellError(
                f"{listed([text.strip()])} is not a date, or not in the order of the others. Write "
                f"it as 2024-01-31 17:45, or pass {option('time', '')} to do without times.",
                text,
            )
    first, *others = readings.values()
    for text, day, other in zip(texts, first, others[0] if others else first, strict=True):
        if abs(day - other) > 0:
            raise CellError(
                f"The date {listed([text.strip()])} is ambiguous: it could start with the day or "
                f"the month. Pass {option('date_order', 'dmy')} or {option('date_order', 'mdy')}.",
                text,
            )
    return first


def _midnight(text: str, order: str) -> float | None:
    words = " ".join(re.findall(r"[^\s,./-]+", text.strip().removesuffix("T")))
    for form in (*_ORDERED_DATES[order], *_PLAIN_DATES):
        with suppress(ValueError):
            return datetime.strptime(words, form).replace(tzinfo=UTC).timestamp()
    return None


def _seconds(clock: str) -> float:
    """From the date's midnight in UTC."""
    if not (match := re.fullmatch(CLOCK, clock)):
        return 0.0
    hours, minutes, seconds, half, zone, sign, *offset = match.groups("0")
    hour, minute, second = int(hours), int(minutes), float(seconds.replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        raise CellError(f"{clock!r} is not a time of day.", clock)
    if half != "0":
        hour = hour % 12 + 12 * (half in "Pp")
    east = (60 * int(offset[0]) + int(offset[1])) * (-1 if sign == "-" else 1)
    return 60 * (60 * (hour - _ZONE_HOURS.get(zone.upper(), 0)) + minute - east) + second
