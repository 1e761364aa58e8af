"""A column for each rater and question, such as ana_tone, ana_topic, bo_tone and bo_topic."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from coincide._errors import InputError, listed, option
from coincide._files.formats.names import (
    NAMELESS,
    candidates,
    find,
    mentions,
    names_one_rater,
    words,
)
from coincide._files.formats.table import name_key
from coincide._files.layouts.evidence import Evidence
from coincide._files.options import as_list
from coincide._files.roles import TableRoles
from coincide._files.survey import Survey

Headings = Mapping[str, tuple[str, str]]  # column -> its rater and its question
_ONE_OF_SEVERAL = re.compile(r"[^\W\d_]+[\W_]?\d+")
_JOINTS = " _-.:/()[]"


def block_readings(evidence: Evidence, roles: TableRoles, free: list[str]) -> Iterator[TableRoles]:
    survey, options = evidence.survey, evidence.options
    if options.layout == "blocks" and options.rater_columns:
        ways = [_by_rater(survey, as_list(options.rater_columns), free)]
    else:
        grids = [_with_first_rater(_grid(split), free) for split in _splits(free)]
        grids = [grid for grid in grids if len(grid) == max(map(len, grids))]
        grid = max(grids, key=lambda g: max(_fit(survey, way) for way in _both_ways(g)))
        ways = _likeliest(evidence, _both_ways(grid), roles) if grid else []
    for headings in ways:
        n_raters = Counter(q for name, (_, q) in headings.items() if not _is_remarks(survey, name))
        asked = [question for question, n in n_raters.items() if n > 1]
        if options.label:
            kept = [find(asked, name, "label", survey.file) for name in as_list(options.label)]
        else:  # a slot may have a column for the id of whoever filled it
            kept = [
                q for q in asked if not candidates("rater", [q]) and not candidates("gold", [q])
            ]
        each = roles.having()
        each.layout = "blocks"
        each.headings = {name: pair for name, pair in headings.items() if pair[1] in kept}
        each.spread = tuple(each.headings)
        if (
            not options.layout
            and not _is_named(evidence, roles, headings)
            and _fit(survey, each.headings) < 0.1
        ):
            each.doubt = "the columns hardly agree"
        each.unused |= {
            name: "no rater's answer to a question" for name in free if name not in each.spread
        }
        if kept:
            yield each


def _is_remarks(survey: Survey, name: str) -> bool:
    facts = survey[name]
    return (
        facts.n_values == facts.n_filled
        and not facts.is_numeric
        and 3 * facts.n_filled < survey.n_rows
    )


def _by_rater(survey: Survey, raters: Sequence[str], names: list[str]) -> Headings:
    headings = {}
    for name in names:
        for parts in _divisions(name):
            for rater, question in parts, parts[::-1]:
                if name_key(rater) in map(name_key, raters):
                    headings[name] = rater, question
    found = {name_key(rater) for rater, _ in headings.values()}
    if absent := [rater for rater in raters if name_key(rater) not in found]:
        raise InputError(
            f"{survey.file!r}: with {option('layout', 'blocks')}, {option('rater_columns')} lists "
            f"the raters as the columns' names start or end. None does with {listed(absent)}."
        )
    return headings


def _divisions(name: str) -> list[tuple[str, str]]:
    """Each way to cut a name in two between its words."""
    cuts, at = [], 0
    field = name.rpartition(".")[2]  # as in votes.rater1, which is not cut again
    n_kept = len(words(field)) if "." in name and names_one_rater(field) else 1
    for word in words(name)[:-n_kept]:
        cuts.append(at := name.index(word, at) + len(word))
    return [(name[:cut].strip(_JOINTS), name[cut:].strip(_JOINTS)) for cut in cuts]


def _splits(names: list[str]) -> Iterator[Headings]:
    divided = {n: _divisions(n) for n in names if not n.startswith((NAMELESS, "unnamed ("))}
    for place in 0, 1, 2, -1, -2:
        yield {n: ways[place] for n, ways in divided.items() if -len(ways) <= place < len(ways)}


def _grid(split: Headings) -> Headings:
    """The names whose two parts recur and fill most of a grid, and any that share a part of it."""
    core = split
    for _ in range(3):
        lefts, rights = (Counter(pair[side] for pair in core.values()) for side in (0, 1))
        core = {n: (a, b) for n, (a, b) in core.items() if lefts[a] > 1 and rights[b] > 1}
    lefts, rights = (Counter(pair[side] for pair in core.values()) for side in (0, 1))
    if len(core) >= max(4, 0.75 * len(lefts) * len(rights)):
        return {n: (a, b) for n, (a, b) in split.items() if a in lefts or b in rights}
    for side in 0, 1:  # raters with telling names need not have answered the same questions
        named = {
            n: pair
            for n, pair in split.items()
            if _ONE_OF_SEVERAL.fullmatch(pair[side]) and names_one_rater(pair[side])
        }
        if len(named) > len({pair[1 - side] for pair in named.values()}) > 1:
            return named
    return {}


def _with_first_rater(grid: Headings, names: list[str]) -> Headings:
    """As in tone, tone2 and tone3."""
    numbers = {number for _, number in grid.values()}
    if not all(map(str.isdecimal, numbers)) or "1" in numbers:
        return grid
    stems = {stem for stem, _ in grid.values()}
    return {name: grid.get(name, (name, "1")) for name in names if name in grid or name in stems}


def _both_ways(grid: Headings) -> list[Headings]:
    return [grid, {name: pair[::-1] for name, pair in grid.items()}]


def _likeliest(evidence: Evidence, ways: list[Headings], roles: TableRoles) -> list[Headings]:
    """A question's columns are on one scale, and agree more than a rater's do."""
    survey = evidence.survey
    if len(named := [way for way in ways if _is_named(evidence, roles, way)]) == 1:
        return named
    ways = [w for w in ways if np.mean([survey.on_one_scale(*p) for p in _neighbours(w)]) >= 0.75]
    lead = _fit(survey, ways[0]) - _fit(survey, ways[1]) if ways[1:] else 0
    return [ways[lead < 0]] if abs(lead) > 0.1 + 1 / max(survey.n_rows, 1) ** 0.5 else ways


def _is_named(evidence: Evidence, roles: TableRoles, way: Headings) -> bool:
    """Whether the names, or the files, show these to be the raters."""
    raters, files = {rater for rater, _ in way.values()}, evidence.survey.own
    if "rater" in roles.single:  # then they are items, as in 1_Q1 and 2_Q1
        return all(rater.isdecimal() for rater in raters)
    if files[1:] and all(len({way[n][0] for n in own if n in way}) == 1 for own in files):
        return True
    return any(names_one_rater(rater) or mentions(rater, "rater") for rater in raters)


def _neighbours(way: Headings) -> list[tuple[str, str]]:
    columns = defaultdict(list)
    for name, (_, question) in way.items():
        columns[question].append(name)
    return [pair for names in columns.values() for pair in pairwise(names[:5])]


def _fit(survey: Survey, way: Headings) -> float:
    return survey.mean_likeness(_neighbours(way))
