"""Long and wide tables, stacked into one label a row."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from coincide._columns.columns import Column, concatenate, encode
from coincide._files.cells import constant, is_missing
from coincide._files.rows import Rows


def stack(parts: Sequence[Rows]) -> dict[str, Column]:
    """The columns of all files, end to end. A role that a file lacks is missing in its rows."""
    pieces = []
    first_row = 0
    for rows in parts:
        columns = {a: c for a, c in rows.columns.items() if not a.startswith(("where", "excluded"))}
        if rows.roles.layout == "wide":
            columns = _melt(rows, columns, first_row)
        pieces.append(columns)
        first_row += len(rows)
    if len(pieces) == 1:
        return pieces[0]
    aliases = dict.fromkeys(alias for piece in pieces for alias in piece)
    return {
        alias: concatenate(
            [
                piece[alias] if alias in piece else constant(None, len(next(iter(piece.values()))))
                for piece in pieces
            ]
        )
        for alias in aliases
    }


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
