"""Each format, as people save it, gives what the clean file gives."""

import gzip
import io
import json
import subprocess
import sys

import openpyxl
import polars as pl
import pytest

import coincide as co

SAVED_AS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " , ").replace("\n", " \n"),
    "one padded id": lambda text: text.replace("2,ana", "\xa02 ,ana "),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-le"),
    "cp1252": lambda text: text.encode("cp1252"),
    "cp1252 after much ascii": lambda text: text.replace("\n", "\n" * 300_000, 1).encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 3),
    "no final line end": str.rstrip,
    "title": lambda text: "Batch 7, March\n\n" + text,
    "padded title": lambda text: "Batch 7,,\nTask,Sentiment,\n,,\n" + text,
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "empty rows": lambda text: text.replace("\n", "\n\n  \n,,\n,\n"),
    "header case": lambda text: text.replace("item,rater,label", "ITEM ,Rater_ID, Label"),
    "trailing delimiter": lambda text: text.replace("\n", ",\n"),
    "trailing delimiter in the header": lambda text: text.replace("\n", ",\n", 1),
    "decomposed accent": lambda text: text.replace("í", "i\u0301", 1),
    "joined files": lambda text: text.replace("3,ana", "item,rater,label\n3,ana"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of cp1252": lambda text: gzip.compress(text.encode("cp1252")),
}


@pytest.mark.parametrize("change", SAVED_AS)
def test_csv_as_saved(write, clean_csv, assert_clean, change):
    assert_clean(co.read(write(SAVED_AS[change](clean_csv))))


def test_encoding_option(write):
    path = write("item,rater,label\n1,a,да\n1,b,нет\n".encode("cp1251"))
    assert sorted(co.read(path, encoding="cp1251").categories) == ["да", "нет"]
    for wrong in ("utf-8", "no-such-encoding", "hex"):
        with pytest.raises(ValueError, match="--encoding"):
            co.read(path, encoding=wrong)


def records(rows):
    return [{"id": item, "meta": {"rater": rater}, "label": label} for item, rater, label in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "dump",
    [
        lambda each: "\n".join(json.dumps(r, ensure_ascii=False) for r in each),
        lambda each: "\r".join(map(json.dumps, each)),
        lambda each: json.dumps(each, indent=2),
    ],
    ids=["lines", "cr", "array"],
)
def test_json(write, rows, assert_clean, dump, encoding):
    path = write(dump(records(rows)).encode(encoding), "labels.json")
    assert_clean(co.read(path, rater="meta.rater"))


def test_parquet_and_csv_together(tmp_path, write, rows, assert_clean):
    frame = pl.DataFrame(rows, schema=["item", "rater", "label"], orient="row")
    frame.write_parquet(tmp_path / "all.parquet")
    assert_clean(co.read(tmp_path / "all.parquet"))
    frame[:3].cast({"item": pl.Float64}).write_parquet(tmp_path / "start.parquet")
    rest = write(frame[3:].select("label", "item", "rater").write_csv())
    assert_clean(co.read([tmp_path / "start.parquet", rest]))
    frame.write_parquet(tmp_path / "parts", partition_by="rater")
    assert_clean(co.read(tmp_path / "parts"))


def test_parquet_numbers_and_lists(tmp_path):
    pl.DataFrame(
        {
            "item": [1, 1, 2, 2],
            "rater": [1, 2, 1, 2],
            "narrow": pl.Series([0.1, 0.2, float("nan"), -9], dtype=pl.Float32),
            "several": [["a", "b"], ["b", "a"], [], None],
        }
    ).write_parquet(path := tmp_path / "labels.parquet")
    assert list(co.read(path, label="narrow", missing=["-9"]).categories) == [0.1, 0.2]
    assert set(co.read(path, label="several").categories) == {frozenset("ab"), frozenset()}


def test_workbook(tmp_path, rows, assert_clean):
    book = openpyxl.Workbook()
    book.active.append(["Read the guide first"])
    sheet = book.create_sheet("Labels")
    for row in [["Batch 7"], [], [None, "Item", "Rater", "Label"], *([None, *r] for r in rows)]:
        sheet.append(row)
    sheet["B4"] = "1"  # typed as text, beside the number 1
    sheet.merge_cells("B6:B7")
    book.save(path := tmp_path / "labels.xlsx")
    assert_clean(co.read(path))
    book.copy_worksheet(sheet)
    book.save(path)
    assert_clean(co.read(path))  # its rows repeat the others
    assert_clean(co.read(path, sheet="Labels"))
    sheet["D5"] = "#REF!"
    book.save(path)
    with pytest.raises(ValueError, match=r"row 2.*#REF!"):
        co.read(path, sheet="Labels")


