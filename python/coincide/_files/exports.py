"""What the columns mean in the exports of MTurk, Toloka, Prodigy and Label Studio."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from coincide._errors import InputError, option
from coincide._files.formats import label_studio
from coincide._files.formats.names import candidates
from coincide._files.formats.table import Table, name_key
from coincide._files.options import ReadOptions, as_list

LABEL_STUDIO = "Label Studio"
_LABEL_STUDIO_OWN = frozenset(
    name_key(name)
    for name in (
        *("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time"),
        *("agreement", "was_cancelled", "ground_truth", label_studio.STATUS),
    )
)
_LABEL_STUDIO_DATA = frozenset({"image", "text", "audio", "video", "html", "url"})


@dataclass(frozen=True)
class Exclusion:
    """Rows that the tool marks as not counting: those with `value` in `column`."""

    reason: str
    column: str
    value: str | None  # in lower case; None is any text at all
    is_answer: bool = False  # the rater's own word, so it replaces their earlier answer


@dataclass(frozen=True)
class Export:
    """A tool's candidates for each role; one candidate settles the role."""

    tool: str
    roles: Mapping[str, list[str]]
    exclusions: tuple[Exclusion, ...] = ()
    item_is_compound: bool = False


class _Header:
    def __init__(self, table: Table) -> None:
        self.names = list(table.columns)
        self._by_key = {name_key(name): name for name in self.names}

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
    tools: dict[tuple[str, ...], Callable[[], Export]] = {
        ("HITId", "WorkerId", "AssignmentId"): lambda: _mturk(header),
        ("ASSIGNMENT:worker_id",): lambda: _toloka(header, options),
        ("_task_hash", "answer"): lambda: _prodigy(header, table, options),
        ("annotation_id", "annotator", "id", "created_at"): (
            lambda: _label_studio(header, table, n_files)
        ),
    }
    return next((describe() for names, describe in tools.items() if header.has(*names)), None)


def _mturk(header: _Header) -> Export:
    rejected = "rejected assignment"
    inputs = {name.partition(".")[2]: name for name in header.starting("input.")}
    return Export(
        "MTurk",
        {
            "item": header.first("HITId"),
            "rater": header.first("WorkerId"),
            "label": header.starting("answer."),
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
        item_is_compound=not task_id,
    )


def _prodigy(header: _Header, table: Table, options: ReadOptions) -> Export:
    [answer] = header.first("answer")
    label = header.first("accept", "answer")
    views = {view for name in header.first("_view_id") for view in table.sample[name]}
    if label == [answer] and not options.label and any(v.endswith("_manual") for v in views):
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
            "item": data if own_project else header.first("id"),
            "rater": [annotator],
            "label": labels,
            "time": header.first("created_at"),
        },
        header.exclusions(label_studio.STATUS, statuses)
        + header.exclusions("was_cancelled", {"true": statuses["cancelled"]}),
    )
