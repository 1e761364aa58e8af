"""Bad input gets an error naming its cause, and an undefined value is NaN with the reason."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import coincide as co
from coincide import Ratings
from reference.compare import MULTI_RATER, TWO_RATER

LONG = {"item": [0, 0, 1, 1], "rater": ["a", "b", "a", "b"], "label": [1, 1, 2, 3]}
TEXTS = [["low", "mid"], ["high", "high"], ["low", "low"]]
NUMBERS = [[1, 2], [3, 3], [1, 1], [2, 2]]
EMPTY = "empty|no (labels|ratings|rows|items)"
LENGTHS = r"\b3\b.*\b[24]\b|\b[24]\b.*\b3\b"


def wide(rows=NUMBERS, **options):
    return Ratings.from_wide(rows, rows="items", **options)


def long(frame=dict, **columns):
    return Ratings.from_long(frame({**LONG, **columns}))


def alpha(rows=NUMBERS, level=None, **options):
    return co.krippendorff_alpha(wide(rows), level, **options)


def weighted(weights, rows=NUMBERS):
    return co.cohen_kappa(wide(rows), weights=weights)


REFUSALS = {
    "empty list": (lambda: wide([]), EMPTY),
    "empty rows": (lambda: wide([[], []]), EMPTY),
    "empty array": (lambda: wide(np.empty((0, 3))), EMPTY),
    "empty columns": (lambda: long(item=[], rater=[], label=[]), EMPTY),
    "empty frame": (lambda: Ratings.from_long(pl.DataFrame(LONG).clear()), EMPTY),
    "empty sequences": (lambda: co.cohen_kappa([], []), EMPTY),
    "empty counts": (lambda: Ratings.from_counts(np.empty((0, 2))), EMPTY),
    "table of zeros": (lambda: Ratings.from_table([[0, 0], [0, 0]]), EMPTY),
    "only missing labels": (lambda: wide([[None, np.nan]]), EMPTY + "|missing"),
    "unequal sequences": (lambda: co.cohen_kappa([1, 2, 3], [1, 2]), LENGTHS),
    "unequal arrays": (lambda: co.scott_pi(np.arange(3), np.arange(4)), LENGTHS),
    "unequal columns": (lambda: long(label=[1, 2, 3]), LENGTHS),
    "ragged rows": (lambda: wide([[1, 2, 3], [1, 2]]), LENGTHS),
    "one dimension": (lambda: wide(np.arange(4)), "2-D|dimension"),
    "flat list of texts": (lambda: wide(["ab", "ab", "cd"]), "2-D|not str"),
    "three dimensions": (lambda: wide(np.ones((2, 2, 2))), "2-D|dimension"),
    "matrix as a sequence": (lambda: co.cohen_kappa(np.eye(3), np.eye(3)), r"shape \(3, 3\)"),
    **{
        f"unknown column in {frame.__module__}": (
            lambda frame=frame: Ratings.from_long(frame(LONG), label="answer"),
            "answer.*label",
        )
        for frame in (dict, pd.DataFrame, pl.DataFrame, pa.table)
    },
    "unknown rows": (lambda: Ratings.from_wide(NUMBERS, rows="units"), "units"),
    "unknown duplicates": (lambda: Ratings.from_long(LONG, duplicates="mean"), "mean"),
    "unknown level": (lambda: alpha(level="ordnal"), "ordnal"),
    "unknown weights": (lambda: weighted("cubic"), "cubic"),
    "unknown interval": (lambda: alpha().confidence_interval(method="wald"), "wald"),
    "unknown bootstrap": (lambda: alpha().bootstrap(method="wild"), "wild"),
    "unknown rater": (lambda: long().select(raters=["a", "zed"]), "zed"),
    "unknown item": (lambda: long().drop(items=[77]), "77"),
    "unknown instruction set": (lambda: co._core.platform.use_instruction_set("mmx"), "mmx"),
    "infinity in a list": (lambda: wide([[1, np.inf], [1, 1]]), "inf"),
    "infinity in an array": (lambda: wide(np.array([[1, -np.inf], [1, 1]], "float32")), "inf"),
    "infinity among scores": (lambda: wide(np.array([[0.5, np.inf], [1.5, 1]])), "inf"),
    "infinity in a column": (lambda: long(pl.DataFrame, label=[1.0, 2.0, np.inf, 1.0]), "inf"),
    "an id as number and as text": (lambda: long(item=[7, "7", 1, 1]), "7.*number.*text"),
    "a label as number and as text": (lambda: co.cohen_kappa([1, 2], ["1", "2"]), "number.*text"),
    "scores too far apart": (lambda: alpha([[0, 1e200], [1, 1]], "interval"), "rescale"),
    "complex labels": (lambda: wide(np.array([[1j, 2j], [1j, 1j]])), "complex"),
    **{
        f"null {key} in {frame.__module__}": (
            lambda frame=frame, key=key: long(frame, **{key: [*LONG[key][:3], None]}),
            key,
        )
        for frame in (dict, pd.DataFrame, pl.DataFrame, pa.table)
        for key in ("item", "rater")
    },
    "masked id": (lambda: long(item=np.ma.array([0, 0, 1, 1], mask=[0, 0, 0, 1])), "item"),
    **{
        f"{count} in {build.__name__}": (
            lambda build=build, count=count: build([[2, count], [1, 3]]),
            cause,
        )
        for build in (Ratings.from_counts, Ratings.from_table)
        for count, cause in [
            (-1, "negative"),
            (0.5, "whole|fraction|integer"),
            (np.nan, "nan|missing|whole"),
            (np.inf, "inf|whole"),
            (1e30, "large|exceed|limit|at most"),
            ("many", "number"),
        ]
    },
    "table not square": (lambda: Ratings.from_table([[1, 2, 3], [4, 5, 6]]), "square"),
    "too few categories for counts": (
        lambda: Ratings.from_counts([[1, 2, 3]], categories=["a", "b"]),
        LENGTHS,
    ),
    "number outside categories": (lambda: wide(categories=[1, 2]), r"\b3\b"),
    "text outside categories": (lambda: wide(TEXTS, categories=["low", "high"]), "mid"),
    "repeated category": (lambda: wide(categories=[1, 2, 2, 3]), "categories"),
    "negative ratio level": (lambda: alpha([[-1, 2], [3, 3]], "ratio"), "negative"),
    "negative ratio weights": (lambda: weighted("ratio", [[-1, 2], [3, 3]]), "negative"),
    "ordinal text": (lambda: alpha(TEXTS, "ordinal"), "categories"),
    "interval text": (lambda: alpha(TEXTS, "interval"), "categories|numbers|numeric"),
    "weighted text": (lambda: weighted("linear", TEXTS), "categories"),
    "matrix on unordered text": (lambda: weighted(np.eye(3), TEXTS), "categories"),
    "unordered categorical": (
        lambda: weighted("linear", pd.DataFrame(TEXTS, dtype="category")),
        "categories",
    ),
    "numbers written as text": (lambda: alpha([["1", "2"], ["10", "9"]], "ordinal"), "categories"),
    "contradicting orders": (
        lambda: co.cohen_kappa(
            pd.Categorical(list("abc"), list("abc"), ordered=True),
            pd.Categorical(list("abc"), list("bac"), ordered=True),
            weights="linear",
        ),
        "order",
    ),
    "fractional scores with no level": (lambda: alpha([[0.5, 1], [2, 2]]), "level"),
    "circular with no period": (lambda: alpha(level="circular"), "period"),
    "period of zero": (lambda: alpha(level="circular", period=0), "period"),
    "period at another level": (lambda: alpha(level="interval", period=4), "period"),
    "label outside endpoints": (lambda: alpha(level="polar", endpoints=(1, 2)), "endpoints"),
    "masi on numbers": (lambda: alpha(level="masi"), "set"),
    "negative distance": (lambda: alpha(level=lambda a, b: -abs(a - b)), "negative|distance"),
    "NaN distance": (lambda: alpha(level=lambda a, b: np.nan), "nan|finite|distance"),
    "matrix of another size": (lambda: weighted(np.eye(2)), LENGTHS),
    "matrix with a mixed diagonal": (lambda: weighted(np.diag([1, 0, 1])), "diagonal"),
    "matrix with NaN": (lambda: weighted(np.where(np.eye(3), 1, np.nan)), "nan|finite"),
    "Cohen with three raters": (lambda: co.cohen_kappa(wide([[1, 2, 1], [2, 2, 2]])), "two|2"),
    "Cohen from counts": (lambda: co.cohen_kappa(Ratings.from_counts([[1, 1], [2, 0]])), "rater"),
    "Conger when anonymous": (
        lambda: co.conger_kappa(Ratings.from_long(LONG, rater=None)),
        "rater",
    ),
    "Conger from a tally": (lambda: co.conger_kappa(wide().tally()), "rater"),
    "no resamples": (lambda: alpha().bootstrap(0), "n_resamples"),
    "level as a percentage": (lambda: alpha().confidence_interval(95), "confidence_level"),
    "bootstrap level of one": (lambda: alpha().bootstrap(confidence_level=1), "confidence_level"),
    "negative threads": (lambda: co.set_num_threads(-2), "thread"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusal_names_the_cause(case):
    call, cause = REFUSALS[case]
    with pytest.raises(co.InputError, match=f"(?is){cause}"):
        call()


def test_input_error_is_a_value_error():
    assert issubclass(co.InputError, ValueError)


def test_wide_data_needs_its_orientation():
    with pytest.raises(TypeError, match="rows"):
        Ratings.from_wide(NUMBERS)


def test_raw_data_in_place_of_ratings_points_to_the_constructors():
    with pytest.raises((TypeError, co.InputError), match="Ratings"):
        co.krippendorff_alpha(np.array(NUMBERS))


def test_error_in_a_distance_function_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        alpha(level=lambda a, b: 1 / 0)


def assert_undefined(compute, reason):
    with pytest.warns(co.UndefinedAgreementWarning, match=reason) as caught:
        estimate = compute()
    assert caught[0].filename == __file__
    assert np.isnan(estimate.value)
    assert any(note in str(caught[0].message) for note in estimate.notes)
    assert np.isnan(estimate.standard_error)
    for interval in (estimate.confidence_interval(), estimate.bootstrap(20, rng=0)):
        assert np.isnan([interval.low, interval.high]).all()


@pytest.mark.filterwarnings("ignore::coincide.UndefinedAgreementWarning")
class TestUndefined:
    @pytest.mark.parametrize("weights", [None, "quadratic"])
    @pytest.mark.parametrize("name", [*MULTI_RATER[1:], *TWO_RATER])
    def test_one_category(self, name, weights):
        ratings = wide([[3, 3]] * 4)
        assert_undefined(lambda: getattr(co, name)(ratings, weights=weights), "one|same")

    @pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio", "polar"])
    def test_one_value_among_the_pairable_labels(self, level):
        """0.1 does not sum exactly, so a careless variance would be rounding noise."""
        rows = [[0.1, 0.1, 0.1]] * 7 + [[0.1, 0.1, None], [0.7, None, None]]
        assert_undefined(lambda: alpha(rows, level), "one|same")

    @pytest.mark.parametrize("name", ["fleiss_kappa", "conger_kappa", *TWO_RATER])
    @pytest.mark.parametrize("weights", [None, "linear", "quadratic", "circular"])
    def test_one_category_used_of_several(self, name, weights):
        ratings = wide([[0.3, 0.3]] * 49, categories=[0.1, 0.3, 0.7])
        assert_undefined(lambda: getattr(co, name)(ratings, weights=weights), "one|same")

    def test_labels_a_whole_period_apart(self):
        assert_undefined(lambda: alpha([[0, 360], [360, 360]], "circular", period=360), "")

    @pytest.mark.parametrize("name", [*MULTI_RATER, *TWO_RATER, "krippendorff_alpha"])
    def test_no_item_rated_twice(self, name):
        ratings = wide([[1, None], [None, 2], [2, None]])
        assert_undefined(lambda: getattr(co, name)(ratings), "twice|two|both|more than one")


def test_percent_agreement_is_defined_on_one_category():
    assert co.percent_agreement(wide([["ok", "ok"]] * 4)).value == 1
