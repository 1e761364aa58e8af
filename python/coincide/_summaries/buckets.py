"""Split a table on disk into parts that fit in memory and keep equal ids together."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from coincide._files.table import Table, literal, path_literal
from coincide._summaries.memory import Budget
from coincide._summaries.union import POSITION

# Rows a bucket. Larger ones are slower a row, as their hash tables leave the cache.
_AIM = 4_000_000
_WRITER_BYTES = 8_000_000  # what DuckDB holds for each file that it is writing
_MOST_WRITERS = 100
_PLAIN_PARQUET = (
    "FORMAT parquet, COMPRESSION uncompressed, ROW_GROUP_SIZE 32768, DICTIONARY_SIZE_LIMIT 0"
)


def count_rows(table: Table) -> int:
    return int(
        table.workspace.connection.sql(f"SELECT count(*) FROM {table.source}").fetchall()[0][0]
    )


def bare_id(table: Table, sql: str) -> str:
    """SQL for an id as `cells.stripped` leaves it. Few need the slow Unicode trim."""
    if str(table.relation({"id": sql}).types[0]) != "VARCHAR":
        return sql
    is_bare = " AND ".join(f"ascii({end}) BETWEEN 33 AND 126" for end in (sql, f"right({sql}, 1)"))
    trimmed = f"trim(trim({sql}, {literal(_spaces())}), '\ufeff\u200b')"
    return f"CASE WHEN {is_bare} THEN {sql} ELSE nullif({trimmed}, '') END"


@cache
def _spaces() -> str:
    return "".join(filter(str.isspace, map(chr, range(0x3001))))


def buckets(
    table: Table, keys: Sequence[str], most_rows: int, budget: Budget, ordered: bool, depth: int = 0
) -> Iterator[Table]:
    """Tables of at most `most_rows` rows. Each lasts until the next is asked for."""
    n_rows = count_rows(table)
    if n_rows <= most_rows:
        yield (
            replace(table, source=f"(FROM {table.source} ORDER BY {POSITION})")
            if ordered
            else table
        )
        return
    wanted = 2 + int(n_rows / min(_AIM, 0.9 * most_rows))
    n_buckets = min(wanted, _MOST_WRITERS, max(4, budget.database // _WRITER_BYTES))
    folder, connection = table.workspace.new_file(), table.workspace.connection
    # Hashed anew at each depth, or a bucket's rows would all fall in one bucket again.
    number = f"hash(xor(hash({', '.join(keys)}), {depth})) % {n_buckets}"
    columns = ", ".join([*table.columns.values(), *[POSITION] * ordered])
    connection.execute(
        f"COPY (SELECT {columns}, {number} AS bucket FROM {table.source}) "
        f"TO {literal(str(folder))} (PARTITION_BY bucket, {_PLAIN_PARQUET})"
    )
    parts = sorted(folder.iterdir())
    for part in parts:
        files = ", ".join(map(path_literal, sorted(part.iterdir())))
        bucket = replace(table, source=f"read_parquet([{files}], hive_partitioning = false)")
        if len(parts) == 1 and _has_one_key(bucket, keys):
            raise budget.exceeded(f"One item or cluster has {n_rows:,} rows, too many")
        yield from buckets(bucket, keys, most_rows, budget, ordered, depth + 1)
        shutil.rmtree(part)


def _has_one_key(table: Table, keys: Sequence[str]) -> bool:
    key = f"hash({', '.join(keys)})"
    return bool(table.relation({"same": f"min({key}) = max({key})"}).fetchall()[0][0])
