"""Times in a file. DuckDB reads numbers and ISO 8601 during the scan, and splits other text."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import Column, by_row
from coincide._columns.times import CLOCK, as_dates, written_times
from coincide._columns.values import is_missing_marker
from coincide._errors import CellError
from coincide._files.formats.table import Table, literal
from coincide._files.options import ReadOptions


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
        "time_date": f"{otherwise} regexp_replace({text}, {literal(CLOCK)}, '') END",
        "time_clock": f"{otherwise} regexp_extract({text}, {literal(CLOCK)}) END",
    }


def read_times(columns: dict[str, Column], options: ReadOptions) -> NDArray[Any]:
    """One time a row. Numbers other than Unix times count only in a column that the user named."""
    times = written_times(columns["time_date"], columns["time_clock"], options.date_order)
    if (iso := columns.get("time")) and iso.n_values:
        times = np.fmax(times, by_row(iso, iso.values, np.nan).astype(times.dtype))
    if (column := columns.get("time_number")) and column.n_values:
        numbers, alone = by_row(column, column.values, np.nan), np.isnat(times).all()
        dates = as_dates(numbers)
        if dates is numbers and not (options.time and alone):
            raise CellError(f"{np.nanmin(numbers):g} is a number, not a date.")
        return numbers if alone else np.fmax(times, dates)
    if np.isnat(times).all():
        raise CellError("it has no dates.")
    return times
