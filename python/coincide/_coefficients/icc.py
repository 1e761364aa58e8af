"""Intraclass correlations."""

import math
from functools import cached_property
from weakref import WeakKeyDictionary

from coincide import _core
from coincide._coefficients.anova import AnovaTable, Form, parse_form
from coincide._core.coefficients import Fit
from coincide._core.data import Dataset
from coincide._data.contents import Contents, Rated, contents_of, is_condensed
from coincide._data.scale import Categories
from coincide._errors import InputError, warn_undefined
from coincide._estimate import Estimate
from coincide._inference.coefficient import Coefficient
from coincide._inference.intervals import ConfidenceInterval, Limits

# For each living data set, its one-way (True) and two-way analysis, which the forms share.
_analyses: WeakKeyDictionary[Dataset, dict[bool, tuple[Categories, Fit]]]
_analyses = WeakKeyDictionary()


class IccEstimate(Estimate):
    """An `Estimate` with the F test of no variance between items.

    Its ``observed`` is the form's error variance, and ``expected`` that plus the items' variance.
    """

    _textbook_method = "f"

    @cached_property
    def _form(self) -> Form:
        return parse_form(self._coefficient.variant)

    @cached_property
    def _table(self) -> AnovaTable:
        return AnovaTable(*_core.coefficients.anova_table(self._fit))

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
        if self._contents.data.has_clusters:
            raise InputError(
                "the F interval needs independent items, and these are in clusters; leave method "
                "out, and the interval is taken over the clusters"
            )
        if math.isnan(self.value):
            return ConfidenceInterval(math.nan, math.nan, "f")
        low, high = self._table.limits(self._form, level)
        # A limit past the pole comes back round from above 1.
        return ConfidenceInterval(low if low <= 1 else -math.inf, high if high <= 1 else 1.0, "f")

    def _default_interval(self, level: float) -> ConfidenceInterval:
        interval = super()._default_interval(level)
        if self._long_scale() is None or math.isnan(self.value):
            return interval
        return interval._replace(high=max(interval.high, self._long_tailed_high(level)))

    def _long_tailed_high(self, level: float) -> float:
        """An upper limit for skewed scores, whose samples mostly lack the most extreme items.

        It is a t limit for Fisher's log((1 + (k - 1) ICC) / (1 - ICC)), with Satterthwaite's
        degrees of freedom, plus 2 / n for an unseen item (set by bench/coverage_icc.py).
        """
        from scipy.special import stdtrit

        n, squares, _, fourths = _core.inference.influence_moments(self._fit, False)
        k = self._table.k0 / (self._table.k if self._form.average else 1)
        above, below = 1 + (k - 1) * self.value, 1 - self.value
        if not (n > 2 and squares**2 > 0 and above > 0 and below > 0):
            return self.value
        df = 2 / max(fourths / squares**2 - 1 / n, 2 / (n - 1))
        error = math.sqrt(squares * n / (n - 1) * n / (n - 2)) * k / (above * below)
        shrink = math.exp(-float(stdtrit(df, (1 + level) / 2)) * error - 2 / n)
        return 1 - k * shrink / (above / below + (k - 1) * shrink)

    def _diluted(self, sound: float) -> float:
        """It is a single score's reliability that shrinks; Spearman and Brown give the mean's."""
        k = self._table.k if self._form.average else 1
        return sound * self.value / (1 - (1 - sound) * self.value * (k - 1) / k)

    def _why_undefined(self) -> str:
        table = self._table
        if self._fit.most_labels < 2:
            return super()._why_undefined()
        if self.n_items < 2:
            return "Undefined: there is only one item, so there is no variance between items."
        if math.isnan(table.residual):
            return (
                "Undefined: the raters share too few items to tell their biases from noise; use "
                "the one-way form '1,1' or '1,k'."
            )
        if self.observed == 0:
            which = "each rater's" if table.within > 0 else "the"
            return f"Undefined: {which} scores do not vary, and 0/0 is no evidence of reliability."
        return (
            "Undefined: the items differ so much less than noise alone would make them that the "
            "form's denominator is not positive (it is at or past its pole). There is no sign of "
            "reliability."
        )

    def _extra_notes(self) -> tuple[str, ...]:
        table, form, notes = self._table, self._form, []
        if not self._contents.categories.numeric:
            notes.append("The ordered labels are scored 1, 2, 3 and so on.")
        if math.isnan(self.value):
            return tuple(notes)
        if form.model == "1":
            uneven = self.n_labels != self.n_items * self._fit.most_labels
            estimator, mean = "the unbalanced one-way analysis of variance", "the k0"
        else:
            uneven = self.n_labels != self.n_items * round(table.df_raters + 1)
            estimator, mean = "Henderson's method III", "the harmonic mean"
        if uneven:
            notes.append(
                f"The design has gaps: every score is used, with variance components from "
                f"{estimator}."
            )
            if form.average:
                notes.append(f"k is {table.k:.3g}, {mean} of the items' numbers of scores.")
        return tuple(notes)

    def _range(self) -> Limits:
        return -math.inf if self.value <= -1 else -1.0, 1.0


def icc(ratings: Rated, form: str) -> IccEstimate:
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
    chosen = parse_form(form)
    if is_condensed(ratings) and chosen.model == "1":
        from coincide._summaries.estimates import one_way_icc

        return one_way_icc(ratings, chosen)
    result = unwarned_icc(contents_of(ratings), chosen)
    if math.isnan(result.value):
        warn_undefined(f"ICC({chosen}): {result.notes[0]}")
    return result


def icc_coefficient(form: Form) -> Coefficient:
    return Coefficient("icc", "ICC", str(form), {"form": str(form)})


def unwarned_icc(contents: Contents, form: Form) -> IccEstimate:
    analyses, one_way = _analyses.setdefault(contents.data, {}), form.model == "1"
    known = analyses.get(one_way)
    if known and known[0] is contents.categories:
        fit = _core.coefficients.with_form(known[1], *form)
    else:
        fit = _analyse(contents, form)
        analyses[one_way] = contents.categories, fit
    return IccEstimate(icc_coefficient(form), fit, contents, ())


def _analyse(contents: Contents, form: Form) -> Fit:
    if contents.data.mirror:
        raise InputError("an ICC is for scores, not pairwise preferences; use krippendorff_alpha")
    if form.model != "1" and contents.data.n_rater_ids == 0:
        raise InputError(
            f"ICC({form}) needs to know which rater gave each score; build the ratings with "
            "from_wide, or from_long and a rater column, or use the one-way form '1,1' or '1,k'"
        )
    scores = contents.categories.scores("an ICC")
    return Fit(_core.coefficients.icc(scores, *form), contents.data)
