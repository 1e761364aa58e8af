"""Take the one reading that fits, or ask."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from coincide._errors import Doubt, InputError, listed, option
from coincide._files.formats.names import (
    find,
    matching,
    names_one_rater,
)
from coincide._files.formats.nesting import nestings, unnested
from coincide._files.formats.sources import file_errors
from coincide._files.formats.table import FILE_NAME, Table
from coincide._files.layouts.fitting import Reading, Wish, readings
from coincide._files.options import ReadOptions, as_list
from coincide._files.reshaping import reshaped
from coincide._files.roles import TableRoles

_Changed = TypeVar("_Changed")


def choose(tables: Sequence[Table], options: ReadOptions, wish: Wish) -> Reading:
    tables, nested = _each(tables, reshaped), list(map(str, as_list(options.unnest)))
    while nested:  # a list within a list has no name until the outer one is unnested
        names = [name for name in nested if matching(tables[0].columns, name)] or nested
        tables = _each(tables, partial(_unnested, names=names))
        nested = [name for name in nested if name not in names]
    failures: list[InputError] = []
    found = list(_within_lists(tables, options, wish, [], failures))
    found = [each for each in found if each.compares] or found
    found = [each for each in found if not each.roles.doubt] or found
    found = [r for r in found if "unnest" in r.roles.implied and _is_plain(r.roles)] or found
    if not found:
        raise failures[0] if failures else _no_reading(tables[0])
    if found[1:] or found[0].roles.doubt:
        raise _question(tables[0].name, [each.roles for each in found])
    return found[0]


def _within_lists(
    tables: Sequence[Table],
    options: ReadOptions,
    wish: Wish,
    nested: list[list[str]],
    failures: list[InputError],
) -> Iterator[Reading]:
    """The readings of the rows and, unless one is plain, of the lists in their cells."""
    try:
        found = readings(tables, options, wish, nested)
    except InputError as error:  # it may name a column that only unnesting brings out
        found = []
        failures.append(error)
    yield from (each for each in found if not nested or each.compares)
    if options.unnest or nested[1:] or any(r.compares and _is_plain(r.roles) for r in found):
        return
    for names in _each(tables[:1], lambda table: list(nestings(table)))[0]:
        is_inner = not nested or names[0].startswith(tuple(nested[0]))
        if is_inner and all(name in table.columns for table in tables for name in names):
            inner = _each(tables, partial(_unnested, names=names))
            yield from _within_lists(inner, options, wish, [*nested, names], failures)


def _question(file: str, ways: Sequence[TableRoles]) -> Doubt:
    answers = [roles.as_options() for roles in ways]
    lines = []
    for number, (roles, answer) in enumerate(zip(ways[:8], answers, strict=False), 1):
        own = [pair for pair in answer.items() if any(a.get(pair[0]) != pair[1] for a in answers)]
        options = ", ".join(option(*pair) for pair in own or answer.items())
        lines.append(f"({number}) {roles.meaning()}: {options}")
    lead = "can be read in several ways" if ways[1:] else f"is in doubt, as {ways[0].doubt}"
    return Doubt(f"{file!r} {lead}. {'. '.join(lines)}.", answers)


def _each(tables: Sequence[Table], change: Callable[[Table], _Changed]) -> list[_Changed]:
    changed = []
    for table in tables:
        with file_errors(table.name):
            changed.append(change(table))
    return changed


def _unnested(table: Table, names: Sequence[str]) -> Table:
    return unnested(table, [find(table.columns, name, "unnest", table.name) for name in names])


def _is_plain(roles: TableRoles) -> bool:
    """It has found its raters."""
    named = roles.headings or any(map(names_one_rater, roles.spread))
    return not roles.doubt and bool(named or "rater" in roles.single)


def _no_reading(table: Table) -> InputError:
    columns = listed((name for name in table.columns if name != FILE_NAME), 40)
    return InputError(
        f"{table.name!r}: nothing in the columns {columns} looks like several labels for one item. "
        f"Name the columns with {option('item')}, {option('rater')} and {option('label')}. If "
        f"there is a column for each rater, pass {option('rater_columns')}; if there is one for "
        f"each category, {option('layout', 'counts')}."
    )
