"""The arguments of what compares exactly two raters."""

from typing import Any

import numpy as np

from coincide._data.contents import Contents, contents_of
from coincide._data.wide import read_pair
from coincide._errors import InputError
from coincide._ratings import Ratings
from coincide._summaries.tally import Tally


def pair_contents(a: Any, b: Any, categories: Any, missing: Any) -> Contents:
    """From ratings alone, or from two sequences of labels."""
    if b is not None:
        if isinstance(a, Ratings | Tally):
            raise TypeError("pass Ratings alone, with options by keyword, such as weights=")
        return read_pair(a, b, categories, missing)
    if categories is not None or missing is not None:
        raise InputError("with Ratings, give categories= and missing= where they are built")
    return contents_of(a)


def pair_and_weights(
    ratings: Any, b: Any, weights: Any, categories: Any, missing: Any
) -> tuple[Contents, Any]:
    """After ratings, the second argument is the weights, as it is for the other kappas."""
    if weights is None and isinstance(ratings, Ratings | Tally):
        b, weights = None, b
    return pair_contents(ratings, b, categories, missing), weights


def first_of_two(contents: Contents, title: str) -> int:
    """The first rater's id, once it is certain that there are no more than two."""
    if contents.data.n_rater_ids <= 2:
        return 0
    active = np.flatnonzero(contents.data.labels_per_rater())
    if len(active) > 2:
        raise InputError(
            f"{title} is for two raters, but there are {len(active):,}; pick two with "
            "ratings.select(raters=[...]), or use conger_kappa, fleiss_kappa or krippendorff_alpha"
        )
    return int(active[0]) if len(active) else 0
