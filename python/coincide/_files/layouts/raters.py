"""In a table with a row for each item: which columns are ids, raters, or summaries of raters."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from coincide._data.strays import (
    BY_CHANCE,
    FEWEST_IDS,
    chance_of_majority,
    holds_ids,
    statistic_of,
)
from coincide._files.formats.names import NAMELESS, mentions, names_one_rater
from coincide._files.formats.table import FILE_NAME, SAMPLE_ROWS
from coincide._files.layouts.evidence import Evidence
from coincide._files.roles import TableRoles
from coincide._files.survey import Survey

_INDEX = re.compile(r"unnamed \(1\)|Unnamed: 0(\.\d)?|__index_level_\d+__|index|level_0")
_VARIABLE_PART = re.compile(r"\d+|(?<=[\W_])[^\W_]+\W?$|(?<=[a-z])[A-Z]$")
_MOST_COMPARED = 30
_FEW_ROWS = 10  # show too little to set a column aside


def id_columns(evidence: Evidence, names: list[str], raters: Sequence[str]) -> list[str]:
    """Those that name the rows, the likeliest first. `raters` are known not to."""
    survey = evidence.survey
    named = [n for role in ("item", "rater") for n in evidence.named(role) if n in names]
    named += [name for name in names if _INDEX.fullmatch(name) and survey[name].n_filled]
    rest = [name for name in names if name not in named and name != FILE_NAME]
    found = [name for name in rest if _is_id(survey, name, [*rest, *raters])]
    return named + sorted(found, key=lambda name: survey[name].is_prose)


def _is_id(survey: Survey, name: str, others: list[str]) -> bool:
    facts, others = survey[name], [other for other in others if other != name]
    if names_one_rater(name) or facts.is_date or not survey.is_key([name], 0.1):
        return False
    if not facts.is_numeric:
        shared = (len(facts.vocabulary & survey[other].vocabulary) for other in others)
        return survey.n_rows > 1 and 2 * max(shared, default=0) < facts.n_values
    line = facts.numbers[: survey.n_first]
    lines = [survey[n].numbers[: survey.n_first] for n in others if survey[n].is_numeric]
    if mentions(name, "id"):
        return True
    if len(line) >= FEWEST_IDS:
        return (
            holds_ids(line, np.array(lines[:_MOST_COMPARED])) if lines else not facts.is_fractional
        )
    counts_up = len(line) > 2 and bool((np.diff(line) == 1).all())
    return counts_up and (not lines or name == survey.names[0] != f"{NAMELESS}1")


def rater_columns(evidence: Evidence, roles: TableRoles, names: list[str]) -> Iterator[TableRoles]:
    """Each choice of columns that are on one scale and do not summarise one another."""
    survey, is_asked = evidence.survey, evidence.options.layout == "wide"
    groups = _by_scale(survey, names)
    family = [] if "rater" in roles.single else _family(names, groups)
    if family:
        alike = [n for n in names if any(survey.on_one_scale(n, own) for own in family[:5])]
        groups = [[name for name in names if name in family or name in alike]]
    elif is_asked or "rater" in roles.single:
        groups = [max(groups, key=len, default=names)]
    for group in groups:
        reasons, doubtful = _summaries(survey, group, family)
        chosen = [name for name in group if name not in reasons]
        doubtful += [name for name in chosen if family and name not in family and not is_asked]
        for name in (name for name in names if name not in group):
            reasons[name] = _summary(survey, name, chosen) or ""
            if not (reasons[name] or family or groups[1:] or "rater" in roles.single):
                doubtful += [name] * _could_be_odd_rater(survey, name, chosen[0])
        sure = [name for name in chosen if name not in doubtful]
        for raters in [sure, sure + doubtful][: 1 + bool(doubtful)]:
            each = roles.having()
            each.spread = tuple(name for name in names if name in raters)
            each.unused |= {
                n: reasons.get(n) or "on another scale" for n in names if n not in raters
            }
            if len(raters) > 1:
                yield each


def _by_scale(survey: Survey, names: list[str]) -> list[list[str]]:
    groups: list[list[str]] = []
    for name in sorted(names, key=lambda name: -survey[name].n_values):
        alike = (g for g in groups if any(survey.on_one_scale(name, other) for other in g[:5]))
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group.append(name)
    return [sorted(group, key=names.index) for group in groups if len(group) > 1]


def _family(names: Sequence[str], groups: list[list[str]]) -> list[str]:
    """Columns called rater1 and rater_b, or on one scale and alike but for a number or a word."""
    names = [name for name in names if not mentions(name, "summary")]
    named = [name for name in names if names_one_rater(name)]
    named = [name for name in names if name in named or f"{name}2" in named]
    alike = max(
        ([name for name in named if name in group] for group in groups), key=len, default=[]
    )
    if len(named := [name for name in named if name in alike or name[-1].isdigit()]) > 1:
        return named
    stems = defaultdict(list)
    for name in (name for name in names if not name.startswith((NAMELESS, "unnamed ("))):
        stems[_VARIABLE_PART.sub("#", name)].append(name)
    found = [each for each in stems.values() if len(each) > 1]
    found = [each for each in found if any(set(each) <= set(group) for group in groups)]
    return found[0] if len(found) == 1 else []


def _could_be_odd_rater(survey: Survey, name: str, rater: str) -> bool:
    """Scores that follow the raters' on a range of their own, or other words in a few rows."""
    if survey[name].n_values < 2 or survey[name].is_numeric != survey[rater].is_numeric:
        return False
    return survey.n_rows < _FEW_ROWS or (survey[name].is_numeric and survey.agree([name, rater]))


def _summary(survey: Survey, name: str, others: Sequence[str]) -> str | None:
    is_named = mentions(name, "summary")
    if all(survey[each].is_numeric for each in (name, *others)):
        lines = np.array([survey[each].numbers[:SAMPLE_ROWS] for each in (name, *others)])
        if statistic := statistic_of(lines[0], lines[1:], is_named):
            return f"the raters' {statistic}"
    return "a summary, by the name" if is_named else None


def _summaries(
    survey: Survey, group: list[str], family: list[str]
) -> tuple[dict[str, str], list[str]]:
    """The columns that follow from the others, with the reason; and those that may."""
    named = [name for name in group if mentions(name, "summary")]
    plain = [name for name in group if name not in named]
    reasons, doubtful = dict[str, str](), []
    for name in named if len(plain) > 1 else ():
        reasons[name] = _summary(survey, name, plain) or ""
    suspects = plain[::-1] if len(plain) <= 12 else [*plain[:-4:-1], plain[0]]
    for name in (name for name in suspects if name not in family):
        others = family or [each for each in plain if each != name and each not in reasons]
        before = [each for each in others if group.index(each) < group.index(name)]
        if reason := _summary(survey, name, others) or _summary(survey, name, before):
            reasons[name] = reason
        elif 2 < len(others) <= _MOST_COMPARED:
            line, *rest = (survey[each].cells(SAMPLE_ROWS) for each in (name, *others))
            if (chance := chance_of_majority(line, rest)) < (0.2 if family else BY_CHANCE):
                reasons[name] = "the raters' majority"
            elif chance < 0.01:
                doubtful.append(name)
    return reasons, doubtful
