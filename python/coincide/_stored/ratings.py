"""Ratings as plain data."""

from typing import Any

import numpy as np

from coincide import _core
from coincide._columns.columns import MISSING, Column
from coincide._columns.values import Values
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

VERSION = 1


def to_plain(contents: Contents) -> dict[str, Any]:
    data = contents.data
    counted, (lengths, codes, partners, weights) = _core.summaries.store_source(data)
    # A subset keeps the ids of the whole, but what was dropped must not travel with it.
    kept = np.flatnonzero(lengths)
    rows = [lengths[kept], codes, partners, weights[kept] if len(weights) else weights]
    per_item = {role: column.take(kept) for role, column in contents.per_item.items()}
    raters = None
    if contents.rater_ids:
        has_labels = data.labels_per_rater() > 0
        raters = pack(contents.rater_ids.take(np.flatnonzero(has_labels)))
        rows[2] = (np.cumsum(has_labels, dtype=np.uint32) - np.uint32(1))[partners]
    return {
        "version": VERSION,
        "counted": counted,
        "rows": list(map(pack_counts, rows)),
        "categories": pack_scale(contents.categories),
        "mirror": data.mirror,
        "clustered": data.has_clusters,
        "item_ids": contents.item_ids and pack(contents.item_ids.take(kept)),
        "rater_ids": raters,
        "per_item": {
            role: [pack_counts(column.codes), pack(column.values), column.ordered]
            for role, column in per_item.items()
        },
        "per_label": {role: pack(values) for role, values in contents.per_label.items()},
        "notes": list(contents.notes),
        "tabulated": contents.tabulated,
        "numbered": contents.numbered,
    }


def from_plain(state: dict[str, Any]) -> Contents:
    with reading("set of ratings", state, VERSION):
        scale, rows = unpack_scale(state["categories"]), tuple(map(unpack, state["rows"]))
        items, raters = (
            ids and Values.of(unpack(ids)) for ids in (state["item_ids"], state["rater_ids"])
        )
        n_raters = raters.size if raters else 0
        data = _core.summaries.restore_source(state["counted"], rows, scale.size, n_raters)
        per_item = {
            role: Column(unpack(codes).astype("u4"), unpack(values), ordered)
            for role, (codes, values, ordered) in state["per_item"].items()
        }
        for column in per_item.values():
            if (column.codes[column.codes != MISSING] >= column.n_values).any():
                raise ValueError("its items' columns are inconsistent")
        if state["clustered"]:
            data = data.with_clusters(per_item["cluster"].codes, per_item["cluster"].n_values)
        return Contents(
            mirrored(data, state["mirror"], scale),
            scale,
            items,
            raters,
            tuple(state["notes"]),
            per_item,
            {role: unpack(values) for role, values in state["per_label"].items()},
            state["tabulated"],
            state["numbered"],
        )
