"""Whether the groups are on one scale, for the coefficients that depend on the whole of it."""

import numpy as np

from coincide import _core
from coincide._errors import InputError, listing
from coincide._estimate import Estimate
from coincide._inputs.columns import Column
from coincide._inputs.values import to_list


def check_shared_scale(whole: Estimate, groups: Column) -> tuple[str, ...]:
    """Refuse groups whose labels plainly belong to different scales; give notes on the rest."""
    coefficient, contents = whole._coefficient, whole._contents
    weighted_percent = coefficient.name == "percent_agreement" and coefficient.variant
    if not (coefficient.name in ("gwet_ac", "brennan_prediger") or weighted_percent):
        return ()
    categories = contents.categories
    if categories.declared or contents.data.mirror:
        return ()
    offsets, codes = _core.diagnostics.codes_by_group(contents.data, groups.codes, groups.n_values)
    sizes = (offsets[1:] - offsets[:-1]).astype(np.intp)
    partial = np.flatnonzero((sizes > 0) & (sizes < categories.size))
    if len(partial) == 0:
        return ()

    if not categories.fractional:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        # Each label is linked to the first of its group, so a component is a scale.
        firsts = codes[np.repeat(offsets[:-1], sizes)]
        links = coo_array((np.ones(len(codes)), (codes, firsts)), shape=(categories.size,) * 2)
        scale_of = connected_components(links, directed=False)[1]
        if len(scales := np.flatnonzero(np.bincount(scale_of) > 1)) > 1:
            one, other = (listing(to_list(categories.values[scale_of == s])) for s in scales[:2])
            raise InputError(
                f"{coefficient.title} depends on the whole scale, but some groups use the labels "
                f"{one} and others {other}; build one Ratings for each scale, or pass categories= "
                "if they are one scale"
            )
    return (
        f"Every group is scored on all {categories.size:,} categories, though "
        f"{listing(to_list(groups.dictionary.take(partial[:9])))} used fewer. A group with a "
        "shorter scale of its own needs its own Ratings, or its value is too high.",
    )
