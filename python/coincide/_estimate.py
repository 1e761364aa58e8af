"""A coefficient's value, and everything that follows from it."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._coefficients.skew import skew_notes
from coincide._core.coefficients import Definition, Fit
from coincide._data.contents import Contents
from coincide._errors import InputError, check_choice, warn_undefined
from coincide._inference import intervals, raters
from coincide._inference.chance_test import ChanceTest, chance_test
from coincide._inference.coefficient import Coefficient
from coincide._inference.intervals import BootstrapResult, ConfidenceInterval, Limits
from coincide._scales import Scale, resolve_scale


class Estimate:
    """The result of every coefficient. Uncertainty is computed when it is asked for.

    Attributes
    ----------
    value : float
        NaN where the coefficient is undefined; `notes` then says why.
    """

    __module__ = "coincide"  # the name in pickles
    _textbook_method = "t"

    def __init__(
        self, coefficient: Coefficient, fit: Fit, contents: Contents, notes: tuple[str, ...]
    ) -> None:
        self._coefficient = coefficient
        self._fit = fit
        self._contents = contents
        self._given_notes = notes
        self.value = fit.value

    @property
    def observed(self) -> float:
        """The observed agreement; for alpha, the observed disagreement."""
        return self._fit.observed

    @property
    def expected(self) -> float:
        """The same as expected by chance."""
        return self._fit.expected

    @property
    def n_items(self) -> int:
        """The items that went into the value."""
        return self._fit.n_items

    @property
    def n_labels(self) -> int:
        """The labels that went into the value."""
        return self._fit.n_labels

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was left out, and why the value may surprise."""
        notes = [self._why_undefined()] if math.isnan(self.value) else []
        if left_out := self._contents.data.totals()[0] - self.n_items:
            notes.append(f"Items with only one label are left out: {left_out:,}.")
        if self._coefficient.name == "cohen_kappa" and abs(self.expected) < 1e-15:
            notes.append("The raters have no label in common; check that they spell them alike.")
        return (*notes, *self._given_notes, *self._extra_notes(), *self._contents.notes)

    def _extra_notes(self) -> tuple[str, ...]:
        return skew_notes(self)

    def _why_undefined(self) -> str:
        if self._fit.most_labels < 2:
            return "Undefined: no item was rated twice, so there is no pair of labels to compare."
        if np.count_nonzero(self._contents.data.labels_per_category()) < 2:
            return "Undefined: only one category was used, and 0/0 is no evidence of reliability."
        return (
            "Undefined: the labels that can be compared do not vary (one category only), so no "
            "disagreement is expected by chance."
        )

    @cached_property
    def standard_error(self) -> float:
        """The analytic standard error over items, or over clusters if there are any."""
        if math.isnan(self.value):
            return math.nan
        n, squares, _, _ = _core.inference.influence_moments(self._fit, True)
        # The formulas for two raters' tables divide by n, and those for raw ratings by n - 1.
        tabular = self._contents.tabulated or self._coefficient.name in ("cohen_kappa", "scott_pi")
        lost = 0 if tabular and not self._contents.data.has_clusters else 1
        return math.sqrt(squares * n / (n - lost)) if n > 1 else math.nan

    def confidence_interval(
        self, confidence_level: float = 0.95, *, method: str = "auto", over: str = "items"
    ) -> ConfidenceInterval:
        """An interval for the value. The same data always gives the same interval.

        Parameters
        ----------
        confidence_level : float
        method : str
            "auto" keeps its coverage on small samples, rare labels and near-perfect agreement.
            "t" ("f" for an ICC) is the textbook interval that other software prints.
        over : str
            What a repeat of the study would draw anew: "items" (or their clusters) for the same
            raters, "raters" from the same pool for the same items, or "both". The last two need
            at least 10 raters.

        Examples
        --------
        >>> import coincide as co
        >>> kappa = co.cohen_kappa(co.Ratings.from_table([[15, 0], [0, 15]]))
        >>> kappa.confidence_interval(method="t").low, round(kappa.confidence_interval().low, 1)
        (1.0, 0.8)
        """
        intervals.check_confidence_level(confidence_level)
        check_choice("method", method, ("auto", self._textbook_method))
        check_choice("over", over, ("items", "raters", "both"))
        if method != "auto":
            if over != "items":
                raise InputError(f"method={method!r} has no over={over!r}; leave method out")
            return self._textbook_interval(confidence_level)
        if over == "items":
            return self._default_interval(confidence_level)
        return raters.interval_over_raters(self, over, confidence_level)

    def _diluted(self, sound: float) -> float:
        """The value if only this share of the pairs of labels had no guess in them."""
        raw = self._coefficient.name == "percent_agreement"
        chance = self._coefficient.uniform_chance(self._contents.data) if raw else 0
        return chance + sound * (self.value - chance)

    def _textbook_interval(self, level: float) -> ConfidenceInterval:
        n: float = self.n_items
        if self._contents.data.has_clusters:
            n = _core.inference.influence_moments(self._fit, True)[0]
        elif self._coefficient.name == "krippendorff_alpha":
            n = self._contents.data.totals()[0]  # as irrCAC 1.4 does
        return intervals.t_interval(self.value, self.standard_error, n, level)

    def _default_interval(self, level: float) -> ConfidenceInterval:
        method = "dirichlet" if self._curve.is_drawn else "moments"
        return ConfidenceInterval(*self._curve.interval(level), method)

    def _range(self) -> Limits:
        return self._coefficient.range_at(self.value, self._contents.data)

    def _long_scale(self) -> NDArray[np.float64] | None:
        return self._coefficient.long_scale(self._contents)

    @cached_property
    def _curve(self) -> _core.inference.ConfidenceCurve:
        return _core.inference.ConfidenceCurve(self._fit, self._range(), self._long_scale())

    @cached_property
    def _rater_variance(self) -> raters.RaterVariance:
        distance = self._coefficient.distance
        return raters.rater_variance(self._fit, self._curve, self._contents, distance)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        method: str = "auto",
        confidence_level: float = 0.95,
        rng: Any = None,
    ) -> BootstrapResult:
        """Resample the items, or their clusters. One seed gives one result on any machine.

        Parameters
        ----------
        n_resamples : int
        method : str
            "bca", "percentile" and "basic" are the textbook intervals. "auto" is BCa, except on
            data too thin for it to cover, where the limits are those of `confidence_interval`.
            The result's ``method`` says which; its ``distribution`` is always the resamples'.
        confidence_level : float
        rng : int or numpy.random.Generator, optional

        Examples
        --------
        >>> import coincide as co
        >>> co.cohen_kappa(co.Ratings.from_table([[450, 50], [50, 450]])).bootstrap(rng=0).method
        'bca'
        >>> co.cohen_kappa(co.Ratings.from_table([[15, 0], [1, 14]])).bootstrap(rng=0).method
        'dirichlet'
        """
        check_choice("method", method, ("auto", "bca", "percentile", "basic"))
        intervals.check_confidence_level(confidence_level)
        textbook = "bca" if method == "auto" else method
        result = intervals.bootstrap(
            self._fit,
            lambda: _core.inference.acceleration(self._fit, self._curve),
            n_resamples,
            textbook,
            confidence_level,
            rng,
        )
        if method != "auto" or math.isnan(self.value):
            return result
        lowest, highest = self._range()
        if lowest <= result.low < result.high <= highest and not self._curve.is_thin:
            return result
        low, high, method = self._default_interval(confidence_level)
        return result._replace(low=low, high=high, method=method)

    def test(self, *, alternative: str = "greater", method: str = "auto") -> ChanceTest:
        """Test that agreement is no better than that of raters who guess.

        Parameters
        ----------
        alternative : str
            "greater", "less" or "two-sided".
        method : str
            "auto" is the usual test for the coefficient; "t" is the value over its standard error.
            Guessers score above 0 on percent agreement, Gwet's AC and Brennan-Prediger, so for
            those "auto" tests Fleiss' kappa with the same weights.

        Returns
        -------
        ChanceTest
            With ``statistic``, ``pvalue`` and ``method``.

        Examples
        --------
        >>> import coincide as co
        >>> round(co.cohen_kappa(co.Ratings.from_table([[35, 15], [15, 35]])).test().statistic, 2)
        4.0
        """
        return chance_test(self, alternative=alternative, method=method)

    def interpret(self, scale: str | Scale | None = None, *, supported: bool = False) -> str:
        """The name of the value's band; by default on the scale that belongs to the coefficient.

        Parameters
        ----------
        scale : str or Scale, optional
            "landis_koch" (the kappas' own), "fleiss", "altman", "krippendorff" (alpha's),
            "koo_li" (the ICC's) or "cicchetti". Percent agreement does not allow for chance, so
            without a scale its answer is "no standard scale".
        supported : bool
            Name the band of the default 95% interval's lower limit instead: what the data shows
            agreement to be at least.

        Examples
        --------
        >>> import coincide as co
        >>> kappa = co.cohen_kappa(co.Ratings.from_table([[48, 4], [3, 45]]))
        >>> kappa.interpret(), kappa.interpret(supported=True)
        ('almost perfect', 'substantial')
        """
        if scale is None and self._coefficient.name == "percent_agreement":
            return "undefined" if math.isnan(self.value) else "no standard scale"
        bands = resolve_scale(scale, self._coefficient.name)
        return bands.band(self.confidence_interval().low if supported else self.value)

    def _reading(self) -> str:
        """The bands in a printed estimate."""
        if self._coefficient.name == "percent_agreement":
            return ""
        band, supported = self.interpret(), self.interpret(supported=True)
        if math.isnan(self.value):
            return f", {band}"
        return f", {band} (lower limit: {supported})"

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)

    def __copy__(self) -> "Estimate":
        return self

    def __deepcopy__(self, memo: object) -> "Estimate":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        from coincide._stored.estimates import to_plain

        return Estimate._restore, (to_plain(self),)

    @classmethod
    def _restore(cls, state: dict[str, Any]) -> "Estimate":
        """Pickles call this by name."""
        from coincide._stored.estimates import from_plain

        return from_plain(state)

    def __repr__(self) -> str:
        title, variant = self._coefficient.title, self._coefficient.variant
        low, high, _ = self.confidence_interval()
        line = (
            f"{title}{f' ({variant})' if variant else ''} = {self.value:.3f}, 95% CI [{low:.3f}, "
            f"{high:.3f}]{self._reading()}; {self.n_items:,} items, {self.n_labels:,} labels"
        )
        return "\n".join([line, " ".join(self.notes)]).rstrip()


def estimate(
    coefficient: Coefficient,
    definition: Definition,
    contents: Contents,
    notes: tuple[str, ...] = (),
    kind: type[Estimate] = Estimate,
) -> Estimate:
    result = kind(coefficient, Fit(definition, contents.data), contents, notes)
    if math.isnan(result.value):
        warn_undefined(f"{coefficient.title}: {result.notes[0]}")
    return result


__test__ = {"Estimate": Estimate}  # doctest would otherwise look for it in `coincide`
