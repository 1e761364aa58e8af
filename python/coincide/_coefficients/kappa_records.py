"""The records of percent agreement and the kappa family."""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from coincide._coefficients.skew import skew_notes
from coincide._coefficients.two_raters import first_of_two
from coincide._core import coefficients as core
from coincide._core.distances import Distance
from coincide._data.contents import Contents, contents_of
from coincide._data.scale import Weights
from coincide._errors import InputError
from coincide._inference.chance_test import Tails, z_test
from coincide._inference.coefficient import Coefficient, Measurement, Variance
from coincide._inference.intervals import Limits
from coincide._notes import Notes, note

_ENOUGH_SHARED_ITEMS = 10

_Define = Callable[[Distance, Contents], core.Definition]


def _weighted(
    define: _Define, symmetric: bool = True, counts_categories: bool = False
) -> Callable[..., Measurement]:
    """Unless it is `symmetric`, a matrix's rows are the first of two raters."""

    def measure(record: Coefficient, contents: Contents, weights: Weights = None) -> Measurement:
        scale = contents_of(contents).scale
        distance = scale.weighted(weights, symmetric=symmetric)
        name = weights if isinstance(weights, str) else "custom"
        notes: Notes = ()
        if weights is None and scale.fractional:
            notes = (note("exact_scores"),)
        elif name not in ("custom", "ordinal") and not scale.numeric:
            notes = (note("scored_in_order"),)
        # Without a chance term, the largest distance does not cancel. A matrix fixes its own scale.
        by_its_ends = name in ("circular", "bipolar") or (record.scale is None and name != "custom")
        return Measurement(
            record,
            contents,
            contents.pooled(record.scale is None).fit(define(distance, contents)),
            {"weights": deepcopy(weights) if name == "custom" else weights},
            "" if weights is None else f"{name} weights",
            distance,
            notes,
            by_its_ends or (counts_categories and (weights is None or name != "custom")),
        )

    return measure


def _distance(measured: Measurement) -> Distance:
    assert measured.distance
    return measured.distance


def _lowest_when_even(measured: Measurement) -> Limits:
    """With no agreement at all and evenly used categories."""
    if measured.within_groups:  # where chance can be as high as for Fleiss' kappa
        return -math.inf if measured.fit.value < -1 else -1.0, 1.0
    expected = _distance(measured).uniform_disagreement()
    return 1 - 1 / expected if expected > 0 else -1.0, 1.0


def _cohen_test(measured: Measurement) -> Tails | None:
    if not measured.has_independent_labels:
        return None
    return z_test(measured.fit.value, core.cohen_null_variance(measured.fit, _distance(measured)))


def _fleiss_test(measured: Measurement) -> Tails | None:
    if not measured.has_independent_labels:
        return None
    variance = core.fleiss_null_variance(measured.contents.data, _distance(measured))
    return z_test(measured.fit.value, variance)


def _test_as_fleiss(measured: Measurement) -> Tails:
    """For the coefficients on which raters who guess score above 0."""
    fit = measured.contents.fit(core.fleiss_kappa(_distance(measured)))
    return replace(measured, coefficient=FLEISS, fit=fit).chance_test()


def _measure_scott(record: Coefficient, contents: Contents, weights: Weights = None) -> Measurement:
    measured = _weighted(lambda distance, _: core.scott_pi(distance))(record, contents, weights)
    if (n := measured.fit.most_labels) > 2:
        raise InputError(
            f"Scott's pi is for two raters, but an item has {n:,} labels; use fleiss_kappa, which "
            "extends it"
        )
    return measured


def _measure_gwet(record: Coefficient, contents: Contents, weights: Weights = None) -> Measurement:
    measure = _weighted(lambda distance, _: core.gwet_ac(distance), counts_categories=True)
    measured = measure(record, contents, weights)
    measured.title += "1" if weights is None else "2"
    return measured


