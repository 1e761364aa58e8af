"""Some of the items and raters, without encoding again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.values import Values, to_list
from coincide._data.contents import Contents
from coincide._data.scale import as_values, scale_of
from coincide._errors import InputError, listing

Mask = NDArray[np.bool_]


def subset(contents: Contents, items: Mask | None, raters: Mask | None) -> Contents:
    """Keep the labels whose item id and rater id are both marked; None marks all."""
    data, kept = contents.data.subset(items, raters, bool(contents.per_label))
    per_label = {name: values[kept] for name, values in contents.per_label.items()}
    return contents._replace(data=data, per_label=per_label)


def narrowed(contents: Contents) -> Contents:
    """Without the categories that have no label left, unless the user declared them."""
    scale = contents.scale
    if scale.declared or (used := contents.data.labels_per_category() > 0).all() or not used.any():
        return contents
    codes = np.maximum(np.cumsum(used) - 1, 0).astype(np.uint32)
    scale = scale_of(scale.values[used])._replace(level=scale.level)
    return contents._replace(data=contents.data.recoded(codes, scale.size), scale=scale)


def labelled_items(contents: Contents) -> Mask:
    return _core.summaries.labelled_items(contents.data).view(bool)


def masks_of(contents: Contents, items: Any, raters: Any) -> tuple[Mask | None, Mask | None]:
    """Mark the ids that a user names."""
    return (
        None if items is None else _mask(contents.item_ids, items, "item"),
        None if raters is None else _mask(contents.rater_ids, raters, "rater"),
    )


def _mask(ids: Values | None, wanted: Any, role: str) -> Mask:
    if ids is None:
        raise InputError(
            f"these ratings have no {role} ids; build them with from_long or from_wide"
        )
    if (
        isinstance(wanted, np.ndarray)
        and wanted.dtype.kind in "iuf"
        and ids.array.dtype == wanted.dtype
    ):
        mask, unknown = np.isin(ids.array, wanted), wanted[~np.isin(wanted, ids.array)].tolist()
    else:
        names, present = set(as_values(wanted)), to_list(ids.array)
        if any(isinstance(name, bool) for name in names) and ids.array.dtype != bool:
            raise InputError(f"{role}s takes ids, not a mask of booleans; pass ids[mask]")
        if ids.array.dtype == object:  # ids read from a file are text
            known = set(present)
            names = {str(n) if n not in known and str(n) in known else n for n in names}
        mask = np.fromiter(map(names.__contains__, present), bool, len(present))
        unknown = list(names.difference(present))
    if unknown:
        raise InputError(
            f"unknown {role}s {listing(unknown)}; the {role}s are {listing(to_list(ids.array[:9]))}"
        )
    return mask
