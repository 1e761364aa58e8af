"""Rows that hold several questions -> the columns of each."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from coincide._columns.columns import MISSING, Column
from coincide._columns.values import to_list
from coincide._data.build import Columns, Roles, Rules
from coincide._data.contents import Contents
from coincide._data.scale import Level, as_values
from coincide._errors import InputError, listing

_OWN = ("label", "gold")  # side by side, these are label0, gold0, label1, ...


def split_questions(columns: Columns, roles: Roles) -> Iterator[tuple[Hashable, Columns, Roles]]:
    """In the order of the data. The one question of other data is called None."""
    if "question" in columns:
        yield from ((name, own, roles) for name, own in _by_column(columns))
    elif "label" in columns:
        yield None, columns, roles
    else:
        shared = {role: column for role, column in columns.items() if not role.startswith(_OWN)}
        for place in (role.removeprefix("label") for role in roles if role.startswith("label")):
            own = [role for role in _OWN if role + place in columns]
            yield (
                roles["label" + place],
                shared | {role: columns[role + place] for role in own},
                roles | {role: roles.get(role + place) for role in own},
            )


def _by_column(columns: Columns) -> Iterator[tuple[Hashable, Columns]]:
    asked = columns.pop("question")
    codes = np.minimum(asked.codes, np.uint32(asked.n_values))
    order = np.argsort(codes.astype(np.min_scalar_type(asked.n_values)), kind="stable")
    runs = np.split(order, np.cumsum(np.bincount(codes, minlength=asked.n_values + 1)))
    used = [code for code in range(asked.n_values) if len(runs[code])]
    for code in sorted(used, key=lambda code: runs[code][0]):
        rows = runs[code]
        own = {
            role: c.take(rows) if isinstance(c, Column) else c[rows] for role, c in columns.items()
        }
        if (labels := own["label"]).ordered:  # the column's scale is that of all the questions
            own["label"] = labels.keep(np.unique(labels.codes[labels.codes != MISSING]))
        yield asked.dictionary[code], own


def with_numbers_restored(columns: Columns, rules: Rules) -> Columns:
    """A column that questions share is text, even for one whose answers are all numbers."""
    missing = [] if rules.missing is None else as_values(rules.missing)
    categories = None if rules.categories is None else as_values(rules.categories)
    if columns["label"].values.dtype != object or any(isinstance(x, str) for x in categories or ()):
        return columns
    cells = {role: to_list(columns[role].values) for role in _OWN if role in columns}
    numbers = {cell: _number(cell) for cell in cells["label"] if cell not in missing}
    if None in numbers.values() or len(set(numbers.values())) < len(numbers):
        return columns

    def restored(cell: Any) -> Any:
        return None if cell in missing else cell if (number := _number(cell)) is None else number

    return columns | {r: columns[r].recode(map(restored, values)) for r, values in cells.items()}


def _number(text: object) -> float | None:
    """Only if it is written as a program writes it: 007 and 1_0 may be codes."""
    try:
        number = float(text) if isinstance(text, str) else np.nan
    except ValueError:
        return None
    return number if np.isfinite(number) and text in (repr(number), f"{number:.0f}") else None


def of_question(option: Any, question: Hashable) -> Any:
    """An option that is given for all the questions, or in a dict for some."""
    return option.get(question) if isinstance(option, Mapping) and question is not None else option


def check_questions(questions: Collection[Hashable], **options: Any) -> None:
    for name, option in options.items():
        if isinstance(option, Mapping) and (unknown := [q for q in option if q not in questions]):
            raise InputError(
                f"{name} names {listing(unknown)}, but the questions are {listing(questions, 30)}"
            )


def at_level(contents: Contents, level: Level) -> Contents:
    if level is None:
        return contents
    contents.scale.checked_level(level, period=1 if level == "circular" else None)
    return contents._replace(scale=contents.scale._replace(level=level))
