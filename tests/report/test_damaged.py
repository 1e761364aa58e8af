"""A saved report that was edited is refused, or is shown as harmless text."""

import io
import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

import coincide as co

STORED = sorted(Path(__file__).parent.glob("schema_*.json"))
HOSTILE = '\x1b[2J\x9b\ud800<edited a="">$\\frac$'
DELETED, RENAMED = object(), object()
EDITS = {
    "text": HOSTILE,
    "null": None,
    "huge": 10**400,
    "nan": float("nan"),
    "empty": {},
    "deleted": DELETED,
    "renamed": RENAMED,
}


def fields(value, path=()):
    """Every key, and the first member of every list."""
    keys = value if isinstance(value, dict) else [0] * (isinstance(value, list) and bool(value))
    for key in keys:
        yield (*path, key)
        yield from fields(value[key], (*path, key))


def edited(text, path, value):
    document = json.loads(text)
    parent, key = reduce(getitem, path[:-1], document), path[-1]
    if value is DELETED:
        del parent[key]
    elif value is not RENAMED:
        parent[key] = value
    elif isinstance(parent, dict):
        parent[HOSTILE] = parent.pop(key)
    return json.dumps(document)


def assert_printable(text):
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.stem)
def test_every_field(stored, edit):
    text = stored.read_bytes()
    for path in fields(json.loads(text)):
        try:
            report = co.Report.from_json(changed := edited(text, path, EDITS[edit]))
        except co.InputError as error:
            assert_printable(str(error))
            continue
        page = report._repr_html_()
        assert "<edited" not in page, path
        assert_printable(page + report.to_text(60) + report.to_json())
        assert report.to_dict() == json.loads(changed)


@pytest.mark.parametrize(
    ("path", "value", "status", "shown"),
    [
        (("input", "columns"), {HOSTILE: "x"}, 1, r"\x1b[2J\x9b\ud800<edited"),
        (("version",), DELETED, 2, "not a whole report as --json writes it (KeyError: 'version')"),
        (("confidence_level",), 10**400, 2, "not a whole report"),
        (("drift", "windows", 0, "start"), HOSTILE[:5], 2, "not a whole report"),
    ],
)
def test_the_command(run, tmp_path, path, value, status, shown):
    saved = tmp_path / "saved.json"
    saved.write_text(edited(STORED[0].read_bytes(), path, value))
    outcome = run("show", saved, "--html", tmp_path / "page.html")
    assert outcome.status == status
    assert shown in outcome.out + outcome.err
    assert_printable(outcome.out + outcome.err)


@pytest.mark.filterwarnings("ignore")  # matplotlib's, about the layout
def test_figures():
    pytest.importorskip("matplotlib")

    def drawn(name, path, value):
        figure = co.Report.from_json(edited(STORED[0].read_bytes(), path, value)).figures()[name]
        figure.savefig(svg := io.StringIO(), format="svg")
        return svg.getvalue()

    assert r"\x1b[2J\x9b" in drawn("drift", ("drift", "against"), HOSTILE)
    assert "Labels given" in drawn("raters", ("raters", "plotted", "n_labels", 0), 1e30)
    with pytest.raises(co.InputError, match="not a whole report"):
        drawn("coincidence", ("coincidence", "matrix", 0), [])
