"""Files, frames and arrays that could give a wrong number in silence."""

import gzip
import json
import shlex

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import coincide as co
from coincide._cli import main
from reference import exact
from reference.samples import simulate_codes, simulate_scores

CODES = simulate_codes(0, 60, 4, 4).astype(int)
SCORES = (50 + 10 * simulate_scores(0, 60, 3)).round(1)
ORDER = np.random.default_rng(0).permutation(60)


@pytest.mark.parametrize("grid", [CODES, SCORES], ids=["codes", "scores"])
@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize("ids", [np.arange(60), ORDER, 90_000 + 7 * ORDER], ids=str)
def test_ids_are_no_rater(write, grid, place, ids):
    frame = pd.DataFrame(grid).add_prefix("x")
    frame.insert(place, "Nummer", ids)
    for data, rows in (frame, "items"), (frame.to_numpy(), "items"), (frame.to_numpy().T, "raters"):
        with pytest.raises(co.InputError, match="looks like ids"):
            co.Ratings.from_wide(data, rows=rows)
    assert co.read(write(frame.to_csv(index=False))).n_labels == grid.size


def test_text_ids_and_a_stored_index_are_no_rater():
    frame = pd.DataFrame(np.array(list("abcd"))[CODES], index=ORDER).add_prefix("x")
    for data in frame.assign(z=[f"doc {i}" for i in ORDER]), pa.table(frame):
        with pytest.raises(co.InputError, match="looks like ids"):
            co.Ratings.from_wide(data, rows="items")


@pytest.mark.parametrize("grid", [CODES, CODES % 2, SCORES], ids=["codes", "ticks", "scores"])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_summaries_are_no_ratings(grid, axis, statistic):
    line = getattr(grid, statistic)(axis, keepdims=True).round(2)
    with pytest.raises(co.InputError, match=f"the {statistic} of the others"):
        co.Ratings.from_wide(np.concatenate([grid, line], axis), rows="items")


def test_the_majority_is_no_rater(write):
    frame = pd.DataFrame(simulate_codes(1, 150, 3, 2).astype(int), columns=["Ana", "Bo", "Cy"])
    frame["Ergebnis"] = frame.median(axis=1).astype(int)
    with pytest.raises(co.InputError, match="majority"):
        co.Ratings.from_wide(frame, rows="items")
    assert co.read(write(frame.to_csv())).raters == ("Ana", "Bo", "Cy")


def test_ratings_that_only_resemble_ids_or_sums_are_taken():
    rng = np.random.default_rng(0)
    truth = np.arange(40)[:, None]
    grids = [np.argsort(rng.random((20, 4)), axis=0), truth + rng.integers(3, size=(40, 3))]
    grids += [np.hstack([truth, truth]), np.hstack([3 * truth, 30 * truth + 1000])]
    grids += [
        rng.integers(top, size=(n, 3)) for top in (2, 5, 101) for n in range(3, 40) for _ in "abc"
    ]
    for grid in grids:
        assert co.Ratings.from_wide(grid, rows="items").n_labels == grid.size


@pytest.mark.parametrize("name", ["All", "Gesamt"])
def test_margins_are_no_counts(write, name):
    item = np.repeat(np.arange(60), 4)
    counts = pd.crosstab(item, CODES.ravel(), margins=True, margins_name=name)
    table = pd.crosstab(CODES[:, 0], CODES[:, 1], margins=True, margins_name=name)
    for data in counts, counts.to_numpy(), counts.iloc[:-1], counts.iloc[:, :-1].to_numpy():
        with pytest.raises(co.InputError, match="margins"):
            co.Ratings.from_counts(data)
    for data in table, table.to_numpy():
        with pytest.raises(co.InputError, match="margins"):
            co.Ratings.from_table(data)
    for frame, layout, grid in (counts, "counts", CODES), (table, "table", CODES[:, :2]):
        alpha = co.krippendorff_alpha(co.read(write(frame.to_csv()), layout=layout))
        assert alpha.value == pytest.approx(float(exact.krippendorff_alpha(grid.tolist()).value))


