"""Tally Parquet files of any size within a memory limit.

The rows are split on disk by item, or by cluster, and each part is read as `coincide.read` reads a
file. What a label means depends on all the others, so a first pass settles that.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from coincide import _core
from coincide._columns.columns import encode
from coincide._errors import InputError
from coincide._files.cells import rows_where
from coincide._files.labels import CleanLabels, Label, clean_labels
from coincide._files.numbers import CellError, spelling, spellings
from coincide._files.options import ReadOptions, as_list
from coincide._files.ratings import labelled_rows, no_labels, rater_case_notes, ratings_of_rows
from coincide._files.reading import columns_used, refuse_unlike_files
from coincide._files.roles import Roles, choose_columns
from coincide._files.rows import Rows, apply_filters, expressions, require_ids, scan
from coincide._files.sources import Paths, expand_paths, file_errors, open_tables
from coincide._files.table import Table
from coincide._ratings import Ratings
from coincide._summaries.buckets import bare_id, buckets, count_rows
from coincide._summaries.memory import Budget, parse_size
from coincide._summaries.tally import Tally, tally_of
from coincide._summaries.union import ROW_NUMBER, unite

__all__ = ["Tallied", "fits_in_memory", "parse_size", "tally_files"]

_CELL_BYTES, _TEXT_BYTES, _CHARACTER_BYTES = 30, 40, 3  # while rows are read, encoded and grouped
_NEW_LABEL_BYTES = 300  # as each of continuous scores is
_HEAD = 10_000
_DISTINCT_VALUE_BYTES = 600
_PROFILE_ENTRY_BYTES = 80
_THREAD_BYTES = 100_000_000


@dataclass(frozen=True)
class Tallied:
    """A tally, and how it was had from the files. The other fields are as in `Loaded`."""

    tally: Tally
    n_raters: int | None
    columns: Mapping[str, str]
    source_kind: str
    left_out: Mapping[str, int]
    paths: tuple[str, ...]


def fits_in_memory(paths: Paths, options: ReadOptions, memory_limit: int | None = None) -> bool:
    """Whether to read the files whole: they are small enough, or `tally_files` cannot take them."""
    names, budget = expand_paths(paths), Budget.of(memory_limit)
    if not all(map(is_parquet, names)):
        return True
    with open_tables(names, options) as tables:
        needed = 0
        for table, roles in zip(tables, _choose_all(tables, options), strict=True):
            with file_errors(table.name):
                needed += count_rows(table) * _row_bytes(table, roles) * max(1, len(roles.spread))
    return needed <= budget.rows + budget.database


def tally_files(
    paths: Paths, options: ReadOptions, memory_limit: int | None = None, *, condense: bool = False
) -> Tallied:
    """Give ``load(paths, options).ratings.tally()`` in `memory_limit` bytes, spilling to TMPDIR.

    The limit is by default half of the machine's memory. `condense` applies `Tally.condense`.
    """
    names, budget = expand_paths(paths), Budget.of(memory_limit)
    if others := [name for name in names if not is_parquet(name)]:
        raise InputError(
            f"Only Parquet files can be read within a memory limit, and {others[0]!r} is not one. "
            "Convert it, or leave out --memory-limit."
        )
    with open_tables(names, options) as tables:
        chosen = _choose_all(tables, options)
        refuse_unlike_files(tables, chosen)
        with _within(budget, tables[0]):
            table, roles = unite(tables, chosen, options)
            reader = _Reader(table, roles, options, budget)
            total = Tally()
            for ratings in reader:
                part = tally_of(ratings._contents, hold_ids=False)
                total += part.condense() if condense else part
                _refuse_large_tally(total, budget)
    if not total.n_labels:
        raise no_labels([Rows(table, roles, {}, Counter())], reader.left_out)
    raters = sorted(map(str, reader.raters))
    notes = [*reader.clean.notes, *rater_case_notes(encode(raters))]
    columns = {r: name for r, name in columns_used(chosen).items() if r not in ("gold", "time")}
    return Tallied(
        total._with_notes(*notes),
        len(raters) if "rater" in roles.single else None,
        columns,
        chosen[0].tool or chosen[0].layout,
        dict(+reader.left_out),
        tuple(names),
    )


class _Reader:
    """Yields ratings of disjoint items and clusters, and notes the raters and the rows left out."""

    def __init__(self, table: Table, roles: Roles, options: ReadOptions, budget: Budget) -> None:
        self.table, self.roles, self.options, self.budget = table, roles, options, budget
        self.left_out = Counter[str]()
        self.raters: set[Any] = set()
        self.clean = CleanLabels([], [], None)
        self.meaning: dict[Any, Label] | None = None

    def __iter__(self) -> Iterator[Ratings]:
        self._settle_labels()
        sql = expressions(self.table, self.roles)
        keys = [bare_id(self.table, sql[a]) for a in sql if a.startswith("item") or a == "by"]
        most_rows = self.budget.rows // _row_bytes(self.table, self.roles)
        ordered = self.options.duplicates != "error"
        if "cluster" in sql:
            # Split by cluster, an item that has two would be cut in half without a word.
            for bucket in buckets(self.table, keys, most_rows, self.budget, ordered):
                self._ratings(bucket, Counter())
            keys = [bare_id(self.table, sql["cluster"])]
        for bucket in buckets(self.table, keys, most_rows, self.budget, ordered):
            if ratings := self._ratings(bucket, self.left_out):
                self.raters.update(ratings.raters)
                if len(self.raters) * _DISTINCT_VALUE_BYTES > 4 * self.budget.results:
                    raise self.budget.exceeded("There are too many raters")
                yield ratings
            del ratings

    def _settle_labels(self) -> None:
        """Read one row for each label and filter value: enough to check and clean them all."""
        table, roles, options = self.table, self.roles, self.options
        label = roles.single["label"]
        plain_numbers = label in table.numeric and not (
            options.recode or options.separator or options.labels_as == "text"
        )
        plain_numbers &= options.categories is None
        deciding = {*roles.where, *(each.column for each in roles.exclusions)}
        deciding |= set() if plain_numbers else {label}
        if not deciding:
            return
        columns = (
            sql if name in deciding else f"any_value({sql}) AS {sql}"
            for name, sql in table.columns.items()
        )
        most = self.budget.results // _DISTINCT_VALUE_BYTES
        source = f"(SELECT {', '.join(columns)} FROM {table.source} GROUP BY ALL LIMIT {most + 1})"
        rows = scan(replace(table, source=source), roles, options, native=True)
        if len(rows) + rows.left_out.total() > most:
            raise self.budget.exceeded("There are too many different labels or filter values")
        apply_filters([rows])
        if not plain_numbers:
            written = rows.columns["label"].values.tolist()
            self.clean = self._cleaned(written)
            self.meaning = dict(zip(written, self.clean.labels, strict=True))

    def _cleaned(self, written: list[Any]) -> CleanLabels:
        try:
            return clean_labels(written, self.options)
        except CellError as error:
            raise InputError(f"{self.table.name!r}: {error}") from None

    def _ratings(self, bucket: Table, left_out: Counter[str]) -> Ratings | None:
        rows = _Unplaced(**vars(scan(bucket, self.roles, self.options, native=True)))
        for index, (name, values) in enumerate(self.roles.where.items()):
            wanted = set(spellings(values))
            keep = rows_where(rows.columns[f"where{index}"], lambda v, w=wanted: spelling(v) in w)  # type: ignore[misc]
            rows.leave_out(~keep, f"filtered out by {name!r}")
        require_ids(rows)
        left_out += rows.left_out
        items = rows.aliases("item")
        columns = {a: c for a, c in rows.columns.items() if not a.startswith(("where", "excluded"))}
        written = columns["label"]
        if self.meaning is not None:
            columns["label"] = written.recode(self.meaning[v] for v in written.values.tolist())
        elif as_list(self.options.missing):
            columns["label"] = written.recode(self._cleaned(written.values.tolist()).labels)
        kept = labelled_rows(columns, written, items, self.options, left_out)
        if kept is not None:
            columns = {alias: column.take(kept) for alias, column in columns.items()}
        if not (n_rows := len(columns["label"])):
            return None
        ratings = ratings_of_rows(columns, items, self.roles, self.options, self.clean)
        left_out["repeated row"] += n_rows - ratings.n_labels
        return Ratings(ratings._contents._replace(numbered=self.roles.item == (ROW_NUMBER,)))


class _Unplaced(Rows):
    """A bucket's rows do not know where in the files they were."""

    def place(self, row: int) -> str:
        return f"A row of {self.table.name!r}"


