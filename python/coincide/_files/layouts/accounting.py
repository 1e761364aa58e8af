"""Finish a reading: gold and times, and a reason for each column that is left."""

from __future__ import annotations

import re
from collections.abc import Mapping

from coincide._data.questions import check_questions
from coincide._errors import InputError, option
from coincide._files.formats.names import find, gold_beside
from coincide._files.formats.table import FILE_NAME, ROW_NUMBER
from coincide._files.layouts.evidence import Evidence
from coincide._files.layouts.long import OTHER_LABELS, why_no_label
from coincide._files.roles import TableRoles


def accounted_for(evidence: Evidence, roles: TableRoles) -> TableRoles:
    survey, roles = evidence.survey, roles.having()
    free = [name for name in survey.names if name not in {*roles.used(), *roles.spread}]
    if roles.layout not in ("counts", "table"):
        roles = _with_gold(evidence, roles, free)
        times = [name for name in evidence.named("time") if name in free]
        if evidence.options.time is None and times:
            roles.single["time"] = times[0]
    taken = {*roles.used(), FILE_NAME, ROW_NUMBER} | {each.column for each in roles.exclusions}
    taken |= {n for n in free if re.fullmatch(r"unnamed \(\d+\)", n) and not survey[n].n_filled}
    roles.unused = {name: _reason(evidence, roles, name) for name in free if name not in taken}
    return roles


def _reason(evidence: Evidence, roles: TableRoles, name: str) -> str:
    if evidence.export and name not in evidence.named("label"):
        return "no answer"
    if reason := roles.unused.get(name) or evidence.idle(name):
        return reason
    return "no rater" if roles.spread else why_no_label(evidence, roles, name) or OTHER_LABELS


def _with_gold(evidence: Evidence, roles: TableRoles, free: list[str]) -> TableRoles:
    survey, options, gold = evidence.survey, evidence.options, evidence.options.gold
    labels = {alias: name for alias, name in roles.single.items() if alias.startswith("label")}
    by_name = any(isinstance(each, Mapping) for each in (options.categories, options.missing, gold))
    if by_name and "label" in labels and options.label and "question" not in roles.single:
        labels = {"label0": roles.single.pop("label")}
        roles.single |= labels
    several = "label0" in labels
    if {"gold", "question"} & roles.single.keys() if several else isinstance(gold, Mapping):
        raise InputError(
            f"With {option('question')}, name one label column and one gold column. With a label "
            "column for each question, say which has which gold: gold={'tone': 'tone_gold'} "
            "(--gold tone=tone_gold)."
        )
    golds: dict[str, str] = {}
    if isinstance(gold, Mapping):
        for pair in gold.items():
            question, name = (find(survey.names, each, "gold", survey.file) for each in pair)
            golds[question] = name
        check_questions(list(labels.values()), gold=golds)
    elif gold is None:
        golds = {label: found for label in labels.values() if (found := gold_beside(label, free))}
        named = [name for name in evidence.named("gold") if name in free]
        if len(named) == 1 and not (several or golds or roles.headings):
            return roles.having(gold=named[0])
    own = {alias.replace("label", "gold"): golds.get(name) for alias, name in labels.items()}
    return roles.having(None, **own)
