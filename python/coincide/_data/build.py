"""One row a label."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column
from coincide._columns.frames import check_lengths, encode_columns, named_columns
from coincide._columns.times import to_times
from coincide._columns.values import Values, object_array, to_list
from coincide._core.data import Dataset
from coincide._data.contents import Contents, blank_label_notes, refuse_empty
from coincide._data.scale import as_values, resolve
from coincide._errors import InputError, check_choice

_CACHED_KEYS = 1 << 16


def read_long(
    data: Any,
    *,
    item: Hashable | Sequence[Hashable],
    rater: Hashable | None,
    label: Hashable,
    duplicates: str,
    cluster: Hashable | None,
    by: Hashable | None,
    gold: Hashable | None,
    time: Hashable | None,
    categories: Any,
    missing: Any,
) -> Contents:
    check_choice("duplicates", duplicates, ("error", "first", "last"))
    item_names = list(item) if isinstance(item, list | tuple) else [item]
    optional = {"rater": rater, "cluster": cluster, "by": by, "gold": gold}
    names = {role: name for role, name in optional.items() if name is not None}
    main = [*item_names, label] if rater is None else [*item_names, label, rater]
    if not item_names or sum(map(main.count, main)) > len(main):
        raise InputError("item, rater and label must name different columns")

    coded = [*main, *names.values()]
    found, containers = named_columns(data, coded if time is None else [*coded, time])
    per_row = {} if time is None else {"time": to_times(containers[found.index(time)], time)}
    if per_row and time not in coded:
        del found[-1], containers[-1]
    read = encode_columns(found, containers)
    labels = read[label]
    refuse_empty(len(labels))
    if per_row:
        check_lengths({label: len(labels), time: len(per_row["time"])})
    columns = {role: read[name] for role, name in names.items()}
    for name in (*item_names, rater, cluster, by):
        if name is not None:
            refuse_null_ids(read[name], name, labels)
    items = combine([read[name] for name in item_names])
    del read
    labels = labels.sorted()  # here, so that the unsorted codes are freed before the peak
    if "rater" in columns:
        columns["rater"] = columns["rater"].sorted()
    if "by" in columns:
        columns["by"] = columns["by"].sorted()
        items = combine([items, columns["by"]], shown=1)
    if "gold" in columns:
        blanks = {"", *([] if missing is None else as_values(missing))}
        answers = to_list(columns["gold"].values)
        columns["gold"] = columns["gold"].recode(None if a in blanks else a for a in answers)

    per_item: dict[str, Column] = {
        role: one_per_item(items, columns[role], names[role])
        for role in ("by", "cluster", "gold")
        if role in columns
    }

    contents = assemble(
        items, columns.get("rater"), labels, per_row, duplicates, categories, missing
    )
    if "gold" in per_item:
        _check_gold(per_item["gold"], contents, gold)
    if "cluster" in per_item:
        clusters = per_item["cluster"]
        contents = contents._replace(
            data=contents.data.with_clusters(clusters.codes, clusters.n_values)
        )
    return contents._replace(per_item=per_item) if per_item else contents


def assemble(
    items: Column,
    raters: Column | None,
    labels: Column,
    per_row: dict[str, NDArray[Any]],
    duplicates: str,
    categories: Any,
    missing: Any,
) -> Contents:
    """Group encoded rows by item, and settle a rater's repeated rows."""
    ordered = labels.ordered
    if categories is not None:
        labels = labels.in_use()
    scale, code_map = resolve(
        labels.values, ordered, categories, missing, labels.dictionary.sorted_text
    )
    codes = labels.codes if code_map is None else _core.encode.remap(labels.codes, code_map)
    data, rows, n_repeats, n_conflicts, example = Dataset.from_long(
        items.codes,
        items.n_values,
        None if raters is None else raters.codes,
        0 if raters is None else raters.n_values,
        codes,
        scale.size,
        duplicates == "last",
        bool(per_row) or duplicates != "error",
    )
    refuse_empty(data.has_labels)
    notes = blank_label_notes(scale)
    if n_repeats:
        notes += (f"{n_repeats:,} rows repeat a rater's label for an item and count once.",)
    if n_conflicts and raters is not None:
        if duplicates == "error":
            item, rater = items.dictionary[example[0]], raters.dictionary[example[1]]
            first, second = to_list(scale.values[list(example[2:])])
            raise InputError(
                f"rater {rater!r} gave item {item!r} both {first!r} and {second!r} "
                f"({n_conflicts:,} conflicting duplicate rows in all); "
                'pass duplicates="first" or duplicates="last" to keep one, or by= if the data '
                "holds several questions"
            )
        notes += (
            f"{n_conflicts:,} rows conflict with a rater's other row; the {duplicates} is kept.",
        )
        if not scale.declared and not data.labels_per_category().all():
            # A label that only dropped rows had is not a category.
            kept = [Column(column.codes[rows], column.dictionary) for column in (items, raters)]
            per_label = {name: values[rows] for name, values in per_row.items()}
            again = assemble(kept[0], kept[1], labels.take(rows), per_label, "error", None, None)
            return again._replace(notes=notes)
    return Contents(
        data,
        scale,
        items.dictionary,
        None if raters is None else raters.dictionary,
        notes,
        per_label={name: values.take(rows) for name, values in per_row.items()},
    )


