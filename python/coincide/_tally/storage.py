"""A tally as plain data, under the rules of `coincide._stored`."""

from typing import Any, NamedTuple

import numpy as np

from coincide import _core
from coincide._inputs.contents import Contents
from coincide._stored.plain import (
    mirrored,
    pack,
    pack_counts,
    pack_scale,
    reading,
    unpack,
    unpack_scale,
)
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
        "item_sample": list(map(pack, holdings.items)),
        "cluster_sample": list(map(pack, holdings.clusters)),
    }
    if isinstance(body, Moments):
        state["moments"] = body._asdict() | {"products": pack(to_packed(body.products))}
    elif body is not None:
        profiles, clusters = _core.tallies.store(body.data)
        state["categories"] = pack_scale(body.categories)
        state["profiles"] = list(map(pack_counts, profiles))
        state["clusters"] = clusters and list(map(pack_counts, clusters))
        state["mirror"] = body.data.mirror
        state["tabulated"] = body.tabulated
    return state


def from_plain(state: dict[str, Any]) -> Holdings:
    with reading("tally", state, VERSION):
        samples = (IdSample(*map(unpack, state[key])) for key in ("item_sample", "cluster_sample"))
        return Holdings(_read_body(state), next(samples), next(samples), tuple(state["notes"]))


def _read_body(state: dict[str, Any]) -> Contents | Moments | None:
    if stored := state.get("moments"):
        return Moments(**stored | {"products": from_packed(unpack(stored["products"]))})
    if not (stored := state.get("categories")):
        return None
    scale = unpack_scale(stored)
    data = _core.tallies.restore(
        tuple(map(unpack, state["profiles"])),
        state["clusters"] and tuple(map(unpack, state["clusters"])),
        np.arange(scale.size, dtype=np.uint32),
    )
    data = mirrored(data, state["mirror"], scale)
    return Contents(data, scale, None, None, tabulated=state["tabulated"])
