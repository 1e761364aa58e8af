"""Raters, items, drift, judges, controls and groups."""

from coincide._reporting import coefficients
from coincide._reporting.headline import Parts, narrowed
from coincide._reporting.plain import Json
from coincide._reporting.settings import Settings


def all_findings(parts: Parts | None, settings: Settings) -> Json:
    found: Json = dict.fromkeys(("groups", "judges", "controls", "raters", "items", "drift"))
    if parts is not None and parts.controls is not None:
        found["controls"] = _controls(parts, settings)
    return found


def _controls(parts: Parts, settings: Settings) -> Json:
    controls = narrowed(parts.people._subset(parts.controls, None))
    return {
        "n_items": controls.n_items,
        "n_labels": controls.n_labels,
        "gold_accuracy": None,
        "coefficient": settings.coefficient,
        "alone": coefficients.describe(settings.coefficient, controls, settings),
        "pooled": coefficients.describe(settings.coefficient, parts.people, settings),
    }
