"""A tally as plain data: dicts, lists, numbers, text and little-endian bytes.

Every later release must open what this one writes. To change the layout, raise VERSION, keep the
reader of the older one, and add a stored example to tests/tallies/stored/.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._errors import InputError
from coincide._inputs.categories import Categories
from coincide._inputs.contents import Contents
from coincide._inputs.values import object_array
from coincide._tally.moments import Moments, from_packed, to_packed
from coincide._tally.overlap import IdSample

VERSION = 1


class Holdings(NamedTuple):
    """All that a tally holds. The body is None if it is empty."""

    body: Contents | Moments | None = None
    items: IdSample = IdSample()
    clusters: IdSample = IdSample()
    notes: tuple[str, ...] = ()


def to_plain(holdings: Holdings) -> dict[str, Any]:
    body = holdings.body
    state: dict[str, Any] = {
        "version": VERSION,
        "notes": list(holdings.notes),
        "item_sample": list(map(_pack, holdings.items)),
        "cluster_sample": list(map(_pack, holdings.clusters)),
    }
    if isinstance(body, Moments):
        state["moments"] = body._asdict() | {"products": _pack(to_packed(body.products))}
    elif body is not None:
        profiles, clusters = _core.tallies.store(body.data)
        state["categories"] = body.categories._asdict() | {"values": _pack(body.categories.values)}
        state["profiles"] = list(map(_pack_counts, profiles))
        state["clusters"] = clusters and list(map(_pack_counts, clusters))
        state["mirror"] = body.data.mirror
        state["tabulated"] = body.tabulated
    return state


def from_plain(state: dict[str, Any]) -> Holdings:
    if state.get("version") != VERSION:
        raise InputError(
            f"this tally has format version {state.get('version')!r}, and coincide "
            f"{_core.__version__} reads up to version {VERSION}; upgrade coincide"
        )
    try:
        samples = (IdSample(*map(_unpack, state[key])) for key in ("item_sample", "cluster_sample"))
        return Holdings(_read_body(state), next(samples), next(samples), tuple(state["notes"]))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"this stored tally is damaged ({error}); make it again") from None


def _read_body(state: dict[str, Any]) -> Contents | Moments | None:
    if stored := state.get("moments"):
        return Moments(**stored | {"products": from_packed(_unpack(stored["products"]))})
    if not (stored := state.get("categories")):
        return None
    scale = Categories(_unpack(stored["values"]), stored["declared"], stored["ordinal"])
    data = _core.tallies.restore(
        tuple(map(_unpack, state["profiles"])),
        state["clusters"] and tuple(map(_unpack, state["clusters"])),
        np.arange(scale.size, dtype=np.uint32),
    )
    if mirror := state["mirror"]:
        if sorted(mirror) != list(range(scale.size)):
            raise ValueError("its preferences are inconsistent")
        data = data.with_mirror(mirror)
    return Contents(data, scale, None, None, tabulated=state["tabulated"])


def _pack(array: NDArray[Any]) -> list[Any]:
    if array.dtype == object:
        return ["object", array.tolist()]
    little = array.dtype.newbyteorder("<")
    return [little.str, array.astype(little).tobytes()]


def _pack_counts(counts: NDArray[Any]) -> list[Any]:
    return _pack(counts.astype(np.min_scalar_type(counts.max(initial=0))))


def _unpack(packed: list[Any]) -> NDArray[Any]:
    kind, cells = packed
    if kind == "object":
        return object_array(cells)
    return np.frombuffer(cells, kind).astype(np.dtype(kind).newbyteorder("="))
