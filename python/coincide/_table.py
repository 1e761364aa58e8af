"""The result of every diagnostic."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.export import to_stream
from coincide._columns.values import Values, object_array, sort_key, to_list
from coincide._errors import listing, public

_SHOWN_ROWS = 20
_WIDEST_CELL = 80


def cell_text(value: Any) -> str:
    """A value on one line, with nothing that a terminal would act on."""
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or 1e-3 <= abs(value) < 1e9 else f"{value:.2g}"
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, frozenset):
        return "{" + ", ".join(map(cell_text, sorted(value, key=sort_key))) + "}"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


@public
class Table:
    """Named columns of equal length.

    ``table["name"]`` is a numpy array. A slice, a mask or an array of row numbers gives a Table.
    Printing leaves out the columns that hold nothing but NaN or None.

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
        """The rows in order of one column, with NaN and None last. Equal rows keep their order."""
        column = self[by]
        if column.dtype == object:
            known = sorted(set(column) - {None}, key=sort_key)
            rank = {value: place for place, value in enumerate(known)}
            column = np.array([rank.get(value, np.nan) for value in column], np.float64)
        if descending:
            column = -(column if column.dtype.kind == "f" else np.unique_inverse(column)[1])
        ordered: Table = self[np.argsort(column, kind="stable")]
        return ordered

    def rows(self) -> list[dict[str, Any]]:
        """One dict a row, of Python values."""
        cells = zip(*(to_list(self[name]) for name in self), strict=True)
        return [dict(zip(self, row, strict=True)) for row in cells]

    def flat_columns(self) -> dict[str, NDArray[Any]]:
        """The columns as they are exported: an id in parts is ``item_1``, ``item_2``, ..."""
        flat = {}
        for name in self:
            cells = self[name]
            if cells.dtype == object and set(map(type, cells)) == {tuple}:
                for place, part in enumerate(_parts(cells), 1):
                    flat[f"{name}_{place}"] = (
                        np.array(part) if set(map(type, part)) == {int} else object_array(part)
                    )
            else:
                flat[name] = cells
        return flat

    def to_pandas(self) -> Any:
        return _library("pandas").DataFrame(self.flat_columns())

    def to_polars(self) -> Any:
        def series(column: NDArray[Any]) -> Any:
            if column.dtype != object:
                return column
            return [sorted(v, key=sort_key) if isinstance(v, frozenset) else v for v in column]

        columns = {name: series(cells) for name, cells in self.flat_columns().items()}
        return _library("polars").DataFrame(columns, strict=False)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """For pyarrow, polars, DuckDB and any other reader of Arrow. NaN and None are null."""
        return to_stream(self.flat_columns(), len(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, ({name: self[name] for name in self}, self.notes)

    def _shown(self) -> tuple[list[tuple[list[str], bool]], list[str]]:
        """Each column's name and first cells, with whether it is numeric; and the lines below."""
        first = np.arange(min(len(self), _SHOWN_ROWS))
        columns = []
        for name, column in self._columns.items():
            head = column.take(first)
            cells = [_shortened(cell_text(value)) for value in to_list(head)]
            if any(cells) or len(self) == 0 or not _is_blank(column.array):
                columns.append(([name, *cells], head.dtype.kind in "iuf"))
        more = len(self) - len(first)
        footer = [f"... and {more:,} more rows"] if more else []
        return columns, [*footer, *map(cell_text, self.notes)]

    def __repr__(self) -> str:
        columns, footer = self._shown()
        aligned = []
        for cells, numeric in columns:
            width = max(map(len, cells))
            aligned.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
        lines = ["  ".join(row).rstrip() for row in zip(*aligned, strict=True)]
        return "\n".join([*lines, *footer])

    def _repr_html_(self) -> str:
        from html import escape

        columns, footer = self._shown()
        rows = zip(*(map(escape, cells) for cells, _ in columns), strict=True)
        header = "".join(f"<th>{name}</th>" for name in next(rows, ()))
        body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
        lines = "".join(f"<p>{escape(line)}</p>" for line in footer)
        # The classes keep a notebook from typesetting text between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>{lines}</div>"
        )


def _parts(ids: NDArray[Any]) -> Iterator[list[Any]]:
    for place in range(max(map(len, ids))):
        yield [each[place] if place < len(each) else None for each in ids]


def stacked(tables: Mapping[Any, Table], name: str) -> Table:
    """Tables with the same columns, end to end, after a column that says whose each row is."""
    parts = list(tables.values())
    columns = {name: np.repeat(object_array(list(tables)), list(map(len, parts)))}
    columns |= {each: np.concatenate([part[each] for part in parts]) for each in parts[0]}
    return Table(columns, tuple(dict.fromkeys(each for part in parts for each in part.notes)))


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."


def _is_blank(column: NDArray[Any]) -> bool:
    if column.dtype.kind == "f":
        return bool(np.isnan(column).all())
    return column.dtype == object and bool(np.equal(column, np.array(None)).all())


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this needs {name}: pip install {name}", name=name) from error
