"""Every reading that fits some tables as they are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coincide._errors import InputError, option
from coincide._files.exports import Export, recognise_export
from coincide._files.footers import n_summary_rows
from coincide._files.formats.names import candidates, find, names_one_rater
from coincide._files.formats.table import FILE_NAME, ROW_NUMBER, Table, literal
from coincide._files.layouts.accounting import accounted_for
from coincide._files.layouts.evidence import Evidence
from coincide._files.layouts.given import given_roles
from coincide._files.layouts.long import long_readings
from coincide._files.layouts.pairs import pair_readings
from coincide._files.layouts.wide import wide_readings
from coincide._files.numbers import spellings
from coincide._files.options import ReadOptions, as_list
from coincide._files.roles import SPREAD_LAYOUTS, TableRoles
from coincide._files.rows import excluded
from coincide._files.survey import Survey

_FEW_ROWS = 4_000
_FURTHER_LOOKS = (50_000, False), (250_000, False), (50_000, True)  # rows, and if from all over
_ENOUGH_PAIRS = 100


class Wish(NamedTuple):
    wants_one: bool = False  # question, so a usual name settles which
    thorough: bool = False  # look at rows from all over the files


class Reading(NamedTuple):
    survey: Survey
    roles: TableRoles

    @property
    def compares(self) -> bool:
        """Whether some item has two labels."""
        survey, roles = self
        return bool(roles.spread or "count" in roles.single or survey.pairs(*roles.item_key))


def readings(
    tables: Sequence[Table], options: ReadOptions, wish: Wish, nested: list[list[str]]
) -> list[Reading]:
    """`nested` has the columns that were unnested on trial, level by level."""
    export = _export(tables, options)
    evidence = Evidence(survey := Survey(tables), options, export, wish.wants_one)
    given = given_roles(evidence)
    if FILE_NAME in given.used() and FILE_NAME not in survey.names:
        survey.names.append(FILE_NAME)
    if ROW_NUMBER in given.used():
        survey.number_rows()
    elif ROW_NUMBER in survey.names and not given.item and not export:
        # The entries of one list belong together, unless the row has an id.
        outer = [name for name in survey.names if "." not in name] if len(nested) < 2 else []
        if not candidates("item", outer, 2):
            given.item = (ROW_NUMBER, *[FILE_NAME] * (FILE_NAME in survey.names))
    tests = [_test(table, given.within(own)) for table, own in zip(tables, survey.own, strict=True)]
    survey.look(tests, _FEW_ROWS)
    if given.where and not survey.n_rows:
        survey.look(tests := [""] * len(tables), _FEW_ROWS)
    found = _fitting(evidence, given)
    for n_rows, is_spread in _FURTHER_LOOKS[-1:] if wish.thorough else _FURTHER_LOOKS:
        is_costly = is_spread or n_rows > 50_000
        if survey.is_whole or (_is_settled(evidence, found, is_costly) and not wish.thorough):
            break
        survey.look(tests, n_rows, _likeliest_id(survey) if is_spread else None)
        found = _fitting(evidence, given)
    if nested:
        found = [each for roles in found for each in _of_entries(evidence, roles, nested)]
    return [Reading(survey, accounted_for(evidence, roles)) for roles in found]


def unlike(one: Table, other: Table, how: str) -> InputError:
    return InputError(
        f"{one.name!r} and {other.name!r} are not laid out alike: they {how}. Read them apart, or "
        f"pass {option('layout')} and {option('item')}."
    )


def _export(tables: Sequence[Table], options: ReadOptions) -> Export | None:
    exports = [recognise_export(table, options, len(tables)) for table in tables]
    tools = [each and each.tool for each in exports]
    for table, tool in zip(tables, tools, strict=True):
        if tool != tools[0]:
            raise unlike(tables[0], table, "are not from one tool")
    labels = dict.fromkeys(name for each in exports if each for name in each.roles["label"])
    return exports[0] and replace(exports[0], roles={**exports[0].roles, "label": list(labels)})


def _test(table: Table, roles: TableRoles) -> str:
    """SQL for the rows that could count: not filtered out, empty or a repeated header."""
    names = [name for name in table.columns if name != FILE_NAME][:20]
    tests = [f"concat({', '.join(map(table.text, names))}) <> ''"]
    heads = (f"lower(trim({table.text(name)})) = {literal(name.lower())}" for name in names[-2:])
    tests.append(f"({' AND '.join(heads)}) IS NOT TRUE")
    for name, values in roles.where.items():
        cell = rf"regexp_replace(trim(coalesce({table.text(name)}, '')), '\.0+$', '')"
        tests.append(f"{cell} IN ({', '.join(map(literal, spellings(values))) or 'NULL'})")
    return " AND ".join(tests + [f"{sql} IS NULL" for sql in excluded(table, roles).values()])


def _fitting(evidence: Evidence, given: TableRoles) -> list[TableRoles]:
    survey, options, export = evidence.survey, evidence.options, evidence.export
    if options.layout in SPREAD_LAYOUTS or given.spread or (export and export.is_wide):
        return _wide(evidence, given)
    if not export and options.layout in (None, "pairs") and "label0" not in given.single:
        pairs = list(pair_readings(evidence, given))
        if pairs or options.layout or "first" in given.single:
            return pairs
    if options.layout or export or given.labels():
        return list(long_readings(evidence, given))
    if not options.label:
        return _long_or_wide(evidence, given)
    if not (blocks := _wide(evidence, given)):  # the labels are neither columns nor parts of them
        for name in as_list(options.label):
            find(survey.names, name, "label", survey.file)
    return blocks


def _long_or_wide(evidence: Evidence, given: TableRoles) -> list[TableRoles]:
    """A column of raters makes a table long; columns named as raters, or an id a row, wide."""
    survey, long = evidence.survey, list(long_readings(evidence, given))
    sure = [roles for roles in long if not roles.doubt and Reading(survey, roles).compares]
    raters = {roles.single["rater"] for roles in sure if "rater" in roles.single}
    if raters & {*evidence.named("rater"), given.single.get("rater")}:
        return long
    are_named = sum(names_one_rater(n) and not evidence.idle(n) for n in survey.names) > 1
    is_alike = all(own.keys() == survey.own[0].keys() for own in survey.own)
    if not are_named and ((raters and is_alike) or (long and evidence.named("label", 1))):
        return long
    wide = _wide(evidence, given)
    sure = [roles for roles in wide if not roles.doubt]
    has_ids = any(
        roles.headings or survey.is_key(roles.item or survey.names, 0.2) for roles in sure
    )
    return sure if sure and (are_named or raters or has_ids) else long + wide


def _wide(evidence: Evidence, given: TableRoles) -> list[TableRoles]:
    survey = evidence.survey
    is_one = survey.is_whole and len(survey.tables) == 1
    if is_one and (n := n_summary_rows([survey[name].column for name in survey.names])):
        survey.keep(np.arange(survey.n_rows) < survey.n_rows - n)
    return list(wide_readings(evidence, given))


def _is_settled(evidence: Evidence, found: list[TableRoles], is_costly: bool) -> bool:
    """Whether more rows could change nothing. A file may be shuffled, or sorted by its raters."""
    survey, options = evidence.survey, evidence.options
    if len(found) != 1 or found[0].doubt:
        return False
    [roles] = found
    spare = set(survey.names) - {*roles.used(), *roles.spread, FILE_NAME}
    has_labels = options.label or options.rater_columns or evidence.named("label", 1)
    has_rater = options.rater is not None or evidence.named("rater") or FILE_NAME in roles.used()
    is_named = (options.item or evidence.named("item", 1)) and (has_rater or not spare)
    if has_labels and (roles.spread or (is_named and (is_costly or not spare))):
        return True
    if any(facts.n_values < 2 for facts in survey.facts.values()):
        return False
    has_pairs = survey.pairs(*roles.item_key) >= _ENOUGH_PAIRS
    return bool(roles.spread) or (has_pairs and (is_costly or "rater" in roles.single))


def _likeliest_id(survey: Survey) -> str:
    """Rows that are drawn by their item's id come with all the others of that item."""
    ids = [n for n, facts in survey.facts.items() if not facts.is_fractional and not facts.is_date]
    widest = max(ids, key=lambda name: survey[name].n_values, default="")
    return widest if widest and 50 * survey[widest].n_values > survey.n_rows else ""


def _of_entries(evidence: Evidence, roles: TableRoles, nested: list[list[str]]) -> list[TableRoles]:
    """The reading, if its labels are among the lists' entries."""
    labels, survey = roles.labels().values(), evidence.survey
    if not all(name.startswith(tuple(nested[-1])) for name in labels):
        return []
    roles.implied["unnest"] = [name for names in nested for name in names]
    is_guess = "rater" not in roles.single and not evidence.options.label
    if is_guess and max(survey.agreement(roles.item_key, name) for name in labels) < 0.05:
        roles.doubt = "a list's entries hardly agree, so they may be no votes"
    return [roles]
