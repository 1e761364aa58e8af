"""A tally as plain data, under the rules of `coincide._stored`."""

from typing import Any, NamedTuple

import numpy as np

from coincide import _core
from coincide._data.contents import Contents
from coincide._stored.plain import (
    mirrored,
    pack,
    pack_counts,
    pack_scale,
    reading,
    unpack,
    unpack_scale,
)
from coincide._summaries.moments import Moments, from_packed, to_packed
from coincide._summaries.overlap import IdSample, Span

VERSION = 1


class Holdings(NamedTuple):
    """All that a tally holds. The body is None if it is empty."""

    body: Contents | Moments | None = None
    items: IdSample = IdSample()
    clusters: IdSample = IdSample()
    notes: tuple[str, ...] = ()


def to_plain(holdings: Holdings) -> dict[str, Any]:
    body, items, groups, notes = holdings
    state: dict[str, Any] = {
        "version": VERSION,
        "notes": list(notes),
        "item_sample": [pack(items.smallest), pack(items.ends)],
        "cluster_sample": [pack(groups.smallest), pack(groups.ends)],
        "item_span": items.span and list(items.span),
        "cluster_span": groups.span and list(groups.span),
    }
    if isinstance(body, Moments):
        state["moments"] = body._asdict() | {"products": pack(to_packed(body.products))}
    elif body is not None:
        profiles, clusters = _core.summaries.store(body.data)
        state["categories"] = pack_scale(body.categories)
        state["profiles"] = list(map(pack_counts, profiles))
        state["clusters"] = clusters and list(map(pack_counts, clusters))
        state["mirror"] = body.data.mirror
        state["tabulated"] = body.tabulated
    return state


def from_plain(state: dict[str, Any]) -> Holdings:
    with reading("tally", state, VERSION):
        items, clusters = _read_sample(state, "item"), _read_sample(state, "cluster")
        return Holdings(_read_body(state), items, clusters, tuple(state["notes"]))


def _read_sample(state: dict[str, Any], role: str) -> IdSample:
    smallest, ends = map(unpack, state[f"{role}_sample"])
    span = state.get(f"{role}_span")  # optional in version 1
    return IdSample(smallest, ends, span and Span(*span))


def _read_body(state: dict[str, Any]) -> Contents | Moments | None:
    if stored := state.get("moments"):
        return Moments(**stored | {"products": from_packed(unpack(stored["products"]))})
    if not (stored := state.get("categories")):
        return None
    scale = unpack_scale(stored)
    data = _core.summaries.restore(
        tuple(map(unpack, state["profiles"])),
        state["clusters"] and tuple(map(unpack, state["clusters"])),
        np.arange(scale.size, dtype=np.uint32),
    )
    data = mirrored(data, state["mirror"], scale)
    return Contents(data, scale, None, None, tabulated=state["tabulated"])
