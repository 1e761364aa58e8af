"""SPSS, Stata and SAS files, with their value labels and declared missing values."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

from coincide._errors import InputError
from coincide._files.formats.delimited import open_rows
from coincide._files.formats.table import Table, Workspace
from coincide._files.options import ReadOptions

READERS = {
    **dict.fromkeys((".sav", ".zsav"), "read_sav"),
    **{f".{kind}": f"read_{kind}" for kind in ("dta", "por", "sas7bdat")},
    ".xpt": "read_xport",
}


def open_statistical(name: str, path: Path, workspace: Workspace, options: ReadOptions) -> Table:
    try:
        pyreadstat = import_module("pyreadstat")
    except ImportError:
        raise InputError(f'{name!r} needs pyreadstat: pip install "coincide[spss]"') from None
    read = getattr(pyreadstat, READERS[Path(name).suffix.lower()])
    try:
        columns, about = read(str(path), output_format="dict", encoding=options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{name!r} is damaged or truncated: {error}.") from None
    rows = ([None if x != x else x for x in row] for row in zip(*columns.values(), strict=True))
    table = open_rows(name, [list(columns), *rows], workspace, options, header=True)
    table.value_labels = about.variable_value_labels
    return table
