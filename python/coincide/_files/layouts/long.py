"""A row for each item and rater: which of the other columns hold labels."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from coincide._files.formats.names import candidates, gold_beside, mentions
from coincide._files.formats.table import FILE_NAME, ROW_NUMBER
from coincide._files.layouts.evidence import Evidence
from coincide._files.layouts.keys import keyed
from coincide._files.roles import TableRoles
from coincide._files.survey import YES, Survey

OF_ITEM = "never differs between raters"
OTHER_LABELS = "may be more labels; --label adds them"
_SHORT_SCALE = 12
_SURE = 50  # items without one disagreement show that a column describes them


def long_readings(evidence: Evidence, roles: TableRoles) -> Iterator[TableRoles]:
    for each in keyed(evidence, roles):
        for way in [each] if each.labels() else _labelled(evidence, each):
            yield _with_doubt(evidence, _with_votes(evidence, way))


def _with_doubt(evidence: Evidence, roles: TableRoles) -> TableRoles:
    """Misread labels do not agree, so names must vouch for any that do not."""
    survey, options, rater = evidence.survey, evidence.options, roles.single.get("rater")
    spare = set(survey.names) - roles.used() - {FILE_NAME, ROW_NUMBER}
    is_item = options.item or roles.item[0] in (*evidence.named("item", 2), ROW_NUMBER)
    is_rater = options.rater is not None or rater in (*evidence.named("rater"), FILE_NAME)
    is_bare = all(survey.decides(roles.item_key, name) or evidence.idle(name) for name in spare)
    is_rater |= rater is None and is_bare and len(roles.labels()) == 1
    if (is_item and is_rater) or evidence.export or roles.doubt or "count" in roles.single:
        return roles
    if survey.pairs(*roles.item_key) < 10 or options.wants_sets:
        return roles
    best = max(survey.agreement(roles.item_key, name) for name in roles.labels().values())
    noise = math.sqrt(len(roles.labels()) / survey.pairs(*roles.item_key))
    least = 0.05 if rater else 0.1 + noise
    return roles if best > least else replace(roles, doubt="the labels hardly agree")


def with_labels(roles: TableRoles, names: Sequence[str]) -> TableRoles:
    if len(names) == 1:
        return roles.having(label=names[0])
    return roles.having(None, **{f"label{place}": name for place, name in enumerate(names)})


def why_no_label(evidence: Evidence, roles: TableRoles, name: str) -> str | None:
    survey, key, rater = evidence.survey, roles.item_key, roles.single.get("rater")
    facts = survey[name]
    is_usual = name in evidence.named("label", 1) and facts.n_filled and not facts.is_prose
    if (reason := evidence.idle(name)) and not (is_usual and not evidence.export):
        return reason
    if facts.n_values == 1 and facts.is_tick and survey.pairs(*key) > survey.pairs(*key, name):
        return None  # ticked or left blank
    if survey.decides(key, name):
        return OF_ITEM
    if rater and survey.pairs(rater) > 3 and survey.decides([rater], name) and not is_usual:
        return "describes the rater"
    if survey.pairs(*key) and not survey.pairs(*key, filled=name):
        return "no item has two"
    if facts.is_whole and facts.n_filled >= 8 and not is_usual:
        expected, found = survey.avoidance(key, name)
        is_run = np.nanmax(facts.numbers) - np.nanmin(facts.numbers) < 1.5 * facts.n_values
        if facts.is_unique and (is_run or (np.diff(facts.numbers) > 0).all()):
            return "numbers the rows"
        if found == 0 and expected >= 5 and is_run:
            return "numbers an item's rows"
    return None


def _labelled(evidence: Evidence, roles: TableRoles) -> Iterator[TableRoles]:
    survey = evidence.survey
    taken = {*roles.used(), *evidence.named("gold"), *evidence.named("time")}
    names = [name for name in evidence.free(roles) if name not in taken]
    golds = {gold_beside(name, names) for name in names}
    names = [name for name in names if name not in golds]
    if evidence.export:
        names = [name for name in names if name in evidence.named("label")]
    reasons = _reasons(evidence, roles, names)
    for labels, doubt in _choices(evidence, roles, reasons):
        # With a column for the question, each label column is a reading of its own.
        for each in [[name] for name in labels] if "question" in roles.single else [labels]:
            chosen = replace(with_labels(roles, each), doubt=roles.doubt or doubt)
            chosen.unused |= {n: reasons[n] or OTHER_LABELS for n in names if n not in each}
            if each[1:] and all(survey[name].is_tick for name in each):
                if _is_one_choice(survey, each):
                    chosen.implied["as_set"] = True
                elif all(set(survey[name].texts) <= YES for name in each):
                    chosen.implied["recode"] = {"": "0"}
            yield chosen


def _reasons(evidence: Evidence, roles: TableRoles, names: list[str]) -> dict[str, str | None]:
    """None for each column that holds labels."""
    survey = evidence.survey
    reasons = {name: why_no_label(evidence, roles, name) for name in names}
    if evidence.export and evidence.export.knows_answers:
        asked = (OF_ITEM, "the same in every row", "describes the rater")
        return {n: None if why in asked or len(names) == 1 else why for n, why in reasons.items()}
    kept: list[str] = []
    for name in sorted(names, key=lambda name: not candidates("label", [name], 1)):
        twins = [k for k in kept if not survey[k].is_tick and survey.say_the_same(k, name)]
        if twins and not reasons[name] and survey.n_rows >= 20:  # a label beside its code
            reasons[name] = f"says the same as {twins[0]}"
        kept += [name] * (not reasons[name])
    # Beside a short scale, many numbers are more often seconds than scores.
    long = [n for n in kept if survey[n].is_numeric and survey[n].n_values > _SHORT_SCALE]
    least = max(0.5, 3.5 / math.sqrt(survey.pairs(*roles.item_key) or 1))
    for name in long if long != kept else ():
        if name not in evidence.named("label") and survey.agreement(roles.item_key, name) < least:
            reasons[name] = OTHER_LABELS
    return reasons


def _choices(
    evidence: Evidence, roles: TableRoles, reasons: dict[str, str | None]
) -> Sequence[tuple[list[str], str | None]]:
    """Each likely set of label columns, with any doubt about it."""
    survey, key = evidence.survey, roles.item_key
    varying = [name for name, reason in reasons.items() if reason is None]
    steady = [name for name, reason in reasons.items() if reason == OF_ITEM]
    if evidence.export:
        return [(each, None) for each in [varying or steady or list(reasons)] if each]
    n_items = survey.n_rows - survey.repeats(*key)
    is_sure = n_items >= _SURE or (roles.single.get("rater") == FILE_NAME and n_items >= 5)
    perfect = candidates("label", steady, 1)
    if not varying or not survey.pairs(*key):
        only = varying or steady
        names = candidates("label", reasons) or only * (len(only) == 1)
        is_suspect = is_sure and bool(steady) and not perfect
        doubt = f"the only label {OF_ITEM}, so it may describe the item" if is_suspect else None
        return [([name], doubt) for name in names]
    usual = candidates("label", varying, 1 + evidence.wants_one)
    if usual and not (evidence.wants_one and usual[1:]):
        return [(usual, None)]
    if perfect and not is_sure:
        return [(varying, None)] * (n_items >= 8) + [(perfect, None)]
    # A question on which all agree looks like a description of the item, but stands among its like.
    place = {name: at for at, name in enumerate(survey.names)}
    start, end = (
        max((place[n] for n in roles.used() - {ROW_NUMBER, FILE_NAME}), default=-1),
        place[varying[-1]],
    )
    agreed = [name for name in steady if survey[name].n_values <= _SHORT_SCALE and varying[1:]]
    alike = [n for n in agreed if any(survey.on_one_scale(n, other) for other in varying)]
    varying += [name for name in alike if place[varying[0]] < place[name] < end]
    agreed = [n for n in agreed if n not in varying and start < place[n] < end and not is_sure]
    ways = [varying, varying + agreed][: 1 + bool(agreed)]
    return [(sorted(way, key=place.__getitem__), None) for way in ways]


def _is_one_choice(survey: Survey, names: list[str]) -> bool:
    """Exactly one is ticked in every row, as with radio buttons."""
    ticks = [[cell in YES for cell in survey[name].cells(survey.n_rows)] for name in names]
    return survey.n_rows >= 8 and bool((np.sum(ticks, axis=0) == 1).all())


def _with_votes(evidence: Evidence, roles: TableRoles) -> TableRoles:
    """Anonymous labels may come as one row for each item and label, with a number of votes."""
    survey, label = evidence.survey, roles.single.get("label")
    if (
        not label
        or {"rater", "count"} & roles.single.keys()
        or survey.repeats(*roles.item_key, label)
    ):
        return roles
    names = [name for name in survey.names if name not in roles.used() and survey[name].is_whole]
    counts = [name for name in names if mentions(name, "count")] or names
    if (
        len(counts) != 1
        or survey.pairs(*roles.item_key) < 5
        or survey.decides(roles.item, counts[0])
    ):
        return roles
    return roles.having(count=counts[0])
