"""The core's codes and records -> columns of a Table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def ratio(top: NDArray[Any], bottom: NDArray[Any]) -> NDArray[np.float64]:
    """NaN, without a warning, where the divisor is not positive."""
    quotient: NDArray[np.float64] = np.divide(
        top, bottom, out=np.full(np.shape(bottom), np.nan), where=bottom > 0
    )
    return quotient


def kappa_of(records: NDArray[Any]) -> NDArray[np.float64]:
    return 1 - ratio(records["observed"], records["expected"])
