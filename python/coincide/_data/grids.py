"""Refuse a frame or an array in which ids, totals or means would pass for ratings."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import Codes, values_or_none
from coincide._columns.values import Values
from coincide._core.encode import Bytes
from coincide._data.strays import (
    BY_CHANCE,
    FEWEST_IDS,
    chance_of_majority,
    holds_ids,
    statistic_of,
)
from coincide._errors import InputError

_CELLS = 200  # of a line, that are looked at
_MOST_LINES = 100_000  # nobody adds a total to more
_MOST_RATERS = 30


class Lines(NamedTuple):
    """A grid's rows, or its columns."""

    kind: str
    names: Values
    length: int
    read: Callable[[int, int], NDArray[Any]]  # so many cells of a line, as labels or None

    def numbers(self, line: int, n: int = _CELLS) -> NDArray[np.float64]:
        cells = self.read(line, min(n, self.length))
        return np.array([x if isinstance(x, int | float) else np.nan for x in cells], float)

    def refuse(self, line: int, what: str) -> None:
        raise InputError(
            f"{self.kind} {self.names[line]!r} looks like {what}, not ratings; drop it (ids can "
            "be a frame's index), or pass categories= if it does hold ratings"
        )


def check_labels(
    cells: Bytes | Codes,
    values: NDArray[Any],
    ids: tuple[Values, Values],
    row_major: bool,
    by_item: bool,
) -> None:
    """`ids` are the rows' and the columns'. Most grids cost one call of the core."""
    shape, size, kind = (ids[0].size, ids[1].size), len(values), values.dtype.kind
    steps = (shape[1], 1) if row_major else (1, shape[0])
    for axis in 1, 0:
        count, length, step, along = shape[axis], shape[1 - axis], steps[axis], steps[1 - axis]
        suspects = []
        if size and (
            count <= _MOST_LINES
            if kind == "f"
            else kind in "iu" and count <= 4 * size + 4 * abs(int(values[-1]))
        ):
            suspects = _core.encode.summary_suspects(cells, values, count, length, step, along)
        may_have_ids = FEWEST_IDS <= length <= size and count > 1
        if suspects or may_have_ids:
            lines = _lines(cells, values, ids, steps, axis)
            _refuse_summaries(lines, suspects)
            if may_have_ids:
                _refuse_ids(lines, are_items=(axis == 0) == by_item)


def check_last_rater(
    cells: Bytes | Codes, values: NDArray[Any], ids: tuple[Values, Values], row_major: bool
) -> None:
    """A frame's last column may be the majority of the others."""
    count, length = ids[1].size, ids[0].size
    if not 4 <= count <= _MOST_RATERS or length < 3 * FEWEST_IDS or values.dtype.kind == "f":
        return
    lines = _lines(cells, np.arange(len(values)), ids, (count, 1) if row_major else (1, length), 1)
    for n in 12, _CELLS:
        *others, last = (lines.read(line, min(n, length)).tolist() for line in range(count))
        if (chance := chance_of_majority(last, others)) == 1:
            return
    if chance < BY_CHANCE:
        lines.refuse(count - 1, "the majority of the others")


def check_counts(matrix: NDArray[Any], names: tuple[Values, Values], is_table: bool) -> None:
    """A contingency table has both margins or neither."""
    found = []
    for kind, own, grid in ("column", names[1], matrix.T), ("row", names[0], matrix):
        lines = Lines(kind, own, grid.shape[1], lambda line, n, g=grid: g[line, :n].tolist())  # type: ignore[misc]
        head = np.asarray(grid[:, :_CELLS]) if 2 < len(grid) <= _MOST_LINES else grid[:0]
        if len(head) and head[-1, 0] == head[:-1, 0].sum() and head[-1].any():
            last, others = head[-1].astype(float), head[:-1].astype(float)
            if statistic_of(last, others, named=True) == "sum":
                is_named = str(own[len(grid) - 1]).lower() in ("all", "total", "sum")
                found.append(
                    (lines, is_named or (not is_table and bool(statistic_of(last, others))))
                )
        if kind == "column" and not is_table and grid.shape[1] >= FEWEST_IDS:
            _refuse_ids(lines)
    for lines, is_sure in found:
        if is_sure or (len(found) == 2 and (matrix[:-1, :-1] > 0).sum() > 2):
            raise InputError(
                f"{lines.kind} {lines.names[lines.names.size - 1]!r} holds the totals; pass the "
                "counts without their margins, or pass categories= if these are counts"
            )


def _lines(
    cells: Bytes | Codes,
    values: NDArray[Any],
    ids: tuple[Values, Values],
    steps: tuple[int, int],
    axis: int,
) -> Lines:
    def read(line: int, n: int) -> NDArray[Any]:
        start, step = line * steps[axis], steps[1 - axis]
        codes = cells.codes(start, step, n) if isinstance(cells, Bytes) else cells[start::step][:n]
        return values_or_none(values, codes)

    return Lines(("row", "column")[axis], ids[axis], ids[1 - axis].size, read)


def _refuse_summaries(lines: Lines, suspects: list[int]) -> None:
    n = min(_CELLS, 6 + 200_000 // lines.names.size)
    block = np.array([lines.numbers(line, n) for line in range(lines.names.size * bool(suspects))])
    for line in suspects:
        if statistic := statistic_of(block[line], block[:line] if line else block[1:]):
            lines.refuse(line, f"the {statistic} of the others")


def _refuse_ids(lines: Lines, are_items: bool = False) -> None:
    """An item can have any scores, so only a first one that counts up is the raters' numbers."""
    count = lines.names.size
    some = sorted({*range(min(count, 3)), *range(max(count - 3, 0), count)})
    if are_items and (np.diff(lines.numbers(0)) != 1).any():
        return
    for line in [0] if are_items else range(count) if count <= _MOST_RATERS else some:
        first = list(lines.read(line, FEWEST_IDS))
        if (
            None in first
            or len(set(first)) < FEWEST_IDS
            or any(type(x) is float and x % 1 for x in first)
        ):
            continue
        others = [at for at in some if at != line]
        if isinstance(first[0], str):
            own, *rest = (list(lines.read(at, min(lines.length, _CELLS))) for at in (line, *others))
            repeat = all(
                len(set(each)) < len(each) or not isinstance(each[0], str) for each in rest
            )
            is_ids = len(set(own)) == len(own) and repeat and all(map(set(own).isdisjoint, rest))
        else:
            is_ids = holds_ids(lines.numbers(line), np.array([lines.numbers(at) for at in others]))
        if is_ids:
            lines.refuse(line, "ids")
