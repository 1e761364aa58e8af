"""Files whose records name their own fields: JSON, JSON Lines and Parquet."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from coincide._errors import InputError, listed
from coincide._files.formats.delimited import open_rows
from coincide._files.formats.documents import ANSWER, Record, ground_truth_records, records_of
from coincide._files.formats.label_studio import annotation_rows, is_task_list
from coincide._files.formats.nesting import field_columns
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

_FIRST_RECORDS = 20_000  # give the order of the fields
_MAX_RECORD_BYTES = 1 << 26
# Half of a surrogate pair, as cutting an emoji leaves it. Escaped backslashes and pairs are passed.
_LONE_SURROGATE = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\(ud[89a-f]..)")


def open_json(file: TextFile, workspace: Workspace, options: ReadOptions) -> Table:
    head = file.head().lstrip()
    is_one_object = head.startswith("{") and not re.search(r"\}\s*\{", re.sub(_TEXT, "", head))
    if is_one_object or re.match(r'\[\s*\{\s*"datasetObjectId"', head):
        document = load_json(file)
        if not is_one_object or ANSWER in str(document and document.get("answers"))[:9999]:
            return open_records(file.name, ground_truth_records(file.name, document), workspace)
        if document and (records := records_of(document)) is not None:
            return open_records(file.name, records, workspace)
    if re.match(r"\[\s*\[", head) and isinstance(rows := load_json(file), list):
        cells = (row if isinstance(row, list) else [row] for row in rows)
        return open_rows(file.name, cells, workspace, options)
    return _open_objects(file, workspace, options)


_TEXT = r'"(?:[^"\\\n]++|\\.)*+"'


def load_json(file: TextFile) -> Any:
    """None if the file is not one JSON value."""
    with file.text() as stream:
        try:
            return json.loads(stream.read().lstrip("\ufeff"))
        except RecursionError:
            raise _too_deep(file.name) from None
        except ValueError:
            return None


def open_records(name: str, records: Iterable[Record], workspace: Workspace) -> Table:
    target = workspace.new_file()
    with target.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(record) + "\n" for record in records)
    return _open_objects(TextFile(name, target, "utf-8"), workspace, ReadOptions())


def _open_objects(
    file: TextFile, workspace: Workspace, options: ReadOptions, copy: bool = False
) -> Table:
    """Open the file in place or, if DuckDB could not read it there, as a regular copy."""
    import duckdb

    if copy := copy or not file.is_utf8:
        file = TextFile.open(file.name, file.path, options.encoding, search=True)
        target = workspace.new_file()
        file.copy_as_utf8(target, mend=lambda text: _LONE_SURROGATE.sub(_spelt_out, text))
        file = replace(file, path=target, encoding="utf-8")
    head = file.head().lstrip()
    if head.startswith("["):
        form = "array"
    else:  # indented objects, one after another, or else one a line
        form = "unstructured" if re.match(r"\{\s*\n", head) else "newline_delimited"
    arguments = (
        f"{path_literal(file.path)}, format = '{form}', compression = 'none', "
        f"hive_partitioning = false, maximum_object_size = {_MAX_RECORD_BYTES}"
    )
    objects = f"SELECT json FROM read_json_objects({arguments})"

    def tidy() -> Table | None:
        if not copy:
            return _open_objects(file, workspace, options, copy=True)
        if form == "newline_delimited":
            _refuse_broken_line(file)
        return None

    try:
        fields = _fields(objects, workspace)
        if is_task_list(fields):
            tasks = (json.loads(text) for (text,) in workspace.connection.sql(objects).fetchall())
            rows = annotation_rows(file.name, tasks)
            return open_rows(file.name, rows, workspace, options, header=True)
    except RecursionError:
        raise _too_deep(file.name) from None
    except duckdb.Error:
        if (table := tidy()) is None:
            raise
        return table
    if not fields:
        raise InputError(f"{file.name!r} must hold JSON objects, one for each row, and no others.")

    keys = [key for key in fields if key and "\0" not in key]
    spelled = Counter(key.lower() for key in keys)
    if twins := [key for key in keys if spelled[key.lower()] > 1]:
        raise InputError(f"{file.name!r} has fields that differ only in case: {listed(twins)}.")
    types = ", ".join(f"{literal(key)}: 'VARCHAR'" for key in keys)
    columns: dict[str, str] = {}
    for key in keys:
        columns |= field_columns(key, identifier(key), fields[key])
    source = f"read_json({arguments}, records = true, columns = {{{types}}})"
    return Table(file.name, workspace, source, columns, tidy=tidy)


def _spelt_out(match: re.Match[str]) -> str:
    return match[1] or rf"\\{match[2]}"


def _fields(objects: str, workspace: Workspace) -> dict[str, Any]:
    """Every field of any record; none if some are not objects."""

    def of(records: str) -> tuple[dict[str, Any], int]:
        query = f"SELECT json_group_structure(json), count(*) FROM ({records})"
        text, n_records = workspace.connection.sql(query).fetchall()[0]
        return fields if isinstance(fields := json.loads(text or "{}"), dict) else {}, n_records

    first, n_records = of(f"{objects} LIMIT {_FIRST_RECORDS}")
    if n_records < _FIRST_RECORDS:
        return first
    is_nested = any(isinstance(inner, dict) for inner in first.values())
    shape = "json_structure(json)" if is_nested else "json_keys(json)"
    every = of(f"SELECT any_value(json) AS json FROM ({objects}) GROUP BY {shape}")[0]
    return every and _in_order(every, first)


def _in_order(fields: Any, first: Any) -> Any:
    if not (isinstance(fields, dict) and isinstance(first, dict)):
        return fields if isinstance(fields, dict) else first or fields
    return {k: _in_order(fields[k], first.get(k)) for k in (*first, *sorted(fields)) if k in fields}


def _too_deep(name: str) -> InputError:
    return InputError(f"{name!r} has JSON that is nested too deeply to read. Remove that field.")


def _refuse_broken_line(file: TextFile) -> None:
    """Find the line at fault, which DuckDB's own count misses."""
    with file.text(errors="replace") as stream:
        for number, line in enumerate(stream, 1):
            try:
                json.loads(line.lstrip("\ufeff").strip() or "{}")
            except RecursionError:
                raise _too_deep(file.name) from None
            except ValueError:
                raise InputError(
                    f"{file.name!r}, line {number} ({listed([line.strip()])}) is not valid JSON: "
                    "the row is broken or the file is truncated. Mend or remove the row."
                ) from None


