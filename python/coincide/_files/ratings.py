"""From scanned rows to `Ratings`: clean the labels, read the times, and count what is left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import MISSING, Column
from coincide._data.build import combine
from coincide._errors import InputError
from coincide._files.cells import is_missing, rows_where, value_counts
from coincide._files.labels import CleanLabels, clean_column
from coincide._files.numbers import CellError, looks_numeric, spelling
from coincide._files.options import ReadOptions, listed, option
from coincide._files.roles import Roles
from coincide._files.rows import Rows
from coincide._files.stack import stack
from coincide._files.times import NotTimes, read_times
from coincide._ratings import Ratings


def build_ratings(
    parts: Sequence[Rows], options: ReadOptions, left_out: Counter[str], notes: list[str]
) -> Ratings:
    """Adds to `left_out` and `notes`, and takes from the roles a column that proves unusable."""
    columns = stack(parts)
    items = [alias for alias in columns if alias.startswith("item")]
    written = columns["label"]
    with _placed(parts, "label", "cell", "gold"):
        clean = _clean(columns, parts, options, notes)
    _refuse_second_header(parts, written, clean)
    kept = labelled_rows(columns, written, items, options, left_out)
    if kept is not None:
        columns = {alias: column.take(kept) for alias, column in columns.items()}
    if not (n_rows := len(columns["label"].codes)):
        raise no_labels(parts, left_out)

    data: dict[str, Any] = {a: c for a, c in columns.items() if not a.startswith("time")}
    if "time_date" in columns:
        with _placed(parts, "time_date", "time_clock"):
            try:
                data["time"] = read_times(columns, options)
            except NotTimes:
                if options.time:
                    raise
                name = _give_up(parts, "time")
                notes.append(f"The column {name!r} was not used as the time: it has no dates.")
    if "rater" in columns:
        notes += rater_case_notes(columns["rater"])
    ratings = ratings_of_rows(data, items, parts[0].roles, options, clean)
    left_out["repeated row"] += n_rows - ratings.n_labels
    if not parts[0].roles.item and "rater" not in parts[0].roles.single:  # wide, without ids
        return Ratings(ratings._contents._replace(numbered=True))
    return ratings


def ratings_of_rows(
    data: dict[str, Any], items: list[str], roles: Roles, options: ReadOptions, clean: CleanLabels
) -> Ratings:
    names: dict[str, Any] = {r: r for r in ("rater", "cluster", "by", "gold", "time") if r in data}
    names |= {"rater": names.get("rater"), "duplicates": options.duplicates}
    try:
        return Ratings.from_long(data, item=items, categories=clean.categories, **names)
    except InputError as error:
        if 'duplicates="first"' in str(error):
            raise InputError(f"{error} (--duplicates first, --duplicates last, --by).") from None
        message = str(error)
        if not options.gold and "column 'gold'" in message:
            message += f". If it is not gold, pass {option('gold', '')}."
        for role in ("cluster", "gold"):  # under the file's names
            message = message.replace(
                f"column {role!r}", f"column {roles.single.get(role, role)!r}"
            )
        raise InputError(message) from None


def no_labels(parts: Sequence[Rows], left_out: Counter[str]) -> InputError:
    reasons = describe(left_out)
    return InputError(
        f"There are no labels in {listed((rows.table.name for rows in parts), 3)}: "
        + (
            f"every row was left out ({reasons})."
            if reasons
            else "no rows under the header hold one."
        )
    )


def describe(left_out: Counter[str] | dict[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items() if count)


@contextmanager
def _placed(parts: Sequence[Rows], *prefixes: str) -> Iterator[None]:
    try:
        yield
    except CellError as error:
        places = (rows.locate(error.cell, prefixes) for rows in parts if error.cell)
        place = next(filter(None, places), repr(parts[0].table.name))
        raise InputError(f"{place}: {error}") from None


def _clean(
    columns: dict[str, Column], parts: Sequence[Rows], options: ReadOptions, notes: list[str]
) -> CleanLabels:
    gold = columns["gold"].values.tolist() if "gold" in columns else []
    if "gold" in columns and not options.gold and not _on_one_scale(gold, columns["label"].values):
        del columns["gold"]
        name = _give_up(parts, "gold")
        if any(map(spelling, gold)):
            notes.append(f"The column {name!r} was not used as gold: it holds none of the labels.")
        gold = []
    columns["label"], clean = clean_column(columns["label"], options, gold)
    if "gold" in columns:
        columns["gold"] = columns["gold"].recode(clean.gold)
    notes += clean.notes
    return clean


def _on_one_scale(gold: list[Any], labels: NDArray[Any]) -> bool:
    answers = {spelling(value).casefold() for value in gold} - {""}
    has_numbers = any(map(looks_numeric, answers))
    texts = (spelling(value).casefold() for value in labels)
    return any(text in answers or (has_numbers and looks_numeric(text)) for text in texts)


def _give_up(parts: Sequence[Rows], role: str) -> str:
    return next(filter(None, [rows.roles.single.pop(role, None) for rows in parts]))


def _refuse_second_header(parts: Sequence[Rows], written: Column, clean: CleanLabels) -> None:
    """Text that only the first row has, above numbers, is units or the wording of the question."""
    rows = parts[0]
    if not clean.strays or not len(rows) or (rows.positions is not None and rows.positions[0]):
        return
    cells = [rows.columns[alias] for alias in (*rows.aliases("label"), *rows.aliases("cell"))]
    first = [spelling(c.dictionary[c.codes[0]]) for c in cells if c.codes[0] != MISSING]
    strays = set(clean.strays)
    n_strays = np.count_nonzero(rows_where(written, lambda value: spelling(value) in strays))
    if not (strays.issuperset(first) and n_strays == len(first) * len(parts)):
        return
    # A rater who gives one odd answer has others, and so does the item.
    ids = [rows.columns[alias] for alias in (*rows.aliases("item"), *rows.aliases("rater"))]
    if all(value_counts(column)[column.codes[0]] == 1 for column in ids):
        raise InputError(
            f"{rows.place(0)} has {listed(first)} above labels that are numbers, like a second "
            f"header. Remove the row, or leave it out with {option('missing', first[0])}."
        )


def labelled_rows(
    columns: dict[str, Column],
    written: Column,
    items: list[str],
    options: ReadOptions,
    left_out: Counter[str],
) -> NDArray[np.intp] | None:
    """The rows that have a label, or None for all. The others are counted by their reason."""
    withdrawn = columns.pop("withdrawn", None)
    if not columns["label"].has_missing:
        return None
    unlabelled = is_missing(columns["label"])
    current = np.ones(len(unlabelled), dtype=bool)
    if options.duplicates != "error" and "rater" in columns:
        # Settled first: a rater's last word may be that there is no label.
        keys = [columns[alias] for alias in (*items, "by", "rater") if alias in columns]
        current = _first_or_last(keys, options.duplicates)
        left_out["repeated row"] += int(np.count_nonzero(~current))
    uncounted = unlabelled & current
    if withdrawn is not None:
        left_out.update(_counted(withdrawn.take(uncounted)))
        uncounted &= is_missing(withdrawn)
    marked = _counted(written.take(uncounted))
    marked.pop("", None)
    left_out.update({f"label {listed([text])} is missing": n for text, n in marked.items()})
    left_out["empty label"] += int(np.count_nonzero(uncounted)) - marked.total()
    return np.flatnonzero(current & ~unlabelled)


def _counted(column: Column) -> Counter[str]:
    counts = Counter[str]()
    for value, count in zip(column.values.tolist(), value_counts(column).tolist(), strict=True):
        counts[spelling(value)] += count
    return counts


def _first_or_last(keys: list[Column], which: str) -> NDArray[np.bool_]:
    key = combine(keys).codes
    step = 1 if which == "first" else -1
    chosen = np.zeros(len(key), dtype=bool)
    chosen[::step][np.unique(key[::step], return_index=True)[1]] = True
    return chosen


def rater_case_notes(raters: Column) -> list[str]:
    names = [str(name) for name in raters.values.tolist()]
    counts = Counter(name.casefold() for name in names)
    twins = sorted((name for name in names if counts[name.casefold()] > 1), key=str.casefold)
    return [f"The raters {listed(twins, 6)} differ only in case, and count separately."] * bool(
        twins
    )
