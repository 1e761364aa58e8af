"""One row a label. Frames, files, spilled Parquet and Dask all come through `build`."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column, FromLists, Unsettled, is_scale
from coincide._columns.frames import check_lengths, encode_columns, named_columns
from coincide._columns.keys import combine
from coincide._columns.lists import refuse_no_sets
from coincide._columns.orders import orders_error
from coincide._columns.times import to_times
from coincide._columns.values import Values, to_list
from coincide._core.data import Dataset
from coincide._data.contents import Contents, blank_label_notes, refuse_empty
from coincide._data.scale import as_values, resolve
from coincide._data.subsets import narrowed
from coincide._errors import ConflictError, GoldError, InputError, check_choice, option
from coincide._notes import counted, note

DUPLICATES = ("error", "first", "last")
_FLOAT_BITS = {2: 11, 4: 24, 8: 53}  # of a whole number, by the float's size
_RESPONSE_ROLES = ("first", "second", "response", "winner")

# The keys of both are item0, item1, ... and the other roles by name.
Roles = dict[str, Hashable]  # the name of each column, as the user knows it
Columns = dict[str, Any]  # a Column each, and an array for the time


class Rules(NamedTuple):
    """What the labels mean, as in `Ratings.from_long`."""

    duplicates: str = "error"
    categories: Any = None
    missing: Any = None
    ordinal: bool = False  # the labels are of an ordered type, whatever their column now is


class Grouped(NamedTuple):
    """Rows by item, with one label left of each rater's."""

    data: Dataset
    rows: Codes  # the source of each label, if it was asked for
    n_repeats: int
    n_conflicts: int
    conflict: tuple[int, int, int, int]  # the first one's item, rater and two labels


def roles_of(item: Hashable | Sequence[Hashable], **others: Hashable | None) -> Roles:
    items = list(item) if isinstance(item, list | tuple) else [item]
    roles: Roles = {f"item{place}": name for place, name in enumerate(items)}
    roles |= {role: name for role, name in others.items() if name is not None}
    main = [
        name
        for role, name in roles.items()
        if role.startswith(("item", "rater", "label", "question"))
    ]
    if not items or sum(map(main.count, main)) > len(main):
        raise InputError("item, rater and label must name different columns")
    return roles


def is_id(role: str) -> bool:
    return role.startswith(("item", "rater", "cluster", "by", "question"))


def item_roles(roles: Columns) -> list[str]:
    return [role for role in roles if role.startswith("item")]


def columns_of(data: Any, roles: Roles, whole: bool = True) -> Columns:
    """Encode a frame, or a part of one. A query or stream is read once."""
    coded = {role: name for role, name in roles.items() if role != "time"}
    names, containers = named_columns(data, [*coded.values(), *roles.values()])
    columns: Columns = {}
    if (time := roles.get("time")) is not None:
        columns["time"] = to_times(containers[names.index(time)], time)
        if time not in coded.values():
            del names[-1], containers[-1]
    read = encode_columns(names, containers)
    refuse_empty(n_rows := len(read[names[0]]))
    if columns:
        check_lengths({names[0]: n_rows, time: len(columns["time"])})
    columns |= {role: read[name] for role, name in coded.items()}
    if whole:
        check_whole(columns, roles)
    return columns


def check_whole(columns: Columns, roles: Roles) -> None:
    """What shows only in all of a column's rows."""
    for role, column in columns.items():
        if type(column) is FromLists:
            refuse_no_sets(column.examples(), roles.get(role))
        elif type(column) is Unsettled and role in ("rank", "strength"):
            raise orders_error("chunks", column.orders, otherwise="")


def build(columns: Columns, roles: Roles, rules: Rules) -> Contents:
    """Uses up `columns`, so that each is freed on the way to the peak of memory."""
    check_ids(columns, roles, columns["label"])
    if "gold" in columns:
        blanks = {"", *([] if rules.missing is None else as_values(rules.missing))}
        answers = to_list(columns["gold"].values)
        columns["gold"] = columns["gold"].recode(None if a in blanks else a for a in answers)
    ordered = is_scale(columns["label"], rules.categories is not None) or rules.ordinal
    labels = columns.pop("label").sorted()
    items, per_item = identify_items(columns, roles)
    raters = columns.pop("rater").sorted() if "rater" in columns else None
    contents = _assemble(items, raters, labels, ordered, columns.get("time"), rules)
    if "gold" in per_item:
        _check_gold(per_item["gold"], contents, roles["gold"])
    return with_item_columns(contents, per_item)


def check_ids(columns: Columns, roles: Roles, labels: Column) -> None:
    for role, column in columns.items():
        if is_id(role):
            refuse_null_ids(column, roles.get(role), labels)
        elif role not in _RESPONSE_ROLES and not (role == "gold" and "winner" in roles):
            continue
        if column.dictionary.float_size:
            _refuse_rounded_ids(column.dictionary, roles.get(role))


def _refuse_rounded_ids(ids: Values, name: Hashable) -> None:
    """The limit itself is refused too, since the next whole number rounds to it."""
    bits, array = _FLOAT_BITS[ids.float_size], ids.array
    if array.dtype == object:
        array = np.array([value for value in array if isinstance(value, float)])
    if len(array) and np.abs(array).max() >= 2**bits:
        raise InputError(
            f"column {name!r} has ids of 2**{bits} or more as {8 * ids.float_size}-bit floats, "
            'which lose their last digits; read it as integers ("Int64" if it has gaps) or as text'
        )


