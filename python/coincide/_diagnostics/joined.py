"""The questions of a study as one set of labels, for what sums over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coincide._columns.columns import MISSING, Codes, Column, concatenate
from coincide._columns.values import Values
from coincide._core.distances import Distance
from coincide._data.build import group_rows, with_item_columns
from coincide._data.contents import Contents
from coincide._data.scale import LabelScale
from coincide._diagnostics.levels import Gold, Metric
from coincide._errors import InputError
from coincide._notes import note


@dataclass(frozen=True)
class JoinedMetric(Metric):
    """Each question keeps its own labels and distances, scaled to at most 1."""

    answers: Gold

    def distance(self) -> Distance:
        return self.answers.distance

    def gold(self) -> Gold | None:
        return self.answers if (self.answers.of_item != MISSING).any() else None


def joined(metrics: Sequence[Metric]) -> JoinedMetric:
    """A question is a group. The answers about one item may vary together, so it is a cluster."""
    parts = [metric.contents for metric in metrics]
    if any(part.scale.mirrored for part in parts):
        raise InputError("preferences cannot be summed with other questions; take them one by one")
    golds = [metric.gold() or _no_gold(metric) for metric in metrics]
    n_codes, n_items = (
        [gold.n_categories for gold in golds],
        [part.data.n_item_ids for part in parts],
    )
    items, raters, codes = zip(*(part.data.labels() for part in parts), strict=True)
    who = concatenate(
        [
            Column(own, part.raters_for("rater_stats"))
            for own, part in zip(raters, parts, strict=True)
        ]
    ).sorted()
    data = group_rows(
        _end_to_end(items, n_items), who, _end_to_end(codes, n_codes), "error", False
    ).data

    groups = [
        part.per_item["by"] if part.within_groups else _one_group(n)
        for part, n in zip(parts, n_items, strict=True)
    ]
    units = [
        part.per_item.get("cluster")
        or Column(np.arange(n, dtype=np.uint32), part.items_for("rater_stats"))
        for part, n in zip(parts, n_items, strict=True)
    ]
    per_item = {
        "by": _end_to_end([group.codes for group in groups], [group.n_values for group in groups]),
        "cluster": concatenate([Column(unit.codes, unit.dictionary) for unit in units]),
    }
    contents = Contents(
        data,
        LabelScale(np.full(sum(n_codes), None)),
        Values.positions(sum(n_items)),
        who.dictionary,
    )
    answers = Gold(
        _end_to_end([gold.of_item for gold in golds], n_codes).codes,
        Distance.joined([gold.distance for gold in golds]),
        sum(n_codes),
        tuple(each for gold in golds for each in gold.notes),
    )
    level = "nominal" if all(metric.level == "nominal" for metric in metrics) else None
    notes = dict.fromkeys(each for metric in metrics for each in metric.notes)
    return JoinedMetric(
        with_item_columns(contents, per_item), level, None, (note("summed"), *notes), answers
    )


def _no_gold(metric: Metric) -> Gold:
    contents = metric.contents
    return Gold(
        np.full(contents.data.n_item_ids, MISSING, np.uint32),
        metric.distance(),
        contents.scale.size,
        (),
    )


def _one_group(n_items: int) -> Column:
    return Column(np.zeros(n_items, np.uint32), Values.positions(1))


def _end_to_end(codes: Sequence[Codes], sizes: Sequence[int]) -> Column:
    """Each question's codes after those of the one before."""
    starts = np.cumsum([0, *sizes], dtype=np.uint32)
    shifted = [
        np.where(own == MISSING, own, own + start)
        for own, start in zip(codes, starts, strict=False)
    ]
    return Column(np.concatenate(shifted), Values.positions(sum(sizes)))
