"""What labels, ids, gold and times mean."""

import numpy as np
import polars as pl
import pytest

import coincide as co
from coincide._columns.times import as_dates
from coincide._files.labels import clean_labels
from coincide._files.loading import load
from coincide._files.options import ReadOptions


@pytest.mark.parametrize(
    ("cells", "options", "labels"),
    [
        (["1", "1.0", " 1.00", "1e0", "+2", "２"], {}, [1, 1, 1, 1, 2, 2]),  # noqa: RUF001
        (["0", "0.0", "-0", "0.5", ".5"], {}, [0, 0, 0, 0.5, 0.5]),
        (["3,5", "4", "4,0", "1.234,5"], {}, [3.5, 4, 4, 1234.5]),
        (["1,234", "2.5"], {}, [1234, 2.5]),
        (["1,234", "2"], {"decimal": ","}, [1.234, 2]),
        (["1,234", "2"], {"decimal": "."}, [1234, 2]),
        (["1.1", "1.10", "1.0", "1"], {"labels_as": "text"}, ["1.1", "1.10", "1.0", "1"]),
        (["1.1", "1.10"], {"labels_as": "numbers"}, [1.1, 1.1]),
        (["1", "NA", "n/a", "NaN", ""], {}, [1, None, None, None, None]),
        (["EU", "NA", "None"], {}, ["EU", "NA", "None"]),
        (["1", "1.0", "2", "None", "NA"], {}, ["1", "1", "2", "None", None]),
        (["TRUE", "NA"], {}, ["TRUE", None]),
        (["1", "-"], {}, [1, None]),
        (["+", "0", "-"], {}, ["+", "0", "-"]),
        (["Yes.", "Yes"], {"ignore_case": True}, ["Yes", "Yes"]),
        (["1", "NA"], {"categories": [1, "NA"]}, ["1", "NA"]),
        (["1", "-9.0", "skip"], {"missing": [-9, "skip"]}, [1, None, None]),
        (["0.5", "Tie", "2.0"], {"recode": {"Tie": 0, 2: 3}}, [0.5, 0, 3]),
        (["Yes", "yes", "NO"], {"ignore_case": True}, ["yes", "yes", "NO"]),
        (["YES", "yes", "no"], {"categories": ["No", "Yes"]}, ["Yes", "Yes", "No"]),
        (["a", "A"], {"categories": ["a", "A"]}, ["a", "A"]),
        (["a| b", "b|a|", "a", ""], {"separator": "|"}, [{"a", "b"}, {"a", "b"}, {"a"}, None]),
        (["1,2", "2"], {"separator": ","}, [{1, 2}, {2}]),
        (['["a","b"]', "['b', 'a']", "[]"], {}, [{"a", "b"}, {"a", "b"}, set()]),
        (['{"choices":["a","b"]}', "a"], {}, [{"a", "b"}, {"a"}]),
        (['[{"rating":4}]', '["3"]'], {}, [4, 3]),
        (["[unclear]", "{x}"], {}, ["[unclear]", "{x}"]),
        (["9007199254740993", "9007199254740992"], {}, [2**53 + 1, 2**53]),
    ],
)
def test_labels(cells, options, labels):
    assert clean_labels(cells, ReadOptions(**options)).labels == labels


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.1", "1.10"], r"'1\.1', '1\.10'.*--labels-as text"),
        (["7", "007"], "'7', '007'"),
        (["Yes", "yes"], "'Yes', 'yes'.*--ignore-case"),
        (["2", "1,234"], "'1,234'.*--decimal"),
        (["2.5", "3,5"], "mix decimal commas"),
        (["2", "inf"], "'inf'.*--missing"),
        (["yes", "#REF!"], "'#REF!'"),
        (["Yes", "Yes."], "full stop"),
        (["2.5", "ca. 3", "1", "2"], "scores, except 'ca. 3'"),
        (["2", "1e999"], "too large"),
        (["a|b", "b|a"], "--separator"),
        (["a", '[{"start": 1}]'], "structure"),
    ],
)
def test_doubtful_labels_are_refused_with_their_place(labels_file, cells, message):
    with pytest.raises(ValueError, match=f"data row 2: .*{message}"):
        co.read(labels_file(*cells))


def test_many_scores_follow_the_same_rules():
    scores = [eighths / 8 for eighths in range(-20_000, 20_000)]
    cells = [*map(str, scores), "NA", "--", "1e-9"]
    options = ReadOptions(missing=["2000.125"], recode={"2000.375": 0})
    changed = [{2000.125: None, 2000.375: 0}.get(score, score) for score in scores]
    assert clean_labels(cells, options).labels == [*changed, None, None, 1e-9]
    assert clean_labels(np.array(scores), options).labels == changed
    assert clean_labels(cells, ReadOptions(labels_as="text")).labels == cells
    with pytest.raises(ValueError, match=r"'2000\.125', '2000\.1250'"):
        clean_labels([*cells, "2000.1250"], ReadOptions())


def test_a_file_of_many_scores_reads_as_python_does(labels_file):
    scores = np.random.default_rng(0).normal(size=4000) * 10.0 ** np.tile(np.arange(-5, 5), 400)
    tiny = "0." + "0" * 400 + "1"
    cells = [*map(str, scores), "-.5", "7.", "1.25e1", "+2.5", "0.1234567890123456789012345", tiny]
    ratings = co.read(labels_file(*cells, "NA"))
    assert ratings.categories == tuple(sorted(map(float, cells)))
    assert ratings.n_labels == len(cells)
    for odd in ("1.2.3", "-.", "1-.5", "1.5x"):
        with pytest.raises(ValueError, match=f"data row {len(cells) + 1}: .*scores, except"):
            co.read(labels_file(*cells, odd))
    big = 2**55 + 1
    assert len(co.read(labels_file(*cells, big, big - 1)).categories) == len(cells) + 2


