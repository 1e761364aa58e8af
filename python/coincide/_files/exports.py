"""What the columns mean in the exports of labelling and survey tools."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

from coincide._errors import InputError, option
from coincide._files.formats import label_studio
from coincide._files.formats.documents import ANSWER
from coincide._files.formats.names import candidates
from coincide._files.formats.table import FILE_NAME, Table, name_key
from coincide._files.options import ReadOptions, as_list
from coincide._files.reshaping import ARGILLA
from coincide._files.roles import Exclusion

LABEL_STUDIO = "Label Studio"
_LABEL_STUDIO_OWN = frozenset(
    name_key(name)
    for name in (
        *("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time"),
        *("agreement", "was_cancelled", "ground_truth", label_studio.STATUS, label_studio.PART),
    )
)
HEADER_ROW = "header row"
_JUDGMENTS = "results.judgments."
_QUALTRICS_OWN = frozenset(
    [
        "startdate",
        "enddate",
        "status",
        "ipaddress",
        "progress",
        "durationinseconds",
        "finished",
        "recordeddate",
        "responseid",
        "responseset",
        "recipientlastname",
        "recipientfirstname",
        "recipientemail",
        "externalreference",
        "externaldatareference",
        "locationlatitude",
        "locationlongitude",
        "locationaccuracy",
        "distributionchannel",
        "userlanguage",
    ]
)
_QUALTRICS_ASIDE = re.compile(r"(?i)_(DO\b|DO_|(first|last).click|page.submit|click.count)")
_QUALTRICS_STATUSES = {
    "preview or test": ("1", "2", "17", "survey preview", "survey test", "offline survey preview"),
    "spam": ("8", "9", "12", "40", "spam", "survey preview spam", "imported spam", "ex spam"),
}
_LABEL_STUDIO_DATA = frozenset({"image", "text", "audio", "video", "html", "url"})


@dataclass(frozen=True)
class Export:
    """A tool's candidates for each role. Those for the item name it together."""

    tool: str
    roles: Mapping[str, list[str]]
    exclusions: tuple[Exclusion, ...] = ()
    knows_answers: bool = True  # or else the tool writes the task's own data among them
    is_wide: bool = False
    implied: Mapping[str, Any] = field(default_factory=dict)  # options for its way of writing


class _Header:
    def __init__(self, table: Table) -> None:
        self.names = list(table.columns)
        self._by_key = {name_key(name): name for name in self.names}
        self.names = [name for name in self.names if name != FILE_NAME]

    def has(self, *names: str) -> bool:
        return all(name_key(name) in self._by_key for name in names)

    def first(self, *names: str) -> list[str]:
        """The first of these columns that is there, as the file spells it."""
        return [self._by_key[name_key(name)] for name in names if self.has(name)][:1]

    def starting(self, prefix: str) -> list[str]:
        return [name for name in self.names if name.casefold().startswith(prefix)]

    def exclusions(self, column: str, reasons: Mapping[str, str]) -> tuple[Exclusion, ...]:
        return tuple(
            Exclusion(reason, name, value)
            for name in self.first(column)
            for value, reason in reasons.items()
        )


def recognise_export(table: Table, options: ReadOptions, n_files: int = 1) -> Export | None:
    header = _Header(table)
    tools: dict[tuple[str, ...], Callable[[], Export | None]] = {
        ("HITId", "WorkerId", "AssignmentId"): lambda: _mturk(header),
        ("ASSIGNMENT:worker_id",): lambda: _toloka(header, options),
        ("_task_hash", "answer"): lambda: _prodigy(header, table, options),
        ("annotation_id", "annotator", "id", "created_at"): (
            lambda: _label_studio(header, table, n_files)
        ),
        ("_unit_id", "_worker_id"): lambda: _appen(header),
        (_JUDGMENTS + "worker_id",): lambda: _appen_json(header),
        ("_unit_id", "_trusted_judgments"): lambda: _refuse(
            table, "Appen's aggregated report", "the full report"
        ),
        ("datasetObjectId", "workerId"): lambda: _ground_truth(header),
        ("ResponseId", "Finished"): lambda: _qualtrics(header, table, options),
        ARGILLA: lambda: _argilla(header),
        ("id", "label", "Comments"): lambda: _doccano(table, options, n_files),
    }
    for name in header.names:
        if name.endswith("-metadata.human-annotated"):
            _refuse(table, "Ground Truth's output manifest", "the job's worker-response folder")
    return next((describe() for names, describe in tools.items() if header.has(*names)), None)