def test_standard_input(monkeypatch, clean_csv, assert_clean):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(clean_csv.encode())))
    assert_clean(co.read("-"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not allow these names")
@pytest.mark.parametrize(
    "name", ["a[1].csv", "a*.csv", "a?.csv", 'it\'s "x".csv', "a\\[1].csv", "label=x/a1", "a{1}.gz"]
)
def test_a_path_is_only_a_path(write, clean_csv, assert_clean, name):
    write("item,rater,label\n9,x,y\n", "a1.csv")
    assert_clean(co.read(write(clean_csv, name)))


@pytest.mark.parametrize("format", ["csv", "ndjson", "parquet"])
def test_a_column_name_is_only_a_name(tmp_path, rows, assert_clean, format):
    names = ['a"b', "c'; --", "*"]
    frame = pl.DataFrame(rows, schema=names, orient="row")
    getattr(frame, f"write_{format}")(tmp_path / "labels")
    assert_clean(co.read(tmp_path / "labels", item=names[0], rater=names[1], label=names[2]))


def test_pattern_and_repeated_path(write, tmp_path, clean_csv, assert_clean):
    header, *lines = clean_csv.splitlines(keepends=True)
    first = write(header + "".join(lines[:3]), "a.csv")
    write(header + "".join(lines[3:]), "b.csv")
    write(header, "c.csv")
    assert_clean(co.read([str(tmp_path / "*.csv"), first]))


MTURK = "HITId,WorkerId,AssignmentId,Answer.a,Approve,Reject\n"
DAMAGED = {
    "short row": ("item,rater,label\n1,a,x\n1,b\n2,a,x\n", r"line 3 \('1,b'\) has 2 of"),
    "short row under a title": ("Title\n\nitem,rater,label\n1,a,x\n1,b\n", "line 5"),
    "short in a column not read": ("item,rater,label,note\n1,a,x,\n1,b,x\n", "line 3"),
    "long row": ("item,rater,label,note\n1,a,x,\n1,b,x,y,z\n", "line 3.*more than"),
    "open quote": ('item,rater,label,note\n1,a,x,"so\n1,b,x,\n', "line 2.*quote"),
    "stray quotes": ('item\trater\tlabel\tnote\n1\ta\tx\t"so\n1\tb\tx\t5"\n', "line 2.*no-quotes"),
    "cut label": ("item,rater,label\n1,a,cat\n1,b,ca", "row 2.*truncated"),
    "cut json": ('{"item":1,"rater":1,"label":1}\n{"item":1,"ra', "line 2"),
    "comment in json": ('# labels\n{"item":1,"rater":1,"label":1}\n', "line 1"),
    "cut gzip": (gzip.compress(b"item,rater,label\n1,a,x\n")[:-6], "truncated"),
    "cut parquet": (b"PAR1" + bytes(40), "truncated"),
    "cut workbook": (b"PK\x03\x04" + bytes(40), "truncated"),
    "cut mturk": (MTURK + "h1,a,1,x\nh2,b\n", "h2 has too few fields"),
    "no item": ("item,rater,label\n1,a,x\n,,\n ,b,x\n", "row 3.*'item'"),
    "empty id in json": ('{"item":"","rater":1,"label":1}', "row 1.*'item'"),
    "no rater": ("item,rater,label\n1,a,x\n1,,x\n", "row 2.*'rater'"),
    "units row": ("item,rater,label\nid,name,1-5\n1,a,1\n1,b,2\n", "row 1.*second header"),
    "empty": ("", "empty"),
    "header only": ("item,rater,label\n", "no rows"),
    "no labels": ("item,rater,label\n1,a,\n", "empty label: 1"),
    "not records": ('{"item":1}\n[1]\n', "objects"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_is_reported(write, damage):
    content, message = DAMAGED[damage]
    with pytest.raises(ValueError, match=f"labels.csv.*{message}"):
        co.read(write(content))


def test_quotes_as_text(write):
    assert co.read(write(DAMAGED["stray quotes"][0]), no_quotes=True).n_labels == 2


def test_absent_file(tmp_path):
    with pytest.raises(ValueError, match="No such file"):
        co.read(tmp_path / "*.csv")


def test_absent_extra_names_the_install_command(monkeypatch, write, clean_csv):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(ValueError, match=r'pip install "coincide\[cli\]"'):
        co.read(write(clean_csv))


def test_reading_imports_no_frame_library(write):
    path = write("item,rater,label,time\n1,a,x,31/01/2024\n1,b,y,2024-02-01\n")
    script = (
        "import sys, coincide; coincide.read(sys.argv[1]);"
        "print({'pandas', 'pyarrow', 'polars'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "set()\n"
