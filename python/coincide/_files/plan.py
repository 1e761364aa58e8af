"""How some files are to be read. It is settled once, and then holds for every batch of rows."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from coincide._errors import InputError, listed
from coincide._files.exports import LABEL_STUDIO
from coincide._files.formats.sources import Paths, expand_paths, open_tables
from coincide._files.formats.table import FILE_NAME, Table
from coincide._files.layouts.choice import choose
from coincide._files.layouts.fitting import Wish, unlike
from coincide._files.options import ReadOptions, as_list
from coincide._files.reshaping import ticked
from coincide._files.roles import TableRoles
from coincide._files.rows import scan
from coincide._files.survey import Survey

Part = tuple[Table, TableRoles]


@dataclass(frozen=True)
class Plan:
    paths: tuple[str, ...]
    parts: list[Part]
    options: ReadOptions
    native: bool  # ids and labels can be joined as they are stored, rather than as text
    # If it rests on the first rows and leaves columns out: the plan from rows all over the files.
    again: Callable[[], "Plan"] | None

    @property
    def roles(self) -> TableRoles:
        return self.parts[0][1]

    @property
    def has_questions(self) -> bool:
        return self.is_divided or not {"question", "label0"}.isdisjoint(self.roles.single)

    @property
    def is_divided(self) -> bool:
        """Whether the columns' names hold several questions."""
        return len({q for _, roles in self.parts for _, q in roles.headings.values()}) > 1

    def columns_used(self) -> dict[str, str]:
        """Each role's columns, in a few words."""
        used: dict[str, dict[str, None]] = {role: {} for role in ("item", "rater", "label")}
        for _, each in self.parts:
            names = {"item": [" + ".join(each.item)] if each.item else []}
            for role, name in each.single.items():
                names.setdefault(role.rstrip("0123456789"), []).append(name)
            across = "item" if "rater" in each.single else "rater"
            if each.headings:
                names[across], names["label"] = map(list, zip(*each.headings.values(), strict=True))
            elif each.spread:
                names[across if each.layout == "wide" else "label"] = list(each.spread)
            for role, columns in names.items():
                used.setdefault(role, {}).update(dict.fromkeys(columns))
        return {
            role: ", ".join(list(names)[:8]) + (f" and {len(names) - 8} more" * (len(names) > 8))
            for role, names in used.items()
            if names
        }

    def give_up(self, role: str) -> str:
        """Do without a recognised column that proves unusable, and return its name."""
        return next(filter(None, [roles.single.pop(role, None) for _, roles in self.parts]))


@contextmanager
def planned(paths: Paths, options: ReadOptions, wants_one: bool = False) -> Iterator[Plan]:
    """The plan's tables last until the block ends."""
    names = expand_paths(paths)
    with open_tables(names, options) as tables:
        yield _plan(tuple(names), tables, options, Wish(wants_one))


def _plan(
    paths: tuple[str, ...], tables: Sequence[Table], options: ReadOptions, wish: Wish
) -> Plan:
    survey, roles = choose(tables, options, wish)
    is_final = survey.is_whole or wish.thorough or not roles.unused
    again = (
        None if is_final else partial(_plan, paths, tables, options, wish._replace(thorough=True))
    )
    options = _with_implied(options, roles.implied)
    _refuse_unlike_files(survey, roles)
    files = zip(survey.tables, survey.own, strict=True)
    parts = [(table, _completed(table, roles, own)) for table, own in files]
    are_ticks = all(survey[name].is_tick for name in roles.labels().values())
    if options.wants_sets and "label0" in roles.single and are_ticks:
        parts = [_as_one_set(*part) for part in parts]
    namesakes = options.rater is None and _are_namesakes(parts, options)
    for _, each in parts:
        if namesakes or (each.layout == "long" and each.single.get("rater") == FILE_NAME):
            each.layout, each.single["rater"] = "per-rater", FILE_NAME
    return Plan(paths, parts, options, _same_types(parts), again)


def _refuse_unlike_files(survey: Survey, roles: TableRoles) -> None:
    optional = re.compile(r"cell\d+|label\d+|gold\d*|time|order")
    needed = [name for alias, name in roles.by_alias().items() if not optional.fullmatch(alias)]
    for name in (*needed, *roles.where):
        has = [name in own for own in survey.own]
        if not all(has):
            one, other = (survey.tables[has.index(value)] for value in (True, False))
            raise unlike(one, other, f"do not both have a column {name!r}")


def _with_implied(options: ReadOptions, implied: Mapping[str, Any]) -> ReadOptions:
    """A user's own option holds. What a tool writes for no label adds to theirs."""
    changes = {name: value for name, value in implied.items() if not getattr(options, name)}
    if "missing" in implied and options.missing and not isinstance(options.missing, Mapping):
        changes["missing"] = [*as_list(options.missing), *implied["missing"]]
    return replace(options, **changes)


def _completed(table: Table, roles: TableRoles, own: Mapping[str, str]) -> TableRoles:
    """Questions side by side keep the first file's names, and are blank where a file lacks one."""
    result = roles.within(own)
    for alias, name in roles.labels().items():
        if alias.startswith("label") and alias != "label" and own.get(name) != name:
            table.replace((), {name: table.text(own[name]) if name in own else "NULL::VARCHAR"})
            result.single[alias] = name
    if roles.spread and not result.spread:
        raise InputError(
            f"{table.name!r} has none of the columns {listed(roles.spread)}; leave it out."
        )
    return result


def _as_one_set(table: Table, roles: TableRoles) -> Part:
    names = list(roles.labels().values())
    blank = f"concat({', '.join(map(table.text, names))}) = ''"
    sql = ticked(table, dict(zip(names, names, strict=True)))
    if "recode" not in roles.implied:  # where a 0 is written, a blank row is no answer
        sql = f"CASE WHEN NOT {blank} THEN {sql} END"
    table.columns[joined := " + ".join(names)] = sql
    others = {r: n for r, n in roles.single.items() if not r.startswith(("label", "gold"))}
    return table, replace(roles, single=others | {"label": joined})


def _same_types(parts: Sequence[Part]) -> bool:
    shapes = set()
    for table, roles in parts:
        numeric = {alias: name in table.numeric for alias, name in roles.by_alias().items()}
        ids = tuple(
            is_number for a, is_number in numeric.items() if a.startswith(("item", "cluster"))
        )
        shapes.add(
            (
                ids,
                frozenset(n for a, n in numeric.items() if a.startswith(("label", "cell", "gold"))),
            )
        )
    return len(shapes) == 1 and len(shapes.pop()[1]) == 1


def _are_namesakes(parts: Sequence[Part], options: ReadOptions) -> bool:
    """Each copy of Label Studio calls its only user 1, so then the files tell people apart."""
    if len(parts) < 2 or parts[0][1].tool != LABEL_STUDIO or "rater" not in parts[0][1].single:
        return False
    seen: dict[object, set[object]] = {}
    clash = False
    for table, roles in parts:
        columns = scan(table, roles, options, native=False).columns
        if columns["rater"].n_values != 1:
            return False
        items = set(columns["item0"].values.tolist())
        earlier = seen.setdefault(columns["rater"].dictionary[0], set())
        clash |= not earlier.isdisjoint(items)
        earlier |= items
    return clash
