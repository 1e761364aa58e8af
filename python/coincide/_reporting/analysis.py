"""From labels to the report's document. docs/report.md describes its keys."""

import warnings
from collections.abc import Callable
from typing import Any

from coincide import _core
from coincide._data.scale import Categories
from coincide._errors import InputError, UndefinedAgreementWarning
from coincide._files.options import option
from coincide._inference.raters import MIN_RATERS
from coincide._ratings import Ratings
from coincide._reporting import apart, coefficients, findings, shares
from coincide._reporting.gate import gate
from coincide._reporting.headline import Parts, split
from coincide._reporting.plain import Json, to_plain
from coincide._reporting.settings import Settings
from coincide._reporting.source import Source

SCHEMA = 1
Progress = Callable[[str], None]


def analyse(source: Source, settings: Settings, options: Json, progress: Progress) -> Json:
    """`options` are recorded, so that the run can be repeated."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UndefinedAgreementWarning)  # the notes give the reason
        document: Json = to_plain(_document(source, settings, options, progress))
    if settings.fail_under is not None:
        document["gate"] = gate(document, settings.coefficient, float(settings.fail_under))
    return document


def _document(source: Source, settings: Settings, options: Json, progress: Progress) -> Json:
    parts = split(source.labels, settings) if isinstance(source.labels, Ratings) else None
    if parts is None and settings.judges:
        raise InputError(f"A tally does not know its raters, which {option('judges')} needs.")
    labels: Any = parts.headline if parts else source.labels
    categories = None if getattr(labels, "condensed", False) else labels._contents.categories
    coefficients.check_level(categories, settings)

    progress("Computing intervals")
    described, omitted = coefficients.describe_all(labels, categories, settings)
    progress("Looking at labels, raters and items")
    document = {
        "schema": SCHEMA,
        "version": _core.__version__,
        "seed": settings.seed,
        "options": options,
        "input": {
            "files": source.paths,
            "kind": source.kind,
            "columns": source.columns,
            "left_out": source.left_out,
            "n_items": source.labels.n_items,
            "n_raters": source.n_raters,
            "n_labels": source.labels.n_labels,
        },
        "n_items": labels.n_items,
        "n_raters": labels.n_raters if parts else source.n_raters,
        "n_labels": labels.n_labels,
        "n_categories": categories.size if categories else None,
        "level": settings.level or "nominal",
        "confidence_level": settings.confidence_level,
        "resampled": "clusters" if _has_clusters(labels) else "items",
        "coefficients": described,
        **shares.label_findings(labels._contents if categories else None, settings),
        **_diagnoses(parts, settings, described[settings.coefficient]["value"]),
        "gate": None,
    }
    notes = [*omitted, *_advice(parts, categories, settings), *source.labels.notes]
    return document | {"notes": notes}


def _diagnoses(parts: Parts | None, settings: Settings, pooled: float) -> Json:
    return {
        "groups": parts and apart.groups(parts, settings, pooled),
        "judges": parts and apart.judges(parts, settings),
        "controls": parts and apart.controls(parts, settings),
        "raters": parts and findings.raters(parts, settings),
        "items": parts and findings.items(parts.headline, settings),
        "drift": parts and findings.over_time(parts.people, settings),
    }


def _has_clusters(labels: Any) -> bool:
    moments = getattr(labels, "_moments", None)
    return bool(moments.clustered if moments else labels._contents.data.has_clusters)


def _advice(parts: Parts | None, categories: Categories | None, settings: Settings) -> list[str]:
    notes = []
    if settings.level is None and categories:
        if isinstance(categories.values[0], frozenset):
            notes.append("Sets agree only if they are equal; --level masi gives partial credit.")
        elif categories.size > 2 and (categories.numeric or categories.declared):
            notes.append(
                "Only exact matches count. If the labels are a scale, pass --level ordinal."
            )
    if parts is None:
        notes.append(
            "The labels were reduced to a tally, which keeps nothing about single raters or items."
        )
    elif 2 < (parts.headline.n_raters or 0) < MIN_RATERS:
        notes.append(
            f"The intervals hold for these raters; one over raters needs {MIN_RATERS} of them."
        )
    return notes
