"""One row a pair of raters."""

from coincide import _core
from coincide._data.contents import Rated, contents_of
from coincide._data.scale import Level
from coincide._diagnostics.arguments import check_count
from coincide._diagnostics.levels import metric_of
from coincide._notes import note
from coincide._table import Table


def pairwise_agreement(
    ratings: Rated,
    level: Level = None,
    *,
    period: float | None = None,
    min_overlap: int = 2,
    pool: bool = False,
) -> Table:
    """Raw agreement and Cohen's kappa for each two raters, on the items that both labelled.

    Parameters
    ----------
    ratings : Ratings
    level, period
        How labels are compared, as in `krippendorff_alpha`. With "interval", kappa is the
        quadratically weighted one.
    min_overlap : int
        Pairs that share fewer items are left out. One item says nothing about kappa.
    pool : bool, default False
        With ``by=``, take chance over all the groups and not within each.

    Returns
    -------
    Table
        ``rater_a``, ``rater_b``, ``n_items``, ``agreement`` and ``kappa``, which is NaN where both
        raters gave one and the same label throughout.

    Examples
    --------
    >>> import coincide as co
    >>> grid = {"a": [1, 2, 1, 2], "b": [1, 2, 2, 2], "c": [None, None, None, 2]}
    >>> co.pairwise_agreement(co.Ratings.from_wide(grid, rows="items"), "nominal")
    rater_a  rater_b  n_items  agreement  kappa
    a        b              4      0.750  0.500
    Only pairs that share at least 2 items are listed.
    """
    contents = contents_of(ratings).pooled(pool)
    contents.items_for("pairwise_agreement")
    ids = contents.raters_for("pairwise_agreement")
    check_count("min_overlap", min_overlap)
    metric = metric_of(contents, level, period)
    pairs = _core.diagnostics.pair_agreement(contents.for_chance, metric.distance(), min_overlap)
    return Table(
        {
            "rater_a": ids.select(pairs["first"]),
            "rater_b": ids.select(pairs["second"]),
            **{name: pairs[name] for name in ("n_items", "agreement", "kappa")},
        },
        (*metric.notes, note("min_overlap", least=min_overlap))
        if min_overlap > 1
        else metric.notes,
    )
