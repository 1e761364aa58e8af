"""A judge, such as a language model, beside the human raters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes
from coincide._columns.values import to_list
from coincide._data.contents import Contents, Rated, contents_of
from coincide._data.scale import Weights, as_values
from coincide._errors import InputError, listing
from coincide._inference.intervals import check_confidence_level
from coincide._judging.measured import Measured
from coincide._notes import note
from coincide._table import Table


def judge_agreement(
    ratings: Rated,
    *,
    judges: Any,
    exclude: Any = (),
    weights: Weights = None,
    confidence_level: float = 0.95,
    pool: bool = False,
) -> Table:
    """Whether each judge agrees with the humans as well as they agree with each other.

    Parameters
    ----------
    ratings : Ratings
    judges : rater id, or a list of them
        Every other rater counts as a human.
    exclude : label, or a list of them
        Labels that enter no comparison, whoever gave them: ``["tie"]`` gives the figures without
        ties. An item on which the judge gave one still counts towards `human_agreement`.
    weights : str or matrix, optional
        Partial credit on an ordered scale, as in `cohen_kappa`.
    confidence_level : float
    pool : bool, default False
        With ``by=``, take chance over all the groups and not within each.

    Returns
    -------
    Table
        One row a judge, over the items that it labelled.

        - `agreement`: the chance that it and a random human agree on a random one of `n_items`.
        - `human_agreement`: the same for two different humans.
        - `difference`, `low`, `high`: the first less the second with its interval, both taken on
          the `n_paired` items that have the judge's label and two humans'.
        - `kappa`, `human_kappa`, `kappa_difference`, `kappa_low`, `kappa_high`: the same,
          corrected for chance.

    Examples
    --------
    >>> import coincide as co
    >>> labels = {"ann": [1, 1, 2, 2], "bo": [1, 1, 2, 1], "llm": [1, 2, 2, 2]}
    >>> table = co.judge_agreement(co.Ratings.from_wide(labels, rows="items"), judges="llm")
    >>> table["agreement"], table["human_agreement"], table["difference"]
    (array([0.625]), array([0.75]), array([-0.125]))
    """
    contents = contents_of(ratings).pooled(pool)
    check_confidence_level(confidence_level)
    if contents.rater_ids is None:
        raise InputError(
            "judge_agreement needs to know who gave each label; read the rater column too"
        )
    codes = _judge_codes(contents.rater_ids.array, contents.data.labels_per_rater() > 0, judges)
    if weights is None and contents.scale.fractional:
        raise InputError(
            "the labels are fractional scores, which rarely match exactly, so any judge would look "
            "as good as a human; pass weights='linear' or 'quadratic'"
        )
    excluded = _excluded(contents, exclude)
    distance = contents.scale.weighted(weights, symmetric=True)
    figures = _core.judging.compare(contents.for_chance, codes, excluded, distance)
    judge, humans, gap, kappa, human_kappa, kappa_gap = (
        Measured(*figures[i::6].T) for i in range(6)
    )
    # With exact matches a judge gains most on an item by siding with one of two who differ.
    best = 0.5 if weights is None else 1.0
    low, high = gap.interval(confidence_level, -1.0, best)
    with np.errstate(divide="ignore"):
        stretch = 1 / (1 - kappa_gap.expected)
    kappa_low, kappa_high = kappa_gap.interval(
        confidence_level,
        np.minimum(-stretch, kappa_gap.value - 1),
        np.maximum(best * stretch, kappa_gap.value + best),
    )
    names = contents.rater_ids.take(codes)
    columns = {
        "judge": names,
        "n_items": judge.n_items.astype(np.int64),
        "agreement": judge.value,
        "human_agreement": humans.value,
        "n_paired": gap.n_items.astype(np.int64),
        "difference": gap.value,
        "low": low,
        "high": high,
        "kappa": kappa.value,
        "human_kappa": human_kappa.value,
        "kappa_difference": kappa_gap.value,
        "kappa_low": np.maximum(kappa_low, np.minimum(-2, kappa_gap.value)),
        "kappa_high": np.minimum(kappa_high, np.maximum(2, kappa_gap.value)),
    }
    paired = gap.n_items > 0
    remarks = {
        "judge_alone": judge.n_items == 0,
        "judge_unpaired": (judge.n_items > 0) & ~paired,
        "judge_partly_paired": paired & (np.maximum(judge.n_items, humans.n_items) > gap.n_items),
        "judge_undefined": paired & np.isnan(kappa_gap.value),
    }
    notes = [
        note(kind, judges=listing(to_list(names[of]))) for kind, of in remarks.items() if of.any()
    ]
    if excluded.any():
        notes.append(note("excluded", labels=listing(to_list(contents.scale.values[excluded]))))

    return Table(columns, (*notes, *contents.notes))


def _judge_codes(ids: NDArray[Any], active: NDArray[np.bool_], judges: Any) -> Codes:
    names = list(dict.fromkeys(as_values(judges)))
    if isinstance(judges, set | frozenset):
        names.sort(key=repr)
    code_of = dict(zip(to_list(ids[active]), np.flatnonzero(active).tolist(), strict=True))
    unknown = [name for name in names if name not in code_of]
    if unknown or not names:
        problem = f"unknown judges {listing(unknown)}" if unknown else "judges is empty"
        raise InputError(f"{problem}; name some of the raters {listing(code_of, 20)}")
    if len(names) == len(code_of):
        raise InputError("every rater is a judge; leave the humans out of judges")
    return np.array([code_of[name] for name in names], np.uint32)


def _excluded(contents: Contents, exclude: Any) -> NDArray[np.bool_]:
    scale, mirror = contents.scale, contents.scale.mirrored
    excluded = np.zeros(scale.size, bool)
    labels = [] if exclude is None else as_values(exclude)
    for label, code in zip(labels, scale.codes_of(labels) if labels else (), strict=True):
        if code != MISSING:
            excluded[code] = True
        elif not (mirror and label == "tie"):  # a forced choice has no ties to leave out
            raise InputError(
                f"exclude names {label!r}, which is not a label; the labels are "
                f"{listing(scale.labels)}"
            )
    if mirror and (excluded != excluded[::-1]).any():
        raise InputError(
            "excluding a win for one side only would make the result depend on the responses' "
            "names; exclude the same grade for both"
        )
    return excluded
