"""The result of every diagnostic."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._errors import listing
from coincide._inputs.values import Values, sort_key, to_list

_SHOWN_ROWS = 20


def cell_text(value: Any) -> str:
    """A value on one line, with nothing that a terminal would act on."""
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or 1e-3 <= abs(value) < 1e9 else f"{value:.2g}"
    if isinstance(value, frozenset):
        return "{" + ", ".join(map(cell_text, sorted(value, key=sort_key))) + "}"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


class Table:
    """Named columns of equal length.

    ``table["name"]`` is a numpy array. A slice, a mask or an array of row numbers gives a Table.

    Examples
    --------
    >>> table = Table({"rater": np.array(["a", "b"]), "agreement": np.array([0.9, 0.4])})
    >>> table[table["agreement"] < 0.5]
    rater  agreement
    b          0.400
    """

    def __init__(
        self, columns: Mapping[str, NDArray[Any] | Values], notes: tuple[str, ...] = ()
    ) -> None:
        self._columns = {
            name: column if isinstance(column, Values) else Values.of(column)
            for name, column in columns.items()
        }
        self.notes = notes

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    def __len__(self) -> int:
        return next((column.size for column in self._columns.values()), 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self._columns:
                raise KeyError(f"no column {key!r}; the columns are {listing(self.columns, 30)}")
            return self._columns[key].array
        rows = np.atleast_1d(np.arange(len(self))[key])
        return Table(
            {name: column.select(rows) for name, column in self._columns.items()}, self.notes
        )

    def sort(self, by: str, *, descending: bool = False) -> "Table":
        """The rows in order of one column, with NaN last. Equal rows keep their order."""
        column = self[by]
        if descending:
            column = -(column if column.dtype.kind == "f" else np.unique_inverse(column)[1])
        ordered: Table = self[np.argsort(column, kind="stable")]
        return ordered

    def rows(self) -> list[dict[str, Any]]:
        """One dict a row, of Python values."""
        cells = zip(*(to_list(self[name]) for name in self), strict=True)
        return [dict(zip(self, row, strict=True)) for row in cells]

    def to_pandas(self) -> Any:
        return _library("pandas").DataFrame({name: self[name] for name in self})

    def to_polars(self) -> Any:
        def series(column: NDArray[Any]) -> Any:
            if column.dtype != object:
                return column
            return [sorted(v, key=sort_key) if isinstance(v, frozenset) else v for v in column]

        return _library("polars").DataFrame(
            {name: series(self[name]) for name in self}, strict=False
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, ({name: self[name] for name in self}, self.notes)

    def __repr__(self) -> str:
        head = self[:_SHOWN_ROWS]
        columns = []
        for name in self:
            cells = [name, *(cell_text(value)[:60] for value in to_list(head[name]))]
            align = str.rjust if head[name].dtype.kind in "iuf" else str.ljust
            width = max(map(len, cells))
            columns.append([align(cell, width) for cell in cells])
        lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
        if len(self) > len(head):
            lines.append(f"... and {len(self) - len(head):,} more rows")
        return "\n".join([*lines, *self.notes])


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this needs {name}: pip install {name}", name=name) from error
