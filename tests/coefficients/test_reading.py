"""Scales, and the note on skewed labels."""

import math

import numpy as np
import pytest

import coincide as co
from coincide._scales import SCALES, scale_named

# For each scale, values on and beside its edges.
BANDS = {
    "landis_koch": {
        -0.01: "poor",
        0.2: "slight",
        0.205: "fair",
        0.6: "moderate",
        0.8: "substantial",
    },
    "krippendorff": {0.6669: "unreliable", 0.667: "tentative", 0.8: "reliable"},
    "fleiss": {0.399: "poor", 0.4: "fair to good", 0.75: "fair to good", 0.751: "excellent"},
    "altman": {0.2: "poor", 0.205: "fair", 0.6: "moderate", 0.8: "good", 0.805: "very good"},
    "cicchetti": {0.399: "poor", 0.4: "fair", 0.595: "fair", 0.6: "good", 0.75: "excellent"},
    "koo_li": {0.499: "poor", 0.5: "moderate", 0.75: "good", 0.9: "good", 0.901: "excellent"},
}


def skew_notes(estimate):
    return tuple(note for note in estimate.notes if note.kind == "skewed")


@pytest.mark.parametrize("name", SCALES)
def test_edges_without_rounding_noise(name):
    for value, band in BANDS[name].items():
        assert {SCALES[name].band(value + noise) for noise in (-2e-16, 0, 2e-16)} == {band}, value
    assert SCALES[name].band(math.nan) == "undefined"


def test_a_kappa_on_an_edge():
    assert co.cohen_kappa(co.Ratings.from_table([[40, 10], [10, 40]])).interpret() == "moderate"


def test_names_and_defaults():
    for name in ("Landis-Koch", "landis & koch", "Landis and Koch"):
        assert scale_named(name) is SCALES["landis_koch"]
    ratings = co.Ratings.from_table([[45, 5], [10, 40]])  # every coefficient is near 0.7
    assert (
        co.icc(ratings, "A,1").interpret() == co.gwet_ac(ratings).interpret("Koo-Li") == "moderate"
    )
    assert co.krippendorff_alpha(ratings).interpret() == "tentative"
    for wrong in ("landis", "", 3):
        with pytest.raises(co.InputError, match="unknown scale"):
            scale_named(wrong)


def test_own_scale():
    scale = co.Scale(np.array([1 / 3, 0.8]), ["low", "middle", "high"], [True, False])
    assert co.cohen_kappa([1, 2], [1, 2]).interpret(scale) == scale.names[-1]
    assert [scale.band(x) for x in (1 / 3, 0.34, 0.8)] == ["low", "middle", "high"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], ["a"]), "finite numbers"),
        ((0.5, ["a", "b"]), "finite numbers"),
        (([math.nan], ["a", "b"]), "finite numbers"),
        (([0.5, 0.5], ["a", "b", "c"]), "ascend"),
        (([0.5], ["a"]), "2 bands"),
        (([0.5], "ab"), "2 bands"),
        (([0.5], {"a", "b"}), "2 bands"),
        (([0.5], ["a", "b"], [True, False]), "upper_inclusive"),
    ],
)
def test_bad_scale(arguments, message):
    with pytest.raises(co.InputError, match=message):
        co.Scale(*arguments)


@pytest.mark.parametrize("name", ["cohen_kappa", "krippendorff_alpha", "gwet_ac", "light_kappa"])
def test_skew_note(name):
    ratings = co.Ratings.from_table([[1, 4], [4, 91]], categories=["toxic", "fine"])
    (note,) = skew_notes(getattr(co, name)(ratings))
    for fact in ("95% are 'fine'", "is 92%", "'toxic'", "agrees 20%", "is 0.912", "get 0.895"):
        assert fact in note


@pytest.mark.parametrize("table", [[[30, 20], [20, 30]], [[5, 0], [0, 95]], [[50, 0], [50, 0]]])
def test_no_skew_note_unless_skew_hides_high_agreement(table):
    assert skew_notes(co.cohen_kappa(co.Ratings.from_table(table))) == ()


def test_guessing_keeps_each_raters_own_rates():
    independent = co.Ratings.from_table(np.outer([19, 1], [4, 1]))
    (note,) = skew_notes(co.cohen_kappa(independent))
    assert note.endswith(f"would get {co.gwet_ac(independent).value:.3f}.")
