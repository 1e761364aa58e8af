"""Whether groups can be on one scale, for the coefficients that depend on the whole of it."""

import numpy as np

from coincide import _core
from coincide._columns.values import to_list
from coincide._data.contents import Contents
from coincide._errors import listing

_BY_CHANCE = 0.01  # that any group seems to avoid any label, if all are alike


def scale_apart(contents: Contents) -> str | None:
    """Describe a group that lacks labels too common for chance to explain it, if there is one.

    One such label may be a batch with no bad answer in it, if another group shows the whole scale.
    """
    if contents.scale.declared or contents.scale.fractional:
        return None
    sizes, codes, n_with_code, n_items = _core.diagnostics.codes_by_group(contents.data)
    groups, totals = np.repeat(np.arange(len(sizes)), sizes), np.bincount(codes, n_with_code)
    # The m items with a label all miss a group with a chance of at most (1 - its share)^m.
    with np.errstate(divide="ignore"):
        shares = n_items / n_items.sum()
        common = np.log(_BY_CHANCE / len(sizes) / len(totals)) / np.log1p(-shares)
    common = np.where(sizes > 1, np.maximum(common, 1), np.inf)  # one label is no scale
    n_common = len(totals) - np.searchsorted(np.sort(totals), common)
    n_avoided = n_common - np.bincount(groups, totals[codes] >= common[groups], len(sizes))
    group = int(np.argmax(n_avoided))
    if n_avoided[group] <= (sizes.max() == np.count_nonzero(totals)):
        n_groups = np.bincount(codes[sizes[groups] > 1])  # however few the items: no label shared
        if n_groups.max(initial=0) != 1 or np.count_nonzero(sizes > 1) < 2:
            return None
        group = int(np.argmax(sizes > 1))
    own = to_list(contents.scale.values[codes[groups == group]])
    name = contents.per_item["by"].dictionary[group]
    return f"group {name!r} uses only {listing(own)} of {listing(contents.scale.labels)}"
