"""Krippendorff's alpha without each rater in turn."""

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._diagnostics.levels import Metric
from coincide._errors import InputError

_MOST_STEPS = 2e9  # some seconds
_SHORT_ORDINAL_SCALE = 16  # on a longer one, alpha ranks every profile anew


def alpha_without(metric: Metric) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    """By rater id; NaN with a note where it would hold up all the other columns."""
    data = metric.contents.data
    unknown = np.full(data.n_rater_ids, np.nan)
    if data.n_rater_ids * _steps_per_rater(metric) > _MOST_STEPS:
        return unknown, (
            f"alpha_without is left empty: at this level, {data.n_rater_ids:,} raters with "
            f"{metric.contents.categories.size:,} distinct labels would take too long. For one "
            "rater, use krippendorff_alpha(ratings.drop(raters=...)).",
        )
    if metric.level == "ordinal":
        definition = _core.ordinal_alpha(metric.contents.categories.size)
    else:
        definition = _core.krippendorff_alpha(metric.distance())
    try:
        return _core.inference.values_without_raters(_core.Fit(definition, data)), ()
    except InputError as limit:
        return unknown, (f"alpha_without is left empty: {limit}.",)


def _steps_per_rater(metric: Metric) -> float:
    size = metric.contents.categories.size
    if metric.level == "interval":
        return 1
    if metric.level in ("nominal", "circular"):
        return size
    if metric.level == "ordinal" and size > _SHORT_ORDINAL_SCALE:
        distinct = _core.diagnostics.count_votes(metric.contents.data)["n_distinct"]
        return size + 3 * float(distinct @ (distinct + 1.0))
    return size**2