def _mturk(header: _Header) -> Export:
    rejected = "rejected assignment"
    inputs = {name.partition(".")[2]: name for name in header.starting("input.")}
    return Export(
        "MTurk",
        {
            "item": header.first("HITId"),
            "rater": header.first("WorkerId"),
            "label": [n for n in header.starting("answer.") if name_key(n) != "answertaskanswers"],
            "gold": [inputs[name] for name in candidates("gold", inputs)],
            "time": header.first("SubmitTime"),
        },
        header.exclusions("AssignmentStatus", {"rejected": rejected})
        + tuple(Exclusion(rejected, name, None) for name in header.first("Reject")),
    )


def _toloka(header: _Header, options: ReadOptions) -> Export:
    outputs = header.starting("output:")
    chosen = as_list(options.label) or outputs
    task_id = header.first("ASSIGNMENT:task_id")
    statuses = ("rejected", "skipped", "expired", "active")
    return Export(
        "Toloka",
        {
            "item": task_id or header.starting("input:"),
            "rater": header.first("ASSIGNMENT:worker_id"),
            "label": outputs,
            "gold": header.first(*("GOLDEN:" + name.partition(":")[2] for name in chosen)),
            "time": header.first("ASSIGNMENT:submitted", "ASSIGNMENT:started"),
        },
        header.exclusions("ASSIGNMENT:status", {each: f"{each} assignment" for each in statuses}),
    )


def _prodigy(header: _Header, table: Table, options: ReadOptions) -> Export:
    [answer] = header.first("answer")
    label = header.first("accept", "answer")
    views = {view for name in header.first("_view_id") for view in table.sample[name]}
    can_mark = any(view.endswith("_manual") or view == "relations" for view in views) or (
        "blocks" in views and bool(header.first("spans", "relations", "audio_spans"))
    )
    if "review" in views and not options.label:
        _refuse(table, "a reviewer's decisions", "the data set that was reviewed")
    if label == [answer] and not options.label and can_mark:
        raise InputError(
            f"{table.name!r} holds Prodigy spans, and agreement on spans is not measured. To "
            f"compare accept and reject, pass {option('label', answer)}."
        )
    exclusions = [Exclusion("ignored task", answer, "ignore", is_answer=True)]
    if "answer" not in map(name_key, as_list(options.label) or label):
        exclusions.append(Exclusion("rejected task", answer, "reject", is_answer=True))
    return Export(
        "Prodigy",
        {
            "item": header.first("_task_hash"),
            "rater": header.first("_annotator_id", "_session_id"),
            "label": label,
            "time": header.first("_timestamp"),
        },
        tuple(exclusions),
    )


def _label_studio(header: _Header, table: Table, n_files: int) -> Export:
    others = [name for name in header.names if name_key(name) not in _LABEL_STUDIO_OWN]
    others = [name for name in others if not name.startswith("unnamed (")]
    if header.has(label_studio.STATUS):
        data = header.starting(label_studio.DATA_PREFIX)
        labels = [name for name in others if name not in data]
    else:  # the CSV does not say which columns are the task and which the answers
        labels = [name for name in others if name_key(name) not in _LABEL_STUDIO_DATA]
        data = [name for name in others if name not in labels]
    [annotator] = header.first("annotator")
    # People who each label in a project of their own share the task's data, but not its id.
    own_project = n_files > 1 and len(set(table.sample[annotator]) - {""}) == 1
    statuses = {
        "draft": "draft",
        "cancelled": "cancelled annotation",
        "rejected": "rejected annotation",
    }
    return Export(
        LABEL_STUDIO,
        {
            "item": (data if own_project and data else header.first("id"))
            + header.first(label_studio.PART),
            "rater": [annotator],
            "label": labels,
            "time": header.first("created_at"),
            "order": header.first("annotation_id"),  # the CSV lists the newest first
        },
        header.exclusions(label_studio.STATUS, statuses)
        + header.exclusions("was_cancelled", {"true": statuses["cancelled"]}),
        knows_answers=header.has(label_studio.STATUS),
    )


