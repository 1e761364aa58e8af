"""Ratings and estimates pickle, and every release opens stored/. Never replace a file there."""

import copy
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import coincide as co
from reference.compare import assert_exact

STORED = Path(__file__).parent / "stored" / "version1.pickle"

ROWS = [[1, 1, None], [3, 2, 3], [2, 2, 2], [1, None, None], [5, 3, 5], [2, 1, 1]]
SCALE = [1, 2, 3, 4, 5]
PAIRS = {
    "item": [1, 1, 1, 1, 2, 2, 2],
    "rater": list("ababaab"),
    "first": list("xyxxyzy"),
    "second": list("yxzzzyz"),
    "winner": ["x", "x", "z", "tie", "z", "y", "y"],
}


def long(**options):
    item, rater = np.divmod(np.arange(18), 3)
    columns = {
        "item": [f"task {i}" for i in item],
        "rater": np.array(list("abc"))[rater],
        "label": [label for row in ROWS for label in row],
        "prompt": item // 2,
        "batch": item % 2,
        "gold": [None if i % 3 else 1 for i in item],
        "time": np.datetime64("2025-03-03") + item,
    }
    return co.Ratings.from_long(columns, **options)


def ratings():
    everything = long(cluster="prompt", by="batch", gold="gold", time="time", categories=SCALE)
    return {
        "long": everything,
        "subset": everything.drop(raters="a", items="task 2"),
        "anonymous": long(rater=None),
        "wide": co.Ratings.from_wide(ROWS, rows="items"),
        "counts": co.Ratings.from_counts([[3, 0], [0, 0], [1, 2], [0, 2**40]]),
        "table": co.Ratings.from_table([[45, 5], [10, 40]]),
        "sets": co.Ratings.from_wide([[{"a"}, {"a", "b"}], [{"b"}, {"b"}]], rows="items"),
        "pairs": co.Ratings.from_pairs(PAIRS),
    }


def estimates(pool=False):
    made = ratings()
    return {
        "ordinal": co.krippendorff_alpha(made["long"], "ordinal", pool=pool),
        "no level": co.krippendorff_alpha(made["wide"]),
        "circular": co.krippendorff_alpha(made["wide"], "circular", period=7),
        "polar": co.krippendorff_alpha(made["wide"], "polar", endpoints=(0, 9)),
        "ac2": co.gwet_ac(made["long"], "linear", pool=pool),
        "matrix": co.cohen_kappa(made["table"], [[0, 1], [3, 0]]),
        "sequences": co.scott_pi([1, 2, 1, 2], [1, 2, 2, 2]),
        "light": co.light_kappa(made["wide"]),
        "icc": co.icc(made["long"], "ICC2k", pool=pool),
        "pairs": co.fleiss_kappa(made["pairs"]),
        "tally": co.fleiss_kappa(made["long"].tally(pool=pool)),
        "condensed alpha": co.krippendorff_alpha(made["wide"].tally().condense(), "interval"),
        "condensed icc": co.icc(made["long"].tally(pool=pool).condense(), "1,1", pool=True),
    }


def study():
    rows = {
        "item": [1, 1, 2, 2],
        "rater": list("abab"),
        "spam": list("yynn"),
        "stars": [1, 2, 5, 5],
    }
    return co.Study.from_long(rows, labels=["spam", "stars"], levels={"stars": "interval"})


@pytest.fixture(params=["version1", "version2", 2, pickle.HIGHEST_PROTOCOL])
def loaded(request):
    """Ratings, estimates, and whether those pooled their groups, as all did in version 1."""
    if isinstance(request.param, int):
        return *pickle.loads(pickle.dumps((ratings(), estimates()), request.param)), False
    stored = pickle.loads(STORED.with_stem(request.param).read_bytes())
    return *stored[:2], request.param == "version1"


def test_a_stored_study_keeps_its_questions_and_levels():
    table = co.by_question(
        pickle.loads(STORED.with_stem("version2").read_bytes())[2], co.krippendorff_alpha
    )
    assert table["question"].tolist() == ["spam", "stars"]
    assert table["value"] == pytest.approx([1, 1 - 0.5 / 8.5])


def outcome(function, *arguments, **options):
    try:
        return repr(function(*arguments, **options))
    except co.InputError as error:
        return str(error)


def test_exact_values(loaded):
    assert_exact("krippendorff_alpha", loaded[0]["long"], ROWS, "ordinal", SCALE, pool=True)
    assert_exact("conger_kappa", loaded[0]["wide"], ROWS, "linear")
    assert loaded[1]["sequences"].value == pytest.approx(7 / 15)
    assert loaded[1]["matrix"].value == pytest.approx(1 - 0.35 / 1.05)


@pytest.mark.filterwarnings("ignore::coincide.UndefinedAgreementWarning")
def test_ratings_keep_everything(loaded):
    for name, original in ratings().items():
        copied = loaded[0][name]
        for member in "n_items", "n_raters", "n_labels", "raters", "categories", "notes":
            assert getattr(copied, member) == getattr(original, member)
        for function, options in [
            (co.gwet_ac, {}),
            (co.conger_kappa, {}),
            (co.rater_stats, {}),
            (co.consensus, {}),
            (co.position_bias, {}),
            (co.drift, {"window": "2d"}),
            (co.by_group, {"coefficient": "fleiss_kappa"}),
        ]:
            assert outcome(function, copied, **options) == outcome(function, original, **options)
    with pytest.raises(co.InputError, match="share items"):
        loaded[0]["long"].tally() + ratings()["long"].tally()