def refuse_null_ids(ids: Column, name: Hashable, labels: Column) -> None:
    if ids.has_missing:
        rows = np.flatnonzero((ids.codes == MISSING) & (labels.codes != MISSING))
        if len(rows):
            raise InputError(
                f"column {name!r} has a missing (null) id on {len(rows):,} labelled rows, first on "
                f"row {rows[0]:,} counting from 0; fill in or drop those rows"
            )


def combine(columns: Sequence[Column], shown: int | None = None) -> Column:
    """One id for each combination of values; the first `shown` columns make up its name."""
    if len(columns) == 1:
        return columns[0]
    codes, parts = _combinations(columns)
    named = parts[:shown]

    def take(positions: NDArray[Any] | None) -> NDArray[Any]:
        arrays = [part.array if positions is None else part.take(positions) for part in named]
        return object_array(list(zip(*map(to_list, arrays), strict=True)))

    return Column(codes, named[0] if len(named) == 1 else Values(named[0].size, take))


def _combinations(columns: Sequence[Column]) -> tuple[Codes, list[Values]]:
    """The rows' codes, and each column's value in each combination."""
    sizes = [column.n_values for column in columns]
    n_rows, n_keys = len(columns[0]), math.prod(sizes)
    # Closing the gaps among the later columns first makes the keys fit, or fit a short range.
    is_sparse = n_keys > max(n_rows, _CACHED_KEYS) and math.prod(sizes[1:]) < _CACHED_KEYS
    if len(columns) > 2 and (is_sparse or n_keys >= 2**64 - 1):
        codes, later = _combinations(columns[1:])
        rest = Column(codes, Values.positions(later[0].size))
        codes, (first, places) = _combinations([columns[0], rest])
        return codes, [first, *(part.select(places) for part in later)]
    codes, keys = _core.encode.combine_codes([column.codes for column in columns], sizes)

    def digits(place: int, base: int) -> Values:
        return Values(
            len(keys), lambda p: (keys[... if p is None else p] // place % base).astype(int)
        )

    parts = (digits(math.prod(sizes[i + 1 :]), size) for i, size in enumerate(sizes))
    return codes, [c.dictionary.select(own) for c, own in zip(columns, parts, strict=True)]


def one_per_item(items: Column, column: Column, name: Hashable) -> Column:
    codes, row = _core.encode.per_item(items.codes, items.n_values, column.codes)
    if row is not None:
        item = items.codes[row]
        raise InputError(
            f"item {items.dictionary[item]!r} has both {column.dictionary[codes[item]]!r} and "
            f"{column.dictionary[column.codes[row]]!r} in column {name!r}, which must hold one "
            "value an item; correct it, or add the column to item= if these are different items"
        )
    return Column(codes, column.dictionary)


def _check_gold(gold: Column, contents: Contents, name: Hashable) -> None:
    scale = contents.categories
    other_kind = gold.n_values and (gold.values.dtype.kind in "biuf") != scale.numeric
    if other_kind and (scale.codes_of(to_list(gold.values)) == MISSING).all():
        raise InputError(
            f"gold column {name!r} has values such as {gold.dictionary[0]!r}, but the labels "
            f"are such as {to_list(scale.values[:1])[0]!r}; convert both to one type"
        )
