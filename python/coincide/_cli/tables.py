"""A table as CSV, TSV or Parquet."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._cli.output import STANDARD_OUTPUT, draft_of, say, write_text
from coincide._columns.export import of_one_type
from coincide._columns.values import object_array
from coincide._errors import InputError
from coincide._files.formats.table import connect, identifier, literal
from coincide._reporting.plain import to_plain
from coincide._table import Table

_FORMATS = {
    "": "FORMAT csv",
    ".csv": "FORMAT csv",
    ".tsv": "FORMAT csv, DELIMITER '\t'",
    ".parquet": "FORMAT parquet",
}
_FORMULA = r"^(\s*[-+=@][\s\S]|[\t\r])"
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


def format_of(name: str | None) -> str:
    suffix = Path(name or "").suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"Cannot write {suffix!r} files; name a .csv, .tsv or .parquet file.")
    return _FORMATS[suffix]


def write_table(table: Table, name: str | None) -> None:
    import duckdb

    if name in (None, STANDARD_OUTPUT) and sys.stdout is not None and sys.stdout.isatty():
        write_text(f"{table!r}\n", None)  # CSV would pass a label's escape codes to the terminal
        say("for all the rows as CSV, pass --output or use a pipe.")
        return
    kind = format_of(name)
    with draft_of(name) as draft, connect(draft.parent) as connection:
        # A column's type is otherwise guessed from a sample, which may hold nothing but nulls.
        connection.execute(f"SET pandas_analyze_sample = {max(len(table), 1)}")
        connection.register("result", _flat_columns(table))
        result = connection.table("result")
        texts = [c for c, t in zip(result.columns, result.types, strict=True) if t == "VARCHAR"]
        texts = texts if "csv" in kind else []
        cells = ", ".join(_cell(column, column in texts) for column in result.columns)
        try:
            connection.execute(
                f"COPY (SELECT {cells} FROM result) TO {literal(str(draft))} ({kind})"
            )
        except duckdb.IOException as error:
            raise OSError(str(error).rpartition(": ")[2]) from None
        for note in table.notes:
            say(note)
        risky = result.filter(" OR ".join(["false", *map(_is_formula, texts)]))
        if n_marked := len(risky):
            say(
                f"in {n_marked:,} rows, text that a spreadsheet would run as a formula now starts "
                "with an apostrophe. Parquet keeps it as it is."
            )


def _is_formula(column: str) -> str:
    cell = identifier(column)
    return (
        f"(regexp_matches({cell}, {literal(_FORMULA)}) "
        f"AND NOT regexp_full_match({cell}, {literal(_NUMBER)}))"
    )


def _cell(column: str, guarded: bool) -> str:
    cell = identifier(column)
    return f"if({_is_formula(column)}, '''' || {cell}, {cell}) AS {cell}" if guarded else cell


def _flat_columns(table: Table) -> dict[str, NDArray[Any]]:
    """A set becomes a JSON list, as `read` takes it."""
    flat = {}
    for name, column in table.flat_columns().items():
        if column.dtype.kind not in "OU":
            flat[name] = np.ascontiguousarray(column)
            continue
        sets = {cell for cell in set(column) if isinstance(cell, frozenset)}
        texts = {cell: json.dumps(to_plain(cell), ensure_ascii=False) for cell in sets}
        cells = (
            object_array(list(map(texts.get, column, column))) if sets else column.astype(object)
        )
        flat[name] = of_one_type(cells)
    return flat
