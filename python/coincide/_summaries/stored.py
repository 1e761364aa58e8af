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
from coincide._summaries.profiles import holding_moments, holding_profiles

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
        if other := sample.as_numbers:
            state[f"{role}_sample_as_numbers"] = [pack(other.smallest), pack(other.ends)]
    if contents is None:
        return state
    data, state["notes"] = contents.data, pack_notes(contents.notes)
    if data.is_condensed:
        products, *scores = _core.summaries.store_moments(data)
        moments = dict(zip(_MOMENTS, [pack(products), *scores], strict=True))
        return state | {
            "moments": moments | {"clustered": data.has_clusters, "grouped": contents.within_groups}
        }
    groups = contents.per_item.get("by")
    profiles, clusters, group_of_row = _core.summaries.store(data)
    return state | {
        **pack_scale(contents.scale),
        "profiles": list(map(pack_counts, profiles)),
        "clusters": clusters and list(map(pack_counts, clusters)),
        "groups": groups and [pack_counts(group_of_row), pack(groups.values)],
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
    other = None
    if stored := state.get(f"{role}_sample_as_numbers"):
        other = IdSample(smallest=unpack(stored[0]), ends=unpack(stored[1]))
    return IdSample(smallest, ends, span and Span(*span), as_numbers=other)


def _read_contents(state: dict[str, Any]) -> Contents | None:
    if stored := state.get("moments"):
        products, origin, low, high = (stored[name] for name in _MOMENTS)
        data = _core.summaries.restore_moments(
            unpack(products), origin, low, high, stored["clustered"]
        )
        return holding_moments(data)._replace(within_groups=stored.get("grouped", False))
    if not state.get("categories"):
        return None
    scale = unpack_scale(state)
    codes, groups = map(unpack, state["groups"]) if state.get("groups") else (np.empty(0), None)
    data = _core.summaries.restore(
        tuple(map(unpack, state["profiles"])),
        state["clusters"] and tuple(map(unpack, state["clusters"])),
        codes.astype(np.uint32),
        scale.size,
        0 if groups is None else len(groups),
    )
    return holding_profiles(data, scale, groups, state["tabulated"])
