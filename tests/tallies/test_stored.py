"""Every release opens the tallies in stored/. Add files there; never replace one."""

import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest

import coincide as co
from reference.compare import assert_exact

STORED = Path(__file__).parent / "stored"

WORDS = [["low", "low", None], ["high", "mid", "high"], ["mid", "mid", "mid"], ["low", None, None]]
SCALE = ["low", "mid", "high", "top"]
SCORES = [[0.5, 1.25, 1.0], [7.5, 6.0, None], [3.0, 3.5, 2.0], [9.0, None, None], [4.0, 4.5, 6.0]]
SETS = [
    [frozenset("a"), frozenset("ab")],
    [frozenset("b"), frozenset("b")],
    [frozenset(), frozenset("a")],
]
PAIRS = {
    "item": [1, 1, 2, 2, 3, 3],
    "rater": list("ababab"),
    "first": list("xyxxyy"),
    "second": list("yxyyzz"),
    "winner": ["x", "x", "y", "tie", "z", "y"],
}


def long(rows, name, **options):
    cells = [(name(i), j, x, i // 2) for i, row in enumerate(rows) for j, x in enumerate(row)]
    columns = dict(
        zip(("item", "rater", "label", "prompt"), map(list, zip(*cells, strict=True)), strict=True)
    )
    return co.Ratings.from_long(columns, **options)


def examples():
    """The ratings behind each stored tally."""
    return {
        "words": long(WORDS, "an item called {}".format, categories=SCALE),
        "clusters": long(WORDS, int, cluster="prompt"),
        "sets": long(SETS, lambda i: (i, "x")),
        "table": co.Ratings.from_table([[45, 5], [10, 2**40]]),
        "pairs": co.Ratings.from_pairs(PAIRS, **{name: name for name in PAIRS}),
        "scores": long(SCORES, float),
    }


@pytest.fixture(params=sorted(STORED.glob("*.pickle")), ids=lambda path: path.stem)
def stored(request):
    return pickle.loads(request.param.read_bytes())


def test_every_version_is_stored():
    for version in range(1, co.Tally().__getstate__()["version"] + 1):
        assert (STORED / f"version{version}.pickle").is_file()


def test_stored_tallies_give_the_same_results(stored, assert_same):
    assert_exact("krippendorff_alpha", stored["words"], WORDS, "ordinal", SCALE)
    assert_exact("krippendorff_alpha", stored["scores"], SCORES, "interval")
    ratings = examples()
    scores = ratings.pop("scores")
    assert stored["scores"].condensed
    assert co.icc(stored["scores"], "1,1").value == pytest.approx(co.icc(scores, "1,1").value)
    for name, whole in ratings.items():
        # The oldest preferences hold each pair as it was named, and so draw in another order.
        assert_same(stored[name], whole, resamples=name != "pairs")


def test_stored_tallies_still_know_their_items(stored):
    for name, whole in examples().items():
        if name != "table":
            with pytest.raises(co.InputError, match=f"{whole.n_items} found"):
                stored[name] + whole.tally()


def test_stored_numbers_are_found_among_text(stored):
    with pytest.raises(co.InputError, match=r"items \(4 found"):
        stored["clusters"] + long(WORDS, str, cluster="prompt").tally()


@pytest.mark.parametrize(
    ("name", "kinds"), [("version2_with_numerals", [str]), ("version2_as_numbers", [str, int])]
)
def test_stored_numerals_are_found(name, kinds):
    """The first file has the hashes of the text alone."""
    tally = pickle.loads((STORED / f"{name}.pickle").read_bytes())["numerals"]
    for kind in kinds:
        with pytest.raises(co.InputError, match="4 found"):
            tally + long(WORDS, kind).tally()


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_round_trip(protocol, assert_same):
    days = np.array([["2020-01-01", "2020-01-02"], ["2020-01-02", "2020-01-02"]], "M8[D]")
    for whole in *examples().values(), co.Ratings.from_wide(days, rows="items"):
        assert_same(pickle.loads(pickle.dumps(whole.tally(), protocol)), whole)
    assert pickle.loads(pickle.dumps(co.Tally(), protocol)).n_items == 0


def test_a_pickle_names_only_the_public_class():
    tallies = [whole.tally() for whole in examples().values()]
    operations = pickletools.genops(pickle.dumps([*tallies, tallies[-1].condense()], 3))
    names = {argument for operation, argument, _ in operations if operation.name == "GLOBAL"}
    assert names == {"coincide Tally", "builtins frozenset"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "upgrade coincide"),
        ({"profiles": [["|u1", b"\x05"]] * 4}, "damaged"),
        ({"profiles": [["|u1", bytes([n])] for n in (1, 200, 1, 1)]}, "damaged"),
        ({"clusters": [["|u1", bytes([n])] for n in (1, 200, 1, 1)]}, "damaged"),
        ({"notes": [["no kind"]]}, "damaged"),
    ],
)
def test_a_later_or_damaged_tally_is_refused(change, message):
    state = examples()["words"].tally().__getstate__()
    with pytest.raises(co.InputError, match=message):
        co.Tally().__setstate__(state | change)
