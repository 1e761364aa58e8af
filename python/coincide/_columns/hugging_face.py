"""Columns of a Hugging Face `datasets.Dataset`, which is read without importing that library."""

import sys
from contextlib import suppress
from typing import Any

import numpy as np

from coincide._errors import InputError, listing

_HOME = "datasets.arrow_dataset"  # a project's own module may well be called datasets


def is_dataset(data: object) -> bool:
    """Raises for the library's other containers, which would pass for dicts or for rows."""
    if _HOME not in sys.modules:
        return False
    library = sys.modules["datasets"]
    if isinstance(data, library.DatasetDict):
        raise InputError(
            f"a DatasetDict holds the splits {listing(data)}; pass one, as in "
            f"data[{next(iter(data), 'train')!r}], or join them with datasets.concatenate_datasets"
        )
    if isinstance(data, (library.IterableDataset, library.IterableDatasetDict)):
        raise InputError(
            "a streamed dataset has no columns to read; load it without streaming=True"
        )
    return isinstance(data, library.Dataset)


def is_dataset_column(data: Any) -> bool:
    """Whether it is ``dataset["name"]``, and gives what is stored."""
    column: Any = getattr(sys.modules.get(_HOME), "Column", ())
    return (
        isinstance(data, column)
        and is_dataset(data.source)
        and data.source.format["type"] != "custom"
    )


def visible_names(dataset: Any) -> list[str]:
    shown = dataset.format
    if shown["type"] == "custom":
        raise InputError(
            "the Dataset has a transform, so its rows are not what it stores; apply that with "
            ".map(), or drop it with .with_format(None)"
        )
    return list(dataset.column_names if shown["output_all_columns"] else shown["columns"])


def dataset_column(dataset: Any, name: Any) -> Any:
    """In the dataset's order of rows, with names in place of the numbers of a ClassLabel."""
    cells, feature = _stored(dataset, name), dataset.features[name]
    member = feature[0] if isinstance(feature, list) else getattr(feature, "feature", feature)
    if not hasattr(member, "int2str"):
        return cells
    arrow, names = sys.modules["pyarrow"], member.names
    flat = cells.combine_chunks() if member is feature else cells.combine_chunks().flatten()
    numbers = flat.fill_null(-1).to_numpy()
    if len(stray := numbers[(numbers < -1) | (numbers >= len(names))]):
        raise InputError(
            f"column {name!r} holds {stray[0]}, and its ClassLabel has names for 0 to "
            f"{len(names) - 1}; use -1 for no label"
        )
    if member is feature:
        return arrow.DictionaryArray.from_arrays(np.ma.masked_less(numbers, 0), names)
    return [
        None if row is None or -1 in row or None in row else [names[number] for number in row]
        for row in cells.to_pylist()
    ]


def _stored(dataset: Any, name: Any) -> Any:
    """select, filter and shuffle only list rows, which the public way then gathers one by one."""
    if hasattr(dataset, "_indices"):  # private, so a later release may lack it
        cells, rows = dataset.data.column(name), dataset._indices  # noqa: SLF001
        with suppress(sys.modules["pyarrow"].ArrowInvalid):  # over 2 GB of text in one piece
            return cells if rows is None else cells.take(rows.column(0))
    return dataset.select_columns(name).with_format("arrow")[:].column(name)
