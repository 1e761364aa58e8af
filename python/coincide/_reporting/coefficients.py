"""The coefficients that suit a level, each with its intervals and its reading."""

import math
from typing import Any

import coincide
from coincide._data.scale import Categories
from coincide._diagnostics.shared_scale import check_shared_scale
from coincide._errors import InputError
from coincide._estimate import Estimate
from coincide._files.options import listed, option
from coincide._inference.raters import MIN_RATERS
from coincide._ratings import Ratings
from coincide._reporting.plain import Json
from coincide._reporting.settings import ALPHA, COEFFICIENTS, Settings
from coincide._scales import SCALES, resolve_scale

SET_LEVELS = ("masi", "jaccard")
SCORE_LEVELS = ("ordinal", "interval", "ratio", "polar", "circular")
_LONGEST_SCALE = 12
_WEIGHTS_OF_LEVEL = {
    "ordinal": "quadratic",
    "interval": "quadratic",
    "ratio": "ratio",
    "polar": "bipolar",
    "circular": "circular",
}


def check_level(categories: Categories | None, settings: Settings) -> None:
    """Refuse a level that the labels cannot have. A condensed tally has no categories."""
    level = settings.level
    if level is None and (categories is None or categories.fractional or categories.ordinal):
        raise InputError(
            f"The labels are scores, so say how to compare them: {option('level', 'interval')}, "
            "ordinal, ratio, or nominal if only exact matches count."
        )
    if categories is None:
        return
    examples = listed(categories.values[:13])
    if level in SCORE_LEVELS and not (categories.numeric or categories.declared):
        raise InputError(
            f"The {level} level needs an order, and the labels {examples} have none. List them "
            f"from lowest to highest with {option('categories')}, or take stray text out of "
            f"numbers with {option('missing')} or {option('recode')}."
        )
    if level == "circular" and settings.period is None and not categories.declared:
        raise InputError(
            f"The circular level needs the length of the cycle, such as {option('period', 24)}, or "
            f"the whole scale in {option('categories')}."
        )
    if level in SET_LEVELS and not isinstance(categories.values[0], frozenset | tuple):
        raise InputError(
            f"The {level} level compares sets of labels, and {examples} are not sets. Say what "
            f"divides the labels in a cell with {option('separator')}."
        )


def weights_for(settings: Settings) -> str | None:
    """The kappa family's counterpart of the level. It has none for a stated period or poles."""
    if settings.weights or settings.period or settings.endpoints:
        return settings.weights
    return _WEIGHTS_OF_LEVEL.get(settings.level or "")


def _choose(labels: Any, categories: Categories | None, settings: Settings) -> list[str]:
    """The names of the coefficients to show, in their order."""
    names = {ALPHA, settings.coefficient, *settings.also}
    if settings.level == "interval" or settings.icc_form:
        names.add("icc")
    if categories is not None:
        names |= {"percent_agreement", "fleiss_kappa"}
        # AC's chance term counts the categories, which sets and measurements do not have.
        is_measured = categories.fractional or (
            settings.level in SCORE_LEVELS and categories.size > _LONGEST_SCALE
        )
        if settings.level not in SET_LEVELS and not is_measured:
            names.add("gwet_ac")
        if _n_raters(labels) == 2:
            names.add("cohen_kappa")
    return [name for name in COEFFICIENTS if name in names]


def arguments(name: str, labels: Any, settings: Settings) -> Json:
    """The keywords of a coefficient's function."""
    if name == ALPHA:
        level = settings.level or "nominal"
        return {"level": level, "period": settings.period, "endpoints": settings.endpoints}
    if name == "icc":
        return {"form": settings.icc_form or ("A,1" if _n_raters(labels) else "1,1")}
    # Raw agreement is exact unless weights are asked for: with partial credit it is always high.
    return {"weights": settings.weights if name == "percent_agreement" else weights_for(settings)}


def compute(name: str, labels: Any, settings: Settings) -> Estimate:
    estimate: Estimate = getattr(coincide, name)(labels, **arguments(name, labels, settings))
    return estimate


def describe_all(
    labels: Any, categories: Categories | None, settings: Settings
) -> tuple[Json, list[str]]:
    """The coefficients by name, and notes on any that nobody asked for and that cannot be had."""
    asked = {ALPHA, settings.coefficient, *settings.also, settings.icc_form and "icc"}
    described, notes = {}, []
    for name in _choose(labels, categories, settings):
        try:
            described[name] = describe(name, labels, settings, over_raters=True)
        except InputError as error:
            if name in asked:
                raise
            notes.append(f"{name} is not shown: {error}.")
    return described, notes


def describe(name: str, labels: Any, settings: Settings, over_raters: bool = False) -> Json:
    estimate = compute(name, labels, settings)
    check_shared_scale(estimate._coefficient, estimate._contents)  # pooled groups need one too
    level = settings.confidence_level
    interval: Any = (
        estimate.confidence_interval(level)
        if settings.bootstrap is None
        else estimate.bootstrap(settings.bootstrap, confidence_level=level, rng=settings.seed)
    )
    both = None
    if over_raters and _n_raters(labels) >= MIN_RATERS and not math.isnan(estimate.value):
        low, high, _ = estimate.confidence_interval(level, over="both")
        both = {"low": low, "high": high}
    raw = name == "percent_agreement"
    return {
        "title": "Raw agreement" if raw else estimate._coefficient.title,
        "variant": estimate._coefficient.variant,
        "value": estimate.value,
        "low": interval.low,
        "high": interval.high,
        "method": interval.method,
        "over_items_and_raters": both,
        **readings(name, estimate.value, interval.low),
        "scale": None if raw else _scale(name),
        "n_items": estimate.n_items,
        "notes": [note for note in estimate.notes if note not in labels.notes],
    }


def readings(name: str, value: float, low: float) -> Json:
    """The band of the value, and that of its interval's lower end."""
    if name == "percent_agreement":
        return {"reading": None, "reading_low": None}
    scale = resolve_scale(None, name)
    return {"reading": scale.band(value), "reading_low": scale.band(low)}


def _scale(name: str) -> Json:
    scale = resolve_scale(None, name)
    known_as = next(key for key, each in SCALES.items() if each is scale)
    return {"name": known_as, "edges": scale.edges, "bands": scale.names}


def _n_raters(labels: Any) -> int:
    return (labels.n_raters or 0) if isinstance(labels, Ratings) else 0
