"""Words for a value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real

from coincide._errors import InputError, listing, public

_DIGITS = 12  # so that 0.6000000000000001 is 0.6


@public
@dataclass(frozen=True)
class Scale:
    """Named bands without gaps, for `Estimate.interpret`.

    Parameters
    ----------
    edges : sequence of float
        The ascending values at which one band ends and the next begins.
    names : sequence of str
        The bands from lowest to highest: one more than there are edges.
    upper_inclusive : bool, or one for each edge
        Whether a value on an edge belongs to the band that ends there. By default it belongs to
        the one that begins there.

    Examples
    --------
    >>> scale = Scale([0.6, 0.8], ["relabel", "review", "ship"])
    >>> scale.band(0.79), scale.band(0.8)
    ('review', 'ship')
    """

    edges: Sequence[float]
    names: Sequence[str]
    upper_inclusive: bool | Sequence[bool] = False

    def __post_init__(self) -> None:
        edges, names, closed = _as_tuple(self.edges), _as_tuple(self.names), self.upper_inclusive
        if not edges or not all(isinstance(x, Real) and math.isfinite(x) for x in edges):
            raise InputError(f"edges must be a list of finite numbers, not {self.edges!r}")
        if any(low >= high for low, high in pairwise(self.edges)):
            raise InputError(f"edges must ascend, but they are {listing(edges)}")
        if len(names) != len(edges) + 1 or not all(isinstance(x, str) and x for x in names):
            raise InputError(
                f"the edges make {len(edges) + 1} bands, so names must be a list of that many "
                f"texts, from lowest to highest; got {self.names!r}"
            )
        flags = (closed,) * len(edges) if isinstance(closed, bool) else _as_tuple(closed)
        if len(flags) != len(edges):
            raise InputError("upper_inclusive must be True, False, or one of them for each edge")
        object.__setattr__(self, "edges", tuple(map(float, self.edges)))
        object.__setattr__(self, "names", names)
        object.__setattr__(self, "upper_inclusive", flags)

    def band(self, value: float) -> str:
        """The name of the band that holds the value, or "undefined" for NaN."""
        if math.isnan(value):
            return "undefined"
        value = round(value, _DIGITS)
        edges = (round(edge, _DIGITS) for edge in self.edges)
        for name, edge, closed in zip(
            self.names, edges, _as_tuple(self.upper_inclusive), strict=False
        ):
            if value < edge or (closed and value == edge):
                return name
        return self.names[-1]


def _as_tuple(values: object) -> tuple[object, ...]:
    """Empty unless the values are in a list, tuple, array or the like."""
    ordered = hasattr(values, "__getitem__") and not isinstance(values, str | dict)
    return tuple(values) if ordered and hasattr(values, "__iter__") else ()


_FIFTHS = (0.2, 0.4, 0.6, 0.8)
SCALES = {
    "landis_koch": Scale(
        (0.0, *_FIFTHS),
        ("poor", "slight", "fair", "moderate", "substantial", "almost perfect"),
        upper_inclusive=True,
    ),
    "krippendorff": Scale((0.667, 0.8), ("unreliable", "tentative", "reliable")),
    "fleiss": Scale((0.4, 0.75), ("poor", "fair to good", "excellent"), (False, True)),
    "altman": Scale(_FIFTHS, ("poor", "fair", "moderate", "good", "very good"), True),
    "cicchetti": Scale((0.4, 0.6, 0.75), ("poor", "fair", "good", "excellent")),
    "koo_li": Scale(
        (0.5, 0.75, 0.9), ("poor", "moderate", "good", "excellent"), (False, False, True)
    ),
}


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower().replace(" and ", "")))


def scale_named(name: str) -> Scale:
    """Case and punctuation do not matter: "Landis & Koch" is "landis_koch"."""
    for known, scale in SCALES.items():
        if isinstance(name, str) and _letters(name) == _letters(known):
            return scale
    raise InputError(f"unknown scale {name!r}; use one of {listing(SCALES)}, or your own Scale")
