"""What a user can ask of a report."""

import operator
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from coincide._data.distances import WEIGHTS
from coincide._data.questions import check_questions
from coincide._data.scale import LEVELS
from coincide._errors import InputError, check_choice, listed, option
from coincide._files.loading import Question
from coincide._files.options import as_list, with_text_keys
from coincide._inference.intervals import check_confidence_level

ALPHA = "krippendorff_alpha"
SHOWN_ORDER = (
    "percent_agreement",
    ALPHA,
    "cohen_kappa",
    "scott_pi",
    "fleiss_kappa",
    "conger_kappa",
    "light_kappa",
    "brennan_prediger",
    "gwet_ac",
    "icc",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `coincide.report` that are not about reading; see there."""

    level: str | None = None
    levels: Mapping[str, str] = field(default_factory=dict)
    weights: str | None = None
    period: float | None = None
    endpoints: Sequence[float] | None = None
    icc_form: str | None = None
    also: Sequence[str] = ()
    judges: Sequence[Any] = ()
    keep_controls: bool = False
    pool: bool = False
    window: str | float | None = None
    confidence_level: float = 0.95
    bootstrap: int | None = None
    seed: int = 0
    coefficient: str = ALPHA
    fail_under: float | None = None

    @classmethod
    def among(cls, options: dict[str, Any]) -> tuple["Settings", dict[str, Any]]:
        """The settings in a user's keywords, and the other keywords."""
        own = {each.name for each in fields(cls)} & options.keys()
        others = {name: value for name, value in options.items() if name not in own}
        return cls(**{name: options[name] for name in own}), others

    def of_question(self, question: Hashable, own: Question) -> "Settings":
        """With its level, and the judges who answered it."""
        level: Any = self.levels.get(str(question)) or self.level or own.contents.scale.level
        if question is None:
            return replace(self, level=level)
        return replace(
            self,
            level=level,
            judges=[judge for judge in self.judges if judge in own.raters],
            period=self.period if level == "circular" else None,
            endpoints=self.endpoints if level == "polar" else None,
        )

    def check_against(self, questions: Mapping[Any, Question]) -> None:
        if None in questions:
            if self.levels:
                raise InputError(f"There is one question, so give one {option('level')}.")
            return
        check_questions(list(map(str, questions)), levels=self.levels)
        if unknown := [
            j for j in self.judges if not any(j in own.raters for own in questions.values())
        ]:
            raise InputError(f"{option('judges')}: no rater is called {listed(unknown)}.")
        used = {self.of_question(*each).level for each in questions.items()}
        if (self.period and "circular" not in used) or (self.endpoints and "polar" not in used):
            raise InputError(
                "--period goes with the circular level, and --endpoints with the polar."
            )

    def __post_init__(self) -> None:
        if not isinstance(self.levels, Mapping):
            raise InputError(f"levels must be a dict by question, not {self.levels!r}.")
        object.__setattr__(self, "levels", with_text_keys(self.levels))
        for level in self.levels.values():
            check_choice("level", level, LEVELS)
        for name in ("also", "judges"):
            object.__setattr__(self, name, as_list(getattr(self, name)))
        for name, choices in (("level", LEVELS), ("weights", WEIGHTS)):
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), choices)
        for name in (self.coefficient, *self.also):
            check_choice("coefficient", name, SHOWN_ORDER)
        check_confidence_level(self.confidence_level)
        if operator.index(self.seed) < 0:
            raise InputError(f"{option('seed')} cannot be negative.")
        if self.fail_under is not None and not -1 <= self.fail_under <= 1:
            raise InputError(
                f"{option('fail_under')} must lie between -1 and 1, such as 0.667, not "
                f"{self.fail_under}."
            )
