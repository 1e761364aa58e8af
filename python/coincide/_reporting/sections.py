"""What the report says, once for the terminal and the page."""

from collections.abc import Callable
from typing import Any

from coincide._reporting import charts, label_sections, wording
from coincide._reporting.layout import Grid, Section
from coincide._reporting.plain import Json
from coincide._reporting.settings import ALPHA
from coincide._reporting.wording import count, interval, name, number, percent

_SCALE_CREDITS = {
    "krippendorff": "Krippendorff",
    "landis_koch": "Landis and Koch",
    "koo_li": "Koo and Li",
}


def sections(document: Json) -> list[Section]:
    """For several questions, those that are about them all."""
    if "questions" in document:
        found = [_questions(document), document["raters"] and _raters(document["raters"], document)]
        return list(filter(None, found))
    optional: dict[str, Callable[[Any, Json], Section | None]] = {
        "groups": _groups,
        "judges": _judges,
        "controls": _controls,
        "labels": label_sections.labels,
        "raters": _raters,
        "drift": _drift,
        "coincidence": label_sections.confusions,
        "items": label_sections.items,
    }
    found = [build(document[key], document) for key, build in optional.items() if document[key]]
    at_the_top = document["input"].get("notes", ())
    notes = Section("notes", "Notes", notes=[n for n in document["notes"] if n not in at_the_top])
    return [_agreement(document), *filter(None, found), *[notes] * bool(notes.notes)]


def _interval_heading(document: Json) -> str:
    return f"{100 * document['confidence_level']:g}% interval"


def _agreement(document: Json) -> Section:
    described = list(document["coefficients"].values())
    wider = any(row["over_items_and_raters"] for row in described)
    header = ["", "value", _interval_heading(document), *["over raters too"] * wider, "reading"]
    rows = [
        [
            wording.title(row | {"variant": ""} if key == ALPHA else row),
            number(row["value"]),
            interval(row),
            *[interval(row["over_items_and_raters"])] * wider,
            wording.reading(row),
        ]
        for key, row in document["coefficients"].items()
    ]
    apart = [key for key in ("judges", "controls") if document[key]]
    scope = [f"{name(document['level'])} level"]
    scope += [f"{wording.counts(document)} without the {' and '.join(apart)}"] * bool(apart)
    scope += ["chance within groups" if document.get("within_groups") else "groups pooled"] * bool(
        document["groups"]
    )
    scope += ["intervals over clusters"] * (document["resampled"] == "clusters")
    scales = dict.fromkeys(row["scale"]["name"] for row in described if row["scale"])
    caption = (
        f"The thick line is the interval over {document['resampled']}, for these raters. "
        + "The thin one also allows for other raters from the same pool. " * wider
        + f"Bands: {'; '.join(_SCALE_CREDITS.get(scale, scale) for scale in scales)}."
    )
    return Section(
        "coefficients",
        "Agreement",
        "; ".join(scope),
        Grid(header, rows, range(1, len(header) - 1)),
        _remarks(document["coefficients"]),
        charts.coefficients(described),
        caption,
        terminal_rows=len(rows),
    )


def _remarks(coefficients: Json) -> list[str]:
    """The coefficients' notes, each once. That on skew differs only in the coefficient it cites."""
    remarks: dict[str, str] = {}
    for row in (coefficients[ALPHA], *coefficients.values()):
        for note, kind in zip(row["notes"], row.get("note_kinds", row["notes"]), strict=True):
            remarks.setdefault(kind if kind == "skewed" else note, note)
    return list(remarks.values())


def _questions(document: Json) -> Section:
    reports = document["questions"]
    described = {
        q: report["coefficients"][document["coefficient"]] for q, report in reports.items()
    }
    header = ["question", "level", "items", "raw", "value", _interval_heading(document), "reading"]
    rows = [
        [
            name(question),
            name(reports[question]["level"]),
            f"{row['n_items']:,}",
            number(reports[question]["coefficients"].get("percent_agreement", {}).get("value")),
            number(row["value"]),
            interval(row),
            wording.reading(row),
        ]
        for question, row in described.items()
    ]
    said: dict[str, list[str]] = {}
    for question, row in described.items():
        for note in dict.fromkeys((*row["notes"], *reports[question]["notes"])):
            said.setdefault(note, []).append(name(question))
    title = name(next(iter(described.values()))["title"])
    return Section(
        "questions",
        "Agreement",
        f"{title} for each question, beside raw agreement",
        Grid(header, rows, range(2, 6)),
        [
            note if len(of) == len(rows) else f"{wording.some(of)}: {note}"
            for note, of in said.items()
        ],
        charts.questions(title, described),
        terminal_rows=len(rows),
    )


