"""Workbooks: the sheets with labels, each read as any other table."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

from coincide._errors import Doubt, InputError, listed, option
from coincide._files.formats.delimited import as_cell, header_position, open_rows
from coincide._files.formats.names import count_known
from coincide._files.formats.table import Table, Workspace, name_key
from coincide._files.options import ReadOptions
from coincide._notes import note


def open_spreadsheet(
    name: str, path: Path, workspace: Workspace, options: ReadOptions
) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise InputError(
                f"{name!r} has no sheet {options.sheet!r}, only {listed(book.sheet_names)}."
            )
        titles = book.sheet_names if options.sheet is None else [options.sheet]
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=True) for title in titles}
    except CalamineError as error:
        raise InputError(
            f"{name!r} is truncated, too large or not a workbook: {error}. Unpack other archives."
        ) from None
    tops = {title: sheet.to_python(nrows=30) for title, sheet in sheets.items() if sheet.height}
    if not tops:
        raise InputError(f"{name!r} is empty.")
    chosen, tables = _with_labels(name, tops, options), []
    for title in chosen:
        rows: list[Any] = sheets[title].to_python(skip_empty_area=False, preserve_errors=True)
        for (top, left), (bottom, _) in sheets[title].merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards holds for each row
                row[left : left + 1] = rows[top][left : left + 1]
        tables.append(
            open_rows(f"{name}[{title}]" if chosen[1:] else name, rows, workspace, options)
        )
        tables[-1].sheet = title if chosen[1:] else None
    if others := [title for title in tops if title not in chosen]:
        tables[0].notes.append(note("sheets_skipped", sheets=listed(others)))
    return tables


def _with_labels(name: str, tops: dict[str, list[Any]], options: ReadOptions) -> list[str]:
    """The sheets that share a header, or else the only one with usual column names."""
    alike, known = defaultdict(list), []
    for title, top in tops.items():
        rows = [cells for row in top if any(cells := [str(as_cell(x)).strip() for x in row])]
        header = rows[header_position(rows, options)] if rows else []
        keys = (name_key(cell).replace(name_key(title), "") for cell in header if cell)
        alike[frozenset(keys)].append(title)
        known += [title] * (count_known(header, options.named_columns()) >= 2)
    shared = [titles for header, titles in alike.items() if len(titles) > 1 < len(header)]
    for found in [list(tops)] * (len(tops) == 1), shared, [[title] for title in known]:
        if len(found) == 1 and set(known) <= set(found[0]):
            return found[0]
    if len(shared) == 1 and set(shared[0]) <= set(known):
        return shared[0]
    raise Doubt(
        f"{name!r} has the sheets {listed(tops)}; pick one with {option('sheet')}.",
        [{"sheet": title} for title in tops],
    )
