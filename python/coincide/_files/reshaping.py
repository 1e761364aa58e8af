"""Columns that spell one answer between them, or that hold several, as ordinary ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from coincide._files.formats.documents import ANSWER
from coincide._files.formats.nesting import field_columns, nest_of, parsed, structure, unnested
from coincide._files.formats.table import Table, literal
from coincide._files.survey import NO, YES

ARGILLA = ("record", "question", "user_id", "value", "response status")
_TASK_ANSWERS = "Answer.taskAnswers"


def reshaped(table: Table) -> Table:
    if "results.judgments" in table.columns:  # Appen's JSON report
        return unnested(table, ["results.judgments"])
    if "HITId" in table.columns or "datasetObjectId" in table.columns:
        _spell_out_forms(table)
    return _argilla_responses(table) or table


def ticked(table: Table, choices: Mapping[str, str]) -> str:
    """SQL for the list of the choices whose columns are ticked."""

    def among(words: frozenset[str]) -> str:
        return ", ".join(map(literal, sorted(words)))

    cases = (
        f"CASE WHEN {cell} IN ({among(YES)}) THEN {literal(choice)} WHEN {cell} NOT IN ('', "
        f"{among(NO)}) THEN error({literal(name)} || ' has a cell that is no tick: ' || "
        f"{cell}) END"
        for choice, name in choices.items()
        for cell in [f"lower(trim({table.text(name)}))"]
    )
    return f"to_json(list_filter([{', '.join(cases)}], lambda x: x IS NOT NULL))::VARCHAR"


def _spell_out_forms(table: Table) -> None:
    """Amazon's crowd elements write JSON, or a true or false for each button."""
    if _TASK_ANSWERS in table.columns:
        answers = (parsed(cell) for cell in table.sample[_TASK_ANSWERS])
        fields = structure(each[0] for each in answers if isinstance(each, list) and each)
        if fields:
            table.replace(
                [_TASK_ANSWERS],
                field_columns(
                    "Answer", f"json_extract({table.columns[_TASK_ANSWERS]}, '$[0]')", fields
                ),
            )
    blanks = [name for name in table.columns if name.startswith("Answer.")]
    table.replace((), {name: f"nullif({table.text(name)}, '{{}}')" for name in blanks})
    groups = defaultdict[str, dict[str, str]](dict)
    for name, cells in table.sample.items():
        is_button = {"true", "false"} >= {cell.lower() for cell in cells if cell} != set()
        if is_button and name.startswith(("Answer.", ANSWER)):
            question, _, choice = name.removesuffix(".on").rpartition(".")
            groups[question if "." in question else name][choice] = name
    # Buttons of one group may each have a name of their own.
    alone = {c: name for group in groups.values() if len(group) == 1 for c, name in group.items()}
    if len(alone) > 1 and _most_ticks(table, alone) == 1:
        groups["Answer.choice"] = alone
    for question, choices in groups.items():
        if len(choices) > 1:
            sql = ticked(table, choices)
            is_radio = _most_ticks(table, choices) <= 1  # where no tick is no answer
            table.replace(choices.values(), {question: f"nullif({sql}, '[]')" if is_radio else sql})


def _most_ticks(table: Table, choices: Mapping[str, str]) -> int:
    rows = zip(*(table.sample[name] for name in choices.values()), strict=True)
    return max(sum(cell.lower() == "true" for cell in row) for row in rows)


def _argilla_responses(table: Table) -> Table | None:
    """A row for each record, question and response."""
    names = list(table.columns)
    flat = [name.removesuffix(".users") for name in names if name.endswith(".responses.users")]
    nested = [
        name for name in names if name.startswith("responses.") or f"{name}-suggestion" in names
    ]
    ids = [
        name
        for name in ("_server_id", "id")
        if name in names and (flat or nested) and all(table.sample[name])
    ]
    record = f"({table.columns[ids[0]]})::VARCHAR" if ids else "(row_number() OVER ())::VARCHAR"
    selects = []
    for name in flat or nested:
        if flat:
            lists = [table.columns.get(name + end, "NULL") for end in (".users", "", ".status")]
            lists = [f"json_extract_string({sql}, '$[*]')" for sql in lists]
        elif (nest := nest_of(table.sample[name])) and "user_id" in structure(
            e for c in nest.cells.values() for e in c
        ):
            each = f"json_extract({table.columns[name]}, '$[*]')"
            lists = [
                f"list_transform({each}, lambda x: x ->> '{key}')"
                for key in ("user_id", "value", "status")
            ]
        else:
            continue
        question = name.removesuffix(".responses").removeprefix("responses.")
        cells = record, literal(question), *(f"unnest({sql})" for sql in lists)
        selects.append(dict(zip(ARGILLA, cells, strict=True)))
    return table.derived(selects) if selects else None
