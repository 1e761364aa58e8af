"""The words that go with an estimate."""

import coincide as co

SMALL = co.Ratings.from_table([[48, 4], [3, 45]])
LARGE = co.Ratings.from_table([[4800, 400], [300, 4500]])


def test_the_same_value_supports_a_higher_band_on_more_items():
    small, large = co.krippendorff_alpha(SMALL), co.krippendorff_alpha(LARGE)
    assert small.interpret() == large.interpret() == large.interpret(supported=True) == "reliable"
    assert small.interpret(supported=True) == "tentative"
    assert "reliable (lower limit: tentative)" in str(small)
    assert "reliable (lower limit: reliable)" in str(large)


def test_a_scale_by_name_or_of_ones_own():
    kappa, own = co.cohen_kappa(SMALL), co.Scale([0.8], ["review", "ship"])
    assert (kappa.interpret(own), kappa.interpret(own, supported=True)) == ("ship", "review")
    assert kappa.interpret("altman") == "very good"


def test_percent_agreement_is_given_no_band_unasked():
    agreement = co.percent_agreement(SMALL)
    assert agreement.interpret() == "no standard scale"
    assert agreement.interpret(co.Scale([0.9], ["low", "high"])) == "high"
    assert "]; 100 items" in str(agreement)


def test_skewed_labels_are_explained():
    notes = co.cohen_kappa(co.Ratings.from_table([[1, 4], [4, 91]])).notes
    assert any("AC1" in note for note in notes)
