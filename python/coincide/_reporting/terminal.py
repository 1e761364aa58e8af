"""The report as text."""

import textwrap
import unicodedata

from coincide._reporting import wording
from coincide._reporting.layout import Grid, Section
from coincide._reporting.opening import provenance, subject, verdict
from coincide._reporting.plain import Json
from coincide._reporting.sections import sections

_INDENT = "  "
_WIDEST_NAME = 40
_MOST_WRAPPED_LINES = 2.5


def to_text(document: Json, width: int) -> str:
    width = max(width, 60)
    top = [
        f"{subject(document)}: {wording.counts(document['input'])}",
        *provenance(document["input"]),
    ]
    blocks = [[line for text in top for line in _wrap(text, width)]]
    blocks += [_section(section, width) for section in sections(document)]
    for question, report in document.get("questions", {}).items():
        asked = (part for part in sections(report) if part.key in ("groups", "judges", "controls"))
        blocks += [
            _section(part._replace(heading=f"{part.heading} ({wording.name(question)})"), width)
            for part in asked
        ]
    if "questions" in document:
        blocks.append(_wrap("--html and --json hold a full report on each question.", width))
    blocks.append(_wrap(verdict(document), width))
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _section(section: Section, width: int) -> list[str]:
    after = section.line or section.summary
    lines = _wrap(f"{section.heading}: {after}" if after else section.heading, width)
    if section.grid and not section.line:
        grid = section.grid._replace(rows=section.grid.rows[: section.terminal_rows])
        lines += _grid(grid, width)
    for note in section.notes:
        lines += _wrap(note, width, _INDENT)
    return lines


def _wrap(text: str, width: int, first: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        width,
        initial_indent=first,
        subsequent_indent=first or _INDENT,
        break_on_hyphens=False,
    )


def _grid(grid: Grid, width: int) -> list[str]:
    """Columns that line up. Text in the last one wraps, or else moves under its row."""
    table = [grid.header, *grid.rows]
    n_aligned = len(grid.header) - (len(grid.header) - 1 not in grid.numeric)
    cells = [[wording.shortened(cell, _WIDEST_NAME) for cell in row[:n_aligned]] for row in table]
    widths = [max(map(_columns, column)) for column in zip(*cells, strict=True)]
    lines = []
    for aligned, row in zip(cells, table, strict=True):
        line = ""
        for index, (cell, room) in enumerate(zip(aligned, widths, strict=True)):
            padding = " " * (room - _columns(cell))
            line += _INDENT + (padding + cell if index in grid.numeric else cell + padding)
        last, room = "".join(row[n_aligned:]).strip(), width - _columns(line) - len(_INDENT)
        if len(last) > max(_MOST_WRAPPED_LINES * room, 0) or (last and room < 10):
            lines += [line, *(_wrap(last, width, 2 * _INDENT) if row is not grid.header else [])]
        else:
            first, *rest = textwrap.wrap(last, room, break_on_hyphens=False) if last else [""]
            lines += [line + _INDENT + first, *(" " * (width - room) + text for text in rest)]
    return [line.rstrip() for line in lines]


def _columns(text: str) -> int:
    """The width on a terminal, where East Asian characters take two columns and accents none."""
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )
