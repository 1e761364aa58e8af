"""`read`, and `load`, which also tells how the files were understood."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from coincide._errors import InputError
from coincide._files.counts import build_from_counts
from coincide._files.options import ReadOptions, option
from coincide._files.ratings import build_ratings, describe, no_labels
from coincide._files.roles import Roles, choose_columns
from coincide._files.rows import apply_filters, require_ids, scan
from coincide._files.sources import Paths, expand_paths, file_errors, open_tables
from coincide._files.stack import separate_namesakes
from coincide._files.table import Table, name_key
from coincide._ratings import Ratings


@dataclass(frozen=True)
class Loaded:
    """Ratings, and how they were had from the files."""

    ratings: Ratings
    columns: Mapping[str, str]  # role -> the column used, or where else the role came from
    source_kind: str  # the tool that wrote the files, or else their layout
    left_out: Mapping[str, int]  # reason -> rows
    paths: tuple[str, ...]


def read(path: Paths, **options: Any) -> Ratings:
    """Read ratings from CSV, TSV, JSON, JSON Lines, Parquet or xlsx files.

    Usual column names need no options, nor do the exports of MTurk, Toloka, Prodigy and Label
    Studio. Where a file could mean two things, the error names the option that settles it. The
    result's ``notes`` give the columns used and count the rows left out.

    Parameters
    ----------
    path : path or list of paths
        Files, folders, glob patterns, or ``"-"`` for standard input. Text may be gzipped.
    item, rater, label, gold, time, cluster, by : str, optional
        Columns, as in `Ratings.from_long`. The first five are recognised by name if not given;
        pass None for `rater`, `gold` or `time` to do without.
    duplicates, categories, missing : optional
        As in `Ratings.from_long`.
    layout : {"long", "wide", "per-rater", "counts", "table"}, optional
        A row for each label, a column for each rater, a file for each rater, items by
        categories, or two raters' contingency table. The last two are never guessed.
    rater_columns : list of str, optional
        The raters of a wide file.
    where : dict, optional
        Keep only the rows with one of these values in each column.
    recode : dict, optional
        Labels to rename, and their new names.
    separator : str, optional
        What divides the labels in a cell; the labels are then sets.
    keep_excluded : bool, default False
        Keep the rows that a tool marks as rejected, cancelled or ignored.
    ignore_case : bool, default False
        Merge labels that differ only in case.
    labels_as : {"text", "numbers"}, optional
        Take labels as written, or all as numbers.
    decimal : {".", ","}, optional
        The decimal mark, for labels such as ``1,234``.
    date_order : {"dmy", "mdy"}, optional
        The order of dates such as ``01/02/2024``.
    encoding, delimiter, sheet : str, optional
        The text encoding, the field delimiter, and the sheet of a workbook.
    no_quotes : bool, default False
        Take quotation marks as ordinary text.

    Returns
    -------
    Ratings

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import coincide as co
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "labels.csv")
    ...     _ = path.write_text("Task;Worker;Answer\\n1;a;yes\\n1;b;yes\\n2;a;no\\n2;b;yes\\n")
    ...     ratings = co.read(path)
    >>> ratings.n_items, ratings.n_raters, ratings.n_labels
    (2, 2, 4)
    """
    loaded = load(path, ReadOptions.of(options))
    notes = []
    if recognised := [
        f"the {role} from {name!r}"
        for role, name in loaded.columns.items()
        if role not in options and name_key(name) != role
    ]:
        notes.append(f"Took {', '.join(recognised)}.")
    if loaded.left_out:
        notes.append(f"Rows left out: {describe(dict(loaded.left_out))}.")
    return loaded.ratings._with_notes(*notes)


def load(paths: Paths, options: ReadOptions) -> Loaded:
    """Read the files. The ratings' notes repeat nothing that the other fields say."""
    names = expand_paths(paths)
    with open_tables(names, options) as tables:
        roles = []
        for table in tables:
            with file_errors(table.name):
                roles.append(choose_columns(table, options, len(tables)))
        refuse_unlike_files(tables, roles)
        native = _same_types(tables, roles)
        parts = []
        for table, each in zip(tables, roles, strict=True):
            with file_errors(table.name):
                parts.append(scan(table, each, options, native))
        apply_filters(parts)
        if options.rater is None:
            separate_namesakes(parts)
        for rows in parts:
            require_ids(rows)
        left_out = sum((rows.left_out for rows in parts), Counter[str]())
        if not any(map(len, parts)):
            raise no_labels(parts, left_out)
        notes = [note for table in tables for note in table.notes]
        if roles[0].layout in ("counts", "table"):
            ratings = build_from_counts(parts, options, notes)
        else:
            ratings = build_ratings(parts, options, left_out, notes)
    used = parts[0].roles
    return Loaded(
        ratings._with_notes(*dict.fromkeys(notes)),
        columns_used([rows.roles for rows in parts]),
        used.tool or used.layout,
        dict(+left_out),
        tuple(names),
    )


def refuse_unlike_files(tables: Sequence[Table], roles: Sequence[Roles]) -> None:
    def kind(each: Roles) -> str:
        # A tool's ids are not the same as its data, whereas people just name one column variously.
        item = "+".join(map(name_key, each.item)) if each.tool else len(each.item)
        rater = "a rater column" if "rater" in each.single else "no rater column"
        return f"{each.tool or each.layout}, item columns: {item}, {rater}"

    for table, each in zip(tables, roles, strict=True):
        if kind(each) != kind(roles[0]):
            raise InputError(
                f"{tables[0].name!r} ({kind(roles[0])}) and {table.name!r} ({kind(each)}) are not "
                f"laid out alike. Read them apart, or pass {option('layout')} and {option('item')}."
            )


def _same_types(tables: Sequence[Table], roles: Sequence[Roles]) -> bool:
    """Whether ids and labels can be joined as they are stored, rather than as text."""
    shapes = set()
    for table, each in zip(tables, roles, strict=True):
        cells = [*each.spread, *(each.single[r] for r in ("label", "gold") if r in each.single)]
        numeric = frozenset(name in table.numeric for name in cells)
        shapes.add((tuple(name in table.numeric for name in each.item), numeric))
    return len(shapes) == 1 and len(shapes.pop()[1]) == 1


def columns_used(roles: Sequence[Roles]) -> dict[str, str]:
    used: dict[str, dict[str, None]] = {role: {} for role in ("item", "rater", "label")}
    for each in roles:
        names = {"item": [" + ".join(each.item)] if each.item else []}
        names |= {role: [name] for role, name in each.single.items()}
        if each.layout == "per-rater":
            names["rater"] = ["(file name)"]
        elif each.spread:
            across = "item" if "rater" in each.single else "rater"
            names[across if each.layout == "wide" else "label"] = list(each.spread)
        for role, columns in names.items():
            used.setdefault(role, {}).update(dict.fromkeys(columns))
    return {
        role: ", ".join(list(names)[:8]) + (f" and {len(names) - 8} more" * (len(names) > 8))
        for role, names in used.items()
        if names
    }
