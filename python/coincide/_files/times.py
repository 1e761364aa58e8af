"""Dates and times.

DuckDB reads ISO 8601 during the scan. Any other text is split into its date and its time of day,
each of which has few distinct values to parse.
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import Column
from coincide._files.cells import by_row
from coincide._files.numbers import CellError, is_missing_marker
from coincide._files.options import ReadOptions, listed, option
from coincide._files.table import Table, literal

_CLOCK = (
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


class NotTimes(CellError):
    """The column holds something other than dates."""


def time_expressions(table: Table, name: str) -> dict[str, str]:
    """SQL for a time as microseconds or a plain number, and for the parts of any other form."""
    text = table.text(name)
    cells = [cell for cell in table.sample[name] if cell and not is_missing_marker(cell)]
    if cells and all(re.fullmatch(r"-?[0-9]*\.?[0-9]+(e\+?[0-9]+)?", cell) for cell in cells):
        number = f"try_cast({table.columns[name]} AS DOUBLE)"
        alias, value = "time_number", f"CASE WHEN isfinite({number}) THEN {number} END"
    else:  # unguarded, the cast would take 01/02/24 for the year 1
        cast = f"epoch_us(try_cast({text} AS TIMESTAMPTZ))::DOUBLE"
        alias, value = "time", f"CASE WHEN {text} LIKE '____-__-__%' THEN {cast} END"
    otherwise = f"CASE WHEN ({value}) IS NULL THEN"
    return {
        alias: value,
        "time_date": f"{otherwise} regexp_replace({text}, {literal(_CLOCK)}, '') END",
        "time_clock": f"{otherwise} regexp_extract({text}, {literal(_CLOCK)}) END",
    }


def read_times(columns: dict[str, Column], options: ReadOptions) -> NDArray[Any]:
    """One time a row: datetime64, or numbers if the column only gives an order."""
    dates, clocks = columns["time_date"], columns["time_clock"]
    known = {
        alias: by_row(columns[alias], columns[alias].values, np.nan)
        for alias in ("time", "time_number")
        if alias in columns and columns[alias].n_values
    }
    days = by_row(dates, _days(dates.values.tolist(), options, bool(known)), np.nan)
    if not known and np.isnan(days).all():
        raise NotTimes("The time column holds no dates.")
    seconds = by_row(clocks, [_seconds(clock) for clock in clocks.values.tolist()], np.nan)
    microseconds: NDArray[Any] = np.fmax(
        days * 1e6 + np.rint(seconds * 1e6), known.get("time", np.nan)
    )
    if (numbers := known.get("time_number")) is not None:
        low, high = np.nanmin(numbers), np.nanmax(numbers)
        for per_second in (1, 1e3, 1e6, 1e9):
            if _EPOCH_SECONDS[0] < low / per_second and high / per_second < _EPOCH_SECONDS[1]:
                microseconds = np.fmax(microseconds, numbers * (1e6 / per_second))
                break
        else:
            if options.time and np.isnan(microseconds).all():
                return numbers
            raise NotTimes(f"The time {low:g} is a number, not a date.")
    return microseconds.astype("datetime64[us]")


def _days(texts: list[str], options: ReadOptions, some_read: bool) -> list[float]:
    """Each date's midnight in seconds since 1970, under the one order that fits them all."""
    orders = [options.date_order] if options.date_order else list(_ORDERED_DATES)
    readings: dict[str, list[float]] = {order: [] for order in orders}
    for text in texts:
        if not text.strip() or is_missing_marker(text.strip()):
            days: dict[str, float | None] = dict.fromkeys(readings, np.nan)
        else:
            days = {order: _midnight(text, order) for order in readings}
        readings = {o: readings[o] for o, day in days.items() if day is not None}
        for order, reading in readings.items():
            reading.append(days[order] or 0.0)
        if not readings:
            some_read |= any(_midnight(t, order) for t in texts[:100] for order in _ORDERED_DATES)
            raise (CellError if some_read else NotTimes)(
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
    if not (match := re.fullmatch(_CLOCK, clock)):
        return 0.0
    hours, minutes, seconds, half, zone, sign, *offset = match.groups("0")
    hour, minute, second = int(hours), int(minutes), float(seconds.replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        raise CellError(f"{clock!r} is not a time of day.", clock)
    if half != "0":
        hour = hour % 12 + 12 * (half in "Pp")
    east = (60 * int(offset[0]) + int(offset[1])) * (-1 if sign == "-" else 1)
    return 60 * (60 * (hour - _ZONE_HOURS.get(zone.upper(), 0)) + minute - east) + second
