"""by_group, select and drop give what the same labels give when read alone."""

from functools import partial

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

    own = getattr(co, name)(co.Ratings.from_wide([*map(list, ["yy", "nn", "yn"])], rows="items"))
    table = co.by_group(questions("yynnyn"), name)
    assert table["value"] == pytest.approx([1, own.value])
    assert "'x', 'y'" in table.notes[0]
    assert "though 'y' used fewer" in co.by_group(questions("112212"), name).notes[0]
    assert not co.by_group(questions("yynnyn", categories=list("123ny")), name).notes
    assert not co.by_group(questions("yynnyn"), "fleiss_kappa").notes


def on_scales(*scales, n_items=60, same_items=True, **options):
    """In each group two raters use every label of its scale, and agree on two items in three."""
    rows = [
        (item if same_items else f"{group}-{item}", rater, scale[place % len(scale)], group)
        for group, scale in enumerate(scales)
        for item in range(n_items)
        for rater, place in enumerate([item // 3, item // 3 + (item % 3 == 0)])
    ]
    frame = pd.DataFrame(rows, columns=["item", "rater", "label", "q"])
    return co.Ratings.from_long(frame, by="q", **options)


@pytest.mark.parametrize(
    ("scales", "same_items"),
    [
        ([["yes", "no", "unsure"], ["good", "bad", "unsure"]], False),
        ([[0, 1], [1, 2, 3, 4, 5]], False),
        ([[0, 1, 2], [1, 2, 3]], False),
        ([[1, 2, 3], [1, 2, 3, 4, 5]], True),
    ],
)
def test_each_group_is_on_its_own_scale_and_the_whole_is_refused(scales, same_items):
    ratings = on_scales(*scales, same_items=same_items)
    expected = [(2 / 3 - 1 / len(scale)) / (1 - 1 / len(scale)) for scale in scales]
    assert co.by_group(ratings, "brennan_prediger")["value"] == pytest.approx(expected)
    for coefficient in co.gwet_ac, co.brennan_prediger:
        with pytest.raises(co.InputError, match=r"group . uses only .* categories="):
            coefficient(ratings)
    whole = list(dict.fromkeys(scales[0] + scales[1]))
    declared = co.by_group(on_scales(*scales, categories=whole), "brennan_prediger")
    assert declared["value"] == pytest.approx((2 / 3 - 1 / len(whole)) / (1 - 1 / len(whole)))


@pytest.mark.parametrize(
    ("scales", "options"),
    [
        ([[1, 2, 3, 4], [1, 2, 3, 4, 5]], {}),
        ([[2, 3, 4, 5], [1, 2, 3, 4], [1, 2, 3, 4, 5]], {}),
        ([[1, 2, 3], [3, 4, 5]], {"n_items": 6}),
    ],
)
def test_a_group_need_not_use_all_of_a_shared_scale(scales, options):
    table = co.by_group(on_scales(*scales, **options), "brennan_prediger")
    assert table["value"] == pytest.approx((2 / 3 - 1 / 5) / (1 - 1 / 5))
    whole = co.brennan_prediger(on_scales(*scales, **options))
    declared = co.brennan_prediger(on_scales(*scales, categories=[1, 2, 3, 4, 5], **options))
    assert whole.value == declared.value


def test_options_may_be_bound_beforehand():
    ratings = co.Ratings.from_long(batches(2), by="batch")
    bound = co.by_group(ratings, partial(co.cohen_kappa, weights="linear"))
    assert bound.rows() == co.by_group(ratings, "cohen_kappa", weights="linear").rows()


def test_small_batches_of_many_classes_are_one_scale():
    rng = np.random.default_rng(0)
    truth = rng.zipf(1.3, 3000) % 200
    labels = np.where(rng.random((3000, 2)) < 0.8, truth[:, None], rng.permutation(truth)[:, None])
    item, rater = np.divmod(np.arange(6000), 2)
    rows = {"item": item % 30, "rater": rater, "label": labels.ravel(), "batch": item // 30}
    ratings = co.Ratings.from_long(rows, by="batch")
    assert co.gwet_ac(ratings).value == pytest.approx(
        co.gwet_ac(ratings, pool=True).value, abs=0.02
    )


def test_poles_and_cycles_need_one_scale_too():
    ratings = on_scales([1, 2, 3], [1, 2, 3, 4, 5])
    for name, options in [
        ("krippendorff_alpha", {"level": "polar"}),
        ("fleiss_kappa", {"weights": "circular"}),
    ]:
        with pytest.raises(co.InputError, match="whole scale"):
            getattr(co, name)(ratings, **options)
    assert co.krippendorff_alpha(ratings, "polar", endpoints=(1, 5)).n_items == 120


def test_the_report_shows_no_ac_over_different_scales():
    ratings = on_scales(["yes", "no", "unsure"], ["good", "bad", "unsure"])
    document = co.report(ratings).to_dict()
    assert "gwet_ac" not in document["coefficients"]
    assert "gwet_ac is not shown" in document["notes"][0]
    with pytest.raises(co.InputError, match="--categories"):
        co.report(ratings, coefficient="gwet_ac")
    assert "gwet_ac" in co.report(on_scales("ab", "abc")).to_dict()["coefficients"]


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
