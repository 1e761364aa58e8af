"""A tally as plain data, under the rules of `coincide._data.stored`."""

from typing import Any, NamedTuple

import numpy as np

from coincide import _core
from coincide._data.contents import Contents
from coincide._data.stored import (
    pack,
    pack_counts,
    pack_notes,
    pack_scale,
    reading,
    unpack,
    unpack_notes,
    unpack_scale,
)
from coincide._summaries.overlap import IdSample, Span
from coincide._summaries.profiles import holding_moments

VERSION = 2
_MOMENTS = ("products", "origin", "low", "high")


class Holdings(NamedTuple):
    """All that a tally holds. The contents are None if it is empty."""

    contents: Contents | None = None
    items: IdSample = IdSample()
    clusters: IdSample = IdSample()


def to_plain(holdings: Holdings) -> dict[str, Any]:
    contents, *samples = holdings
    state: dict[str, Any] = {"version": VERSION}
    for role, sample in zip(("item", "cluster"), samples, strict=True):
        state[f"{role}_sample"] = [pack(sample.smallest), pack(sample.ends)]
        state[f"{role}_span"] = sample.span and list(sample.span)
    if contents is None:
        return state
    data, state["notes"] = contents.data, pack_notes(contents.notes)
    if data.is_condensed:
        products, *scores = _core.summaries.store_moments(data)
        moments = dict(zip(_MOMENTS, [pack(products), *scores], strict=True))
        return state | {"moments": moments | {"clustered": data.has_clusters}}
    profiles, clusters = _core.summaries.store(data)
    return state | {
        **pack_scale(contents.scale),
        "profiles": list(map(pack_counts, profiles)),
        "clusters": clusters and list(map(pack_counts, clusters)),
        "tabulated": contents.tabulated,
    }


def from_plain(state: dict[str, Any]) -> Holdings:
    with reading("tally", state, VERSION):
        contents = _read_contents(state)
        return Holdings(
            contents and contents.with_notes(*unpack_notes(state)),
            _read_sample(state, "item"),
            _read_sample(state, "cluster"),
        )


def _read_sample(state: dict[str, Any], role: str) -> IdSample:
    smallest, ends = map(unpack, state[f"{role}_sample"])
    span = state.get(f"{role}_span")  # optional in version 1
    return IdSample(smallest, ends, span and Span(*span))


def _read_contents(state: dict[str, Any]) -> Contents | None:
    if stored := state.get("moments"):
        products, origin, low, high = (stored[name] for name in _MOMENTS)
        return holding_moments(
            _core.summaries.restore_moments(
                unpack(products), origin, low, high, stored["clustered"]
            )
        )
    if not state.get("categories"):
        return None
    scale = unpack_scale(state)
    data = _core.summaries.restore(
        tuple(map(unpack, state["profiles"])),
        state["clusters"] and tuple(map(unpack, state["clusters"])),
        np.arange(scale.size, dtype=np.uint32),
    )
    return Contents(
        data.mirrored() if scale.mirrored else data, scale, None, None, tabulated=state["tabulated"]
    )
