"""The names that people give to columns, by role."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from coincide._errors import InputError, listed, option
from coincide._files.formats.table import FILE_NAME, name_key

NAMELESS = "column "  # and its number, in a file without a header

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

_HINTS = {
    "rater": _keys(f"{_RATERS} human expert", "", "s", "id"),
    "question": _keys("aspect criterion criteria dimension metric attribute variable question"),
    "part of an item": _keys(
        "system sys model turn segment seg sentence summary candidate stimulus"
    ),
    "aside": _keys(
        "comment comments note notes remark remarks explanation rationale reason justification "
        "feedback confidence conf certainty trust time duration seconds secs ms latency rt "
        "timestamp date order position page batch session status assignment"
    ),
    "id": _keys("id ids idx index uid uuid"),
    "summary": _keys(
        "majority consensus adjudicated adjudication final mean average avg median total totals "
        "sum sd std stdev min max agree agreement agreed all"
    ),
    "count": _keys("n count counts freq frequency"),
}

_ALL_NAMES = frozenset[str]().union(*(tier for tiers in USUAL_NAMES.values() for tier in tiers))
_ONE_RATER = re.compile(
    rf"({_RATERS.replace(' ', '|')}|label|rating|score|expert|human|ann)(\d+|[\W_]+\w+|[a-rt-z])"
    r"|[raw]\d+",
    re.IGNORECASE,
)


def candidates(role: str, names: Iterable[str], tiers: int = 3) -> list[str]:
    """The columns that have the best claim to a role. A nested field goes by its own name too."""
    keys = {name: name_key(name) for name in names if name != FILE_NAME}
    keys |= {n: name_key(n.rpartition(".")[2]) for n, key in keys.items() if key not in _ALL_NAMES}
    for tier in USUAL_NAMES[role][:tiers]:
        if found := [name for name, key in keys.items() if key in tier]:
            # worker_id beside worker or worker_name is the same thing twice
            stems = {keys[name].removesuffix("id").removesuffix("name") for name in found}
            ids = [name for name in found if keys[name].endswith("id")]
            return ids if len(stems) == 1 and len(ids) == 1 else found
    return []


def names_one_rater(name: str) -> bool:
    """Whether a column is called something like rater1 or annotator_b."""
    plain = re.sub(r"[()]", "", name)
    spellings = (x for x in (plain, plain.rpartition(".")[2]) if name_key(x) not in _ALL_NAMES)
    return name_key(name) not in _ALL_NAMES and any(map(_ONE_RATER.fullmatch, spellings))


def count_known(cells: Iterable[str], named: Iterable[str]) -> int:
    """How many cells of a row are usual column names, or ones that the user gave."""
    return len({name_key(cell) for cell in cells} & (_ALL_NAMES | set(map(name_key, named))))


def find(names: Iterable[str], wanted: object, keyword: str, file: str) -> str:
    """The column that a user means: by its exact name, else ignoring case and punctuation."""
    if (found := matching(names := list(names), str(wanted))) is None:
        raise InputError(
            f"{file!r} has no column {listed([wanted])} for {option(keyword)}. Its columns are "
            f"{listed((name for name in names if name != FILE_NAME), 40)}."
        )
    return found


def matching(names: Collection[str], wanted: str) -> str | None:
    if wanted in names:
        return wanted
    matches = [name for name in names if name_key(name) == name_key(wanted)]
    return matches[0] if len(matches) == 1 else None


def words(name: str) -> list[str]:
    """The parts of a name, as its punctuation, capitals and digits divide it."""
    return re.findall(r"\d+|[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*", name)


def mentions(name: str, kind: str) -> bool:
    """Whether a word of the name hints at this kind of column."""
    return not _HINTS[kind].isdisjoint(word.casefold() for word in words(name.rpartition(".")[2]))


def gold_beside(label: str, names: Iterable[str]) -> str | None:
    """A column such as tone_gold or gold_tone. Toloka has OUTPUT:tone and GOLDEN:tone."""
    stem = name_key(label.rpartition(":")[2])
    usual = {"gold" + stem, "golden" + stem, stem + "gold"}
    return next((name for name in names if name_key(name) in usual), None)
