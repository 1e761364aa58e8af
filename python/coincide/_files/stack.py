"""Long, wide and one-file-a-rater tables, stacked into one label a row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from coincide._columns.columns import Column, concatenate, encode
from coincide._files.cells import constant, is_missing
from coincide._files.exports import LABEL_STUDIO
from coincide._files.rows import Rows


def stack(parts: Sequence[Rows]) -> dict[str, Column]:
    """The columns of all files, end to end. A role that a file lacks is missing in its rows."""
    pieces = []
    first_row = 0
    for rows, file_name in zip(parts, _file_names(parts), strict=True):
        columns = {a: c for a, c in rows.columns.items() if not a.startswith(("where", "excluded"))}
        if rows.roles.layout == "per-rater":
            columns["rater"] = constant(file_name, len(rows))
        elif rows.roles.layout == "wide":
            columns = _melt(rows, columns, first_row)
        pieces.append(columns)
        first_row += len(rows)
    if len(pieces) == 1:
        return pieces[0]
    aliases = dict.fromkeys(alias for piece in pieces for alias in piece)
    return {
        alias: concatenate(
            [
                piece[alias] if alias in piece else constant(None, len(piece["label"].codes))
                for piece in pieces
            ]
        )
        for alias in aliases
    }


def separate_namesakes(parts: Sequence[Rows]) -> None:
    """Each copy of Label Studio calls its only user 1, so then the files tell people apart."""
    if len(parts) < 2 or parts[0].roles.tool != LABEL_STUDIO or "rater" not in parts[0].columns:
        return
    seen: dict[object, set[object]] = {}
    clash = False
    for rows in parts:
        raters = set(rows.columns["rater"].values.tolist())
        if len(raters) != 1:
            return
        items = set(rows.columns["item0"].values.tolist())
        earlier = seen.setdefault(raters.pop(), set())
        clash |= not earlier.isdisjoint(items)
        earlier |= items
    for rows in parts if clash else ():
        single = {role: name for role, name in rows.roles.single.items() if role != "rater"}
        rows.roles = replace(rows.roles, layout="per-rater", single=single)


def _melt(rows: Rows, columns: dict[str, Column], first_row: int) -> dict[str, Column]:
    cells = concatenate([columns.pop(alias) for alias in rows.aliases("cell")])
    filled = np.flatnonzero(~is_missing(cells))
    column_of, row_of = np.divmod(filled, max(len(rows), 1))
    headings = encode(list(rows.roles.spread)).take(column_of)
    if "rater" not in columns and "item0" not in columns:
        positions = np.arange(len(rows)) if rows.positions is None else rows.positions
        columns["item0"] = encode(positions + first_row + 1)
    melted = {alias: column.take(row_of) for alias, column in columns.items()}
    return melted | {
        "item0" if "rater" in columns else "rater": headings,
        "label": cells.take(filled),
    }


def _file_names(parts: Sequence[Rows]) -> list[str]:
    """The shortest kind of name that tells the files apart."""
    paths = [PurePath(rows.table.name.removesuffix(".gz")) for rows in parts]
    for names in ([p.stem for p in paths], [p.parent.name for p in paths]):
        if len(set(names)) == len(paths) and all(names):
            return names
    return [rows.table.name for rows in parts]
