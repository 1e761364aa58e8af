"""What a user can ask of a report."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from coincide._data.distances import WEIGHTS
from coincide._data.scale import LEVELS
from coincide._errors import InputError, check_choice, option
from coincide._files.options import as_list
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
    weights: str | None = None
    period: float | None = None
    endpoints: Sequence[float] | None = None
    icc_form: str | None = None
    also: Sequence[str] = ()
    judges: Sequence[Any] = ()
    keep_controls: bool = False
    window: str | float | None = None
    confidence_level: float = 0.95
    bootstrap: int | None = None
    seed: int = 0
    coefficient: str = ALPHA
    fail_under: float | None = None

    @classmethod
    def among(cls, options: dict[str, Any]) -> tuple["Settings", dict[str, Any]]:
        """The settings in a user's keywords, and the other keywords."""
        own = {field.name for field in fields(cls)} & options.keys()
        others = {name: value for name, value in options.items() if name not in own}
        return cls(**{name: options[name] for name in own}), others

    def __post_init__(self) -> None:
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
