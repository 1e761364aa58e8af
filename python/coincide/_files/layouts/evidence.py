"""What a reading is judged by."""

from __future__ import annotations

from dataclasses import dataclass

from coincide._files.exports import Export
from coincide._files.formats.names import candidates, mentions
from coincide._files.formats.table import FILE_NAME, ROW_NUMBER
from coincide._files.options import ReadOptions
from coincide._files.roles import TableRoles
from coincide._files.survey import Survey


@dataclass(frozen=True)
class Evidence:
    survey: Survey
    options: ReadOptions
    export: Export | None
    wants_one: bool  # question, so a usual name settles which

    def free(self, roles: TableRoles) -> list[str]:
        """The columns without a role. One that filters or groups may still be an id."""
        single = (name for role, name in roles.single.items() if role != "cluster")
        taken = {*roles.item, *roles.spread, *single, *roles.unused}
        return [name for name in self.survey.names if name not in taken]

    def named(self, role: str, tiers: int = 3) -> list[str]:
        if self.export:
            return [name for name in self.export.roles.get(role, []) if name in self.survey.names]
        names = self.survey.names
        if role == "label":  # an answer may be the text that was judged
            names = [n for n in names if not (n in self.survey.facts and self.survey[n].is_prose)]
        return candidates(role, names, tiers)

    def could_be_id(self, name: str) -> bool:
        facts = self.survey[name]
        if name in self.named("label", 1) + self.named("gold") or facts.n_values < 2:
            return False
        is_other = facts.is_date or facts.is_structure or facts.is_fractional
        return not is_other and facts.n_filled >= 0.8 * self.survey.n_rows

    def holds_raters(self, name: str) -> bool:
        """Whether its values are such as annotator-3."""
        texts = self.survey[name].texts[:20] * (name != FILE_NAME)
        return bool(texts) and all(len(text) < 30 and mentions(text, "rater") for text in texts)

    def idle(self, name: str) -> str | None:
        """Why a column holds no labels, whatever the layout."""
        facts = self.survey[name]
        reasons = {
            "empty": not facts.n_filled,
            "no column of the file": name in (FILE_NAME, ROW_NUMBER),
            "the same in every row": facts.n_values == 1 < facts.n_filled == self.survey.n_rows,
            "dates": facts.is_date,
            "free text or ids": facts.is_prose,
            "structures": facts.is_structure and not self.export,
            "no labels, by the name": mentions(name, "aside") or mentions(name, "id"),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)
