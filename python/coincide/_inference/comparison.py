"""The difference between two estimates."""

from typing import NamedTuple

from coincide import _core
from coincide._errors import public
from coincide._inference.coefficient import Measurement
from coincide._inference.pairing import shared_units


@public
class Comparison(NamedTuple):
    """``a - b``, with its interval and the two-sided p-value of no difference."""

    value: float
    low: float
    high: float
    pvalue: float
    paired: bool
    confidence_level: float

    def __str__(self) -> str:
        return (
            f"difference = {self.value:.3f}, {100 * self.confidence_level:g}% CI "
            f"[{self.low:.3f}, {self.high:.3f}], p = {self.pvalue:.2g} "
            f"({'paired' if self.paired else 'independent'})"
        )


def difference(a: Measurement, b: Measurement, paired: bool, level: float) -> Comparison:
    if paired:
        units = shared_units(a.contents, b.contents)
        low, high, pvalue = _core.inference.compare_paired(a.intervals, b.intervals, *units, level)
    else:
        low, high, pvalue = _core.inference.compare_independent(a.intervals, b.intervals, level)
    return Comparison(a.fit.value - b.fit.value, low, high, pvalue, paired, level)
