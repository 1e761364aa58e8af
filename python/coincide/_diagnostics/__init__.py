"""Where disagreement comes from: raters, items, labels, time and groups."""

from coincide._diagnostics.categories import category_stats
from coincide._diagnostics.groups import by_group, by_question
from coincide._diagnostics.items import consensus, item_stats
from coincide._diagnostics.over_time import drift
from coincide._diagnostics.pairs import pairwise_agreement
from coincide._diagnostics.planning import items_needed, overlap_stats
from coincide._diagnostics.raters import rater_stats

__all__ = [
    "by_group",
    "by_question",
    "category_stats",
    "consensus",
    "drift",
    "item_stats",
    "items_needed",
    "overlap_stats",
    "pairwise_agreement",
    "rater_stats",
]
