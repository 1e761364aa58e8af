"""A row for each judgement of two responses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from coincide._files.formats.names import NAMELESS, words
from coincide._files.formats.table import FILE_NAME, name_key
from coincide._files.layouts.evidence import Evidence
from coincide._files.layouts.keys import keyed
from coincide._files.roles import TableRoles
from coincide._files.survey import Survey

_SIDES = ({"a", "left", "first"}, {"b", "right", "second"})
_TIE = re.compile(r"tie|draw|equal|same|both|neither|none", re.IGNORECASE)
_ROWS = 500


def side_of(winner: str, first: str, second: str) -> str | None:
    """ "first", "second" or "tie", if the text names one of the two columns or neither."""
    key, last = name_key(winner), name_key("".join(words(winner)[-1:]))
    one, other = ({name_key(word) for word in words(name)} for name in (first, second))
    for sides in (name_key(first), name_key(second)), (one - other, other - one), _SIDES:
        for side, marks in zip(("first", "second"), sides, strict=True):
            if (key == marks) if isinstance(marks, str) else (last in marks):
                return side
    return "tie" if _TIE.match(key) or (key == "0" and one ^ other == {"1", "2"}) else None


def pair_readings(evidence: Evidence, roles: TableRoles) -> Iterator[TableRoles]:
    survey = evidence.survey
    is_asked = evidence.options.layout == "pairs" or "first" in roles.single
    names = [name for name in evidence.free(roles)[:40] if name != FILE_NAME]
    given = [(roles.single["first"], roles.single["second"])] if "first" in roles.single else []
    for sides in given or (
        s for s in combinations(sorted(names), 2) if _are_sides(survey, *s, is_asked)
    ):
        winners = [*roles.labels().values()] or [name for name in names if name not in sides]
        for winner in winners:
            if not (given and roles.labels()) and not _names_winners(survey, winner, *sides):
                continue
            base = replace(
                roles.having(first=sides[0], second=sides[1], label=winner), layout="pairs"
            )
            for each in keyed(evidence, base):
                # The same pair in the same order for everyone is an item with ordinary labels.
                if is_asked or not all(survey.decides(each.item, side) for side in sides):
                    yield each


def _are_sides(survey: Survey, first: str, second: str, is_asked: bool) -> bool:
    """Two columns with like names that draw on one pool, and never hold the same."""
    one, other = words(first), words(second)
    if first.startswith(NAMELESS):
        return False
    if len(one) != len(other) or sum(a != b for a, b in zip(one, other, strict=True)) != 1:
        return False
    if (
        len(one) < 2
        and not is_asked
        and (first, second) not in (("first", "second"), ("left", "right"))
    ):
        return False
    if not is_asked and (
        survey.n_rows < 8 or set(survey[first].texts).isdisjoint(survey[second].texts)
    ):
        return False
    rows = list(zip(survey[first].cells(_ROWS), survey[second].cells(_ROWS), strict=True))
    return 20 * sum(a == b or None in (a, b) for a, b in rows) <= len(rows)


def _names_winners(survey: Survey, name: str, first: str, second: str) -> bool:
    rows = zip(*(survey[each].cells(_ROWS) for each in (name, first, second)), strict=True)
    sides = ["id" if w in pair else side_of(w, first, second) for w, *pair in rows if w]
    return 10 * sides.count(None) <= len(sides) and not set(sides) <= {"tie", None}
