"""CSV and TSV: find the delimiter and the header, and leave the rows to DuckDB."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from coincide._columns.values import is_missing_marker
from coincide._errors import Doubt, InputError, listed, option
from coincide._files.formats.names import NAMELESS, candidates, count_known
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
from coincide._files.numbers import looks_numeric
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
    if not any(reading.fit) and not options.delimiter:  # one column, unless spaces divide it
        spaced = _read_head(head, " ", options)
        reading = spaced if spaced and spaced.fit[1] == 1 else reading
    _refuse_swallowed_rows(file.name, reading)
    if not copy and _needs_rewriting(head, reading.delimiter, options):
        return _rewritten(file, reading.delimiter, workspace, options)
    header = _header_cells(reading)
    if not (has_header := _has_header(file.name, reading, options)):
        rows = _table_rows(reading)
        titles = [row for row in reading.titles if row not in rows]
        reading = replace(reading, titles=titles, header=rows[0], rows=rows)
        header = [f"{NAMELESS}{place}" for place, _ in enumerate(rows[0].cells, 1)]
    names = distinct_names(header)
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
    # DuckDB drops a last row that is longer than its buffer, without a word.
    copy = copy or above > 0 or not file.is_utf8 or file.ends_in_long_line()
    if copy:
        file = TextFile.open(file.name, file.path, options.encoding, search=True)
        if file.encoding == "cp1252" and options.encoding is None:
            table.notes.append(note("windows_1252"))
        target = workspace.new_file()
        file.copy_as_utf8(target, above, " \t" + reading.delimiter, _MAX_ROW_BYTES)
        file = replace(file, path=target)
    else:
        table.tidy = lambda: open_delimited(file, workspace, options, copy=True)
    table.source = _source(file, names, reading.delimiter, options, copy, has_header)
    return table


def open_rows(
    name: str,
    rows: Iterable[Sequence[object]],
    workspace: Workspace,
    options: ReadOptions,
    header: bool | None = None,
) -> Table:
    """A table from rows of Python values, the header among them."""
    target = workspace.new_file()
    with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerows(
            map(as_cell, row) if any(x not in ("", None) for x in row) else () for row in rows
        )
    as_written = replace(
        options, encoding="utf-8", delimiter=",", no_quotes=False, header=header or options.header
    )
    return open_delimited(TextFile(name, target, "utf-8"), workspace, as_written, copy=True)


def as_cell(value: object) -> object:
    # A workbook stores every number as a float, and shows 15 digits of it.
    if isinstance(value, float):
        return int(value) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, str):
        return value.replace("\r", "\n")
    return getattr(value, "value", value)  # an error cell, as its text


def _needs_rewriting(head: str, delimiter: str, options: ReadOptions) -> bool:
    """DuckDB takes a quote after several spaces as text, and each space as a delimiter."""
    if delimiter == " ":
        return True
    if options.no_quotes or ' "' not in head:
        return False
    outside_quotes = re.sub(r'"[^"]*"', '"', head)
    return re.search(rf'(?m)(^|{re.escape(delimiter)}) +"', outside_quotes) is not None


def _rewritten(file: TextFile, delimiter: str, workspace: Workspace, options: ReadOptions) -> Table:
    with TextFile.open(file.name, file.path, options.encoding, search=True).text() as stream:
        lines = (line.strip("\ufeff \n") + "\n" for line in stream)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            return open_rows(file.name, rows, workspace, options)
        except (csv.Error, UnicodeError) as error:
            raise InputError(f"{file.name!r}, line {rows.line_num} is broken: {error}.") from None


def _table_rows(reading: _Reading) -> list[_Row]:
    """Without a header, rows with gaps may have passed for titles."""
    width = len(reading.header.cells)
    return [
        *(row for row in reading.titles if len(row.cells) == width),
        reading.header,
        *reading.rows,
    ]


def _has_header(name: str, reading: _Reading, options: ReadOptions) -> bool:
    """A header is unlike the cells under it: text over numbers, or a value that no row has."""
    first, *rows = [row.cells for row in _table_rows(reading)]
    if options.header is not None:
        return options.header
    named = [each for each in options.named_columns() if not each.startswith(NAMELESS)]
    if len(named) < len(options.named_columns()) and not first[0].startswith(NAMELESS):
        return False
    rows = [row for row in rows if len(row) == len(first) and row != first]
    if (
        not rows
        or count_known(reading.header.cells, named)
        or options.layout in ("counts", "table")
    ):
        return True
    n_like = n_unlike = 0
    for cell, *others in zip(first, *rows, strict=True):
        below = [other for other in others if other and not is_missing_marker(other)]
        if not (cell and below) or is_missing_marker(cell):
            continue
        if sum(map(looks_numeric, below)) > len(below) / 2:
            if not looks_numeric(cell):
                return True
            n_like += 1
        elif cell in below:
            n_like += 1
        else:
            n_unlike += 2 * len(set(below)) <= len(below)
    if n_like <= n_unlike:
        return True
    # Raters or categories may be numbered.
    for start in range(min(2, len(first) - 1)):
        if first[start:] in ([str(n + k) for n, _ in enumerate(first[start:])] for k in (0, 1)):
            if start and first[0] and len(first) < 4:
                continue
            raise Doubt(
                f"{name!r} starts with {listed(first)}, which could be names or labels. Pass "
                f"{option('header', True)} or {option('header', False)}.",
                [{"header": True}, {"header": False}],
            )
    return False


def _source(
    file: TextFile,
    names: list[str],
    delimiter: str,
    options: ReadOptions,
    long_rows: bool,
    has_header: bool,
) -> str:
    quote = literal("" if options.no_quotes else '"')
    columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(len(names)))
    call = (
        f"read_csv({path_literal(file.path)}, auto_detect = false, header = {has_header}, "
        f"strict_mode = true, hive_partitioning = false, compression = 'none', "
        f"delim = {literal(delimiter)}, quote = {quote}, escape = {quote}, columns = {{{columns}}}"
    )
    if long_rows:
        call += f", max_line_size = {_MAX_ROW_BYTES}, buffer_size = {_MAX_ROW_BYTES}"
    else:
        call += f", buffer_size = {_BUFFER_BYTES}"
    if _omits_last_two(names) or file.ends_in_long_line():  # threads get lost in a long cell
        call += ", parallel = false"
    if not _omits_last_two(names):
        return call + ")"
    # No cell equals this null marker, so a null is a field that was not there.
    return (
        f"{call}, null_padding = true, nullstr = '\x01') WHERE CASE WHEN "
        f"c{len(names) - 3} IS NULL THEN error('the row that starts with ' || c0 || "
        "' has too few fields') ELSE true END"
    )


def _omits_last_two(names: list[str]) -> bool:
    """MTurk leaves these two columns off each row until a requester fills them in."""
    return len(names) > 2 and [name_key(name) for name in names[-2:]] == ["approve", "reject"]


def _read_head(head: str, delimiter: str, options: ReadOptions) -> _Reading | None:
    reader = csv.reader(
        (line.strip(" \n") + "\n" for line in io.StringIO(head)),
        delimiter=delimiter,
        skipinitialspace=True,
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
    return next(
        (
            at
            for at in range(first)
            if len(top[at]) == len(top[first]) and sum(map(bool, top[at])) > 2
        ),
        first,
    )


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
