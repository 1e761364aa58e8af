"""Intraclass correlations."""

import math
from functools import cached_property
from typing import Any, cast
from weakref import WeakKeyDictionary

from coincide import _core
from coincide._coefficients.anova import AnovaTable, Form, parse_form
from coincide._core.coefficients import Fit
from coincide._core.data import Dataset
from coincide._data.contents import Contents, Rated
from coincide._data.scale import LabelScale
from coincide._errors import InputError, public
from coincide._estimate import Estimate, estimate
from coincide._inference.chance_test import Tails
from coincide._inference.coefficient import Coefficient, Measurement
from coincide._inference.intervals import ConfidenceInterval
from coincide._notes import Notes, note

# For each living data set, its one-way (True) and two-way analysis, which the forms share.
_analyses: WeakKeyDictionary[Dataset, dict[bool, tuple[LabelScale, Any, Fit]]]
_analyses = WeakKeyDictionary()


@public
class IccEstimate(Estimate):
    """An `Estimate` with the F test of no variance between items.

    Its ``observed`` is the form's error variance, and ``expected`` that plus the items' variance.
    """

    _textbook_method = "f"

    @cached_property
    def _table(self) -> AnovaTable:
        return anova_of(self._measurement)

    @property
    def f(self) -> float:
        """The mean square of the items over that of the residuals."""
        return self._table.f

    @property
    def df1(self) -> int:
        """The degrees of freedom of the items."""
        return round(self._table.df_items)

    @property
    def df2(self) -> int:
        """The degrees of freedom of the residuals."""
        return round(self._table.df_residual)

    @property
    def pvalue(self) -> float:
        """One-sided, from the F test; with clusters, from a t test over them."""
        return self.test().pvalue

    def _textbook_interval(self, level: float) -> ConfidenceInterval:
        if self._measurement.contents.data.has_clusters:
            raise InputError(
                "the F interval needs independent items, and these are in clusters; leave method "
                "out, and the interval is taken over the clusters"
            )
        if math.isnan(self.value):
            return ConfidenceInterval(math.nan, math.nan, "f")
        low, high = self._table.limits(parse_form(self._measurement.variant), level)
        # A limit past the pole comes back round from above 1.
        return ConfidenceInterval(low if low <= 1 else -math.inf, high if high <= 1 else 1.0, "f")


def anova_of(measured: Measurement) -> AnovaTable:
    return AnovaTable(*_core.coefficients.anova_table(measured.fit))


def _measure(record: Coefficient, contents: Contents, form: str | Form) -> Measurement:
    form, scale = form if isinstance(form, Form) else parse_form(form), contents.scale
    one_way = form.model == "1"
    if scale.mirrored:
        raise InputError("an ICC is for scores, not pairwise preferences; use krippendorff_alpha")
    if not one_way and contents.data.n_rater_ids == 0:
        contents.data.require_items()
        raise InputError(
            f"ICC({form}) needs to know which rater gave each score; build the ratings with "
            "from_wide, or from_long and a rater column, or use the one-way form '1,1' or '1,k'"
        )
    analyses = _analyses.setdefault(contents.for_chance, {})
    if (known := analyses.get(one_way)) and known[0] is scale:
        scores, fit = known[1], _core.coefficients.with_form(known[2], *form)
    else:
        scores = scale.scores("an ICC")
        fit = contents.fit(_core.coefficients.icc(scores, *form))
        analyses[one_way] = scale, scores, fit
    notes = () if scale.numeric else (note("scored_in_order"),)
    return Measurement(
        record, contents, fit, {"form": str(form)}, str(form), None, notes, scores=scores
    )


def _f_test(measured: Measurement) -> Tails | None:
    from scipy.special import fdtr

    if measured.contents.data.has_clusters:
        return None
    table = anova_of(measured)
    return Tails(
        table.f, float(fdtr(table.df_items, table.df_residual, table.f)), table.pvalue, "f"
    )


def _why_undefined(measured: Measurement) -> str:
    table = anova_of(measured)
    if measured.fit.n_items < 2:
        return "there is only one item, so there is no variance between items."
    if math.isnan(table.residual):
        where = " in each group" * measured.within_groups
        return (
            f"the raters share too few items{where} to tell their biases from noise; use the "
            "one-way form '1,1' or '1,k'."
        )
    if measured.fit.observed == 0:
        which = "each rater's" if table.within > 0 else "the"
        return f"{which} scores do not vary, and 0/0 is no evidence of reliability."
    return (
        "the items differ so much less than noise alone would make them that the form's "
        "denominator is not positive (it is at or past its pole). There is no sign of reliability."
    )


def _remarks(measured: Measurement) -> Notes:
    fit, table, form = measured.fit, anova_of(measured), parse_form(measured.variant)
    if math.isnan(fit.value) or measured.within_groups:
        return ()
    if form.model == "1":
        size, estimator, mean = (
            fit.most_labels,
            "the unbalanced one-way analysis of variance",
            "the k0",
        )
    else:
        size, estimator, mean = (
            round(table.df_raters + 1),
            "Henderson's method III",
            "the harmonic mean",
        )
    if fit.n_labels == fit.n_items * size:
        return ()
    return (
        note("gaps", estimator=estimator),
        *[note("mean_size", k=table.k, mean=mean)] * form.average,
    )


ICC = Coefficient(
    name="icc",
    title="ICC",
    measure=_measure,
    option="form",
    range=(-1, 1),
    open_below=math.nextafter(-1, 0),
    scale="koo_li",
    chance_test=_f_test,
    is_ratio_of_squares=True,
    needs_raters=True,
    why_undefined=_why_undefined,
    remarks=_remarks,
    result=IccEstimate,
)


def icc(ratings: Rated, form: str, *, pool: bool = False) -> IccEstimate:
    """The intraclass correlation: the share of the scores' variance that lies between items.

    Parameters
    ----------
    ratings : Ratings, or for the one-way forms a Tally
        Gaps are allowed, and every score is used.
    form : str
        "1,1" if each item has other raters, or they are anonymous; "A,1" for absolute agreement,
        where a harsh rater counts as error; "C,1" for consistency, where they do not. "1,k",
        "A,k" and "C,k" are the reliability of an item's mean score. Shrout and Fleiss's "2,1" and
        "3,k", and spellings such as "ICC2k" and "ICC(A,1)", are understood.
    pool : bool, default False
        With ``by=``, count the variance between groups as variance between items.

    Returns
    -------
    Estimate
        With the F test as ``f``, ``df1``, ``df2`` and ``pvalue``. The textbook interval is
        ``confidence_interval(method="f")``.

    Examples
    --------
    >>> import coincide as co
    >>> scores = co.Ratings.from_wide([[1, 2, 2], [3, 3, 4], [5, 4, 6], [2, 2, 1]], rows="items")
    >>> result = co.icc(scores, "A,1")
    >>> round(result.value, 3), round(result.f, 2), result.df1, result.df2
    (0.825, 13.75, 3, 6)
    """
    return cast(IccEstimate, estimate(ICC, ratings, form=form, pool=pool))
