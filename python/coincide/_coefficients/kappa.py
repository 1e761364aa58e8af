"""Percent agreement and the kappa family.

Each takes ``weights``: None for exact matches; "linear", "quadratic", "ordinal", "radical",
"ratio", "circular" or "bipolar", from the labels' values; or a matrix in the order of the
categories, of agreement (ones on the diagonal) or disagreement (zeros on it). With ``by=``, chance
is taken within the groups unless ``pool=True``.
"""

from collections.abc import Iterable
from typing import Any

from coincide._coefficients import kappa_records as records
from coincide._coefficients.two_raters import pair_and_weights
from coincide._data.contents import Rated
from coincide._data.scale import Weights
from coincide._estimate import Estimate, estimate


def percent_agreement(ratings: Rated, weights: Weights = None, *, pool: bool = False) -> Estimate:
    """The chance that two labels of a random item agree, as a share from 0 to 1.

    Examples
    --------
    >>> import coincide as co
    >>> co.percent_agreement(co.Ratings.from_table([[45, 5], [10, 40]])).value
    0.85
    """
    return estimate(records.PERCENT, ratings, weights=weights, pool=pool)


def cohen_kappa(
    ratings: Any,
    b: Any = None,
    weights: Weights = None,
    *,
    categories: Iterable[Any] | None = None,
    missing: Any = None,
    pool: bool = False,
) -> Estimate:
    """Cohen's kappa for two raters, on the items that both labelled.

    Parameters
    ----------
    ratings, b : Ratings alone, or two sequences of labels
    weights : str or matrix, optional
        "linear", "quadratic", "ordinal", "radical", "ratio", "circular" or "bipolar", from the
        labels' values; or a matrix in the order of the categories, of agreement (ones on the
        diagonal) or disagreement (zeros on it).
    categories, missing
        For two sequences; as in `Ratings.from_long`.
    pool : bool, default False
        With ``by=``, take chance over all the groups and not within each.

    Examples
    --------
    >>> import coincide as co
    >>> co.cohen_kappa([1, 2, 1, 2], [1, 2, 2, 2]).value
    0.5
    """
    contents, weights = pair_and_weights(ratings, b, weights, categories, missing)
    return estimate(records.COHEN, contents, weights=weights, pool=pool)


def scott_pi(
    ratings: Any,
    b: Any = None,
    weights: Weights = None,
    *,
    categories: Iterable[Any] | None = None,
    missing: Any = None,
    pool: bool = False,
) -> Estimate:
    """Scott's pi, on the items that have two labels. The arguments are `cohen_kappa`'s.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.scott_pi([1, 2, 1, 2], [1, 2, 2, 2]).value, 4)
    0.4667
    """
    contents, weights = pair_and_weights(ratings, b, weights, categories, missing)
    return estimate(records.SCOTT, contents, weights=weights, pool=pool)


def fleiss_kappa(ratings: Rated, weights: Weights = None, *, pool: bool = False) -> Estimate:
    """Fleiss' kappa, for any number of labels an item. `weights` as in `cohen_kappa`.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.fleiss_kappa(co.Ratings.from_counts([[3, 0], [0, 3], [2, 1]])).value, 2)
    0.55
    """
    return estimate(records.FLEISS, ratings, weights=weights, pool=pool)


def conger_kappa(ratings: Rated, weights: Weights = None, *, pool: bool = False) -> Estimate:
    """Conger's kappa: Cohen's for more raters, each with their own shares of the categories.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.conger_kappa(co.Ratings.from_table([[45, 5], [10, 40]])).value, 2)
    0.7
    """
    return estimate(records.CONGER, ratings, weights=weights, pool=pool)


def light_kappa(ratings: Rated, weights: Weights = None, *, pool: bool = False) -> Estimate:
    """Light's kappa: the mean of Cohen's over the pairs of raters. `weights` as in `cohen_kappa`.

    With gaps, each pair is compared on the items they share. Pairs that share none, or whose kappa
    is undefined, are left out and counted in the notes. At most 500,000 pairs may share items, and
    fewer if there are more than 8 categories.

    Examples
    --------
    >>> import coincide as co
    >>> raters = [[1, 2, 1, 2], [1, 2, 2, 2], [1, 2, 1, 2]]
    >>> round(co.light_kappa(co.Ratings.from_wide(raters, rows="raters")).value, 3)
    0.667
    """
    return estimate(records.LIGHT, ratings, weights=weights, pool=pool)


def brennan_prediger(ratings: Rated, weights: Weights = None, *, pool: bool = False) -> Estimate:
    """Brennan and Prediger's coefficient, for which chance is a uniform guess among the categories.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.brennan_prediger(co.Ratings.from_table([[1, 4], [4, 91]])).value, 2)
    0.84
    """
    return estimate(records.BRENNAN_PREDIGER, ratings, weights=weights, pool=pool)


def gwet_ac(ratings: Rated, weights: Weights = None, *, pool: bool = False) -> Estimate:
    """Gwet's AC1, or with `weights` AC2. It depends on the number of categories, used or not.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.gwet_ac(co.Ratings.from_table([[1, 4], [4, 91]])).value, 3)
    0.912
    """
    return estimate(records.GWET, ratings, weights=weights, pool=pool)
