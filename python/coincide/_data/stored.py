"""What pickles hold: dicts, lists, numbers, text and little-endian bytes, under a version.

Every later release must open what this one writes. To change a layout, raise its version, keep the
reader of the older one, and add a stored example to the tests.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Column
from coincide._columns.values import Values, object_array
from coincide._data.build import with_item_columns
from coincide._data.contents import Contents
from coincide._data.scale import LabelScale
from coincide._errors import InputError
from coincide._notes import Note, Notes, note

VERSION = 2  # of Ratings
_COUNTED_IN_VERSION_1 = (
    "repeats",
    "repeated_verdicts",
    "repeated_ranks",
    "first_kept",
    "last_kept",
)


@contextmanager
def reading(what: str, state: dict[str, Any], version: int) -> Iterator[None]:
    """Refuse a later version, and report a state that does not hold together."""
    if state.get("version") not in range(1, version + 1):
        raise InputError(
            f"this {what} has format version {state.get('version')!r}, and coincide "
            f"{_core.__version__} reads up to version {version}; upgrade coincide"
        )
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"this stored {what} is damaged ({error}); make it again") from None


def pack(array: NDArray[Any]) -> list[Any]:
    if array.dtype == object:
        return ["object", array.tolist()]
    little = array.dtype.newbyteorder("<")
    return [little.str, array.astype(little).tobytes()]


def pack_counts(counts: NDArray[Any]) -> list[Any]:
    return pack(counts.astype(np.min_scalar_type(counts.max(initial=0))))


def unpack(packed: list[Any]) -> NDArray[Any]:
    kind, cells = packed
    if kind == "object":
        return object_array(cells)
    return np.frombuffer(cells, kind).astype(np.dtype(kind).newbyteorder("="))


def pack_scale(scale: LabelScale) -> dict[str, Any]:
    values = {"values": pack(scale.values), "declared": scale.declared, "ordinal": scale.ordinal}
    return {"categories": values, "mirror": scale.mirrored, "level": scale.level}


def unpack_scale(state: dict[str, Any]) -> LabelScale:
    stored, level = state["categories"], state.get("level")
    return LabelScale(
        unpack(stored["values"]),
        stored["declared"],
        stored["ordinal"],
        bool(state["mirror"]),
        level,
    )


def pack_notes(notes: Notes) -> list[Any]:
    return [[str(each), each.kind, each.counts] for each in notes]


def unpack_notes(state: dict[str, Any]) -> Notes:
    if state["version"] == 1:
        return tuple(map(_migrated_note, state["notes"]))
    return tuple(Note(*stored) for stored in state["notes"])


def _migrated_note(text: str) -> Note:
    """Version 1 holds only the text, and its counts must still add up."""
    n = text.partition(" ")[0].replace(",", "")
    candidates = (note(kind, int(n)) for kind in _COUNTED_IN_VERSION_1 if n.isdecimal())
    return next((each for each in candidates if each == text), Note(text, "stored"))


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
        **pack_scale(contents.scale),
        "clustered": data.has_clusters,
        "item_ids": contents.item_ids and pack(contents.item_ids.take(kept)),
        "rater_ids": raters,
        "per_item": {
            role: [pack_counts(column.codes), pack(column.values), column.ordered]
            for role, column in per_item.items()
        },
        "per_label": {role: pack(values) for role, values in contents.per_label.items()},
        "notes": pack_notes(contents.notes),
        "tabulated": contents.tabulated,
        "numbered": contents.numbered,
    }


def from_plain(state: dict[str, Any]) -> Contents:
    with reading("set of ratings", state, VERSION):
        scale, rows = unpack_scale(state), tuple(map(unpack, state["rows"]))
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
        contents = Contents(
            data.mirrored() if scale.mirrored else data,
            scale,
            items,
            raters,
            unpack_notes(state),
            per_label={role: unpack(values) for role, values in state["per_label"].items()},
            tabulated=state["tabulated"],
            numbered=state["numbered"],
        )
        return with_item_columns(contents, per_item, state["clustered"])
