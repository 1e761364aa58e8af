"""by_group, select and drop give what the same labels give when read alone."""

import numpy as np
import pandas as pd
import pytest

import coincide as co
from reference import diagnostics as naive
from reference.crowds import crowd

SCALE = [0, 1, 2, 3, 4]
COEFFICIENTS = [
    ("krippendorff_alpha", {"level": "nominal"}),
    ("krippendorff_alpha", {"level": "ordinal"}),
    ("krippendorff_alpha", {"level": "interval"}),
    ("percent_agreement", {}),
    ("fleiss_kappa", {"weights": "linear"}),
    ("brennan_prediger", {}),
    ("gwet_ac", {"weights": "quadratic"}),
    ("conger_kappa", {}),
    ("light_kappa", {}),
    ("icc", {"form": "1,1"}),
    ("icc", {"form": "A,1"}),
    ("icc", {"form": "C,k"}),
    ("cohen_kappa", {"weights": "linear"}),
    ("scott_pi", {}),
]


def batches(n_raters):
    """Groups of very different sizes, each with its own raters, and some labels missing."""
    frames = []
    for k, size in enumerate([12, 60, 700]):
        frame = pd.DataFrame(crowd([0.8] * n_raters, each=size, per_item=n_raters, seed=k))
        frame = frame.assign(batch=f"b{k}", rater=frame.rater + k, prompt=frame.item // 3)
        frames.append(frame.sample(frac=0.9, random_state=k))
    return pd.concat(frames)


@pytest.mark.parametrize("cluster", [None, "prompt"])
@pytest.mark.parametrize(("name", "options"), COEFFICIENTS)
def test_each_group_is_as_if_alone(name, options, cluster):
    frame = batches(2 if name in ("cohen_kappa", "scott_pi") else 4)
    ratings = co.Ratings.from_long(frame, by="batch", cluster=cluster)
    table = co.by_group(ratings, name, confidence_level=0.9, **options)
    assert table["group"].tolist() == ["b0", "b1", "b2"]
    for row in table.rows():
        own = frame[frame.batch == row["group"]]
        alone = co.Ratings.from_long(own, categories=SCALE, cluster=cluster)
        expected = getattr(co, name)(alone, **options)
        assert (row["n_items"], row["n_labels"]) == (expected.n_items, expected.n_labels)
        assert row["value"] == pytest.approx(expected.value)
        assert (row["low"], row["high"]) == pytest.approx(expected.confidence_interval(0.9)[:2])


@pytest.mark.filterwarnings("ignore::coincide.UndefinedAgreementWarning")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("icc", {"form": "1,k"}),
        ("gwet_ac", {"weights": "quadratic"}),
        ("fleiss_kappa", {"weights": "ordinal"}),
    ],
)
def test_each_group_has_its_own_range(name, options):
    grids = {
        "opposed": [[0, 4], [4, 0], [1, 4], [4, 0], [0, 3]] * 4,
        "loose": [[1, 2], [2, 4], [3, 1], [4, 4]],
    }
    cells = [
        (g, i, r, x) for g in grids for i, row in enumerate(grids[g]) for r, x in enumerate(row)
    ]
    ratings = co.Ratings.from_long(
        pd.DataFrame(cells, columns=["g", "item", "rater", "label"]), by="g"
    )
    for row in co.by_group(ratings, name, **options).rows():
        alone = co.Ratings.from_wide(grids[row["group"]], rows="items", categories=SCALE)
        expected = getattr(co, name)(alone, **options).confidence_interval()[:2]
        assert (row["low"], row["high"]) == pytest.approx(expected, nan_ok=True)


def test_icc_of_continuous_scores():
    frame = batches(3)
    frame["label"] = np.exp(frame.label + np.random.default_rng(0).normal(size=len(frame)))
    for row in co.by_group(co.Ratings.from_long(frame, by="batch"), co.icc, form="A,1").rows():
        alone = co.icc(co.Ratings.from_long(frame[frame.batch == row["group"]]), "A,1")
        assert row["value"] == pytest.approx(alone.value)
        assert (row["low"], row["high"]) == pytest.approx(alone.confidence_interval()[:2])


def test_a_function_of_the_users_own():
    ratings = co.Ratings.from_long(batches(4), by="batch")
    own = co.by_group(ratings, lambda r: co.gwet_ac(r.drop(raters=2)))
    assert own.rows() == co.by_group(ratings.drop(raters=2), co.gwet_ac).rows()


def test_undefined_and_empty_groups():
    rows = {
        "item": [1, 1, 2, 2, 3, 3, 4, 5],
        "rater": list("abababac"),
        "label": [0, 0, 1, 1, 0, 0, 1, 1],
        "batch": ["fine"] * 4 + ["constant"] * 2 + ["single", "dropped"],
    }
    table = co.by_group(
        co.Ratings.from_long(rows, by="batch").drop(raters="c"), "krippendorff_alpha"
    )
    assert table["group"].tolist() == ["constant", "fine", "single"]
    np.testing.assert_equal(table["value"], [np.nan, 1, np.nan])
    assert "Groups without a value: 2." in table.notes[-1]


@pytest.mark.parametrize("name", ["gwet_ac", "brennan_prediger"])
def test_questions_on_different_scales(name):
    def questions(second, **options):
        rows = {"item": np.arange(12) // 2, "rater": list("ab" * 6), "q": ["x"] * 6 + ["y"] * 6}
        return co.Ratings.from_long({**rows, "label": [*"112233", *second]}, by="q", **options)

    with pytest.raises(co.InputError, match="'1', '2', '3' and others 'n', 'y'"):
        co.by_group(questions("yynnyn"), name)
    assert "though 'y' used fewer" in co.by_group(questions("112212"), name).notes[0]
    assert not co.by_group(questions("yynnyn", categories=list("123ny")), name).notes
    assert not co.by_group(questions("yynnyn"), "fleiss_kappa").notes


def test_bad_requests():
    ratings = co.Ratings.from_long(batches(3), by="batch")
    with pytest.raises(co.InputError, match="by="):
        co.by_group(co.Ratings.from_counts([[1, 2]]), "fleiss_kappa")
    with pytest.raises(co.InputError, match="unknown coefficient"):
        co.by_group(ratings, "kappa")
    with pytest.raises(co.InputError, match="two raters"):
        co.by_group(ratings, co.cohen_kappa)
    with pytest.raises(TypeError, match="must return an Estimate"):
        co.by_group(ratings, co.item_stats)


@pytest.mark.parametrize("method", ["select", "drop"])
@pytest.mark.parametrize("raters", [None, ["r0", "r3", "r4"]])
@pytest.mark.parametrize("items", [None, [f"i{k}" for k in range(0, 40, 2)]])
def test_a_subset_is_as_if_read_alone(method, raters, items):
    job = naive.random_job(SCALE)
    frame = pd.DataFrame(naive.columns_of(job, gold=lambda item, _: int(item[1:]) % 5))
    kept = frame
    for column, ids in (("rater", raters), ("item", items)):
        kept = kept if ids is None else kept[kept[column].isin(ids) == (method == "select")]
    subset = getattr(co.Ratings.from_long(frame, gold="gold"), method)(raters=raters, items=items)
    alone = co.Ratings.from_long(kept, gold="gold", categories=SCALE)
    assert (repr(subset), subset.raters) == (repr(alone), alone.raters)
    for diagnose in (
        co.rater_stats,
        co.pairwise_agreement,
        co.item_stats,
        co.consensus,
        co.category_stats,
        co.overlap_stats,
    ):
        pd.testing.assert_frame_equal(diagnose(subset).to_pandas(), diagnose(alone).to_pandas())
