"""The command as a part of a pipeline: flags, statuses, streams and files."""

import csv
import dataclasses
import io
import os
import signal
import subprocess
import sys
import time

import polars as pl
import pytest

import coincide as co
from coincide._cli import commands, progress
from coincide._files.options import ReadOptions
from coincide._reporting.settings import Settings

COMMAND = [sys.executable, "-m", "coincide"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, links or signals")


def test_every_keyword_is_a_flag(run):
    words = run("report", "--help").out.replace(",", " ").split()
    for field in (*dataclasses.fields(ReadOptions), *dataclasses.fields(Settings)):
        assert "--" + field.name.replace("_", "-").replace("levels", "level") in words


def test_lists_take_commas_quotes_and_minus_signs(run, write):
    path = write([(1, "a", -1), (1, "b", 0), (2, "a", 1), (2, "b", 1), (2, "c", "no, sorry")])
    flags = ["--categories", "-1,0", "--categories", "1,2", "--missing", '"no, sorry"']
    report = run("report", path, "--json", *flags).json
    assert [row["label"] for row in report["labels"]] == [-1, 0, 1, 2]


def test_the_gate_tests_the_lower_end(run, example):
    coefficients = run("report", example, "--json").json["coefficients"]
    low = coefficients["krippendorff_alpha"]["low"]
    assert run("report", example, "--fail-under", low).status == 0
    status, out, _ = run("report", example, "--fail-under", low + 1e-6)
    assert (status, "FAILED" in out) == (1, True)
    other = ["--coefficient", "gwet_ac", "--fail-under"]
    assert run("report", example, *other, coefficients["gwet_ac"]["low"]).status == 0
    assert run("report", example, *other, coefficients["gwet_ac"]["value"]).status == 1


def test_an_undefined_value_is_null_and_fails(run, write):
    path = write([(item, rater, "yes") for item in range(9) for rater in "ab"])
    assert run("report", path).status == 0
    outcome = run("report", path, "--json", "--fail-under", "-1")
    alpha = outcome.json["coefficients"]["krippendorff_alpha"]
    assert (outcome.status, alpha["value"], alpha["low"], alpha["high"]) == (1, None, None, None)
    assert "undefined" in outcome.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--level ordinal", "--categories"),
        ("--level masi", "--separator"),
        ("--level cardinal", "nominal"),
        ("--label nothing", "Its columns are"),
        ("--cluster annotator", "column 'annotator'"),
        ("--judges nobody", "rater-01"),
        ("--judges rater-01 --rater=", "--rater"),
        ("--fail-under 66.7", "between -1 and 1"),
        ("--fail-under nan", "between -1 and 1"),
        ("--also kappa", "cohen_kappa"),
        ("--coefficient cohen_kappa", "two raters"),
        ("--confidence-level 95", "0.95"),
        ("--seed -1", "--seed"),
        ("--bootstrap 0", "resamples"),
        ("--window soon", "7d"),
        ("--where gold", "'='"),
        ("--memory-limit 2GB", "Parquet"),
        ("--memory-limit lots", "2GB"),
        ("--html nowhere/page.html", "folder does not exist"),
        ("--html other.csv", "report.html"),
        ("--html same --output same", "different places"),
        ("--output .", "is a folder"),
        ("absent.csv", "No such file"),
    ],
)
def test_bad_input(run, example, flags, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = run("report", example, *flags.split())
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in err


def test_a_missing_extra_names_its_install_command(example):
    script = "import sys; sys.modules['duckdb'] = None; import coincide.__main__"
    done = subprocess.run([sys.executable, "-c", script, "report", example], capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (2, False)
    assert b'pip install "coincide[cli]"' in done.stderr


def test_the_terminal_gets_no_control_characters(run, hostile):
    for outcome in (run("report", *hostile), run("report", *hostile, "--judges", "\x1b[0m")):
        assert "<script>" in outcome.out + outcome.err
        assert (outcome.out + outcome.err).replace("\n", "").isprintable()


def test_a_narrow_encoding_is_no_failure(write):
    path = write([(1, "a", "是"), (1, "b", "不"), (2, "a", "是"), (2, "b", "是")])
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [*COMMAND, "report", "-"], input=path.read_bytes(), capture_output=True, env=environment
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u662f (75.0%)" in done.stdout


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet"])
def test_consensus(run, write, tmp_path, suffix):
    votes = {"007": "aab", "7": "abc", "x": "bbb"}
    path = write([(item, r, label) for item, v in votes.items() for r, label in enumerate(v)])
    target = tmp_path / f"it's [out].{suffix}"
    assert run("consensus", path, "-o", target).status == 0
    data, separator = target.read_bytes(), "\t" if suffix == "tsv" else ","
    frame = pl.read_parquet(data) if suffix == "parquet" else pl.read_csv(data, separator=separator)
    assert dict(frame["item", "label"].rows()) == {"007": "a", "7": None, "x": "b"}
    strict = csv.DictReader(io.StringIO(run("consensus", path, "--min-votes", 3).out))
    assert [row["item"] for row in strict if row["resolved"] == "true"] == ["x"]


def test_tables_are_the_library_s(run, example):
    ratings = co.read(example).drop(raters="rater-01")
    for command, table in (("raters", co.rater_stats(ratings)), ("items", co.item_stats(ratings))):
        frame = pl.read_csv(run(command, example, "--judges", "rater-01").out.encode())
        assert tuple(frame.columns) == table.columns
        key = table.columns[0]
        written = dict(frame[key, "agreement"].rows())
        assert written == dict(zip(table[key], table["agreement"], strict=True))


def test_sets_and_ids_of_several_columns(run, write):
    path = write([("d", 1, r, "b|a") for r in "xy"], ("doc", "line", "rater", "label"))
    out = run("consensus", path, "--item", "doc,line", "--separator", "|").out
    (row,) = csv.DictReader(io.StringIO(out))
    assert (row["item_1"], row["item_2"], row["label"]) == ("d", "1", '["a", "b"]')


def test_formulas_stay_text(run, write, tmp_path):
    ids = ["=1+1", "@SUM(A1)", "+a", "-2+3", "-12", "-"]
    path = write([(item, "a", "=A1") for item in ids])
    outcome = run("consensus", path)
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert {row["item"] for row in rows} == {"'=1+1", "'@SUM(A1)", "'+a", "'-2+3", "-12", "-"}
    assert {row["label"] for row in rows} == {"'=A1"}
    assert "apostrophe" in outcome.err
    run("consensus", path, "-o", tmp_path / "exact.parquet")
    assert set(pl.read_parquet(tmp_path / "exact.parquet")["item"]) == set(ids)


@posix
def test_an_input_is_never_replaced(run, write, tmp_path):
    path = write([(1, "a", "x"), (1, "b", "y")])
    before = path.read_bytes()
    (tmp_path / "soft").symlink_to(path)
    (tmp_path / "hard").hardlink_to(path)
    for source, target in (
        (path, path),
        (path, "soft"),
        (path, "hard"),
        (tmp_path / "*.csv", path),
    ):
        for command in ("report", "items"):
            status, _, err = run(command, source, "-o", tmp_path / target)
            assert (status, "is an input" in err) == (2, True)
    with path.open("rb") as piped:
        assert subprocess.run([*COMMAND, "items", "-", "-o", path], stdin=piped).returncode == 2
    assert path.read_bytes() == before


@posix
@pytest.mark.parametrize("command", ["report --json", "items"])
def test_a_failed_write_leaves_the_old_file(example, tmp_path, command):
    import resource

    target = tmp_path / "out"
    target.write_text("old")
    done = subprocess.run(
        [*COMMAND, *command.split(), example, "-o", target],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
    )
    assert (done.returncode, b"Cannot write" in done.stderr) == (2, True), done.stderr
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "old")


@posix
def test_a_closed_pipe_is_quiet_and_keeps_the_status(example):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "report", example, "--fail-under", "0.9"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@posix
def test_ctrl_c(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    child = subprocess.Popen([*COMMAND, "report", pipe], stderr=subprocess.PIPE)
    with pipe.open("w"):  # returns once the command is reading
        child.send_signal(signal.SIGINT)
        assert (child.communicate()[1], child.returncode) == (b"coincide: interrupted\n", 130)


@pytest.mark.parametrize("on_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(run, example, monkeypatch, on_terminal):
    def slow(paths, options, stage):
        stage("Reading")
        time.sleep(0.2)
        return co.report(paths)

    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(commands, "make_report", slow)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
    outcome = run("report", example, "--json")
    assert outcome.json["schema"] == 1
    assert "\rReading..." in outcome.err if on_terminal else outcome.err == ""


class TestTooLargeForMemory:
    @pytest.fixture
    def parquet(self, example, tmp_path):
        pl.read_csv(example).write_parquet(tmp_path / "labels.parquet")
        return tmp_path / "labels.parquet"

    @pytest.fixture
    def shrink(self, monkeypatch):
        target = "coincide._files.spill.fits_in_memory"
        return lambda: monkeypatch.setattr(target, lambda *arguments: False)

    def test_same_coefficients(self, run, parquet, shrink):
        arguments = "report", parquet, "--json", "--where", "gold=", "--memory-limit", "1GB"
        whole = run(*arguments).json
        shrink()
        tallied = run(*arguments).json
        assert (bool(whole["raters"]), tallied["raters"]) == (True, None)
        for key in ("n_items", "n_raters", "n_labels", "labels"):
            assert tallied[key] == whole[key]
        for name, row in whole["coefficients"].items():
            for key in ("value", "low", "high"):
                assert tallied["coefficients"][name][key] == pytest.approx(row[key], abs=1e-12)

    @pytest.mark.parametrize(
        ("flags", "message"),
        [("", "controls"), ("--judges rater-01", "--judges"), ("--by item", "--by")],
    )
    def test_nothing_is_pooled_silently(self, run, parquet, shrink, flags, message):
        shrink()
        status, _, err = run("report", parquet, *flags.split())
        assert (status, message in err) == (2, True)

    def test_continuous_scores(self, run, tmp_path, shrink):
        items = pl.int_range(30_000, eager=True) // 3
        scores = items.sin() + pl.int_range(30_000, eager=True).cos() / 3
        pl.DataFrame({"item": items, "score": scores}).write_parquet(tmp_path / "scores.parquet")
        arguments = "report", tmp_path / "scores.parquet", "--level", "interval", "--rater", ""
        whole = run(*arguments, "--json").json["coefficients"]
        shrink()
        assert "Krippendorff" in run(*arguments).out
        for name, row in run(*arguments, "--json").json["coefficients"].items():
            assert row["value"] == pytest.approx(whole[name]["value"], abs=1e-9)
