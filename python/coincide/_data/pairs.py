"""Pairwise preferences and rankings -> labels on pairs that have no order of showing.

An item is (prompt, former, latter) with the two responses sorted, and a label says which won.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column, merge_dictionaries
from coincide._columns.frames import read_columns
from coincide._columns.times import to_times
from coincide._columns.values import Values, object_array, to_list
from coincide._core.data import Dataset
from coincide._data.build import combine, one_per_item, refuse_null_ids
from coincide._data.contents import Contents, refuse_empty
from coincide._data.scale import Categories
from coincide._data.winners import Leanings, WinnerReader, with_strength
from coincide._errors import InputError, listing

# So many wins for the first response and none for the second, by several raters, are no choices.
_STORED_BY_WINNER = 20


class Showings(NamedTuple):
    """One row a judgement of two responses, which share a sorted dictionary."""

    prompts: list[Column]
    first: Column
    second: Column
    leanings: Leanings
    columns: dict[str, Column]  # "rater", "cluster", "by" and "time", where given
    n_grades: int = 1
    scale_has_tie: bool = False
    order_known: bool = False
    gold: Leanings | None = None
    notes: tuple[str, ...] = ()


class Verdicts(NamedTuple):
    """The same rows as labels on items."""

    items: Column
    by_order: Column  # twice the rater's code, plus one if the latter response was shown first
    labels: Column
    raters: Values | None
    per_item: dict[str, Column]
    times: NDArray[Any] | None


def read_pairs(
    data: Any,
    item: Hashable | Sequence[Hashable],
    sides: tuple[Hashable, Hashable, Hashable],
    optional: dict[str, Hashable | None],
    *,
    tie: Any,
    positional: Any,
    missing: Any,
) -> Showings:
    """`sides` names the first response, the second and the winner."""
    if sides[0] == sides[1]:
        raise InputError("first and second must name different columns")
    if positional is not None and optional["strength"] is not None:
        raise InputError("pass positional or strength, not both; positional can list the grades")
    prompts, (first, second, winners), columns = _read(data, item, sides, optional)
    first, second = _share_dictionary(first, second)
    reader = WinnerReader(first, second, tie, positional, missing)
    leanings, n_grades = reader.read(winners, sides[2]), reader.n_grades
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
        gold = reader.read(columns.pop("gold"), optional["gold"], blanks=("",))
    if "strength" in columns:
        leanings, n_grades = with_strength(leanings, columns.pop("strength"), optional["strength"])
    stored_by_winner = sides[2] in sides[:2] or (
        "rater" in columns
        and columns["rater"].n_values > 1
        and not (leanings.grades > 0).any()
        and np.count_nonzero(leanings.grades) >= _STORED_BY_WINNER
    )
    scale = n_grades, reader.scale_has_tie
    return Showings(prompts, first, second, leanings, columns, *scale, not stored_by_winner, gold)


def read_rankings(
    data: Any,
    item: Hashable | Sequence[Hashable],
    response: Hashable,
    rank: Hashable,
    optional: dict[str, Hashable | None],
    higher_is_better: bool,
) -> Showings:
    """Every pair within each ranking."""
    if optional["rater"] is None:
        raise InputError("rankings need a rater column, to tell whose ranks belong together")
    prompts, (responses, ranks), columns = _read(data, item, (response, rank), optional)
    if not ranks.ordered and ranks.values.dtype.kind not in "biuf":
        raise InputError(
            f"column {rank!r} holds {listing(to_list(ranks.values))}; ranks must be numbers or an "
            "ordered categorical"
        )
    responses = _unordered(responses).sorted()
    rankings = combine([*prompts, *(columns[role] for role in ("by", "rater") if role in columns)])
    grouped, rows, n_repeats, n_conflicts, example = _group(rankings, responses, ranks)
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

    def at(column: Column, rows: Codes = left) -> Column:
        return Column(_core.encode.remap(rows, column.codes), column.dictionary, column.ordered)

    a, b = at(ranks).codes, at(ranks, right).codes  # codes ascend with the values
    grades = (a > b).view(np.int8) - (a < b).view(np.int8)
    leanings = Leanings(-grades if higher_is_better else grades, np.ones(len(left), bool))
    if "cluster" in columns:  # every row must agree, not only those on the left of a pair
        one_per_item(rankings, columns["cluster"], optional["cluster"])
    shared = {role: at(column) for role, column in columns.items()}
    in_a_pair = np.zeros(len(ranks), bool)
    in_a_pair[left] = in_a_pair[right] = True
    counts = {
        "{:,} rows repeat a rater's rank for a response and count once.": n_repeats,
        "Rankings of only one response are left out: {:,}.": len(rows) - int(in_a_pair.sum()),
    }
    notes = tuple(text.format(n) for text, n in counts.items() if n)
    return Showings(
        list(map(at, prompts)), at(responses), at(responses, right), leanings, shared, notes=notes
    )


def _read(
    data: Any, item: Any, main: Sequence[Hashable], optional: dict[str, Hashable | None]
) -> tuple[list[Column], list[Column], dict[str, Column]]:
    """The prompt's columns, the `main` ones, of which the last is the verdict, and the others."""
    prompt = list(item) if isinstance(item, list | tuple) else [item]
    names = {r: name for r, name in optional.items() if name is not None and type(name) is not bool}
    own = [*prompt, *([names["rater"]] if "rater" in names else [])]
    if not prompt or len(set(own)) < len(own) or not set(own).isdisjoint(main):
        raise InputError("the prompt (item), rater, responses and verdict need different columns")
    read = read_columns(data, [*prompt, *main, *names.values()])
    refuse_empty(len(read[main[-1]]))
    for name in [*own, *main[:-1], *(names[role] for role in ("cluster", "by") if role in names)]:
        refuse_null_ids(read[name], name, read[main[-1]])
    columns = {
        role: read[name].sorted() if role in ("rater", "by") else read[name]
        for role, name in names.items()
    }
    return [read[name] for name in prompt], [read[name] for name in main], columns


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


