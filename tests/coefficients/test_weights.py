"""A user's own weights and distances."""

import numpy as np
import pytest

import coincide as co
from reference.compare import MULTI_RATER, assert_close
from reference.samples import simulate_codes


@pytest.mark.parametrize("name", [*MULTI_RATER, "scott_pi"])
def test_unordered_pairs_take_the_mean_of_an_asymmetric_matrix(name):
    matrix = np.array([[1, 0.9, 0.2], [0.1, 1, 0.7], [0, 0.4, 1]])
    codes = simulate_codes(0, 40, 2 if name == "scott_pi" else 4, 3)
    ratings, compute = co.Ratings.from_wide(codes, rows="items"), getattr(co, name)
    given, mean = (compute(ratings, weights=w) for w in (matrix, (matrix + matrix.T) / 2))
    assert_close(given.value, mean.value)
    assert_close(given.standard_error, mean.standard_error)


def test_a_distance_is_not_tried_on_two_empty_sets():
    rows = [[set(), set()], [{"a"}, {"a"}], [{"a"}, set()], [{"a", "b"}, {"a"}]]
    for order in (rows, rows[::-1], rows[1::2] + rows[:1]):
        ratings = co.Ratings.from_wide(order, rows="items")
        own = co.krippendorff_alpha(ratings, lambda a, b: 1 - len(a & b) / len(a | b))
        assert_close(own.value, co.krippendorff_alpha(ratings, "jaccard").value)
