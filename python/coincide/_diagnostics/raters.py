"""One row a rater."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import values_or_none
from coincide._core.coefficients import Fit
from coincide._data.contents import Contents, Rated, contents_of
from coincide._data.scale import Level
from coincide._diagnostics import evidence
from coincide._diagnostics.arguments import check_count
from coincide._diagnostics.columns import kappa_of
from coincide._diagnostics.evidence import Floats
from coincide._diagnostics.joined import JoinedMetric, joined
from coincide._diagnostics.levels import Metric, metric_of
from coincide._errors import InputError, about
from coincide._inference.intervals import check_confidence_level
from coincide._notes import Notes, note
from coincide._study import Study
from coincide._table import Table

_GOLD_FIGURES = ("accuracy", "accuracy_low", "accuracy_high", "kappa", "kappa_low", "kappa_high")


def rater_stats(
    ratings: Rated | Study,
    level: Level = None,
    *,
    period: float | None = None,
    min_labels: int = 10,
    confidence_level: float = 0.95,
    pool: bool = False,
) -> Table:
    """How well each rater agrees with their co-raters and with gold answers, and who stands out.

    A rater is flagged if their kappa is under half that of the other raters, and the shortfall is
    significant at a false discovery rate of 5% over all the raters tested.

    Parameters
    ----------
    ratings : Ratings or Study
        For a study, each row sums over the questions, with chance taken in each.
    level, period
        How labels are compared, as in `krippendorff_alpha`.
    min_labels : int
        Nobody is flagged on fewer comparisons than this.
    confidence_level : float
        Of the intervals against gold.
    pool : bool, default False
        With ``by=``, take chance over all the groups and not within each.

    Returns
    -------
    Table
        ``rater``, ``n_labels``; ``n_compared`` (labels on items with a co-rater), ``agreement``,
        ``kappa``; ``alpha_without``; ``n_gold``, ``gold_accuracy`` and ``gold_kappa``, the last two
        also with ``_low`` and ``_high``; ``favoured_label``, ``label_bias``, ``score_bias``;
        ``flagged`` and ``reason``. What does not apply is NaN or None.

    Examples
    --------
    >>> import coincide as co
    >>> grid = {"a": [1, 2] * 20, "b": [1, 2] * 20, "c": [1, 1, 2, 2] * 10}
    >>> table = co.rater_stats(co.Ratings.from_wide(grid, rows="items"))
    >>> table["kappa"].tolist(), table["rater"][table["flagged"]].tolist()
    ([0.5, 0.5, 0.0], ['c'])
    """
    check_count("min_labels", min_labels)
    check_confidence_level(confidence_level)
    if isinstance(ratings, Study):
        metrics = []
        for question, own in ratings.items():
            with about(question):
                metrics.append(_metric(own, level, period, pool))
        return table_of_raters(joined(metrics), min_labels, confidence_level)
    return table_of_raters(_metric(ratings, level, period, pool), min_labels, confidence_level)


def _metric(ratings: Rated, level: Level, period: float | None, pool: bool) -> Metric:
    contents = contents_of(ratings).pooled(pool)
    contents.items_for("rater_stats")
    contents.raters_for("rater_stats")
    return metric_of(contents, level, period)


def table_of_raters(metric: Metric, min_labels: int, confidence_level: float) -> Table:
    contents, comparisons = metric.contents, metric.against_co_raters()
    peers = comparisons.by_rater(metric.scores())
    tests = {"co-raters": evidence.shortfall(peers, comparisons, min_labels)}
    without, alpha_notes = _alpha_without(metric, comparisons)
    del comparisons
    against_gold, gold_notes = metric.against_gold()
    gold = None
    if against_gold is not None:
        gold = against_gold.by_rater(None)
        tests["gold"] = evidence.shortfall(gold, against_gold, min_labels)
    reasons, flag_notes = _reasons(contents, peers, gold, tests, min_labels)

    n_labels = contents.data.labels_per_rater().astype(np.int64)
    columns = {
        "n_labels": n_labels,
        "n_compared": peers["n"].astype(np.int64),
        "agreement": 1 - peers["observed"],
        "kappa": kappa_of(peers),
        "alpha_without": without,
        **_gold_columns(gold, tests, metric, confidence_level),
        "favoured_label": values_or_none(contents.scale.values, peers["favourite"]),
        "label_bias": peers["favourite_share"] - peers["favourite_share_in_references"],
        "score_bias": peers["score_bias"],
        "flagged": reasons != "",
        "reason": reasons,
    }
    active = np.flatnonzero(n_labels)
    return Table(
        {
            "rater": contents.raters_for("rater_stats").select(active),
            **{name: c[active] for name, c in columns.items()},
        },
        (*metric.notes, *gold_notes, *alpha_notes, *flag_notes),
    )


def _alpha_without(
    metric: Metric, comparisons: _core.diagnostics.Comparisons
) -> tuple[NDArray[np.float64], Notes]:
    """By rater id; NaN with a note where it would hold up all the other columns."""
    data = metric.contents.for_chance
    if isinstance(metric, JoinedMetric):  # a study has no one alpha
        return np.full(data.n_rater_ids, np.nan), ()
    if data.within_groups:
        return comparisons.alpha_without_raters(), ()
    if metric.level == "ordinal":
        definition = _core.coefficients.ordinal_alpha(metric.contents.scale.size)
    else:
        definition = _core.coefficients.krippendorff_alpha(metric.distance())
    try:
        return _core.inference.values_without_raters(Fit(definition, data)), ()
    except InputError as limit:
        return np.full(data.n_rater_ids, np.nan), (note("no_alpha_without", reason=limit),)


def _gold_columns(
    gold: NDArray[Any] | None,
    tests: dict[str, evidence.Shortfall],
    metric: Metric,
    confidence_level: float,
) -> dict[str, NDArray[Any]]:
    if gold is None:
        size = metric.contents.data.n_rater_ids
        n, figures = np.zeros(size), [np.full(size, np.nan)] * len(_GOLD_FIGURES)
    else:
        n, worth, accuracy = gold["n"], tests["gold"].n_effective, 1 - gold["observed"]
        figures = [accuracy, *evidence.wilson(accuracy, worth, confidence_level)]
        figures += [
            kappa_of(gold),
            *evidence.kappa_interval(gold, worth, metric.level == "nominal", confidence_level),
        ]
    named = {f"gold_{name}": figure for name, figure in zip(_GOLD_FIGURES, figures, strict=True)}
    return {"n_gold": n.astype(np.int64), **named}


def _reasons(
    contents: Contents,
    peers: NDArray[Any],
    gold: NDArray[Any] | None,
    tests: dict[str, evidence.Shortfall],
    min_labels: int,
) -> tuple[NDArray[Any], Notes]:
    """Why each rater id is flagged; the empty text if they are not."""
    counts = contents.data.labels_per_category()
    one_label = evidence.one_label_p_values(
        peers, tests["co-raters"].n_effective, counts / max(counts.sum(), 1), min_labels
    )
    reasons = np.full(len(peers), "", object)
    for name, (kappa, others, p_value, _) in tests.items():
        records = gold if name == "gold" and gold is not None else peers
        if name == "co-raters":  # the better of two tests; the second has a choice of labels
            p_value = np.where(np.isnan(p_value), np.nan, np.fmin(p_value / 0.8, one_label / 0.2))
        poor = evidence.adjusted(p_value) <= evidence.FALSE_DISCOVERY_RATE / len(tests)
        poor &= kappa < evidence.POOR_SHARE * others
        if name == "co-raters" and poor.any():
            # Someone who had the hardest items, or a careless partner, does no worse than those
            # beside them.
            beside = _core.diagnostics.co_rater_means(contents.data, kappa, poor)
            poor &= ~(kappa >= evidence.POOR_SHARE * beside) & ~_all_at_chance(beside, others)
        flagged = np.flatnonzero(poor)
        figures = zip(
            kappa_of(records[flagged]), records["n"][flagged], others[flagged], strict=True
        )
        reasons[flagged[reasons[flagged] != ""]] += "; "
        reasons[flagged] += np.array(
            [
                f"kappa {own:z.2f} with {name} on {n:,.0f} labels, where others reach {rest:.2f}"
                for own, n, rest in figures
            ],
            object,
        )
    mostly = (reasons != "") & ~np.isnan(one_label)
    reasons[mostly] += "; nearly always gives the same label"

    untested = np.logical_and.reduce([np.isnan(test.p_value) for test in tests.values()])
    n_untested = np.count_nonzero(untested & (contents.data.labels_per_rater() > 0))
    return reasons, (note("untested", int(n_untested), least=min_labels),) if n_untested else ()


def _all_at_chance(beside: Floats, others: Floats) -> NDArray[np.bool_]:
    """Where the co-raters agree with nobody either, the items may be at fault."""
    return beside < evidence.POOR_SHARE**2 * others