def _cohen_remarks(measured: Measurement) -> Notes:
    apart = (note("no_common_label"),) if abs(measured.fit.expected) < 1e-15 else ()
    return apart + skew_notes(measured, own_margins=True)


def _light_remarks(measured: Measurement) -> Notes:
    if measured.within_groups:
        return ()
    enough = _ENOUGH_SHARED_ITEMS
    n_overlapping, n_defined, n_thin = core.count_pairs(measured.fit, _distance(measured), enough)
    n_raters = int(np.count_nonzero(measured.contents.data.labels_per_rater()))
    n_pairs, notes = n_raters * (n_raters - 1) // 2, []
    if 0 < n_defined < n_pairs:
        apart, constant = n_pairs - n_overlapping, n_overlapping - n_defined
        notes.append(note("some_pairs", n_defined, total=n_pairs, apart=apart, constant=constant))
    if n_defined and n_thin and n_pairs > 1:
        notes.append(note("thin_pairs", n_thin, enough=enough))
    return (*notes, *skew_notes(measured, own_margins=True))


# Some weights and patterns of gaps can take a kappa below -1.
_KAPPA: dict[str, Any] = {
    "option": "weights",
    "range": (-1, 1),
    "open_below": -1,
    "scale": "landis_koch",
    "is_ratio_of_squares": True,
}
# For those whose chance is not that of guessing by the labels' shares.
_FLATTERED: dict[str, Any] = {
    "option": "weights",
    "chance_test": _test_as_fleiss,
    "remarks": partial(skew_notes, flattered=True),
}

PERCENT = Coefficient(
    name="percent_agreement",
    title="Percent agreement",
    measure=_weighted(lambda distance, _: core.percent_agreement(distance)),
    range=(0, 1),
    scale=None,
    guessing=lambda measured: 1 - _distance(measured).uniform_disagreement(),
    **_FLATTERED,
)
COHEN = Coefficient(
    name="cohen_kappa",
    title="Cohen's kappa",
    measure=_weighted(
        lambda d, contents: core.cohen_kappa(d, first_of_two(contents, "Cohen's kappa")), False
    ),
    variance=Variance.TABLE,
    chance_test=_cohen_test,
    needs_raters=True,
    remarks=_cohen_remarks,
    **_KAPPA,
)
SCOTT = Coefficient(
    name="scott_pi",
    title="Scott's pi",
    measure=_measure_scott,
    variance=Variance.TABLE,
    remarks=skew_notes,
    **_KAPPA,
)
FLEISS = Coefficient(
    name="fleiss_kappa",
    title="Fleiss' kappa",
    measure=_weighted(lambda distance, _: core.fleiss_kappa(distance)),
    chance_test=_fleiss_test,
    remarks=skew_notes,
    **_KAPPA,
)
CONGER = Coefficient(
    name="conger_kappa",
    title="Conger's kappa",
    measure=_weighted(lambda d, contents: core.conger_kappa(d, contents.data.n_rater_ids)),
    needs_raters=True,
    remarks=partial(skew_notes, own_margins=True),
    **_KAPPA,
)
LIGHT = Coefficient(
    name="light_kappa",
    title="Light's kappa",
    measure=_weighted(lambda d, contents: core.light_kappa(d, contents.data.n_rater_ids), False),
    needs_raters=True,
    why_undefined=lambda _: "each pair of raters used only one category on the items they share.",
    remarks=_light_remarks,
    **_KAPPA,
)
BRENNAN_PREDIGER = Coefficient(
    name="brennan_prediger",
    title="Brennan-Prediger",
    measure=_weighted(lambda distance, _: core.brennan_prediger(distance), counts_categories=True),
    range=_lowest_when_even,
    scale="landis_koch",
    **_FLATTERED,
)
GWET = Coefficient(
    name="gwet_ac",
    title="Gwet's AC",
    measure=_measure_gwet,
    range=_lowest_when_even,
    scale="landis_koch",
    **_FLATTERED,
)
