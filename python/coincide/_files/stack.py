"""Long and wide tables, stacked into one label a row."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import Column, concatenate, encode
from coincide._errors import InputError
from coincide._files.cells import constant, is_missing
from coincide._files.counts import whole_numbers
from coincide._files.rows import Rows

_MOST_COPIES = 50_000_000


def stack(parts: Sequence[Rows], divided: bool) -> dict[str, Column]:
    """The columns of all files, end to end. A role that a file lacks is missing in its rows."""
    pieces = []
    first_row = 0
    for rows in parts:
        columns = {a: c for a, c in rows.columns.items() if not a.startswith(("where", "excluded"))}
        n_rows = len(rows)
        positions = np.arange(n_rows) if rows.positions is None else rows.positions
        if "count" in columns:
            positions = np.arange(n_rows := len(copies := _copies(rows)))
            columns = {a: c.take(copies) for a, c in columns.items() if a != "count"}
        if rows.roles.spread:
            columns = _melt(rows, columns, positions + first_row + 1, divided)
        pieces.append(columns)
        first_row += int(positions.max(initial=n_rows - 1)) + 1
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


def _copies(rows: Rows) -> NDArray[np.intp]:
    counts = whole_numbers(rows, "count")
    if (total := counts.sum(dtype=float)) > _MOST_COPIES:
        raise InputError(
            f"{rows.table.name!r}: the counts add up to {total:,.0f}, past the limit of "
            f"{_MOST_COPIES:,}. Save them as a table or as counts, which have none."
        )
    return np.repeat(np.arange(len(rows)), counts)


def _melt(
    rows: Rows, columns: dict[str, Column], numbers: NDArray[np.intp], divided: bool
) -> dict[str, Column]:
    cells = concatenate([columns.pop(alias) for alias in rows.aliases("cell")])
    filled = np.flatnonzero(~is_missing(cells))
    column_of, row_of = np.divmod(filled, max(len(numbers), 1))
    spread = rows.roles.spread
    across, asked = zip(
        *(rows.roles.headings.get(name, (name, "")) for name in spread), strict=True
    )
    if "rater" not in columns and "item0" not in columns:
        columns["item0"] = encode(numbers)
    melted = {alias: column.take(row_of) for alias, column in columns.items()}
    melted["item0" if "rater" in columns else "rater"] = encode(list(across)).take(column_of)
    if divided:
        melted["question"] = encode(list(asked)).take(column_of)
    return melted | {"label": cells.take(filled)}
