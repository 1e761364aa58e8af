"""Values as JSON holds them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from coincide._columns.values import sort_key
from coincide._table import cell_text

Json = dict[str, Any]


def to_plain(value: Any) -> Any:
    """Built-in types only: None for an undefined number, and a list for a set or a tuple."""
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): to_plain(each) for key, each in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=sort_key)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [to_plain(each) for each in value]
    return str(value)


def printable(value: Any) -> Any:
    """A copy of plain values, with nothing in a text or a key that a terminal would act on."""
    if isinstance(value, dict):
        return {printable(key): printable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(printable, value))
    return cell_text(value) if isinstance(value, str) and not value.isprintable() else value
