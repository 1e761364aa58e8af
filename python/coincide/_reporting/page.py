"""The report as one HTML page, with no script and nothing to fetch."""

from html import escape
from importlib.resources import files
from itertools import starmap

from coincide._reporting import markup, wording
from coincide._reporting.layout import Grid, Section
from coincide._reporting.opening import provenance, subject, verdict
from coincide._reporting.plain import Json
from coincide._reporting.sections import sections
from coincide._reporting.settings import ALPHA

_MOST_ROWS = 40
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def to_page(document: Json) -> str:
    return _ascii(
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>Agreement: {escape(subject(document))}</title>\n<link rel="icon" href="data:,">\n'
        f'</head>\n<body style="margin:0;background:#f4f5f7">\n{to_fragment(document)}\n'
        "</body>\n</html>\n"
    )


def to_fragment(document: Json) -> str:
    """For a notebook too: every style rule is confined to the one outer element."""
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    questions = starmap(_question, document.get("questions", {}).items())
    body = "\n".join([*map(_section, sections(document)), *questions])
    footer = escape(f"coincide {document['version']}, seed {document['seed']}")
    return (
        f'<div class="coincide">\n<style>\n{style}</style>\n{_header(document)}\n{body}\n'
        f"<footer>{footer}</footer>\n</div>"
    )


def _ascii(text: str) -> str:
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _lead(report: Json) -> str:
    alpha = report["coefficients"][ALPHA]
    lead = f"{wording.title(alpha)} is {wording.estimate(alpha)}"
    return lead + ("." if alpha["value"] is None else f": {wording.reading(alpha)}.")


def _question(question: str, report: Json) -> str:
    summary = f"<b>{escape(wording.name(question))}</b> {escape(_lead(report))}"
    return (
        f"<details><summary>{summary}</summary>{''.join(map(_section, sections(report)))}</details>"
    )


def _header(document: Json) -> str:
    lead = "" if "questions" in document else _lead(document)
    outcome = "passed" if document["gate"] and document["gate"]["passed"] else "failed"
    about = [wording.counts(document["input"]), *provenance(document["input"])]
    return (
        f"<header><h1>{escape(subject(document))}</h1>{_paragraph(lead, 'lead')}"
        f"{_paragraph(verdict(document), outcome)}"
        f"{''.join(_paragraph(line, 'quiet') for line in about)}</header>"
    )


def _section(section: Section) -> str:
    summary = section.summary[:1].upper() + section.summary[1:]
    parts = [
        f"<h2>{escape(section.heading)}</h2>",
        _paragraph(summary and summary + ".", "summary"),
        markup.draw(section.chart) if section.chart else "",
        _paragraph(section.caption, "quiet"),
        _table(section.grid) if section.grid else "",
        *(_paragraph(note, "note") for note in section.notes),
    ]
    return f'<section class="{section.key}">{"".join(parts)}</section>'


def _paragraph(text: str, kind: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if text else ""


def _table(grid: Grid) -> str:
    """Each cell repeats its heading, which a narrow screen shows in place of the header row."""

    def row(cells: list[str], tag: str) -> str:
        return "".join(
            f'<{tag} class="{"number" if i in grid.numeric else "text"}" '
            f'data-heading="{escape(grid.header[i])}">{escape(cell)}</{tag}>'
            for i, cell in enumerate(cells)
        )

    body = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in grid.rows[:_MOST_ROWS])
    more = len(grid.rows) - _MOST_ROWS
    return (
        f'<table class="grid"><thead><tr>{row(grid.header, "th")}</tr></thead>'
        f"<tbody>{body}</tbody></table>"
        + _paragraph(f"The JSON has {more:,} more." if more > 0 else "", "quiet")
    )
