"""In place of ``pingouin.intraclass_corr``."""

import math
import sys
from typing import Any

import numpy as np

from coincide import _core
from coincide._coefficients.anova import AnovaTable, Form
from coincide._coefficients.icc import ICC, anova_of
from coincide._columns.columns import encode
from coincide._columns.containers import is_pandas
from coincide._data.build import refuse_null_ids
from coincide._data.contents import Contents
from coincide._data.scale import resolve
from coincide._errors import InputError
from coincide._estimate import measurement_of, unwarned
from coincide.compat._annotations import assemble
from coincide.compat._arrays import warn_undefined
from coincide.compat._peers import Declined, drop_in

__all__ = ["intraclass_corr"]

_FORMS = [Form(model, average) for average in (False, True) for model in "1AC"]
_COLUMNS = ("ICC", "F", "df1", "df2", "pval", "CI95")
_FEWEST_SCORES = 5


@drop_in
def intraclass_corr(
    data: Any = None,
    targets: Any = None,
    raters: Any = None,
    ratings: Any = None,
    nan_policy: str = "raise",
) -> Any:
    """The six intraclass correlations, called as in pingouin.

    Parameters
    ----------
    data : pandas.DataFrame
        One row a score.
    targets, raters, ratings : str
        The columns of the items, the raters and the scores.
    nan_policy : {"raise", "omit"}
        Whether an item that lacks some rater's score is an error or is left out.

    Returns
    -------
    pandas.DataFrame
        One row a form, with the columns Type, ICC, F, df1, df2, pval and CI95. It is rounded as
        ``pingouin.options`` says; by default only CI95 is, to two decimals.

    Examples
    --------
    >>> import pandas as pd
    >>> from coincide.compat.pingouin import intraclass_corr
    >>> scores = {"item": list("xxyyzz"), "rater": list("ababab"), "score": [1, 2, 3, 3, 5, 4]}
    >>> intraclass_corr(pd.DataFrame(scores), "item", "rater", "score").ICC.round(2).tolist()
    [0.86, 0.86, 0.8, 0.93, 0.92, 0.89]
    """
    if not is_pandas(data, "DataFrame"):
        raise AssertionError(f"data must be a pandas frame, not {type(data).__name__}")
    for name in (targets, raters, ratings):
        if name not in data.columns:
            raise AssertionError(f"data has no column {name!r}")
    if nan_policy not in ("raise", "omit"):
        raise AssertionError(f"nan_policy must be 'raise' or 'omit', not {nan_policy!r}")
    contents = _read(data, targets, raters, ratings, nan_policy == "omit")

    two_way = {form: unwarned(ICC, contents, form=form) for form in _FORMS if form.model != "1"}
    analysis = anova_of(measurement_of(next(iter(two_way.values()))))
    rows = []
    for form in _FORMS:
        if (result := two_way.get(form)) is not None:
            anova, value = analysis, result.value
            interval = result.confidence_interval(method="f")
            limits = interval.low, interval.high
        else:
            anova = _without_raters(analysis)
            value = anova.value(form) if math.isfinite(anova.value(form)) else math.nan
            limits = (value, value) if math.isnan(value) else anova.limits(form, 0.95)
        degrees = round(anova.df_items), round(anova.df_residual)
        rows.append((value, anova.f, *degrees, anova.pvalue, limits))
    table = _rounded(dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True)))
    if undefined := [result for result in two_way.values() if math.isnan(result.value)]:
        warn_undefined(measurement_of(undefined[0]).why_undefined)
    types = [f"ICC({form})" for form in _FORMS]
    return sys.modules["pandas"].DataFrame({"Type": types, **table, "CI95": list(table["CI95"])})


def _without_raters(table: AnovaTable) -> AnovaTable:
    """On complete data the one-way analysis pools the two-way one's raters and residuals.

    That saves a second pass, which would take longer than the first.
    """
    k = round(table.df_raters) + 1
    return table._replace(
        item=(table.mean_square_items - table.within) / k,
        residual=table.within,
        k=k,
        k0=k,
        df_residual=table.df_raters + table.df_residual,
    )


def _read(frame: Any, item: Any, rater: Any, score: Any, omit: bool) -> Contents:
    """The items that have a score from each rater who gave any."""
    column = frame[score]
    if getattr(column.dtype, "kind", "O") not in "biuf":
        error = AssertionError if column.dtype == object else TypeError
        raise error(f"the ratings must be numbers, not {column.dtype}")
    items, raters, scores = encode(frame[item]), encode(frame[rater]), encode(column)
    refuse_null_ids(items, item, scores)
    refuse_null_ids(raters, rater, scores)
    data = assemble(raters, items, scores)
    n_raters, (n_items, n_scores) = np.count_nonzero(data.labels_per_rater()), data.totals()
    if n_scores != n_items * n_raters:
        if not omit:
            raise InputError(
                "missing values are present or the data are unbalanced; pass nan_policy='omit' to "
                "leave those items out, or use coincide.icc, which uses every score"
            )
        pooled = data.recoded(np.zeros(scores.n_values, np.uint32), 1)
        data = data.subset(_core.compat.counts_by_item(pooled) == n_raters, None, False)[0]
        n_scores = data.totals()[1]
    if n_scores < _FEWEST_SCORES:
        raise AssertionError(f"the data must have at least 5 non-missing values, not {n_scores}")
    categories = resolve(scores.values, False, None, None)[0]
    return Contents(data, categories, items.dictionary, raters.dictionary)


def _rounded(table: dict[str, Any]) -> dict[str, Any]:
    options = getattr(sys.modules.get("pingouin"), "options", {"round.column.CI95": 2})
    digits: dict[str, Any] = {
        name: options.get(f"round.column.{name}", options.get("round")) for name in table
    }
    by_place = any(key.startswith(("round.row.", "round.cell.")) for key in options)
    if by_place or any(map(callable, digits.values())):
        raise Declined(InputError("only whole columns are rounded, to a number of decimals"))
    return {
        name: np.array(values) if digits[name] is None else np.round(values, digits[name])
        for name, values in table.items()
    }
