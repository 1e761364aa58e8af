"""A row for each item and a column for each rater, or the other way round; and counts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from coincide._errors import InputError, listed, option
from coincide._files.formats.names import NAMELESS, candidates, mentions, names_one_rater
from coincide._files.formats.table import FILE_NAME, ROW_NUMBER, SAMPLE_ROWS, name_key
from coincide._files.layouts.blocks import block_readings
from coincide._files.layouts.dividing import divided
from coincide._files.layouts.evidence import Evidence
from coincide._files.layouts.raters import id_columns, rater_columns
from coincide._files.roles import TableRoles
from coincide._files.survey import Survey

_NUMBERED_THINGS = re.compile("[a-z]{,2}|item|question|var(iable)?|code|text|image|task|case")


def wide_readings(evidence: Evidence, roles: TableRoles) -> Iterator[TableRoles]:
    survey, options = evidence.survey, evidence.options
    roles = replace(roles.having(), layout=options.layout or "wide")
    if options.layout == "table" or (not options.layout and not roles.spread and _is_table(survey)):
        roles.layout, roles.item = "table", roles.item or (survey.names[0],)
    optional = [*evidence.named("gold"), *evidence.named("time"), FILE_NAME, ROW_NUMBER]
    names = [name for name in evidence.free(roles) if name not in (*roles.used(), *optional)]
    ids = [] if roles.layout == "table" else id_columns(evidence, names, roles.spread)
    roles.unused |= dict.fromkeys(ids, "ids")
    names = [name for name in names if name not in ids]
    if roles.layout in ("counts", "table"):
        yield _checked(survey, _as_counts(survey, roles, names, ids))
        return
    if evidence.export:
        names = [name for name in names if name in evidence.named("label")]
    roles.unused |= {name: reason for name in names if (reason := _idle(evidence, name))}
    names = [name for name in names if name not in roles.unused]
    if roles.spread:
        found = [roles]
    else:
        found = [] if options.layout == "wide" else list(block_readings(evidence, roles, names))
        if options.layout != "blocks" and not options.label and all(each.doubt for each in found):
            found += rater_columns(evidence, roles, names)
            found += _vote_counts(evidence, roles, names, ids) if not options.layout else ()
    for each in found:
        if each.layout == "counts":
            yield each
        elif counted := _with_count_column(survey, each):
            yield counted
        else:
            yield from _oriented(evidence, _checked(survey, each), ids)


def _checked(survey: Survey, roles: TableRoles) -> TableRoles:
    if len(set(roles.spread)) < 2:
        raise InputError(
            f"{survey.file!r}: {option('layout', roles.layout)} needs two or more columns of "
            f"cells, but there are only {listed(survey.names)}."
        )
    return roles


def _idle(evidence: Evidence, name: str) -> str | None:
    """A rater may give one label throughout, or none in the rows that were seen."""
    facts = evidence.survey[name]
    is_dull = facts.n_values == 1 and not facts.is_date and not mentions(name, "aside")
    return (
        None if is_dull or (names_one_rater(name) and not facts.n_filled) else evidence.idle(name)
    )


def _is_table(survey: Survey) -> bool:
    """The same labels down the first column as across the top."""
    first, *rest = survey.names
    down, across = (
        {name_key(x) for x in each if not mentions(x, "summary")}
        for each in (survey[first].texts, rest)
    )
    is_square = len(down) > 1 and down == across and survey[first].is_unique
    return is_square and all(survey[name].is_whole for name in rest)


def _as_counts(survey: Survey, roles: TableRoles, names: list[str], ids: list[str]) -> TableRoles:
    cells = [name for name in names if survey[name].n_filled or not name.startswith("unnamed (")]
    if roles.layout == "counts" and survey.n_rows > 5:  # columns of text describe the item
        cells = [name for name in cells if survey[name].is_numeric or not survey[name].n_filled]
    item = roles.item or tuple(name for name in ids if survey.is_key([name]))[:1]
    return replace(roles, item=item, spread=roles.spread or tuple(cells))


def _vote_counts(
    evidence: Evidence, roles: TableRoles, names: list[str], ids: list[str]
) -> list[TableRoles]:
    """One label's count is high where the others' are low, whereas raters' scores go together."""
    survey = evidence.survey
    names = [n for n in names if survey[n].is_whole and not names_one_rater(n)]
    names = [n for n in names if not mentions(n, "summary") and not mentions(n, "count")]
    cells = np.array([survey[name].numbers for name in names])
    if (
        sum(survey[name].n_values >= min(2, survey.n_rows) for name in names) < 2
        or roles.single
        or (np.isnan(cells).any() and (cells == 0).any())
    ):
        return []
    cells = np.nan_to_num(cells)
    totals = cells.sum(axis=0)
    if (cells < 0).any() or totals.min() < 1 or cells.max() < 2:
        return []
    counts = _as_counts(survey, replace(roles, layout="counts"), names, ids)
    together = totals.var() / (cells.var(axis=1).sum() or 1)
    if survey.n_rows >= 5 and (together == 0 or (together < 0.2 and (cells == 0).any())):
        return [counts]
    may_be = survey.n_rows < 5 or (together < 1.1 and (cells == 0).any())
    return [replace(counts, doubt="the cells may be counts")] * bool(may_be)


