"""The contents of a tally: merged profiles or, for continuous scores, their moments."""

from collections.abc import Sequence

import numpy as np

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column, merge_dictionaries
from coincide._columns.values import to_list
from coincide._core.data import Dataset
from coincide._data.contents import Contents
from coincide._data.scale import LabelScale, resolve
from coincide._errors import InputError, listing
from coincide._notes import add_notes

_MOST_VALUES = 1000
_MOST_ENTRIES = 16_384


def add_contents(parts: Sequence[Contents]) -> Contents:
    """All the parts' items, matched by label value. The result refers to none of the parts."""
    if len({part.data.has_clusters for part in parts}) > 1:
        raise InputError("only some of the tallies have clusters; pass cluster= for every shard")
    if len({part.scale.mirrored and part.scale.size for part in parts}) > 1:
        raise InputError(
            "the tallies are not all of the same kind of pairwise preference; build every shard "
            "in the same way"
        )
    if any(part.data.is_condensed for part in parts):
        total = holding_moments(
            _core.summaries.add_moments([condensed(part).data for part in parts])
        )
    elif len(parts) == 1 and _is_continuous(parts[0]):
        total = condensed(parts[0])
    else:
        total = _add_profiles(parts)
        total = condensed(total) if _is_continuous(total) else total
    return total._replace(notes=add_notes(each for part in parts for each in part.notes))


def condensed(contents: Contents) -> Contents:
    """With a fixed number of moments in place of the profiles."""
    scale = contents.scale
    if contents.data.is_condensed:
        return contents
    if not scale.numeric:
        raise InputError(
            f"a condensed tally holds scores, and the labels {listing(scale.labels)} are not "
            "scores; convert them to numbers, or pass those that are not as missing="
        )
    data = _core.summaries.condense(contents.data, scale.scores("a condensed tally"))
    return holding_moments(data).with_notes(*contents.notes)


def holding_moments(data: Dataset) -> Contents:
    scale = LabelScale(np.unique(_core.summaries.store_moments(data)[2:]))
    scale.scores("a condensed tally")  # refuses too wide a span
    return Contents(data, scale, None, None)


def _is_continuous(contents: Contents) -> bool:
    """Whether profiles would grow with the items. Once true, it stays true as items are added."""
    scale = contents.scale
    return (
        scale.size > _MOST_VALUES
        and scale.fractional
        and not scale.declared
        and _core.summaries.n_entries(contents.data) > _MOST_ENTRIES
    )


def _add_profiles(parts: Sequence[Contents]) -> Contents:
    scale, new_codes = _joint_scale([part.scale for part in parts])
    data = _core.summaries.add([part.data for part in parts], new_codes, scale.size)
    tabulated = all(part.tabulated for part in parts)
    return Contents(
        data.mirrored() if scale.mirrored else data, scale, None, None, tabulated=tabulated
    )


def _joint_scale(scales: Sequence[LabelScale]) -> tuple[LabelScale, list[Codes]]:
    """The categories that the whole data would have, and each scale's codes among them."""
    if len(scales) == 1:
        return scales[0], [np.arange(scales[0].size, dtype=np.uint32)]
    if declared := [scale for scale in scales if scale.declared]:
        joint = declared[0]._replace(ordinal=any(scale.ordinal for scale in scales))
        return joint, [_codes_in_declared(scale, joint) for scale in scales]
    column, maps = merge_dictionaries([Column(np.empty(0, np.uint32), s.values) for s in scales])
    joint, order = resolve(column.values, False, None, None)
    return joint, maps if order is None else [order[codes] for codes in maps]


def _codes_in_declared(scale: LabelScale, declared: LabelScale) -> Codes:
    labels, expected = scale.labels, declared.labels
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
