"""Each tool's export of the same eight labels, in the shape that the tool writes."""

import json

import pandas as pd
import pyreadstat
import pytest

import coincide as co


def lines(records):
    return "\n".join(map(json.dumps, records))


def as_csv(records):
    return pd.DataFrame(records).to_csv(index=False)


def by_item(rows):
    return {item: [(r, x) for i, r, x in rows if i == item] for item, _, _ in rows}


def left_out(path, **options):
    return co.report(path, **options).to_dict()["input"]["left_out"]


@pytest.mark.parametrize(
    "answer",
    [
        lambda x: {
            "Answer.tone.sí": str(x == "sí").lower(),
            "Answer.tone.no": str(x == "no").lower(),
        },
        lambda x: {"Answer.sí.on": str(x == "sí").lower(), "Answer.no.on": str(x == "no").lower()},
        lambda x: {"Answer.taskAnswers": json.dumps([{"tone": {"label": x}}])},
        lambda x: {
            "Answer.taskAnswers": json.dumps([{"tone": {"sí": x == "sí", "no": x == "no"}}])
        },
        lambda x: {"Answer.tone": x or "{}", "Answer.comment": "{}"},
    ],
    ids=["radio", "separate buttons", "classifier", "radio as JSON", "blank"],
)
def test_mturk_forms(write, rows, assert_clean, answer):
    records = [
        {"HITId": item, "WorkerId": rater, "AssignmentId": n, **answer(label)}
        for n, (item, rater, label) in enumerate([*rows, (1, "cy", None)])
    ]
    assert_clean(co.read(path := write(as_csv(records))))
    assert sum(left_out(path).values()) == 1


def test_appen(write, rows, assert_clean):
    def judgment(item, rater, label, gold="", tainted="false"):
        own = {"_unit_id": item, "_golden": str(bool(gold)).lower(), "_tainted": tainted}
        return own | {"_worker_id": rater, "tone": label, "genre": item % 2, "tone_gold": gold}

    records = [*(judgment(*row) for row in rows), judgment(1, "cy", "no", tainted="true")]
    assert_clean(co.read(write(as_csv(records))))
    records += [judgment(9, rater, "sí", "sí") for rater in ("ana", "bo")]
    report = co.report(write(as_csv(records))).to_dict()
    assert report["coefficients"]["krippendorff_alpha"]["value"] == pytest.approx(8 / 15)
    assert (report["controls"]["n_items"], report["input"]["left_out"]) == (
        1,
        {"tainted judgment": 1},
    )


def test_appen_json(write, rows, assert_clean):
    units = []
    for item, given in by_item([*rows, (1, "cy", "no")]).items():
        judgments = [{"worker_id": r, "tainted": r == "cy", "data": {"tone": x}} for r, x in given]
        units.append({"id": item, "data": {"text": "t"}, "results": {"judgments": judgments}})
    assert_clean(co.read(write(lines(units), "job.json")))


@pytest.mark.parametrize("n_headers", [2, 3])
def test_qualtrics(write, assert_clean, n_headers):
    names = ["Status", "Finished", "ResponseId", "Q1", "Q2", "Q3", "Q4", "Q5_Page Submit", "Q6"]
    ids = [
        "status",
        "finished",
        "_recordId",
        *(f"QID{n}" for n in "1234"),
        "QID5_PAGE_SUBMIT",
        "QID6",
    ]
    wordings = ["Response Type", "Finished", "Response ID", *(f"Rate {n}" for n in "123456")]
    table = [wordings, [json.dumps({"ImportId": each}) for each in ids]][: n_headers - 1]
    table += [
        ["IP Address", "True", "R_a", "sí", "sí", "no", "no", 3.5, 31],
        ["IP Address", "True", "R_b", "sí", "no", "no", "no", 8.25, 54],
        ["Survey Preview", "True", "R_c", "no", "no", "no", "sí", 1.5, 20],
    ]
    assert_clean(co.read(path := write(pd.DataFrame(table, columns=names).to_csv(index=False))))
    assert left_out(path) == {"header row": n_headers - 1, "preview or test": 1}


def test_qualtrics_loops_are_items(write):
    text = "Finished,ResponseId,1_Q1,1_Q2,2_Q1,2_Q2\n1,R_a,1,x,2,y\n1,R_b,1,x,-99,x\n"
    study = co.read_study(write(text))
    assert {q: (r.n_items, r.n_labels) for q, r in study.items()} == {"Q1": (2, 3), "Q2": (2, 4)}


@pytest.mark.parametrize("kind", ["jsonl", "csv", "old"])
def test_doccano(write, tmp_path, rows, assert_clean, kind):
    for who in "ana", "bo":
        own = [(item, label) for item, rater, label in rows if rater == who]
        if kind == "jsonl":
            write(
                lines({"id": i, "text": "t", "label": [x], "Comments": []} for i, x in own),
                f"{who}.jsonl",
            )
        elif kind == "csv":
            write(
                as_csv({"id": i, "text": "t", "label": x, "Comments": ""} for i, x in own),
                f"{who}.csv",
            )
    if kind == "old":
        entries = {
            i: [{"label": x, "user": r} for r, x in each] for i, each in by_item(rows).items()
        }
        write(lines({"id": i, "text": "t", "annotations": each} for i, each in entries.items()))
    assert_clean(co.read(tmp_path))


