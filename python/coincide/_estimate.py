"""A coefficient's value, and everything that follows from it."""

import math
from typing import Any

import numpy as np

from coincide import _core
from coincide._columns.values import Values
from coincide._data.contents import Contents, contents_of
from coincide._data.stored import reading
from coincide._errors import InputError, check_choice, option, public, warn_undefined
from coincide._inference import intervals
from coincide._inference.chance_test import ChanceTest
from coincide._inference.coefficient import COEFFICIENTS, Coefficient, Measurement
from coincide._inference.intervals import MIN_RATERS, BootstrapResult, ConfidenceInterval
from coincide._inference.shared_scale import scale_apart
from coincide._ratings import Ratings
from coincide._scales import Scale, scale_named
from coincide._summaries.stored import Holdings
from coincide._summaries.tally import Tally

_VERSION = 2  # of the pickle
# What a stored estimate meant by leaving an option out. A new option with a new default goes here.
_FORMER_DEFAULTS = {"pool": True}


@public
class Estimate:
    """The result of every coefficient. Uncertainty is computed when it is asked for.

    Attributes
    ----------
    value : float
        NaN where the coefficient is undefined; `notes` then says why.
    """

    _textbook_method = "t"

    def __init__(self, measurement: Measurement) -> None:
        self._measurement = measurement
        self.value = measurement.fit.value

    @property
    def observed(self) -> float:
        """The observed agreement; for alpha, the observed disagreement."""
        return self._measurement.fit.observed

    @property
    def expected(self) -> float:
        """The same as expected by chance."""
        return self._measurement.fit.expected

    @property
    def n_items(self) -> int:
        """The items that went into the value."""
        return self._measurement.fit.n_items

    @property
    def n_labels(self) -> int:
        """The labels that went into the value."""
        return self._measurement.fit.n_labels

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, and why the value may surprise."""
        return self._measurement.notes + self._measurement.contents.notes

    @property
    def standard_error(self) -> float:
        """The analytic standard error over items, or over clusters if there are any."""
        return self._measurement.standard_error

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
        measured = self._measurement
        if over != "items":
            _require_raters(measured.contents)
        method = "dirichlet" if measured.intervals.is_drawn else "moments"
        if over == "items" or math.isnan(self.value):
            return ConfidenceInterval(*measured.intervals.over_items(confidence_level), method)
        guessing = measured.coefficient.guessing(measured)
        limits = measured.intervals.over_raters(confidence_level, over == "both", guessing)
        return ConfidenceInterval(*limits, f"{method} + rater jackknife")

    def _textbook_interval(self, level: float) -> ConfidenceInterval:
        freedom = self._measurement.degrees_of_freedom
        return intervals.t_interval(self.value, self.standard_error, freedom, level)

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
        measured, textbook = self._measurement, "bca" if method == "auto" else method
        result = intervals.bootstrap(
            measured.fit,
            lambda: measured.intervals.acceleration(),
            n_resamples,
            textbook,
            confidence_level,
            rng,
        )
        if method != "auto" or math.isnan(self.value):
            return result
        lowest, highest = measured.intervals.range
        if lowest <= result.low < result.high <= highest and not measured.intervals.is_thin:
            return result
        low, high, method = self.confidence_interval(confidence_level)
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
        check_choice("alternative", alternative, ("greater", "less", "two-sided"))
        check_choice("method", method, ("auto", "t"))
        measured = self._measurement
        return (measured.t_test() if method == "t" else measured.chance_test()).against(alternative)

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
        if scale is None and (scale := self._measurement.coefficient.scale) is None:
            return "undefined" if math.isnan(self.value) else "no standard scale"
        bands = scale if isinstance(scale, Scale) else scale_named(scale)
        return bands.band(self.confidence_interval().low if supported else self.value)

    def _reading(self) -> str:
        """The bands in a printed estimate."""
        if self._measurement.coefficient.scale is None:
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
        """As the call that makes it: a coefficient's name, its options and the labels."""
        measured, contents = self._measurement, self._measurement.contents
        is_tally = contents.item_ids is None and contents.rater_ids is None
        state = {
            "version": _VERSION,
            "coefficient": measured.coefficient.name,
            "options": {**measured.options, "pool": not contents.within_groups},
            "value": self.value,
            "labels": Tally(Holdings(contents)) if is_tally else Ratings(contents),
        }
        return Estimate._restore, (state,)

    @classmethod
    def _restore(cls, state: dict[str, Any]) -> "Estimate":
        """Pickles call this by name."""
        with reading("estimate", state, _VERSION):
            options = _FORMER_DEFAULTS | state["options"]
            restored = unwarned(COEFFICIENTS[state["coefficient"]], state["labels"], **options)
            restored.value = state.get("value", restored.value)  # to the last digit
            return restored

    def __repr__(self) -> str:
        title, variant = self._measurement.title, self._measurement.variant
        low, high, _ = self.confidence_interval()
        line = (
            f"{title}{f' ({variant})' if variant else ''} = {self.value:.3f}, 95% CI [{low:.3f}, "
            f"{high:.3f}]{self._reading()}; {self.n_items:,} items, {self.n_labels:,} labels"
        )
        return "\n".join([line, " ".join(self.notes)]).rstrip()


def estimate(coefficient: Coefficient, ratings: object, **options: Any) -> Estimate:
    result = unwarned(coefficient, ratings, **options)
    if math.isnan(result.value):
        warn_undefined(f"{measurement_of(result).title}: {result.notes[0]}")
    return result


def unwarned(
    coefficient: Coefficient, ratings: object, pool: bool = False, **options: Any
) -> Estimate:
    contents = contents_of(ratings, condensed=True).pooled(pool)
    if contents.for_each_group and coefficient.needs_raters and contents.rater_ids:
        data = _core.diagnostics.with_raters_by_group(contents.data)  # each may have its own
        contents = contents._replace(data=data, rater_ids=Values.positions(data.n_rater_ids))
    measurement = coefficient.measure(coefficient, contents, **options)
    if measurement.depends_on_scale and contents.within_groups and (odd := scale_apart(contents)):
        raise InputError(
            f"{measurement.title} depends on the whole scale, but {odd}; take the groups one by "
            f"one with by_group or {option('question')}, or pass {option('categories')} if they "
            "are on one scale"
        )
    result: Estimate = (coefficient.result or Estimate)(measurement)
    return result


def measurement_of(result: Estimate) -> Measurement:
    return result._measurement  # noqa: SLF001


def _require_raters(contents: Contents) -> None:
    contents.raters_for("an interval over raters")
    if (n := np.count_nonzero(contents.data.labels_per_rater())) < MIN_RATERS:
        raise InputError(
            f"an interval over raters needs at least {MIN_RATERS} raters to show how their pool "
            f"varies, and there are {n}; use over='items', which is a claim about these raters"
        )