def _appen(header: _Header) -> Export:
    own = [
        n
        for n in header.names
        if not n.startswith(("_", "orig_")) and not n.endswith(("_gold", "_gold_reason"))
    ]
    roles = {
        "item": header.first("_unit_id"),
        "rater": header.first("_worker_id"),
        "label": own,
        "time": header.first("_created_at"),
    }
    tainted = header.exclusions("_tainted", {"true": "tainted judgment"})
    return Export("Appen", roles, tainted, knows_answers=False, implied={"date_order": "mdy"})


def _appen_json(header: _Header) -> Export:
    roles = {
        "item": header.first("id"),
        "rater": header.first(_JUDGMENTS + "worker_id"),
        "label": [n for n in header.starting(_JUDGMENTS + "data.") if "._" not in n],
    }
    left_out = (
        each
        for flag in ("tainted", "rejected", "golden")  # this report has no answers to the tests
        for each in header.exclusions(_JUDGMENTS + flag, {"true": f"{flag} judgment"})
    )
    return Export("Appen", roles, tuple(left_out))


def _ground_truth(header: _Header) -> Export:
    roles = {
        "item": header.first("datasetObjectId"),
        "rater": header.first("workerId"),
        "label": header.starting(ANSWER.casefold()),
        "time": header.first("submissionTime"),
    }
    return Export("Ground Truth", roles)


def _qualtrics(header: _Header, table: Table, options: ReadOptions) -> Export | None:
    """A row for each respondent, under a row of wordings and one of ids."""
    [respondent] = header.first("ResponseId")
    above = [
        cell
        for cell in table.sample[respondent][:2]
        if re.match("(?i)response ?id|.*importid", cell)
    ]
    ids = {name: "".join(table.sample[name][1 : len(above)]) for name in header.names}
    asked = [name for name in header.names if "QID" in ids[name]] or [
        name for name in header.names if name_key(name) not in _QUALTRICS_OWN
    ]
    asked = [name for name in asked if not _QUALTRICS_ASIDE.search(f"{name} {ids[name]}")]
    roles = {"rater": [respondent], "label": asked}
    exclusions = [Exclusion(HEADER_ROW, respondent, cell.lower()) for cell in above]
    for reason, statuses in _QUALTRICS_STATUSES.items():
        exclusions += header.exclusions("Status", dict.fromkeys(statuses, reason))
    is_wide = options.label is None  # or else a survey's own columns name an item and a label
    return Export(
        "Qualtrics", roles, tuple(exclusions), is_wide=is_wide, implied={"missing": ["-99"]}
    )


def _argilla(header: _Header) -> Export:
    record, question, user, value, status = ARGILLA
    roles = {"item": [record], "question": [question], "rater": [user], "label": [value]}
    return Export(
        "Argilla",
        roles,
        header.exclusions(status, {s: f"{s} response" for s in ("draft", "discarded")}),
    )


def _doccano(table: Table, options: ReadOptions, n_files: int) -> Export | None:
    """Its CSV joins choices with a #, and otherwise it is a file for each rater like any other."""
    if (
        not any(name == "Comments" for name in table.columns)
        or n_files < 2
        or options.rater is not None
        or candidates("rater", table.columns)
    ):
        return None
    has_several = any(
        "#" in cell.strip("#") and cell[0] != "[" for cell in table.sample.get("label", ())
    )
    roles = {"item": ["id"], "rater": [FILE_NAME], "label": ["label"]}
    return Export("doccano", roles, implied={"separator": "#"} if has_several else {})


def _refuse(table: Table, what: str, remedy: str) -> NoReturn:
    raise InputError(f"{table.name!r} holds {what}, with one answer for each item. Read {remedy}.")