def is_parquet(name: str) -> bool:
    with file_errors(name):
        if not Path(name).is_file():
            return False
        with Path(name).open("rb") as stream:
            return stream.read(4) == b"PAR1"


def _choose_all(tables: Sequence[Table], options: ReadOptions) -> list[Roles]:
    chosen = []
    for table in tables:
        with file_errors(table.name):
            chosen.append(choose_columns(table, options, len(tables)))
    return chosen


def _row_bytes(table: Table, roles: Roles) -> int:
    """The memory that one label takes, judging by the first rows' text and variety of labels."""
    label = roles.single.get("label") or roles.spread[0]
    names = [label, *sorted(roles.used() - {label})]
    head = table.relation({f"c{i}": table.columns[name] for i, name in enumerate(names)}, _HEAD)
    costs = [f"{_NEW_LABEL_BYTES} * count(DISTINCT c0) // {_HEAD}"] + [
        f"{_TEXT_BYTES} + {_CHARACTER_BYTES} * coalesce(max(strlen({column})), 0)"
        for column, kind in zip(head.columns, head.types, strict=True)
        if str(kind) == "VARCHAR"
    ]
    varying: int = head.aggregate(" + ".join(costs)).fetchall()[0][0]
    return _CELL_BYTES * max(len(names), 3) + varying


def _refuse_large_tally(tally: Tally, budget: Budget) -> None:
    size = 0 if tally.condensed else _core.summaries.n_entries(tally._contents.data)
    if size * _PROFILE_ENTRY_BYTES > 2 * budget.results:
        raise budget.exceeded(
            "The items or clusters have too many different combinations of labels",
            ", or pass --level interval if the labels are scores",
        )


@contextmanager
def _within(budget: Budget, table: Table) -> Iterator[None]:
    """Hold DuckDB to its share, and tell a lack of memory or disk from a damaged file."""
    import duckdb

    threads = max(1, min(_core.platform.num_threads(), budget.database // _THREAD_BYTES))
    table.workspace.connection.execute(
        f"SET memory_limit = '{budget.database}B'; SET threads = {threads}; "
        "SET enable_external_file_cache = false"
    )
    with file_errors(table.name):
        try:
            yield
        except duckdb.OutOfMemoryException:
            raise budget.exceeded("The files' row groups are too large") from None
        except duckdb.IOException as error:
            if table.workspace.folder.name not in str(error):
                raise
            raise InputError(
                f"Cannot write a working copy of the rows ({str(error).splitlines()[0]}). Set "
                "TMPDIR to a folder with more room."
            ) from None
