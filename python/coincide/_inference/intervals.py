"""Interval results and the textbook ways to make them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._core.coefficients import Fit
from coincide._errors import InputError, public

MAX_RESAMPLES = 10_000_000
MIN_RATERS = 10  # for an interval over raters

Limits = tuple[float, float]


@public
class ConfidenceInterval(NamedTuple):
    """The limits, and the name of the method that gave them."""

    low: float
    high: float
    method: str


@public
class BootstrapResult(NamedTuple):
    """`distribution` has one value a resample; the `n_undefined` NaNs in it are left out."""

    low: float
    high: float
    method: str
    standard_error: float
    distribution: NDArray[np.float64]
    n_undefined: int


def check_confidence_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"confidence_level must lie between 0 and 1, such as 0.95, not {level!r}")


def t_interval(value: float, error: float, freedom: float, level: float) -> ConfidenceInterval:
    from scipy.special import stdtrit

    margin = float(stdtrit(freedom, (1 + level) / 2)) * error
    return ConfidenceInterval(value - margin, min(value + margin, 1.0), "t")


def bootstrap(
    fit: Fit,
    acceleration: Callable[[], float],
    n_resamples: int,
    method: str,
    level: float,
    rng: Any,
) -> BootstrapResult:
    """`method` is "bca", "percentile" or "basic"."""
    if not (isinstance(n_resamples, int | np.integer) and 2 <= n_resamples <= MAX_RESAMPLES):
        raise InputError(
            f"n_resamples must be an int from 2 to {MAX_RESAMPLES:,}, not {n_resamples!r}"
        )
    distribution = _core.inference.bootstrap(fit, n_resamples, _seed(rng))
    defined = distribution[~np.isnan(distribution)]
    n_undefined = n_resamples - len(defined)
    if len(defined) < 2 or math.isnan(fit.value):
        return BootstrapResult(math.nan, math.nan, method, math.nan, distribution, n_undefined)
    tails = np.array([(1 - level) / 2, (1 + level) / 2])
    if method == "bca":
        tails = _bca_tails(fit.value, acceleration(), defined, tails)
    low, high = np.quantile(defined, tails)
    if method == "basic":
        low, high = 2 * fit.value - high, 2 * fit.value - low
    error = float(defined.std(ddof=1))
    return BootstrapResult(float(low), float(high), method, error, distribution, n_undefined)


def _bca_tails(
    value: float, acceleration: float, replicates: NDArray[np.float64], tails: NDArray[Any]
) -> NDArray[Any]:
    """Efron (1987). Replicates equal to the estimate count as half below it."""
    from scipy.special import ndtr, ndtri

    n, gaps = len(replicates), replicates - value
    below = (np.count_nonzero(gaps < -1e-12) + np.count_nonzero(gaps <= 1e-12)) / 2
    bias = ndtri(min(max(below, 0.5), n - 0.5) / n)
    shifted = bias + ndtri(tails)
    stretch = np.maximum(1 - acceleration * shifted, 1e-9)
    return np.asarray(ndtr(bias + shifted / stretch))


def _seed(rng: Any) -> int:
    """An integer is used as it is, so that its results do not depend on numpy's version."""
    if isinstance(rng, int | np.integer):
        if not 0 <= rng < 2**64:
            raise InputError(f"rng must be from 0 to 2**64 - 1, or a numpy Generator, not {rng}")
        return int(rng)
    return int.from_bytes(np.random.default_rng(rng).bytes(8), "little")