def _group(
    items: Column, raters: Column, labels: Column, keep_last: bool = False, record_rows: bool = True
) -> tuple[Dataset, Codes, int, int, tuple[int, int, int, int]]:
    sized = items.codes, items.n_values, raters.codes, raters.n_values
    return Dataset.from_long(*sized, labels.codes, labels.n_values, keep_last, record_rows)


def _label_names(n_grades: int) -> NDArray[Any]:
    by = [f" by {grade}" if n_grades > 1 else "" for grade in range(1, n_grades + 1)]
    return object_array([*(f"former{g}" for g in by[::-1]), "tie", *(f"latter{g}" for g in by)])


def _labels(leanings: Leanings, reversed_rows: NDArray[np.bool_], n_grades: int) -> Column:
    grades = leanings.grades * (1 - 2 * reversed_rows.view(np.int8))
    codes = (grades.view(np.uint8) + np.uint8(n_grades)).astype(np.uint32)  # modulo 256
    codes[~leanings.given] = MISSING
    return Column(codes, _label_names(n_grades))


def _put_in_order(showings: Showings, names: dict[str, Hashable | None]) -> Verdicts:
    first, second, columns = showings.first, showings.second, showings.columns
    reversed_rows = first.codes > second.codes
    # In place, as two more columns would raise the peak of memory.
    former = np.minimum(first.codes, second.codes)
    np.maximum(first.codes, second.codes, out=second.codes)
    first.codes[:] = former
    del former
    items = combine([*showings.prompts, first, second])
    if "by" in columns:
        items = combine([items, columns["by"]], shown=1)
    if names["cluster"] is True:
        columns = {**columns, "cluster": combine(showings.prompts)}
    per_item: dict[str, Column] = {
        role: one_per_item(items, columns[role], names[role])
        for role in ("by", "cluster")
        if role in columns
    }
    if showings.gold is not None:
        gold = _labels(showings.gold, reversed_rows, showings.n_grades)
        per_item["gold"] = one_per_item(items, gold, names["gold"]).compact()
    raters = columns.get("rater")
    if raters is None:  # every row is then a rater of its own
        n_raters, codes = len(items), np.arange(0, 2 * len(items), 2, dtype=np.uint32)
    else:
        n_raters, codes = raters.n_values, raters.codes * np.uint32(2)
    codes += reversed_rows
    return Verdicts(
        items,
        Column(codes, Values.positions(2 * n_raters)),
        _labels(showings.leanings, reversed_rows, showings.n_grades),
        None if raters is None else raters.dictionary,
        per_item,
        to_times(columns["time"], names["time"]) if "time" in columns else None,
    )


def merge_orders(
    showings: Showings, names: dict[str, Hashable | None], duplicates: str = "error"
) -> Contents:
    """One label a rater and pair. Uses up `showings`, whose columns are freed on the way."""
    items, by_order, labels, raters, per_item, times = _put_in_order(showings, names)
    n_grades, scale_has_tie = showings.n_grades, showings.scale_has_tie
    order_known, notes = showings.order_known, list(showings.notes)
    del showings
    shown, rows, n_repeats, n_conflicts, example = _group(
        items, by_order, labels, duplicates == "last", record_rows=times is not None
    )
    pairs, verdicts = items.dictionary, labels.values
    del items, by_order, labels  # their codes, before the merged labels are made
    refuse_empty(shown.has_labels)
    if n_conflicts and duplicates == "error" and raters is not None:
        raise InputError(
            f"rater {raters[example[1] // 2]!r} judged {pairs[example[0]]!r} "
            f"twice in the same order with different results ({n_conflicts:,} conflicting "
            'duplicate rows in all); pass duplicates="first" or duplicates="last" to keep one, or '
            "by= if the data holds several questions"
        )
    data, choices, sources, has_tie, n_tests, n_flips = _core.judging.merge_orders(
        shown, n_grades, scale_has_tie, raters is None
    )
    if n_repeats:
        notes.append(f"{n_repeats:,} rows repeat a rater's verdict on a pair and count once.")
    if n_conflicts:
        notes.append(
            f"{n_conflicts:,} rows conflict with a rater's other row; the {duplicates} is kept."
        )
    if n_tests:
        notes.append(
            f"Pairs that a rater judged in both orders: {n_tests:,}. Flips, which count as ties: "
            f"{n_flips:,}."
        )
    scale = Categories(verdicts if has_tie else np.delete(verdicts, n_grades), declared=True)
    data = data.with_mirror(range(scale.size)[::-1])
    clusters = per_item.get("cluster")
    if clusters and _core.encode.count_codes(clusters.codes, clusters.n_values).max() > 1:
        data = data.with_clusters(clusters.codes, clusters.n_values)
    per_label = {"choices": choices} if order_known and raters is not None else {}
    if times is not None:
        per_label["time"] = times[rows[sources]]
    return Contents(
        data, scale, pairs, raters, tuple(notes), per_item=per_item, per_label=per_label
    )
