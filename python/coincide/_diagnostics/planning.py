"""How much overlap a study has, and how many items it needs."""

import math
import numbers
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coincide import _core
from coincide._data.contents import Rated, contents_of
from coincide._diagnostics.arguments import check_count
from coincide._diagnostics.columns import ratio
from coincide._errors import InputError
from coincide._estimate import Estimate
from coincide._inference.intervals import check_confidence_level
from coincide._table import Table

_MOST_CATEGORIES = 1_000


def overlap_stats(ratings: Rated) -> Table:
    """How many items have one label, two, and three or more.

    Returns
    -------
    Table
        ``labels_per_item`` ("1", "2" and "3+"), ``n_items`` and their ``share``.

    Examples
    --------
    >>> import coincide as co
    >>> co.overlap_stats(co.Ratings.from_counts([[1, 0], [1, 1], [2, 1], [0, 5]]))
    labels_per_item  n_items  share
    1                      1  0.250
    2                      1  0.250
    3+                     2  0.500
    """
    votes = _core.diagnostics.count_votes(contents_of(ratings).data)
    counts = np.bincount(np.minimum(votes["n_labels"], 3), votes["n_items"], 4)[1:]
    return Table(
        {
            "labels_per_item": np.array(["1", "2", "3+"], object),
            "n_items": counts.astype(np.int64),
            "share": ratio(counts, np.full(3, counts.sum())),
        }
    )


def items_needed(
    width: float,
    *,
    pilot: Estimate | None = None,
    agreement: float | None = None,
    labels_per_item: int | None = None,
    shares: int | ArrayLike | None = None,
    confidence_level: float = 0.95,
) -> int:
    """The number of items at which a confidence interval is expected to be `width` wide.

    Give either a `pilot`, or what you expect of nominal alpha or kappa. The second way assumes
    that items are equally hard.

    Parameters
    ----------
    width : float
        From one end of the interval to the other: 0.1 for a margin of 0.05 either way.
    pilot : Estimate, optional
        Any coefficient, measured on items like those to come and labelled in the same way.
    agreement : float
        The alpha or kappa that you expect; by default 0.7.
    labels_per_item : int
        By default 2.
    shares : int or sequence of float
        The number of equally common labels, or how common each is; by default 2.
    confidence_level : float

    Examples
    --------
    >>> items_needed(0.1, agreement=0.8)
    554
    >>> items_needed(0.1, agreement=0.8, shares=[0.9, 0.1])
    1603
    """
    check_confidence_level(confidence_level)
    if not (isinstance(width, numbers.Real) and 1e-6 <= width <= 2):
        raise InputError(f"width must be a number from 1e-6 to 2, such as 0.1, not {width!r}")
    if pilot is None:
        variance = _planned_variance(
            0.7 if agreement is None else agreement,
            2 if labels_per_item is None else labels_per_item,
            _as_shares(2 if shares is None else shares),
        )
    elif any(option is not None for option in (agreement, labels_per_item, shares)):
        raise InputError("pass either pilot=, or agreement=, labels_per_item= and shares=")
    else:
        variance = _pilot_variance(pilot)
    z = NormalDist().inv_cdf((1 + confidence_level) / 2)
    return max(2, math.ceil(variance * (2 * z / width) ** 2))


def _pilot_variance(pilot: Estimate) -> float:
    if not isinstance(pilot, Estimate):
        raise TypeError("pilot must be an Estimate, such as krippendorff_alpha(ratings)")
    if not pilot.standard_error > 1e-12:
        raise InputError(
            "the pilot's coefficient is undefined or does not vary between items, so it cannot "
            "predict a width; label more items, or pass agreement= instead"
        )
    return pilot.standard_error**2 * pilot.n_items


def _as_shares(shares: int | ArrayLike) -> NDArray[np.float64]:
    problem = InputError(
        f"shares must be a number of labels from 2 to {_MOST_CATEGORIES:,}, or that many positive "
        f"shares such as [0.9, 0.1]; got {shares!r:.80}"
    )
    try:
        equal = isinstance(shares, int | np.integer) and 0 < shares <= _MOST_CATEGORIES
        values = np.ones(shares) if equal else np.asarray(shares, np.float64)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise problem from None
    if values.ndim != 1 or not 2 <= len(values) <= _MOST_CATEGORIES:
        raise problem
    if not (np.isfinite(values) & (values > 0)).all():
        raise problem
    normalised: NDArray[np.float64] = values / values.sum()
    return normalised


def _planned_variance(kappa: float, m: int, shares: NDArray[np.float64]) -> float:
    """The variance of kappa times the number of items.

    A rater gives an item's true label with probability sqrt(kappa), and otherwise draws one from
    the shares. An item's influence is then the mean over its pairs of labels of
    h(a, b) = [a = b] - (1 - kappa) (share of a + share of b), divided by 1 - sum of shares^2.
    """
    if not (isinstance(kappa, numbers.Real) and 0 <= kappa < 1):
        raise InputError(f"agreement must be at least 0 and below 1, not {kappa!r}")
    check_count("labels_per_item", m)
    if m < 2:
        raise InputError("agreement needs labels_per_item of 2 or more")
    same = np.eye(len(shares))
    given = math.sqrt(kappa) * same + (1 - math.sqrt(kappa)) * shares  # true label x given label
    joint = given.T * shares @ given
    h = same - (1 - kappa) * np.add.outer(shares, shares)
    h -= (joint * h).sum()
    # The covariances of h on two pairs with two, one and no labels in common.
    with_one = given @ h
    two = (joint * h**2).sum()
    one = shares @ (given * with_one**2).sum(axis=1)
    none = shares @ (given * with_one).sum(axis=1) ** 2
    variance = (2 * two + 4 * (m - 2) * one + (m - 2) * (m - 3) * none) / (m * (m - 1))
    return float(variance / (1 - shares @ shares) ** 2)
