"""Whether a rater favours the response shown first."""

import numpy as np

from coincide import _core
from coincide._data.contents import contents_of
from coincide._errors import InputError
from coincide._inference.intervals import check_confidence_level
from coincide._judging.measured import Measured
from coincide._notes import note
from coincide._ratings import Ratings
from coincide._table import Table


def position_bias(ratings: Ratings, *, confidence_level: float = 0.95) -> Table:
    """How often each rater chose the response shown first, and changed sides in a swap test.

    Parameters
    ----------
    ratings : Ratings
        From `Ratings.from_pairs`, with `first` and `second` in the order shown.
    confidence_level : float

    Returns
    -------
    Table
        One row a `rater`. `first_share`, with its interval `low` to `high`, is the share of
        `n_choices` (showings that were not ties) won by the first response: 0.5 without bias, if
        the order was random or both orders were shown. `n_swap_tests` counts the pairs judged in
        both orders, `n_flips` those whose verdict changed, and `flip_rate` is their ratio.

    Examples
    --------
    >>> import coincide as co
    >>> rows = {"item": [1, 1, 2, 2], "rater": ["llm"] * 4, "first": list("xyxy")}
    >>> rows |= {"second": list("yxyx"), "winner": list("xyxx")}
    >>> table = co.position_bias(co.Ratings.from_pairs(rows))
    >>> table["first_share"], table["flip_rate"]
    (array([0.75]), array([0.5]))
    """
    contents = contents_of(ratings)
    check_confidence_level(confidence_level)
    if "choices" not in contents.per_label or contents.rater_ids is None:
        raise InputError(
            "position bias needs the raters and the order shown, which rankings and data stored "
            "with the winner first (chosen/rejected) do not hold; use Ratings.from_pairs with "
            "first and second as they were shown"
        )
    figures, n_tests, n_flips = _core.judging.position_bias(
        contents.data, contents.per_label["choices"]
    )
    active = np.flatnonzero(contents.data.labels_per_rater())
    share = Measured(*figures[active].T)
    low, high = share.interval(confidence_level, 0.0, 1.0)
    n_tests, n_flips = n_tests[active], n_flips[active]
    columns = {
        "rater": contents.rater_ids.take(active),
        "n_choices": share.n_items.astype(np.int64),
        "first_share": share.value,
        "low": low,
        "high": high,
        "n_swap_tests": n_tests.astype(np.int64),
        "n_flips": n_flips.astype(np.int64),
        "flip_rate": n_flips / np.where(n_tests > 0, n_tests, np.nan),
    }
    return Table(columns, (note("unbiased_share"),))
