"""One row an item."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, values_or_none
from coincide._columns.values import Values
from coincide._data.contents import Contents, Rated, contents_of
from coincide._data.scale import Level
from coincide._diagnostics.adjudication import read_rulings
from coincide._diagnostics.arguments import check_count, check_share
from coincide._diagnostics.levels import metric_of
from coincide._notes import Notes, note
from coincide._table import Table


class _LabelledItems(NamedTuple):
    ids: NDArray[Any]
    profiles: NDArray[Any]
    names: dict[str, Values]  # the columns that say which item a row is

    def column(self, by_profile: NDArray[Any]) -> NDArray[Any]:
        return np.ascontiguousarray(by_profile).take(self.profiles)


def _labelled_items(contents: Contents, purpose: str) -> _LabelledItems:
    names = contents.items_for(purpose)
    profiles = _core.diagnostics.profile_of_item(contents.data)
    ids = np.flatnonzero(profiles != MISSING)
    columns = {"item": names.select(ids)}
    if (groups := contents.per_item.get("by")) is not None:
        columns = {"group": groups.dictionary.select(groups.codes[ids]), **columns}
    return _LabelledItems(ids, profiles[ids].astype(np.intp), columns)


def item_stats(ratings: Rated, level: Level = None, *, period: float | None = None) -> Table:
    """How far the labels of each item agree.

    Parameters
    ----------
    ratings : Ratings
    level, period
        How labels are compared for ``agreement``, as in `krippendorff_alpha`.

    Returns
    -------
    Table
        ``group`` if the ratings have groups, ``item``, ``n_labels``; ``agreement``, over the pairs
        of its labels (NaN with one label); ``entropy`` of the labels in bits; ``all_disagree``,
        true for three or more labels of which no two are alike.

    Examples
    --------
    >>> import coincide as co
    >>> co.item_stats(co.Ratings.from_wide([[1, 1, 1], [1, 2, 3]], rows="items"), "nominal")
    item  n_labels  agreement  entropy  all_disagree
       0         3      1.000    0.000  False
       1         3      0.000    1.585  True
    """
    contents = contents_of(ratings)
    items, metric = _labelled_items(contents, "item_stats"), metric_of(contents, level, period)
    votes = _core.diagnostics.count_votes(contents.data)
    columns = {
        "n_labels": votes["n_labels"],
        "agreement": _core.diagnostics.agreement_within(contents.data, metric.distance()),
        "entropy": votes["entropy"],
        "all_disagree": (votes["n_labels"] >= 3) & (votes["n_distinct"] == votes["n_labels"]),
    }
    notes = metric.notes
    if metric.level != "nominal":
        notes += (note("exact_entropy"),)
    return Table({**items.names, **{name: items.column(c) for name, c in columns.items()}}, notes)


def consensus(
    ratings: Rated,
    *,
    min_votes: int = 1,
    min_share: float = 0.0,
    adjudicated: Mapping[Any, Any] | None = None,
) -> Table:
    """Each item's most frequent label. A tie is unresolved.

    Parameters
    ----------
    ratings : Ratings
    min_votes, min_share
        What the label must reach, such as ``min_votes=3, min_share=0.6`` for three of five.
    adjudicated : mapping or pandas Series, optional
        Item -> the label that an expert settled on, which wins over any vote. With groups, the
        keys are ``(group, item)``.

    Returns
    -------
    Table
        ``group`` if the ratings have groups, ``item``; ``label``, None if unresolved; ``votes`` for
        that label, or for the leading ones if unresolved; ``n_labels``, ``resolved`` and
        ``adjudicated``.

    Examples
    --------
    >>> import coincide as co
    >>> ratings = co.Ratings.from_wide([["a", "a", "b"], ["a", "b", "c"]], rows="items")
    >>> co.consensus(ratings)["label"].tolist()
    ['a', None]
    >>> co.consensus(ratings, adjudicated={1: "c"})["label"].tolist()
    ['a', 'c']
    """
    contents = contents_of(ratings)
    check_count("min_votes", min_votes)
    check_share("min_share", min_share)
    items = _labelled_items(contents, "consensus")
    votes = _core.diagnostics.count_votes(contents.data)
    resolved = (votes["winner"] != MISSING) & (votes["votes"] >= min_votes)
    resolved &= votes["votes"] / votes["n_labels"] >= min_share - 1e-12
    winners = np.where(resolved, votes["winner"], MISSING)
    columns = {
        "label": items.column(values_or_none(contents.scale.values, winners)),
        "votes": items.column(votes["votes"]),
        "n_labels": items.column(votes["n_labels"]),
        "resolved": items.column(resolved),
        "adjudicated": np.zeros(len(items.ids), bool),
    }
    notes: Notes = ()
    if adjudicated is not None:
        rows, labels, codes, notes = read_rulings(adjudicated, items.names, contents.scale)
        columns["label"][rows] = labels
        columns["votes"][rows] = _core.diagnostics.votes_for(contents.data, items.ids[rows], codes)
        columns["resolved"][rows] = columns["adjudicated"][rows] = True
    if contents.scale.fractional:
        notes += (note("exact_votes"),)
    return Table({**items.names, **columns}, notes)
