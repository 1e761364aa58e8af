"""What a user can say about a file."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from coincide._data.build import DUPLICATES
from coincide._data.questions import of_question
from coincide._data.scale import SET_LEVELS
from coincide._errors import InputError, check_choice

CHOICES: Mapping[str, tuple[str, ...]] = {
    "layout": ("long", "wide", "per-rater", "counts", "table", "blocks", "pairs"),
    "duplicates": DUPLICATES,
    "labels_as": ("text", "numbers"),
    "decimal": (".", ","),
    "date_order": ("dmy", "mdy"),
}


class _Recognised:
    def __repr__(self) -> str:
        return "<recognised>"


RECOGNISED: Any = _Recognised()


def given(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments of a call that are not the function's defaults."""
    defaults = function.__kwdefaults__ or {}
    return {name: arguments[name] for name in defaults if arguments[name] is not defaults[name]}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Every option of `coincide.read`; the command's flags are these names with dashes.

    A column left as None is recognised, and "" says that there is no such column.
    """

    item: str | Sequence[str] | None = None
    rater: str | None = None
    label: str | Sequence[str] | None = None  # several are questions side by side
    question: str | None = None
    gold: str | Mapping[str, str] | None = None
    time: str | None = None
    cluster: str | None = None
    by: str | None = None
    layout: str | None = None
    rater_columns: Sequence[str] = ()
    responses: Sequence[str] = ()
    count: str | None = None
    unnest: Sequence[str] = ()

    where: Mapping[str, Any] = field(default_factory=dict)
    duplicates: str = "error"
    keep_excluded: bool = False

    categories: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None
    missing: Any = ()
    recode: Mapping[Any, Any] = field(default_factory=dict)
    separator: str | None = None
    as_set: bool = False
    level: str | None = None  # of the report; masi and jaccard say that the labels are sets
    ignore_case: bool = False
    labels_as: str | None = None
    decimal: str | None = None
    date_order: str | None = None

    encoding: str | None = None
    delimiter: str | None = None
    no_quotes: bool = False
    header: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), choices)
        for name in ("item", "label", "separator"):
            if getattr(self, name) in ("", [], [""]):
                raise InputError(f"{name} cannot be empty.")
        for name in ("where", "recode"):
            if not isinstance(getattr(self, name), Mapping):
                raise InputError(f"{name} must be a dict, not {getattr(self, name)!r}.")
        if self.delimiter in ("tab", r"\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"delimiter must be one character or 'tab', not {self.delimiter!r}.")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> ReadOptions:
        """From a user's keywords, where None says that there is no such column."""
        absent = [role for role in ("rater", "gold", "time") if keywords.get(role, "") is None]
        return cls(**{**keywords, **dict.fromkeys(absent, "")})

    def of_question(self, question: Hashable) -> ReadOptions:
        """The names of a file's questions are text, however an option spells them."""
        if question is None and isinstance(self.categories, Mapping):
            raise InputError("categories are given by question, but there is only one; list them.")
        own = {
            name: of_question(with_text_keys(getattr(self, name)), question)
            for name in ("categories", "missing")
        }
        return replace(self, **own)

    @property
    def wants_sets(self) -> bool:
        return self.as_set or self.level in SET_LEVELS

    def named_columns(self) -> list[str]:
        """The columns that the options mention."""
        single = (self.rater, self.question, self.time, self.cluster, self.by, self.count)
        golds = self.gold.values() if isinstance(self.gold, Mapping) else [self.gold]
        names = [*as_list(self.item), *as_list(self.label), *golds, *single]
        names += [*as_list(self.rater_columns), *as_list(self.responses), *self.where]
        return [str(name) for name in names if name]


def with_text_keys(option: Any) -> Any:
    return (
        {str(key): value for key, value in option.items()}
        if isinstance(option, Mapping)
        else option
    )


def as_list(value: Any) -> list[Any]:
    """An option that takes one value or several, as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
