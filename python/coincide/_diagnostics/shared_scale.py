"""Whether the groups are on one scale, for the coefficients that depend on the whole of it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import encode
from coincide._columns.values import to_list
from coincide._data.contents import Contents
from coincide._errors import InputError, listing
from coincide._inference.coefficient import Measurement
from coincide._notes import Note, Notes

_BY_CHANCE = 0.01  # that any group seems to avoid any label, if all are alike


class _Usage(NamedTuple):
    """The codes that each group uses, end to end, and on how many of its items."""

    sizes: NDArray[Any]
    codes: NDArray[Any]
    n_items: NDArray[Any]

    @property
    def groups(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def of(self, group: int) -> NDArray[Any]:
        return np.compress(self.groups == group, self.codes)


def check_shared_scale(measured: Measurement) -> Notes:
    """Refuse groups whose labels point to different scales; give a note on the rest."""
    contents = measured.contents
    if not measured.depends_on_scale or (usage := _partial_usage(contents)) is None:
        return ()
    groups, labels = contents.per_item["by"].dictionary, contents.scale.values
    if pair := _unlike_groups(contents, usage):
        one, other = (f"{groups[g]!r} uses {listing(to_list(labels[usage.of(g)]))}" for g in pair)
        raise InputError(
            f"{measured.title} depends on the whole scale, but group {one} and group {other}; "
            "take each scale's groups apart, or pass categories= (--categories) if they are one "
            "scale"
        )
    partial = np.flatnonzero((usage.sizes > 0) & (usage.sizes < len(labels)))
    text = (
        f"Every group is scored on all {len(labels):,} categories, though "
        f"{listing(to_list(groups.take(partial[:9])))} used fewer. A group with a "
        "shorter scale of its own needs its own Ratings, or its value is too high."
    )
    return (Note(text, "partial_scale"),)


def on_different_scales(contents: Contents) -> bool:
    usage = _partial_usage(contents)
    return usage is not None and _unlike_groups(contents, usage) is not None


def _partial_usage(contents: Contents) -> _Usage | None:
    """None if the scale is known, or every group uses all of it."""
    groups, scale = contents.per_item.get("by"), contents.scale
    if groups is None or scale.declared or contents.scale.mirrored:
        return None
    usage = _Usage(*_core.diagnostics.codes_by_group(contents.data, groups.codes, groups.n_values))
    return usage if ((usage.sizes > 0) & (usage.sizes < scale.size)).any() else None


def _unlike_groups(contents: Contents, usage: _Usage) -> tuple[int, int] | None:
    """Two groups that seem to be on different scales. Fractional scores rarely repeat anyway."""
    if contents.scale.fractional:
        return None
    return _unconnected(usage, contents.scale.size) or _avoiding(contents, usage)


def _unconnected(usage: _Usage, n_categories: int) -> tuple[int, int] | None:
    """Groups of two sets that share no label, however few their items."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Each label is linked to the first of its group, so a component is a scale.
    codes, groups = usage.codes, usage.groups
    firsts = codes[(np.cumsum(usage.sizes) - usage.sizes)[groups]]
    links = coo_array((np.ones(len(codes)), (codes, firsts)), shape=(n_categories,) * 2)
    scale_of = connected_components(links, directed=False)[1]
    if len(scales := np.flatnonzero(np.bincount(scale_of) > 1)) < 2:
        return None
    one, other = (int(groups[np.argmax(scale_of[codes] == scale)]) for scale in scales[:2])
    return one, other


def _avoiding(contents: Contents, usage: _Usage) -> tuple[int, int] | None:
    """A group that lacks labels too common for chance to explain it, and a group that has one.

    That alone may be a batch with no bad answer in it. So there must also be no group that shows
    the whole scale, or else several labels avoided by one of several questions on the same items.
    """
    by, groups = contents.per_item["by"], usage.groups
    labelled = _core.summaries.labelled_items(contents.data).view(bool)
    shares = _core.encode.count_codes(by.codes[labelled], by.n_values) / np.count_nonzero(labelled)
    n_items = np.bincount(usage.codes, usage.n_items, contents.scale.size)
    # The m items with a label all miss a group with a chance of at most (1 - its share)^m.
    with np.errstate(divide="ignore"):
        common = np.log(_BY_CHANCE / len(shares) / len(n_items)) / np.log1p(-shares)
    common = np.where(shares > 0, np.maximum(common, 1), np.inf)
    n_common = len(n_items) - np.searchsorted(np.sort(n_items), common)
    n_avoided = n_common - np.bincount(groups, n_items[usage.codes] >= common[groups], len(shares))
    n_avoided[usage.sizes < 2] = 0  # one label is no scale

    group = int(np.argmax(n_avoided))
    nested = usage.sizes.max() == np.count_nonzero(n_items)
    if n_avoided[group] < 1 + nested or (nested and not _share_items(contents)):
        return None
    n_items[usage.of(group)] = 0
    return group, int(groups[np.argmax(usage.codes == np.argmax(n_items))])


def _share_items(contents: Contents) -> bool:
    ids = contents.item_ids
    return ids is not None and encode(ids.array).n_values < ids.size
