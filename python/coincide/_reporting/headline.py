"""Which labels the headline is about: those that people gave to ordinary items."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING
from coincide._errors import InputError
from coincide._files.options import listed, option
from coincide._ratings import Ratings
from coincide._reporting.settings import Settings

Mask = NDArray[np.bool_]


class Parts(NamedTuple):
    everything: Ratings
    people: Ratings  # without the judges
    headline: Ratings  # without the controls too
    controls: Mask | None  # by item id


def split(ratings: Ratings, settings: Settings) -> Parts:
    people = without_judges(ratings, settings.judges)
    controls = None if settings.keep_controls else _controls(people)
    headline = people if controls is None else narrowed(people._subset(~controls, None))
    return Parts(ratings, people, headline, controls)


def without_judges(ratings: Ratings, judges: Any) -> Ratings:
    if not judges:
        return ratings
    raters = ratings.raters
    if not raters:
        raise InputError(f"{option('judges')} needs to know the raters; name {option('rater')}.")
    if unknown := [judge for judge in judges if judge not in raters]:
        raise InputError(
            f"{option('judges')}: no rater is called {listed(unknown)}. The raters are "
            f"{listed(raters, 20)}."
        )
    if set(judges) >= set(raters):
        raise InputError(f"{option('judges')} names every rater; leave the people out of it.")
    return narrowed(ratings.drop(raters=judges))


def narrowed(ratings: Ratings) -> Ratings:
    """Without the categories that have no label left, unless the user declared them.

    AC1 grows with the number of categories, so a judge's malformed answer would lift the people's.
    """
    contents = ratings._contents
    used = contents.data.labels_per_category() > 0
    if contents.categories.declared or contents.data.mirror or used.all() or not used.any():
        return ratings
    codes = np.maximum(np.cumsum(used) - 1, 0).astype(np.uint32)
    categories = contents.categories._replace(values=contents.categories.values[used])
    data = contents.data.recoded(codes, categories.size)
    return Ratings(contents._replace(data=data, categories=categories))


def _controls(ratings: Ratings) -> Mask | None:
    """The items with gold, if they are only some."""
    gold = ratings._contents.per_item.get("gold")
    if gold is None:
        return None
    known, labelled = gold.codes != MISSING, _labelled(ratings)
    return known if (known & labelled).any() and (~known & labelled).any() else None


def grouped(parts: Parts) -> Ratings:
    """The headline's labels, and those of any group that has gold on all its items."""
    if parts.controls is None:
        return parts.headline
    groups = parts.people._contents.per_item["by"].codes
    mixed = np.isin(groups, np.unique(groups[~parts.controls & _labelled(parts.people)]))
    return narrowed(parts.people._subset(~(parts.controls & mixed), None))


def _labelled(ratings: Ratings) -> Mask:
    return _core.summaries.labelled_items(ratings._contents.data).astype(bool)