def test_doccano_joins_choices_with_a_hash(write, tmp_path):
    for who, label in ("ana", "a#b"), ("bo", "a"):
        write(f"id,text,label,Comments\n1,t,{label},\n", f"{who}.csv")
    assert set(co.read(tmp_path).categories) == {frozenset("ab"), frozenset("a")}


@pytest.mark.parametrize("form", ["nested", "flat", "flat.parquet", "first version"])
def test_argilla(write, tmp_path, rows, assert_clean, form):
    records = []
    for item, given in by_item([*rows, *[(1, "cy", "no")] * (form != "nested")]).items():
        users, tone = map(list, zip(*given, strict=True))
        status = ["draft" if user == "cy" else "submitted" for user in users]
        record = {"id": f"r{item}", "status": "completed"}
        for question, values in {"tone": tone, "stars": [item] * len(users)}.items():
            each = zip(users, values, status, strict=True)
            responses = [{"user_id": u, "value": v, "status": s} for u, v, s in each]
            if form == "nested":
                record.setdefault("responses", {})[question] = responses
            elif form == "first version":
                record |= {question: responses, f"{question}-suggestion": None}
            else:
                ends = {"": values, ".users": users, ".status": status}
                record |= {f"{question}.responses{end}": cells for end, cells in ends.items()}
        records.append(record)
    path = write(json.dumps(records), form)
    if form.endswith("parquet"):
        pd.DataFrame(records).to_parquet(path)
    study = co.read_study(path)
    assert (study.questions, study["stars"].categories) == (("tone", "stars"), (1, 2, 3, 4))
    assert_clean(study["tone"])
    assert_clean(co.read(path, label="tone"))


@pytest.mark.parametrize("parts", [["worker"], ["request"], ["worker", "request"]])
def test_ground_truth(write, tmp_path, rows, assert_clean, parts):
    def content(label):
        return {"crowd-classifier": {"label": label}}

    requests = []
    for item, given in by_item(rows).items():
        answers = [{"workerId": r, "answerContent": content(x)} for r, x in given]
        if "worker" in parts:
            write(json.dumps({"answers": answers}), f"worker-response/iteration-1/{item}/t.json")
        entries = [
            {"workerId": r, "annotationData": {"content": json.dumps(content(x))}} for r, x in given
        ]
        requests.append({"datasetObjectId": str(item), "annotations": entries})
    if "request" in parts:
        assert_clean(co.read(write(json.dumps(requests), "request.json")))
    assert_clean(co.read(tmp_path))


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("_unit_id,_trusted_judgments,tone\n1,3,no\n", "full report"),
        (
            lines([{"source": "t", "a": 1, "a-metadata": {"human-annotated": "yes"}}] * 2),
            "worker-response",
        ),
        (
            lines([{"_task_hash": 1, "_view_id": "blocks", "spans": [], "answer": "accept"}]),
            "spans",
        ),
        (lines([{"_task_hash": 1, "_view_id": "relations", "answer": "accept"}]), "spans"),
        (lines([{"_task_hash": 1, "_view_id": "review", "answer": "accept"}]), "was reviewed"),
    ],
)
def test_exports_without_the_raters_labels_are_refused(write, text, remedy):
    with pytest.raises(co.InputError, match=remedy):
        co.read(write(text))


def test_label_studio_results_of_one_control(write, rows, assert_clean):
    def task(results):
        annotations = [{"completed_by": who, "result": own} for who, own in results.items()]
        return write(json.dumps([{"id": 1, "data": {"images": []}, "annotations": annotations}]))

    def choice(label, **more):
        return {"from_name": "ok", "value": {"choices": [label]}, **more}

    by_image = {w: [choice(x, item_index=i) for i, r, x in rows if r == w] for w in ("ana", "bo")}
    assert_clean(co.read(task(by_image)))
    several = co.read(task({"ana": [choice("a"), choice("b")], "bo": [choice("b")]}))
    assert set(several.categories) == {frozenset("ab"), frozenset("b")}


def test_the_last_of_label_studios_rows_is_the_newest(write):
    text = "annotation_id,annotator,created_at,id,tone\n"
    text += "10,1,2025-01-02,1,new\n9,1,2025-01-01,1,old\n8,2,2025-01-01,1,other\n"
    for keep, label in ("last", "new"), ("first", "old"):
        assert set(co.read(write(text), duplicates=keep).categories) == {label, "other"}


@pytest.mark.parametrize("suffix", ["sav", "dta", "ods"])
def test_statistics_packages_and_open_document(tmp_path, suffix):
    frame = pd.DataFrame({"id": [1, 2, 3, 4, 5], "r1": [1, 1, 2, 2, 1], "r2": [1, 2, 2, 2, None]})
    path, names = tmp_path / f"codes.{suffix}", {"r1": {1: "sí", 2: "no"}}
    if suffix == "sav":
        pyreadstat.write_sav(
            frame.fillna(9), path, variable_value_labels=names, missing_ranges={"r2": [9]}
        )
    elif suffix == "dta":
        pyreadstat.write_dta(frame, path, variable_value_labels=names)
    else:
        frame.to_excel(path, index=False)
    ratings = co.read(path)
    assert (ratings.n_labels, co.krippendorff_alpha(ratings).value) == (9, pytest.approx(8 / 15))
    assert ("1 = sí" in " ".join(ratings.notes)) == (suffix != "ods")