def open_parquet(name: str, path: Path, workspace: Workspace) -> Table:
    source = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
    relation = workspace.connection.sql(f"FROM {source}")
    columns, numeric = {}, set()
    names = relation.columns
    if any(re.search(r"_\d+$", each) for each in names):  # as DuckDB renames label beside Label
        names = list(_stored_names(path, workspace)) or names
    for column, stored, kind in zip(
        distinct_names(names), relation.columns, relation.types, strict=True
    ):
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
        if kind.id == "struct":
            columns |= field_columns(column, columns.pop(column), _struct_fields(kind))
    for folder in path.parent.parts:  # a partitioned data set keeps columns in folder names
        key, equals, value = map(unquote, folder.partition("="))
        if key and equals:
            is_null = value == "__HIVE_DEFAULT_PARTITION__"
            columns.setdefault(key, "NULL::VARCHAR" if is_null else literal(value))
    return Table(name, workspace, source, columns, frozenset(numeric), is_parquet=True)


def _struct_fields(kind: Any) -> Any:
    return kind.id == "struct" and {name: _struct_fields(inner) for name, inner in kind.children}


def _stored_names(path: Path, workspace: Workspace) -> Iterator[str]:
    query = f"SELECT name, coalesce(num_children, 0) FROM parquet_schema({path_literal(path)})"
    n_inside = 0
    for name, n_children in workspace.connection.sql(query).fetchall()[1:]:
        if not n_inside:
            yield name
        n_inside = max(n_inside - 1, 0) + n_children
