"""Krippendorff's alpha."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from coincide import _core
from coincide._coefficients.distances import Level, checked_level, from_level
from coincide._core.distances import Distance
from coincide._data.contents import Rated, contents_of, is_condensed
from coincide._estimate import Estimate, estimate
from coincide._inference.coefficient import Coefficient


def krippendorff_alpha(
    ratings: Rated,
    level: Level = None,
    *,
    endpoints: Sequence[float] | None = None,
    period: float | None = None,
) -> Estimate:
    """Krippendorff's alpha, for any number of raters and any gaps.

    Parameters
    ----------
    ratings : Ratings or Tally
    level : str or function, optional
        "nominal", "ordinal", "interval", "ratio", "polar", "circular", "masi", "jaccard", or a
        symmetric distance between two labels, which is called once for each pair of different
        ones. The default is nominal, but fractional scores and ordered categoricals need a level.
    endpoints : (float, float), optional
        The poles of the polar level; by default the lowest and highest category.
    period : float, optional
        The cycle of the circular level; by default max - min + 1 of declared categories.

    Returns
    -------
    Estimate
        Its ``observed`` and ``expected`` are Krippendorff's disagreements Do and De.

    Examples
    --------
    >>> import coincide as co
    >>> ratings = co.Ratings.from_wide([[1, 1], [2, 2], [1, 2], [2, 2]], rows="items")
    >>> round(co.krippendorff_alpha(ratings, "nominal").value, 4)
    0.5333
    """
    if is_condensed(ratings) and level == "interval" and endpoints is None and period is None:
        from coincide._summaries.estimates import interval_alpha

        return interval_alpha(ratings)
    contents = contents_of(ratings)
    categories = contents.categories
    options = {"level": level, "endpoints": copy(endpoints), "period": period}
    notes: tuple[str, ...] = ()
    if level is None:
        notes = ("No level was given, so the labels are treated as nominal.",)
    level = checked_level(level, categories, endpoints, period)

    if level == "ordinal":
        categories.require_order("level='ordinal'")
        distance, definition = None, _core.coefficients.ordinal_alpha(categories.size)
    else:
        distance = from_level(level, categories, endpoints, period)
        definition = _core.coefficients.krippendorff_alpha(distance)
    if level in ("interval", "ratio", "polar", "circular") and not categories.numeric:
        notes += ("The ordered labels are scored 1, 2, 3 and so on.",)
    variant = level if isinstance(level, str) else "custom distance"
    return estimate(alpha_coefficient(variant, options, distance), definition, contents, notes)


def alpha_coefficient(
    variant: str, options: Mapping[str, Any], distance: Distance | None
) -> Coefficient:
    return Coefficient("krippendorff_alpha", "Krippendorff's alpha", variant, options, distance)
