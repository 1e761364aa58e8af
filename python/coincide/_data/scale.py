"""The scale that the labels come from."""

from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column, encode
from coincide._columns.values import as_typed, plain, to_list
from coincide._errors import InputError, listing

_WIDEST_SCORE = 1e120  # sums of squared differences stay finite, and above 0


class Categories(NamedTuple):
    """The labels by code."""

    values: NDArray[Any]
    declared: bool = False  # the user gave the whole scale, in order
    ordinal: bool = False  # by way of an ordered categorical

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind in "biuf"

    @property
    def fractional(self) -> bool:
        return self.values.dtype.kind == "f" and _any_fraction(self.values)

    def require_order(self, purpose: str) -> None:
        if not (self.declared or self.numeric):
            raise InputError(
                f"{purpose} needs an order on the labels, and {listing(to_list(self.values))} have "
                "none; pass categories=[lowest, ..., highest], or use numbers"
            )

    def scores(self, purpose: str) -> NDArray[np.float64]:
        """Numeric labels' values, or 1, 2, ... for ordered text."""
        self.require_order(purpose)
        if not self.numeric:
            return np.arange(1.0, self.size + 1)
        scores = self.values.astype(np.float64, copy=False)
        if self.values.dtype.kind in "iu" and 2**53 < np.abs(scores).max() > 1e6 * np.ptp(scores):
            raise InputError("scores past 2**53 lose their last digits; subtract their minimum")
        if self.values.dtype.kind == "f":
            spread = float(scores.max()) - float(scores.min())
            if spread and not 1 / _WIDEST_SCORE < spread < _WIDEST_SCORE:
                raise InputError(
                    f"the scores span {spread:g}, outside 1e-120 to 1e120; rescale them"
                )
        return scores

    def codes_of(self, labels: Iterable[Any]) -> Codes:
        """Each label's code, or MISSING if it is not a category."""
        position = {value: code for code, value in enumerate(to_list(self.values))}
        return np.array([position.get(label, MISSING) for label in labels], np.uint32)


def as_values(option: Any) -> list[Any]:
    """An option that takes one value or several."""
    several = isinstance(option, Iterable) and not isinstance(option, str | bytes)
    return [_as_label(value) for value in (option if several else [option])]


def _as_label(value: Any) -> Any:
    return plain(frozenset(value) if isinstance(value, list | set) else value)


def declare(categories: Any) -> Categories:
    if isinstance(categories, str | bytes | Set | Mapping) or not isinstance(categories, Iterable):
        raise InputError("categories must be a list of the labels, in order")
    column = encode(categories)
    if len(column) == 0 or column.has_missing:
        raise InputError("categories must list at least one label, and no None or NaN")
    repeated = np.flatnonzero(_core.encode.count_codes(column.codes, column.n_values) > 1)
    if len(repeated):
        raise InputError(f"categories lists {column.dictionary[repeated[0]]!r} twice; list it once")
    return Categories(_checked(column.values[column.codes]), declared=True)


def resolve(
    values: NDArray[Any], ordered: bool, categories: Any, missing: Any, sorted_text: bool = False
) -> tuple[Categories, Codes | None]:
    """The scale for a column's values, and each value's code in it (None if that is its place)."""
    if missing is None and categories is None:
        if sorted_text:
            return Categories(values), None
        if ordered or values.dtype.kind != "O":
            return Categories(_checked(values), ordered, ordered), None
    kept = Column(np.arange(len(values), dtype=np.uint32), values)
    if missing is not None:
        markers = set(as_values(missing))
        _refuse_mistyped(markers, values)
        labels = [
            None if value in markers else value for value in as_typed(to_list(values), markers)
        ]
        kept = kept.recode(labels)
        if ordered and categories is None:
            categories = [label for label in labels if label is not None] or None
    if categories is None:
        kept = kept.sorted()
        moved = (kept.codes != np.arange(len(values))).any()
        return Categories(_checked(kept.values)), kept.codes if moved else None
    declared = declare(categories)._replace(ordinal=ordered)
    codes = declared.codes_of(as_typed(to_list(kept.values), to_list(declared.values)))
    if (codes == MISSING).any():
        raise InputError(
            f"the labels {listing(to_list(kept.values[codes == MISSING]))} are not in categories "
            f"({listing(to_list(declared.values))}); add them, or pass them as missing="
        )
    return declared, _core.encode.remap(kept.codes, codes)


def _refuse_mistyped(markers: set[Any], values: NDArray[Any]) -> None:
    """missing="-99" among numbers, or -99 among text, would leave those cells in as labels."""
    for marker in markers:
        twin = _number(marker) if isinstance(marker, str) else str(marker)
        comparable = values.dtype.kind in ("O" if isinstance(twin, str) else "Oiuf")
        if marker is not None and twin not in markers and comparable and (values == twin).any():
            raise InputError(
                f"missing= has {marker!r}, but the labels have {twin!r}, which is of another type; "
                "pass that instead"
            )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _any_fraction(values: NDArray[Any]) -> bool:
    """One value settles it for nearly all scores."""
    if len(values) and float(values[len(values) // 2]) % 1:
        return True
    return bool((np.trunc(values) != values).any())


def _checked(values: NDArray[Any]) -> NDArray[Any]:
    """Refuse infinities, and show 1.0 as 1 so that gaps in a column do not change its labels."""
    kind = values.dtype.kind
    if kind == "f":
        infinite = bool(np.isinf(values).any())
        if len(values) and not _any_fraction(values) and np.abs(values).max() < 2**53:
            return values.astype(np.int64)
    else:
        infinite = kind == "O" and not {np.inf, -np.inf}.isdisjoint(values)
    if infinite:
        raise InputError("a label is infinite; use None or NaN for a missing label")
    return values
