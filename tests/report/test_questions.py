"""A report on several questions has a row for each, and no number for them all."""

import csv
import io
import json
from pathlib import Path

import pytest

import coincide as co
from reference import exact
from reference.samples import simulate_rows

STORED = Path(__file__).with_name("schema_2.json")
ROWS = {
    "spam": simulate_rows(0, 60, 3, ["no", "yes"], skill=0.97),
    "<b>stars": simulate_rows(1, 60, 3, [1, 2, 3, 4], skill=0.4),
}
CELLS = [(i, f"r{r}", *(rows[i][r] for rows in ROWS.values())) for i in range(60) for r in range(3)]


@pytest.fixture
def columns(write):
    return write(CELLS, ("item", "rater", *ROWS))


@pytest.fixture
def rows(write):
    cells = [(*cell[:2], *asked) for cell in CELLS for asked in zip(ROWS, cell[2:], strict=True)]
    return write(cells, ("item", "rater", "asked", "label"), "rows.csv")


def alphas(document):
    return {
        question: own["coefficients"]["krippendorff_alpha"]["value"]
        for question, own in document["questions"].items()
    }


def test_every_way_to_name_the_questions(run, columns, rows):
    expected = {
        "spam": float(exact.krippendorff_alpha(ROWS["spam"]).value),
        "<b>stars": float(exact.krippendorff_alpha(ROWS["<b>stars"], "ordinal").value),
    }
    for arguments in (
        [columns, "--label", "spam,<b>stars"],
        [columns, "--label", "spam", "--label", "<b>stars"],
        [rows, "--question", "asked"],
    ):
        document = run("report", *arguments, "--level", "<b>stars=ordinal", "--json").json
        assert "coefficients" not in document
        assert list(document["questions"]) == list(ROWS)
        assert alphas(document) == pytest.approx(expected)


def test_a_question_holds_the_report_it_would_have_alone(run, columns):
    both = run("report", columns, "--label", "spam,<b>stars", "--json").json["questions"]["spam"]
    alone = run("report", columns, "--label", "spam", "--json").json
    assert set(both) >= set(alone) - {"options"}
    for key in "coefficients", "labels", "raters", "items":
        assert both[key] == alone[key]


@pytest.mark.parametrize(("bar", "failed"), [(-0.2, []), (0.6, ["<b>stars"]), (1, list(ROWS))])
def test_the_gate_tests_each(run, columns, bar, failed):
    outcome = run("report", columns, "--label", "spam,<b>stars", "--fail-under", bar, "--json")
    assert (outcome.status, outcome.json["gate"]["failed_questions"]) == (int(bool(failed)), failed)


def test_text_and_page_lead_with_the_questions(columns):
    report = co.report(co.read_study(columns, labels=list(ROWS)))
    values = [f"{value:.3f}" for value in alphas(report.to_dict()).values()]
    for shown in report.to_text(), report.to_html():
        assert all(value in shown.partition("Weakest raters")[0] for value in values)
    assert "<b>stars" not in report.to_html()
    again = co.Report.from_json(report.to_json())
    assert (again.to_text(), again.to_html()) == (report.to_text(), report.to_html())


@pytest.mark.parametrize("command", ["items", "consensus"])
def test_tables_have_a_row_for_each_item_and_question(run, rows, command):
    table = list(csv.DictReader(io.StringIO(run(command, rows, "--question", "asked").out)))
    assert [row["question"] for row in table] == [question for question in ROWS for _ in range(60)]


@pytest.mark.parametrize(
    "flags",
    [
        "--rater rater --rater item",
        "--level nominal --level ordinal",
        "--level spam=nominal --level spam=ordinal",
        "--gold spam --gold item",
        "--fail-under 0.9 --fail-under 0.1",
        "--recode a=b --recode a=c",
    ],
)
def test_no_repeated_flag_is_dropped(run, columns, flags):
    status, _, err = run("report", columns, "--label", "spam", *flags.split())
    assert status == 2
    assert flags.split()[0] in err


def test_a_level_for_no_question_is_refused(run, columns):
    status, _, err = run("report", columns, "--label", "spam,<b>stars", "--level", "star=ordinal")
    assert (status, "'star'" in err) == (2, True)


def test_a_stored_schema_2_report_opens(run, tmp_path):
    """Never regenerate the stored file: it stands for the reports that users have kept."""
    status, out, _ = run("show", STORED, "--html", tmp_path / "page.html")
    assert status == 1  # its gate failed
    for text in out, (tmp_path / "page.html").read_text(encoding="utf-8"):
        for value in alphas(json.loads(STORED.read_bytes())).values():
            assert f"{value:.3f}" in text


def test_five_questions_about_real_posts(run, shared_data):
    expected = {"type": 1, "n_pictures": 0.88, "pop_elite": 0.339, "pop_people": 0.287}
    expected["pop_othering"] = 0.566
    path = shared_data / "layouts/real/fbposts.csv"
    document = run("report", path, "--label", ",".join(expected), "--json").json
    assert alphas(document) == pytest.approx(expected, abs=5e-4)
