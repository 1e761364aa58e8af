"""The third-party data sets, filtered as they were for the values in their `expected.json`.

    @pytest.mark.parametrize(("view", "key", "entry"), expected_entries("icc/"))
    def test_icc(view, key, entry):
        estimate = co.icc(view.ratings, key.removeprefix("icc/"))
        assert estimate.value == pytest.approx(entry["value"], abs=1e-9)

Where the data is absent, the parameter lists hold one skip that says so.
"""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
ABSENT = "the third-party reference data (../shared/data) is not here"


def _label_sets(texts):
    return texts.map(lambda text: frozenset(text.split("|")))


def _humans(frame):
    return frame[frame.rater_type == "human"]


def _first_rows(frame, keep="first"):
    return frame.drop_duplicates(["item", "rater"], keep=keep)


def _abuse_types(frame):
    frame = _first_rows(frame).query("types != ''")
    return frame.assign(label=_label_sets(frame.types))


def _aspect(name, raters=_humans):
    return lambda frame: raters(frame[frame.aspect == name])


FILTERS = {
    "all": lambda frame: frame,
    "all raters": lambda frame: frame,
    "file": lambda frame: frame,
    "humans": _humans,
    "block<=6": lambda frame: frame[frame.block <= 6],
    "block==7": lambda frame: frame[frame.block == 7],
    "gold empty": lambda frame: frame[frame.gold == ""],
    "all raters, Tie->0, garbage dropped": lambda frame: frame[frame.label != "garbage"].replace(
        {"label": {"Tie": "0"}}
    ),
    **{
        f"humans, aspect=={name}": _aspect(name)
        for name in ("coherence", "consistency", "fluency", "relevance")
    },
    "all raters, aspect==coherence": _aspect("coherence", raters=lambda frame: frame),
    "humans, aspects pooled (item = item+aspect)": lambda frame: _humans(
        frame.assign(item=frame["item"] + " " + frame.aspect)
    ),
    "first row per item+rater": _first_rows,
    "last row per item+rater": lambda frame: _first_rows(frame, keep="last"),
    "types, first row per item+rater, empty types dropped": _abuse_types,
}


@dataclass(eq=False)
class View:
    """One data set under one filter. `values` and `shape` are as in `expected.json`."""

    dataset: str
    name: str
    path: Path
    values: dict = field(repr=False)
    shape: dict = field(repr=False)

    @property
    def layout(self):
        """One of "long", "counts" and "table"."""
        suffix = self.path.stem.rpartition("_")[2]
        return suffix if suffix in ("counts", "table") else "long"

    @cached_property
    def frame(self):
        """A pandas frame: item, rater, label and the file's other columns, or else the matrix."""
        import pandas as pd

        if self.layout != "long":
            return pd.read_csv(self.path, index_col=0)
        frame = FILTERS[self.name](pd.read_csv(self.path, keep_default_na=False))
        if self.dataset == "crowdtruth_person_video":
            frame = frame.assign(label=_label_sets(frame.label))
        return frame.reset_index(drop=True)

    @cached_property
    def rows(self):
        """A list an item, of each rater's label or None. Matrices are scored 1, 2, ..."""
        if self.layout == "long":
            raters = sorted(set(self.frame.rater))
            items = {}
            for item, rater, label in self.frame[["item", "rater", "label"]].to_numpy().tolist():
                items.setdefault(item, {})[rater] = label
            return [[labels.get(rater) for rater in raters] for labels in items.values()]
        matrix = self.frame.to_numpy().tolist()
        expanded = [[k for k, n in enumerate(row, 1) for _ in range(n)] for row in matrix]
        if self.layout == "counts":
            return expanded
        return [[first, second] for first, row in enumerate(expanded, 1) for second in row]

    @cached_property
    def ratings(self):
        """`coincide.Ratings`, by the constructor that suits the layout."""
        import coincide as co

        if self.layout == "long":
            return co.Ratings.from_long(self.frame)
        build = co.Ratings.from_counts if self.layout == "counts" else co.Ratings.from_table
        return build(self.frame.to_numpy(), categories=list(range(1, self.frame.shape[1] + 1)))


def _load(name):
    return json.loads((SHARED_DATA / name).read_text(encoding="utf-8"))


@cache
def views():
    """Every view, keyed by (data set, view name). A published data set has the one view "all"."""
    if not SHARED_DATA.is_dir():
        return {}
    found = [
        View(dataset, "all", SHARED_DATA / "published" / about["files"][0], about["values"], {})
        for dataset, about in _load("published/expected.json")["datasets"].items()
    ] + [
        View(dataset, name, SHARED_DATA / "real" / about["file"], view["values"], view["shape"])
        for dataset, about in _load("real/expected.json")["datasets"].items()
        for name, view in about["views"].items()
    ]
    return {(view.dataset, view.name): view for view in found}


def _skipped(n_arguments):
    return [pytest.param(*[None] * n_arguments, marks=pytest.mark.skip(reason=ABSENT))]


def expected_entries(*prefixes):
    """pytest parameters (view, key, entry) for each value whose key starts with a prefix."""
    if not SHARED_DATA.is_dir():
        return _skipped(3)
    return [
        pytest.param(view, key, entry, id=f"{view.dataset}:{view.name}:{key}")
        for view in views().values()
        for key, entry in view.values.items()
        if key.startswith(prefixes)
    ]


def cases(*prefixes):
    """pytest parameters (data, expected) from `cases.json`, by the start of the statistic."""
    if not SHARED_DATA.is_dir():
        return _skipped(2)
    return [
        pytest.param(case["data"], case["expected"], id=case["kind"])
        for case in _load("cases.json")
        if case["expected"]["statistic"].startswith(prefixes)
    ]


FUNCTION_NAMES = {
    "percent": "percent_agreement",
    "cohen": "cohen_kappa",
    "scott": "scott_pi",
    "fleiss": "fleiss_kappa",
    "conger": "conger_kappa",
    "brennan_prediger": "brennan_prediger",
    "gwet": "gwet_ac",
    "krippendorff": "krippendorff_alpha",
}
"""The library's function for each coefficient named in a `cac_*/<coefficient>/<weights>` key."""
