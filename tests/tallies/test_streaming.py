"""Parquet read in buckets gives what reading it whole gives."""

import numpy as np
import pandas as pd
import pytest

import coincide as co
from coincide._files import spill
from coincide._files.loading import load, load_within
from coincide._files.memory import Budget, parse_size
from coincide._files.options import ReadOptions
from coincide._summaries.stored import Holdings
from reference.samples import simulate_codes

LIMIT = 500_000_000


def tally_files(paths, options, limit):
    return load_within(paths, options, limit, lambda question, batch: None)


def fits_in_memory(paths, options, limit=None):
    return tally_files(paths, options, limit).questions[None].contents.item_ids is not None


@pytest.fixture
def small_buckets(monkeypatch):
    """Rows so dear that 500 fill the memory."""
    monkeypatch.setattr(spill, "_row_bytes", lambda *_: Budget.of(LIMIT).rows // 500)


@pytest.fixture
def write(tmp_path, small_buckets):
    def files(*frames):
        for number, frame in enumerate(frames):
            frame.to_parquet(tmp_path / f"part{number}.parquet", index=False, row_group_size=700)
        return tmp_path

    return files


@pytest.fixture
def check(write, assert_same):
    def run(*frames, **keywords):
        folder, options = write(*frames), ReadOptions(**keywords)
        whole, tallied = load(folder, options), tally_files(folder, options, LIMIT)
        assert list(tallied.questions) == list(whole.questions)
        for ours, theirs in zip(tallied.questions.values(), whole.questions.values(), strict=True):
            assert ours.contents.item_ids is None
            assert_same(co.Tally(Holdings(ours.contents)), co.Ratings(theirs.contents))
            assert (set(ours.raters), ours.left_out) == (set(theirs.raters), theirs.left_out)
            assert sorted(ours.contents.notes) == sorted(theirs.contents.notes)
        for field in ("columns", "kind", "left_out", "paths"):
            assert getattr(tallied, field) == getattr(whole, field)

    return run


@pytest.fixture
def frame(long_frame):
    return long_frame(600).rename(columns={"prompt": "batch"})


def test_items_spread_over_files(frame, check):
    check(frame[:1000], frame[1000:])


def test_more_buckets_than_can_be_written_at_once(long_frame, check):
    check(long_frame(1800).drop(columns="prompt"))


def test_files_that_store_ids_and_labels_differently(frame, check):
    second = frame[1000:].dropna().astype({"label": int}).astype(str)
    check(frame[:1000], second.rename(columns={"item": "task", "rater": "worker"}))


def test_labels_are_cleaned_all_together(frame, check):
    frame["label"] = frame.label.map({0: "1", 1: " 2", 2: "2.0", 3: "N/A"})
    check(frame)
    frame.loc[1234, "label"] = "unsure"  # one stray makes every bucket's labels text
    check(frame)
    check(frame, recode={"unsure": 3}, categories=[1, 2, 3, 4])


def test_ids_with_stray_spaces_stay_together(frame, check):
    padding = np.resize(["", " ", "\t", "\u00a0", "\ufeff"], len(frame))
    check(frame.assign(item=padding + "é" + frame.item.astype(str) + padding[::-1]))


@pytest.mark.parametrize(
    "options",
    [
        {"cluster": "batch"},
        {"by": "batch", "rater": ""},
        {"item": ["batch", "item"]},
        {"where": {"rater": [0, 1, 3]}, "rater": "rater"},
        {"missing": [2]},
    ],
    ids=str,
)
def test_options(options, frame, check):
    check(frame, **options)


@pytest.mark.parametrize("keep", ["first", "last"])
def test_duplicates_follow_the_order_of_the_files(keep, long_frame, check):
    check(*(long_frame(300, seed) for seed in range(3)), duplicates=keep, item="item")


def test_a_file_for_each_rater(frame, check):
    check(*(rows[["item", "label"]] for _, rows in frame.groupby("rater")))


def test_a_column_for_each_rater(check):
    wide = pd.DataFrame(simulate_codes(0, 1500, 3, 4, missing=0.2)).add_prefix("rater_")
    check(wide[:200], wide[200:])
    check(wide[:200].reset_index(names="item"), wide[200:].reset_index(names="item"))


def test_scores(frame, write, monkeypatch):
    monkeypatch.setattr("coincide._summaries.profiles._MOST_ENTRIES", 100)
    frame["label"] = frame.label + np.linspace(0, 1, len(frame))
    tally = co.Tally(
        Holdings(tally_files(write(frame), ReadOptions(), LIMIT).questions[None].contents)
    )
    whole = co.krippendorff_alpha(co.Ratings.from_long(frame), "interval")
    assert tally.condensed
    assert co.krippendorff_alpha(tally, "interval").value == pytest.approx(whole.value, abs=1e-12)


@pytest.mark.parametrize(
    ("last_row", "options", "message"),
    [
        ({"label": 9}, {}, "--duplicates first"),
        ({"item": None}, {}, "A row of .* nothing in the column 'item'"),
        ({"rater": 9, "batch": 999}, {"cluster": "batch"}, "one value an item"),
        ({}, {"where": {"batch": 1000}}, "no row has '1000'"),
        ({}, {"missing": [0, 1, 2, 3]}, "There are no labels"),
        ({}, {"categories": [0, 1]}, "not in categories"),
    ],
)
def test_bad_input(last_row, options, message, frame, write):
    frame = frame.dropna().astype({"item": "Int64"})
    folder = write(frame, frame[:1].assign(**last_row).astype(frame.dtypes))
    with pytest.raises(co.InputError, match=message):
        tally_files(folder, ReadOptions(**options), LIMIT)


def with_first_row(frame, **cells):
    return pd.concat([pd.DataFrame([cells]), frame.dropna().astype(int).astype(str)])


FAULTS = {
    "second header": (
        lambda frame: with_first_row(frame, item="Task", rater="Who", label="Rate it", batch="0"),
        "second header",
    ),
    "labels that differ in case": (
        lambda frame: frame.assign(label=["Yes"] + ["yes"] * (len(frame) - 1)),
        "only in case",
    ),
    "text among scores": (
        lambda frame: frame.assign(label=["1.5", "2.5"] * (len(frame) // 2 - 1) + ["1.5", "?"]),
        "are scores, except",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_at_any_limit(fault, frame, write):
    spoil, message = FAULTS[fault]
    folder = write(spoil(frame))
    with pytest.raises(co.InputError, match=message):
        load(folder, ReadOptions())
    with pytest.raises(co.InputError, match=message):
        tally_files(folder, ReadOptions(), LIMIT)


def test_gold_that_differs_within_an_item_is_refused_only_if_named(frame, check):
    check(frame.assign(gold=frame.label))
    with pytest.raises(co.InputError, match="one value an item"):
        check(frame.assign(gold=frame.label), gold="gold")


def test_repeated_headers_and_unusable_gold(frame, check):
    rows = with_first_row(frame, item="item", rater="rater", label="label", batch="batch")
    check(rows.assign(gold="checked"))


def test_what_cannot_fit_is_refused(frame, write, tmp_path):
    with pytest.raises(co.InputError, match="One item or cluster has 2,400 rows"):
        tally_files(write(frame.assign(batch=1)), ReadOptions(cluster="batch"), LIMIT)
    with pytest.raises(co.InputError, match="too small"):
        tally_files(tmp_path, ReadOptions(), 1000)
    frame.to_csv(tmp_path / "labels.csv")
    with pytest.raises(co.InputError, match="Only Parquet"):
        tally_files(tmp_path, ReadOptions(), LIMIT)


def test_a_small_file_fits(frame, tmp_path):
    frame.to_parquet(tmp_path / "labels.parquet")
    assert fits_in_memory(tmp_path, ReadOptions())


def test_continuous_scores_need_more_room_than_classes(tmp_path):
    item, rater = np.divmod(np.arange(1_000_000), 2)
    for labels, fits in (rater, True), (item + rater / 2, False):
        pd.DataFrame({"item": item, "rater": rater, "label": labels}).to_parquet(
            tmp_path / "a.parquet"
        )
        assert fits_in_memory(tmp_path, ReadOptions(), LIMIT) == fits


def test_sizes():
    assert list(map(parse_size, ["2GB", "1.5g", "500 MiB"])) == [2e9, 1.5e9, 500 * 2**20]
    with pytest.raises(co.InputError, match="with a unit"):
        parse_size("2000")


def test_questions(frame, check):
    other = frame.assign(label=frame["label"].to_numpy()[::-1])
    check(pd.concat([frame.assign(asked="x"), other.assign(asked="y")]), question="asked")


def test_questions_side_by_side(frame, check):
    check(frame.assign(second=np.arange(len(frame)) % 7 / 2), label=["label", "second"])
