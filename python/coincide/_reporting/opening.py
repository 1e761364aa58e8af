"""What the report is about, and whether it passed."""

from pathlib import PurePath

from coincide._files.loading import by_reason
from coincide._reporting import wording
from coincide._reporting.plain import Json
from coincide._reporting.wording import count, name


def subject(document: Json) -> str:
    """The files' names without their folders, since the page gets passed on."""
    files = ["standard input" if f == "-" else PurePath(f).name for f in document["input"]["files"]]
    if len(files) > 3:
        return f"{name(files[0])} and {count(len(files) - 1, 'more file')}"
    return name(files, ", ") if files else "Ratings"


def provenance(source: Json) -> list[str]:
    lines = []
    if columns := source["columns"]:
        used = ", ".join(f"{role} = {name(column)}" for role, column in columns.items())
        lines.append(f"Columns ({name(source['kind'])}): {used}")
    if unused := source.get("unused"):
        lines.append(f"Not used: {by_reason(unused)}")
    if left_out := source["left_out"]:
        lines.append(
            "Rows left out: " + "; ".join(f"{name(r)}: {n:,}" for r, n in left_out.items())
        )
    return lines + list(source.get("notes", ()))


def verdict(document: Json) -> str:
    if (gate := document["gate"]) is None:
        return ""
    if questions := document.get("questions"):
        title = name(next(iter(questions.values()))["coefficients"][gate["coefficient"]]["title"])
        if failed := gate["failed_questions"]:
            return (
                f"FAILED in {len(failed):,} of {count(len(questions), 'question')} "
                f"({wording.some(list(map(name, failed)))}): an interval of {title} does not "
                f"start at {gate['threshold']:g} or above."
            )
        return f"PASSED: in every question, the interval of {title} reaches {gate['threshold']:g}."
    title, threshold = (
        wording.title(document["coefficients"][gate["coefficient"]]),
        gate["threshold"],
    )
    if (low := gate["low"]) is None:
        return f"FAILED: {title} or its interval is undefined, so it does not reach {threshold:g}."
    digits = next((d for d in range(3, 12) if round(low, d) != round(threshold, d)), 3)
    side = "below" if low < threshold else "which reaches"
    text = f"the interval of {title} starts at {low:.{digits}f}, {side} {threshold:g}."
    if failed := gate["failed_groups"]:
        groups = f"{count(len(failed), 'group')} ({wording.some(list(map(name, failed)))})"
        return f"FAILED in {groups}. Over all the groups, {text}"
    return f"{'PASSED' if gate['passed'] else 'FAILED'}: {text}"
