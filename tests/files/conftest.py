"""Small files, and what reading them should give."""

import pytest

import coincide as co

# item, rater, label: two raters agree on three of four items
ROWS = [
    (item, rater, label)
    for item, labels in enumerate([("sí", "sí"), ("sí", "no"), ("no", "no"), ("no", "no")], 1)
    for rater, label in zip(("ana", "bo"), labels, strict=True)
]


@pytest.fixture
def rows():
    return list(ROWS)


@pytest.fixture
def clean_csv():
    return "item,rater,label\n" + "".join(f"{i},{r},{label}\n" for i, r, label in ROWS)


@pytest.fixture
def write(tmp_path):
    """A function that saves text or bytes exactly as given, and returns the path."""

    def save(content, name="labels.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def assert_clean():
    """A function that checks that ratings hold `ROWS`."""

    def check(ratings):
        assert (ratings.n_items, ratings.n_raters, ratings.n_labels) == (4, 2, 8)
        assert sorted(ratings.categories) == ["no", "sí"]
        # 1 - (n - 1) * 2 / (2 * 3 * 5), with n = 8 labels of which 3 are sí
        assert co.krippendorff_alpha(ratings).value == pytest.approx(8 / 15)

    return check


@pytest.fixture
def labels_file(write):
    """A function that saves labels, two an item, with semicolons between the fields."""

    def save(*labels):
        lines = (f"{at // 2};{'ab'[at % 2]};{label}\n" for at, label in enumerate(labels))
        return write("item;rater;label\n" + "".join(lines))

    return save
