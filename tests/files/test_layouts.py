"""Recognising columns, layouts and the tools' exports."""

import json

import pytest

import coincide as co
from coincide._files.loading import load
from coincide._files.options import ReadOptions


@pytest.mark.parametrize(
    "header", ["task,worker,answer", "Example ID,Annotator,Rating", "id,user_id,sentiment"]
)
def test_usual_names(write, clean_csv, assert_clean, header):
    loaded = load(write(clean_csv.replace("item,rater,label", header)), ReadOptions())
    assert_clean(co.Ratings(loaded.questions[None].contents))
    assert list(loaded.columns.values()) == header.split(",")


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("item,rater,label,answer", "--label label.*--label answer"),
        ("item,worker,annotator,label", "--rater worker.*--rater annotator"),
        ("id,subject,rater,label", "--item id.*--item subject"),
        ("item,cat,dog,bird", "--layout wide.*--layout counts"),
    ],
)
def test_doubt_lists_the_candidates(write, header, message):
    with pytest.raises(ValueError, match=message):
        co.read(write(header + "\n1,2,3,4\n"))


def test_named_columns(write):
    path = write("Doc,Part,Who,What,Topic\n1,1,a,x,t\n1,2,a,y,t\n1,2,b,y,t\n")
    ratings = co.read(path, item=["doc", "part"], rater="who", label="what", cluster="topic")
    assert (ratings.n_items, ratings.n_raters) == (2, 2)
    assert co.read(path, item="doc", rater=None, label="what").n_labels == 3
    with pytest.raises(ValueError, match=r"no column 'whom'.*'Who'"):
        co.read(path, item="doc", rater="whom", label="what")
    with pytest.raises(ValueError, match="two roles"):
        co.read(path, item="doc", rater="what", label="what")


PAIRS = ["sí,sí", "sí,no", "no,no", "no,no"]


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("item,ana,bo", "{n},{pair}", {}),
        (",ana,bo", "{n},{pair}", {"layout": "wide"}),
        (",Coder,Coder\nitem,ana,bo", "{n},{pair}", {}),
        ("ana,bo", "{pair}", {"layout": "wide"}),
        ("rater1,Rater 2", "{pair}", {}),
        ("id,text,coder_a,coder_b,comment", "{n},text {n},{pair},fine", {}),
        ("id,ana,bo,majority", "{n},{pair},no", {"rater_columns": ["ana", "bo"]}),
    ],
)
def test_wide(write, assert_clean, header, row, options):
    lines = [header, *(row.format(n=n, pair=pair) for n, pair in enumerate(PAIRS))]
    assert_clean(co.read(write("\n".join(lines) + "\n"), **options))


def test_labels_that_look_like_column_names_are_no_header(write):
    assert co.read(write("item,ana,bo\n1,class,user\n2,user,user\n")).n_labels == 4


def test_wide_with_a_row_for_each_rater(write, assert_clean):
    assert_clean(co.read(write("rater,a,b,c,d\nx,sí,sí,no,no\ny,sí,no,no,no\n"), layout="wide"))


@pytest.mark.parametrize(
    "text",
    [
        "item,ana,bo,note\n1,x,y,hard\n2,y,x,\n",
        "item,ana,bo,majority\n1,x,y,x\n2,y,x,x\n",
        "ana,bo,nr\n" + "".join(f"1,2,{n}\n" for n in range(9)),
    ],
)
def test_other_columns_do_not_pass_for_raters(write, text):
    assert co.read(write(text), layout="wide").raters == ("ana", "bo")


def test_a_first_row_of_numbers_in_order_is_in_doubt(write):
    path = write("1,2\n2,2\n1,1\n")
    with pytest.raises(ValueError, match=r"--header.*--no-header"):
        co.read(path, layout="wide")
    assert [co.read(path, layout="wide", header=has).n_items for has in (True, False)] == [2, 3]


@pytest.mark.parametrize("name", ["{}.csv", "{}/labels.csv"])
def test_a_file_for_each_rater(write, rows, assert_clean, name):
    def file(rater, step):
        lines = [f"{item},{label}\n" for item, who, label in rows if who == rater]
        return write("item,label\n" + "".join(lines[::step]), name.format(rater))

    loaded = load([file("ana", 1), file("bo", -1)], ReadOptions())
    assert_clean(co.Ratings(loaded.questions[None].contents))
    assert co.Ratings(loaded.questions[None].contents).drop(raters=["ana"]).n_labels == 4
    assert loaded.kind == "per-rater"


def test_row_numbers_are_not_ids_across_files(write):
    first = co.read(write("rater1,rater2\na,b\nb,b\n")).tally()
    second = co.read(write("rater1,rater2\na,a\n")).tally()
    assert co.percent_agreement(first + second).value == pytest.approx(2 / 3)


