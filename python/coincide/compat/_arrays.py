"""Arrays as the peers take them -> the core's data."""

import warnings
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING
from coincide._columns.containers import array_numbers
from coincide._columns.values import object_array
from coincide._core.data import Dataset
from coincide._data.scale import LabelScale
from coincide._errors import InputError
from coincide.compat._peers import Declined


def as_array(data: Any) -> NDArray[Any]:
    """numpy's conversion, except that masks stay, and a NaN among text does not become "nan"."""
    if isinstance(data, np.ma.MaskedArray):
        return data
    if not isinstance(data, list | tuple):
        return np.asarray(data)
    if data and isinstance(data[0], np.ndarray) and np.ma.MaskedArray in set(map(type, data)):
        return np.ma.stack(data)
    if (plain := _plain_rows(data)) is not None:
        return plain.reshape(len(data), -1)
    array = np.asarray(data)
    if array.dtype.kind == "U" and (suspect := array == "nan").any():
        cells = array.astype(object)
        cells[suspect] = np.array(data, dtype=object)[suspect]
        return cells
    return array


def _plain_rows(rows: Any) -> NDArray[Any] | None:
    """The cells of nested lists of numbers or of text, read faster than numpy reads them."""
    if not rows or not _core.encode.is_rectangle(rows) or not rows[0]:
        return None
    if (numbers := _core.encode.joined_numbers(rows, None)) is not None:
        return numbers.to_array()
    is_text = _core.encode.encode_texts(rows, None) is not None
    return object_array(list(chain.from_iterable(rows))) if is_text else None


def is_masked(data: Any) -> bool:
    return isinstance(data, np.ma.MaskedArray) and bool(data.mask.any())


def count_data(counts: NDArray[Any]) -> Dataset:
    """From items by categories. Fractional counts, which the core has no use for, are declined."""
    masked = is_masked(counts)
    if counts.dtype.kind in "iub" and not masked:
        if (merged := _core.compat.merge_counts(counts)) is not None:
            return merged
    elif counts.dtype.kind not in "iuf":
        counts = counts.astype(np.float64)
    try:
        return Dataset.from_counts(array_numbers(counts.ravel()), counts.shape[1])
    except InputError as error:
        if masked or (counts < 0).any():
            raise
        raise Declined(error) from None


def positions_in(scale: NDArray[Any], categories: LabelScale) -> NDArray[np.uint32]:
    """Each category's last position in the caller's scale, or MISSING."""
    return LabelScale(scale).codes_of(categories.labels)


def any_missing(codes: NDArray[np.uint32]) -> bool:
    return MISSING in codes.tolist()


def warn_undefined(reason: str) -> None:
    """The peers divide 0 by 0 in numpy here, which gives this class of warning."""
    warnings.warn(f"the result is undefined (NaN): {reason}", RuntimeWarning, stacklevel=4)
