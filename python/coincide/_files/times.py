"""Dates and times. DuckDB reads ISO 8601 during the scan, and other forms once each afterwards."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from coincide._files.cells import by_row
from coincide._files.numbers import CellError, is_missing_marker
from coincide._files.options import ReadOptions, listed, option
from coincide._files.table import Table, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from coincide._inputs.columns import Column

_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_PLAIN_DATES = ("%Y/%m/%d", "%d/%b/%y", "%d/%b/%Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_ORDERED_DATES = {"dmy": ("%d/%m/%y", "%d/%m/%Y"), "mdy": ("%m/%d/%y", "%m/%d/%Y")}
_ZONES = {"Z": "", "UTC": "", "GMT": "", "PST": "-08", "PDT": "-07"}  # MTurk writes Pacific time
# Seconds since 1970 in these years; a smaller number is a position, or a duration.
_EPOCH_SECONDS = (4e8, 4e9)


class NotTimes(CellError):
    """The column holds something other than dates."""


def time_expressions(table: Table, name: str) -> dict[str, str]:
    """SQL for a time as microseconds or a plain number, and for the text of any other form."""
    text = table.text(name)
    cells = [cell for cell in table.sample[name] if cell and not is_missing_marker(cell)]
    if (
        cells
        and all(re.fullmatch(r"-?[0-9.]+(e\+?[0-9]+)?", cell) for cell in cells)
        and all(cell.count(".") < 2 for cell in cells)
    ):
        alias, value = "time_number", f"nullif(try_cast({table.columns[name]} AS DOUBLE), 'NaN')"
    else:
        # The cast would take 01/02/24 for the year 1.
        alias = "time"
        value = (
            f"CASE WHEN {text} LIKE '____-__-__%' "
            f"THEN epoch_us(try_cast({text} AS TIMESTAMPTZ))::DOUBLE END"
        )
    return {alias: value, "time_text": f"CASE WHEN ({value}) IS NULL THEN {text} END"}


def read_times(
    columns: dict[str, Column], connection: DuckDBPyConnection, options: ReadOptions
) -> NDArray[Any]:
    """One time a row: datetime64, or numbers if the column only gives an order."""
    texts = columns["time_text"].values.tolist()
    some_read = any(columns[a].n_values for a in ("time", "time_number") if a in columns)
    parsed = _parse(texts, connection, options, some_read)
    microseconds = by_row(columns["time_text"], parsed, np.nan)
    if "time" in columns:
        known = by_row(columns["time"], columns["time"].values.astype(float), np.nan)
        microseconds = np.fmax(microseconds, known)
    if "time_number" in columns:
        numbers = by_row(
            columns["time_number"], columns["time_number"].values.astype(float), np.nan
        )
        present = numbers[~np.isnan(numbers)]
        scales = [
            1e6 / per_second
            for per_second in (1, 1e3, 1e6, 1e9)
            if present.size
            and _EPOCH_SECONDS[0] < present.min() / per_second
            and present.max() / per_second < _EPOCH_SECONDS[1]
        ]
        if scales:
            microseconds = np.fmax(microseconds, numbers * scales[0])
        elif present.size:
            if options.time and np.isnan(microseconds).all():
                return numbers
            raise NotTimes(f"{present[0]:g} is a number, not a date.")
    return microseconds.astype("datetime64[us]")


def _parse(
    texts: list[str], connection: DuckDBPyConnection, options: ReadOptions, some_read: bool
) -> NDArray[np.float64]:
    """Microseconds since 1970 for each text; NaN where it is blank."""
    given = np.array([bool(t.strip()) and not is_missing_marker(t.strip()) for t in texts], bool)
    if not given.any():
        return np.full(len(texts), np.nan)
    parsed = _attempts(texts, connection)
    orders = [options.date_order] if options.date_order else list(_ORDERED_DATES)
    readings = [np.fmax(np.asarray(parsed["plain"]), np.asarray(parsed[order])) for order in orders]
    unread = [given & np.isnan(reading) for reading in readings]
    complete = [reading for reading, bad in zip(readings, unread, strict=True) if not bad.any()]
    if not complete:
        text = texts[int(min(unread, key=np.count_nonzero).argmax())]
        some_read = some_read or not all(bad[given].all() for bad in unread)
        kind = CellError if some_read else NotTimes
        raise kind(
            f"{listed([text])} is not a date, or not one in the order of the others. Write it as "
            f"2024-01-31 17:45, or pass {option('time', '')} to do without times.",
            text,
        )
    if (differ := given & (complete[0] != complete[-1])).any():
        text = texts[int(differ.argmax())]
        raise CellError(
            f"The date {listed([text])} is ambiguous: it could start with the day or the month. "
            f"Pass {option('date_order', 'dmy')} or {option('date_order', 'mdy')}.",
            text,
        )
    return np.asarray(complete[0], dtype=np.float64)


def _attempts(texts: list[str], connection: DuckDBPyConnection) -> Mapping[str, Any]:
    """Each text read with the day first, with the month first, and in the forms that are plain."""
    joined = "\n".join(" ".join(text.replace(",", " ").split()) for text in texts)
    joined = re.sub(r"(?m)^(\d+)[-./](\w+)[-./](\d+)[T ]?", r"\1/\2/\3 ", joined)
    joined = re.sub(r"(?m)^\w{3} (\w{3} \d+) ([\d:]+ \S+) (\d{4})$", r"\1 \3 \2", joined)
    joined = re.sub(f"(?m)({'|'.join(_ZONES)})$", lambda zone: _ZONES[zone[0]], joined)

    def attempt(dates: tuple[str, ...]) -> str:
        formats = ", ".join(literal(date + clock) for date in dates for clock in _CLOCKS)
        return f"coalesce((epoch_us(try_strptime(text, [{formats}])) - east)::DOUBLE, 'NaN')"

    is_ordered = r"regexp_matches(text, '^\d\d?/\d\d?/')"
    selected = [f"if({is_ordered}, 'NaN', {attempt(_PLAIN_DATES)}) AS plain"]
    selected += [f"if({is_ordered}, {attempt(d)}, 'NaN') AS {o}" for o, d in _ORDERED_DATES.items()]
    # The offset is taken off first: a format with %z would accept 30 February.
    query = rf"""
        SELECT {", ".join(selected)} FROM (
            SELECT trim(part.text) AS text, if(part.sign = '-', -60000000, 60000000)
                * (60 * ('0' || part.hours)::BIGINT + ('0' || part.minutes)::BIGINT) AS east
            FROM (
                SELECT regexp_extract(
                    unnest(string_split($1, chr(10))),
                    '^(.*?)(?:([+-])(\d\d):?(\d\d)?)?$', ['text', 'sign', 'hours', 'minutes']
                ) AS part
            )
        )"""
    return connection.execute(query, [joined]).fetchnumpy()
