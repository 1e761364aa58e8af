"""The note on skewed labels, under which agreement is high and kappa low."""

import math

import numpy as np

from coincide import _core
from coincide._columns.values import to_list
from coincide._core.distances import Distance
from coincide._errors import listing
from coincide._inference.coefficient import Measurement
from coincide._notes import Notes, note

_DOMINANT_SHARE = 0.75
_HIGH_AGREEMENT = 0.7
_WIDE_GAP = 0.2  # between raw agreement and kappa


def skew_notes(measured: Measurement, flattered: bool = False, own_margins: bool = False) -> Notes:
    """For coefficients of exact matches; weights and levels have no one rare label to blame.

    Skew raises a `flattered` coefficient, so the note cites Fleiss' kappa in its place.
    """
    contents = measured.contents
    if measured.variant not in ("", "nominal") or math.isnan(measured.fit.value):
        return ()
    if contents.for_chance.within_groups:  # the pooled shares are not what it allows for
        return ()
    labels, repeated = _core.coefficients.count_repeats(contents.data)
    if contents.scale.mirrored:
        labels, repeated = labels + labels[::-1], repeated + repeated[::-1]
    shares = labels / labels.sum()
    common, rare = shares.argmax(), np.where(labels > 0, shares, np.inf).argmin()
    if not _DOMINANT_SHARE <= shares[common] < 1:
        return ()

    nominal = Distance.nominal(len(labels))
    ac1 = contents.fit(_core.coefficients.gwet_ac(nominal))
    title, kappa = measured.title, measured.fit.value
    if flattered:
        title, kappa = "Fleiss' kappa", contents.fit(_core.coefficients.fleiss_kappa(nominal)).value
    if not (ac1.observed >= _HIGH_AGREEMENT and ac1.observed - kappa >= _WIDE_GAP):
        return ()

    pooled = float(shares @ shares)
    matching = measured.fit.expected if own_margins else pooled
    chance = (1 - pooled) / (len(labels) - 1)
    common_label, rare_label = to_list(contents.scale.values[[common, rare]])
    skewed = note(
        "skewed",
        share=_percent(shares[common]),
        common=listing([common_label]),
        agreement=_percent(ac1.observed),
        title=title,
        kappa=kappa,
        rare=listing([rare_label]),
        specific=_percent(repeated[rare] / labels[rare]),
        ac1=ac1.value,
        guessed=(matching - chance) / (1 - chance),
    )
    return (skewed,)


def _percent(share: float) -> str:
    """With a decimal or two where rounding would say all or none."""
    edge = min(share, 1 - share)
    return f"{share:.{0 if edge == 0 or edge >= 0.01 else 1 if edge >= 0.001 else 3}%}"
