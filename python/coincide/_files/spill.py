"""Split Parquet files on disk into batches that fit in memory and keep equal ids together."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import groupby

from coincide import _core
from coincide._errors import InputError, option
from coincide._files.formats.sources import file_errors
from coincide._files.formats.table import Table, literal, path_literal
from coincide._files.memory import Budget
from coincide._files.plan import Part, Plan
from coincide._files.roles import TableRoles
from coincide._files.rows import expressions

_POSITION = "position"  # a column that orders the rows as in the files
# Rows a bucket. Larger ones are slower a row, as their hash tables leave the cache.
_AIM = 4_000_000
_WRITER_BYTES = 8_000_000  # what DuckDB holds for each file that it is writing
_MOST_WRITERS = 100
_PLAIN_PARQUET = (
    "FORMAT parquet, COMPRESSION uncompressed, ROW_GROUP_SIZE 32768, DICTIONARY_SIZE_LIMIT 0"
)
_CELL_BYTES, _TEXT_BYTES, _CHARACTER_BYTES = 30, 40, 3  # while rows are read, encoded and grouped
_NEW_LABEL_BYTES = 300  # as each of continuous scores is
_HEAD = 10_000
_THREAD_BYTES = 100_000_000
DISTINCT_VALUE_BYTES = 600


def fits_in_memory(plan: Plan, budget: Budget) -> bool:
    needed = 0
    for table, roles in plan.parts:
        with file_errors(table.name):
            needed += table.count() * _row_bytes(table, roles)
    return needed <= budget.rows + budget.database


def _row_bytes(table: Table, roles: TableRoles) -> int:
    """The memory that one row takes, judging by the first rows' text and variety of labels."""
    labels = list(roles.labels().values())
    names = [labels[0], *sorted(roles.used() - set(labels))]
    head = table.relation({f"c{i}": table.columns[name] for i, name in enumerate(names)}, _HEAD)
    costs = [f"{_NEW_LABEL_BYTES} * count(DISTINCT c0) // {_HEAD}"] + [
        f"{_TEXT_BYTES} + {_CHARACTER_BYTES} * coalesce(max(strlen({column})), 0)"
        for column, kind in zip(head.columns, head.types, strict=True)
        if str(kind) == "VARCHAR"
    ]
    varying: int = head.aggregate(" + ".join(costs)).fetchall()[0][0]
    return (_CELL_BYTES * max(len(names), 3) + varying) * len(labels)


