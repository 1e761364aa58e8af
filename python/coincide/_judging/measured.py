"""Means of bounded scores, and their intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Measured(NamedTuple):
    """The core's struct of the same name, with one element a figure."""

    value: Floats
    expected: Floats
    n_items: Floats
    n_units: Floats
    variance: Floats
    item_variance: Floats

    def interval(
        self, level: float, lowest: float | Floats, highest: float | Floats
    ) -> tuple[Floats, Floats]:
        """Wilson's (1927) score interval, extended to scores from `lowest` to `highest`.

        A limit is the mean of the sample mixed with a share e of the extreme score on that side,
        at a distance d, and is tested with the variance of that mixture:

            (e d)^2 = t^2 (1 - e) (variance + e d^2 / n)

        So it allows for rare items that the sample missed, and has width where no score varies.
        With clusters, n is the effective number of items (Korn and Graubard 1998).
        """
        from scipy.special import stdtrit

        with np.errstate(divide="ignore", invalid="ignore"):
            freedom = self.n_units - 1
            distinct, place = np.unique(freedom, return_inverse=True)  # a quantile is slow
            t_squared = stdtrit(distinct, (1 + level) / 2)[place] ** 2
            variance = self.variance * self.n_units / freedom
            varies = self.item_variance > 1e-24  # more than rounding leaves
            n = np.where(varies, self.n_items * self.item_variance / self.variance, 0)
            n = np.clip(n, self.n_units, self.n_items)

            def margin(distance: Floats) -> Floats:
                a = 1 + t_squared / n
                b = t_squared * (distance / n - variance / distance)
                root = (b + np.sqrt(b * b + 4 * a * t_squared * variance)) / (2 * a)
                return np.where((freedom >= 0.1) & (distance > 1e-12), root, distance)

            below, above = np.maximum(self.value - lowest, 0), np.maximum(highest - self.value, 0)
            return self.value - margin(below), self.value + margin(above)
