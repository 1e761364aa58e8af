"""The contents of a tally: merged profiles or, for continuous scores, their moments."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    if len({part.within_groups for part in parts}) > 1:
        raise InputError(
            "only some of the tallies have groups; pass by= for every shard, or leave them out "
            "with ratings.tally(pool=True)"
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
    notes = add_notes(each for part in parts for each in part.notes)
    return total._replace(notes=notes, within_groups=parts[0].within_groups)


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
    return holding_moments(data)._replace(
        notes=contents.notes, within_groups=contents.within_groups
    )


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
        and not contents.within_groups  # moments cannot keep groups apart
        and _core.summaries.n_entries(contents.data) > _MOST_ENTRIES
    )


def _add_profiles(parts: Sequence[Contents]) -> Contents:
    scale, new_codes = _joint_scale([part.scale for part in parts])
    levels = {part.scale.level for part in parts} - {None}
    if len(levels) > 1:
        raise InputError(f"the tallies have different levels ({listing(levels)}); give all one")
    scale = scale._replace(level=next(iter(levels), None))
    groups = None
    new_groups: list[NDArray[np.uint32]] = []
    if parts[0].within_groups:
        joint, new_groups = merge_dictionaries([part.per_item["by"] for part in parts])
        ranked = Column(np.arange(joint.n_values, dtype=np.uint32), joint.dictionary).sorted()
        groups, new_groups = ranked.values, [ranked.codes[codes] for codes in new_groups]
    datasets, n_groups = [part.data for part in parts], 0 if groups is None else len(groups)
    data = _core.summaries.add(datasets, new_codes, scale.size, new_groups, n_groups)
    return holding_profiles(data, scale, groups, all(part.tabulated for part in parts))


def holding_profiles(
    data: Dataset, scale: LabelScale, groups: NDArray[Any] | None, tabulated: bool
) -> Contents:
    contents = Contents(
        data.mirrored() if scale.mirrored else data, scale, None, None, tabulated=tabulated
    )
    if groups is None:
        return contents
    return contents._replace(
        per_item={"by": Column(data.group_of_item(), groups)}, within_groups=True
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
