"""One row a rater and time window."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.values import Values
from coincide._data.contents import Rated, contents_of
from coincide._data.scale import Level
from coincide._diagnostics import evidence
from coincide._diagnostics.arguments import check_count, check_share
from coincide._diagnostics.columns import kappa_of
from coincide._diagnostics.levels import metric_of
from coincide._diagnostics.windows import Width, timeline
from coincide._errors import InputError, check_choice
from coincide._notes import counted
from coincide._table import Table

_REFERENCES = ("co-raters", "gold")
_OWN_FALL = 0.8  # the least share of their co-raters' mean fall that a flagged rater's must be


class _Series(NamedTuple):
    """The core's records, for each rater or for the pool."""

    windows: NDArray[Any]
    falls: NDArray[Any]

    def n_windows(self, marked: NDArray[Any] | None = None) -> NDArray[Any]:
        return np.bincount(self.windows["series"], marked, len(self.falls))


def drift(
    ratings: Rated,
    *,
    window: Width,
    per_rater: bool = True,
    against: str | None = None,
    level: Level = None,
    period: float | None = None,
    min_fall: float = 0.1,
    min_labels: int = 10,
    pool: bool = False,
) -> Table:
    """Agreement over time, for each rater or for the whole pool, and where it really fell.

    Parameters
    ----------
    ratings : Ratings
        Built with ``time=``.
    window : str, timedelta or number
        Such as "7d", "12h", "30min" or "2w"; a number if the times are numbers.
    per_rater : bool
        False gives one row a window, for all labels together.
    against : {"gold", "co-raters"}, optional
        By default gold for those who have gold labels in two windows, or in their only one.
    level, period
        How labels are compared, as in `krippendorff_alpha`.
    min_fall : float
        The smallest fall, in units of kappa, that is flagged. It must also be significant at a
        false discovery rate of 5%, allowing for every rater and starting window tried.
    min_labels : int
        The comparisons needed both before a fall and in it.
    pool : bool, default False
        With ``by=``, take chance over all the groups and not within each.

    Returns
    -------
    Table
        ``rater`` unless pooled; ``window``, its start; ``n_labels``; ``against``, ``n_compared``,
        ``agreement`` and ``kappa``; ``flagged`` in the windows of a fall, and its size ``fall``.

    Examples
    --------
    >>> import coincide as co
    >>> gold = [0, 1] * 40
    >>> rows = {"item": range(80), "rater": ["a"] * 80, "label": gold[:40] + [0] * 40}
    >>> ratings = co.Ratings.from_long(
    ...     {**rows, "gold": gold, "time": range(80)}, gold="gold", time="time"
    ... )
    >>> co.drift(ratings, window=40, level="nominal")
    rater  window  n_labels  against  n_compared  agreement  kappa  flagged   fall
    a           0        40  gold             40      1.000  1.000  False
    a          40        40  gold             40      0.500  0.000  True     0.987
    """
    contents = contents_of(ratings).pooled(pool)
    if "time" not in contents.per_label:
        raise InputError(
            "drift needs each label's time; build the ratings with from_long(time=...)"
        )
    ids = contents.raters_for("drift for each rater (per_rater=True)") if per_rater else None
    if against is not None:
        check_choice("against", against, _REFERENCES)
    check_share("min_fall", min_fall)
    check_count("min_labels", min_labels)
    metric = metric_of(contents, level, period)
    line = timeline(contents.per_label["time"], window)

    def follow(comparisons: _core.diagnostics.Comparisons) -> _Series:
        return _Series(*_core.diagnostics.drift(comparisons, line.windows, per_rater, min_labels))

    gold, notes = (None, ()) if against == "co-raters" else metric.against_gold()
    if gold is None and against == "gold":
        raise InputError("no item has a gold answer; build the ratings with from_long(gold=...)")
    series = follow(metric.against_co_raters() if gold is None else gold)
    on_gold = np.full(len(series.falls), gold is not None)
    peers = series
    if gold is not None and against is None:
        on_gold = series.n_windows(series.windows["n_compared"] > 0) >= np.minimum(
            series.n_windows(), 2
        )
        if not on_gold.all():
            peers = follow(metric.against_co_raters())
            series.falls[~on_gold] = peers.falls[~on_gold]
            np.copyto(series.windows, peers.windows, where=~on_gold[series.windows["series"]])

    rows, falls = series
    fell = evidence.adjusted(falls["p_value"]) <= evidence.FALSE_DISCOVERY_RATE
    fell &= falls["size"] >= min_fall
    if per_rater and (suspects := fell & ~on_gold).any():
        beside = _core.diagnostics.co_rater_means(contents.data, peers.falls["size"], suspects)
        # When one rater slips, the others agree with them less too. Every fall in agreement shows
        # on both sides, so half of the co-raters' fall is not this rater's doing.
        fell &= ~(falls["size"] < np.maximum(_OWN_FALL * beside, min_fall + beside / 2))
    owner, place = rows["series"], rows["window"]
    flagged = fell[owner] & (falls["first"][owner] <= place) & (place <= falls["last"][owner])

    notes += counted(untimed=line.n_unknown)
    columns = {
        "window": line.starts[place],
        "n_labels": rows["n_labels"],
        "against": Values.of(np.array(_REFERENCES, object)).select(on_gold[owner].view(np.uint8)),
        "n_compared": rows["n_compared"],
        "agreement": 1 - rows["observed"],
        "kappa": kappa_of(rows),
        "flagged": flagged,
        "fall": np.where(flagged, falls["size"][owner], np.nan),
    }
    names = {} if ids is None else {"rater": ids.select(owner)}
    return Table({**names, **columns}, (*metric.notes, *notes))
