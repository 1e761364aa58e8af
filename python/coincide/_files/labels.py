"""From the distinct cells of a label column to labels: numbers, texts or sets."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import Column
from coincide._columns.containers import as_numeric
from coincide._columns.lists import why_no_sets
from coincide._columns.values import Values, is_missing_marker, is_program_marker, object_array
from coincide._errors import CellError, listed, option
from coincide._files.formats.label_studio import WHOLE_TASK_RESULTS
from coincide._files.formats.nesting import parsed
from coincide._files.numbers import (
    looks_numeric,
    plain_numbers,
    read_numbers,
    spelling,
    spellings,
    tidy,
)
from coincide._files.options import ReadOptions, as_list
from coincide._notes import Note, note

Atom = str | int | float
Label = Atom | frozenset[Atom] | None

_WITNESSES = 1000
_NOT_A_VALUE = re.compile(
    r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#+)|[+-]?(?i:inf|infinity)"
)


@dataclass
class CleanLabels:
    """One label for each cell given; None is missing."""

    labels: list[Label]
    gold: list[Label]
    categories: list[Atom] | None
    # Texts among labels that are otherwise numbers.
    strays: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def clean_labels(
    values: Iterable[object], options: ReadOptions, gold: Sequence[object] = ()
) -> CleanLabels:
    """Clean a column's distinct values, all at once: what one means depends on the others.

    Gold values and the declared categories are read along with them, so as to match.
    """
    cells = Values.of(values if isinstance(values, np.ndarray) else object_array(list(values)))
    result, scores = _clean_all(cells, options, gold)
    if scores is not None:
        result.labels = np.where(np.isnan(scores), np.array(None), scores).tolist()
    return result


def clean_column(
    column: Column, options: ReadOptions, gold: Sequence[object]
) -> tuple[Column, CleanLabels]:
    """The same for an encoded column, whose labels are then in the column alone."""
    result, scores = _clean_all(column.dictionary, options, gold)
    # Labels that stay as they are spare a pass over the rows.
    if scores is None:
        same = column.values.dtype == object and result.labels == column.values.tolist()
    else:
        same = column.dictionary.strings is None and np.array_equal(scores, column.values)
    return column if same else column.recode(result.labels if scores is None else scores), result


def _clean_all(
    cells: Values, options: ReadOptions, gold: Sequence[object]
) -> tuple[CleanLabels, NDArray[np.float64] | None]:
    """Scores can have millions of values, so they come as an array in place of `labels`."""
    if cells.size > _WITNESSES:  # a few stand for all that are plain numbers
        numbers = plain_numbers(cells, options)
        chosen = np.isnan(numbers)
        witnesses = np.flatnonzero(~chosen)[:_WITNESSES]
        chosen[witnesses] = True
        if len(each := np.flatnonzero(chosen)) < cells.size / 2:
            result = _clean_each(cells.take(each).tolist(), options, gold)
            read = object_array(result.labels)
            if (read[each.searchsorted(witnesses)] == numbers[witnesses]).all():
                if (exact := as_numeric(read)) is not None:
                    numbers[each] = exact.to_floats()
                    return result, numbers
                labels = numbers.astype(object)
                labels[each] = read
                result.labels = labels.tolist()
                return result, None
    return _clean_each(cells.array.tolist(), options, gold), None


def _clean_each(
    values: Iterable[object], options: ReadOptions, gold: Iterable[object]
) -> CleanLabels:
    texts, gold_texts = _texts(values), _texts(gold)
    if unlabelled := {t for t in gold_texts if is_missing_marker(t) or t.casefold() == "none"}:
        unlabelled -= set(texts)  # how a tool writes that an item has no gold
        gold_texts = ["" if text in unlabelled else text for text in gold_texts]
    declared = _texts(as_list(options.categories))
    gone = [_listed(text) or text for text in _texts(as_list(options.missing))]
    texts = ["" if (_listed(text) or text) in gone and text[:1] in "[{" else text for text in texts]
    members = _members([*texts, *gold_texts], options)
    cells = (text for text in (*texts, *gold_texts) if text not in members)
    atoms = dict.fromkeys((*declared, *cells, *(m for parts in members.values() for m in parts)))
    result = CleanLabels([], [], None)
    meaning = _read_atoms(list(atoms), set(declared), options, result)
    if options.categories is not None:
        result.categories = [atom for text in declared if (atom := meaning[text]) is not None]
    if not members and options.labels_as != "text":
        _check_for_separator(texts, result)
    # A list that always holds one choice is only how the tool writes that choice.
    as_sets = options.separator is not None or any(len(parts) != 1 for parts in members.values())

    def label(text: str) -> Label:
        parts = members.get(text, (text,))
        if not as_sets:
            return meaning[parts[0]]
        chosen = frozenset(atom for part in parts if (atom := meaning[part]) is not None)
        return chosen if chosen or not parts else None

    result.labels, result.gold = list(map(label, texts)), list(map(label, gold_texts))
    return result


def _texts(values: Iterable[object]) -> list[str]:
    return ["" if value is None else tidy(str(value)) for value in values]


def _listed(text: str) -> tuple[list[str]] | None:
    """The choices in a cell that holds a list."""
    return None if (value := parsed(text)) is None else (_choices(value, text) if value else [],)


def _members(texts: Sequence[str], options: ReadOptions) -> dict[str, Sequence[str]]:
    """The choices in each cell that holds a list, or that a separator divides."""
    lists = {} if options.labels_as == "text" else {t: x[0] for t in texts if (x := _listed(t))}
    lists = _as_choices(lists, options)
    if options.separator is None:
        return dict(lists)
    separator = tidy(options.separator) or " "
    return {
        text: [tidy(part) for each in lists.get(text, [text]) for part in each.split(separator)]
        for text in texts
        if text
    }


def _as_choices(lists: dict[str, list[str]], options: ReadOptions) -> dict[str, list[str]]:
    """Lists whose order or repeats mean something are no sets."""
    sizes, entries = set(map(len, lists.values())), {x for each in lists.values() for x in each}
    example = max(lists, key=lambda text: len(lists[text]) - len(set(lists[text])), default="")
    if sizes == {0, 1} and not options.wants_sets and options.separator is None:
        raise CellError(
            f"Every list has one choice, except empty ones. Pass {option('missing', '[]')} if "
            f"that is no answer, or {option('as_set', True)} if it means that none applies.",
            next(text for text in lists if not lists[text]),
            {"missing": ["[]"]},
            {"as_set": True},
        )
    is_vector = (
        len(sizes) == 1
        and max(sizes) > 1
        and {x.casefold() for x in spellings(entries)} <= {"0", "1", "true", "false"}
    )
    if is_vector and options.wants_sets:
        return {
            text: [
                str(at) for at, x in enumerate(each, 1) if spelling(x).casefold() in ("1", "true")
            ]
            for text, each in lists.items()
        }
    numbers = read_numbers(list(entries), ReadOptions(labels_as="numbers", decimal="."))
    reason = why_no_sets([[numbers.get(x, x) for x in each] for each in lists.values()])
    if (reason or is_vector) and not options.as_set:
        raise CellError(
            f"Labels such as {listed([example])} are no sets: {reason or 'they are ticks'}. Pass "
            f"{option('labels_as', 'text')} to compare them whole, or {option('as_set', True)} if "
            + (
                "a 1 ticks the tag in its place."
                if is_vector
                else "order and repeats mean nothing."
            ),
            example,
            *[{"labels_as": "text"}] * (not options.wants_sets),
            *[{"as_set": True, "level": "masi"}] * is_vector,
        )
    return lists


def _choices(value: Any, text: str) -> list[str]:
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        value = value[0]
    if is_wrapped := isinstance(value, dict):  # Label Studio's CSV names the kind of control
        value = next((value[key] for key in WHOLE_TASK_RESULTS if key in value), value)
    choices = list(value) if isinstance(value, list | set) else [value]
    if is_wrapped:  # a taxonomy's paths may repeat, and come in any order
        choices = sorted({str(each): each for each in choices}.values(), key=str)
    if any(isinstance(choice, dict) for choice in choices):
        raise CellError(
            f"The label {listed([text])} is a structure, not a choice or a list of choices. Name "
            f"another column with {option('label')}, or pass {option('labels_as', 'text')}.",
            text,
        )
    paths = (" > ".join(map(str, each)) if isinstance(each, list) else each for each in choices)
    return _texts(paths)


def _read_atoms(
    atoms: list[str], declared: set[str], options: ReadOptions, result: CleanLabels
) -> dict[str, Atom | None]:
    renamed = _rename(atoms, options, result)
    texts = [text for text in dict.fromkeys(renamed.values()) if text]
    value: Mapping[str, Atom | None] = {}
    if options.labels_as != "text":
        value = _as_numbers(texts, declared, options, result)
    words = [text for text in texts if text not in value]
    value = {**value, **_settle_case(words, options), "": None}
    return {atom: value[text] for atom, text in renamed.items()}


def _rename(atoms: list[str], options: ReadOptions, result: CleanLabels) -> dict[str, str]:
    """Apply `recode` and `missing`; a missing label becomes the empty text."""
    missing = as_list(options.missing)
    if not options.recode and not missing:
        return dict(zip(atoms, atoms, strict=True))

    def key(value: object) -> str:
        text = _texts([value])[0] if options.labels_as == "text" else spelling(value)
        return text.casefold() if options.ignore_case else text

    names = dict(zip(map(key, options.recode), _texts(options.recode.values()), strict=True))
    if absent := sorted(names.keys() - set(map(key, atoms))):
        result.notes.append(note("nothing_to_recode", labels=listed(absent)))
    gone = set(map(key, missing))
    renamed = {atom: names.get(key(atom), atom) for atom in atoms}
    return {atom: "" if key(text) in gone else text for atom, text in renamed.items()}


def _as_numbers(
    texts: list[str], declared: set[str], options: ReadOptions, result: CleanLabels
) -> Mapping[str, Atom | None]:
    """What the numbers and missing markers among the texts stand for."""
    numbers = read_numbers(texts, options)
    others = [text for text in texts if text not in numbers]
    markers = [text for text in others if is_missing_marker(text) and text not in declared]
    strays = [text for text in others if text not in markers]
    mostly_numbers = len(numbers) > len(strays) or options.labels_as == "numbers"
    for text in strays:
        is_error = _NOT_A_VALUE.fullmatch(text) and (len(numbers) >= len(strays) or text[0] == "#")
        if (is_error and text not in declared) or options.labels_as == "numbers":
            raise CellError(
                f"The label {listed([text])} is not a usable number. Mend it, or leave it out "
                f"with {option('missing', text)}.",
                text,
                {"missing": [text]},
            )
    undeclared = [text for text in strays if text not in declared]
    if mostly_numbers and undeclared and any(isinstance(n, float) for n in numbers.values()):
        # As text, scores would agree only when they are equal.
        raise CellError(
            f"The labels are scores, except {listed(undeclared)}. Leave that out with "
            f"{option('missing', undeclared[0])}, or pass {option('labels_as', 'text')} if the "
            "numbers are codes.",
            undeclared[0],
            {"missing": undeclared},
        )
    value: dict[str, Atom | None] = dict(numbers)
    if strays:  # 1 and 1.0 are still one label
        value = {text: str(number) for text, number in numbers.items()}
        value |= {
            text: text for text in numbers if re.match(r"0[0-9]|[0-9]+\.[0-9]*[1-9]0+$", text)
        }
    if missing := spellings(as_list(options.missing)):
        gone = set(read_numbers(missing, ReadOptions(labels_as="numbers")).values())
        value |= {text: None for text, number in numbers.items() if number in gone}
    if not numbers and strays and {text.casefold() for text in strays} <= {"true", "false"}:
        value |= dict.fromkeys(markers)
    elif mostly_numbers:
        value |= dict.fromkeys(markers)
        result.strays = undeclared
    else:
        value |= dict.fromkeys(filter(is_program_marker, markers))
        kept = [text for text in markers if text.strip("-") and text not in value]  # not a minus
        if kept := kept + [text for text in undeclared if text == "None"]:
            remedy = option("missing", kept[0])
            result.notes.append(note("marker_kept", markers=listed(kept), remedy=remedy))
    if result.strays:
        result.notes.append(note("strays", strays=listed(result.strays)))
    commas = [text for text, number in numbers.items() if "," in text and number != int(number)]
    if commas and options.decimal is None and "." not in commas[0]:
        result.notes.append(note("decimal_comma", text=commas[0], number=numbers[commas[0]]))
    return value


def _settle_case(words: list[str], options: ReadOptions) -> dict[str, str]:
    """Spellings that differ only in case: the declared one holds, or else the user says."""
    groups = defaultdict(list)
    for word in words:
        groups[unicodedata.normalize("NFKC", word).casefold().rstrip(".") or word].append(word)
    declared = set(_texts(as_list(options.categories)))
    settled = dict(zip(words, words, strict=True))
    for group in groups.values():
        if len(group) == 1 or (options.labels_as == "text" and not options.ignore_case):
            continue
        preferred = [word for word in group if word in declared]
        if len(preferred) == 1 or (options.ignore_case and not preferred):
            settled |= dict.fromkeys(group, (preferred or sorted(group, key=_plainness))[0])
        elif not preferred:
            in_case = len({word.casefold() for word in group}) == 1
            how = "case" if in_case else "case, letter forms or a final full stop"
            raise CellError(
                f"The labels {listed(group)} differ only in {how}. Pass "
                f"{option('ignore_case', True)} to merge them, or {option('labels_as', 'text')} "
                "to keep them apart.",
                group[1],
                {"ignore_case": True},
            )
    return settled


def _plainness(word: str) -> tuple[int, bool, str]:
    return len(word), not word.isascii(), word.swapcase()


def _check_for_separator(texts: list[str], result: CleanLabels) -> None:
    """Cells such as a|b and b|a would count as a disagreement."""
    whole = set(texts)
    for separator in "|;,":
        seen: dict[frozenset[str], str] = {}
        for text in (t for t in texts if separator in t and not looks_numeric(t)):
            other = seen.setdefault(frozenset(map(tidy, text.split(separator))), text)
            if other.casefold() != text.casefold():
                raise CellError(
                    f"The labels {listed([other, text])} list the same choices. Pass "
                    f"{option('separator', separator)} to read cells as sets, or "
                    f"{option('labels_as', 'text')} to keep them apart.",
                    text,
                    {"separator": separator},
                )
        if example := next((text for parts, text in seen.items() if parts & whole), None):
            result.notes.append(
                note("unsplit", text=listed([example]), remedy=option("separator", separator))
            )
