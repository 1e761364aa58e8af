"""From paths, patterns and standard input to opened tables."""

from __future__ import annotations

import glob
import gzip
import importlib.util
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from coincide._errors import InputError
from coincide._files.formats.delimited import open_delimited
from coincide._files.formats.documents import Record, ground_truth_files, ground_truth_records
from coincide._files.formats.records import load_json, open_json, open_parquet, open_records
from coincide._files.formats.spreadsheet import open_spreadsheet
from coincide._files.formats.statistical import READERS, open_statistical
from coincide._files.formats.table import Table, Workspace, connect, unreadable
from coincide._files.formats.text import TextFile
from coincide._files.options import ReadOptions, as_list

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STANDARD_INPUT = "-"
DATA_FILE = re.compile(
    r"[^._~].*\.(csv|tsv|json|jsonl|ndjson|parquet|xlsx?|ods|sav|dta)(\.gz)?", re.I
)


def expand_paths(paths: Paths) -> list[str]:
    """The files meant, in order and each once. A name that exists is never a pattern."""
    files: dict[str, str] = {}
    for given in as_list(paths):
        if not isinstance(given, str | os.PathLike):
            raise InputError(
                f"Expected a path, not {type(given).__name__}. For data in memory, use "
                "Ratings.from_long or Ratings.from_wide."
            )
        for match in _matches(os.fspath(given)):
            files.setdefault(os.path.realpath(match), match)
    if not files:
        raise InputError("No file was given.")
    return list(files.values())


def _matches(name: str) -> list[str]:
    if name == STANDARD_INPUT:
        return [name]
    name = os.path.expanduser(name)  # noqa: PTH111 (Path's raises for a name such as ~$a.xlsx)
    if os.path.isdir(name):  # noqa: PTH112 (Path's raises for a name that is too long)
        inside = [path for path in Path(name).rglob("*") if _is_own(path.relative_to(name).parts)]
        found = [str(path) for path in inside if DATA_FILE.fullmatch(path.name)]
        found = found or [str(path) for path in inside if path.suffix.lower() == ".txt"]
    elif os.path.exists(name):  # noqa: PTH110
        return [name]
    else:
        found = glob.glob(name, recursive=True)  # noqa: PTH207 (the pattern may be absolute)
        spelt = Path(name).parts
        found = [
            each for each in found if _is_own(p for p in Path(each).parts[:-1] if p not in spelt)
        ]
    # Excel keeps a lock file, ~$name, beside a workbook that is open.
    files = [path for path in map(Path, found) if path.is_file() and path.name[:2] != "~$"]
    if not files:
        raise InputError(f"No such file: nothing to read at {name!r}.")
    return sorted(map(str, files))


def _is_own(parts: Iterable[str]) -> bool:
    """Programs keep their copies under names such as .ipynb_checkpoints and _temporary."""
    return not any(part.startswith((".", "_")) and "=" not in part for part in parts)


@contextmanager
def open_tables(paths: Paths, options: ReadOptions) -> Iterator[list[Table]]:
    """Open each file without reading its rows. The tables last until the block ends."""
    _require_extra()

    names = expand_paths(paths)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="coincide-")))
        workspace = Workspace(stack.enter_context(connect(folder)), folder)
        if responses := ground_truth_files(names):
            yield [open_records(responses[0], _answers(responses), workspace)]
            return
        tables = []
        for name in names:
            with file_errors(name):
                tables += _open(name, workspace, options)
        yield tables


@contextmanager
def file_errors(name: str) -> Iterator[None]:
    """Report a damaged or inaccessible file as bad input."""
    _require_extra()
    import duckdb

    try:
        yield
    except (duckdb.Error, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise unreadable(name, error) from None
    except OSError as error:
        raise InputError(f"Cannot read {name!r}: {error.strerror or error}.") from None


def _answers(names: Iterable[str]) -> Iterator[Record]:
    for name in names:
        with file_errors(name):
            yield from ground_truth_records(name, load_json(TextFile(name, Path(name), "utf-8")))


def _require_extra() -> None:
    for module in ("duckdb", "charset_normalizer", "python_calamine"):
        if importlib.util.find_spec(module) is None:
            raise InputError(f'Reading files needs {module}: pip install "coincide[cli]"')


def _open(name: str, workspace: Workspace, options: ReadOptions) -> list[Table]:
    path = Path(name)
    # A pipe can be read only once, and DuckDB takes only paths that are text.
    if name == STANDARD_INPUT or not path.is_file() or not str(path.absolute()).isprintable():
        path = workspace.new_file()
        with ExitStack() as stack:
            piped = name == STANDARD_INPUT
            stream = sys.stdin.buffer if piped else stack.enter_context(Path(name).open("rb"))
            shutil.copyfileobj(stream, stack.enter_context(path.open("wb")))
        name = "standard input" if piped else name
    with path.open("rb") as stream:
        signature = stream.read(4)
    if signature[:2] == b"\x1f\x8b":  # DuckDB would not compare the checksum
        with gzip.open(path) as packed, (path := workspace.new_file()).open("wb") as copy:
            copy.write(signature := packed.read(4))
            shutil.copyfileobj(packed, copy, 1 << 20)
    if Path(name).suffix.lower() in READERS:
        return [open_statistical(name, path, workspace, options)]
    if signature == b"PAR1":
        return [open_parquet(name, path, workspace)]
    if signature in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return open_spreadsheet(name, path, workspace, options)
    file = TextFile.open(name, path, options.encoding)
    head = file.head()
    # A first line that is not JSON, in a file that otherwise is, is reported as a broken row.
    if re.match(r'\s*+(\[\s*+[]{\[]|\{\s*+["}])|(.*+\n++){1,3}\{".*\}\n', head):
        return [open_json(file, workspace, options)]
    return [open_delimited(file, workspace, options)]
