"""The note on skewed labels, under which agreement is high and kappa low."""

import math
from typing import TYPE_CHECKING

import numpy as np

from coincide import _core
from coincide._columns.values import to_list
from coincide._core.coefficients import Fit
from coincide._core.distances import Distance
from coincide._errors import listing

if TYPE_CHECKING:
    from coincide._estimate import Estimate

_DOMINANT_SHARE = 0.75
_HIGH_AGREEMENT = 0.7
_WIDE_GAP = 0.2  # between raw agreement and kappa
_OWN_MARGINS = ("cohen_kappa", "conger_kappa", "light_kappa")
_FLATTERED = ("percent_agreement", "brennan_prediger", "gwet_ac")


def skew_notes(estimate: "Estimate") -> tuple[str, ...]:
    """For coefficients of exact matches; weights and levels have no one rare label to blame."""
    coefficient, contents = estimate._coefficient, estimate._contents
    if coefficient.variant not in ("", "nominal") or math.isnan(estimate.value):
        return ()
    labels, repeated = _core.coefficients.count_repeats(contents.data)
    if mirror := contents.data.mirror:
        labels, repeated = labels + labels[mirror], repeated + repeated[mirror]
    shares = labels / labels.sum()
    common, rare = shares.argmax(), np.where(labels > 0, shares, np.inf).argmin()
    if not _DOMINANT_SHARE <= shares[common] < 1:
        return ()

    nominal = Distance.nominal(len(labels))
    ac1 = Fit(_core.coefficients.gwet_ac(nominal), contents.data)
    name, kappa = coefficient.title, estimate.value
    if coefficient.name in _FLATTERED:
        name, kappa = (
            "Fleiss' kappa",
            Fit(_core.coefficients.fleiss_kappa(nominal), contents.data).value,
        )
    if not (ac1.observed >= _HIGH_AGREEMENT and ac1.observed - kappa >= _WIDE_GAP):
        return ()

    pooled = float(shares @ shares)
    matching = estimate.expected if coefficient.name in _OWN_MARGINS else pooled
    chance = (1 - pooled) / (len(labels) - 1)
    common_label, rare_label = to_list(contents.categories.values[[common, rare]])
    return (
        f"The labels are skewed: {_percent(shares[common])} are {listing([common_label])}, so raw "
        f"agreement is {_percent(ac1.observed)} while {name} is {kappa:.3f}. When one rater says "
        f"{listing([rare_label])}, the rarest label, another agrees "
        f"{_percent(repeated[rare] / labels[rare])} of the time (its specific agreement). Gwet's "
        f"AC1 is {ac1.value:.3f}, but raters guessing independently at these rates would get "
        f"{(matching - chance) / (1 - chance):.3f}.",
    )


def _percent(share: float) -> str:
    """With a decimal or two where rounding would say all or none."""
    edge = min(share, 1 - share)
    return f"{share:.{0 if edge == 0 or edge >= 0.01 else 1 if edge >= 0.001 else 3}%}"
