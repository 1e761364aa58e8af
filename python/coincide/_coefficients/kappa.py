"""Percent agreement and the kappa family.

Each takes ``weights``: None for exact matches; "linear", "quadratic", "ordinal", "radical",
"ratio", "circular" or "bipolar", from the labels' values; or a matrix in the order of the
categories, of agreement (ones on the diagonal) or disagreement (zeros on it).
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

from coincide import _core
from coincide._coefficients.distances import Weights, from_weights
from coincide._coefficients.two_raters import first_of_two, pair_and_weights
from coincide._core.coefficients import Definition
from coincide._core.distances import Distance
from coincide._data.contents import Contents, Rated, contents_of
from coincide._errors import InputError
from coincide._estimate import Estimate, estimate
from coincide._inference.coefficient import Coefficient


def weighted(
    name: str,
    title: str,
    define: Callable[[Distance], Definition],
    contents: Contents,
    weights: Weights,
    kind: type[Estimate] = Estimate,
) -> Estimate:
    ordered_pairs = name in ("cohen_kappa", "light_kappa")
    distance = from_weights(weights, contents.categories, symmetric=not ordered_pairs)
    variant = (
        "" if weights is None else f"{weights if isinstance(weights, str) else 'custom'} weights"
    )
    notes: tuple[str, ...] = ()
    if weights is None and contents.categories.fractional:
        notes = ("Without weights, fractional scores agree only when they are exactly equal.",)
    elif isinstance(weights, str) and weights != "ordinal" and not contents.categories.numeric:
        notes = ("The ordered labels are scored 1, 2, 3 and so on.",)
    kept = weights if isinstance(weights, str | None) else deepcopy(weights)
    coefficient = Coefficient(name, title, variant, {"weights": kept}, distance)
    return estimate(coefficient, define(distance), contents, notes, kind)


def percent_agreement(ratings: Rated, weights: Weights = None) -> Estimate:
    """The chance that two labels of a random item agree, as a share from 0 to 1.

    Examples
    --------
    >>> import coincide as co
    >>> co.percent_agreement(co.Ratings.from_table([[45, 5], [10, 40]])).value
    0.85
    """
    name, title = "percent_agreement", "Percent agreement"
    return weighted(
        name, title, _core.coefficients.percent_agreement, contents_of(ratings), weights
    )


def cohen_kappa(
    ratings: Any,
    b: Any = None,
    weights: Weights = None,
    *,
    categories: Iterable[Any] | None = None,
    missing: Any = None,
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

    Examples
    --------
    >>> import coincide as co
    >>> co.cohen_kappa([1, 2, 1, 2], [1, 2, 2, 2]).value
    0.5
    """
    contents, weights = pair_and_weights(ratings, b, weights, categories, missing)
    title = "Cohen's kappa"
    first = first_of_two(contents, title)
    return weighted(
        "cohen_kappa", title, lambda d: _core.coefficients.cohen_kappa(d, first), contents, weights
    )


def scott_pi(
    ratings: Any,
    b: Any = None,
    weights: Weights = None,
    *,
    categories: Iterable[Any] | None = None,
    missing: Any = None,
) -> Estimate:
    """Scott's pi, on the items that have two labels. The arguments are `cohen_kappa`'s.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.scott_pi([1, 2, 1, 2], [1, 2, 2, 2]).value, 4)
    0.4667
    """
    contents, weights = pair_and_weights(ratings, b, weights, categories, missing)
    result = weighted("scott_pi", "Scott's pi", _core.coefficients.scott_pi, contents, weights)
    if result._fit.most_labels > 2:
        raise InputError(
            f"Scott's pi is for two raters, but an item has {result._fit.most_labels:,} labels; "
            "use fleiss_kappa, which extends it"
        )
    return result


def fleiss_kappa(ratings: Rated, weights: Weights = None) -> Estimate:
    """Fleiss' kappa, for any number of labels an item. `weights` as in `cohen_kappa`.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.fleiss_kappa(co.Ratings.from_counts([[3, 0], [0, 3], [2, 1]])).value, 2)
    0.55
    """
    return weighted(
        "fleiss_kappa",
        "Fleiss' kappa",
        _core.coefficients.fleiss_kappa,
        contents_of(ratings),
        weights,
    )


def conger_kappa(ratings: Rated, weights: Weights = None) -> Estimate:
    """Conger's kappa: Cohen's for more raters, each with their own shares of the categories.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.conger_kappa(co.Ratings.from_table([[45, 5], [10, 40]])).value, 2)
    0.7
    """
    contents = contents_of(ratings)
    n = contents.data.n_rater_ids
    return weighted(
        "conger_kappa",
        "Conger's kappa",
        lambda d: _core.coefficients.conger_kappa(d, n),
        contents,
        weights,
    )


def brennan_prediger(ratings: Rated, weights: Weights = None) -> Estimate:
    """Brennan and Prediger's coefficient, for which chance is a uniform guess among the categories.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.brennan_prediger(co.Ratings.from_table([[1, 4], [4, 91]])).value, 2)
    0.84
    """
    name, title = "brennan_prediger", "Brennan-Prediger"
    return weighted(name, title, _core.coefficients.brennan_prediger, contents_of(ratings), weights)


def gwet_ac(ratings: Rated, weights: Weights = None) -> Estimate:
    """Gwet's AC1, or with `weights` AC2. It depends on the number of categories, used or not.

    Examples
    --------
    >>> import coincide as co
    >>> round(co.gwet_ac(co.Ratings.from_table([[1, 4], [4, 91]])).value, 3)
    0.912
    """
    title = "Gwet's AC1" if weights is None else "Gwet's AC2"
    return weighted("gwet_ac", title, _core.coefficients.gwet_ac, contents_of(ratings), weights)
