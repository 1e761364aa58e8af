"""Files that hold counts: items by categories, or two raters' contingency table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import by_row
from coincide._columns.keys import combine
from coincide._columns.values import Values, object_array
from coincide._data.contents import Contents
from coincide._data.counted import read_counts, read_table
from coincide._data.strays import statistic_of
from coincide._errors import InputError, listed, option
from coincide._files.cells import rows_where, value_counts
from coincide._files.formats.names import mentions
from coincide._files.labels import Label, clean_labels
from coincide._files.numbers import read_numbers, spelling, spellings
from coincide._files.options import ReadOptions
from coincide._files.rows import Rows
from coincide._notes import Note, note

# A count is whole, so 1,520 is no decimal.
_AS_COUNTS = ReadOptions(labels_as="numbers", decimal=".")


def build_from_counts(parts: Sequence[Rows], options: ReadOptions, notes: list[Note]) -> Contents:
    rows, *others = parts
    if others:
        raise InputError(f"{option('layout', rows.roles.layout)} reads one file at a time.")
    counts = np.column_stack([whole_numbers(rows, alias) for alias in rows.aliases("cell")])
    headings = list(rows.roles.spread)
    for at in -1, 0:
        line, rest = counts[:, at].astype(float), np.delete(counts, at, axis=1)
        is_named = mentions(headings[at], "summary") or mentions(headings[at], "count")
        if statistic_of(line, rest.T.astype(float), is_named) == "sum":
            notes.append(note("totals_skipped", name=headings.pop(at)))
            counts = rest
    names: list[Any] = []
    if rows.roles.item:
        ids = combine([rows.columns[alias] for alias in rows.aliases("item")])
        if (repeated := value_counts(ids) > 1).any():
            row = int(np.flatnonzero(by_row(ids, repeated, False))[-1])
            raise InputError(
                f"{rows.place(row)} repeats an earlier row's {listed(rows.roles.item)}."
            )
        names = ids.values[ids.codes].tolist()

    is_table = rows.roles.layout == "table"
    clean = clean_labels([*headings, *(names if is_table else ())], options)
    notes += clean.notes
    across, down = clean.labels[: len(headings)], clean.labels[len(headings) :]
    if is_table and set(across).isdisjoint(down):
        raise InputError(
            f"{rows.table.name!r}: the rows ({listed(down)}) and the columns ({listed(across)}) "
            "of a contingency table must be named after the same labels."
        )
    seen = [label for label in dict.fromkeys(clean.labels) if label is not None]
    categories: list[Any] = seen if clean.categories is None else clean.categories
    if unknown := [label for label in seen if label not in categories]:
        raise InputError(f"The labels {listed(unknown)} are not among {option('categories')}.")
    if all(isinstance(label, int | float) for label in categories) and clean.categories is None:
        categories = sorted(categories)
    total = int(counts.sum())
    counts = _arrange(counts, across, categories)
    if is_table:
        counts = _arrange(counts.T, down, categories).T
    if dropped := total - int(counts.sum()):
        notes.append(note("counts_missing", dropped))
    if is_table:
        return read_table(counts, categories)
    contents = read_counts(counts, categories)
    if not names:
        return contents
    return contents._replace(item_ids=Values.of(object_array(names)), numbered=False)


def whole_numbers(rows: Rows, alias: str) -> NDArray[np.int64]:
    column, name = rows.columns[alias], rows.roles.by_alias()[alias]
    texts = spellings(column.values.tolist())
    numbers = {"": 0, **read_numbers(texts, _AS_COUNTS)}
    bad = {t for t in texts if not (isinstance(n := numbers.get(t), int) and 0 <= n < 2**53)}
    if bad:
        row = int(rows_where(column, lambda value: spelling(value) in bad).argmax())
        raise InputError(
            f"{rows.place(row)}, column {name!r}: "
            f"{listed([column.values[column.codes[row]]])} is not a count. If the column names "
            f"the items, pass {option('item', name)}."
        )
    return by_row(column, [numbers[text] for text in texts], 0)


def _arrange(
    counts: NDArray[np.int64], labels: Sequence[Label], categories: list[Any]
) -> NDArray[np.int64]:
    """The columns in the categories' order, adding up those with one label."""
    position = {category: index for index, category in enumerate(categories)}
    arranged = np.zeros((len(counts), len(categories)), dtype=np.int64)
    for column, label in zip(counts.T, labels, strict=True):
        if label is not None:
            arranged[:, position[label]] += column
    return arranged
