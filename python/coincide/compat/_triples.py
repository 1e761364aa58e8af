"""NLTK's (coder, item, label) rows as codes, and the core's figures for pairs of coders."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from coincide import _core
from coincide._columns.columns import Column
from coincide._columns.values import Values, object_array, pandas_null
from coincide._core.coefficients import Definition, Fit
from coincide._core.data import Dataset
from coincide._core.distances import Distance
from coincide._errors import InputError
from coincide.compat import _annotations
from coincide.compat._annotations import LabelDistance
from coincide.compat._peers import Declined

CODER, ITEM, LABEL = range(3)

_DISAGREEMENT = 2  # its place among a kappa's sums
_MAX_TABULATED = 3_000  # beyond, a table of pairs costs more than NLTK's call for each item

_DERIVED = ("_columns", "_item_codes", "dataset")

Pairs = Sequence[tuple[Any, Any]]


def _encode_ids(ids: list[Any]) -> Column:
    if (text := _core.encode.encode_texts([ids], None)) is not None:
        column = Column(text[0], Values.decoded(text[1]))
    elif (numbers := _core.encode.numbers_of(ids, None)) is not None:
        column = Column(*numbers.encode())
    else:
        codes, found, _ = _core.encode.objects_by_equality(tuple(ids))
        column = Column(codes, object_array(found))
    if column.has_missing:
        raise InputError("an item is None or NaN; give each item an id, or drop those rows")
    return column


class Triples:
    """Values are told apart as a dict tells them apart."""

    def __init__(self, rows: Iterable[Any] = (), missing: frozenset[Any] = frozenset()) -> None:
        self.coder_codes: dict[Any, int] = {}
        self.label_codes: dict[Any, int] = {}
        self.items: list[Any] = []  # by row
        self._batches = [(np.empty(0, np.uint32),) * 2]  # the rows' coders and labels
        self.extend(rows, missing)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _DERIVED}

    def extend(self, rows: Iterable[Any], missing: frozenset[Any]) -> None:
        known = self.coder_codes, self.label_codes
        sizes = list(map(len, known))
        try:
            coders, items, labels = _core.compat.split_triples(rows, *known, missing, pandas_null())
        except BaseException:
            for codes, size in zip(known, sizes, strict=True):
                while len(codes) > size:
                    codes.popitem()
            raise
        if self.items:
            self._batches.append((coders, labels))
            self.items += items
        else:
            self._batches, self.items = [(coders, labels)], items
        for name in _DERIVED:
            vars(self).pop(name, None)

    @property
    def labels(self) -> list[Any]:
        return list(self.label_codes)

    @cached_property
    def _columns(self) -> tuple[Column, Column, Column]:
        if len(self._batches) > 1:
            coders, labels = zip(*self._batches, strict=True)
            self._batches = [(np.concatenate(coders), np.concatenate(labels))]
        return (
            Column(self._batches[0][0], object_array(list(self.coder_codes))),
            _encode_ids(self.items),
            Column(self._batches[0][1], object_array(self.labels)),
        )

    @cached_property
    def _item_codes(self) -> dict[Any, int]:
        ids = self._columns[ITEM].values.tolist()
        return dict(zip(ids, range(len(ids)), strict=True))

    @cached_property
    def dataset(self) -> Dataset:
        return _annotations.assemble(*self._columns)

    def __iter__(self) -> Iterator[tuple[Any, Any, Any]]:
        coders, _, labels = self._columns
        return zip(
            coders.values[coders.codes], self.items, labels.values[labels.codes], strict=True
        )

    def of_item(self, item: Any) -> list[tuple[Any, Any, Any]]:
        (coders, _, labels), rows = self._columns, self._where({ITEM: item})
        found = zip(
            coders.values[coders.codes[rows]], labels.values[labels.codes[rows]], strict=True
        )
        return [(coder, item, label) for coder, label in found]

    def count(self, values: Mapping[int, Any]) -> float:
        return float(np.count_nonzero(self._where(values)))

    def _where(self, values: Mapping[int, Any]) -> Any:
        matches = True
        for field, value in values.items():
            codes = getattr(self, ("coder_codes", "_item_codes", "label_codes")[field])
            matches &= self._columns[field].codes == codes.get(value, len(codes))
        return matches

    def nominal_fit(self, define: Callable[[Distance], Definition]) -> Fit:
        return Fit(define(Distance.nominal(len(self.label_codes))), self.dataset)

    def mean_distances(self, function: LabelDistance, pairs: Pairs) -> list[float]:
        size = len(self.label_codes)

        def together() -> Any:
            if size > _MAX_TABULATED:
                message = f"a distance function is limited to {_MAX_TABULATED:,} distinct labels"
                raise Declined(InputError(message))
            return _annotations.coincidences(self.dataset, size)

        distance = self._distance(function, together)
        # From the sum itself: 1 - observed would lose small distances on a wide scale.
        return [
            float(fit.sums[_DISAGREEMENT]) / fit.n_items * distance.largest
            for fit in self._fits(distance, pairs)
        ]

    def chance_agreements(self, pairs: Pairs) -> list[float]:
        distance = Distance.nominal(len(self.label_codes))
        return [fit.expected for fit in self._fits(distance, pairs, complete=False)]

    def weighted_kappas(self, function: LabelDistance, pairs: Pairs) -> list[float]:
        distance = self._distance(function, lambda: np.ones((len(self.label_codes),) * 2, bool))
        kappas = [fit.value for fit in self._fits(distance, pairs)]
        if any(map(math.isnan, kappas)):
            raise ZeroDivisionError("weighted kappa is undefined: chance gives no disagreement")
        return kappas

    def _distance(self, function: LabelDistance, needed: Callable[[], Any]) -> Distance:
        if not self.label_codes:
            raise ZeroDivisionError("this needs data, and there is none")
        matrix = _annotations.tabulate(function, self.labels, needed)
        if isinstance(matrix, Distance):
            return matrix
        # NLTK passes such a function its arguments in the order of the rows.
        if np.abs(matrix - matrix.T).max() > 1e-14 * matrix.max() or matrix.min() < -1e-14:
            raise Declined(InputError("the distance must be symmetric, and never negative"))
        return Distance.matrix(matrix, len(matrix), 1.0)

    def _fits(self, distance: Distance, pairs: Pairs, complete: bool = True) -> Iterator[Fit]:
        """Cohen's kappa for each pair, on the items that both labelled."""
        data, coders = self.dataset, self.coder_codes
        n_labels = data.labels_per_rater()
        for a, b in pairs:
            if a not in coders or b not in coders or a == b:
                raise Declined(RuntimeError(f"{a!r} and {b!r} are not two of the coders"))
            both, chosen = [coders[a], coders[b]], np.zeros(len(coders), bool)
            chosen[both] = True
            theirs = data if len(coders) == 2 else data.subset(None, chosen, False)[0]
            fit = Fit(_core.coefficients.cohen_kappa(distance, both[0]), theirs)
            if not fit.n_items or (complete and max(n_labels[both]) > fit.n_items):
                raise RuntimeError(
                    f"coders {a!r} and {b!r} did not label the same items; alpha() allows gaps, "
                    "and so do coincide's own coefficients"
                )
            yield fit
