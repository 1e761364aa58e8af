"""In a table with a row for each label: which columns name the item and the rater."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from coincide._files.formats.names import candidates, mentions
from coincide._files.formats.table import FILE_NAME, ROW_NUMBER
from coincide._files.layouts.dividing import FEW_REPEATS, divided
from coincide._files.layouts.evidence import Evidence
from coincide._files.roles import TableRoles
from coincide._files.survey import Survey

Item = tuple[str, ...]
_MOST_CANDIDATES = 16


def keyed(evidence: Evidence, roles: TableRoles) -> Iterator[TableRoles]:
    """Each way to give the rows an item and, unless they are anonymous, a rater."""
    survey = evidence.survey
    if evidence.options.rater == "" or "rater" in roles.single:
        raters = [roles.single.get("rater")]
    else:
        raters = [*_distinct(survey, _named_raters(evidence, roles))]
    found = [each for rater in raters for each in _with_item(evidence, roles.having(rater=rater))]
    if len(raters) > 1:  # of several columns named like raters, those that act like it
        found = [r for r in found if _exclusive(survey, r)] or found
    for each in found if raters else _without_named_rater(evidence, roles):
        ways = divided(evidence, each)
        if not raters and "rater" not in each.single:  # it may show only once the item is divided
            ways = [w for way in ways for w in _with_rater(evidence, way, _people(evidence, way))]
        for way in ways:
            is_known = raters or way.single.get("rater") in (None, FILE_NAME)
            if is_known or evidence.options.wants_sets or _exclusive(survey, way):
                yield way


def _named_raters(evidence: Evidence, roles: TableRoles) -> list[str]:
    """Less a "user" who wrote the item, or a name that is the same in every rater's file."""
    survey, item = evidence.survey, roles.item or evidence.named("item")[:1]
    if evidence.export:
        return evidence.named("rater")
    names = [name for name in evidence.free(roles) if survey[name].n_filled or not survey.n_rows]
    if item and survey.pairs(*item) > 3:
        sure = candidates("rater", names, 1) if FILE_NAME not in survey.names else []
        names = [name for name in names if name in sure or not survey.decides(item, name)]
    return (
        candidates("rater", names, 1)
        or [name for name in candidates("rater", names) if not survey[name].is_unique]
        or [name for name in names if evidence.could_be_id(name) and evidence.holds_raters(name)]
    )


def _distinct(survey: Survey, names: Sequence[str]) -> list[str]:
    """One of each set of columns that say the same, such as an id and its text."""
    kept: list[str] = []
    for name in names:
        kept += [name] * (not any(survey.say_the_same(name, other) for other in kept))
    return kept


def _exclusive(survey: Survey, roles: TableRoles) -> bool:
    """Items have several rows, and a rater has hardly ever two of them."""
    twice = survey.repeats(*roles.item_key, roles.single["rater"])
    return twice < survey.repeats(*roles.item_key) and twice <= FEW_REPEATS * survey.n_rows


def _strength(survey: Survey, roles: TableRoles) -> float:
    """The pairs of rows that would share an item and a rater by chance, if far fewer do."""
    expected, found = survey.avoidance(roles.item_key, roles.single["rater"])
    return expected if _exclusive(survey, roles) and found <= expected / 3 else 0.0


def _evenness(survey: Survey, item: Item, rater: str) -> float:
    """By how many standard errors fewer pairs of rows share both than would by chance."""
    expected, found = survey.avoidance(item, rater)
    return (expected - found) / math.sqrt(expected or 1)


def _repeating(evidence: Evidence, roles: TableRoles) -> list[str]:
    """The free columns that gather the rows into several groups."""
    survey = evidence.survey
    names = (name for name in evidence.free(roles) if name not in roles.used())
    return [name for name in names if survey.pairs(name) and survey[name].n_values > 1]


def _named_items(evidence: Evidence, roles: TableRoles) -> list[Item]:
    """A column called id is no item if it only numbers the rows."""
    survey = evidence.survey
    if roles.item or evidence.export:
        return [roles.item or tuple(evidence.named("item"))]
    names = _distinct(survey, candidates("item", _repeating(evidence, roles)))
    finest = [name for name in names if all(survey.decides([name], other) for other in names)]
    if names and survey.pairs(*names):
        return [tuple(finest or names)]
    return [(name,) for name in names]


def _with_item(evidence: Evidence, roles: TableRoles) -> list[TableRoles]:
    survey, rater = evidence.survey, roles.single.get("rater")
    if items := _named_items(evidence, roles):
        return [roles.having(item) for item in items]
    names = [name for name in _repeating(evidence, roles) if evidence.could_be_id(name)]
    named = [name for name in evidence.named("item") if name != rater]
    if rater is None:
        found = _groups_of_rows(evidence, roles, names)
    else:
        strength = {name: _strength(survey, roles.having((name,))) for name in names}
        enough = max(max(strength.values(), default=0) / 3, 0.5)
        best = [name for name in names if strength[name] > enough]
        if not best and not named and rater == FILE_NAME:
            return _by_position(evidence, roles)
        if not best and not named:  # a coarse id, which may yet be divided
            best = [n for n in names if _evenness(survey, (n,), rater) > 1 or mentions(n, "id")]
        found = [roles.having((name,)) for name in best]
    finest = sorted(found, key=lambda each: -survey[each.item[0]].n_values)[:1]
    return finest or [roles.having((name,)) for name in named]


