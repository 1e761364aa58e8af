"""Parquet files of any layout as one lazy table with a row for each label."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from coincide._errors import InputError
from coincide._files.numbers import spellings
from coincide._files.options import ReadOptions, option
from coincide._files.roles import Roles
from coincide._files.table import Table, literal

POSITION = "position"  # a column that orders the rows as in the files
_RATER, _LABEL, ROW_NUMBER = "(rater)", "(label)", "(row)"


def unite(
    tables: Sequence[Table], roles: Sequence[Roles], options: ReadOptions
) -> tuple[Table, Roles]:
    """One long table under the first file's column names. It has no gold and no time."""
    pieces = []
    for number, (table, each) in enumerate(zip(tables, roles, strict=True)):
        position = f"{number << 40} + file_row_number"
        pieces += [(*piece, position) for piece in _long_pieces(table, each, position, options)]
    first, first_roles = pieces[0][:2]
    if len({tuple(e.reason for e in piece[1].exclusions) for piece in pieces}) > 1:
        raise InputError("Only some of the files mark rows as excluded. Read them apart.")

    types = [_types(table, _names(each)) for table, each, _ in pieces]
    alike = [len(set(kinds)) == 1 for kinds in zip(*types, strict=True)]
    selects = []
    for table, each, position in pieces:
        columns = [
            f"{table.columns[name] if alike[i] else table.text(name)} AS c{i}"
            for i, name in enumerate(_names(each))
        ]
        selects.append(f"SELECT {', '.join(columns)}, {position} AS {POSITION} FROM {table.source}")

    names = _names(first_roles)
    # Numeric raters, clusters and groups need not be spelt out as text to be told apart.
    spelt = {*first_roles.item, first_roles.single["label"], *first_roles.where}
    spelt |= {exclusion.column for exclusion in first_roles.exclusions}
    united = Table(
        first.name if len(tables) == 1 else f"{first.name} and {len(tables) - 1:,} more",
        first.workspace,
        _union_all(selects),
        {name: f"c{i}" for i, name in enumerate(names)},
        first.numeric & spelt & {name for i, name in enumerate(names) if alike[i]},
    )
    return united, first_roles


def _long_pieces(
    table: Table, roles: Roles, position: str, options: ReadOptions
) -> Iterator[tuple[Table, Roles]]:
    single = {role: name for role, name in roles.single.items() if role not in ("gold", "time")}
    if roles.layout in ("counts", "table") or (roles.layout == "wide" and "rater" in single):
        raise InputError(
            f"{table.name!r}: within a memory limit, a row must hold one label or one item's "
            f"labels. Leave out --memory-limit, or check {option('layout')}."
        )
    long = replace(roles, layout="long", single=single, spread=())
    if roles.layout == "long":
        yield table, long
    elif roles.layout == "per-rater":
        single["rater"] = _RATER
        yield replace(table, columns=table.columns | {_RATER: literal(table.name)}), long
    else:
        single |= {"rater": _RATER, "label": _LABEL}
        long.item = roles.item or (ROW_NUMBER,)
        for name in roles.spread:
            cell = table.columns[name]
            columns = table.columns | {_RATER: literal(name), _LABEL: cell, ROW_NUMBER: position}
            numeric = table.numeric | (
                {ROW_NUMBER, _LABEL} if name in table.numeric else {ROW_NUMBER}
            )
            filled = "" if "" in spellings(options.recode) else f" WHERE {cell} IS NOT NULL"
            yield Table(table.name, table.workspace, table.source + filled, columns, numeric), long


def _names(roles: Roles) -> list[str]:
    single = (name for _, name in sorted(roles.single.items()))
    return [*roles.item, *single, *roles.where, *(each.column for each in roles.exclusions)]


def _types(table: Table, names: list[str]) -> list[str]:
    relation = table.relation({f"c{i}": table.columns[name] for i, name in enumerate(names)})
    return list(map(str, relation.types))


def _union_all(selects: Sequence[str]) -> str:
    """As a balanced tree: DuckDB limits the depth of a query, and there may be many files."""
    if len(selects) == 1:
        return f"({selects[0]})"
    half = len(selects) // 2
    return f"({_union_all(selects[:half])} UNION ALL {_union_all(selects[half:])})"