def test_unlike_files_are_refused(write, clean_csv):
    with pytest.raises(ValueError, match="not laid out alike"):
        co.read([write(clean_csv), write("item,label\n1,no\n", "other.csv")])


def test_counts(write):
    ratings = co.read(
        write("item,sí,no,Total\n1,2,,2\n2,1,1,2\n3,0,2,2\n4,0,2,2\n"), layout="counts"
    )
    assert list(ratings.categories) == ["sí", "no"]
    assert ratings.select(items=["4"]).n_labels == 2
    assert co.krippendorff_alpha(ratings).value == pytest.approx(8 / 15)
    with pytest.raises(ValueError, match=r"row 2, column 'b': '0\.5' is not a count"):
        co.read(write("item,a,b\n1,1,1\n2,1,0.5\n"), layout="counts")
    with pytest.raises(ValueError, match="row 2 repeats"):
        co.read(write("item,a,b\n1,1,1\n1,1,2\n"), layout="counts", item="item")


def test_table_is_aligned_by_label(write):
    ratings = co.read(write(",sí,no,All\nno,0,2,2\nsí,1,1,2\nAll,1,3,4\n"), layout="table")
    assert co.cohen_kappa(ratings).value == pytest.approx((3 / 4 - 1 / 2) / (1 - 1 / 2))


def test_mturk_rejections(write, rows, assert_clean):
    lines = ["HITId,AssignmentId,WorkerId,AssignmentStatus,Answer.q,Approve,Reject"]
    lines += [f"{item},x,{rater},Approved,{label}" for item, rater, label in rows]
    lines += ["1,x,bo,Rejected,no", '1,x,cy,Submitted,no,,"too\nfast"']
    loaded = load(write("\n".join(lines) + "\n"), ReadOptions())
    assert_clean(co.Ratings(loaded.questions[None].contents))
    assert (loaded.kind, loaded.left_out) == ("MTurk", {"rejected assignment": 2})


def test_toloka_without_task_ids(write, rows, assert_clean):
    lines = ["INPUT:a\tINPUT:b\tOUTPUT:q\tASSIGNMENT:worker_id\tASSIGNMENT:status"]
    lines += [f"{i // 2}\t{i % 2}\t{label}\t{rater}\tAPPROVED" for i, rater, label in rows]
    lines += ["\t\t\t\t", "0\t1\tno\tcy\tREJECTED", "0\t1\t\tdi\tSKIPPED"]
    loaded = load(write("\n".join(lines) + "\n"), ReadOptions())
    assert_clean(co.Ratings(loaded.questions[None].contents))
    assert loaded.left_out == {"empty row": 1, "rejected assignment": 1, "skipped assignment": 1}


def test_prodigy_choices(write, rows, assert_clean):
    answers = [(*row, "accept") for row in rows] + [
        (1, "cy", "no", "ignore"),
        (2, "cy", "", "reject"),
    ]
    lines = (
        json.dumps({"_task_hash": -item, "_session_id": rater, "accept": [label], "answer": answer})
        for item, rater, label, answer in answers
    )
    loaded = load(write("\n".join(lines)), ReadOptions())
    assert_clean(co.Ratings(loaded.questions[None].contents))
    assert loaded.left_out == {"ignored task": 1, "rejected task": 1}


def test_prodigy_spans_are_refused(write):
    task = {"_task_hash": 1, "_view_id": "ner_manual", "spans": [], "answer": "accept"}
    with pytest.raises(ValueError, match="spans"):
        co.read(write(json.dumps(task)))


def test_label_studio_json(write, rows, assert_clean):
    def annotation(rater, label, **more):
        result = [
            {"from_name": "topic", "value": {"choices": [label]}},
            {"from_name": "topic", "value": {"start": 0, "end": 2, "choices": ["of a span"]}},
            {"from_name": "stars", "value": {"rating": 3}},
        ]
        return {"completed_by": rater, "result": result, **more}

    tasks = [
        {
            "id": item,
            "data": {"text": "the same"},
            "annotations": [annotation(r, label) for i, r, label in rows if i == item],
            "predictions": [annotation("model", "no")],
        }
        for item in range(1, 5)
    ]
    tasks[0]["annotations"].append(annotation("cy", "no", was_cancelled=True))
    tasks[1]["drafts"] = [annotation(None, "no")]
    path = write(json.dumps(tasks))
    with pytest.raises(ValueError, match=r"'topic', 'stars'.*--label"):
        co.read(path)
    loaded = load(path, ReadOptions(label="topic"))
    assert_clean(co.Ratings(loaded.questions[None].contents))
    assert loaded.left_out == {"cancelled annotation": 1, "draft": 1}
