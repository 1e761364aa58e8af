"""Every view of the third-party files, from the file and options alone."""

import json

import pytest

import coincide as co
from coincide._files.loading import load
from coincide._files.options import ReadOptions
from reference.files import expected_views

HUMANS = {"rater_type": "human"}
ASPECTS = ("coherence", "consistency", "fluency", "relevance")
VIEWS = {
    ("snow_rte", "all"): {},
    ("snow_affect", "block<=6"): {"where": {"block": range(1, 7)}},
    ("snow_affect", "block==7"): {"where": {"block": 7}},
    ("pandalm", "humans"): {"where": HUMANS},
    ("pandalm", "all raters, Tie->0, garbage dropped"): {
        "recode": {"Tie": "0"},
        "missing": ["garbage"],
    },
    ("mtbench", "humans"): {"where": HUMANS},
    ("mtbench", "all raters"): {},
    **{
        ("summeval", f"humans, aspect=={aspect}"): {"where": {"aspect": [aspect], **HUMANS}}
        for aspect in ASPECTS
    },
    ("summeval", "all raters, aspect==coherence"): {"where": {"aspect": "coherence"}},
    ("summeval", "humans, aspects pooled (item = item+aspect)"): {"where": HUMANS, "by": "aspect"},
    ("convabuse", "first row per item+rater"): {"duplicates": "first"},
    ("convabuse", "last row per item+rater"): {"duplicates": "last"},
    ("convabuse", "types, first row per item+rater, empty types dropped"): {
        "label": "types",
        "separator": "|",
        "duplicates": "first",
    },
    ("mera_rcb", "all"): {},
    ("mera_rcb", "gold empty"): {"where": {"gold": ""}},
    ("crowdtruth_person_video", "all"): {"separator": "|"},
    ("cifar10h_counts", "all"): {"layout": "counts"},
    ("mturk_batch_results.csv", "all"): {},
    ("labelstudio_export.json", "taxonomy Category as a set of paths"): {},
    ("labelstudio_csv", "rater = file, item = image name after the hash"): {},
    ("toloka_assignments.tsv", "all"): {},
    ("toloka_assignments.tsv", "GOLDEN empty"): {"where": {"GOLDEN:correct": ""}},
    ("prodigy_textcat.jsonl", "last row per item+rater, then ignore dropped"): {
        "duplicates": "last"
    },
    ("prodigy_textcat.jsonl", "last row per item+rater, ignore as a label"): {
        "duplicates": "last",
        "keep_excluded": True,
    },
}


@pytest.fixture(scope="module")
def expected(shared_data):
    return expected_views(shared_data)


def test_every_view_with_values_is_listed(expected):
    assert {key for key, (_, facts) in expected.items() if facts["values"]} == set(VIEWS)


@pytest.mark.parametrize("view", VIEWS, ids=":".join)
def test_view(expected, view):
    path, facts = expected[view]
    ratings = co.read(path, **VIEWS[view])
    shape = facts["shape"]
    assert (ratings.n_labels, ratings.n_items) == (shape["ratings"], shape["items"])
    assert len(ratings.categories) == shape["distinct_labels"]
    if "raters" in shape:
        assert ratings.n_raters == shape["raters"]
    for key, entry in facts["values"].items():
        if key.startswith("alpha/"):
            alpha = co.krippendorff_alpha(ratings, level=key.removeprefix("alpha/"), pool=True)
            assert alpha.value == pytest.approx(entry["value"], abs=1e-9), key


@pytest.mark.parametrize("name", ["real/convabuse.csv", "exports/prodigy_textcat.jsonl"])
def test_conflicting_repeats_are_refused(shared_data, name):
    with pytest.raises(ValueError, match="duplicates"):
        co.read(shared_data / name)


def test_label_studio_drafts_and_empty_annotations_are_counted(shared_data):
    loaded = load(shared_data / "exports/labelstudio_export.json", ReadOptions())
    assert loaded.kind == "Label Studio"
    assert loaded.left_out == {"draft": 5, "empty label": 6}


def test_every_prodigy_row_is_accounted_for(shared_data):
    loaded = load(shared_data / "exports/prodigy_textcat.jsonl", ReadOptions(duplicates="last"))
    assert loaded.left_out == {"repeated row": 3372 - 279 - 3040, "ignored task": 279}


def test_toloka_columns(shared_data):
    assert load(shared_data / "exports/toloka_assignments.tsv", ReadOptions()).columns == {
        "item": "ASSIGNMENT:task_id",
        "rater": "ASSIGNMENT:worker_id",
        "label": "OUTPUT:correct",
        "gold": "GOLDEN:correct",
        "time": "ASSIGNMENT:submitted",
    }


def test_contingency_table(shared_data):
    published = json.loads((shared_data / "published/expected.json").read_bytes())["datasets"]
    values = published["stuart1953_vision"]["values"]
    ratings = co.read(shared_data / "published/stuart1953_vision_table.csv", layout="table")
    kappa = co.cohen_kappa(ratings, weights="quadratic")
    assert kappa.value == pytest.approx(values["cohen/quadratic"]["value"], abs=1e-9)
