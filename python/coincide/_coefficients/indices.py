"""Why two raters' kappa is what it is."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from coincide import _core
from coincide._coefficients.two_raters import first_of_two, pair_contents
from coincide._core.distances import Distance
from coincide._errors import public, warn_undefined


@public
class KappaIndices(NamedTuple):
    """The indices have no sign, so the order of the raters and categories does not matter."""

    prevalence_index: float
    bias_index: float
    pabak: float
    maximum_kappa: float
    kappa: float


def kappa_indices(
    a: Any,
    b: Any = None,
    *,
    categories: Iterable[Any] | None = None,
    missing: Any = None,
    pool: bool = False,
) -> KappaIndices:
    """The prevalence and bias indices, PABAK and the largest kappa that the margins allow.

    The arguments are `cohen_kappa`'s. Only items that both raters labelled count.

    Returns
    -------
    KappaIndices
        ``prevalence_index`` runs from 0 (evenly used categories) to 1 (only one is used), and
        ``bias_index`` from 0 (the raters use each equally often) to 1. For the table
        [[a, b], [c, d]] they are abs(a - d) / n and abs(b - c) / n. ``pabak`` is the kappa with
        both at 0; ``maximum_kappa`` the highest with these margins; ``kappa`` is Cohen's.

    Examples
    --------
    >>> import coincide as co
    >>> [round(x, 2) for x in co.kappa_indices(co.Ratings.from_table([[80, 10], [5, 5]]))]
    [0.75, 0.05, 0.7, 0.77, 0.32]
    """
    contents = pair_contents(a, b, categories, missing)
    first, size = first_of_two(contents, "kappa_indices"), contents.scale.size
    definition = _core.coefficients.cohen_kappa(Distance.nominal(size), first)
    fit = contents.pooled().fit(definition)
    if math.isnan(fit.value):
        reason = "only one category was used" if fit.n_items else "no item was rated twice"
        warn_undefined(f"Kappa and its maximum are undefined: {reason}.")
    prevalence, bias, maximum = _core.coefficients.margin_indices(fit)
    pabak = (size * fit.observed - 1) / (size - 1) if size > 1 else math.nan
    if not contents.pooled(pool).for_chance.within_groups:
        return KappaIndices(prevalence, bias, pabak, maximum, fit.value)
    within = contents.fit(definition)
    stretch = (1 - fit.expected) / (1 - within.expected)  # less disagreement is left to chance
    pabak, maximum = (1 - (1 - value) * stretch for value in (pabak, maximum))
    return KappaIndices(prevalence, bias, pabak, maximum, within.value)
