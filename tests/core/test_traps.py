"""Inputs that invite a wrong number. Each gives the intended one, or is refused for its cause."""

import numpy as np
import pandas as pd
import pytest

import coincide as co
from coincide import Ratings
from reference.compare import assert_close

TABLE = pd.DataFrame([[45, 5], [10, 40]])
FORWARDS = pd.Series([1, 2, 3], index=["x", "y", "z"])
BACKWARDS = FORWARDS[::-1]
SCORES = [0.1, 0.2, 0.3]


def cohen_of_wide(data, rows="items", **options):
    return co.cohen_kappa(Ratings.from_wide(data, rows=rows, **options))


TRAPS = {
    "table with reordered columns": (
        lambda: co.cohen_kappa(Ratings.from_table(TABLE[[1, 0]])),
        0.7,
    ),
    "table with reordered rows": (lambda: co.cohen_kappa(Ratings.from_table(TABLE[::-1])), 0.7),
    "Series in different orders": (lambda: co.cohen_kappa(FORWARDS, BACKWARDS), "different orders"),
    "dict of Series in different orders": (
        lambda: cohen_of_wide({"a": FORWARDS, "b": BACKWARDS}),
        "different orders",
    ),
    "list of Series in different orders": (
        lambda: cohen_of_wide([FORWARDS, BACKWARDS], rows="raters"),
        "different orders",
    ),
    "Series that overlap in part": (
        lambda: co.cohen_kappa(pd.Series([1, 2, 1]), pd.Series([2, 1, 2], index=[1, 2, 3])),
        "different orders or places",
    ),
    "missing marker as text": (
        lambda: cohen_of_wide([[1, 1], [2, 2], [1, -9]], missing="-9"),
        "of another type",
    ),
    "missing marker as a number": (
        lambda: cohen_of_wide([["a", "a"], ["b", "b"], ["a", "-9"]], missing=-9),
        "of another type",
    ),
    "long frame as a grid": (
        lambda: co.fleiss_kappa(
            Ratings.from_wide(
                {"item": [1, 1, 2, 2], "rater": [1, 2, 1, 2], "label": [1, 1, 2, 2]}, rows="items"
            )
        ),
        "one row a label",
    ),
    "missing marker that float32 rounds": (
        lambda: cohen_of_wide(np.float32([[1, 1], [2, 2], [1, -99.9]]), missing=[-99.9]),
        1,
    ),
    "float32 beside float64": (lambda: co.cohen_kappa(np.float32(SCORES), np.float64(SCORES)), 1),
    "bytes beside str": (
        lambda: co.cohen_kappa(np.array([b"a", b"b"]), ["a", "b"]),
        "both as bytes and as text",
    ),
    "column of names beside numeric ratings": (
        lambda: co.fleiss_kappa(
            Ratings.from_wide(
                pd.DataFrame({"essay": list("uvwxyz"), "a": [1, 2] * 3, "b": [1, 2] * 3}),
                rows="items",
            )
        ),
        "'essay' looks like ids",
    ),
    "similarity in place of a distance": (
        lambda: co.krippendorff_alpha(
            Ratings.from_wide([[1, 2], [3, 3], [1, 1]], rows="items"),
            lambda a, b: 1 - (a - b) ** 2 / 8,
        ),
        "is a similarity",
    ),
}


@pytest.mark.parametrize("case", TRAPS)
def test_right_or_refused(case):
    compute, intended = TRAPS[case]
    if isinstance(intended, str):
        with pytest.raises(co.InputError, match=intended):
            compute()
    else:
        assert_close(compute().value, intended)