def _with_count_column(survey: Survey, roles: TableRoles) -> TableRoles | None:
    """If each combination of labels has one row, a column of whole numbers says how often."""
    if roles.item or roles.single or survey.repeats(*roles.spread):
        return None
    n_possible = np.prod([float(survey[name].n_values) for name in roles.spread])
    for name in (name for name in survey.names if name not in roles.spread):
        if not (facts := survey[name]).is_whole or (facts.numbers < 0).any():
            continue
        is_run = facts.is_unique and np.ptp(facts.numbers) == survey.n_rows - 1
        fills = survey.n_rows >= n_possible / 2 and not is_run and not candidates("item", [name])
        if fills or (mentions(name, "count") and not is_run):
            return roles.having(count=name)
    return None


def _oriented(evidence: Evidence, roles: TableRoles, ids: list[str]) -> Iterator[TableRoles]:
    """With the column that names the rows, as items or as raters."""
    survey, options = evidence.survey, evidence.options
    if "rater" in roles.single:
        if roles.item:
            raise InputError(
                f"A wide file has either {option('item')} or {option('rater')}, not both."
            )
        yield roles
        return
    ids = [name for name in ids if name not in roles.used()]
    headings = [rater for rater, _ in roles.headings.values()] or roles.spread
    are_raters = bool(options.rater_columns) or sum(map(names_one_rater, headings)) > 1
    if not (are_raters or roles.headings or options.layout):
        roles = replace(roles, doubt=_doubt(survey, roles.spread, ids))
    if not (are_raters or roles.item or roles.single.get("count") or options.rater == ""):
        people = [n for n in ids if n in evidence.named("rater") or evidence.holds_raters(n)]
        is_sure = bool(people) and not (
            candidates("rater", people) and not candidates("rater", people, 1)
        )
        if people or (len(set(headings)) > max(survey.n_rows, 4) and not options.layout):
            doubt = None if people else roles.doubt
            yield replace(roles.having(rater=(people or ids or [ROW_NUMBER])[0]), doubt=doubt)
        if is_sure or (people and options.layout):
            return
    yield from _with_item(evidence, roles, ids)


def _doubt(survey: Survey, names: Sequence[str], ids: list[str]) -> str | None:
    """Columns on one scale may as well be one rater's answers to several questions."""
    if (
        survey.n_rows >= 10
        and len({tuple(survey[name].cells(SAMPLE_ROWS)) for name in names[:8]}) == 1
    ):
        return "the columns may be copies"
    is_upright = len(names) <= max(survey.n_rows, 4)
    if (
        is_upright
        and all(n.startswith(NAMELESS) for n in names)
        and len(names) == len(survey.names)
    ):
        return None
    stems = {name_key(name).rstrip("0123456789") for name in names}
    if is_upright and len(stems) == 1 and not _NUMBERED_THINGS.fullmatch(min(stems)):
        return None
    if is_upright and any(survey.is_key([name]) for name in ids):
        is_few, is_tick = survey.n_rows < 10, any(survey[name].is_tick for name in names)
        if not survey[names[0]].is_numeric and (is_few or not is_tick):
            return None
        if not is_tick and survey.n_rows >= 5 and survey.mean_likeness(pairwise(names[:8])) > 0.1:
            return None
    return None if survey.agree(names) else "the columns hardly agree"


def _with_item(evidence: Evidence, roles: TableRoles, ids: list[str]) -> list[TableRoles]:
    """Each row is an item of its own, unless a column with a usual name says otherwise."""
    survey = evidence.survey
    if "count" in roles.single:
        return [roles]
    is_shared = all(name in own for own in survey.own for name in roles.spread)
    named = roles.item or tuple(name for name in ids if name in evidence.named("item"))[:1]
    if (
        named
        and is_shared
        and (found := divided(evidence, roles.having(named))) != [roles.having(named)]
    ):
        return found
    keys = [(name,) for name in ids if survey.is_key([name])]
    if roles.item or (named and survey.is_key(named, 0.2)):
        return [roles.having(named)]
    if named and not keys:  # as when the rows are raters, and the columns questions
        are_raters = evidence.options.layout or any(map(names_one_rater, roles.spread))
        return [replace(roles.having(named), doubt=None if are_raters else "the ids repeat")]
    return [roles.having(keys[0] if keys else ())]
