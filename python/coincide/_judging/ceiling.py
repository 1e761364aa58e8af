"""How well anyone can predict a rater's label."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from coincide import _core
from coincide._columns.columns import Codes
from coincide._columns.containers import as_numeric
from coincide._columns.values import object_array
from coincide._data.contents import Contents, Rated, contents_of
from coincide._errors import InputError, check_choice, public, warn_undefined
from coincide._inference.intervals import ConfidenceInterval, check_confidence_level
from coincide._judging.measured import Floats, Measured
from coincide._notes import Note, note


@public
@dataclass(frozen=True, repr=False)
class NoiseCeiling:
    """Estimated bounds on the best accuracy that a model can reach against one rater's labels.

    Attributes
    ----------
    low : float
        The larger of `agreement` and `held_out_accuracy`, but no more than `high`.
    high : float
        The square root of `agreement`.
    agreement : float
        The chance that two labels of a random item agree.
    held_out_accuracy : float
        The chance that a label is the others' majority, with ties split evenly.
    """

    low: float
    high: float
    agreement: float
    held_out_accuracy: float
    n_items: int
    notes: tuple[str, ...]
    _bounds: tuple[Floats, ...] = field(compare=False)  # a Measured, as pickles can hold it

    def confidence_interval(self, confidence_level: float = 0.95) -> ConfidenceInterval:
        """The bounds, each widened by its sampling error over items or clusters."""
        check_confidence_level(confidence_level)
        lows, highs = Measured(*self._bounds).interval(confidence_level, 0.0, 1.0)
        return ConfidenceInterval(min(float(lows.max()), self.low), math.sqrt(highs[0]), "score")

    def __repr__(self) -> str:
        return (
            f"Noise ceiling between {self.low:.3f} and {self.high:.3f}; agreement "
            f"{self.agreement:.3f}, held-out accuracy {self.held_out_accuracy:.3f}; "
            f"{self.n_items:,} items\n{' '.join(self.notes)}"
        )


@public
@dataclass(frozen=True, repr=False)
class HeldOutScore:
    """A held-out rater's mean score, `value`, with its interval from `low` to `high`."""

    value: float
    low: float
    high: float
    confidence_level: float
    n_items: int
    notes: tuple[str, ...]

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return (
            f"Held-out score = {self.value:.3f}, {100 * self.confidence_level:g}% CI "
            f"[{self.low:.3f}, {self.high:.3f}]; {self.n_items:,} items\n{' '.join(self.notes)}"
        ).rstrip()


def noise_ceiling(ratings: Rated) -> NoiseCeiling:
    """Bound the best accuracy that a model can reach against one rater's labels.

    If raters are exchangeable, and give an item label c with chance p[c], the ceiling is the mean
    of max(p). The raw agreement A is the mean of sum(p^2), so the ceiling lies between A and
    sqrt(A). The others' majority is one such model, so its accuracy is a lower bound too.

    Examples
    --------
    >>> import coincide as co
    >>> ceiling = co.noise_ceiling(co.Ratings.from_counts([[5, 0], [4, 1], [3, 2], [0, 5]]))
    >>> round(ceiling.agreement, 3), round(ceiling.low, 3), round(ceiling.high, 3)
    (0.75, 0.775, 0.866)
    """
    contents = contents_of(ratings)
    if contents.scale.fractional:
        raise InputError(
            "accuracy counts exact matches, which fractional scores rarely are; round them, or use "
            "held_out_score with a metric of your own"
        )
    bounds = Measured(*_core.judging.ceiling_bounds(contents.data).T)
    agreement, accuracy = bounds.value.tolist()
    n_items, high = int(bounds.n_items[0]), math.sqrt(agreement)
    notes = [note("exchangeable")]
    if accuracy > high:
        notes.append(note("bounds_cross"))

    low = min(max(agreement, accuracy), high)
    all_notes = _with_data_notes("Noise ceiling", contents, n_items, notes)
    return NoiseCeiling(low, high, agreement, accuracy, n_items, all_notes, tuple(bounds))


def held_out_score(
    ratings: Rated,
    metric: Callable[[Any, Any], float],
    *,
    reduce: Literal["max", "mean"] = "max",
    confidence_level: float = 0.95,
) -> HeldOutScore:
    """Score each label as a prediction of the item's other labels: human F1 or exact match.

    Parameters
    ----------
    ratings : Ratings or Tally
    metric : function
        ``metric(prediction, reference)`` gives a finite number. It is called once for each ordered
        pair of labels that share an item.
    reduce : {"max", "mean"}
        Over an item's references. Question-answering sets take the best match.
    confidence_level : float

    Returns
    -------
    HeldOutScore
        The mean over an item's labels, then over the items with two or more.

    Examples
    --------
    >>> import coincide as co
    >>> answers = [["Paris", "paris", "Lyon"], ["1905", "1905", "1905"]]
    >>> ratings = co.Ratings.from_wide(answers, rows="items")
    >>> round(co.held_out_score(ratings, lambda a, b: a.lower() == b.lower()).value, 3)
    0.833
    """
    contents = contents_of(ratings)
    check_choice("reduce", reduce, ("max", "mean"))
    check_confidence_level(confidence_level)
    if not callable(metric):
        raise InputError(f"metric must be a function of (prediction, reference), not {metric!r}")
    labels, extremes = object_array(contents.scale.labels), [0.0, 1.0]

    def checked(value: Any, prediction: Any, reference: Any) -> Any:
        try:
            if math.isfinite(value):
                return value
        except TypeError:
            pass
        raise InputError(
            f"metric({prediction!r}, {reference!r}) gave {value!r}; it must give a finite number"
        )

    def score_pairs(held_out: Codes, references: Codes) -> Floats:
        pairs = labels.take(held_out).tolist(), labels.take(references).tolist()
        values = list(map(metric, *pairs))
        numbers = as_numeric(values)
        if numbers is None or not np.isfinite(scores := numbers.to_floats()).all():
            scores = np.fromiter(map(checked, values, *pairs), np.float64, len(values))
        extremes.extend((scores.min(), scores.max()))
        return scores

    mean = Measured(*_core.judging.held_out_score(contents.data, score_pairs, reduce == "max").T)
    low, high = mean.interval(confidence_level, min(extremes), max(extremes))
    n_items = int(mean.n_items[0])
    notes = _with_data_notes("Held-out score", contents, n_items, [])
    return HeldOutScore(
        mean.value.item(), low.item(), high.item(), confidence_level, n_items, notes
    )


def _with_data_notes(
    title: str, contents: Contents, n_items: int, notes: list[Note]
) -> tuple[str, ...]:
    if n_items == 0:
        notes = [note("undefined", reason="no item was rated twice, so no label can be held out.")]
        warn_undefined(f"{title}: {notes[0]}")
    elif left_out := contents.data.totals()[0] - n_items:
        notes = [*notes, note("single_labels", left_out)]
    return (*notes, *contents.notes)
