"""Files whose records name their own fields: JSON, JSON Lines and Parquet."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from coincide._errors import InputError, listed
from coincide._files.formats.label_studio import annotation_rows, is_task_list
from coincide._files.formats.spreadsheet import open_rows
from coincide._files.formats.table import (
    Table,
    Workspace,
    distinct_names,
    identifier,
    literal,
    path_literal,
)
from coincide._files.formats.text import TextFile
from coincide._files.options import ReadOptions

_RECORDS_SEARCHED_FOR_FIELDS = 200_000
_MAX_RECORD_BYTES = 1 << 26


def open_json(
    file: TextFile, workspace: Workspace, options: ReadOptions, copy: bool = False
) -> Table:
    """Open the file in place or, if DuckDB could not read it there, as a regular copy."""
    import duckdb

    if copy := copy or not file.is_utf8:
        file = TextFile.open(file.name, file.path, options.encoding, search=True)
        target = workspace.new_file()
        file.copy_as_utf8(target)
        file = replace(file, path=target, encoding="utf-8")
    head = file.head().lstrip()
    if head.startswith("["):
        form = "array"
    else:  # indented objects, one after another, or else one a line
        form = "unstructured" if re.match(r"\{\s*\n", head) else "newline_delimited"
    arguments = (
        f"{path_literal(file.path)}, format = '{form}', compression = '{file.compression}', "
        f"hive_partitioning = false, maximum_object_size = {_MAX_RECORD_BYTES}"
    )
    objects = f"SELECT json FROM read_json_objects({arguments})"
    query = (
        f"SELECT json_group_structure(json) FROM ({objects} LIMIT {_RECORDS_SEARCHED_FOR_FIELDS})"
    )

    def tidy() -> Table | None:
        if not copy:
            return open_json(file, workspace, options, copy=True)
        if form == "newline_delimited":
            _refuse_broken_line(file)
        return None

    try:
        fields = json.loads(workspace.connection.sql(query).fetchall()[0][0] or "{}")
    except duckdb.Error:
        if (table := tidy()) is None:
            raise
        return table
    if not isinstance(fields, dict) or not fields:
        raise InputError(f"{file.name!r} must hold JSON objects, one for each row, and no others.")
    if is_task_list(fields):
        tasks = (json.loads(text) for (text,) in workspace.connection.sql(objects).fetchall())
        return open_rows(file.name, annotation_rows(file.name, tasks), workspace, options)

    keys = [key for key in fields if key and "\0" not in key]
    spelled = Counter(key.lower() for key in keys)
    if twins := [key for key in keys if spelled[key.lower()] > 1]:
        raise InputError(f"{file.name!r} has fields that differ only in case: {listed(twins)}.")
    types = ", ".join(f"{literal(key)}: 'VARCHAR'" for key in keys)
    columns = {}
    for key in keys:
        for steps in _leaves(fields[key]):
            pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)
            inner = f"json_extract_string({identifier(key)}, {literal(pointer)})"
            sql = inner if steps else identifier(key)
            columns[".".join((key, *steps)).strip()] = f"nullif({sql}, '')"
    source = f"read_json({arguments}, records = true, columns = {{{types}}})"
    return Table(file.name, workspace, source, columns, tidy=tidy)


def _refuse_broken_line(file: TextFile) -> None:
    """Find the line at fault, which DuckDB's own count misses."""
    with file.text(errors="replace") as stream:
        for number, line in enumerate(stream, 1):
            try:
                json.loads(line.lstrip("\ufeff").strip() or "{}")
            except (ValueError, RecursionError):
                raise InputError(
                    f"{file.name!r}, line {number} ({listed([line.strip()])}) is not valid JSON: "
                    "the row is broken or the file is truncated. Mend or remove the row."
                ) from None


def _leaves(structure: Any, depth: int = 3) -> Iterator[tuple[str, ...]]:
    """The paths to the fields of nested objects, which become columns such as meta.rater."""
    if not isinstance(structure, dict) or not structure or not depth:
        yield ()
        return
    for key, inner in structure.items():
        yield from ((key, *steps) for steps in _leaves(inner, depth - 1))


def open_parquet(name: str, path: Path, workspace: Workspace) -> Table:
    source = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
    relation = workspace.connection.sql(f"FROM {source}")
    columns, numeric = {}, set()
    names = distinct_names(relation.columns)
    for column, stored, kind in zip(names, relation.columns, relation.types, strict=True):
        sql = identifier(stored)
        if re.fullmatch("u?(tiny|small|big)int|u?integer|double", kind.id):
            numeric.add(column)
        elif kind.id in ("float", "decimal"):  # by way of text, so that 0.1 stays 0.1
            numeric.add(column)
            sql += "::VARCHAR::DOUBLE"
        elif kind.id in ("list", "array", "struct", "map"):
            sql = f"to_json({sql})::VARCHAR"
        elif kind.id == "blob":
            sql = f"coalesce(try(decode({sql})), {sql}::VARCHAR)"
        else:
            sql = f"nullif({sql}::VARCHAR, '')"
        columns[column] = f"nullif({sql}, 'NaN')" if kind.id in ("float", "double") else sql
    for folder in path.parent.parts:  # a partitioned data set keeps columns in folder names
        key, equals, value = map(unquote, folder.partition("="))
        if key and equals:
            is_null = value == "__HIVE_DEFAULT_PARTITION__"
            columns.setdefault(key, "NULL::VARCHAR" if is_null else literal(value))
    return Table(name, workspace, source, columns, frozenset(numeric), is_parquet=True)
