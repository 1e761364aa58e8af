"""One opened file: its column names, a few rows, and a DuckDB query for the rest."""

from __future__ import annotations

import glob
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coincide._columns.columns import Column, values_or_none
from coincide._columns.frames import read_columns
from coincide._errors import InputError, listed, option
from coincide._notes import Note

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

SAMPLE_ROWS = 200
FILE_NAME = "(file name)"  # a column that each of several files or sheets gets
ROW_NUMBER = "(row number)"  # and one that stands in for an id


@dataclass
class Workspace:
    """The connection, and a folder for copies that lasts as long as it does."""

    connection: DuckDBPyConnection
    folder: Path
    n_copies: int = 0

    def new_file(self) -> Path:
        self.n_copies += 1
        return self.folder / str(self.n_copies)


@dataclass
class Table:
    """A file as named columns. Cells are text or null, except in Parquet's `numeric` columns."""

    name: str
    workspace: Workspace
    source: str  # a FROM clause
    columns: dict[str, str]  # name -> SQL expression
    numeric: frozenset[str] = frozenset()
    notes: list[Note] = field(default_factory=list)
    head: dict[str, list[str]] | None = None
    lines_above_header: int = 0
    ends_inside: str | None = None  # the last column, if the file has no final line end
    is_parquet: bool = False
    is_sample: bool = False  # some of a file's rows, which do not know their places in it
    # For when DuckDB refuses the file: opens a regular copy, or raises with the exact place.
    tidy: Callable[[], Table | None] | None = None
    sheet: str | None = None  # if it is one of several
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)  # by column

    def __post_init__(self) -> None:
        self.stored = list(self.columns.values())  # a plan may add columns of its own

    def replace(self, names: Iterable[str], columns: Mapping[str, str]) -> None:
        """Put new columns in the place of some old ones."""
        for name in list(names):
            del self.columns[name]
        self.columns |= columns
        self.head = None
        self.numeric -= columns.keys()
        self.__dict__.pop("sample", None)

    def derived(self, selects: Sequence[Mapping[str, str]]) -> Table:
        """A table of other rows: those of each select in turn, as SQL by column name."""
        queries = (
            f"SELECT {', '.join(f'{sql} AS c{i}' for i, sql in enumerate(select.values()))} "
            f"FROM {self.source}"
            for select in selects
        )
        columns = {name: f"c{i}" for i, name in enumerate(selects[0])}
        numeric = frozenset(n for n in self.numeric if selects[0].get(n) == self.columns[n])
        source = f"({' UNION ALL '.join(queries)})"
        return Table(
            self.name, self.workspace, source, columns, numeric, self.notes, sheet=self.sheet
        )

    def text(self, name: str) -> str:
        """SQL for a column as text; a whole number has no ".0", whatever type stores it."""
        sql = self.columns[name]
        return rf"regexp_replace({sql}::VARCHAR, '\.0$', '')" if name in self.numeric else sql

    def count(self, test: str = "true") -> int:
        """The rows that pass an SQL test."""
        return int(self.relation({"n": f"count(*) FILTER ({test})"}).fetchall()[0][0])

    def relation(
        self,
        expressions: Mapping[str, str],
        limit: int | None = None,
        order: str = "",
        test: str = "",
    ) -> DuckDBPyRelation:
        """A lazy relation with one column for each alias and SQL expression."""
        selected = ", ".join(f"{sql} AS {identifier(alias)}" for alias, sql in expressions.items())
        source = f"(FROM {self.source}) WHERE {test}" if test else self.source
        tail = f" ORDER BY {order}" * bool(order) + f" LIMIT {limit}" * (limit is not None)
        return self.workspace.connection.sql(f"SELECT {selected} FROM {source}{tail}")

    def read(self, expressions: Mapping[str, str], *rows: Any) -> dict[str, Column]:
        """Encode the expressions in one pass over the file. `rows` are as for `relation`."""
        import duckdb

        try:
            return read_columns(self.relation(expressions, *rows), list(expressions))
        except (duckdb.Error, ValueError, RuntimeError) as error:
            if (copy := self.tidy() if self.tidy else None) is None:
                raise unreadable(self.name, error, self.lines_above_header) from None
        if copy.stored != self.stored:
            raise InputError(f"{self.name!r} mixes text encodings; pass {option('encoding')}.")
        self.source, self.notes, self.tidy = copy.source, copy.notes, copy.tidy
        return self.read(expressions, *rows)

    @cached_property
    def sample(self) -> dict[str, list[str]]:
        """The first rows of each column, as stripped text."""
        if self.head is not None:
            return self.head
        texts = {str(index): self.text(name) for index, name in enumerate(self.columns)}
        cells = self.read(texts, SAMPLE_ROWS).values()
        return {
            name: [(x or "").strip() for x in values_or_none(column.values, column.codes)]
            for name, column in zip(self.columns, cells, strict=True)
        }


def connect(folder: Path) -> DuckDBPyConnection:
    """A connection that fetches no extension, prints nothing, and spills into the folder."""
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    connection = duckdb.connect(config=dict(offline))
    connection.execute(
        f"SET temp_directory = {literal(str(folder / 'spill'))}; "
        "SET enable_progress_bar = false; SET TimeZone = 'UTC'"
    )
    return connection


def name_key(name: str) -> str:
    """A column name without the case, spaces and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def distinct_names(header: Sequence[str]) -> list[str]:
    """Number the blank and the repeated names of a header, so that none is picked by accident."""
    names = [name.strip() for name in header]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name or 'unnamed'} ({position})"
        for position, name in enumerate(names, 1)
    ]


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def path_literal(path: Path) -> str:
    """A path that DuckDB takes for neither a pattern nor a URL."""
    return literal(glob.escape(str(path.absolute())))


def unreadable(name: str, error: Exception, lines_above_header: int = 0) -> InputError:
    """DuckDB's complaint about a file, without its advice on options that users do not have."""
    message = str(error)
    if row := re.search(r"CSV Error on Line: (\d+)\s+Original Line: ?(.*)", message):
        place = f"{name!r}, line {int(row[1]) + lines_above_header} ({listed([row[2].strip()])})"
        if widths := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
            cause = (
                f"has more than the header's {widths[1]} fields. Put quotes around any cell that "
                "holds the delimiter"
                if int(widths[2]) > int(widths[1])
                else f"has {widths[2]} of the header's {widths[1]} fields: the row is broken or "
                "the file is truncated. Mend or remove the row"
            )
            return InputError(f"{place} {cause}.")
        if "Maximum line size" in message:
            return InputError(f"{place} is longer than 32 MB. Remove the column that makes it so.")
        if "unterminated quote" in message:
            return InputError(
                f"{place} has a quote that is not closed: the row is broken or the file is "
                f"truncated. If quotes are ordinary text here, pass {option('no_quotes', True)}."
            )
    cause = re.sub(r"^.*?Error: | in file \".*\"", "", message.splitlines()[0]).strip(" .")
    return InputError(f"{name!r} is damaged or truncated: {repr(cause)[1:-1]}.")
