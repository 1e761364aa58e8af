"""The distinct values of a column."""

from __future__ import annotations  # or defining each inner function takes microseconds

import numbers
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._core.encode import Strings

# What R, pandas, spreadsheets, SAS and databases write for no value. "None" is a label.
_MISSING_MARKERS = frozenset(
    {"na", "n/a", "nan", "null", "#n/a", "<na>", ".", "\\n", "-", "--", "\u2013", "\u2014"}
)


def object_array(values: Sequence[Any]) -> NDArray[Any]:
    return np.fromiter(values, dtype=object, count=len(values))


class Values:
    """An array that is made only when read: millions of item ids rarely are."""

    __slots__ = ("_array", "_take", "float_size", "size", "sorted_text", "strings")

    def __init__(self, size: int, take: Callable[[NDArray[Any] | None], NDArray[Any]]) -> None:
        self.size = size
        self._take = take  # positions, or None for all -> values
        self._array: NDArray[Any] | None = None
        self.strings: Strings | None = None  # the UTF-8 bytes, if they are at hand
        self.sorted_text = False
        self.float_size = 0  # in bytes, of the floats that they were read from, if any

    @staticmethod
    def of(array: NDArray[Any]) -> Values:
        return Values(len(array), lambda p: array if p is None else array[p])

    @staticmethod
    def positions(size: int) -> Values:
        return Values(size, lambda positions: np.arange(size) if positions is None else positions)

    @staticmethod
    def decoded(strings: Strings, as_text: bool = True) -> Values:
        def take(positions: NDArray[Any] | None) -> NDArray[Any]:
            if positions is None or len(positions) <= size:
                return strings.decode(positions, as_text)
            return strings.decode(None, as_text).take(positions)

        values = Values(size := len(strings), take)
        values.strings = strings if as_text else None
        return values

    @property
    def array(self) -> NDArray[Any]:
        if self._array is None:
            self._array = self._take(None).view()
            self._array.setflags(write=False)
        return self._array

    def take(self, positions: NDArray[Any]) -> NDArray[Any]:
        return self._take(positions) if self._array is None else self._array[positions]

    def select(self, positions: NDArray[Any] | Values) -> Values:
        places = positions if isinstance(positions, Values) else Values.of(positions)
        values = Values(places.size, lambda p: self.take(places._take(p)))  # noqa: SLF001
        values.float_size = self.float_size
        return values

    def among(self, few: Iterable[Any]) -> NDArray[np.bool_]:
        """Which values equal one of a few. Millions of texts or scores need no objects for it."""
        wanted = set(few)
        texts = [text.encode(errors="surrogatepass") for text in wanted if isinstance(text, str)]
        if self.strings is not None:
            return self.strings.among(texts)
        if len(texts) == len(wanted) and self.array.dtype.kind in "biuf":
            return np.zeros(self.size, bool)
        return np.fromiter(map(wanted.__contains__, to_list(self.array)), bool, self.size)

    def __getitem__(self, position: int) -> Any:
        return to_list(self.take(np.array([position])))[0]


def to_list(array: NDArray[Any]) -> list[Any]:
    """Python values; times stay numpy's, which `tolist` would turn into bare integers."""
    return list(array) if array.dtype.kind in "mM" else array.tolist()


def pandas_null() -> object:
    return getattr(sys.modules.get("pandas"), "NA", None)


def plain(value: Any) -> Any:
    """The built-in form of a cell, so that equal labels compare equal; None if it is missing."""
    if type(value) in (str, int):
        return value
    if value is pandas_null() or value is np.ma.masked:
        return None
    if isinstance(value, frozenset):
        return frozenset(map(plain, value))
    if type(value) is tuple:  # or two that hold a NaN would differ
        return tuple(map(plain, value))
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if not isinstance(value, tuple) and value != value:  # NaN and NaT
        return None
    if isinstance(value, numbers.Number) and not isinstance(value, int | float | complex):
        exact: Any = value  # a Decimal or a Fraction
        if not isinstance(exact, np.timedelta64):
            return int(exact) if float(exact).is_integer() and exact == int(exact) else float(exact)
    return value


def as_typed(values: list[Any], typed: Iterable[Any]) -> list[Any]:
    """The values, with each single-precision 0.1 replaced by the 0.1 among those `typed`."""
    floats = [x for x in typed if type(x) is float and -1e30 < x < 1e30]
    present = set(values) if floats else ()
    twins = {
        single: x
        for single, x in zip(np.array(floats, np.float32).tolist(), floats, strict=True)
        if single in present and single != x and x % 1 and float(str(np.float32(x))) == x
    }
    return [twins.get(value, value) for value in values] if twins else values


def sort_key(value: Any) -> tuple[int, Any]:
    """An order for any mix of values that is the same in every process."""
    if isinstance(value, int | float):
        return 0, value
    if isinstance(value, str):
        return 1, value
    if isinstance(value, frozenset):
        return 2, sorted(map(sort_key, value))
    if isinstance(value, tuple):
        return 3, list(map(sort_key, value))
    return 4, repr(value)


def sorted_order(values: list[Any]) -> NDArray[np.uint32]:
    keys = values if set(map(type, values)) == {str} else list(map(sort_key, values))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.uint32)


def is_missing_marker(text: str) -> bool:
    return text.casefold() in _MISSING_MARKERS


def is_program_marker(text: str) -> bool:
    """A marker that no person would choose as a label."""
    return text.casefold() in ("null", "nan", "#n/a", "<na>", "\\n") and text != "Nan"
