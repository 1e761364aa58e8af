"""The difference between two estimates."""

import numpy as np

from coincide._errors import InputError
from coincide._estimate import Estimate, measurement_of
from coincide._inference.comparison import Comparison, difference
from coincide._inference.intervals import check_confidence_level


def compare(
    a: Estimate, b: Estimate, *, paired: bool, confidence_level: float = 0.95
) -> Comparison:
    """The difference ``a - b`` between two guidelines, rounds or groups of raters.

    Parameters
    ----------
    a, b : Estimate
    paired : bool
        True if they share items, which are matched by id (for arrays, by position); items that
        only one of them has count too. False if they come from separate samples of items.
        Clusters are honoured either way.
    confidence_level : float

    Returns
    -------
    Comparison
        ``pvalue`` is below ``1 - confidence_level`` just when the interval leaves out 0. Both
        are about new items for the same raters.

    Examples
    --------
    >>> import coincide as co
    >>> before = co.cohen_kappa(co.Ratings.from_table([[35, 15], [15, 35]]))
    >>> after = co.cohen_kappa(co.Ratings.from_table([[45, 5], [5, 45]]))
    >>> change = co.compare(after, before, paired=False)
    >>> round(change.value, 2), change.low > 0, change.pvalue < 0.01
    (0.4, True, True)
    """
    for given in (a, b):
        if not isinstance(given, Estimate):
            raise TypeError(
                f"compare takes two estimates, such as krippendorff_alpha(ratings), not "
                f"{type(given).__name__}"
            )
    if not isinstance(paired, bool | np.bool_):
        raise InputError(f"paired must be True (shared items) or False, not {paired!r}")
    check_confidence_level(confidence_level)
    return difference(measurement_of(a), measurement_of(b), bool(paired), confidence_level)
