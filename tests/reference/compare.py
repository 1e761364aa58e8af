"""Assertions that an estimate equals the exact reference's."""

import numpy as np
import pytest

import coincide as co

from . import exact

POOLED = ("percent_agreement", "fleiss_kappa", "brennan_prediger", "gwet_ac")
MULTI_RATER = (*POOLED, "conger_kappa")
TWO_RATER = ("cohen_kappa", "scott_pi")


def assert_close(actual, expected, what="", tolerance=1e-9):
    assert abs(actual - expected) <= tolerance, f"{what}: {actual!r} is not {float(expected)!r}"


def assert_exact(
    name, ratings, rows, option=None, categories=None, *, from_table=False, pool=False, **scale
):
    """The coefficient `name` of `ratings` has the value and standard error that `rows` has.

    `option` is the weights, or alpha's level.
    """
    is_alpha = name == "krippendorff_alpha"
    if is_alpha:
        option = option or "nominal"
    keywords = {"level" if is_alpha else "weights": option, "pool": pool, **scale}
    what = f"{name}({keywords})"
    try:
        expected = getattr(exact, name)(rows, option, categories, **scale)
    except ZeroDivisionError:
        with pytest.warns(co.UndefinedAgreementWarning):
            assert np.isnan(getattr(co, name)(ratings, **keywords).value), what
        return
    estimate = getattr(co, name)(ratings, **keywords)
    assert_close(estimate.value, expected.value, what)
    # Ordinal distances move with the data, which the reference's variance leaves out.
    if len(expected.influences) > 1 and not (is_alpha and option == "ordinal"):
        expected = expected._replace(from_table=from_table or expected.from_table)
        assert_close(estimate.standard_error, expected.standard_error, f"standard error of {what}")