def identify_items(columns: Columns, roles: Roles) -> tuple[Column, dict[str, Column]]:
    """Each row's item, and each item's group, cluster and gold. Takes those out of `columns`."""
    items = combine([columns.pop(role) for role in item_roles(columns)])
    if "by" in columns:
        columns["by"] = columns["by"].sorted()
        items = combine([items, columns["by"]], shown=1)
    present = [role for role in ("by", "cluster", "gold") if role in columns]
    return items, {role: one_per_item(items, columns.pop(role), roles, role) for role in present}


def with_item_columns(
    contents: Contents, per_item: dict[str, Column], clustered: bool = True
) -> Contents:
    if not per_item:
        return contents
    data = contents.data
    if clustered and (clusters := per_item.get("cluster")):
        data = data.with_clusters(clusters.codes, clusters.n_values)
    if groups := per_item.get("by"):
        data = data.with_groups(groups.codes, groups.n_values)
    return contents._replace(data=data, per_item=per_item, within_groups="by" in per_item)


def group_rows(
    items: Column, raters: Column | None, labels: Column, duplicates: str, record_rows: bool
) -> Grouped:
    """The one rule for duplicates.

    A repeat counts once. "first" and "last" choose among all of a rater's rows for an item, so
    their last word may be "no label". For "error", a row without a label contradicts nothing.
    """
    check_choice("duplicates", duplicates, DUPLICATES)
    who, n_raters = (None, 0) if raters is None else (raters.codes, raters.n_values)
    blanks_compete = duplicates != "error" and raters is not None and labels.has_missing
    size = labels.n_values
    codes = np.minimum(labels.codes, np.uint32(size)) if blanks_compete else labels.codes
    sized = items.codes, items.n_values, who, n_raters, codes, size + blanks_compete
    grouped = Grouped(*Dataset.from_long(*sized, duplicates == "last", record_rows))
    if not blanks_compete:
        return grouped
    data = grouped.data.recoded(np.append(np.arange(size), MISSING).astype(np.uint32), size)
    return grouped._replace(data=data, rows=grouped.rows[codes[grouped.rows] < size])


def conflict_error(example: str, n_conflicts: int) -> InputError:
    return ConflictError(
        f"{example} ({n_conflicts:,} conflicting duplicate rows in all); pass "
        f"{option('duplicates', 'first')} or {option('duplicates', 'last')} to keep one, or "
        f"{option('question')} or {option('by')} if the data holds several questions",
        [{"duplicates": "first"}, {"duplicates": "last"}],
    )


def _assemble(
    items: Column,
    raters: Column | None,
    labels: Column,
    ordered: bool,
    times: NDArray[Any] | None,
    rules: Rules,
) -> Contents:
    duplicates = rules.duplicates
    if rules.categories is not None:
        labels = labels.in_use()
    scale, code_map = resolve(
        labels.values, ordered, rules.categories, rules.missing, labels.dictionary.sorted_text
    )
    codes = labels.codes if code_map is None else _core.encode.remap(labels.codes, code_map)
    data, rows, n_repeats, n_conflicts, (item, rater, *both) = group_rows(
        items, raters, Column(codes, scale.values), duplicates, times is not None
    )
    refuse_empty(data.has_labels)
    notes = blank_label_notes(scale) + counted(repeats=n_repeats)
    rater_ids = None if raters is None else raters.dictionary
    per_label = {} if times is None else {"time": times.take(rows)}
    contents = Contents(data, scale, items.dictionary, rater_ids, notes, per_label=per_label)
    if not n_conflicts or rater_ids is None:
        return contents
    if duplicates == "error":
        first, second = to_list(scale.values[both])
        raise conflict_error(
            f"rater {rater_ids[rater]!r} gave item {items.dictionary[item]!r} both {first!r} and "
            f"{second!r}",
            n_conflicts,
        )
    # A label that only dropped rows had is not a category.
    return narrowed(contents).with_notes(note(f"{duplicates}_kept", n_conflicts))


def refuse_null_ids(ids: Column, name: Hashable, labels: Column) -> None:
    if ids.has_missing:
        rows = np.flatnonzero((ids.codes == MISSING) & (labels.codes != MISSING))
        if len(rows):
            raise InputError(
                f"column {name!r} has a missing (null) id on {len(rows):,} labelled rows, first on "
                f"row {rows[0]:,} counting from 0; fill in or drop those rows"
            )


def one_per_item(items: Column, column: Column, roles: Roles, role: str) -> Column:
    codes, row = _core.encode.per_item(items.codes, items.n_values, column.codes)
    if row is not None:
        item = items.codes[row]
        raise (GoldError if role == "gold" else InputError)(
            f"item {items.dictionary[item]!r} has both {column.dictionary[codes[item]]!r} and "
            f"{column.dictionary[column.codes[row]]!r} in column {roles.get(role)!r}, which must "
            "hold one value an item; correct it, or add the column to item= if these are "
            "different items"
        )
    return Column(codes, column.dictionary)


def _check_gold(gold: Column, contents: Contents, name: Hashable) -> None:
    scale = contents.scale
    other_kind = gold.n_values and (gold.values.dtype.kind in "biuf") != scale.numeric
    if other_kind and (scale.codes_of(gold.values) == MISSING).all():
        raise GoldError(
            f"gold column {name!r} has values such as {gold.dictionary[0]!r}, but the labels "
            f"are such as {to_list(scale.values[:1])[0]!r}; convert both to one type"
        )
