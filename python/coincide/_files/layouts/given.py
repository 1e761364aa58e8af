"""The roles that the options, or the tool that wrote the file, settle."""

from __future__ import annotations

from coincide._errors import InputError, option
from coincide._files.exports import HEADER_ROW, Export
from coincide._files.formats.names import find, matching
from coincide._files.formats.table import FILE_NAME, ROW_NUMBER, name_key
from coincide._files.layouts.evidence import Evidence
from coincide._files.layouts.long import with_labels
from coincide._files.options import ReadOptions, as_list
from coincide._files.roles import SPREAD_LAYOUTS, TableRoles


def given_roles(evidence: Evidence) -> TableRoles:
    survey, options = evidence.survey, evidence.options

    def columns(keyword: str, names: object = None) -> list[str]:
        wanted = map(str, as_list(getattr(options, keyword) or None if names is None else names))
        return [
            name
            if name in (FILE_NAME, ROW_NUMBER)
            else find(survey.names, name, keyword, survey.file)
            for name in wanted
        ]

    roles = TableRoles(item=tuple(columns("item")))
    for role in "rater", "question", "time", "cluster", "by", "count":
        roles.single |= dict(zip([role], columns(role), strict=False))
    if isinstance(options.gold, str):
        roles.single |= dict(zip(["gold"], columns("gold"), strict=False))
    if responses := columns("responses"):
        if len(responses) != 2:
            raise InputError(f"{option('responses')} names two columns, in the order shown.")
        roles.single["first"], roles.single["second"] = responses
    if options.layout == "per-rater":
        if options.rater is not None:
            raise InputError(f"With {option('layout', 'per-rater')} the files name the raters.")
        roles.single["rater"] = FILE_NAME
    values = map(as_list, options.where.values())
    roles.where = dict(zip(columns("where", list(options.where)), values, strict=True))
    if options.layout != "blocks":
        roles.spread = tuple(columns("rater_columns"))
    if evidence.export:
        roles = _with_export(roles, evidence.export, options)
    if labels := _label_columns(evidence, roles):
        roles = with_labels(roles, list(dict.fromkeys(columns("label", labels))))
    _check(roles, options)
    return roles


def _with_export(roles: TableRoles, export: Export, options: ReadOptions) -> TableRoles:
    own = ["question"] + ["order"] * (options.duplicates != "error")
    own += ["rater"] * (export.is_wide and not roles.item and not options.rater)
    roles = roles.having(None, **{r: export.roles[r][0] for r in own if export.roles.get(r)})
    roles.tool, roles.implied = export.tool, dict(export.implied)
    roles.exclusions = tuple(
        each for each in export.exclusions if not options.keep_excluded or each.reason == HEADER_ROW
    )
    return roles


def _label_columns(evidence: Evidence, roles: TableRoles) -> list[str]:
    """None, if the labels are questions in the columns' names or in a tool's own column."""
    columns, options = evidence.survey.names, evidence.options
    names = list(map(str, as_list(options.label)))
    if whole := [name for name in (",".join(names), ", ".join(names)) if name in columns]:
        names = whole[:1]  # one name, with a comma in it
    if options.layout == "blocks":
        return []
    if all(matching(columns, name) for name in names):
        return names
    if evidence.export and (asked := evidence.named("question")):
        roles.where[asked[0]] = [*names]
        return []
    is_part = any(sum(name_key(n) in name_key(each) for each in columns) > 1 for n in names)
    return [] if is_part else names


def _check(roles: TableRoles, options: ReadOptions) -> None:
    own = [*roles.item, *(n for r, n in roles.single.items() if r not in ("time", "cluster", "by"))]
    if shared := [name for name in own if own.count(name) > 1]:
        raise InputError(f"The column {shared[0]!r} was given for two roles.")
    if roles.spread and options.layout in ("long", "per-rater", "pairs"):
        raise InputError(f"{option('rater_columns')} is for {option('layout', 'wide')}.")
    for role in (role.rstrip("0123456789") for role in roles.single):
        is_spread = options.layout in SPREAD_LAYOUTS or roles.spread
        if options.layout in ("counts", "table") or (is_spread and role == "label"):
            layout = option("layout", options.layout or "wide")
            raise InputError(f"{option(role)} does not apply to {layout}.")