def cells(write, *labels):
    records = ({"item": at // 2, "rater": at % 2, "label": x} for at, x in enumerate(labels))
    return write("\n".join(map(json.dumps, records)))


@pytest.mark.parametrize(
    "labels",
    [
        ([1, 0, 0], [0, 1, 0]),
        ([1, 0], [0, 1]),
        (["B", "O", "O"], ["O", "B", "O"]),
        ([5, 9, 30, 40], [9, 5, 40, 30]),
    ],
)
def test_lists_with_an_order_are_no_sets(write, labels):
    with pytest.raises(co.InputError, match="no sets"):
        co.read(cells(write, *labels))
    assert co.percent_agreement(co.read(cells(write, *labels), labels_as="text")).value == 0


def test_options_apply_to_lists(write):
    assert co.read(cells(write, [1, 0, 1], [0, 1, 0]), as_set=True).categories == ({1, 3}, {2})
    assert co.read(cells(write, ["a"], [], ["b"], ["a"]), missing=[[]]).categories == ("a", "b")
    paths = co.read(cells(write, [["a", "b"]], [["a", "c"]]), separator=">")
    assert paths.categories == ({"a", "b"}, {"a", "c"})


def test_only_a_programs_markers_are_missing(labels_file):
    path = labels_file("x", "null", "nan", "#N/A", "NA", "None")
    assert co.read(path).categories == ("NA", "None", "x")
    assert "null" in co.read(path, categories=["x", "null", "NA", "None"]).to_long()["label"]
    top = co.report(path).to_text().partition("\n\n")[0]
    assert all(f"'{marker}'" in top for marker in ("null", "nan", "#N/A", "NA", "None"))


def test_a_marker_is_no_id(write, clean_csv, assert_clean):
    path = write(clean_csv + "null,ana,no\nnull,bo,sí\n")
    with pytest.raises(co.InputError, match="'null' in the column 'item'"):
        co.read(path)
    assert_clean(co.read(path, missing="null"))
    assert co.read(path, keep_excluded=True).n_items == 5


@pytest.mark.parametrize("folder", [".ipynb_checkpoints", "_temporary/0", "__MACOSX"])
def test_copies_in_a_folder_are_not_read(write, tmp_path, clean_csv, assert_clean, folder):
    write(clean_csv)
    write("item,rater,label\n9,x,y\n", f"{folder}/labels.csv")
    assert_clean(co.read(tmp_path))
    assert_clean(co.read(tmp_path / "**" / "*.csv"))


def test_a_column_that_is_the_same_in_every_file_is_not_compared(write, tmp_path):
    for who in "ab":
        write("item,category\n" + "".join(f"{i},{'uv'[i % 2]}\n" for i in range(9)), f"{who}.csv")
    with pytest.raises(co.InputError, match="never differs"):
        co.report(tmp_path)


def test_parquet_names_that_differ_in_case(tmp_path):
    columns = {"item": [1, 1], "rater": [1, 2], "Label": ["A", "A"], "label": ["x", "y"]}
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    assert [co.read(path, label=name).categories for name in ("label", "Label")] == [
        ("x", "y"),
        ("A",),
    ]


def test_a_bad_checksum(write, clean_csv):
    packed = bytearray(gzip.compress(clean_csv.encode() + b"\n" * 10**6))
    packed[-6] ^= 1
    with pytest.raises(co.InputError, match="damaged"):
        co.read(write(bytes(packed)))


@pytest.mark.parametrize("piece", ["z" * 1000, "z," * 499 + "z\n"], ids=["one line", "many lines"])
@pytest.mark.parametrize("megabytes", [20, 40])
def test_a_very_long_last_row_is_read_or_refused(write, piece, megabytes):
    text = "item,rater,label,text\n" + "".join(f"{i // 2},{i % 2},x,\n" for i in range(59_999))
    path = write(f'{text}29999,1,y,"{piece * 1000 * megabytes}"\n')
    if megabytes < 32:
        assert co.read(path).n_labels == 60_000
    else:
        with pytest.raises(co.InputError, match="32 MB"):
            co.read(path)


def test_a_rater_who_comes_late_in_a_long_file(write):
    rows = [f'{{"id":{i},"rater1":{i % 2},"rater2":1}}' for i in range(210_000)]
    path = write("\n".join([*rows, '{"id":-1,"rater1":0,"rater3":1}']))
    assert co.read(path).raters == ("rater1", "rater2", "rater3")


def test_a_long_file_that_is_sorted_by_its_raters(write):
    n = 60_000
    rows = (f"{i},{who},{i % 3},{(i + who) // 2 % 3}" for who in (7, 8) for i in range(n))
    study = co.read_study(write("\n".join(["Beleg,Wer,Ton,Thema", *rows, ""])))
    assert (study["Thema"].n_items, study["Thema"].raters) == (n, ("7", "8"))


def test_odd_json_in_a_field_that_is_not_used(write, rows, assert_clean):
    def with_field(text):
        records = (
            json.dumps(dict(zip(("item", "rater", "label"), row, strict=True))) for row in rows
        )
        return write("\n".join(f'{record[:-1]}, "note": {text}}}' for record in records))

    assert_clean(co.read(with_field(r'"cut \ud83d, whole \ud83d\ude00, \\ud83d"')))
    for opening, closing in ("[", "]"), ('{"a":', "}"):
        assert_clean(co.read(with_field(opening * 200 + "1" + closing * 200)))
        for depth in 3000, 200_000:
            with pytest.raises(co.InputError, match="nested too deeply"):
                co.read(with_field(opening * depth + "1" + closing * depth))


def test_every_doubt_is_settled_in_the_commands_offered(write, capsys):
    rows = "1,a,Yes\n1,a,no\n1,b,yes\n2,a,no\n2,b,no\nnull,b,no\n"
    assert main(["report", str(write("item,rater,label\n" + rows, "it's.csv")), "--json"]) == 2
    said = capsys.readouterr().err.splitlines()
    assert [sum(word in line for line in said[:3]) for word in ("no id", "case", "duplicate")] == [
        1
    ] * 3
    values = set()
    for line in said[said.index("coincide: run the one of these that is right:") + 1 :]:
        assert line.startswith("coincide report ")
        assert main(shlex.split(line)[1:]) == 0
        values.add(
            json.loads(capsys.readouterr().out)["coefficients"]["percent_agreement"]["value"]
        )
    assert values == {0.5, 1}


def test_every_column_has_a_role_or_a_reason(write, rows):
    lines = (f"{n},{i},text {i},{r},{r}-team,{x},01/02/2024," for n, (i, r, x) in enumerate(rows))
    path = write("\n".join(["nr,item,passage,rater,team,label,date,spare", *lines, ""]))
    report = co.report(path).to_dict()
    assert report["input"]["unused"] == {
        "nr": "numbers the rows",
        "passage": "never differs between raters",
        "team": "describes the rater",
        "spare": "empty",
    }
    assert any("'date' was not used" in note for note in report["notes"])


def test_the_shared_layouts(shared_data, monkeypatch, capsys):
    monkeypatch.chdir(shared_data / "layouts")
    for case in json.loads((shared_data / "layouts/expected.json").read_bytes())["cases"]:
        if main(["report", *case["args"], "--json"]):
            assert case["may_ask"], case
            first = next(
                x for x in capsys.readouterr().err.splitlines() if x.startswith("coincide r")
            )
            assert main(shlex.split(first)[1:]) == 0
        report = json.loads(capsys.readouterr().out)
        found = {
            question: own["coefficients"]["krippendorff_alpha"]["value"]
            for question, own in report.get("questions", {None: report}).items()
        }
        expected = case.get("questions") or {None: case["alpha"]}
        assert found == pytest.approx(expected, abs=case.get("tolerance", 1e-9)), case


def test_a_long_file_that_is_sorted_by_its_questions(write):
    rows = (
        f"{i // 2},{i % 2},{i // 3 % 2 ^ n},{q}" for n, q in enumerate("xy") for i in range(60_000)
    )
    study = co.read_study(write("\n".join(["item,rater,label,aspect", *rows, ""])))
    assert {q: ratings.n_labels for q, ratings in study.items()} == {"x": 60_000, "y": 60_000}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("r1_tone,r1_topic,r2_tone", [2]),
        ("r1_tone,r1_topic,r2_tone,r2_topic,r3_tone", [3, 2]),
    ],
)
def test_raters_need_not_answer_every_question(write, names, expected):
    frame = pd.DataFrame(simulate_codes(0, 30, len(names.split(",")), 3), columns=names.split(","))
    study = co.read_study(write(frame.to_csv()))
    assert [ratings.n_raters for ratings in study.values()] == expected
