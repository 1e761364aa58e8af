"""Simulated jobs under other names, languages and column orders: right, or a question."""

import csv
import json
import shlex

import numpy as np
import openpyxl
import pytest

from coincide._cli import main
from reference import exact

LANGUAGES = [
    ("post_id", "coder", "label", "Rater", ["tone", "topic"], ["yes", "no", "unsure"]),
    ("Beitrag", "Kodierer", "Urteil", "Beurteiler", ["Ton", "Thema"], ["ja", "nein", "unklar"]),
    ("ficha", "juez", "nota", "evaluador", ["tono", "tema"], ["bajo", "medio", "alto"]),
    ("编号", "标注员", "结果", "评分者", ["语气", "主题"], ["好", "中", "差"]),
    ("clip", "who", "verdict", "obs_", ["pitch", "pace"], [1, 2, 3, 4, 5]),
]
PEOPLE = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo"]


class Job:
    def __init__(self, seed, folder):
        self.rng, self.folder = np.random.default_rng(seed), folder
        self.item, self.rater, self.label, self.stem, self.questions, self.scale = LANGUAGES[
            seed % len(LANGUAGES)
        ]
        self.n, self.k = self.pick([16, 30, 120]), self.pick([2, 3, 3, 5])
        first = self.pick([0, 1, 1001])
        self.ids = [self.pick([str, "t{}".format], same=True)(first + i) for i in range(self.n)]
        self.raters = self.pick([PEOPLE, range(1, 7), [f"u{r}x" for r in range(6)]])[: self.k]
        self.columns = self.pick([PEOPLE, [f"{self.stem}{r + 1}" for r in range(6)]])[: self.k]

    def pick(self, choices, same=False):
        return choices[
            (self.n + self.k) % len(choices) if same else self.rng.integers(len(choices))
        ]

    def grid(self, scale=None):
        scale = scale or self.scale
        truth = self.rng.integers(len(scale), size=(self.n, 1))
        guesses = self.rng.integers(len(scale), size=(self.n, self.k))
        codes = np.where(self.rng.random(guesses.shape) < 0.8, truth, guesses)
        codes[0] = np.arange(self.k) % 2  # so that they differ somewhere
        return [[scale[code] for code in row] for row in codes]

    def scores(self):
        noise = self.rng.normal(size=(self.n, self.k))
        return (60 + 9 * self.rng.normal(size=(self.n, 1)) + 4 * noise).round(1).tolist()

    def text(self, i):
        return f"This is the wording of passage {i * 7919}, which is long enough to be read."

    def save(self, columns, name="a.csv", shuffle=True, footer=()):
        names = list(self.rng.permutation(list(columns))) if shuffle else list(columns)
        rows = list(zip(*(columns[name] for name in names), strict=True))
        if shuffle and self.rng.random() < 0.3:
            rows = [rows[at] for at in self.rng.permutation(len(rows))]
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=self.pick(",;\t")).writerows([names, *rows, *footer])
        return path

    def long(self, **grids):
        columns = {self.item: np.repeat(self.ids, self.k), self.rater: [*self.raters] * self.n}
        columns |= {name: [x for row in grid for x in row] for name, grid in grids.items()}
        strays = {
            "nr": range(self.n * self.k),
            "Dauer": self.rng.integers(200, 90_000, self.n * self.k),
            "contenu": np.repeat([self.text(i) for i in range(self.n)], self.k),
            "quand": [f"2025-03-{1 + i % 28:02} 10:{i % 60:02}:00" for i in range(self.n * self.k)],
            "wave": ["spring"] * (self.n * self.k),
        }
        return columns | {name: cells for name, cells in strays.items() if self.rng.random() < 0.3}

    def wide(self, grid):
        return {self.item: self.ids} | dict(zip(self.columns, zip(*grid, strict=True), strict=True))

    def lines(self, records):
        (path := self.folder / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
        return path


def alpha(grid, level="nominal"):
    return float(exact.krippendorff_alpha(grid, level).value)


def long(job):
    return [job.save(job.long(**{job.label: (grid := job.grid())}))], alpha(grid)


def long_scores(job):
    columns = job.long(**{job.label: (grid := job.scores())})
    columns.pop("Dauer", None)  # beside scores, it could be a second measurement
    return [job.save(columns), "--level", "interval"], alpha(grid, "interval")


def column_for_each_question(job):
    grids = {question: job.grid() for question in job.questions}
    return [job.save(job.long(**grids))], {q: alpha(grid) for q, grid in grids.items()}


def row_for_each_question(job):
    grids = {question: job.grid() for question in job.questions}
    both = {job.label: [], job.item: [], job.rater: [], "Merkmal": []}
    for question, grid in grids.items():
        columns = job.long(**{job.label: grid}) | {"Merkmal": [question] * (job.n * job.k)}
        both = {name: [*cells, *columns[name]] for name, cells in both.items()}
    return [job.save(both)], {q: alpha(grid) for q, grid in grids.items()}


def wide(job):
    columns = job.wide(grid := job.grid()) | {"contenu": list(map(job.text, range(job.n)))}
    return [job.save(columns)], alpha(grid)


def wide_scores(job):
    return [job.save(job.wide(grid := job.scores())), "--level", "interval"], alpha(
        grid, "interval"
    )


def summary_column(job):
    summary = job.pick([np.sum, np.mean])(grid := job.scores(), axis=1).round(2)
    path = job.save(job.wide(grid) | {"Gesamt": summary}, shuffle=False)
    return [path, "--level", "interval"], alpha(grid, "interval")


def summary_rows(job):
    grid = job.scores()
    footer = [["Mittel", *np.mean(grid, 0).round(2)], ["Streuung", *np.std(grid, 0).round(2)]]
    footer = job.pick([footer, [["Summe", *np.sum(grid, 0).round(1)]], [["", *footer[0][1:]]]])
    path = job.save(job.wide(grid), shuffle=False, footer=footer)
    return [path, "--level", "interval"], alpha(grid, "interval")


def blocks(job):
    grids, columns = {question: job.grid() for question in job.questions}, {job.item: job.ids}
    pattern = job.pick(["{0}_{1}", "{1}.{0}", "{1} ({0})"])
    for question, grid in grids.items():
        for rater, cells in zip(job.columns, zip(*grid, strict=True), strict=True):
            columns[pattern.format(rater, question)] = cells
    return [job.save(columns)], {q: alpha(grid) for q, grid in grids.items()}


def by_coder(job, suffixed):
    grids, kind = {question: job.grid() for question in job.questions}, job.grid(["u", "v"])
    for r, rater in enumerate(PEOPLE[: job.k]):
        own = {q + f"_{rater}" * suffixed: [row[r] for row in grids[q]] for q in grids}
        yield rater, {job.item: job.ids, "category": [row[0] for row in kind], **own}, grids


def file_for_each_coder(job):
    for rater, columns, grids in by_coder(job, job.pick([False, True])):
        job.save(columns, f"coders/{rater}.csv")
        expected = {q: alpha(grid) for q, grid in grids.items()}
    return [job.folder / "coders"], expected


def sheet_for_each_coder(job):
    book = openpyxl.Workbook()
    book.active.append(["Read the guide first"])
    for rater, columns, grids in by_coder(job, False):
        sheet = book.create_sheet(rater)
        for row in [list(columns), *zip(*columns.values(), strict=True)]:
            sheet.append(row)
        expected = {q: alpha(grid) for q, grid in grids.items()}
    book.save(job.folder / "a.xlsx")
    return [job.folder / "a.xlsx"], expected


def ticks_as_a_set(job):
    grids = {tag: job.grid([0, 1]) for tag in ("Freude", "Wut", "Angst")}
    sets = [
        [frozenset(tag for tag in grids if grids[tag][i][r]) for r in range(job.k)]
        for i in range(job.n)
    ]
    return [job.save(job.long(**grids)), "--level", "masi"], alpha(sets, "masi")


def row_for_each_tag(job):
    grid = job.grid([frozenset(tags) for tags in ("a", "b", "ab", "bc")])
    rows = [
        (item, rater, tag)
        for item, row in zip(job.ids, grid, strict=True)
        for rater, tags in zip(job.raters, row, strict=True)
        for tag in sorted(tags)
    ]
    columns = dict(zip((job.item, job.rater, job.label), zip(*rows, strict=True), strict=True))
    return [job.save(columns), "--level", "masi"], alpha(grid, "masi")


def count_column(job):
    cells = [(a, b) for a in job.scale[:3] for b in job.scale[:3]]
    counts = [int(job.rng.integers(20, 60) if a == b else job.rng.integers(9)) for a, b in cells]
    columns = dict(zip(job.columns[:2], zip(*cells, strict=True), strict=True))
    grid = [cell for cell, n in zip(cells, counts, strict=True) for _ in range(n)]
    return [job.save(columns | {"Anzahl": counts})], alpha(grid)


def vote_counts(job):
    job.k = 5
    grid = job.grid(scale := ["Katze", "Hund", "Vogel"])
    columns = {job.item: job.ids} | {x: [row.count(x) for row in grid] for x in scale}
    return [job.save(columns)], alpha(grid)


def lists_of_votes(job):
    grid = job.grid()
    records = [
        {job.item: i, "texte": job.text(n), "jetons": job.text(n).split(), job.label: row}
        for n, (i, row) in enumerate(zip(job.ids, grid, strict=True))
    ]
    return [job.lines(records)], alpha(grid)


def nested(job):
    grid, records = job.grid(), []
    form = job.pick(["objects", "parallel", "map"])
    for item, row in zip(job.ids, grid, strict=True):
        given = list(zip(job.raters, row, strict=True))
        inner = {
            "objects": [{job.rater: rater, job.label: label} for rater, label in given],
            "parallel": {job.rater: [*job.raters], job.label: row},
            "map": dict(zip(job.columns, row, strict=True)),
        }
        records.append({job.item: item, "avis": inner[form]})
    return [job.lines(records)], alpha(grid)


def rater_then_item(job):
    grid = job.grid()
    document = {
        rater: dict(zip(job.ids, cells, strict=True))
        for rater, cells in zip(job.raters, zip(*grid, strict=True), strict=True)
    }
    (job.folder / "a.json").write_text(json.dumps(document, indent=job.pick([None, 2])))
    return [job.folder / "a.json"], alpha(grid)


def no_header(job):
    grid = job.grid()
    rows = [
        (rater, item, label)
        for item, row in zip(job.ids, grid, strict=True)
        for rater, label in zip(job.raters, row, strict=True)
    ]
    lines = (job.pick("\t, ", same=True).join(map(str, row)) for row in job.pick([rows, grid]))
    (job.folder / "a.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return [job.folder / "a.txt"], alpha(grid)


def battles(job):
    import coincide as co

    sides, rows = job.pick([("model_a", "model_b"), ("Antwort1", "Antwort2")]), []
    for item in job.ids:
        for pair in ("ant", "bee"), ("ant", "cat"):
            better = job.pick(pair)
            for rater in job.raters:
                first, second = job.rng.permutation(pair)
                rows.append((item, rater, first, second, job.pick([better] * 4 + [*pair, "tie"])))
    columns = dict(
        zip(("item", "rater", "first", "second", "winner"), zip(*rows, strict=True), strict=True)
    )
    expected = co.krippendorff_alpha(co.Ratings.from_pairs(columns)).value
    if job.rng.random() < 0.5:
        columns["winner"] = [{a: sides[0], b: sides[1]}.get(w, w) for *_, a, b, w in rows]
    names = (job.item, job.rater, *sides, job.label)
    return [job.save(dict(zip(names, columns.values(), strict=True)))], expected


DESIGNS = [
    *(long, long_scores, column_for_each_question, row_for_each_question, wide, wide_scores),
    *(summary_column, summary_rows, blocks, file_for_each_coder, sheet_for_each_coder),
    *(ticks_as_a_set, row_for_each_tag, count_column, vote_counts, lists_of_votes, nested),
    *(rater_then_item, no_header, battles),
]


def outcome(design, seed, folder, capsys):
    """Whether the command was "right", or "asked" and offered the right one; else what it said."""
    arguments, expected = design(Job(seed, folder))

    def run(words):
        status, (out, err) = main(words), capsys.readouterr()
        if status:
            return False, err
        report = json.loads(out)
        found = {
            q: r["coefficients"]["krippendorff_alpha"]["value"]
            for q, r in report.get("questions", {None: report}).items()
        }
        return found.get(None, found) == pytest.approx(expected) if (None in found) != isinstance(
            expected, dict
        ) else False, f"{found} for {expected}: {report['input']}"

    is_right, said = run(["report", *map(str, arguments), "--json"])
    offered = [
        shlex.split(line)[1:] for line in said.splitlines() if line.startswith("coincide report ")
    ]
    if is_right or any(run(words)[0] for words in offered):
        return "right" if is_right else "asked"
    return said


@pytest.mark.parametrize("design", DESIGNS)
def test_right_or_asked(design, tmp_path_factory, capsys):
    found = [outcome(design, seed, tmp_path_factory.mktemp("job"), capsys) for seed in range(10)]
    assert set(found) <= {"right", "asked"}
    assert design is row_for_each_question or found.count("right") >= 7
