"""One row a group."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import coincide
from coincide import _core
from coincide._columns.columns import Column
from coincide._columns.values import Values
from coincide._core.coefficients import Fit
from coincide._data.contents import Contents, Rated, contents_of
from coincide._diagnostics.shared_scale import check_shared_scale
from coincide._errors import InputError, check_choice
from coincide._estimate import Estimate
from coincide._inference.intervals import check_confidence_level
from coincide._ratings import Ratings
from coincide._table import Table

_BY_RATER = ("cohen_kappa", "conger_kappa", "light_kappa", "icc")
_COEFFICIENTS = (
    "krippendorff_alpha",
    "percent_agreement",
    "scott_pi",
    "fleiss_kappa",
    "brennan_prediger",
    "gwet_ac",
    *_BY_RATER,
)
_COLUMNS = {"n_items": "i8", "n_labels": "i8", "value": "f8", "low": "f8", "high": "f8"}
_Rows = tuple[NDArray[Any], dict[str, NDArray[Any]]]  # the groups with labels, and their columns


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
    groups = _groups_of(contents)
    if not callable(coefficient):
        check_choice("coefficient", coefficient, _COEFFICIENTS)
    function = coefficient if callable(coefficient) else getattr(coincide, coefficient)
    if contents.rater_ids is not None and getattr(function, "__name__", None) in _BY_RATER:
        data = _core.diagnostics.with_raters_by_group(contents.data, groups.codes, groups.n_values)
        contents = contents._replace(data=data, rater_ids=Values.positions(data.n_rater_ids))

    # The call on all the items checks the options, and yields the definition for every group.
    whole = function(Ratings(contents), **options)
    if not isinstance(whole, Estimate):
        raise TypeError(
            f"coefficient must return an Estimate, as krippendorff_alpha does, not a "
            f"{type(whole).__name__}"
        )
    groups = _groups_of(whole._contents)
    notes = (*whole._given_notes, *check_shared_scale(whole._coefficient, whole._contents))
    has_own_interval = type(whole)._default_interval is not Estimate._default_interval
    used, columns = (_one_by_one if has_own_interval else _all_at_once)(
        whole, groups, confidence_level
    )
    if n_undefined := np.count_nonzero(np.isnan(columns["value"])):
        notes += (
            f"Groups without a value: {n_undefined:,}. Their labels do not vary, or too few of "
            "their items were rated twice.",
        )
    return Table({"group": groups.dictionary.select(used), **columns}, notes)


def _like(whole: Estimate, fit: Fit) -> Estimate:
    return type(whole)(whole._coefficient, fit, whole._contents, ())


def _all_at_once(whole: Estimate, groups: Column, confidence_level: float) -> _Rows:
    def range_at(value: float) -> tuple[float, float]:
        return whole._coefficient.range_at(value, whole._contents.data)

    # A coefficient's range depends on its value, which for a group is not that of the whole.
    usual = range_at(0.0)
    open_below = usual[0] if range_at(usual[0] - 1)[0] == -math.inf else -math.inf
    rows = _core.diagnostics.estimate_groups(
        whole._fit,
        groups.codes,
        groups.n_values,
        usual,
        open_below,
        whole._long_scale(),
        confidence_level,
    )
    used = np.flatnonzero(rows["has_labels"])
    return used, {name: rows[name][used] for name in _COLUMNS}


def _one_by_one(whole: Estimate, groups: Column, confidence_level: float) -> _Rows:
    """The core still fits every group in one pass, but an ICC finishes its interval in Python."""
    fits = _core.diagnostics.fit_groups(whole._fit, groups.codes, groups.n_values)
    estimates = (_like(whole, fit) for fit in fits if fit is not None)
    rows = np.array(
        [
            (e.n_items, e.n_labels, e.value, *e.confidence_interval(confidence_level)[:2])
            for e in estimates
        ],
        list(_COLUMNS.items()),
    )
    used = np.flatnonzero([fit is not None for fit in fits])
    return used, {name: rows[name] for name in _COLUMNS}


def _groups_of(contents: Contents) -> Column:
    if "by" not in contents.per_item:
        raise InputError("these ratings have no groups; build them with from_long(by=...)")
    return contents.per_item["by"]
