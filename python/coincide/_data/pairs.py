"""Pairwise preferences and rankings -> labels on pairs that have no order of showing.

An item is (prompt, former, latter) with the two responses sorted, and a label says which won.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column, merge_dictionaries
from coincide._columns.keys import combine
from coincide._columns.values import Values, object_array, to_list
from coincide._data.build import (
    Columns,
    Roles,
    check_ids,
    columns_of,
    conflict_error,
    group_rows,
    identify_items,
    item_roles,
    one_per_item,
    refuse_null_ids,
    with_item_columns,
)
from coincide._data.contents import Contents, refuse_empty
from coincide._data.scale import LabelScale
from coincide._data.winners import Leanings, WinnerReader, with_strength
from coincide._errors import InputError, listing
from coincide._notes import Notes, counted, note

# So many wins for the first response and none for the second, by several raters, are no choices.
_STORED_BY_WINNER = 20


class Showings(NamedTuple):
    """One row a judgement of two responses, which share a sorted dictionary."""

    columns: Columns  # with "first" and "second"; the items are the prompts
    leanings: Leanings
    n_grades: int = 1
    scale_has_tie: bool = False
    order_known: bool = False
    gold: Leanings | None = None
    notes: Notes = ()


def read_pairs(data: Any, roles: Roles, tie: Any, positional: Any, missing: Any) -> Showings:
    if roles["first"] == roles["second"]:
        raise InputError("first and second must name different columns")
    if positional is not None and "strength" in roles:
        raise InputError("pass positional or strength, not both; positional can list the grades")
    columns = _read(data, roles, ("first", "second", "winner"))
    first, second = _share_dictionary(columns["first"], columns["second"])
    columns |= {"first": first, "second": second}
    reader = WinnerReader(first, second, tie, positional, missing)
    leanings, n_grades = reader.read(columns.pop("winner"), roles["winner"]), reader.n_grades
    if (same := leanings.given & (first.codes == second.codes)).any():
        row = int(same.argmax())
        raise InputError(
            f"{np.count_nonzero(same):,} rows compare a response with itself, first row {row:,} "
            f"({first.dictionary[first.codes[row]]!r}); drop them, or give each response its own id"
        )
    gold = None
    if "gold" in columns:
        if "strength" in columns:
            raise InputError("gold has no strength; give both on a positional scale, or drop one")
        gold = reader.read(columns.pop("gold"), roles["gold"], blanks=("",))
    if "strength" in columns:
        leanings, n_grades = with_strength(leanings, columns.pop("strength"), roles["strength"])
    stored_by_winner = roles["winner"] in (roles["first"], roles["second"]) or (
        "rater" in columns
        and columns["rater"].n_values > 1
        and not (leanings.grades > 0).any()
        and np.count_nonzero(leanings.grades) >= _STORED_BY_WINNER
    )
    return Showings(columns, leanings, n_grades, reader.scale_has_tie, not stored_by_winner, gold)


def read_rankings(data: Any, roles: Roles, higher_is_better: bool) -> Showings:
    """Every pair within each ranking."""
    if "rater" not in roles:
        raise InputError("rankings need a rater column, to tell whose ranks belong together")
    columns = _read(data, roles, ("response", "rank"))
    responses, ranks = _unordered(columns.pop("response")).sorted(), columns.pop("rank")
    if not ranks.ordered and ranks.values.dtype.kind not in "biuf":
        raise InputError(
            f"column {roles['rank']!r} holds {listing(to_list(ranks.values))}; ranks must be "
            "numbers or an ordered categorical"
        )
    keys = (*item_roles(columns), "by", "rater")
    rankings = combine([columns[role] for role in keys if role in columns])
    grouped, rows, n_repeats, n_conflicts, example = group_rows(
        rankings, responses, ranks, "error", True
    )
    if n_conflicts:
        raise InputError(
            f"response {responses.dictionary[example[1]]!r} has two ranks in the ranking "
            f"{rankings.dictionary[example[0]]!r}; keep one, or pass by= if the data holds "
            "several questions"
        )
    left, right = (
        _core.encode.remap(places, rows) for places in _core.judging.places_of_pairs(grouped)
    )
    if len(left) == 0:
        raise InputError(
            "no rater ranked two responses to one prompt; item must name the prompt, not the row"
        )

    def at(column: Any, rows: Codes = left) -> Any:
        if not isinstance(column, Column):
            return column[rows]
        return Column(_core.encode.remap(rows, column.codes), column.dictionary, column.ordered)

    a, b = at(ranks).codes, at(ranks, right).codes  # codes ascend with the values
    grades = (a > b).view(np.int8) - (a < b).view(np.int8)
    leanings = Leanings(-grades if higher_is_better else grades, np.ones(len(left), bool))
    if "cluster" in columns:  # every row must agree, not only those on the left of a pair
        one_per_item(rankings, columns["cluster"], roles, "cluster")
    shared = {role: at(column) for role, column in columns.items()}
    in_a_pair = np.zeros(len(ranks), bool)
    in_a_pair[left] = in_a_pair[right] = True
    notes = counted(repeated_ranks=n_repeats, lone_ranks=len(rows) - int(in_a_pair.sum()))
    return Showings(
        shared | {"first": at(responses), "second": at(responses, right)}, leanings, notes=notes
    )


def _read(data: Any, roles: Roles, main: Sequence[str]) -> Columns:
    """The last of the `main` roles is the verdict, and the others are responses."""
    own = {name for role, name in roles.items() if role.startswith(("item", "rater"))}
    if not own.isdisjoint(roles[role] for role in main):
        raise InputError("the prompt (item), rater, responses and verdict need different columns")
    columns = columns_of(data, roles)
    check_ids(columns, roles, columns[main[-1]])
    for role in main[:-1]:
        refuse_null_ids(columns[role], roles[role], columns[main[-1]])
    if "rater" in columns:
        columns["rater"] = columns["rater"].sorted()
    return columns


def _unordered(column: Column) -> Column:
    return column.recode(to_list(column.values)) if column.ordered else column


def _share_dictionary(first: Column, second: Column) -> tuple[Column, Column]:
    first, second = _unordered(first), _unordered(second)
    joint, (for_first, for_second) = merge_dictionaries([first, second])
    ranked = Column(np.arange(joint.n_values, dtype=np.uint32), joint.dictionary).sorted()
    return (
        Column(_core.encode.remap(first.codes, ranked.codes[for_first]), ranked.dictionary),
        Column(_core.encode.remap(second.codes, ranked.codes[for_second]), ranked.dictionary),
    )


def _label_names(n_grades: int) -> NDArray[Any]:
    by = [f" by {grade}" if n_grades > 1 else "" for grade in range(1, n_grades + 1)]
    return object_array([*(f"former{g}" for g in by[::-1]), "tie", *(f"latter{g}" for g in by)])


def _labels(leanings: Leanings, reversed_rows: NDArray[np.bool_], n_grades: int) -> Column:
    grades = leanings.grades * (1 - 2 * reversed_rows.view(np.int8))
    codes = (grades.view(np.uint8) + np.uint8(n_grades)).astype(np.uint32)  # modulo 256
    codes[~leanings.given] = MISSING
    return Column(codes, _label_names(n_grades))


def _sort_sides(columns: Columns) -> NDArray[np.bool_]:
    """Make the two responses part of the item, and mark the rows that showed the latter first."""
    first, second = columns.pop("first"), columns.pop("second")
    reversed_rows: NDArray[np.bool_] = first.codes > second.codes
    # In place, as two more columns would raise the peak of memory.
    former = np.minimum(first.codes, second.codes)
    np.maximum(first.codes, second.codes, out=second.codes)
    first.codes[:] = former
    columns |= {"item former": first, "item latter": second}
    return reversed_rows


def merge_orders(
    showings: Showings, roles: Roles, by_prompt: bool, duplicates: str = "error"
) -> Contents:
    """One label a rater and pair. Uses up the columns, which are freed on the way."""
    columns, leanings, n_grades, scale_has_tie, order_known, gold, notes = showings
    if by_prompt:
        columns["cluster"] = combine([columns[role] for role in item_roles(columns)])
    reversed_rows = _sort_sides(columns)
    if gold is not None:
        columns["gold"] = _labels(gold, reversed_rows, n_grades).compact()
    items, per_item = identify_items(columns, roles)
    raters = columns["rater"].dictionary if "rater" in columns else None
    # Twice the rater's code, plus one if the latter was shown first. Anonymous rows stand alone.
    codes = columns.pop("rater").codes if raters else np.arange(len(items), dtype=np.uint32)
    codes = codes * np.uint32(2)
    codes += reversed_rows
    by_order = Column(codes, Values.positions(2 * (raters.size if raters else len(items))))
    labels = _labels(leanings, reversed_rows, n_grades)
    shown, rows, n_repeats, n_conflicts, (pair, rater, *_) = group_rows(
        items, by_order, labels, duplicates, "time" in columns
    )
    pairs, verdicts = items.dictionary, labels.values
    del items, codes, by_order, labels, showings, leanings, reversed_rows
    refuse_empty(shown.has_labels)
    if n_conflicts and duplicates == "error" and raters is not None:
        raise conflict_error(
            f"rater {raters[rater // 2]!r} judged {pairs[pair]!r} twice in the same order with "
            "different results",
            n_conflicts,
        )
    data, choices, sources, has_tie, n_tests, n_flips = _core.judging.merge_orders(
        shown, n_grades, scale_has_tie, raters is None
    )
    notes += counted(repeated_verdicts=n_repeats, **{f"{duplicates}_kept": n_conflicts})
    notes += (note("swap_tests", n_tests, flips=n_flips),) if n_tests else ()
    values = verdicts if has_tie else np.delete(verdicts, n_grades)
    scale = LabelScale(values, declared=True, mirrored=True)
    per_label = {"choices": choices} if order_known and raters is not None else {}
    if "time" in columns:
        per_label["time"] = columns["time"][rows[sources]]
    contents = Contents(data.mirrored(), scale, pairs, raters, notes, per_label=per_label)
    clusters = per_item.get("cluster")
    shared = clusters and _core.encode.count_codes(clusters.codes, clusters.n_values).max() > 1
    return with_item_columns(contents, per_item, clustered=bool(shared))
