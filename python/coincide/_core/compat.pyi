from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _Codes, _Floats
from .data import Dataset
from .distances import Distance

def split_triples(
    rows: Iterable[Any],
    coder_codes: dict[Any, int],
    label_codes: dict[Any, int],
    missing: frozenset[Any],
    null: object,
    /,
) -> tuple[_Codes, list[Any], _Codes]: ...
def counts_by_item(data: Dataset, /) -> NDArray[np.int64]: ...
def merge_counts(counts: NDArray[Any], /) -> Dataset | None: ...
def cross_table(data: Dataset, item_weights: _Floats | None, /) -> _Floats: ...
def table_kappa(
    table: _Floats, distance: Distance, with_variance: bool, /
) -> tuple[float, float]: ...
