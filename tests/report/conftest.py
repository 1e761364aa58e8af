import csv
import json
from pathlib import Path
from typing import NamedTuple

import pytest

from coincide._cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "reviews.csv"
HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "</style></svg><b>&amp;",
    "\x1b[2J\x1b]0;title\x07",
    "=1+1",
    "'; DROP TABLE result; --",
    r"$\frac$",
    "W" * 300,
    "\u202eright to left",
    "是的",
]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        assert self.out, self.err
        return json.loads(self.out, parse_constant=refuse)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(each) for each in arguments])
        outcome = Outcome(status, *capsys.readouterr())
        assert "Traceback" not in outcome.err, outcome.err
        return outcome

    return run


@pytest.fixture
def example():
    return EXAMPLE


@pytest.fixture
def write(tmp_path):
    def write(rows, header=("item", "rater", "label"), name="labels.csv"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / name

    return write


@pytest.fixture
def hostile(write):
    """The arguments for a file whose name, columns, ids and labels are all markup or worse."""
    rows = [
        (
            item,
            rater,
            HOSTILE[(i + (i * r) % 3) % len(HOSTILE)],
            HOSTILE[i % 2],
            f"2025-01-{i + 10}",
        )
        for i, item in enumerate(HOSTILE)
        for r, rater in enumerate(HOSTILE)
    ]
    header = ("item", "rater", '<i>"label"</i>', "part", "date")
    path = write(rows, header, "a & b's; [1].csv")
    return [path, "--label", header[2], "--by", "part", "--judges", HOSTILE[0]]
