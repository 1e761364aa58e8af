"""Words for a value."""

import math
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from coincide._errors import check_choice


class Scale(NamedTuple):
    """Bands without gaps: `edges` ascend, and there is one more name than edges."""

    edges: tuple[float, ...]
    names: tuple[str, ...]
    upper_inclusive: bool

    def band(self, value: float) -> str:
        if math.isnan(value):
            return "undefined"
        find = bisect_left if self.upper_inclusive else bisect_right
        return self.names[find(self.edges, round(value, 12))]  # 0.6000000000000001 is 0.6


SCALES = {
    "landis_koch": Scale(
        (0.0, 0.2, 0.4, 0.6, 0.8),
        ("poor", "slight", "fair", "moderate", "substantial", "almost perfect"),
        upper_inclusive=True,
    ),
    "krippendorff": Scale((0.667, 0.8), ("unreliable", "tentative", "reliable"), False),
}


def scale_named(name: str) -> Scale:
    check_choice("scale", name, SCALES)
    return SCALES[name]
