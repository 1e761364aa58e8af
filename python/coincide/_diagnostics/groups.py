"""One row a group, or a question."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import coincide._coefficients  # noqa: F401 (enters the coefficients by name)
from coincide import _core
from coincide._columns.values import object_array, to_list
from coincide._data.contents import Contents, Rated, contents_of
from coincide._data.scale import scale_of
from coincide._errors import InputError, about, check_choice, listing
from coincide._estimate import Estimate, estimate, measurement_of, unwarned
from coincide._inference.coefficient import COEFFICIENTS, Measurement
from coincide._inference.intervals import check_confidence_level
from coincide._inference.shared_scale import scale_apart
from coincide._notes import Notes, counted, note
from coincide._ratings import Ratings
from coincide._study import Study
from coincide._table import Table

_COLUMNS = ("n_items", "n_labels", "value", "low", "high")


def by_group(
    ratings: Rated,
    coefficient: str | Callable[..., Estimate],
    *,
    confidence_level: float = 0.95,
    **options: Any,
) -> Table:
    """A coefficient and its default interval for each batch, language or other group.

    Each is what the group's items give alone, with raters of its own. The scale is that of the
    whole, unless the labels show that the groups are on different ones.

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
    contents.items_for("by_group")
    if "by" not in contents.per_item:
        raise InputError("these ratings have no groups; build them with from_long(by=...)")
    # The call on all the items checks the options, and yields the definition for every group.
    ratings = Ratings(contents.pooled()._replace(for_each_group=True))
    whole = measurement_of(_call(coefficient, ratings, options))
    groups = whole.contents.per_item["by"]
    rows = _core.diagnostics.estimate_groups(whole.fit, whole.traits, confidence_level)
    notes = whole.assumptions
    if whole.depends_on_scale and not whole.contents.scale.declared:
        notes += _settle_scales(whole, rows, confidence_level)
    used = np.flatnonzero(rows["has_labels"])
    notes += counted(undefined_groups=int(np.count_nonzero(np.isnan(rows["value"][used]))))
    return Table(
        {"group": groups.dictionary.select(used), **{c: rows[c][used] for c in _COLUMNS}}, notes
    )


def by_question(
    study: Study,
    coefficient: str | Callable[..., Estimate],
    *,
    confidence_level: float = 0.95,
    **options: Any,
) -> Table:
    """A coefficient and its default interval for each question, on its own scale.

    Parameters
    ----------
    study : Study
    coefficient : function or its name
        Such as ``co.krippendorff_alpha``, which takes each question at its own level.
    confidence_level : float
    **options
        For the coefficient, such as ``weights=`` or ``form=``.

    Returns
    -------
    Table
        ``question``, ``level``; ``n_items`` and ``n_labels`` that went into the ``value``; ``low``
        and ``high``.

    Examples
    --------
    >>> import coincide as co
    >>> rows = {"item": [1, 1, 2, 2], "rater": list("abab"), "spam": list("yynn")}
    >>> rows["stars"] = [1, 2, 5, 5]
    >>> study = co.Study.from_long(rows, labels=["spam", "stars"], levels={"stars": "interval"})
    >>> table = co.by_question(study, co.krippendorff_alpha)
    >>> table["level"].tolist(), table["value"].round(2).tolist()
    (['nominal', 'interval'], [1.0, 0.94])
    """
    if not isinstance(study, Study):
        raise TypeError(
            f"expected a Study, not {type(study).__name__}; build one with Study.from_long or "
            "read_study"
        )
    check_confidence_level(confidence_level)
    rows, levels, notes = [], [], []
    for question, ratings in study.items():
        with about(question):
            result = _call(coefficient, ratings, options)
        measured, level = measurement_of(result), ratings.level or "nominal"
        rows.append(_row(result, confidence_level))
        if measured.coefficient.option == "level":
            level = measured.variant
        elif not measured.variant and level != "nominal":
            notes.append(note("unweighted"))
        levels.append(level if isinstance(level, str) else "custom distance")
        for each in measured.notes:
            is_general = each.kind in ("nominal_assumed", "within_groups")
            notes.append(each if is_general else note("of_question", question=question, text=each))
    columns = dict(zip(_COLUMNS, map(np.array, zip(*rows, strict=True)), strict=True))
    names = {"question": object_array(study.questions), "level": object_array(levels)}
    return Table(names | columns, tuple(dict.fromkeys(notes)))


def _row(result: Estimate, confidence_level: float) -> tuple[float, ...]:
    return (
        result.n_items,
        result.n_labels,
        result.value,
        *result.confidence_interval(confidence_level)[:2],
    )


def _settle_scales(whole: Measurement, rows: NDArray[Any], confidence_level: float) -> Notes:
    """If the groups are on different scales, measure again those that lack some labels."""
    contents = whole.contents
    sizes = _core.diagnostics.codes_by_group(contents.data)[0]
    if not len(shorter := np.flatnonzero((sizes > 1) & (sizes < contents.scale.size))):
        return ()
    names = listing(to_list(contents.per_item["by"].dictionary.take(shorter[:9])))
    if not scale_apart(contents):
        return (note("one_scale", groups=names),)
    groups = _core.diagnostics.on_own_scales(contents.data)
    for group in shorter:
        data, codes = groups[group]
        own = Contents(data, scale_of(contents.scale.values[codes]), None, None)
        rows[group] = (
            *_row(unwarned(whole.coefficient, own, **whole.options), confidence_level),
            True,
        )
    return (note("own_scales", groups=names),)


def _call(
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
