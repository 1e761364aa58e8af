"""In place of ``statsmodels.stats.inter_rater``."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coincide import _core
from coincide._columns.columns import MISSING
from coincide._columns.containers import is_pandas
from coincide._columns.values import to_list
from coincide._core.coefficients import Fit
from coincide._core.data import Dataset
from coincide._core.distances import Distance
from coincide._data.scale import LabelScale
from coincide._data.wide import read_wide
from coincide._errors import InputError, listing
from coincide.compat._arrays import (
    any_missing,
    as_array,
    count_data,
    is_masked,
    positions_in,
    warn_undefined,
)
from coincide.compat._kappa_results import KappaResults, kappa_results
from coincide.compat._peers import Declined, drop_in

__all__ = ["KappaResults", "aggregate_raters", "cohens_kappa", "fleiss_kappa", "to_table"]


@drop_in
def aggregate_raters(data: ArrayLike, n_cat: int | None = None) -> tuple[Any, Any]:
    """Count each item's labels by category. NaN, None and masked cells are not counted.

    Parameters
    ----------
    data : array-like
        Items by raters.
    n_cat : int, optional
        If given, the categories are 0 to ``n_cat - 1``; otherwise the sorted labels.

    Returns
    -------
    counts, categories : ndarray

    Examples
    --------
    >>> from coincide.compat.statsmodels import aggregate_raters
    >>> aggregate_raters([[1, 1, 3], [3, 3, 3]])[0].tolist()
    [[2, 1], [0, 3]]
    """
    cells = as_array(data)
    if cells.ndim and not cells.size and n_cat is None:
        return np.zeros((len(cells), 0), np.int64), cells.ravel()
    labels, found = _read(cells)
    if n_cat is None:
        text_in_lists = isinstance(data, list | tuple) and not found.numeric
        categories = np.array(found.values.tolist(), None if text_in_lists else cells.dtype)
    else:
        categories = np.arange(operator.index(n_cat))
        if not found.numeric or found.fractional:
            raise TypeError("with n_cat the labels must be whole numbers; leave it out")
        labels = _recode(labels, found, positions_in(categories, found), n_cat)
    counts = _core.compat.counts_by_item(labels)
    return counts.reshape(len(cells), len(categories)), categories


@drop_in
def to_table(data: ArrayLike, bins: Any = None) -> tuple[Any, Any]:
    """The contingency table, with one axis a rater, of the items that every rater labelled.

    Parameters
    ----------
    data : array-like
        Items by raters.
    bins : int or array-like, optional
        The number of categories, which then run from 0, or the edges of bins. By default the
        sorted labels.

    Returns
    -------
    table, edges : ndarray

    Examples
    --------
    >>> from coincide.compat.statsmodels import to_table
    >>> to_table([[1, 1], [1, 3], [3, 3]])[0].tolist()
    [[1.0, 1.0], [0.0, 1.0]]
    """
    cells = as_array(data)
    labels, found = _read(cells)
    size = found.size
    edges: Any = np.arange(size + 1) - 0.5
    if bins is not None:
        edges = np.arange(bins + 1) - 0.5 if np.ndim(bins) == 0 else bins
        codes, size = _bin_of(found, np.asarray(edges)), len(edges) - 1
        if np.ndim(bins) == 0:
            labels = _recode(labels, found, codes, size)
        else:  # a histogram leaves out what lies beyond its edges
            labels = labels.recoded(codes, size)
    return _core.compat.cross_table(labels, None).reshape((size,) * cells.shape[1]), edges


@drop_in
def fleiss_kappa(table: ArrayLike, method: str = "fleiss") -> np.float64:
    """Fleiss' kappa, or Randolph's, for the same number of labels on every item.

    Parameters
    ----------
    table : array-like
        Items by categories, as `aggregate_raters` returns it.
    method : {"fleiss", "randolph", "uniform"}
        The last two, or their first four letters, take every category as equally likely.

    Examples
    --------
    >>> from coincide.compat.statsmodels import fleiss_kappa
    >>> print(round(fleiss_kappa([[3, 0], [0, 3], [2, 1]]), 2))
    0.55
    """
    counts = table if type(table) is np.ndarray else as_array(table)
    if counts.ndim != 2 or not counts.size:
        raise InputError(f"expected counts of items by categories, not the shape {counts.shape}")
    if method != "fleiss" and not method.startswith(("rand", "unif")):
        raise Declined(InputError(f"method must be 'fleiss', 'randolph' or 'uniform': {method!r}"))
    define = (
        _core.coefficients.fleiss_kappa
        if method == "fleiss"
        else _core.coefficients.brennan_prediger
    )
    fit = Fit(define(Distance.nominal(counts.shape[1])), count_data(counts))
    if fit.n_labels != len(counts) * fit.most_labels:
        raise AssertionError(
            "the items have different numbers of labels; coincide.fleiss_kappa allows that"
        )
    if math.isnan(kappa := fit.value):
        warn_undefined("kappa needs two labels an item and two categories in use")
    return np.float64(kappa)


@drop_in
def cohens_kappa(
    table: ArrayLike,
    weights: ArrayLike | None = None,
    return_results: bool = True,
    wt: str | None = None,
) -> Any:
    """Cohen's kappa from a contingency table, with its variance and the test against 0.

    Parameters
    ----------
    table : array-like
        Square, with the same categories in the same order on both axes.
    weights : array-like, optional
        A matrix of disagreement weights, or a vector that `wt` turns into one.
    return_results : bool
        If false, return kappa alone.
    wt : {"linear", "ca", "quadratic", "fc", "toeplitz"}, optional
        The vector holds the categories' scores, or for "toeplitz" the weight of each number of
        steps between two categories.

    Returns
    -------
    KappaResults or float

    Examples
    --------
    >>> from coincide.compat.statsmodels import cohens_kappa
    >>> result = cohens_kappa([[45, 5], [10, 40]])
    >>> print(round(result.kappa, 2), round(result.std_kappa, 4))
    0.7 0.0711
    """
    cells = _square_table(table)
    size, matrix = len(cells), None
    if weights is None and wt is None:
        distance = Distance.nominal(size)
    else:
        matrix = _weight_matrix(np.arange(size) if weights is None else weights, wt, size)
        if not (matrix.min() >= 0 or matrix.max() <= 0):
            raise Declined(InputError("the weights must be finite and of one sign"))
        # Descending scores give negative weights, whose sign cancels out of kappa.
        distance = Distance.matrix(-matrix if matrix.max() <= 0 else matrix, size, 1.0)
    kappa, variance = _core.compat.table_kappa(cells, distance, bool(return_results))
    if math.isnan(kappa):
        warn_undefined("no disagreement is expected by chance")
    if not return_results:
        return np.float64(kappa)

    rows, columns, total = cells.sum(1), cells.sum(0), cells.sum()
    independent = np.outer(rows, columns) / total
    # The table with these margins that has the most on its diagonal.
    shared = np.minimum(rows, columns)
    rest = np.outer(rows - shared, columns - shared)
    closest = np.diag(shared) + rest / ((rows - shared).sum() or 1)
    return kappa_results(
        kappa=np.float64(kappa),
        kappa_max=np.float64(_core.compat.table_kappa(closest, Distance.nominal(size), False)[0]),
        weights=matrix,
        var_kappa=np.float64(variance),
        var_kappa0=np.float64(_core.compat.table_kappa(independent, distance, True)[1]),
    )


def _read(cells: NDArray[Any]) -> tuple[Dataset, LabelScale]:
    if cells.ndim != 2 or not cells.size:
        raise Declined(InputError(f"expected items by raters, not the shape {cells.shape}"))
    contents = read_wide(cells, "items", None, None)
    values = contents.scale.values
    if values.dtype == object and set(map(type, values)) not in ({str}, {bytes}):
        raise Declined(TypeError("the labels must be all numbers or all text"))
    return contents.data, contents.scale


def _recode(data: Dataset, found: LabelScale, codes: Any, size: int) -> Dataset:
    if any_missing(codes):
        raise InputError(
            f"with a number of categories the labels must run from 0 to {size - 1}, but there "
            f"are {listing(to_list(found.values[codes == MISSING]))}; leave the number out"
        )
    return data.recoded(codes, size)


def _bin_of(found: LabelScale, edges: NDArray[Any]) -> NDArray[np.uint32]:
    if not found.numeric or edges.ndim != 1 or len(edges) < 2 or (edges[1:] < edges[:-1]).any():
        raise Declined(InputError("bins needs numeric labels, and edges that increase"))
    # The last bin holds its upper edge too.
    place = np.searchsorted(edges, found.values, "right") - 1 - (found.values == edges[-1])
    return np.where((place >= 0) & (place < len(edges) - 1), place, MISSING).astype(np.uint32)


def _square_table(table: Any) -> NDArray[np.float64]:
    if is_pandas(table, "DataFrame"):
        rows, columns = table.index, table.columns
        unlabelled = any(is_pandas(axis, "RangeIndex") and not axis.name for axis in table.axes)
        if not (unlabelled or rows.equals(columns) or set(rows).isdisjoint(columns)):
            raise InputError(
                f"the rows ({listing(rows)}) and columns ({listing(columns)}) do not line up; "
                "reindex both to one list of labels, or use coincide.Ratings.from_table"
            )
    if is_masked(table):
        raise InputError("a cell of the table is masked; write 0 where no item has those labels")
    cells = np.asarray(table, np.float64)
    if cells.size and (cells.ndim != 2 or len(cells) != cells.shape[1]):
        raise InputError(f"the table must be square, not of shape {cells.shape}")
    if not 0 < cells.sum() < math.inf:
        raise AssertionError("the table must hold finite counts that are not all 0")
    if cells.min() < 0:
        raise InputError("the table has a negative cell; pass counts or shares")
    return cells


def _weight_matrix(weights: ArrayLike, wt: str | None, size: int) -> NDArray[np.float64]:
    matrix = np.asarray(weights, np.float64)
    if matrix.shape not in ((size,), (size, size)):
        raise Declined(InputError(f"weights of shape {matrix.shape} for {size} categories"))
    if matrix.ndim == 1:
        if wt == "toeplitz":
            matrix = matrix[np.abs(np.arange(size)[:, None] - np.arange(size))]
        elif wt in (None, "linear", "ca"):
            matrix = np.abs(matrix[:, None] - matrix) / (matrix[-1] - matrix[0])
        elif wt in ("quadratic", "fc"):
            matrix = (matrix[:, None] - matrix) ** 2 / (matrix[-1] - matrix[0]) ** 2
        else:
            raise InputError(f"unknown wt {wt!r}; use 'linear', 'quadratic' or 'toeplitz'")
    return matrix
