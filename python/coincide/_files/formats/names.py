"""The names that people give to columns, by role."""

from __future__ import annotations

import re
from collections.abc import Iterable

from coincide._files.formats.table import name_key

_RATERS = (
    "rater worker annotator coder judge labeler labeller reviewer grader evaluator assessor "
    "observer reader contributor"
)
_THINGS = "subject example instance sample doc document case question patient record"
_CONTENTS = "text sentence image img video audio file prompt utterance tweet post pair"


def _keys(words: str, *suffixes: str) -> frozenset[str]:
    return frozenset(word + suffix for word in words.split() for suffix in suffixes or ("",))


# The first tier with a match decides, and two matches within it are a doubt.
USUAL_NAMES: dict[str, tuple[frozenset[str], ...]] = {
    "item": (
        _keys("item task unit", "", "id", "no", "number") | _keys(f"{_THINGS} {_CONTENTS}", "id"),
        _keys(f"{_THINGS} id uid uuid"),
        _keys(f"{_CONTENTS} filename url"),
    ),
    "rater": (
        _keys(_RATERS, "", "id", "name") | _keys("completedby labeledby annotatedby"),
        _keys("user participant performer", "", "id", "name"),
    ),
    "label": (
        _keys("label answer rating score annotation judgment judgement choice vote", "", "s"),
        _keys("response category class code grade value sentiment verdict decision tag tags"),
    ),
    "gold": (
        _keys("gold golden groundtruth truth", "", "label", "answer")
        | _keys("true correct", "label", "answer"),
    ),
    "time": (
        _keys("timestamp datetime submitted submittedat submittime"),
        _keys("createdat created date"),
        _keys("time"),
    ),
}

_ALL_NAMES = frozenset[str]().union(*(tier for tiers in USUAL_NAMES.values() for tier in tiers))
_ONE_RATER = re.compile(
    rf"({_RATERS.replace(' ', '|')}|label|rating|score|expert|human|ann)(\d+|[\W_]+\w+|[a-z])"
    r"|[raw]\d+",
    re.IGNORECASE,
)


def candidates(role: str, names: Iterable[str]) -> list[str]:
    """The columns that have the best claim to a role."""
    keys = {name: name_key(name) for name in names}
    for tier in USUAL_NAMES[role]:
        if found := [name for name, key in keys.items() if key in tier]:
            # worker_id beside worker or worker_name is the same thing twice
            stems = {keys[name].removesuffix("id").removesuffix("name") for name in found}
            ids = [name for name in found if keys[name].endswith("id")]
            return ids if len(stems) == 1 and len(ids) == 1 else found
    return []


def names_one_rater(name: str) -> bool:
    """Whether a column is called something like rater1 or annotator_b."""
    plain = re.sub(r"[()]", "", name)
    return name_key(name) not in _ALL_NAMES and _ONE_RATER.fullmatch(plain) is not None


def count_known(cells: Iterable[str], named: Iterable[str]) -> int:
    """How many cells of a row are usual column names, or ones that the user gave."""
    return len({name_key(cell) for cell in cells} & (_ALL_NAMES | set(map(name_key, named))))
