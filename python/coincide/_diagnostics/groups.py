"""One row a group."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import coincide._coefficients  # noqa: F401 (enters the coefficients by name)
from coincide import _core
from coincide._data.contents import Rated, contents_of
from coincide._diagnostics.shared_scale import check_shared_scale
from coincide._errors import InputError, check_choice
from coincide._estimate import Estimate, estimate, measurement_of
from coincide._inference.coefficient import COEFFICIENTS
from coincide._inference.intervals import check_confidence_level
from coincide._notes import counted
from coincide._ratings import Ratings
from coincide._table import Table

_COLUMNS = ("n_items", "n_labels", "value", "low", "high")


def by_group(
    ratings: Rated,
    coefficient: str | Callable[..., Estimate],
    *,
    confidence_level: float = 0.95,
    **options: Any,
) -> Table:
    """A coefficient and its default interval for each batch, language or question.

    Every group keeps the categories of the whole, and may have raters of its own. A coefficient
    that depends on the whole scale is refused if the groups seem to be on different ones.

    Parameters
    ----------
    ratings : Ratings
        Built with ``by=``.
    coefficient : function or its name
        Such as ``co.krippendorff_alpha`` or ``"gwet_ac"``.
    confidence_level : float
    **options
        For the coefficient, such as ``level=``, ``weights=`` or ``form=``.

    Returns
    -------
    Table
        ``group``; ``n_items`` and ``n_labels`` that went into the ``value``; ``low`` and ``high``.

    Examples
    --------
    >>> import coincide as co
    >>> rows = {
    ...     "batch": ["x"] * 4 + ["y"] * 4,
    ...     "item": [1, 1, 2, 2] * 2,
    ...     "rater": list("ababcdcd"),
    ...     "label": [0, 0, 1, 1, 0, 1, 1, 1],
    ... }
    >>> table = co.by_group(co.Ratings.from_long(rows, by="batch"), co.cohen_kappa)
    >>> table["group"].tolist(), table["value"].tolist()
    (['x', 'y'], [1.0, 0.0])
    """
    contents = contents_of(ratings)
    check_confidence_level(confidence_level)
    if "by" not in contents.per_item:
        raise InputError("these ratings have no groups; build them with from_long(by=...)")
    # The call on all the items checks the options, and yields the definition for every group.
    ratings = Ratings(contents._replace(for_each_group=True))
    whole = measurement_of(call(coefficient, ratings, options))
    groups = whole.contents.per_item["by"]
    notes = whole.assumptions + check_shared_scale(whole)
    rows = _core.diagnostics.estimate_groups(
        whole.fit, whole.traits, groups.codes, groups.n_values, confidence_level
    )
    used = np.flatnonzero(rows["has_labels"])
    notes += counted(undefined_groups=int(np.count_nonzero(np.isnan(rows["value"][used]))))
    return Table(
        {"group": groups.dictionary.select(used), **{c: rows[c][used] for c in _COLUMNS}}, notes
    )


def call(
    coefficient: str | Callable[..., Estimate], ratings: Ratings, options: dict[str, Any]
) -> Estimate:
    """A coefficient, given as a function or by its name."""
    if not callable(coefficient):
        check_choice("coefficient", coefficient, COEFFICIENTS)
        coefficient = partial(estimate, COEFFICIENTS[coefficient])
    if not isinstance(result := coefficient(ratings, **options), Estimate):
        raise TypeError(
            f"coefficient must return an Estimate, as krippendorff_alpha does, not a "
            f"{type(result).__name__}"
        )
    return result