def _groups_of_rows(evidence: Evidence, roles: TableRoles, names: list[str]) -> list[TableRoles]:
    """With no rater, an item shows only as an id, a text, or a run of rows."""
    survey, found = evidence.survey, []
    for name in names:
        if name == FILE_NAME or 3 * survey.repeats(name) < survey.n_rows:
            continue
        facts = survey[name]
        n_runs = 1 + np.count_nonzero(np.diff(facts.column.codes))
        if mentions(name, "id") or (facts.is_long and facts.n_values >= 5):
            found.append(roles.having((name,)))
        elif n_runs == facts.n_values >= 5 or facts.n_values > max(20, survey.n_rows / 50):
            others = [*roles.labels().values()] or [n for n in evidence.free(roles) if n != name]
            follows = any(0.2 < survey.agreement([name], other) < 1 for other in others)
            doubt = None if follows else f"{name!r} may not name the items"
            found.append(replace(roles.having((name,)), doubt=doubt))
    return [each for each in found if not each.doubt] or found


def _by_position(evidence: Evidence, roles: TableRoles) -> list[TableRoles]:
    """Files without ids can only be matched row by row."""
    survey = evidence.survey
    if len({table.count() for table in survey.tables}) > 1:
        return []
    survey.number_rows()
    others = [name for name in evidence.free(roles) if name != ROW_NUMBER]
    follows = any(survey.agreement([ROW_NUMBER], name) > 0.3 for name in others)
    doubt = None if follows else "the files may not list the same items in the same order"
    return [replace(roles.having((ROW_NUMBER,)), doubt=doubt)]


def _ids(evidence: Evidence, roles: TableRoles) -> list[str]:
    ids = [name for name in _repeating(evidence, roles) if evidence.could_be_id(name)]
    return ids[:_MOST_CANDIDATES] + [FILE_NAME] * (FILE_NAME in ids[_MOST_CANDIDATES:])


def _people(evidence: Evidence, roles: TableRoles) -> list[str]:
    """The columns that could name raters, who have short names and several rows each."""
    survey = evidence.survey
    return [
        name
        for name in _ids(evidence, roles)
        if not survey[name].is_long
        and (survey[name].n_values <= survey.n_rows / 2 or not survey.is_whole)
        and not any(mentions(name, kind) for kind in ("question", "part of an item"))
        and name not in evidence.named("label") + evidence.named("item", 1)
    ]


def _without_named_rater(evidence: Evidence, roles: TableRoles) -> list[TableRoles]:
    survey, ids, people = evidence.survey, _ids(evidence, roles), _people(evidence, roles)
    if items := _named_items(evidence, roles):
        return [
            each for item in items for each in _with_rater(evidence, roles.having(item), people)
        ]
    if FILE_NAME in ids and (found := _with_item(evidence, roles.having(rater=FILE_NAME))):
        return found
    pairs = list(combinations(_distinct(survey, ids), 2))
    strength = {(a, b): _strength(survey, roles.having((a,), rater=b)) for a, b in pairs}
    if pairs and strength[best := max(pairs, key=strength.__getitem__)] >= 1.5:
        ways = [roles.having((a,), rater=b) for a, b in (best, best[::-1]) if b in people]
        if strength[best] < 5:
            ways = [replace(way, doubt="there are too few rows to be sure") for way in ways]
        return [way for way in ways if _is_right_way_round(evidence, way)][:1] or ways
    # A rater may have several rows for an item: one for each question, or for each tag.
    least = 1 if evidence.options.wants_sets else 2
    if crossed := {n for a, b in pairs if _evenness(survey, (a,), b) > least for n in (a, b)}:
        item = max(sorted(crossed), key=lambda name: survey[name].n_values)
        return _with_rater(evidence, roles.having((item,)), people)
    return _with_item(evidence, roles)


def _with_rater(evidence: Evidence, roles: TableRoles, people: list[str]) -> list[TableRoles]:
    survey, item = evidence.survey, roles.item
    ways = {name: roles.having(rater=name) for name in people if name not in item}
    if FILE_NAME in ways and _exclusive(survey, ways[FILE_NAME]):
        return [ways[FILE_NAME]]
    if raters := [name for name in ways if _strength(survey, ways[name]) >= 0.8]:
        # A rater has more values than a column that only numbers an item's labels.
        return [ways[max(raters, key=lambda name: survey[name].n_values)]]
    least = 1 if evidence.options.wants_sets else 2
    factors = _distinct(survey, [name for name in ways if _evenness(survey, item, name) > least])
    if FILE_NAME in factors or (
        FILE_NAME in ways and survey.pairs(*item) > 2 * survey.pairs(*item, FILE_NAME) - 1 > 0
    ):
        return [ways[FILE_NAME]]
    if len(factors) == 2:  # labels agree between raters, and less between questions
        labels = [*roles.labels().values()] or [n for n in evidence.free(roles) if n not in factors]
        labels = [name for name in labels if not survey.decides(item, name)]
        one, other = (
            max((survey.agreement([*item, f], n) for n in labels), default=0) for f in factors
        )
        factors = [factors[one > other]] if abs(one - other) > 0.2 else factors
    return [ways[name] for name in factors] or [roles]


def _is_right_way_round(evidence: Evidence, roles: TableRoles) -> bool:
    """Usually there are more items than raters, and labels follow the item more than the rater."""
    survey, [item], rater = evidence.survey, roles.item, roles.single["rater"]
    labels = [*roles.labels().values()] or [
        name
        for name in evidence.free(roles)
        if not (
            evidence.idle(name) or survey.decides([item], name) or survey.decides([rater], name)
        )
    ]
    by_item, by_rater = (
        max((survey.agreement([key], name) for name in labels), default=0) for key in (item, rater)
    )
    ratio, lead = survey[item].n_values / survey[rater].n_values, by_item - by_rater
    return mentions(rater, "rater") or (ratio > 1 and lead > 0) or (ratio >= 4 and lead > -0.1)
