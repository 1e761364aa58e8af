"""Hugging Face datasets, made in memory."""

import os
import subprocess
import sys

import pytest

import coincide as co
from reference import exact
from reference.samples import simulate_rows

os.environ["HF_HUB_OFFLINE"] = "1"
datasets = pytest.importorskip("datasets")

NAMES = ["neg", "unused", "pos", "neutral"]
CLASSES = datasets.ClassLabel(names=NAMES)
ROWS = simulate_rows(3, 40, 3, ["neg", "pos", "neutral"], missing=0.2)
VIEWS = {
    "whole": lambda data: data,
    "slice": lambda data: data.select(range(7, 35)),
    "select": lambda data: data.select([*range(30, 3, -1), 38]),
    "filter": lambda data: data.filter(lambda _, row: row % 4 > 0, with_indices=True),
    "shuffle": lambda data: data.shuffle(seed=0).select(range(30)),
    "formatted": lambda data: data.shuffle(seed=0).select(range(30)).with_format("numpy"),
    "joined": lambda data: datasets.concatenate_datasets(
        [data.select([9, 2, 30]), data.select(range(10, 25))]
    ),
}


def dataset(columns, **features):
    made = datasets.Dataset.from_dict(columns)
    return datasets.Dataset.from_dict(columns, datasets.Features(made.features | features))


def numbered(labels):
    return [-1 if label is None else NAMES.index(label) for label in labels]


def named(numbers):
    return [None if number == -1 else NAMES[number] for number in numbers]


def long():
    cells = [(i, f"r{r}", label) for i, row in enumerate(ROWS) for r, label in enumerate(row)]
    item, rater, label = map(list, zip(*cells, strict=True))
    return dataset({"item": item, "rater": rater, "label": numbered(label)}, label=CLASSES)


def wide():
    columns = dict(zip("abc", map(numbered, zip(*ROWS, strict=True)), strict=True))
    return dataset(columns, a=CLASSES, b=CLASSES, c=CLASSES)


def triples(ratings):
    return {(row["item"], row["rater"], row["label"]) for row in ratings.to_long().rows()}


@pytest.mark.parametrize("view", VIEWS)
def test_long(view):
    data = VIEWS[view](long())
    rows = data.to_list()
    expected = {(r["item"], r["rater"], NAMES[r["label"]]) for r in rows if r["label"] >= 0}
    assert triples(co.Ratings.from_long(data)) == expected
    assert triples(co.Study.from_long(data, labels=["label"])["label"]) == expected


@pytest.mark.parametrize("view", VIEWS)
def test_wide(view):
    data = VIEWS[view](wide())
    rows = [named(row.values()) for row in data.to_list()]
    ratings = co.Ratings.from_wide(data, rows="items")
    assert (ratings.raters, ratings.categories) == (tuple("abc"), ("neg", "neutral", "pos"))
    expected = exact.krippendorff_alpha(rows).value
    assert co.krippendorff_alpha(ratings).value == pytest.approx(float(expected))
    if hasattr(data["a"], "source"):  # from datasets 4 on
        expected = exact.cohen_kappa([row[:2] for row in rows]).value
        assert co.cohen_kappa(data["a"], data["b"]).value == pytest.approx(float(expected))


def test_the_public_way_gives_the_same(monkeypatch):
    from coincide._columns import hugging_face

    data = VIEWS["shuffle"](long())
    expected = triples(co.Ratings.from_long(data))

    def lacks_indices(value, name):
        return name != "_indices" and hasattr(value, name)

    monkeypatch.setattr(hugging_face, "hasattr", lacks_indices, raising=False)
    assert triples(co.Ratings.from_long(data)) == expected


def test_pairs():
    columns = {"item": [1] * 4, "rater": list("abcd"), "winner": [0, 0, -1, 1]}
    columns |= {"first": list("xyxx"), "second": list("yxyy")}
    data = dataset(columns, winner=datasets.ClassLabel(names=["left", "right"])).select([2, 1, 0])
    found = co.Ratings.from_pairs(data, positional=["left", "right"]).to_long()
    assert dict(zip(found["rater"], found["label"], strict=True)) == {"a": "former", "b": "latter"}


def test_duplicates_follow_the_datasets_order():
    data = dataset({"item": [1, 1], "rater": ["a", "a"], "label": [0, 2]}, label=CLASSES)
    assert co.Ratings.from_long(data.select([1, 0]), duplicates="first").categories == ("pos",)


def test_lists_of_classes_and_nulls():
    columns = {
        "item": range(5),
        "label": [[2, 0], [3, 0], [], [-1], None],
        "one": [0, None] + [2] * 3,
    }
    data = dataset(columns, label=datasets.Sequence(CLASSES), one=CLASSES)
    found = co.Ratings.from_long(data, rater=None).to_long()["label"]
    assert list(found) == [{"pos", "neg"}, {"neutral", "neg"}, set()]
    assert co.Ratings.from_long(data, rater=None, label="one").n_labels == 4


def test_hidden_columns_are_no_raters():
    data = wide().with_format(columns=["a", "c"])
    assert co.Ratings.from_wide(data, rows="items").raters == ("a", "c")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda data: datasets.DatasetDict(dev=data, test=data), r"'dev', 'test'.*data\['dev'\]"),
        (lambda data: data.to_iterable_dataset(), "without streaming"),
        (lambda data: data.with_transform(dict), "has a transform"),
        (lambda data: data.select([]), "empty"),
    ],
)
def test_what_is_refused(make, message):
    with pytest.raises(co.InputError, match=message):
        co.Ratings.from_long(make(long()))
    with pytest.raises(co.InputError, match=message):
        co.Ratings.from_wide(make(wide()), rows="items")


def test_a_wrong_name_or_number_is_refused():
    with pytest.raises(co.InputError, match="no column 'answer'; the columns are 'item'"):
        co.Ratings.from_long(long(), label="answer")
    data = dataset({"item": [1, 2], "label": [0, -100]}).cast_column("label", CLASSES)
    with pytest.raises(co.InputError, match="holds -100, and its ClassLabel has names for 0 to 3"):
        co.Ratings.from_long(data, rater=None)


def test_the_library_is_not_imported():
    script = (
        "import sys, coincide as co; co.Ratings.from_wide({'a': [1], 'b': [1]}, rows='items');"
        "assert 'datasets' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
