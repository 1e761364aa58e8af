"""Columns whose cells hold one entry for each rater -> a row for each entry."""

from __future__ import annotations

import ast
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from coincide._errors import InputError, listed, option
from coincide._files.formats.table import ROW_NUMBER, Table, literal

_SEPARATORS = ",;|"
_MOST_WORDS = 4  # between separators; more is prose
MOST_FIELDS = 50  # an object with more keys maps ids to values


class Nest(NamedTuple):
    """A column's first cells, and how they are written: "list", "repr", "map" or a separator."""

    form: str
    cells: dict[int, list[Any]]  # by row


def parsed(text: str) -> Any:
    """The list or object in a cell, as JSON or as pandas writes it; otherwise None."""
    for parse in (json.loads, ast.literal_eval) if text[:1] in ("[", "{") else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return None


def nest_of(cells: Sequence[str]) -> Nest | None:
    texts = {row: cell for row, cell in enumerate(cells) if cell}
    if not texts:
        return None
    if isinstance(parsed(next(iter(texts.values()))), list | dict):
        values = {row: parsed(text) for row, text in texts.items()}
        try:
            is_json = all(json.loads(text) is not None for text in texts.values())
        except (ValueError, RecursionError):
            is_json = False
        if all(isinstance(value, list) for value in values.values()):
            return Nest("list" if is_json else "repr", values)
        if is_json and all(isinstance(value, dict) for value in values.values()):
            return Nest("map", {row: list(value.values()) for row, value in values.items()})
        return None
    for separator in _SEPARATORS:
        if 2 * sum(separator in text for text in texts.values()) >= len(texts):
            parts = {row: text.split(separator) for row, text in texts.items()}
            if max(len(part.split()) for each in parts.values() for part in each) <= _MOST_WORDS:
                return Nest(separator, parts)
    return None


def nestings(table: Table) -> Iterator[list[str]]:
    """The groups of columns that could hold the raters' entries: those of equal lengths."""
    groups = defaultdict(list)
    for name, cells in table.sample.items():
        if (nest := nest_of(cells)) and _has_several(nest):
            lengths = tuple((row, len(entries)) for row, entries in nest.cells.items())
            groups[lengths, name if nest.form == "map" else ""].append((name, nest))
    for group in groups.values():
        if any(_has_votes(nest, alone=len(group) == 1) for _, nest in group):
            yield [name for name, _ in group]


def _has_several(nest: Nest) -> bool:
    """A single object may hold lists in its turn."""
    return any(
        len(each) > 1 or (each and isinstance(each[0], dict)) for each in nest.cells.values()
    )


def _has_votes(nest: Nest, alone: bool) -> bool:
    """Not tags, which never repeat; nor tokens, counts or shares."""
    lists = [entries for entries in nest.cells.values() if entries]
    entries = [entry for each in lists for entry in each]
    if nest.form == "map" or isinstance(entries[0], dict):
        return not (isinstance(entries[0], dict) and entries[0].keys() & _OF_A_TEXT)
    if all(isinstance(entry, int | float) for entry in entries):
        sums = {round(sum(each), 2) for each in lists}
        if len(lists) > 3 and len(sums) == 1:
            return False
        if any(entry % 1 for entry in entries):
            return True
    distinct = len(set(map(str, entries)))
    repeats = any(len(set(map(str, each))) < len(each) for each in lists)
    return (repeats or not alone) and distinct <= max(len(entries) / 3, 5)


_OF_A_TEXT = frozenset({"start", "start_offset", "startOffset", "bbox", "role"})  # spans, turns


def unnested(table: Table, names: Sequence[str]) -> Table:
    """An object's fields become columns such as votes.rater, and a map's keys votes.key."""
    outer = {name: sql for name, sql in table.columns.items() if name not in names}
    outer[ROW_NUMBER] = "(row_number() OVER ())::VARCHAR"
    lists: dict[str, str] = {}
    fields: dict[str, Any] = {}
    for name in names:
        if (nest := nest_of(table.sample[name])) is None:
            raise InputError(
                f"{table.name!r}: {option('unnest')} needs lists, and the column {name!r} has "
                f"{listed(filter(None, table.sample[name]), 3)}."
            )
        sql = table.columns[name]
        if nest.form == "map":
            lists[f"{name}.key"] = f"json_keys({sql})"
        lists[name] = {
            "list": f"json_extract_string({sql}, '$[*]')",
            "map": f"json_extract_string({sql}, '$.*')",
            "repr": f"list_transform({sql}::VARCHAR[], lambda x: nullif(x, 'None'))",
        }.get(nest.form, f"string_split({sql}, {literal(nest.form)})")
        if nest.form in ("list", "map"):
            fields[name] = structure(entry for each in nest.cells.values() for entry in each)
    first, *others = (f"coalesce(len({sql}), 0)" for sql in lists.values())
    uneven = " OR ".join(f"{other} NOT IN (0, {first})" for other in others) or "false"
    complaint = literal(f"a row's lists in {listed(names)} differ in length")
    entries = [
        f"unnest(CASE WHEN {uneven} THEN error({complaint}) WHEN len({sql}) > 0 THEN {sql} "
        "ELSE [NULL] END)"  # a row without entries stays, to be counted
        for sql in lists.values()
    ]
    result = table.derived([outer | dict(zip(lists, entries, strict=True))])
    for name, inner in fields.items():
        result.columns |= field_columns(name, result.columns.pop(name), inner)
    if tidy := table.tidy:
        result.tidy = lambda: (copy := tidy()) and unnested(copy, names)
    return result


def structure(values: Iterable[Any], depth: int = 3) -> Any:
    """The fields that some objects have between them, as nested dicts."""
    inner = defaultdict(list)
    for value in values if depth else ():
        for key, field in value.items() if isinstance(value, dict) else ():
            inner[key].append(field)
    return {key: structure(each, depth - 1) for key, each in inner.items()}


def field_columns(name: str, sql: str, fields: Any) -> dict[str, str]:
    """SQL for the fields of the objects in a column, under names such as meta.rater."""
    columns = {}
    for steps in _leaves(fields):
        pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)
        inner = f"json_extract_string({sql}, {literal(pointer)})" if steps else sql
        columns[".".join((name, *steps)).strip()] = f"nullif({inner}, '')"
    return columns


def _leaves(fields: Any, depth: int = 3) -> Iterator[tuple[str, ...]]:
    if not isinstance(fields, Mapping) or not 0 < len(fields) <= MOST_FIELDS or not depth:
        yield ()
        return
    for key, inner in fields.items():
        yield from ((key, *steps) for steps in _leaves(inner, depth - 1))
