"""Every function meets every kind of ratings, and gives a result or an InputError."""

import functools

import numpy as np
import pytest

import coincide as co

pytestmark = pytest.mark.filterwarnings("ignore::coincide.UndefinedAgreementWarning")

ITEM, RATER = np.divmod(np.arange(36), 3)
TRUTH = ITEM % 3 + 1
LABEL = np.where(np.arange(36) % 5 == 0, RATER + 1, TRUTH)
ROWS = {"item": ITEM, "rater": RATER, "label": LABEL, "gold": TRUTH, "time": ITEM * 1.0}
ROWS |= {"batch": ITEM // 6, "prompt": ITEM // 2}
PREFERENCES = ROWS | {
    "first": np.where(ITEM % 2, "x", "y"),
    "second": np.where(ITEM % 2, "y", "x"),
    "winner": np.array(["x", "y", "tie"])[LABEL - 1],
}


def long(label=LABEL, gold=TRUTH, **options):
    rows = ROWS | {"label": label, "gold": gold}
    roles = {"by": "batch", "cluster": "prompt", "gold": "gold", "time": "time"}
    return co.Ratings.from_long(rows, **roles, **options)


def as_sets(labels):
    return [frozenset(range(label)) for label in labels]


def as_text(labels):
    return np.array(["low", "mid", "high"])[labels - 1]


def table():
    return co.Ratings.from_table([[45, 5], [10, 40]])


def preferences():
    return co.Ratings.from_pairs(PREFERENCES, by="batch", time="time")


# What a kind of ratings has, and what a function needs, in the same words.
LONG = {"raters", "items", "groups", "times", "order", "scores", "classes", "profiles"}
BARE = LONG - {"groups", "times"}
TALLY = BARE - {"raters", "items"}
PAIRS = (LONG - {"scores"}) | {"order shown"}
TWO = {"at most two"}

KINDS = {
    "numbers": (long, LONG),
    "booleans": (lambda: long(LABEL > 1, TRUTH > 1), LONG),
    "text": (lambda: long(as_text(LABEL), as_text(TRUTH)), LONG - {"order", "scores"}),
    "ordered text": (
        lambda: long(as_text(LABEL), as_text(TRUTH), categories=["low", "mid", "high"]),
        LONG,
    ),
    "unused categories": (lambda: long(categories=range(7)), LONG),
    "one category": (lambda: long(LABEL * 0, TRUTH * 0), LONG),
    "sets": (
        lambda: long(as_sets(LABEL), as_sets(TRUTH)),
        (LONG - {"order", "scores"}) | {"sets"},
    ),
    "fractions": (lambda: long(LABEL + ITEM / 16), LONG - {"classes"}),
    "gaps": (lambda: long(np.where(np.arange(36) % 7 == 1, np.nan, LABEL)), LONG),
    "anonymous": (lambda: long(rater=None), LONG - {"raters"}),
    "two raters": (lambda: long().drop(raters=[2]), LONG | TWO),
    "one item": (lambda: long().select(items=[0]), LONG),
    "wide": (lambda: co.Ratings.from_wide(LABEL.reshape(12, 3), rows="items"), BARE),
    "counts": (lambda: co.Ratings.from_counts([[3, 0], [1, 2], [0, 1]]), BARE - {"raters"}),
    "table": (table, (BARE - {"items"}) | TWO),
    "preferences": (preferences, PAIRS),
    "preferences of two": (lambda: preferences().drop(raters=[2]), PAIRS | TWO),
    "tally": (lambda: long().tally(), TALLY),
    "tally of a table": (lambda: table().tally(), TALLY | TWO),
    "tally of preferences": (lambda: preferences().tally(), TALLY - {"scores"}),
    "condensed tally": (
        lambda: co.Ratings.from_wide(
            np.random.default_rng(0).random((9000, 3)), rows="items"
        ).tally(),
        {"order", "scores"},
    ),
}

given = functools.partial
FUNCTIONS = {
    "percent_agreement": (co.percent_agreement, {"profiles"}),
    "cohen_kappa": (co.cohen_kappa, {"raters"} | TWO),
    "scott_pi": (co.scott_pi, TWO),
    "fleiss_kappa": (co.fleiss_kappa, {"profiles"}),
    "conger_kappa": (co.conger_kappa, {"raters"}),
    "light_kappa": (co.light_kappa, {"raters"}),
    "brennan_prediger": (co.brennan_prediger, {"profiles"}),
    "gwet_ac": (co.gwet_ac, {"profiles"}),
    "weighted gwet_ac": (given(co.gwet_ac, weights="linear"), {"profiles", "order"}),
    "alpha": (co.krippendorff_alpha, {"classes"}),
    "ordinal alpha": (given(co.krippendorff_alpha, level="ordinal"), {"profiles", "order"}),
    "interval alpha": (given(co.krippendorff_alpha, level="interval"), {"order"}),
    "masi alpha": (given(co.krippendorff_alpha, level="masi"), {"sets"}),
    "one-way icc": (given(co.icc, form="1,1"), {"scores"}),
    "two-way icc": (given(co.icc, form="A,k"), {"scores", "raters"}),
    "kappa_indices": (co.kappa_indices, {"raters"} | TWO),
    "coincidence_matrix": (co.coincidence_matrix, {"profiles"}),
    "contingency_table": (co.contingency_table, {"raters"} | TWO),
    "rater_stats": (co.rater_stats, {"raters", "items", "classes"}),
    "pairwise_agreement": (co.pairwise_agreement, {"raters", "items", "classes"}),
    "item_stats": (co.item_stats, {"items", "classes"}),
    "category_stats": (co.category_stats, {"profiles"}),
    "overlap_stats": (co.overlap_stats, {"profiles"}),
    "consensus": (co.consensus, {"items"}),
    "drift": (given(co.drift, window=4), {"times", "raters", "classes"}),
    "by_group": (given(co.by_group, coefficient=co.fleiss_kappa), {"groups"}),
    "judge_agreement": (lambda r: co.judge_agreement(r, judges=[0]), {"raters", "classes"}),
    "noise_ceiling": (co.noise_ceiling, {"profiles", "classes"}),
    "held_out_score": (given(co.held_out_score, metric=lambda a, b: a == b), {"profiles"}),
    "position_bias": (co.position_bias, {"order shown"}),
    "report": (co.report, {"classes"}),
}


@functools.cache
def build(kind):
    return KINDS[kind][0]()


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("kind", KINDS)
def test_answers_just_when_the_ratings_have_what_it_needs(kind, function):
    ratings, has = build(kind), KINDS[kind][1]
    call, needs = FUNCTIONS[function]
    if not needs <= has:
        with pytest.raises(co.InputError):
            call(ratings)
        return
    result = call(ratings)
    assert result is not None
    assert str(result)
    if isinstance(result, co.Estimate) and not np.isnan(result.value):
        interval = result.confidence_interval()
        assert interval.low <= result.value <= interval.high <= 1
        assert interval.low < interval.high
