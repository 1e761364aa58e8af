"""Decide a table's layout, and which column plays which role."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from coincide._columns.values import is_missing_marker
from coincide._data.questions import check_questions
from coincide._errors import InputError, listed, option
from coincide._files.exports import Exclusion, recognise_export
from coincide._files.formats.names import candidates, names_one_rater
from coincide._files.formats.table import Table, name_key
from coincide._files.numbers import looks_numeric
from coincide._files.options import ReadOptions, as_list

_INDEX_COLUMNS = ("unnamed (1)", "Unnamed: 0")  # as pandas and R write row names


@dataclass
class TableRoles:
    """The columns to read from one table."""

    layout: str = "long"
    tool: str | None = None
    item: tuple[str, ...] = ()
    # Whichever of rater, label, gold, question, time, cluster and by the table has. Questions side
    # by side are label0, gold0, label1, ...
    single: dict[str, str] = field(default_factory=dict)
    # The cells' columns in a wide, counts or table layout.
    spread: tuple[str, ...] = ()
    where: dict[str, list[object]] = field(default_factory=dict)
    exclusions: tuple[Exclusion, ...] = ()

    def used(self) -> set[str]:
        return {*self.item, *self.single.values(), *self.where}

    def by_alias(self) -> dict[str, str]:
        """The items as item0, item1, ..., the spread as cell0, cell1, ..., and the rest by role."""
        items = {f"item{index}": name for index, name in enumerate(self.item)}
        return items | {f"cell{i}": name for i, name in enumerate(self.spread)} | self.single

    def labels(self) -> dict[str, str]:
        """The columns that hold labels, by alias."""
        return {a: name for a, name in self.by_alias().items() if a.startswith(("label", "cell"))}


def choose_columns(table: Table, options: ReadOptions, n_files: int = 1) -> TableRoles:
    """Take the columns that the options name, and recognise the rest or say what is in doubt."""
    roles = TableRoles(item=tuple(table.find(name, "item") for name in as_list(options.item)))
    for role in ("rater", "question", "time", "cluster", "by"):
        if name := getattr(options, role):
            roles.single[role] = table.find(name, role)
    roles.single |= _labels_and_gold(table, options)
    roles.where = {table.find(name, "where"): as_list(v) for name, v in options.where.items()}
    roles.spread = tuple(table.find(n, "rater_columns") for n in as_list(options.rater_columns))
    _refuse_shared_columns(roles)

    export = recognise_export(table, options, n_files)
    taken = {*roles.item, *roles.spread}
    taken |= {name for role, name in roles.single.items() if role not in ("cluster", "by")}
    free = [name for name in table.columns if name not in taken]
    # A column such as "task" that filters or groups is no id, unless it is all there is.
    unfiltered = [name for name in free if name not in roles.used()]
    found = {
        role: [name for name in export.roles.get(role, []) if name in free]
        if export
        else candidates(role, unfiltered) or candidates(role, free)
        for role in ("item", "rater", "label", "gold", "time")
        if getattr(options, role) is None
    }
    if "label0" in roles.single:  # each question has its own gold, or none
        found.pop("gold", None)
    if export:
        roles.tool = export.tool
        roles.exclusions = () if options.keep_excluded else export.exclusions
        if export.item_is_compound and "item" in found:
            roles.item = tuple(found.pop("item"))
    for role in ("gold", "time"):
        if found.get(role):
            roles.single[role] = _only(table, role, found[role])
    if found.get("item"):
        roles.item = (_only(table, "item", found["item"]),)

    roles.layout = options.layout or _guess_layout(table, roles, found)
    if roles.layout in ("long", "per-rater"):
        _complete_long(table, roles, found, options, n_files)
    else:
        _complete_spread(table, roles, found, options)
    return roles


def _labels_and_gold(table: Table, options: ReadOptions) -> dict[str, str]:
    names, gold = as_list(options.label), options.gold
    if len(names) > 1 and (
        whole := {",".join(map(str, names)), ", ".join(map(str, names))} & table.columns.keys()
    ):
        names = [min(whole)]  # one name, with a comma in it
    labels = list(dict.fromkeys(table.find(name, "label") for name in names))
    by_name = any(isinstance(each, Mapping) for each in (options.categories, options.missing))
    if (
        len(labels) < 2
        and not isinstance(gold, Mapping)
        and not (by_name and labels and not options.question)
    ):
        own = {"label": labels[0]} if labels else {}
        return own | ({"gold": table.find(gold, "gold")} if gold else {})
    if options.question or not labels or (gold and not isinstance(gold, Mapping)):
        raise InputError(
            f"With {option('question')}, name one label column and one gold column. With a label "
            "column for each question, say which has which gold: gold={'tone': 'tone_gold'} "
            "(--gold tone=tone_gold)."
        )
    golds = {
        table.find(q, "gold"): table.find(name, "gold") for q, name in dict(gold or {}).items()
    }
    check_questions(labels, gold=golds)
    others = {name_key(name): name for name in table.columns if name not in labels}
    for label in labels if gold is None else ():
        stem = name_key(label.rpartition(":")[2])  # Toloka has OUTPUT:x and GOLDEN:x
        if usual := others.keys() & {"gold" + stem, "golden" + stem, stem + "gold"}:
            golds[label] = _only(table, "gold", sorted(others[key] for key in usual))
    roles = {f"label{place}": label for place, label in enumerate(labels)}
    return roles | {f"gold{place}": golds[q] for place, q in enumerate(labels) if q in golds}


def _refuse_shared_columns(roles: TableRoles) -> None:
    names = [
        *roles.item,
        *(
            n
            for r, n in roles.single.items()
            if r.startswith(("rater", "label", "gold", "question"))
        ),
    ]
    if shared := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"The column {shared[0]!r} was given for two roles.")


def _only(table: Table, role: str, found: Sequence[str], others: Sequence[str] = ()) -> str:
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"{table.name!r}: the {role} could be in any of the columns {listed(found, 40)}. "
            f"Pick one, as in {option(role, found[0])}."
        )
    remedies = {
        "rater": f", or pass {option('rater', '')} if the raters are anonymous",
        "label": f", or several if each is a question. If there is a column for each rater, pass "
        f"{option('layout', 'wide')}; if there is one for each category, "
        f"{option('layout', 'counts')}; for two raters' contingency table, "
        f"{option('layout', 'table')}",
    }
    raise InputError(
        f"{table.name!r}: no {role} column was recognised among "
        f"{listed(others or table.columns, 40)}. "
        f"Name it with {option(role)}{remedies.get(role, '')}."
    )


def _unused(table: Table, roles: TableRoles) -> list[str]:
    """The columns without a role, less the nameless ones that are empty or only number rows."""
    used = roles.used()
    return [
        name
        for name in table.columns
        if name not in used
        and name not in _INDEX_COLUMNS
        and (not re.fullmatch(r"unnamed \(\d+\)", name) or any(table.sample[name]))
    ]


def _guess_layout(table: Table, roles: TableRoles, found: dict[str, list[str]]) -> str:
    if roles.spread:
        return "wide"
    if (
        roles.tool
        or roles.labels()
        or any(role in roles.single or found.get(role) for role in ("rater", "label"))
    ):
        return "long"
    rest = _unused(table, roles)
    if sum(map(names_one_rater, rest)) >= 2:
        return "wide"
    # Columns of numbers could as well be counts, so only shared text labels speak for themselves.
    labels = [_vocabulary(table, name) for name in rest]
    is_text = len(rest) >= 2 and not any(all(map(looks_numeric, each)) for each in labels)
    return "wide" if roles.item and is_text and not _unlike_the_rest(table, rest) else "long"


def _complete_long(
    table: Table, roles: TableRoles, found: dict[str, list[str]], options: ReadOptions, n_files: int
) -> None:
    if roles.spread:
        raise InputError(f"{option('rater_columns')} is for {option('layout', 'wide')}.")
    if found.get("rater") and roles.layout == "long":
        roles.single["rater"] = _only(table, "rater", found["rater"])
    if "label" in found:
        roles.single["label"] = _only(table, "label", found["label"], _unused(table, roles))
    if not roles.item:
        roles.item = (_only(table, "item", [], _unused(table, roles)),)
    if roles.layout == "per-rater":
        if options.rater is not None:
            raise InputError(f"With {option('layout', 'per-rater')} the files name the raters.")
    elif "rater" not in roles.single and options.rater is None:
        if n_files > 1:
            roles.layout = "per-rater"
        elif others := _unused(table, roles):
            _only(table, "rater", [], others)


def _complete_spread(
    table: Table, roles: TableRoles, found: dict[str, list[str]], options: ReadOptions
) -> None:
    allowed = (
        ("rater", "gold", "time", "cluster", "by", "question") if roles.layout == "wide" else ()
    )
    for role in [role for role in roles.single if role not in allowed]:
        if getattr(options, named := role.rstrip("0123456789")):
            raise InputError(f"{option(named)} does not apply to {option('layout', roles.layout)}.")
        del roles.single[role]
    first = next(iter(table.columns))
    if roles.layout == "table":
        roles.item = roles.item if options.item else (first,)
    elif roles.layout == "wide" and not roles.item and found.get("rater") == [first]:
        roles.single["rater"] = first  # a row for each rater, and a column for each item
    elif not roles.item and first in _INDEX_COLUMNS and "rater" not in roles.single:
        roles.item = (first,)
    if roles.item and "rater" in roles.single:
        raise InputError(f"A wide file has either {option('item')} or {option('rater')}, not both.")
    if not roles.spread:
        rest = _unused(table, roles)
        by_rater = roles.layout == "wide" and "rater" not in roles.single
        roles.spread = tuple(_rater_columns(table, roles, rest, options) if by_rater else rest)
    if len(set(roles.spread)) < 2:
        raise InputError(
            f"{table.name!r}: {option('layout', roles.layout)} needs two or more columns of "
            f"cells, but there are only {listed(table.columns)}."
        )


def _rater_columns(
    table: Table, roles: TableRoles, rest: list[str], options: ReadOptions
) -> list[str]:
    """The raters of a wide table. A comment or a majority vote must not pass for one."""
    named = [name for name in rest if names_one_rater(name)]
    if len(named) >= 2:
        labels = _features(set[str]().union(*(_vocabulary(table, name) for name in named)))
        others = [name for name in rest if name not in named]
        alike = [name for name in others if _features(_vocabulary(table, name)) & labels]
        if options.layout is None:
            raters, doubtful = named, alike
        else:
            raters, doubtful = [name for name in rest if name in named or name in alike], []
    else:
        raters, doubtful = rest, []
    doubtful += [name for name in raters if _SUMMARY.search(name) and name not in named]
    if doubtful := doubtful or _unlike_the_rest(table, raters):
        raise InputError(
            f"{table.name!r}: it is not clear whether {listed(doubtful)} holds a rater's labels. "
            f"List the raters with {option('rater_columns')}, or name the items' column with "
            f"{option('item')}. The columns are {listed(table.columns, 40)}."
        )
    cells = set[str]().union(*(table.sample[name] for name in raters))
    if all(re.sub(r" \(\d+\)$", "", name) in cells for name in raters) and not roles.item:
        raise InputError(f"{table.name!r} starts with labels. Add a header that names the raters.")
    return raters


_SUMMARY = re.compile(
    r"majority|consensus|adjudicat|\b(final|mean|average|avg|median|total|sum|agree\w*)(\b|_)",
    re.IGNORECASE,
)


def _vocabulary(table: Table, name: str) -> set[str]:
    cells = {cell.casefold() for cell in table.sample[name]}
    return {cell for cell in cells if cell and not is_missing_marker(cell)}


def _features(cells: set[str]) -> set[str]:
    """What two columns on one scale would have in common: any number, or a label."""
    parts = {part.strip() for cell in cells for part in re.split("[|;]", cell)}
    numbers = set(filter(looks_numeric, parts))
    return (parts - numbers) | ({"0"} if 2 * len(numbers) >= len(parts) > 0 else numbers)


def _unlike_the_rest(table: Table, names: list[str]) -> list[str]:
    """Columns that share no label with the others, or that count the rows."""
    features = {name: found for name in names if (found := _features(_vocabulary(table, name)))}
    n_columns = Counter(feature for found in features.values() for feature in found)
    return [
        name
        for name, found in features.items()
        if _counts_rows(table.sample[name])
        or (len(features) > 1 and all(n_columns[feature] == 1 for feature in found))
    ]


def _counts_rows(cells: list[str]) -> bool:
    return (
        len(cells) > 5
        and all(cell.isdecimal() and len(cell) < 19 for cell in cells)
        and all(int(a) < int(b) for a, b in pairwise(cells))
    )
