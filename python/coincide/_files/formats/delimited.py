"""CSV and TSV: find the delimiter and the header, and leave the rows to DuckDB."""

from __future__ import annotations

import csv
import io
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from coincide._errors import InputError, listed, option
from coincide._files.formats.names import candidates, count_known
from coincide._files.formats.table import (
    SAMPLE_ROWS,
    Table,
    Workspace,
    distinct_names,
    literal,
    name_key,
    path_literal,
)
from coincide._files.formats.text import TextFile
from coincide._files.options import ReadOptions
from coincide._notes import note

_DELIMITERS = ",\t;|"
_MAX_TITLE_ROWS = 30
_MAX_ROW_BYTES = 1 << 25
_BUFFER_BYTES = 8_000_000  # with DuckDB's default, the threads of an ordered scan are often idle


@dataclass(frozen=True)
class _Row:
    lines_above: int
    cells: list[str]


@dataclass(frozen=True)
class _Reading:
    """The start of a file under one delimiter."""

    delimiter: str
    titles: list[_Row]
    header: _Row
    rows: list[_Row]
    fit: tuple[int, float, int]


def open_delimited(
    file: TextFile, workspace: Workspace, options: ReadOptions, copy: bool = False
) -> Table:
    """Open the file in place or, if DuckDB could not read it there, as a regular copy."""
    head = file.head()
    readings = [_read_head(head, each, options) for each in options.delimiter or _DELIMITERS]
    reading = max(filter(None, readings), key=lambda each: each.fit, default=None)
    if reading is None:
        raise InputError(f"{file.name!r} is empty.")
    _refuse_swallowed_rows(file.name, reading)
    names = distinct_names(_header_cells(reading))
    above = reading.header.lines_above
    cell = "nullif(c{}, '')" if _omits_last_two(names) else "c{}"
    table = Table(
        file.name,
        workspace,
        source="",
        columns={name: cell.format(index) for index, name in enumerate(names)},
        head={
            name: [row.cells[index] if index < len(row.cells) else "" for row in reading.rows]
            for index, name in enumerate(names)
        },
        lines_above_header=above,
        ends_inside=names[-1] if file.lacks_final_line_end() else None,
    )
    if reading.titles:
        title = listed([next(filter(None, reading.titles[0].cells))])
        table.notes.append(note("title_skipped", line=above + 1, title=title))
    copy = copy or above > 0 or not file.is_utf8
    if copy:
        file = TextFile.open(file.name, file.path, options.encoding, search=True)
        if file.encoding == "cp1252" and options.encoding is None:
            table.notes.append(note("windows_1252"))
        target = workspace.new_file()
        file.copy_as_utf8(target, skip=above, blank=" \t" + reading.delimiter)
        file = replace(file, path=target)
    else:
        table.tidy = lambda: open_delimited(file, workspace, options, copy=True)
    table.source = _source(file, names, reading.delimiter, options, long_rows=copy)
    return table


def _source(
    file: TextFile, names: list[str], delimiter: str, options: ReadOptions, long_rows: bool
) -> str:
    quote = literal("" if options.no_quotes else '"')
    columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(len(names)))
    call = (
        f"read_csv({path_literal(file.path)}, auto_detect = false, header = true, "
        f"strict_mode = true, hive_partitioning = false, compression = '{file.compression}', "
        f"delim = {literal(delimiter)}, quote = {quote}, escape = {quote}, columns = {{{columns}}}"
    )
    if long_rows:
        call += f", max_line_size = {_MAX_ROW_BYTES}, buffer_size = {_MAX_ROW_BYTES}"
    else:
        call += f", buffer_size = {_BUFFER_BYTES}"
    if not _omits_last_two(names):
        return call + ")"
    # No cell equals this null marker, so a null is a field that was not there.
    return (
        f"{call}, null_padding = true, parallel = false, nullstr = '\x01') WHERE CASE WHEN "
        f"c{len(names) - 3} IS NULL THEN error('the row that starts with ' || c0 || "
        "' has too few fields') ELSE true END"
    )


def _omits_last_two(names: list[str]) -> bool:
    """MTurk leaves these two columns off each row until a requester fills them in."""
    return len(names) > 2 and [name_key(name) for name in names[-2:]] == ["approve", "reject"]


def _read_head(head: str, delimiter: str, options: ReadOptions) -> _Reading | None:
    reader = csv.reader(
        io.StringIO(head),
        delimiter=delimiter,
        skipinitialspace=delimiter != " ",
        quoting=csv.QUOTE_NONE if options.no_quotes else csv.QUOTE_MINIMAL,
    )
    rows, above = [], 0
    with suppress(csv.Error):  # a cell beyond the csv module's limit only ends the sample
        for cells in islice(reader, SAMPLE_ROWS):
            stripped = [cell.strip() for cell in cells]
            if any(cell.strip(_DELIMITERS) for cell in stripped):
                rows.append(_Row(above, stripped))
            above = reader.line_num
    if not rows:
        return None
    at = header_position([row.cells for row in rows], options)
    header, body = rows[at], rows[at + 1 :]
    width, count = Counter(len(row.cells) for row in rows[at:]).most_common(1)[0]
    known = count_known(header.cells, options.named_columns())
    fit = (known, count / len(rows), width) if len(header.cells) > 1 else (0, 0.0, 0)
    return _Reading(delimiter, rows[:at], header, body, fit)


def header_position(rows: list[list[str]], options: ReadOptions) -> int:
    """The first row that names the table's columns, unless a later one has the usual names."""
    filled = Counter(index for row in rows for index, cell in enumerate(row) if cell)
    # The first column may be an index without a name.
    in_use = [index for index, count in filled.items() if index and 2 * count > len(rows)]
    top = rows[:_MAX_TITLE_ROWS]
    known = [count_known(row, options.named_columns()) for row in top]
    full = [all(index < len(row) and row[index] for index in in_use) for row in top]
    full = [is_full and any(row[1:]) for is_full, row in zip(full, top, strict=True)]
    first = full.index(True) if any(full) else 0
    best = max(range(len(top)), key=lambda at: (known[at] + full[at], -at))
    if known[best] >= known[first] + 2:
        return best
    starts = [bool(candidates("item", row[:1])) for row in top[first : first + 2]]
    if starts == [False, True] and full[first + 1] and not top[first][0]:
        return first + 1  # under a row that names groups of columns
    # A row that starts the same table with a name missing is a header, not a title.
    return next((at for at in range(first) if sum(map(bool, top[at])) > 2), first)


def _header_cells(reading: _Reading) -> list[str]:
    """The header, less a trailing delimiter that the rows do not have."""
    cells = list(reading.header.cells)
    narrowest = min((len(row.cells) for row in reading.rows), default=0)
    while len(cells) > max(narrowest, 1) and not cells[-1]:
        cells.pop()
    return cells


def _refuse_swallowed_rows(name: str, reading: _Reading) -> None:
    """In TSV written without quoting, two stray quotes turn the rows between them into a cell."""
    for row in reading.rows if reading.delimiter == "\t" else ():
        if any("\n" in cell and cell.count("\t") >= len(row.cells) - 1 > 0 for cell in row.cells):
            raise InputError(
                f"{name!r}, line {row.lines_above + 1} has a quote that encloses other rows. If "
                f"quotes are ordinary text here, pass {option('no_quotes', True)}."
            )