def test_missing_labels_are_counted(labels_file):
    path = labels_file(1, 2, "NA", "NA", "", " ", 1, -9)
    loaded = load(path, ReadOptions(missing="-9"))
    assert loaded.left_out == {
        "label 'NA' is missing": 2,
        "label '-9' is missing": 1,
        "empty label": 2,
    }
    assert co.Ratings(loaded.questions[None].contents).n_labels == 3
    assert any("'NA' is missing: 2" in note for note in co.read(path).notes)


def test_text_among_numbers_is_named(labels_file):
    assert any("'Tie'" in note for note in co.read(labels_file(1, 2, 1, "Tie")).notes)


def test_an_empty_cell_can_be_a_label(labels_file):
    ratings = co.read(labels_file("a|b", ""), separator="|", recode={"": "none"})
    assert set(ratings.categories) == {frozenset("ab"), frozenset({"none"})}


def test_categories_given_as_text_fit_numeric_labels(labels_file):
    ratings = co.read(labels_file("1.0", 3), categories=["1", "2", "3"])
    assert list(ratings.categories) == [1, 2, 3]


def test_ids_are_text(write):
    ratings = co.read(write("item,rater,label\n007,1,a\n7,01,a\n7.0,NA,b\nNone,1,b\n"))
    assert (ratings.n_items, ratings.n_raters) == (4, 3)


def test_rows_filtered_out_do_not_change_the_labels(write):
    path = write("item,rater,label,set\n1,a,1,x\n1,b,2,x\n1,c,Yes,y\n1,d,yes,y\n")
    loaded = load(path, ReadOptions(where={"SET": "x"}))
    assert list(co.Ratings(loaded.questions[None].contents).categories) == [1, 2]
    assert loaded.left_out == {"filtered out by 'set'": 2}
    with pytest.raises(ValueError, match=r"no row has 'z'.*'x', 'y'"):
        co.read(path, where={"set": ["x", "z"]})


def test_gold_is_read_as_the_labels_are(write):
    clean = clean_labels(["1", "2"], ReadOptions(), gold=["2.0", "NA", ""])
    assert clean.gold == [2, None, None]
    assert clean_labels(["a"], ReadOptions(), gold=["a", "NA"]).gold == ["a", None]
    flagged = load(write("item,rater,label,gold\n1,a,x,true\n1,b,y,true\n"), ReadOptions())
    assert "gold" not in flagged.columns
    assert any(
        "not used as gold" in note for note in co.Ratings(flagged.questions[None].contents).notes
    )


@pytest.fixture
def times(write):
    def read(*cells, **options):
        lines = "".join(f"1;{rater};x;{cell}\n" for rater, cell in enumerate(cells))
        return co.read(write("item;rater;label;time\n" + lines), **options)._contents.per_label.get(
            "time"
        )

    return read


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T17:45:00",
        " 2024-01-31 17:45",
        "2024-01-31T19:45:00+02:00",
        "2024-01-31T17:45:00.000Z",
        "2024/01/31 17:45",
        "31/01/2024 17:45:00",
        "31.01.24 17:45",
        "1/31/2024 5:45 PM",
        "2024-01-31 05:45:00 PM",
        "31 Jan 2024 17:45",
        "January 31, 2024 17:45",
        "Wed Jan 31 09:45:00 PST 2024",
        "1706723100",
        "1706723100000",
    ],
)
def test_times(times, cell):
    rows = {
        "item": [1],
        "rater": [1],
        "label": [1],
        "time": [int(cell) if cell.isdigit() else cell],
    }
    in_memory = co.Ratings.from_long(rows, time="time")._contents.per_label["time"]
    assert times(cell, cell)[0] == in_memory[0]
    assert as_dates(in_memory)[0] == np.datetime64("2024-01-31T17:45")


def test_ambiguous_dates(times):
    with pytest.raises(ValueError, match=r"row 2.*'01/02/2024' is ambiguous.*--date-order dmy"):
        times("01/01/2024", "01/02/2024", time="time")
    assert times("01/01/2024", "01/02/2024") is None
    assert times("01/02/2024", date_order="mdy")[0] == np.datetime64("2024-01-02")
    assert times("01/02/2024", "13/02/2024")[0] == np.datetime64("2024-02-01")
    with pytest.raises(ValueError, match="not a date"):
        times("13/02/2024", "02/13/2024", time="time")
    with pytest.raises(ValueError, match=r"row 2.*'2024-02-30'"):
        times("2024-02-01", "2024-02-30", time="time")


def test_a_time_column_without_dates(times):
    assert times("12.5", "3") is None  # seconds spent, more likely than an order
    assert times("morning", "noon") is None
    with pytest.raises(ValueError, match="'morning' is not a date"):
        times("morning", "noon", time="time")
    assert list(times("12.5", "3", time="time")) == [12.5, 3]


@pytest.mark.parametrize(("keep", "rater"), [("first", "b"), ("last", "a")])
def test_one_rule_for_duplicates(keep, rater, write):
    path = write("item,rater,label\n1,a,\n1,a,x\n1,b,x\n1,b,\n")
    for ratings in (
        co.read(path, duplicates=keep),
        co.Ratings.from_long(pl.read_csv(path), duplicates=keep),
    ):
        assert (ratings.raters, ratings.n_labels) == ((rater,), 1)
    assert co.read(path).n_labels == co.Ratings.from_long(pl.read_csv(path)).n_labels == 2