def test_estimates_keep_everything(loaded):
    for name, original in estimates(loaded[2]).items():
        copied = loaded[1][name]
        assert (type(copied), repr(copied)) == (type(original), repr(original))
        assert copied.standard_error == pytest.approx(original.standard_error, abs=1e-12)
        if "condensed" not in name:
            np.testing.assert_array_equal(
                *(each.bootstrap(20, rng=0).distribution for each in (copied, original))
            )
    assert co.compare(loaded[1]["ac2"], estimates(loaded[2])["ac2"], paired=True).value == 0


def test_an_estimate_keeps_the_weights_it_was_given():
    weights = pd.DataFrame([[0, 1], [3, 0]], index=[1, 2], columns=[1, 2])
    kappa = co.cohen_kappa(ratings()["table"], weights)
    weights.loc[2, 1] = 1
    assert pickle.loads(pickle.dumps(kappa)).value == pytest.approx(1 - 0.35 / 1.05)


@pytest.mark.filterwarnings("error")
def test_an_undefined_estimate_warns_only_once():
    with pytest.warns(co.UndefinedAgreementWarning):
        kappa = co.cohen_kappa([1, 1], [1, 1])
    assert pickle.loads(pickle.dumps(kappa)).notes == kappa.notes


def test_what_was_dropped_is_not_stored():
    columns = {
        "item": ["secret task"] * 2 + ["open task"] * 3,
        "rater": ["r1", "r2", "hidden rater", "r1", "r2"],
        "label": [1, 1, 2, 1, 2],
        "prompt": ["secret prompt"] * 2 + ["open prompt"] * 3,
    }
    whole = co.Ratings.from_long(columns, cluster="prompt")
    subset = whole.drop(items="secret task", raters="hidden rater")
    for stored in map(pickle.dumps, (subset, co.percent_agreement(subset))):
        assert b"open task" in stored
        assert b"secret" not in stored
        assert b"hidden" not in stored
    assert co.contingency_table(pickle.loads(pickle.dumps(subset))).matrix.tolist() == [
        [0, 1],
        [0, 0],
    ]


def test_a_subset_with_no_labels_left_pickles():
    ratings = co.Ratings.from_wide([[1, None], [None, 2]], rows="items")
    empty = ratings.select(items=0, raters=1)
    assert repr(pickle.loads(pickle.dumps(empty))) == repr(empty)


def test_copies_need_no_pickle():
    alpha = co.krippendorff_alpha(ratings()["wide"], lambda a, b: abs(a - b))
    assert copy.deepcopy([alpha])[0].value == copy.copy(alpha).value == alpha.value


def test_a_pickle_names_only_public_classes():
    operations = pickletools.genops(pickle.dumps((ratings(), estimates(), study()), 3))
    names = {argument for operation, argument, _ in operations if operation.name == "GLOBAL"}
    ours = {f"coincide {name}" for name in ("Ratings", "Estimate", "Tally", "Study")}
    assert names == {*ours, "builtins frozenset", "builtins getattr"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "upgrade coincide"),
        ({"rows": [["|u1", b"\x05"]] * 4}, "damaged"),
        ({"rater_ids": ["object", ["a"]]}, "damaged"),
        ({"notes": [["no kind"]]}, "damaged"),
        ({"per_item": {"cluster": [["|u1", bytes(range(6))], ["object", [0]], False]}}, "damaged"),
    ],
)
def test_later_or_damaged_ratings_are_refused(change, message):
    state = ratings()["long"].__getstate__()
    with pytest.raises(co.InputError, match=message):
        co.Ratings.__new__(co.Ratings).__setstate__(state | change)


@pytest.fixture
def released():
    """Results of every kind on two questions, as the first release pickled them."""
    return pickle.loads(STORED.with_name("version1_results.pickle").read_bytes())


def test_released_results_open(released):
    assert [estimate.value for estimate in released["estimates"]] == released["values"]
    assert list(map(repr, released["results"]))[:-1] == released["printed"][:-1]
    assert list(released["results"][7].confidence_interval()[:2]) == released["ceiling_interval"]
    assert released["results"][-1].kappa == pytest.approx(0.7)


def test_results_pickle_under_public_names(released):
    ratings = released["ratings"]
    results = [*released["results"][:-1], co.noise_ceiling(ratings), co.category_stats(ratings)]
    del results[7]  # as it was stored, with a private class inside
    operations = pickletools.genops(pickle.dumps(results, 3))
    names = {argument for operation, argument, _ in operations if operation.name == "GLOBAL"}
    assert {name.split()[0] for name in names if name.startswith("coincide")} == {"coincide"}


def test_counts_in_released_notes_add_up(released):
    total = co.Tally.combine([released["tally"]] * 2, assume_disjoint=True)
    assert total.notes == ("6 rows repeat a rater's label for an item and count once.",)
