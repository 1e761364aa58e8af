"""Each question of a study is what it would be alone, however the rows arrive."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import coincide as co
from reference import exact
from reference.compare import assert_close, assert_exact
from reference.crowds import crowd
from reference.samples import simulate_rows

TONE = ["cold", "plain", "warm"]
ROWS = {
    "tone": simulate_rows(0, 30, 3, TONE, missing=0.1),
    "spam": simulate_rows(1, 30, 3, ["no", "no", "yes"], missing=0.1),
    "stars": simulate_rows(2, 30, 3, [1, 2, 3, 10], missing=0.1),
}
LEVELS = {"tone": "ordinal", "stars": "interval"}
SCALES = {"levels": LEVELS, "categories": {"tone": TONE}}


def side_by_side():
    item, rater = np.divmod(np.arange(90), 3)
    answers = {q: [label for row in rows for label in row] for q, rows in ROWS.items()}
    return pd.DataFrame({"item": item, "rater": rater, **answers}).astype({"stars": "Int64"})


def stacked():
    text = side_by_side().astype(dict.fromkeys(ROWS, "string"))
    return text.melt(["item", "rater"], var_name="asked", value_name="answer")


def saved(frame, path):
    frame.to_csv(path, index=False) if path.suffix == ".csv" else frame.to_parquet(path)
    return path


SOURCES = {
    "columns": lambda _: co.Study.from_long(side_by_side(), labels=list(ROWS), **SCALES),
    "polars": lambda _: co.Study.from_long(
        pl.from_pandas(side_by_side()), labels=list(ROWS), **SCALES
    ),
    "rows": lambda _: co.Study.from_long(stacked(), question="asked", label="answer", **SCALES),
    "columns.csv": lambda p: co.read_study(saved(side_by_side(), p), labels=list(ROWS), **SCALES),
    "rows.csv": lambda p: co.read_study(saved(stacked(), p), question="asked", **SCALES),
    "columns.parquet": lambda p: co.read_study(
        saved(side_by_side(), p), label=list(ROWS), **SCALES
    ),
    "rows.parquet": lambda p: co.read_study(saved(stacked(), p), question="asked", **SCALES),
    "pickle": lambda p: pickle.loads(pickle.dumps(SOURCES["columns"](p))),
}


@pytest.mark.parametrize("source", SOURCES)
def test_each_question_has_its_own_scale(source, tmp_path):
    study = SOURCES[source](tmp_path / source)
    assert study.questions == ("tone", "spam", "stars")
    assert [study[q].categories for q in study] == [tuple(TONE), ("no", "yes"), (1, 2, 3, 10)]
    for row in co.by_question(study, co.krippendorff_alpha).rows():
        question, level = row["question"], LEVELS.get(row["question"], "nominal")
        scale = list(study[question].categories)
        assert row["level"] == level
        assert_close(row["value"], exact.krippendorff_alpha(ROWS[question], level, scale).value)
        alone = co.Ratings.from_wide(ROWS[question], rows="items", categories=scale)
        limits = co.krippendorff_alpha(alone, level).confidence_interval()[:2]
        assert (row["low"], row["high"]) == pytest.approx(limits)
        assert_exact("gwet_ac", study[question], ROWS[question])


def test_guessing_scores_nothing():
    rng, (item, rater) = np.random.default_rng(0), np.divmod(np.arange(9000), 3)
    rows = {
        "item": item,
        "rater": rater,
        "a": rng.random(9000) < 0.95,
        "b": rng.random(9000) < 0.05,
    }
    study = co.Study.from_long(rows, labels=["a", "b"])
    for name in "krippendorff_alpha", "fleiss_kappa", "conger_kappa", "light_kappa":
        assert np.abs(co.by_question(study, name)["value"]).max() < 0.1
    assert np.abs(co.rater_stats(study)["kappa"]).max() < 0.1
    assert max(abs(row["kappa"]) for row in co.report(study).to_dict()["raters"]["weakest"]) < 0.1


def test_a_raters_row_sums_over_the_questions():
    study = co.Study.from_long(side_by_side(), labels=list(ROWS))
    total, parts = co.rater_stats(study), [co.rater_stats(study[q]) for q in study]
    n = sum(part["n_compared"] for part in parts)
    lost = [part["n_compared"] * (1 - part["agreement"]) for part in parts]
    by_chance = sum(each / (1 - part["kappa"]) for each, part in zip(lost, parts, strict=True))
    assert total["n_compared"].tolist() == n.tolist()
    assert total["agreement"] == pytest.approx(1 - sum(lost) / n)
    # Less the pairs of a label with its own item, which are a share 1 / n of the chance term.
    assert total["kappa"] == pytest.approx(1 - sum(lost) / by_chance, abs=0.015)


def test_a_worker_who_guesses_is_found_from_a_few_answers_to_each_question():
    skills = [0.9] * 7 + [0]
    frames = [
        pd.DataFrame(crowd(skills, each=15, per_item=4, seed=q)).assign(q=q) for q in range(8)
    ]
    table = co.rater_stats(co.Study.from_long(pd.concat(frames), question="q"))
    assert table["rater"][table["flagged"]].tolist() == [7]


def test_each_question_has_its_own_gold(tmp_path):
    frame = side_by_side().assign(spam_gold="no", known=10)
    built = co.Study.from_long(frame, labels=list(ROWS), gold={"spam": "spam_gold"})
    found = co.read_study(saved(frame, tmp_path / "a.csv"), labels=list(ROWS))
    right = (frame.spam == "no").groupby(frame.rater).sum() / frame.groupby("rater").spam.count()
    for study in built, found:
        assert co.rater_stats(study)["gold_accuracy"] == pytest.approx(right.to_numpy())
        assert not co.rater_stats(study["stars"])["n_gold"].any()


def test_dropping_a_rater_who_skipped_a_question():
    frame = side_by_side()
    frame.loc[frame.rater == 2, "spam"] = None
    study = co.Study.from_long(frame, labels=list(ROWS)).drop(raters=2)
    assert {ratings.raters for ratings in study.values()} == {(0, 1)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either labels="),
        ({"labels": ["tone"], "question": "spam"}, "either labels="),
        ({"labels": ["tone", "mood"]}, "mood"),
        ({"labels": ["tone", "tone"]}, "different columns"),
        ({"labels": ["tone", "spam"], "levels": {"ton": "ordinal"}}, "'ton', but the questions"),
        ({"labels": ["tone", "spam"], "levels": {"spam": "interval"}}, "'spam'.*number"),
        ({"labels": ["tone", "spam"], "categories": {"spam": ["no"]}}, "'spam'.*'yes'"),
        ({"labels": ["tone", "spam"], "gold": "stars"}, "which question"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(co.InputError, match=message):
        co.Study.from_long(side_by_side(), **options)


def test_an_answer_to_no_question_is_refused():
    frame = stacked().dropna().reset_index(drop=True)
    frame.loc[4, "asked"] = None
    with pytest.raises(co.InputError, match="asked"):
        co.Study.from_long(frame, question="asked", label="answer")


def test_one_number_for_a_study_is_refused(tmp_path):
    study = SOURCES["columns"](None)
    for function in co.krippendorff_alpha, co.item_stats, co.consensus:
        with pytest.raises(co.InputError, match="by_question"):
            function(study)
    with pytest.raises(co.InputError, match="read_study"):
        co.read(saved(side_by_side(), tmp_path / "a.csv"), label=["tone", "spam"])
