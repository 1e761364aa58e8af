"""The usual form of a tally: contents that hold merged profiles and nothing else."""

from collections.abc import Sequence

import numpy as np

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column, merge_dictionaries
from coincide._columns.values import to_list
from coincide._data.contents import Contents
from coincide._data.scale import Categories, resolve
from coincide._errors import InputError, listing


def add_profiles(parts: Sequence[Contents]) -> Contents:
    """All the parts' items, matched by label value. The result refers to none of the parts."""
    scale, new_codes = _joint_scale([part.categories for part in parts])
    data = _core.summaries.add([part.data for part in parts], new_codes, scale.size)
    if mirror := parts[0].data.mirror:
        data = data.with_mirror(mirror)
    return Contents(data, scale, None, None, tabulated=all(part.tabulated for part in parts))


def _joint_scale(scales: Sequence[Categories]) -> tuple[Categories, list[Codes]]:
    """The categories that the whole data would have, and each scale's codes among them."""
    if len(scales) == 1:
        return scales[0], [np.arange(scales[0].size, dtype=np.uint32)]
    if declared := [scale for scale in scales if scale.declared]:
        joint = declared[0]._replace(ordinal=any(scale.ordinal for scale in scales))
        return joint, [_codes_in_declared(scale, joint) for scale in scales]
    column, maps = merge_dictionaries([Column(np.empty(0, np.uint32), s.values) for s in scales])
    joint, order = resolve(column.values, False, None, None)
    return joint, maps if order is None else [order[codes] for codes in maps]


def _codes_in_declared(scale: Categories, declared: Categories) -> Codes:
    labels, expected = to_list(scale.values), to_list(declared.values)
    if scale.declared and labels != expected:
        raise InputError(
            f"the tallies have different scales ({listing(expected)} and {listing(labels)}); "
            "build every shard with the same categories="
        )
    codes = declared.codes_of(labels)
    if (codes == MISSING).any():
        raise InputError(
            f"one tally has the labels {listing(to_list(scale.values[codes == MISSING]))}, which "
            f"are not in another's categories ({listing(expected)}); build every shard with the "
            "same categories="
        )
    return codes
