"""The scale that the labels come from."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column, encode
from coincide._columns.containers import as_numeric
from coincide._columns.lists import refuse_no_sets
from coincide._columns.values import as_typed, plain, to_list
from coincide._core.distances import Distance
from coincide._data import distances
from coincide._errors import Doubt, InputError, check_choice, listing, option

_WIDEST_SCORE = 1e120  # sums of squared differences stay finite, and above 0

SCORE_LEVELS = ("ordinal", "interval", "ratio", "polar", "circular")
SET_LEVELS = ("masi", "jaccard")
LEVELS = ("nominal", *SCORE_LEVELS, *SET_LEVELS)

Level = str | Callable[[Any, Any], float] | None
Weights = str | ArrayLike | None


class LabelScale(NamedTuple):
    """One question's labels by code, and how two of them are compared."""

    values: NDArray[Any]
    declared: bool = False  # the user gave the whole scale, in order
    ordinal: bool = False  # by way of an ordered categorical
    mirrored: bool = False  # preferences: read backwards, it says the same with the sides swapped
    level: Level = None  # for when a function is given none

    @property
    def labels(self) -> list[Any]:
        return to_list(self.values)

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind in "biuf"

    @property
    def fractional(self) -> bool:
        return self.values.dtype.kind == "f" and _any_fraction(self.values)

    @property
    def has_sets(self) -> bool:
        return self.values.dtype == object and any(
            isinstance(x, frozenset | tuple) for x in self.values
        )

    def require_order(self, purpose: str) -> None:
        if not (self.declared or self.numeric):
            raise InputError(
                f"{purpose} needs an order on the labels, and {listing(self.labels)} have none; "
                f"list them from lowest to highest in {option('categories')}, or take stray text "
                f"out of numbers with {option('missing')}"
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
        if isinstance(labels, np.ndarray):
            if labels.dtype.kind in "iuf" and self.numeric and not self.declared:  # maybe millions
                places = np.minimum(np.searchsorted(self.values, labels), self.size - 1)
                return np.where(self.values[places] == labels, places, MISSING).astype(np.uint32)
            labels = to_list(labels)
        position = {value: code for code, value in enumerate(self.labels)}
        return np.array([position.get(label, MISSING) for label in labels], np.uint32)

    def checked_level(
        self, level: Level, endpoints: object = None, period: object = None
    ) -> str | Callable[[Any, Any], float]:
        """The level to use: that given, the scale's own, or nominal unless that misleads."""
        level = self.level if level is None else level
        if level is None and (self.ordinal or self.fractional):
            kind = "an ordered categorical" if self.ordinal else "fractional scores"
            raise Doubt(
                f"the labels are {kind}, so say how to compare them: pass "
                f"{option('level', 'interval')}, 'ordinal' or 'ratio', or 'nominal' if only exact "
                "matches count",
                [{"level": "ordinal" if self.ordinal else "interval"}],
            )
        if level is not None and not callable(level):
            check_choice("level", level, LEVELS)
        if (endpoints is not None and level != "polar") or (
            period is not None and level != "circular"
        ):
            raise InputError(
                "endpoints= goes with level='polar', and period= with level='circular'"
            )
        if level in SCORE_LEVELS:
            self.require_order(f"level={level!r}")
        if level == "circular" and period is None and not self.declared:
            raise InputError(
                f"level='circular' needs the length of the cycle: pass {option('period', 24)} for "
                f"hours, or the full scale as {option('categories')}"
            )
        if level in SET_LEVELS and not self.has_sets:
            raise InputError(
                f"level={level!r} needs set-valued labels, not {listing(self.labels, 3)}; give "
                f"each label as a set or list, or for a file pass {option('separator')}"
            )
        return "nominal" if level is None else level

    def distance(
        self, level: Any, endpoints: Sequence[float] | None = None, period: float | None = None
    ) -> Distance:
        """At any checked level but the ordinal one, whose distances depend on the data."""
        if level == "nominal":
            return Distance.nominal(self.size)
        if callable(level):
            return distances.from_function(level, self.labels)
        if level in SET_LEVELS:
            of_sets = Distance.masi if level == "masi" else Distance.jaccard
            return of_sets(distances.members(self.labels))
        scores = self.scores(f"level={level!r}")
        if level == "circular":
            return distances.circular(scores, period)
        if level == "polar":
            return distances.polar(scores, endpoints)
        return distances.ratio(scores) if level == "ratio" else Distance.quadratic(scores)

    def weighted(self, weights: Weights, *, symmetric: bool = False) -> Distance:
        """`symmetric` is for coefficients in which neither of two labels comes first."""
        if weights is None:
            return Distance.nominal(self.size)
        if isinstance(weights, str):
            check_choice("weights", weights, distances.WEIGHTS)
            return distances.WEIGHTS[weights](self.scores(f"weights={weights!r}"))
        if self.size > 2 and not distances.is_labelled(weights):
            self.require_order("a weight matrix")
        return distances.from_matrix(weights, self.labels, symmetric)

    def takes_sides(self, level: Any) -> bool:
        """Whether the level's distances change when the two responses of a preference swap."""
        if not (self.mirrored and callable(level)):
            return self.mirrored and level == "ratio"
        pairs = zip(combinations(self.labels, 2), combinations(self.labels[::-1], 2), strict=True)
        return not all(np.isclose(level(*own), level(*image), atol=0) for own, image in pairs)


def as_values(option: Any) -> list[Any]:
    """An option that takes one value or several."""
    several = isinstance(option, Iterable) and not isinstance(option, str | bytes)
    return [_as_label(value) for value in (option if several else [option])]


def _as_label(value: Any) -> Any:
    if isinstance(value, list) and len(set(value)) < len(value):
        refuse_no_sets([value])
    return plain(frozenset(value) if isinstance(value, list | set) else value)


def declare(categories: Any) -> LabelScale:
    if isinstance(categories, str | bytes | Set | Mapping) or not isinstance(categories, Iterable):
        raise InputError("categories must be a list of the labels, in order")
    column = encode(categories)
    if len(column) == 0 or column.has_missing:
        raise InputError("categories must list at least one label, and no None or NaN")
    repeated = np.flatnonzero(_core.encode.count_codes(column.codes, column.n_values) > 1)
    if len(repeated):
        raise InputError(f"categories lists {column.dictionary[repeated[0]]!r} twice; list it once")
    return LabelScale(_checked(column.values[column.codes]), declared=True)


def scale_of(values: NDArray[Any]) -> LabelScale:
    """The scale of sorted labels, in the narrowest type that holds them."""
    if values.dtype == object and (numbers := as_numeric(values)) is not None:
        values = numbers.encode()[1]
    return LabelScale(_checked(values))


def resolve(
    values: NDArray[Any], ordered: bool, categories: Any, missing: Any, sorted_text: bool = False
) -> tuple[LabelScale, Codes | None]:
    """The scale for a column's values, and each value's code in it (None if that is its place)."""
    if missing is None and categories is None:
        if sorted_text:
            return LabelScale(values), None
        if ordered or values.dtype.kind != "O":
            return LabelScale(_checked(values), ordered, ordered), None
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
        return LabelScale(_checked(kept.values)), kept.codes if moved else None
    declared = declare(categories)._replace(ordinal=ordered)
    codes = declared.codes_of(as_typed(to_list(kept.values), declared.labels))
    if (codes == MISSING).any():
        raise InputError(
            f"the labels {listing(to_list(kept.values[codes == MISSING]))} are not in categories "
            f"({listing(declared.labels)}); add them, or pass them as missing="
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