class Spill:
    """The plan's files, with each run of like ones as a single lazy table."""

    def __init__(self, plan: Plan, budget: Budget) -> None:
        roles = plan.roles
        if roles.layout in ("counts", "table") or (roles.spread and "rater" in roles.single):
            raise InputError(
                f"{plan.parts[0][0].name!r}: within a memory limit, a row must hold one label or "
                f"one item's labels. Leave out --memory-limit, or check {option('layout')}."
            )
        self.plan, self.budget = plan, budget
        self._ordered = plan.options.duplicates != "error"
        self._parts = [_united(list(run)) for _, run in groupby(plan.parts, _shape)]

    def sample(self) -> list[Part]:
        """A row for each label, gold answer and filter value: enough to clean them all."""
        options, most = self.plan.options, self.budget.results // DISTINCT_VALUE_BYTES
        # Unless an option spells them out, what a number means does not depend on the others.
        as_text = options.recode or options.separator or options.labels_as == "text"
        sample = []
        for table, roles in self._parts:
            filters = {*roles.where, *(each.column for each in roles.exclusions)}
            filters |= {name for role, name in roles.single.items() if role == "question"}
            golds = [name for role, name in roles.single.items() if role.startswith("gold")]
            selects = []
            for name in (*roles.labels().values(), *golds):
                sql = table.columns[name]
                plain = name in table.numeric and self.plan.native and not as_text
                keys = [f"{sql} IS NULL" if plain else sql, *(table.columns[n] for n in filters)]
                cells = ", ".join(f"any_value({c}) AS {c}" for c in table.columns.values())
                cells += f", min({_POSITION}) AS {_POSITION}"
                distinct = f"GROUP BY {', '.join(keys)} LIMIT {most + 1}"
                selects.append(f"(SELECT {cells} FROM {table.source} {distinct})")
            path = table.workspace.new_file()
            table.workspace.connection.execute(
                f"COPY (FROM {_union_all(selects)} ORDER BY {_POSITION}) TO {literal(str(path))} "
                "(FORMAT parquet)"
            )
            sample.append((replace(table, source=f"read_parquet({path_literal(path)})"), roles))
        if sum(table.count() for table, _ in sample) > most:
            raise self.budget.exceeded("There are too many different labels or filter values")
        return sample

    def batches(self, by_cluster: bool = False) -> Iterator[list[Part]]:
        """Each lasts until the next is asked for."""
        most_rows = self.budget.rows // max(_row_bytes(*part) for part in self._parts)
        return self._split(self._parts, by_cluster, most_rows, 0)

    def _split(
        self, parts: list[Part], by_cluster: bool, most_rows: int, depth: int
    ) -> Iterator[list[Part]]:
        n_rows = sum(table.count() for table, _ in parts)
        if n_rows <= most_rows:
            order = f" ORDER BY {_POSITION}" * self._ordered
            yield [(replace(t, source=f"(FROM {t.source}{order})"), roles) for t, roles in parts]
            return
        wanted = 2 + int(n_rows / min(_AIM, 0.9 * most_rows))
        n_buckets = min(wanted, _MOST_WRITERS, max(4, self.budget.database // _WRITER_BYTES))
        folders, keys = [], [self._key(*part, by_cluster) for part in parts]
        for (table, roles), key in zip(parts, keys, strict=True):
            folders.append(table.workspace.new_file())
            columns = ", ".join(
                [*table.columns.values(), *[_POSITION] * (self._ordered or not roles.item)]
            )
            # Hashed anew at each depth, or a bucket's rows would all fall in one bucket again.
            table.workspace.connection.execute(
                f"COPY (SELECT {columns}, hash(xor({key}, {depth})) % {n_buckets} AS bucket FROM "
                f"{table.source}) TO {literal(str(folders[-1]))} "
                f"(PARTITION_BY bucket, {_PLAIN_PARQUET})"
            )
        names = sorted({path.name for folder in folders for path in folder.glob("*")})
        if len(names) == 1 and _has_one_key(parts, keys):
            raise self.budget.exceeded(f"One item or cluster has {n_rows:,} rows, too many")
        for name in names:
            bucket = [
                (
                    replace(table, source=f"read_parquet([{files}], hive_partitioning = false)"),
                    roles,
                )
                for (table, roles), folder in zip(parts, folders, strict=True)
                if (files := ", ".join(map(path_literal, sorted(folder.glob(f"{name}/*")))))
            ]
            yield from self._split(bucket, by_cluster, most_rows, depth + 1)
            for folder in folders:
                shutil.rmtree(folder / name, ignore_errors=True)

    def _key(self, table: Table, roles: TableRoles, by_cluster: bool) -> str:
        """SQL for a hash of the ids. Across tables of other types, equal ids have equal text."""
        sql = expressions(table, roles, native=self.plan.native and len(self._parts) == 1)
        ids = [sql["cluster"]] if by_cluster else [sql[a] for a in sql if a.startswith("item")]
        if ids and not by_cluster and "by" in roles.single:
            ids.append(table.text(roles.single["by"]))
        return f"hash({', '.join(_bare_id(table, each) for each in ids) or _POSITION})"


def _has_one_key(parts: Sequence[Part], keys: Sequence[str]) -> bool:
    ends = (
        t.relation({"ends": f"[min({k}), max({k})]"}) for (t, _), k in zip(parts, keys, strict=True)
    )
    return len({key for each in ends for key in each.fetchall()[0][0]} - {None}) == 1


def _names(roles: TableRoles) -> list[str]:
    return list(
        dict.fromkeys(
            [*roles.by_alias().values(), *roles.where, *(each.column for each in roles.exclusions)]
        )
    )


def _shape(part: Part) -> object:
    table, roles = part
    return roles, table.relation(
        {f"c{i}": table.columns[n] for i, n in enumerate(_names(roles))}
    ).types


def _united(parts: Sequence[Part]) -> Part:
    first, roles = parts[0]
    names, selects = _names(roles), []
    for number, (table, _) in enumerate(parts):
        columns = ", ".join(f"{table.columns[name]} AS c{i}" for i, name in enumerate(names))
        position = f"{number << 40} + file_row_number AS {_POSITION}"
        selects.append(f"SELECT {columns}, {position} FROM {table.source}")
    name = first.name if len(parts) == 1 else f"{first.name} and {len(parts) - 1:,} more"
    aliases = {name: f"c{i}" for i, name in enumerate(names)}
    return Table(
        name, first.workspace, _union_all(selects), aliases, first.numeric, is_sample=True
    ), roles


def _union_all(selects: Sequence[str]) -> str:
    """As a balanced tree: DuckDB limits the depth of a query, and there may be many files."""
    if len(selects) == 1:
        return f"({selects[0]})"
    half = len(selects) // 2
    return f"({_union_all(selects[:half])} UNION ALL {_union_all(selects[half:])})"


def _bare_id(table: Table, sql: str) -> str:
    """SQL for an id as `cells.stripped` leaves it. Few need the slow Unicode trim."""
    if str(table.relation({"id": sql}).types[0]) != "VARCHAR":
        return sql
    is_bare = " AND ".join(f"ascii({end}) BETWEEN 33 AND 126" for end in (sql, f"right({sql}, 1)"))
    trimmed = f"trim(trim({sql}, {literal(_spaces())}), '\ufeff\u200b')"
    return f"CASE WHEN {is_bare} THEN {sql} ELSE nullif({trimmed}, '') END"


@cache
def _spaces() -> str:
    return "".join(filter(str.isspace, map(chr, range(0x3001))))


@contextmanager
def within(budget: Budget, table: Table) -> Iterator[None]:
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
