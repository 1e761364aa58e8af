"""One row a label."""

import numpy as np

from coincide import _core
from coincide._columns.columns import values_or_none
from coincide._columns.values import object_array, sort_key, to_list
from coincide._data.contents import Rated, contents_of
from coincide._notes import note
from coincide._table import Table


def category_stats(ratings: Rated, *, pool: bool = False) -> Table:
    """How reliably each label is told from all the others, and what it is mistaken for.

    Set-valued labels give one row for each member, present against absent. With ``by=``, chance
    is taken within the groups unless `pool`.

    Returns
    -------
    Table
        ``label``, ``n_labels``, ``share``; ``specific_agreement``, the chance that another label
        of the same item is this one too; ``alpha`` and Fleiss' ``kappa`` of the label against the
        rest; ``confused_with``, the likeliest other label, and its chance ``confusion_share``.

    Examples
    --------
    >>> import coincide as co
    >>> grid = [["cat", "cat"], ["dog", "fox"], ["dog", "dog"], ["fox", "fox"]]
    >>> table = co.category_stats(co.Ratings.from_wide(grid, rows="items"))
    >>> table["specific_agreement"].round(2).tolist(), table["confused_with"].tolist()
    ([1.0, 0.67, 0.67], [None, 'fox', 'dog'])
    """
    contents = contents_of(ratings).pooled(pool)
    labels, notes = contents.scale.values, []
    if labels.dtype == object and any(isinstance(label, frozenset) for label in labels):
        sets = [s if isinstance(s, frozenset) else frozenset([s]) for s in to_list(labels)]
        labels = object_array(sorted(frozenset().union(*sets), key=sort_key))
        number = {member: i for i, member in enumerate(labels)}
        members = [[number[member] for member in s] for s in sets]
        rows = _core.diagnostics.member_agreement(contents.for_chance, members, len(labels))
        notes.append(note("members"))
    else:
        rows = _core.diagnostics.category_agreement(contents.for_chance)
    if contents.scale.fractional:
        notes.append(note("scores_as_labels"))
    if contents.scale.mirrored:
        notes.append(note("mirrored"))
    return Table(
        {
            "label": labels,
            "n_labels": rows["n_labels"].astype(
                np.float64 if contents.scale.mirrored else np.int64
            ),
            "share": rows["share"],
            "specific_agreement": rows["specific"],
            "alpha": rows["alpha"],
            "kappa": rows["kappa"],
            "confused_with": values_or_none(labels, rows["confused_with"]),
            "confusion_share": rows["confusion"],
        },
        tuple(notes),
    )
