"""In place of ``nltk.metrics.agreement.AnnotationTask``."""

import functools
import math
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import combinations
from operator import itemgetter
from typing import Any, TypeVar, cast

import numpy as np

from coincide import _core
from coincide._columns.containers import array_numbers
from coincide._core.coefficients import Fit
from coincide._core.data import Dataset
from coincide._errors import InputError
from coincide.compat import _annotations
from coincide.compat._annotations import DEFAULT_DISTANCE, LabelDistance
from coincide.compat._peers import Declined, original
from coincide.compat._triples import CODER, ITEM, LABEL, Triples

__all__ = ["AnnotationTask"]

_Method = TypeVar("_Method", bound=Callable[..., Any])
_STEPS = (
    *("agr", "Ao", "avg_Ao", "Ae_kappa", "kappa_pairwise", "Disagreement", "Do_Kw_pairwise"),
    *("weighted_kappa_pairwise", "_grouped_data", "_pairwise_average"),
)
_FIELDS = itemgetter("coder", "item", "labels")


def _or_original(method: _Method) -> _Method:
    """Let NLTK answer what the method declines, from rows without gaps or repeats."""

    @functools.wraps(method)
    def call(self: "AnnotationTask", *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        except Declined as declined:
            error = declined.error
        return getattr(self._original(error), method.__name__)(*args, **kwargs)

    return cast(_Method, call)


class AnnotationTask:
    """Coders' labels for items, with NLTK's coefficients (Artstein and Poesio's notation).

    Parameters
    ----------
    data : iterable of (coder, item, label), optional
    distance : function of two labels
        By default 0 for equal labels and otherwise 1.
    missing_values : collection, optional
        Labels that mean "no label". NaN always does.

    Attributes
    ----------
    C, I, K : set
        The coders, items and labels.
    data : list of dict
        The rows. It is built when first read; from then on every method reads it afresh, in case
        it was changed, which is slower.

    Examples
    --------
    >>> from coincide.compat.nltk import AnnotationTask
    >>> first = [("a", item, label) for item, label in enumerate([1, 2, 1, 2])]
    >>> second = [("b", item, label) for item, label in enumerate([1, 2, 2, 2])]
    >>> task = AnnotationTask(first + second)
    >>> task.kappa(), round(task.alpha(), 4)
    (0.5, 0.5333)
    """

    _loaded: Triples

    def __init__(
        self,
        data: Iterable[Any] | None = None,
        distance: LabelDistance = DEFAULT_DISTANCE,
        missing_values: Iterable[Hashable] | None = None,
    ) -> None:
        self.distance = distance
        self.missing_values = frozenset(() if missing_values is None else missing_values)
        if data is not None:
            self.load_array(data)

    # The class is to show the signature of __init__.
    @functools.wraps(__init__, assigned=())  # type: ignore[misc]
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        newer = len(args) > 3 or kwargs.keys() - {"data", "distance", "missing_values"}
        if newer and cls is AnnotationTask:
            error = TypeError("AnnotationTask takes data, distance and missing_values")
            return original("nltk", "AnnotationTask", error)(*args, **kwargs)
        task = super().__new__(cls)
        task._loaded = Triples()
        return task

    def __init_subclass__(cls) -> None:
        """A subclass that overrides one of NLTK's steps gets NLTK's methods, which call them."""
        ours = vars(AnnotationTask)
        if all(getattr(cls, name, None) is ours.get(name) for name in _STEPS):
            return
        error = TypeError("overriding a step of AnnotationTask's coefficients needs NLTK installed")
        for name, method in vars(original("nltk", "AnnotationTask", error)).items():
            kept = name.startswith("__") or name == "load_array"
            if not kept and getattr(cls, name, None) is ours.get(name):
                setattr(cls, name, method)

    @functools.cached_property
    def C(self) -> set[Any]:
        return set(self._loaded.coder_codes)

    @functools.cached_property
    def I(self) -> set[Any]:  # noqa: E743
        return set(self._loaded.items)

    @functools.cached_property
    def K(self) -> set[Any]:
        return set(self._loaded.label_codes)

    @functools.cached_property
    def data(self) -> list[dict[str, Any]]:
        return _as_dicts(self._loaded)

    def __str__(self) -> str:
        rows = ((c, i.replace("_", "\t"), ",".join(k)) for c, i, k in self._rows())
        return "\r\n".join(f"{coder}\t{item}\t{labels}" for coder, item, labels in rows)

    def load_array(self, array: Iterable[Any]) -> None:
        """Add (coder, item, label) rows."""
        built, missing = vars(self), frozenset(self.missing_values)
        if not built.keys().isdisjoint(("C", "I", "K", "data")):
            added = Triples(array, missing)
            for name, values in zip(
                "CIK", (added.coder_codes, added.items, added.label_codes), strict=True
            ):
                built.get(name, set()).update(values)
            built.get("data", []).extend(_as_dicts(added))
            array = added
        self._loaded.extend(array, missing)
        _annotations.check_label_count(len(self._loaded.label_codes))

    def agr(self, cA: Any, cB: Any, i: Any, data: Any = None) -> float:
        """Agreement between two coders on one item."""
        rows = map(_FIELDS, data) if data else self._rows().of_item(i)
        labels = {coder: label for coder, item, label in rows if item == i and coder in (cA, cB)}
        if cA not in labels or cB not in labels:
            raise RuntimeError(f"coders {cA!r} and {cB!r} did not both label item {i!r}")
        in_order = list(labels.values())
        return 1.0 - float(self.distance(in_order[0], in_order[-1]))

    def Nk(self, k: Any) -> float:
        """The number of rows with label `k`."""
        return self._rows().count({LABEL: k})

    def Nik(self, i: Any, k: Any) -> float:
        """The number of rows that give item `i` label `k`."""
        return self._rows().count({ITEM: i, LABEL: k})

    def Nck(self, c: Any, k: Any) -> float:
        """The number of rows in which coder `c` gives label `k`."""
        return self._rows().count({CODER: c, LABEL: k})

    def N(self, k: Any = None, i: Any = None, c: Any = None) -> float:
        """Deprecated in NLTK: use `Nk`, `Nik` or `Nck`."""
        warnings.warn("N() is deprecated; use Nk, Nik or Nck", DeprecationWarning, stacklevel=2)
        if k is None or (i is not None and c is not None):
            raise InputError("pass k, with at most one of i and c")
        return self.Nck(c, k) if c is not None else self.Nk(k) if i is None else self.Nik(i, k)

    @_or_original
    def Ao(self, cA: Any, cB: Any) -> float:
        """Observed agreement between two coders: 1 less their mean distance."""
        return 1 - self._rows().mean_distances(self.distance, [(cA, cB)])[0]

    @_or_original
    def avg_Ao(self) -> float:
        """The mean of `Ao` over all pairs of coders."""
        return 1 - _mean(self._rows().mean_distances(self.distance, self._pairs()))

    @_or_original
    def Do_Kw_pairwise(self, cA: Any, cB: Any, max_distance: float = 1.0) -> float:
        """Two coders' mean distance, as a share of `max_distance`."""
        return self._rows().mean_distances(self.distance, [(cA, cB)])[0] / max_distance

    @_or_original
    def Do_Kw(self, max_distance: float = 1.0) -> float:
        """The mean of `Do_Kw_pairwise` over all pairs of coders."""
        return _mean(self._rows().mean_distances(self.distance, self._pairs())) / max_distance

    @_or_original
    def Ae_kappa(self, cA: Any, cB: Any) -> float:
        """The chance that two coders give the same label, from each one's own shares."""
        return self._rows().chance_agreements([(cA, cB)])[0]

    def S(self) -> float:
        """Bennett, Alpert and Goldstein's S: chance is a uniform guess among `K`."""
        if not self.K:
            raise InputError("S needs data, and there is none")
        return _beyond_chance(self.avg_Ao(), 1 / len(self.K))

    def pi(self) -> float:
        """Scott's pi, which for more than two coders is Fleiss' kappa."""
        observed, rows = self.avg_Ao(), self._rows()
        return _beyond_chance(observed, rows.nominal_fit(_core.coefficients.fleiss_kappa).expected)

    def kappa_pairwise(self, cA: Any, cB: Any) -> float:
        """Cohen's kappa for two coders."""
        return _beyond_chance(self.Ao(cA, cB), self.Ae_kappa(cA, cB))

    @_or_original
    def kappa(self) -> float:
        """The mean of `kappa_pairwise` over all pairs of coders: Light's kappa."""
        rows, pairs = self._rows(), self._pairs()
        observed = [1 - distance for distance in rows.mean_distances(self.distance, pairs)]
        return _mean(list(map(_beyond_chance, observed, rows.chance_agreements(pairs))))

    def multi_kappa(self) -> float:
        """Davies and Fleiss's kappa, which is Conger's."""
        return _beyond_chance(self.avg_Ao(), _mean(self._rows().chance_agreements(self._pairs())))

    def weighted_kappa_pairwise(self, cA: Any, cB: Any, max_distance: float = 1.0) -> float:
        """Cohen's weighted kappa for two coders. `max_distance` cancels out of it."""
        return self._weighted_kappa([(cA, cB)])

    def weighted_kappa(self, max_distance: float = 1.0) -> float:
        """The mean of `weighted_kappa_pairwise` over all pairs of coders."""
        return self._weighted_kappa(self._pairs())

    @_or_original
    def Disagreement(self, label_freqs: Mapping[Any, int]) -> float:
        """The mean distance between two labels drawn, without replacement, from these counts."""
        counts = np.array(list(label_freqs.values()), np.float64)
        if counts.sum() in (0, 1):
            raise ZeroDivisionError("disagreement needs at least two labels")
        if (counts % 1).any():
            raise Declined(InputError("the frequencies must be whole numbers"))
        distance = _annotations.alpha_distance(self.distance, list(label_freqs), lambda: counts > 0)
        pool = Dataset.from_counts(array_numbers(counts), len(counts))
        return Fit(_core.coefficients.krippendorff_alpha(distance), pool).expected

    @_or_original
    def alpha(self) -> float:
        """Krippendorff's alpha. Items may lack labels."""
        rows = self._rows()
        return _annotations.alpha(rows.dataset, rows.labels, self.distance)

    def _rows(self) -> Triples:
        return Triples(map(_FIELDS, self.data)) if "data" in vars(self) else self._loaded

    def _pairs(self) -> list[tuple[Any, Any]]:
        # In the order of the data, so that sums do not depend on the hash seed.
        codes = self._loaded.coder_codes
        return list(combinations(sorted(self.C, key=lambda coder: codes.get(coder, -1)), 2))

    def _weighted_kappa(self, pairs: list[tuple[Any, Any]]) -> float:
        try:
            return _mean(self._rows().weighted_kappas(self.distance, pairs))
        except Declined as declined:
            task = self._original(declined.error)
        return _mean([task.weighted_kappa_pairwise(*pair) for pair in pairs])

    def _original(self, error: Exception) -> Any:
        rows = self._rows()
        _ = rows.dataset  # refuses conflicting rows
        return original("nltk", "AnnotationTask", error)(dict.fromkeys(rows), self.distance)


def _as_dicts(rows: Triples) -> list[dict[str, Any]]:
    return [{"coder": coder, "labels": label, "item": item} for coder, item, label in rows]


def _mean(by_pair: list[float]) -> float:
    if not by_pair:
        raise ZeroDivisionError("this needs at least two coders")
    return math.fsum(by_pair) / len(by_pair)


def _beyond_chance(observed: float, expected: float) -> float:
    """NLTK weights observed agreement by the distance and chance agreement not at all."""
    if not math.isclose(expected, 1):
        return (observed - expected) / (1 - expected)
    if math.isclose(observed, 1):
        return 1.0
    raise InputError("chance agreement is 1 and observed is not; equal labels need distance 0")
