"""Which labels the headline is about: those that people gave to ordinary items."""

from typing import Any, NamedTuple

import numpy as np

from coincide._columns.columns import MISSING
from coincide._data.contents import Contents
from coincide._data.subsets import Mask, labelled_items, masks_of, narrowed, subset
from coincide._errors import InputError, listed, option
from coincide._reporting.settings import Settings


class Parts(NamedTuple):
    everything: Contents
    people: Contents  # without the judges
    headline: Contents  # without the controls too
    controls: Mask | None  # by item id


def split(ratings: Contents, settings: Settings) -> Parts:
    ratings = ratings.pooled(settings.pool)
    people = without_judges(ratings, settings.judges)
    controls = None if settings.keep_controls else _controls(people)
    headline = people if controls is None else narrowed(subset(people, ~controls, None))
    return Parts(ratings, people, headline, controls)


def without_judges(ratings: Contents, judges: Any) -> Contents:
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
    # AC1 grows with the number of categories, so a judge's malformed answer must leave with it.
    return narrowed(subset(ratings, None, ~np.asarray(masks_of(ratings, None, judges)[1])))


def _controls(ratings: Contents) -> Mask | None:
    """The items with gold, if they are only some."""
    gold = ratings.per_item.get("gold")
    if gold is None:
        return None
    known, labelled = gold.codes != MISSING, labelled_items(ratings)
    return known if (known & labelled).any() and (~known & labelled).any() else None


def grouped(parts: Parts) -> Contents:
    """The headline's labels, and those of any group that has gold on all its items."""
    if parts.controls is None:
        return parts.headline
    groups = parts.people.per_item["by"].codes
    mixed = np.isin(groups, np.unique(groups[~parts.controls & labelled_items(parts.people)]))
    return narrowed(subset(parts.people, ~(parts.controls & mixed), None))
