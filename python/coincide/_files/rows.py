"""Scan one table and keep the rows that count, remembering where each came from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import MISSING, Column
from coincide._columns.values import is_program_marker
from coincide._data.build import is_id
from coincide._errors import Doubt, InputError, listed, option
from coincide._files.cells import is_missing, rows_where, stripped, tidied, value_counts
from coincide._files.exports import LABEL_STUDIO
from coincide._files.footers import n_summary_rows
from coincide._files.formats.sources import file_errors
from coincide._files.formats.table import FILE_NAME, Table, literal
from coincide._files.numbers import looks_numeric, spelling, spellings, tidy
from coincide._files.options import ReadOptions, as_list
from coincide._files.roles import Exclusion, TableRoles
from coincide._files.survey import numbers_of
from coincide._files.times import time_expressions

_UPLOAD_PREFIX = r"^/data/upload/(\d+/)?[0-9a-f]{8}-"
_ID_MARKERS = {
    "null",
    "NULL",
    "Null",
    "nan",
    "NaN",
    "#N/A",
    "<NA>",
    "\\N",
    "NA",
    "N/A",
    "None",
    "-",
}
_SPELT = ("rater", "by", "question")  # always text; few, so spelt after the scan


@dataclass
class Rows:
    """Columns by alias: item0, item1, ... and cell0, cell1, ..., the other roles by name."""

    table: Table
    roles: TableRoles
    columns: dict[str, Column]
    left_out: Counter[str]
    positions: NDArray[np.intp] | None = None  # in the file, once some rows are left out

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def aliases(self, prefix: str) -> list[str]:
        return [alias for alias in self.columns if alias.startswith(prefix)]

    def leave_out(self, mask: NDArray[np.bool_], reason: str) -> None:
        if count := int(np.count_nonzero(mask)):
            self.left_out[reason] += count
            self.keep(np.flatnonzero(~mask))

    def keep(self, kept: NDArray[np.intp]) -> None:
        self.columns = {alias: column.take(kept) for alias, column in self.columns.items()}
        self.positions = kept if self.positions is None else self.positions[kept]

    def place(self, row: int) -> str:
        if self.table.is_sample:
            return f"A row of {self.table.name!r}"
        position = row if self.positions is None else int(self.positions[row])
        return f"{self.table.name!r}, data row {position + 1}"

    def locate(self, cell: str, prefixes: Sequence[str]) -> str | None:
        """The place of the first cell with this text, for an error message."""
        for alias in (alias for prefix in prefixes for alias in self.aliases(prefix)):
            found = rows_where(self.columns[alias], lambda value: spelling(value) == spelling(cell))
            if found.any():
                return self.place(int(found.argmax()))
        return None


def expressions(table: Table, roles: TableRoles, native: bool) -> dict[str, str]:
    """SQL for each alias of `Rows`. With `native`, numeric columns stay numbers."""

    def value(name: str) -> str:
        return table.columns[name] if native else table.text(name)

    sql = {f"item{index}": value(name) for index, name in enumerate(roles.item)}
    if roles.tool == LABEL_STUDIO:  # each upload of one image gets a random prefix
        sql = {
            f"item{index}": f"regexp_replace({table.text(name)}, {literal(_UPLOAD_PREFIX)}, '')"
            for index, name in enumerate(roles.item)
        }
    sql |= {f"cell{index}": value(name) for index, name in enumerate(roles.spread)}
    sql |= {f"where{index}": table.text(name) for index, name in enumerate(roles.where)}
    for role, name in roles.single.items():
        if role == "time":
            sql |= time_expressions(table, name)
        else:
            sql[role] = table.columns[name] if role in _SPELT else value(name)
    sql |= excluded(table, roles)
    for alias in roles.labels() if "withdrawn" in sql else ():
        sql[alias] = f"CASE WHEN {sql['withdrawn']} IS NULL THEN {sql[alias]} END"
    return sql


def excluded(table: Table, roles: TableRoles) -> dict[str, str]:
    """SQL for the reason that the tool, or the rater, gives for leaving a row out."""
    sql = {}
    for alias, is_answer in (("excluded", False), ("withdrawn", True)):
        if cases := [_case(table, e) for e in roles.exclusions if e.is_answer == is_answer]:
            sql[alias] = f"CASE {' '.join(cases)} END"
    return sql


def _case(table: Table, exclusion: Exclusion) -> str:
    test = "<> ''" if exclusion.value is None else f"= {literal(exclusion.value)}"
    return (
        f"WHEN lower(trim({table.text(exclusion.column)})) {test} THEN {literal(exclusion.reason)}"
    )


def scan(table: Table, roles: TableRoles, options: ReadOptions, native: bool) -> Rows:
    """Read the chosen columns in one pass."""
    sql = expressions(table, roles, native)
    if "" in spellings(options.recode):  # an empty cell is to become a label
        unless = f"CASE WHEN {sql.get('withdrawn', 'NULL')} IS NULL THEN"
        sql |= {
            alias: f"{unless} coalesce({table.text(name)}, '') END"
            for alias, name in roles.labels().items()
        }
    with file_errors(table.name):
        rows = Rows(table, roles, table.read(sql), Counter())
    for role in _SPELT:
        if roles.single.get(role) in table.numeric:
            rows.columns[role] = rows.columns[role].recode(
                spellings(rows.columns[role].values.tolist())
            )
    if not len(rows):
        return rows
    _refuse_cut_label(rows)
    ids = list(filter(is_id, rows.columns))
    for alias in ids:
        rows.columns[alias] = (tidied if alias == "rater" else stripped)(rows.columns[alias])
    _leave_out_repeated_headers(rows)
    _leave_out_empty_rows(rows, ids)
    if "excluded" in rows.columns:
        for reason in rows.columns["excluded"].values.tolist():
            rows.leave_out(rows_where(rows.columns["excluded"], {reason}.__contains__), reason)
    if roles.spread and not table.is_sample:
        grid = [rows.columns[alias] for alias in (*ids, *rows.aliases("cell"))]
        rows.leave_out(np.arange(len(rows)) >= len(rows) - n_summary_rows(grid), "summary row")
    _leave_out_marked_ids(rows, ids, options)
    if "order" in rows.columns:
        rows.keep(np.argsort(numbers_of(rows.columns.pop("order")), kind="stable"))
    return rows


def apply_filters(parts: Sequence[Rows], complete: bool) -> None:
    """Keep the rows that `where` asks for. A value that `complete` parts lack is a slip."""
    for index, (name, values) in enumerate(parts[0].roles.where.items()):
        alias, wanted = f"where{index}", set(spellings(values))
        present = {s for rows in parts for s in spellings(rows.columns[alias].values.tolist())}
        if complete and (absent := sorted(wanted - present - {""})):
            raise InputError(
                f"{option('where')}: no row has {listed(absent)} in the column {name!r}, whose "
                f"values are {listed(sorted(present))}."
            )
        for rows in parts:
            keep = rows_where(rows.columns[alias], lambda v, w=wanted: spelling(v) in w)  # type: ignore[misc]
            rows.leave_out(~keep, f"filtered out by {name!r}")


def require_ids(rows: Rows) -> None:
    """A label must say whose it is and what it is about."""
    for alias, name in rows.roles.by_alias().items():
        if is_id(alias) and rows.columns[alias].has_missing:
            empty = is_missing(rows.columns[alias])
            raise InputError(
                f"{rows.place(int(empty.argmax()))} has a label, but nothing in the column "
                f"{name!r}. Fill it in or remove the row."
            )


def _leave_out_marked_ids(rows: Rows, ids: list[str], options: ReadOptions) -> None:
    """What a program writes for no id would gather unrelated rows into one item or rater."""
    for alias in () if options.keep_excluded else ids:
        column = rows.columns[alias]
        found = column.dictionary.take(np.flatnonzero(column.dictionary.among(_ID_MARKERS)))
        some = column.dictionary.take(np.arange(min(column.n_values, 50) * bool(len(found))))
        are_numbered = all(any(map(str.isdigit, x)) for x in some if x not in _ID_MARKERS)
        for marker in (
            x
            for x in found
            if is_program_marker(x) or (are_numbered and len(some) > len(found) + 5)
        ):
            marked = rows_where(rows.columns[alias], {marker}.__contains__)
            if marker not in spellings(as_list(options.missing)):
                raise Doubt(
                    f"{rows.place(int(marked.argmax()))} has {marker!r} in the column "
                    f"{rows.roles.by_alias()[alias]!r}. If that means no id, leave such rows out "
                    f"with {option('missing', marker)}; if it is one, pass "
                    f"{option('keep_excluded', True)}.",
                    [{"missing": [marker]}]
                    + [{"keep_excluded": True}] * (not are_numbered and alias.startswith("item")),
                )
            rows.leave_out(marked, f"id {marker!r} is missing")


def _leave_out_empty_rows(rows: Rows, ids: list[str]) -> None:
    """Rows without a label that also lack an id, such as the delimiters under a table."""
    if gaps := [is_missing(rows.columns[a]) for a in ids if rows.columns[a].has_missing]:
        lacks_id = np.logical_or.reduce(gaps)
        for alias in rows.roles.labels():
            lacks_id &= rows_where(rows.columns[alias], lambda value: not spelling(value))
        for alias in rows.aliases("excluded"):  # these have a better reason
            lacks_id &= is_missing(rows.columns[alias])
        rows.leave_out(lacks_id, "empty row")


def _leave_out_repeated_headers(rows: Rows) -> None:
    """Files joined end to end repeat their header."""
    names = rows.roles.by_alias().items()
    headings = {
        a: n
        for a, n in names
        if a.startswith(("label", "cell", "rater", "item")) and n != FILE_NAME
    }
    is_header: Any = len(headings) > 1
    for alias, name in headings.items():
        column = rows.columns[alias]
        same = {name, name.upper(), name.lower(), "\ufeff" + name, f" {name}", f"{name} "}
        if not column.dictionary.among(same).any():
            return
        is_header = is_header & rows_where(column, same.__contains__)
    rows.leave_out(is_header, "repeated header")


def _refuse_cut_label(rows: Rows) -> None:
    """A file cut within its last cell still parses, but leaves the start of a label."""
    last_cells = rows.roles.labels()
    for alias, name in last_cells.items():
        if name != rows.table.ends_inside:
            continue
        code = int(rows.columns[alias].codes[-1])
        if code == MISSING or value_counts(rows.columns[alias])[code] > 1:
            continue
        last = tidy(rows.columns[alias].dictionary[code])
        if not last or looks_numeric(last):
            continue
        labels = [tidy(v) for a in last_cells for v in rows.columns[a].values]
        # A label that ends where a word of a longer one does, as "a" and "a|b", is whole.
        longer = [v for v in labels if v.startswith(last) and v[len(last) :][:1].isalpha()]
        if longer and labels.count(last) == 1:
            raise InputError(
                f"{rows.place(len(rows) - 1)} ends the file with {listed([last])}, the start of "
                f"{listed(longer[:1])}: the file looks truncated. If it is whole, add a line end."
            )
