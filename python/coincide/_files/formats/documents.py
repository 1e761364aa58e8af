"""JSON that is one object rather than a record for each row, and SageMaker's many small files."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from coincide._errors import InputError
from coincide._files.formats.names import count_known
from coincide._files.formats.nesting import MOST_FIELDS

Record = dict[str, Any]
KEY, INNER_KEY = "key", "inner key"
ANSWER = "answerContent"


def records_of(document: Mapping[str, Any]) -> Iterable[Record] | None:
    """None if the object is itself a record."""
    values = list(document.values())
    tables = {k: v for k, v in document.items() if isinstance(v, list) and v and _all(v, dict)}
    if len(tables) > 1 and _all(values, list):  # by rater, or by item
        return ({KEY: key, **record} for key, each in tables.items() for record in each)
    if len(tables) == 1 and not count_known(document.keys() - tables.keys(), ()):
        return next(iter(tables.values()))
    if len(values) > 1 and _all(values, list):
        if len(values) > max(map(len, values)) and count_known(document, ()) < 2:
            return ({KEY: key, "labels": each} for key, each in document.items())
        return (dict(zip(document, row, strict=True)) for row in zip_longest(*values))
    if len(values) < 2 or not _all(values, dict):
        return None
    inner = dict.fromkeys(key for value in values for key in value)
    if count_known(document, ()) >= 2 and len(values) <= MOST_FIELDS:  # as pandas writes columns
        return ({name: cells.get(row) for name, cells in document.items()} for row in inner)
    if len(inner) <= MOST_FIELDS and (len(inner) <= len(values) or count_known(inner, ()) >= 2):
        return ({KEY: key, **fields} for key, fields in document.items())
    return (
        {KEY: key, INNER_KEY: second, **(cell if isinstance(cell, dict) else {"label": cell})}
        for key, cells in document.items()
        for second, cell in cells.items()
    )


def _all(values: Iterable[Any], kind: type) -> bool:
    return all(isinstance(value, kind) for value in values)


def ground_truth_files(names: Sequence[str]) -> list[str]:
    """The workers' answers among a SageMaker job's files, which repeat them in several forms."""
    for folder in "worker-response", "consolidation-request":
        if found := [name for name in names if folder in Path(name).absolute().parts]:
            return found
    return []


def ground_truth_records(name: str, document: Any) -> Iterator[Record]:
    """Only its folder names the item of a worker's response."""
    try:
        if isinstance(document, dict):
            folder = Path(name).absolute().parent
            item = f"{folder.parent.name}/{folder.name}" if folder.name.isdecimal() else name
            yield from ({"datasetObjectId": item, **answer} for answer in document["answers"])
            return
        for each in document:
            for answer in each["annotations"]:
                yield {
                    "datasetObjectId": each["datasetObjectId"],
                    "workerId": answer["workerId"],
                    ANSWER: json.loads(answer["annotationData"]["content"]),
                }
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{name!r} does not hold the workers' answers. Read the job's worker-response folder."
        ) from None
