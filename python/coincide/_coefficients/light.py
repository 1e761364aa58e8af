"""Light's kappa."""

from functools import cached_property

import numpy as np

from coincide import _core
from coincide._coefficients.distances import Weights
from coincide._coefficients.kappa import weighted
from coincide._data.contents import Rated, contents_of
from coincide._estimate import Estimate

_ENOUGH_SHARED_ITEMS = 10


class _LightEstimate(Estimate):
    @cached_property
    def _pairs(self) -> tuple[int, int, int]:
        assert self._coefficient.distance
        distance = self._coefficient.distance
        return _core.coefficients.count_pairs(self._fit, distance, _ENOUGH_SHARED_ITEMS)

    def _why_undefined(self) -> str:
        if self._fit.most_labels < 2:
            return super()._why_undefined()
        return "Undefined: each pair of raters used only one category on the items they share."

    def _extra_notes(self) -> tuple[str, ...]:
        n_overlapping, n_defined, n_thin = self._pairs
        n_raters = int(np.count_nonzero(self._contents.data.labels_per_rater()))
        n_pairs, notes = n_raters * (n_raters - 1) // 2, []
        if 0 < n_defined < n_pairs:
            notes.append(
                f"This is the mean over {n_defined:,} of {n_pairs:,} pairs of raters: "
                f"{n_pairs - n_overlapping:,} share no item, and {n_overlapping - n_defined:,} "
                "have no kappa because both gave one label throughout."
            )
        if n_defined and n_thin and n_pairs > 1:
            notes.append(
                f"Pairs that share fewer than {_ENOUGH_SHARED_ITEMS} items ({n_thin:,}) count as "
                "much as the others and pull the mean towards 0; conger_kappa does not."
            )
        return (*notes, *super()._extra_notes())


def light_kappa(ratings: Rated, weights: Weights = None) -> Estimate:
    """Light's kappa: the mean of Cohen's over the pairs of raters. `weights` as in `cohen_kappa`.

    With gaps, each pair is compared on the items they share. Pairs that share none, or whose kappa
    is undefined, are left out and counted in the notes. At most 500,000 pairs may share items, and
    fewer if there are more than 8 categories.

    Examples
    --------
    >>> import coincide as co
    >>> raters = [[1, 2, 1, 2], [1, 2, 2, 2], [1, 2, 1, 2]]
    >>> round(co.light_kappa(co.Ratings.from_wide(raters, rows="raters")).value, 3)
    0.667
    """
    contents = contents_of(ratings)
    n = contents.data.n_rater_ids
    return weighted(
        "light_kappa",
        "Light's kappa",
        lambda distance: _core.coefficients.light_kappa(distance, n),
        contents,
        weights,
        _LightEstimate,
    )
