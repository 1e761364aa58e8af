"""What is reported beside the headline: groups, judges and controls."""

import numpy as np

from coincide import _core
from coincide._data.subsets import narrowed, subset
from coincide._diagnostics import by_group
from coincide._errors import listed
from coincide._judging import judge_agreement
from coincide._notes import note
from coincide._reporting import coefficients
from coincide._reporting.headline import Parts, grouped
from coincide._reporting.plain import Json
from coincide._reporting.settings import ALPHA, Settings


def groups(parts: Parts, settings: Settings, pooled: float) -> Json | None:
    if "by" not in parts.people.per_item:
        return None
    name, ratings = settings.coefficient, grouped(parts)
    table = by_group(
        ratings,
        name,
        confidence_level=settings.confidence_level,
        **coefficients.arguments(name, ratings, settings),
    )
    rows = [row | coefficients.readings(name, row["value"], row["low"]) for row in table.rows()]
    notes, values = list(table.notes), table["value"][~np.isnan(table["value"])]
    if settings.pool and len(values) > 1 and pooled > values.max():
        notes.append(note("pooled_above"))
    return {"coefficient": name, "rows": rows, "notes": notes}


def judges(parts: Parts, settings: Settings) -> Json | None:
    if not settings.judges:
        return None
    ratings = parts.everything
    if parts.controls is not None:
        ratings = narrowed(subset(ratings, ~parts.controls, None))
    present = [judge for judge in settings.judges if judge in ratings.raters]
    weights, rows, notes = coefficients.weights_for(settings), [], []
    if present:
        table = judge_agreement(
            ratings, judges=present, weights=weights, confidence_level=settings.confidence_level
        )
        rows, notes = table.rows(), [each for each in table.notes if each not in ratings.notes]
    if absent := [judge for judge in settings.judges if judge not in present]:
        notes.append(note("only_controls", judges=listed(absent)))
    pooled = coefficients.describe(ALPHA, ratings, settings)
    return {"weights": weights, "rows": rows, "pooled": pooled, "notes": notes}


def controls(parts: Parts, settings: Settings) -> Json | None:
    if parts.controls is None:
        return None
    alone = narrowed(subset(parts.people, parts.controls, None))
    items, (n_items, n_labels) = (
        np.flatnonzero(parts.controls).astype(np.uint32),
        alone.data.totals(),
    )
    gold = alone.per_item["gold"]
    answers = alone.scale.codes_of(gold.values)[gold.codes[items]]
    n_right = _core.diagnostics.votes_for(alone.data, items, answers).sum()
    return {
        "n_items": n_items,
        "n_labels": n_labels,
        "gold_accuracy": n_right / n_labels,
        "alone": coefficients.describe(ALPHA, alone, settings),
        "pooled": coefficients.describe(ALPHA, parts.people, settings),
    }
