"""The sections that quote labels, and so share their abbreviations."""

from string import ascii_uppercase
from typing import Any

from coincide._reporting import charts, wording
from coincide._reporting.layout import Grid, Section
from coincide._reporting.plain import Json
from coincide._reporting.wording import count, label, name, number, percent

_LONGEST_REPEATED = 24


def _main_labels(document: Json) -> list[Json]:
    """The most used, as many as fit on a line."""
    rows: list[Json] = document["labels"]
    by_use = sorted(range(len(rows)), key=lambda index: -rows[index]["share"])
    return [rows[index] for index in sorted(by_use[: wording.MOST_IN_A_LINE])]


def _letters(document: Json) -> dict[str, str]:
    """A letter for each main label that is too long to repeat, as MTurk's sentences are."""
    texts = (label(row["label"]) for row in _main_labels(document))
    long = (text for text in texts if len(text) > _LONGEST_REPEATED)
    return {text: f"[{letter}]" for letter, text in zip(ascii_uppercase, long, strict=False)}


def _brief(value: Any, document: Json) -> str:
    return _letters(document).get(label(value), wording.shortened(label(value), 40))


def labels(rows: list[Json], document: Json) -> Section:
    total, letters = (
        len(rows) if document["binned"] else document["n_categories"],
        _letters(document),
    )
    shares = [(label(row["label"]), percent(row["share"])) for row in _main_labels(document)]
    return Section(
        "labels",
        "Labels",
        notes=[f"{letter} {text}" for text, letter in letters.items()],
        chart=charts.label_shares(rows),
        caption=f"The {len(rows)} most used of {total:,}." if total > len(rows) else "",
        line=wording.some(
            [f"{letters.get(text, text)} ({share})" for text, share in shares], total
        ),
    )


def confusions(found: Json, document: Json) -> Section | None:
    if not any(found["totals"]):
        return None
    rows = [
        [" and ".join(_brief(each, document) for each in row["labels"]), percent(row["share"])]
        for row in document["confusions"]
    ]
    return Section(
        "coincidence",
        "Most confused labels",
        "" if rows else "none",
        Grid(["labels", "share of all disagreement"], rows, range(1, 2)) if rows else None,
        chart=charts.coincidence(found),
        line=", ".join(f"{pair} ({share})" for pair, share in rows[:3]),
    )


def items(found: Json, document: Json) -> Section | None:
    if not (disputed := found["disputed"]):
        return None
    grouped = bool(document["groups"])
    rows = [
        [
            name(row["item"]),
            *([name(row["group"])] if grouped else []),
            number(row["agreement"]),
            wording.some(
                [f"{_brief(v['label'], document)} x{v['votes']}" for v in row["votes"]],
                row["n_distinct"],
            ),
        ]
        for row in disputed
    ]
    header = ["item", *["group"] * grouped, "agreement", "labels"]
    return Section(
        "items",
        "Most disputed items",
        f"the labels differ on {found['n_disputed']:,} of {count(found['n_compared'], 'item')}",
        Grid(header, rows, range(1 + grouped, 2 + grouped)),
        caption="The command 'coincide items' lists them all.",
    )
