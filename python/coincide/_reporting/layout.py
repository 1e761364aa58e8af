"""The shape of a section, which the terminal and the page both draw."""

from collections.abc import Sequence
from typing import NamedTuple

from coincide._reporting import charts


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    numeric: range  # the columns to align right


class Section(NamedTuple):
    key: str
    heading: str
    summary: str = ""
    grid: Grid | None = None
    notes: Sequence[str] = ()
    chart: charts.Chart | None = None
    caption: str = ""  # on the page only
    line: str = ""  # in the terminal, in place of the grid
    terminal_rows: int = 3
