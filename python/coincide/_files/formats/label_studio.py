"""Label Studio's JSON export, flattened to the columns of its CSV export."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from coincide._errors import InputError

STATUS = "annotation_status"
PART = "item_index"  # of a task that shows a list of images or texts
DATA_PREFIX = "data."
# Results that judge a whole task. Spans and boxes, and choices attached to them, do not.
WHOLE_TASK_RESULTS = ("choices", "taxonomy", "rating", "number", "selected")
_REGION_KEYS = frozenset({"start", "x", "points", "rle", "sequence"})
_FIXED_COLUMNS = ("id", "annotation_id", "annotator", "created_at", STATUS, PART)


def is_task_list(fields: Mapping[str, Any]) -> bool:
    return "data" in fields and isinstance(fields.get("annotations"), list)


def annotation_rows(name: str, tasks: Iterable[dict[str, Any]]) -> list[list[object]]:
    """A header, and a row for each annotation or draft with a column for each question."""
    records = []
    for position, task in enumerate(tasks, 1):
        try:
            data = {DATA_PREFIX + key: _as_cell(value) for key, value in task["data"].items()}
            for kind in ("annotations", "drafts"):
                for entry in task.get(kind) or ():
                    # Some versions export only the ids of drafts.
                    entry = entry if isinstance(entry, dict) else {}
                    own = {"id": task.get("id", position), **_fields(entry, kind)}
                    records += [own | answers | data for answers in _answers(entry)]
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"{name!r}: task {position} is not a Label Studio task.") from None
    header = list(dict.fromkeys(key for record in records for key in record))
    if all(key in _FIXED_COLUMNS or key.startswith(DATA_PREFIX) for key in header):
        raise InputError(
            f"{name!r} has no choices, taxonomy, rating or number for whole tasks. Agreement on "
            "spans and regions is not measured."
        )
    return [[*header], *([record.get(key) for key in header] for record in records)]


def _fields(entry: dict[str, Any], kind: str) -> dict[str, object]:
    author = entry.get("completed_by")
    if isinstance(author, dict):
        author = author.get("email") or author.get("id")
    status = "submitted"
    if kind == "drafts":
        status = "draft"
    elif entry.get("was_cancelled"):
        status = "cancelled"
    elif entry.get("last_action") == "rejected":
        status = "rejected"
    return {
        "annotation_id": entry.get("id"),
        "annotator": author,
        "created_at": entry.get("created_at"),
        STATUS: status,
    }


def _answers(entry: dict[str, Any]) -> list[dict[str, object]]:
    """For the task, and for each item of its list. Several results of one control are a set."""
    parts: dict[object, dict[str, list[object]]] = {}
    for result in entry.get("result") or ():
        value = result.get("value") or {}
        for key in WHOLE_TASK_RESULTS:
            if key in value and not _REGION_KEYS & value.keys():
                question = result["from_name"]
                column = f"result.{question}" if question in _FIXED_COLUMNS else question
                chosen = parts.setdefault(result.get(PART), {}).setdefault(column, [])
                new = value[key] if isinstance(value[key], list) else [value[key]]
                chosen += [each for each in new if each not in chosen]
    return [
        {column: _as_cell(chosen) for column, chosen in answers.items()}
        | ({} if part is None else {PART: part})
        for part, answers in parts.items()
    ] or [{}]


def _as_cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
