"""A column that divides an item's rows names a question, or is a part of the item."""

from __future__ import annotations

from coincide._files.formats.names import mentions
from coincide._files.formats.table import FILE_NAME
from coincide._files.layouts.evidence import Evidence
from coincide._files.roles import TableRoles

FEW_REPEATS = 0.2  # of the rows, as when some raters did some items twice
_MOST_QUESTIONS = 30


def divided(evidence: Evidence, roles: TableRoles) -> list[TableRoles]:
    survey = evidence.survey
    if evidence.export or evidence.options.duplicates != "error":
        return [roles]
    name, is_needed = _divider(evidence, roles)
    if name is None:
        return [_with_hidden_question(evidence, roles)]
    may_ask = not {"question", "label0", "first"} & roles.single.keys() and not roles.headings
    may_ask &= survey[name].n_values <= _MOST_QUESTIONS
    asks = may_ask and (mentions(name, "question") or _has_own_labels(evidence, roles, name))
    is_part = mentions(name, "part of an item") or mentions(name, "id") or survey[name].is_prose
    ways = [roles.having(question=name)] * (asks or (may_ask and not is_part))
    ways += [roles.having((*roles.item, name))] * (not asks)
    ways = [each for way in ways for each in divided(evidence, way)]
    return ways if is_needed or asks or is_part else [*ways, roles]


def _divider(evidence: Evidence, roles: TableRoles) -> tuple[str | None, bool]:
    """A column, and whether raters would repeat themselves without it."""
    survey, item = evidence.survey, roles.item_key
    rater = [roles.single["rater"]] if "rater" in roles.single else []
    names = [name for name in evidence.free(roles) if evidence.could_be_id(name)]
    if not roles.labels():  # one must be left to hold the labels
        varying = [name for name in evidence.free(roles) if not survey.decides(item, name)]
        varying = [name for name in varying if name != FILE_NAME and not evidence.idle(name)]
        names = [name for name in names if [name] != varying]
    if not roles.spread:
        names = [name for name in names if _leaves_pairs(evidence, item, rater, name)]
    elif not evidence.options.item:  # an id of each row would do, but hides the questions
        names = [name for name in names if not survey[name].is_unique]
    labels = [*roles.labels().values()] or evidence.named("label")
    if labels and survey.decides(item + rater, labels[0]):  # files that overlap
        names = [name for name in names if name != FILE_NAME]

    n_twice = survey.pairs(*item, *rater) if rater or roles.spread else 0
    if is_needed := n_twice >= 10 or n_twice > FEW_REPEATS * survey.n_rows:
        mends = {name for name in names if survey.pairs(*item, *rater, name) <= n_twice / 10}
        names = [name for name in names if name in mends or survey.is_factor(item + rater, name)]
        names.sort(key=lambda name: (name not in mends, survey[name].n_values))
    else:
        names = [n for n in names if survey.is_factor(item, n) and not evidence.options.item]
        names = [name for name in names if not (rater and survey.decides(rater, name))]
    return next(iter(names), None), is_needed


def _leaves_pairs(evidence: Evidence, item: list[str], rater: list[str], name: str) -> bool:
    """Whether two raters would still share an item. By its name, a column may divide it anyway."""
    survey = evidence.survey
    if mentions(name, "question") or mentions(name, "part of an item"):
        return True
    n_own = survey.pairs(*item, name, *rater) if rater else 0
    return not mentions(name, "aside") and survey.pairs(*item, name) > n_own


def _with_hidden_question(evidence: Evidence, roles: TableRoles) -> TableRoles:
    """Each question may have items of its own, so that only the labels show it."""
    survey, options = evidence.survey, evidence.options
    if options.label or options.rater_columns or {"question", "by"} & roles.single.keys():
        return roles
    for name in evidence.free(roles):
        is_short = 1 < survey[name].n_values <= min(_MOST_QUESTIONS, survey.n_rows / 10)
        is_items = bool(roles.spread) or survey.decides(roles.item, name)
        if is_short and is_items and not roles.headings and _has_own_labels(evidence, roles, name):
            return roles.having(question=name)
    return roles


def _has_own_labels(evidence: Evidence, roles: TableRoles, name: str) -> bool:
    """Whether each of a column's values goes with a few words that no other has."""
    survey = evidence.survey
    label = next(iter([*roles.labels().values(), *evidence.named("label")]), name)
    if label == name or survey[label].is_numeric or not survey.decides([label], name):
        return False
    return 2 * survey[name].n_values <= survey[label].n_values <= survey.n_rows / 5
