"""Numbers as people write them, and the spellings that cannot be told apart."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.containers import as_numeric
from coincide._columns.values import Values
from coincide._errors import CellError, listed, option
from coincide._files.options import ReadOptions, as_list

_WHOLE = re.compile(r"[+-]?[0-9]{1,18}")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+)(?:[{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    )
    for mark, group in ((".", ", '"), (",", ". '"))
}


def looks_numeric(text: str) -> bool:
    return any(pattern.fullmatch(_ascii(text)) for pattern in _NUMBER.values())


def read_numbers(texts: Sequence[str], options: ReadOptions) -> dict[str, int | float]:
    """The value of each text that is a number. One decimal mark holds for them all."""
    mark = options.decimal or _decimal_mark(texts)
    numbers = {}
    for text in texts:
        if (number := _read_number(_ascii(text), mark)) is not None:
            if not math.isfinite(number):
                raise CellError(f"The label {text!r} is too large for a number.", text)
            numbers[text] = number
    if options.labels_as != "numbers" and len(set(numbers.values())) < len(numbers):
        _refuse_merging_codes(numbers)
    return numbers


def plain_numbers(cells: Values, options: ReadOptions) -> NDArray[np.float64]:
    """The fractions that need no second look, all at once; NaN for every other cell."""
    if cells.strings is not None:
        numbers = cells.strings.plain_decimals()
    elif (stored := as_numeric(cells.array)) is not None:
        numbers = stored.to_floats()
    elif (texts := _core.encode.encode_texts([cells.array], None)) is not None:
        numbers = np.append(texts[1].plain_decimals(), np.nan).take(texts[0], mode="clip")
    else:
        return np.full(cells.size, np.nan)
    if cells.strings is not None or cells.array.dtype == object:  # one number, spelt two ways
        ordered = np.sort(numbers)
        numbers[np.isin(numbers, ordered[1:][ordered[1:] == ordered[:-1]])] = np.nan
    mentioned = spellings((*options.recode, *as_list(options.missing)))
    named = read_numbers(mentioned, ReadOptions(labels_as="numbers", decimal="."))
    numbers[np.isin(numbers, list(named.values())) | (numbers == np.rint(numbers))] = np.nan
    return numbers


def _ascii(text: str) -> str:
    """Full-width digits and the typographic minus, as ASCII."""
    if text.isascii():
        return text
    return (
        unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-") if _wide(text) else text
    )


def _wide(text: str) -> bool:
    # Compatibility forms also include superscripts and fractions, which are not the same number.
    return not any(character.isnumeric() and not character.isdecimal() for character in text)


def _read_number(text: str, mark: str) -> int | float | None:
    if _WHOLE.fullmatch(text):
        return int(text)
    if not _NUMBER[mark].fullmatch(text):
        return None
    grouping = "," if mark == "." else "."
    number = float(text.replace(grouping, "").replace(" ", "").replace("'", "").replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _decimal_mark(texts: Sequence[str]) -> str:
    if not any("," in text for text in texts):
        return "."
    fits = {
        mark: {text for text in texts if pattern.fullmatch(_ascii(text))}
        for mark, pattern in _NUMBER.items()
    }
    only_point, only_comma = fits["."] - fits[","], fits[","] - fits["."]
    if only_point and only_comma:
        raise CellError(
            f"The labels mix decimal commas, as in {min(only_comma)!r}, with points, as in "
            f"{min(only_point)!r}. Write them one way, or pass {option('labels_as', 'text')}.",
            min(only_comma),
        )
    either = sorted(text for text in fits["."] & fits[","] if "," in text)
    if either and not only_point and not only_comma:
        raise CellError(
            f"The comma in {either[0]!r} could mark decimals or thousands. Pass "
            f"{option('decimal', ',')} or {option('decimal', '.')}.",
            either[0],
            {"decimal": ","},
            {"decimal": "."},
        )
    return "," if only_comma else "."


def _refuse_merging_codes(numbers: dict[str, int | float]) -> None:
    """1 and 1.0 are one label, but 1.1 and 1.10, or 7 and 007, may be two codes."""
    first: dict[int | float, str] = {}
    for text, number in numbers.items():
        other = first.setdefault(number, text)
        if _code(other) != _code(text) and "e" not in (other + text).lower():
            raise CellError(
                f"The labels {listed([other, text])} are the same number but may be different "
                f"codes. Pass {option('labels_as', 'text')} to keep them apart, or "
                f"{option('labels_as', 'numbers')} to merge them.",
                text,
                {"labels_as": "text"},
                {"labels_as": "numbers"},
            )


def _code(text: str) -> str:
    """The digits that could tell two codes apart."""
    digits = re.sub(r"[.,]0{0,2}$|\.0*$", "", _ascii(text))
    return re.sub(r"^0(?=[.,])|^0$|[^0-9]", "", digits.lstrip("+-"))


def spelling(value: object) -> str:
    """A cell or an option's value as text to compare: no stray spaces, and 7.0 as 7."""
    text = "" if value is None else tidy(str(value))
    return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", text) if text.endswith("0") else text


def spellings(values: Iterable[object]) -> list[str]:
    return [spelling(value) for value in values]


def tidy(text: str) -> str:
    """Without stray or invisible spaces, and with accents composed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\u200b", ""))
    return " ".join(text.split())
