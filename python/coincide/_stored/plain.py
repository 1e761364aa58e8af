"""The parts that every stored form shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.values import object_array
from coincide._core.data import Dataset
from coincide._data.scale import Categories
from coincide._errors import InputError


@contextmanager
def reading(what: str, state: dict[str, Any], version: int) -> Iterator[None]:
    """Refuse a later version, and report a state that does not hold together."""
    if state.get("version") != version:
        raise InputError(
            f"this {what} has format version {state.get('version')!r}, and coincide "
            f"{_core.__version__} reads up to version {version}; upgrade coincide"
        )
    try:
        yield
    except (KeyError, TypeError, ValueError) as error:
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


def pack_scale(scale: Categories) -> dict[str, Any]:
    return {"values": pack(scale.values), "declared": scale.declared, "ordinal": scale.ordinal}


def unpack_scale(stored: dict[str, Any]) -> Categories:
    return Categories(unpack(stored["values"]), stored["declared"], stored["ordinal"])


def mirrored(data: Dataset, mirror: list[int], scale: Categories) -> Dataset:
    if mirror and sorted(mirror) != list(range(scale.size)):
        raise ValueError("its preferences are inconsistent")
    return data.with_mirror(mirror) if mirror else data
