"""The coefficients that suit a level, each with its intervals and its reading."""

import math
from typing import Any

from coincide._data.contents import Contents
from coincide._data.scale import SCORE_LEVELS, SET_LEVELS
from coincide._errors import InputError
from coincide._estimate import estimate, measurement_of
from coincide._inference.coefficient import COEFFICIENTS
from coincide._inference.intervals import MIN_RATERS
from coincide._notes import Note, note
from coincide._reporting.plain import Json
from coincide._reporting.settings import ALPHA, SHOWN_ORDER, Settings
from coincide._scales import SCALES

_LONGEST_SCALE = 12
_WEIGHTS_OF_LEVEL = {
    "ordinal": "quadratic",
    "interval": "quadratic",
    "ratio": "ratio",
    "polar": "bipolar",
    "circular": "circular",
}


def weights_for(settings: Settings) -> str | None:
    """The kappa family's counterpart of the level. It has none for a stated period or poles."""
    if settings.weights or settings.period or settings.endpoints:
        return settings.weights
    return _WEIGHTS_OF_LEVEL.get(settings.level or "")


def _choose(labels: Contents, settings: Settings) -> list[str]:
    """The names of the coefficients to show, in their order."""
    names, scale = {ALPHA, settings.coefficient, *settings.also}, labels.scale
    if settings.level == "interval" or settings.icc_form:
        names.add("icc")
    if not labels.data.is_condensed:
        names |= {"percent_agreement", "fleiss_kappa"}
        # AC's chance term counts the categories, which sets and measurements do not have.
        is_measured = scale.fractional or (
            settings.level in SCORE_LEVELS and scale.size > _LONGEST_SCALE
        )
        if settings.level not in SET_LEVELS and not is_measured:
            names.add("gwet_ac")
        if labels.n_raters == 2:
            names.add("cohen_kappa")
    return [name for name in SHOWN_ORDER if name in names]


def arguments(name: str, labels: Contents, settings: Settings) -> Json:
    """The keywords of a coefficient's function."""
    record = COEFFICIENTS[name]
    if record.option == "level":
        level = settings.level or "nominal"
        return {"level": level, "period": settings.period, "endpoints": settings.endpoints}
    if record.option == "form":
        return {"form": settings.icc_form or ("A,1" if labels.rater_ids else "1,1")}
    # Raw agreement is exact unless weights are asked for: with partial credit it is always high.
    return {"weights": weights_for(settings) if record.scale else settings.weights}


def describe_all(labels: Contents, settings: Settings) -> tuple[Json, list[Note]]:
    """The coefficients by name, and notes on any that nobody asked for and that cannot be had."""
    asked = {ALPHA, settings.coefficient, *settings.also, settings.icc_form and "icc"}
    described, notes = {}, []
    for name in _choose(labels, settings):
        try:
            described[name] = describe(name, labels, settings, over_raters=True)
        except InputError as error:
            if name in asked:
                raise
            notes.append(note("not_shown", name=name, reason=error))
    return described, notes


def describe(name: str, labels: Contents, settings: Settings, over_raters: bool = False) -> Json:
    result = estimate(COEFFICIENTS[name], labels, **arguments(name, labels, settings))
    measured, level = measurement_of(result), settings.confidence_level
    interval: Any = (
        result.confidence_interval(level)
        if settings.bootstrap is None
        else result.bootstrap(settings.bootstrap, confidence_level=level, rng=settings.seed)
    )
    both = None
    if over_raters and (labels.n_raters or 0) >= MIN_RATERS and not math.isnan(result.value):
        low, high, _ = result.confidence_interval(level, over="both")
        both = {"low": low, "high": high}
    scale = measured.coefficient.scale
    return {
        "title": measured.title if scale else "Raw agreement",
        "variant": measured.variant,
        "value": result.value,
        "low": interval.low,
        "high": interval.high,
        "method": interval.method,
        "over_items_and_raters": both,
        **readings(name, result.value, interval.low),
        "scale": scale
        and {"name": scale, "edges": SCALES[scale].edges, "bands": SCALES[scale].names},
        "n_items": result.n_items,
        "notes": measured.notes,
        "note_kinds": [each.kind for each in measured.notes],
    }


def readings(name: str, value: float, low: float) -> Json:
    """The band of the value, and that of its interval's lower end."""
    scale = COEFFICIENTS[name].scale
    return {
        key: scale and SCALES[scale].band(x)
        for key, x in (("reading", value), ("reading_low", low))
    }
