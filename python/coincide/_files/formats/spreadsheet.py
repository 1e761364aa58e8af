"""Workbooks: one sheet, written out as CSV so that it is read as any other table."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from coincide._errors import InputError, listed, option
from coincide._files.formats.delimited import open_delimited
from coincide._files.formats.names import count_known
from coincide._files.formats.table import Table, Workspace
from coincide._files.formats.text import TextFile
from coincide._files.options import ReadOptions
from coincide._notes import note


def open_spreadsheet(name: str, path: Path, workspace: Workspace, options: ReadOptions) -> Table:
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
        raise InputError(f"{name!r} is truncated, too large or not a workbook: {error}.") from None

    tops = {title: sheet.to_python(nrows=30) for title, sheet in sheets.items() if sheet.height}
    named = options.named_columns()
    with_labels = [
        title
        for title, top in tops.items()
        if len(tops) == 1 or any(count_known(map(str, row), named) >= 2 for row in top)
    ]
    if not tops:
        raise InputError(f"{name!r} is empty.")
    if len(with_labels) != 1:
        raise InputError(
            f"{name!r} has the sheets {listed(tops)}; pick one with {option('sheet')}."
        )
    sheet = sheets[with_labels[0]]
    rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards holds for each row
            row[left : left + 1] = rows[top][left : left + 1]
    table = open_rows(name, rows, workspace, options)
    if len(tops) > 1:
        table.notes.append(note("sheet_chosen", sheet=with_labels[0]))
    return table


def open_rows(
    name: str, rows: Iterable[Sequence[object]], workspace: Workspace, options: ReadOptions
) -> Table:
    """A table from rows of Python values, the header among them."""
    target = workspace.new_file()
    with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    as_written = replace(options, encoding="utf-8", delimiter=",", no_quotes=False)
    return open_delimited(TextFile(name, target, "utf-8"), workspace, as_written)


def _cell(value: object) -> object:
    # A workbook stores every number as a float, and shows 15 digits of it.
    if isinstance(value, float):
        return int(value) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, str):
        return value.replace("\r", "\n")
    return getattr(value, "value", value)  # an error cell, as its text
