"""Rows of totals and means under a table."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from coincide._columns.columns import MISSING, Column
from coincide._data.strays import statistic_of
from coincide._files.formats.names import mentions, words
from coincide._files.numbers import spelling
from coincide._files.survey import numbers_of

_MOST_ROWS = 8
_MOST_COLUMNS = 40
_MANY_ROWS = 100_000  # under more, only a row with a telling name is worth the sums


def n_summary_rows(columns: Sequence[Column]) -> int:
    """The last rows, from a sum or mean of all those above, or from a name that says so.

    The first column may name the rows. It and any other ids are no part of a sum.
    """
    n_rows = len(columns[0])
    first = max(n_rows - _MOST_ROWS, 2)
    if first >= n_rows:
        return 0
    tails = [column.take(np.arange(first, n_rows)) for column in columns[:_MOST_COLUMNS]]
    numeric = [at for at, tail in enumerate(tails) if not np.isnan(numbers_of(tail)).all()]
    is_named = np.zeros(n_rows - first, bool)
    for column, tail in zip(columns, tails, strict=False):
        if 2 * column.n_values > n_rows:
            texts = ["" if code == MISSING else spelling(tail.values[code]) for code in tail.codes]
            is_named |= [
                mentions(t, "summary")
                and len(words(t)) < 3
                and t.isascii()
                and not t[-1:].isdigit()
                for t in texts
            ]
    if not numeric or (n_rows > _MANY_ROWS and not is_named.any()):
        return 0
    cells = np.array([numbers_of(columns[at]) for at in numeric]).T
    cells = cells[:, ~(np.diff(cells[: max(first, 4)], axis=0) == 1).all(axis=0)]
    for row in range(first, n_rows):
        end = row
        while end > first and is_named[end - 1 - first]:  # as Min and Max above Mean
            end -= 1
        if statistic_of(cells[row], cells[:end], bool(is_named[row - first])):
            return n_rows - end
    for row in range(first, n_rows):
        is_new = not np.isin(cells[row], cells[:row]).any() and not np.isnan(cells[row]).all()
        if is_named[row - first :].all() and is_new:
            return n_rows - row
    return 0
