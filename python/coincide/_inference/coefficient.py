"""Which coefficient an estimate is of, and what its intervals and tests need to know of that."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._core.coefficients import Fit
from coincide._core.data import Dataset
from coincide._core.distances import Distance
from coincide._data.contents import Contents
from coincide._inference.intervals import Limits

_SHORT_SCALE = 11  # distinct scores; so few leave no room for a long tail


class Coefficient(NamedTuple):
    name: str  # of the public function
    title: str
    variant: str  # the level, weights or form
    options: Mapping[str, Any]  # the function's keywords
    distance: Distance | None = None

    @property
    def ignores_shares(self) -> bool:
        """Whether its chance agreement is other than that of guessing by the labels' shares."""
        return self.name in ("percent_agreement", "brennan_prediger", "gwet_ac")

    def uniform_chance(self, data: Dataset) -> float:
        """The agreement of raters who guess evenly among the categories."""
        assert self.distance
        return Fit(_core.coefficients.brennan_prediger(self.distance), data).expected

    def range_at(self, value: float, data: Dataset) -> Limits:
        """The values that the coefficient can take."""
        if self.name == "percent_agreement":
            return 0.0, 1.0
        if self.name in ("brennan_prediger", "gwet_ac") and not math.isnan(value):
            # Both are lowest with no agreement at all and evenly used categories.
            chance = self.uniform_chance(data)
            return min(-chance / (1 - chance) if chance < 1 else -1.0, value), 1.0
        # Some weights and patterns of gaps can take a kappa below -1.
        return -math.inf if value < -1 else -1.0, 1.0

    def long_scale(self, contents: Contents) -> NDArray[np.float64] | None:
        """The scores, if the value is a ratio of their squares and they may have a long tail."""
        scale = contents.categories
        if scale.size <= _SHORT_SCALE or contents.data.mirror or self.ignores_shares:
            return None
        if self.name != "icc" and self.variant not in ("interval", "quadratic weights"):
            return None
        # The coefficient has checked them, which is a pass over what may be millions.
        return scale.values if scale.values.dtype == np.float64 else scale.scores(self.title)
