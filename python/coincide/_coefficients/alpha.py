"""Krippendorff's alpha."""

from collections.abc import Sequence
from copy import copy

from coincide import _core
from coincide._coefficients.skew import skew_notes
from coincide._data.contents import Contents, Rated
from coincide._data.scale import SCORE_LEVELS, Level
from coincide._estimate import Estimate, estimate
from coincide._inference.coefficient import Coefficient, Measurement, Variance
from coincide._notes import Notes, note


def _measure(
    record: Coefficient,
    contents: Contents,
    level: Level = None,
    endpoints: Sequence[float] | None = None,
    period: float | None = None,
) -> Measurement:
    if contents.item_ids is None and (level != "interval" or period or endpoints is not None):
        contents.data.require_items()
    scale = contents.scale
    options = {"level": level, "endpoints": copy(endpoints), "period": period}
    notes: Notes = (_NOMINAL_ASSUMED,) if level is None and scale.level is None else ()
    level = scale.checked_level(level, endpoints, period)
    if level == "ordinal":
        distance, definition = None, _core.coefficients.ordinal_alpha(scale.size)
    else:
        distance = scale.distance(level, endpoints, period)
        definition = _core.coefficients.krippendorff_alpha(distance)
        notes += (note("scored_in_order"),) if level in SCORE_LEVELS and not scale.numeric else ()
    variant = level if isinstance(level, str) else "custom distance"
    by_its_ends = level == "polar" and endpoints is None
    return Measurement(
        record, contents, contents.fit(definition), options, variant, distance, notes, by_its_ends
    )


_NOMINAL_ASSUMED = note("nominal_assumed")
ALPHA = Coefficient(
    name="krippendorff_alpha",
    title="Krippendorff's alpha",
    measure=_measure,
    option="level",
    range=(-1, 1),
    open_below=-1,
    scale="krippendorff",
    variance=Variance.ALL_ITEMS,
    is_ratio_of_squares=True,
    remarks=skew_notes,
)


def krippendorff_alpha(
    ratings: Rated,
    level: Level = None,
    *,
    endpoints: Sequence[float] | None = None,
    period: float | None = None,
    pool: bool = False,
) -> Estimate:
    """Krippendorff's alpha, for any number of raters and any gaps.

    Parameters
    ----------
    ratings : Ratings or Tally
    level : str or function, optional
        "nominal", "ordinal", "interval", "ratio", "polar", "circular", "masi", "jaccard", or a
        symmetric distance between two labels, which is called once for each pair of different
        ones. The default is a question's own level, or else nominal; but fractional scores and
        ordered categoricals need a level.
    endpoints : (float, float), optional
        The poles of the polar level; by default the lowest and highest category.
    period : float, optional
        The cycle of the circular level; by default max - min + 1 of declared categories.
    pool : bool, default False
        With ``by=``, take chance over all the groups and not within each.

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
    return estimate(ALPHA, ratings, level=level, endpoints=endpoints, period=period, pool=pool)
