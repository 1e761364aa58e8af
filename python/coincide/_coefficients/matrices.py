"""Which labels occur together."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide._coefficients.two_raters import first_of_two, pair_contents
from coincide._data.contents import Contents, Rated, contents_of
from coincide._errors import public


@public
class LabelledMatrix(NamedTuple):
    """A square matrix, and the categories of its rows and columns."""

    matrix: NDArray[Any]
    categories: tuple[Any, ...]


def _labelled(cells: NDArray[Any], contents: Contents) -> LabelledMatrix:
    labels = tuple(contents.scale.labels)
    return LabelledMatrix(cells.reshape(len(labels), len(labels)), labels)


def coincidence_matrix(ratings: Rated) -> LabelledMatrix:
    """Krippendorff's coincidences: each ordered pair of an item's m labels adds 1 / (m - 1).

    Examples
    --------
    >>> import coincide as co
    >>> co.coincidence_matrix(co.Ratings.from_wide([[1, 1], [1, 2]], rows="items")).matrix
    array([[2., 1.],
           [1., 0.]])
    """
    contents = contents_of(ratings)
    return _labelled(contents.data.coincidence_matrix(), contents)


def contingency_table(
    a: Any, b: Any = None, *, categories: Iterable[Any] | None = None, missing: Any = None
) -> LabelledMatrix:
    """Count the items by the first rater's label (rows) and the second's (columns).

    The arguments are `cohen_kappa`'s. Only items that both labelled count.

    Examples
    --------
    >>> import coincide as co
    >>> matrix, categories = co.contingency_table(["n", "y", "n"], ["n", "y", "y"])
    >>> matrix.tolist(), categories
    ([[1, 1], [0, 1]], ('n', 'y'))
    """
    contents = pair_contents(a, b, categories, missing)
    cells = contents.data.contingency_table(first_of_two(contents, "a contingency table"))
    return _labelled(cells.view(np.int64), contents)
