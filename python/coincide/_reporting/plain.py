"""Values as JSON holds them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from coincide._columns.values import sort_key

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