def _groups(found: Json, document: Json) -> Section:
    coefficient = document["coefficients"][found["coefficient"]]
    lowest_first = sorted(found["rows"], key=lambda r: (r["value"] is None, r["value"]))
    header = ["group", "items", "value", _interval_heading(document), "reading"]
    rows = [
        [name(r["group"]), f"{r['n_items']:,}", number(r["value"]), interval(r), wording.reading(r)]
        for r in lowest_first
    ]
    return Section(
        "groups",
        "Groups",
        f"{wording.title(coefficient)} in {count(len(rows), 'group')}, lowest first",
        Grid(header, rows, range(1, 4)),
        [note for note in found["notes"] if note not in coefficient["notes"]],
        chart=charts.groups(lowest_first, coefficient),
        terminal_rows=8,
    )


def _judges(found: Json, document: Json) -> Section:
    header = [
        "judge",
        "items",
        "with people",
        "people",
        "gap",
        _interval_heading(document),
        "kappa",
        "people's",
    ]
    rows = [
        [
            name(row["judge"]),
            f"{row['n_items']:,}",
            number(row["agreement"]),
            number(row["human_agreement"]),
            number(row["difference"], "+"),
            interval(row, "+"),
            number(row["kappa"]),
            number(row["human_kappa"]),
        ]
        for row in found["rows"]
    ]
    pooled, weights = found["pooled"], found["weights"]
    return Section(
        "judges",
        "Judges",
        "agreement with a random person, beside that of two people"
        + (f" ({name(weights)} weights)" if weights else ""),
        Grid(header, rows, range(1, 8)) if rows else None,
        [
            f"{wording.title(pooled)} is {wording.estimate(pooled)} with them pooled in.",
            *found["notes"],
        ],
        charts.judges(found["rows"]),
        "An interval left of 0 shows less agreement with people than they have with each other.",
        terminal_rows=12,
    )


def _controls(found: Json, document: Json) -> Section:
    alone, accuracy = found["alone"], percent(found["gold_accuracy"])
    summary = f"{count(found['n_items'], 'item')} with gold; {accuracy} of their labels match it"
    notes = [
        f"{wording.title(alone)} is {wording.estimate(alone)} on them, and "
        f"{wording.estimate(found['pooled'], with_interval=False)} with them pooled in."
    ]
    if found["n_items"] > document["n_items"]:
        notes.append("Most items have gold. If they are ordinary items, pass --keep-controls.")
    return Section("controls", "Controls", summary, notes=notes)


def _raters(found: Json, document: Json) -> Section | None:
    if not (weakest := found["weakest"]):
        return None
    # With partial credit, accuracy is high for everyone.
    exact = all(
        each["level"] == "nominal" for each in document.get("questions", {0: document}).values()
    )
    gold = any(row["gold_accuracy"] is not None for row in weakest)
    header = [
        "rater",
        "labels",
        "agreement",
        "kappa",
        "alpha without",
        *["gold" if exact else "gold kappa"] * gold,
        "flag",
    ]
    rows = [
        [
            name(row["rater"]),
            f"{row['n_labels']:,}",
            *(number(row[key]) for key in ("agreement", "kappa", "alpha_without")),
            *[percent(row["gold_accuracy"]) if exact else number(row["gold_kappa"])] * gold,
            row["reason"] or "",
        ]
        for row in weakest
    ]
    if summed := "questions" in document:  # which have no one alpha
        header, *rows = (row[:4] + row[5:] for row in (header, *rows))
    if not found["n_flagged"]:
        header, rows = header[:-1], [row[:-1] for row in rows]
    n_plotted = len(found["plotted"]["rater"])
    return Section(
        "raters",
        "Weakest raters",
        f"{found['n_flagged']:,} of {found['n_raters']:,} flagged",
        Grid(header, rows, range(1, 5 + gold - summed)),
        found["notes"],
        chart=charts.raters(found),
        caption="Diamonds are flagged raters: further below the rest than chance explains. "
        * bool(found["n_flagged"])
        + f"{n_plotted:,} of the raters are drawn. " * (n_plotted < found["n_raters"])
        + "The command 'coincide raters' lists them all.",
    )


def _drift(found: Json, document: Json) -> Section:
    def fall(who: str, row: Json) -> str:
        return f"{who} (with {name(row['against'])}, from {wording.moment(row['start'])})"

    pool = [fall("the whole pool", row) for row in found["windows"] if row["flagged"]][:1]
    raters = [fall(name(row["rater"]), row) for row in found["raters"][:3]]
    said = document["raters"]["notes"] if document["raters"] else []
    who = wording.some(pool + raters, len(pool) + found["n_flagged"])
    return Section(
        "drift",
        "Drift",
        f"agreement fell for {who}" if who else "no clear fall in agreement",
        notes=[note for note in found["notes"] if note not in said],
        chart=charts.drift(found),
        caption=f"Windows of {name(found['window'])}." + " Diamonds mark the fall." * bool(pool),
    )
