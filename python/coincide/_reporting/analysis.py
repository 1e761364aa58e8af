"""From labels to the report's document. docs/report.md describes its keys."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

from coincide import _core
from coincide._data.contents import Contents
from coincide._errors import InputError, UndefinedAgreementWarning, about, option
from coincide._files.loading import Loaded, Question
from coincide._inference.intervals import MIN_RATERS
from coincide._notes import Note, note
from coincide._reporting import apart, coefficients, findings, shares
from coincide._reporting.gate import gate, study_gate
from coincide._reporting.headline import Parts, split
from coincide._reporting.plain import Json, to_plain
from coincide._reporting.settings import Settings

SCHEMA = 2  # for several questions; the report on one is of schema 1
Progress = Callable[[str], None]


def analyse(source: Loaded, settings: Settings, options: Json, progress: Progress) -> Json:
    """`options` are recorded, so that the run can be repeated."""
    settings.check_against(source.questions)
    start = {"version": _core.__version__, "seed": settings.seed, "options": options}
    reports: dict[Any, Json] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UndefinedAgreementWarning)  # the notes give the reason
        for question, own in source.questions.items():
            with about(question):
                found = _document(source, own, settings.of_question(question, own), progress)
            reports[question] = report = to_plain({"schema": 1, **start, **found})
            if settings.fail_under is not None:
                report["gate"] = gate(report, settings.coefficient, float(settings.fail_under))
        if None in reports:
            return reports[None]
        raters = findings.summed_rater_table(source, settings)
    document: Json = to_plain(
        {
            "schema": SCHEMA,
            **start,
            "input": _input(source, source.left_out, *source.questions.values())
            | _study_counts(source),
            "confidence_level": settings.confidence_level,
            "coefficient": settings.coefficient,
            "questions": reports,
            "raters": None if raters is None else findings.weakest_raters(raters),
        }
    )
    return document | {"gate": study_gate(document["questions"])}


def _input(source: Loaded, left_out: Mapping[str, int], *questions: Question) -> Json:
    return {
        "files": source.paths,
        "kind": source.kind,
        "columns": source.columns,
        "left_out": left_out,
        "unused": source.unused,
        "notes": list(
            dict.fromkeys(
                n for own in questions for n in own.contents.notes if n.kind == "marker_kept"
            )
        ),
    }


def _study_counts(source: Loaded) -> Json:
    questions = source.questions.values()
    return {
        "n_questions": len(questions),
        "n_raters": len(set[object]().union(*(own.raters for own in questions))) or None,
        "n_labels": sum(own.contents.data.totals()[1] for own in questions),
    }


def _document(source: Loaded, own: Question, settings: Settings, progress: Progress) -> Json:
    whole, n_raters = own.contents.pooled(settings.pool), len(own.raters) or None
    parts = split(whole, settings) if whole.item_ids or whole.rater_ids else None
    if parts is None and settings.judges:
        raise InputError(f"A tally does not know its raters, which {option('judges')} needs.")
    labels = parts.headline if parts else whole
    condensed = labels.data.is_condensed
    labels.scale.checked_level(settings.level, settings.endpoints, settings.period)
    if condensed and settings.level is None:
        raise InputError(f"The labels are scores, so pass {option('level', 'interval')}.")

    progress("Computing intervals")
    described, omitted = coefficients.describe_all(labels, settings)
    progress("Looking at labels, raters and items")
    document = {
        "input": _input(source, own.left_out, own) | _counts(whole, n_raters),
        **_counts(labels, labels.n_raters if parts else n_raters),
        "n_categories": None if condensed else labels.scale.size,
        "level": settings.level or "nominal",
        "confidence_level": settings.confidence_level,
        "resampled": "clusters" if labels.data.has_clusters else "items",
        "within_groups": labels.for_chance.within_groups,
        "coefficients": described,
        **shares.label_findings(labels, settings),
        **_diagnoses(parts, settings, described[settings.coefficient]["value"]),
        "gate": None,
    }
    notes = [*omitted, *_advice(parts, labels, settings), *whole.notes]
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


def _counts(labels: Contents, n_raters: int | None) -> Json:
    n_items, n_labels = labels.data.totals()
    return {"n_items": n_items, "n_raters": n_raters, "n_labels": n_labels}


def _advice(parts: Parts | None, labels: Contents, settings: Settings) -> list[Note]:
    notes, scale = [], labels.scale
    if settings.level is None:
        if isinstance(scale.values[0], frozenset):
            notes.append(note("equal_sets"))
        elif scale.size > 2 and (scale.numeric or scale.declared):
            notes.append(note("may_be_ordinal"))
    if parts is None:
        notes.append(note("tallied"))
    elif 2 < (labels.n_raters or 0) < MIN_RATERS:
        notes.append(note("few_raters", least=MIN_RATERS))
    return notes
